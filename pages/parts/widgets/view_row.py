"""The row of views at the top of the Letters and Folios pages."""

from collections.abc import Sequence

import streamlit as st

_NEXT = "next view"


def open_next(view: str | None) -> None:
    """Have the row turn to this view when it is next drawn."""
    st.session_state[_NEXT] = view


def view_row(views: Sequence[str]) -> str:
    """Draw the row, and give the chosen view. The address keeps it."""
    following = st.session_state.pop(_NEXT, None)
    if following in views:
        st.session_state["view"] = following
    view = st.segmented_control(
        "View",
        views,
        default=None if following in views else views[0],
        required=True,
        key="view",
        bind="query-params",
        label_visibility="collapsed",
    )
    return view or views[0]
