"""A long list a page at a time, with the page's number in the view."""

from typing import Any

import streamlit as st

from pages.parts.runtime.state import View


def _pagination(label: str, value: int, key: str, min_value: int, max_value: int) -> None:
    st.pagination(max_value, default=value, key=key, width=300)


def paged(view: View[Any], count: int, per_page: int) -> slice:
    """Draw the control for the view's field `page`, and return that page's part of the list."""
    pages = -(-count // per_page)
    if pages <= 1:
        view.among("page", [1])
        return slice(0, count)
    with st.container(horizontal=True, vertical_alignment="center"):
        page = view.enter(_pagination, "Page", "page", 1, min_value=1, max_value=pages)
        first, last = (page - 1) * per_page, min(page * per_page, count)
        st.caption(f"{first + 1:,} to {last:,} of {count:,}")
    return slice(first, last)
