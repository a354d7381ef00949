"""Where an imported table contradicts the project: the differences, to apply or not."""

import pandas as pd
import streamlit as st

from pages.parts.letters.editing import finish, save
from pages.parts.widgets import show
from tdcore.project.differences import apply_differences, summarise
from tdcore.project.file import Project

_PENDING = "letters:differences"


def remember(project: Project, differences: pd.DataFrame) -> None:
    """Keep an import's differences, for `offer_pending`."""
    st.session_state[_PENDING] = project.name, project.revision, differences


def offer_pending(project: Project) -> bool:
    """Offer the last import's differences, if it had any and the project is still as it left it."""
    name, revision, differences = st.session_state.get(_PENDING, ("", "", ()))
    if not len(differences) or (name, revision) != (project.name, project.revision):
        return False
    offer(project, differences)
    return True


def offer(project: Project, differences: pd.DataFrame) -> None:
    """Show the differences. Nothing changes until they are applied."""
    st.markdown(
        f"**The table differs from the project** in {len(differences):,} of its cells. "
        "None of this has been changed yet."
    )
    columns = differences["column"].unique().tolist()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        taken = st.pills("Take from the table", columns, selection_mode="multi", default=columns)
        chosen = differences[differences["column"].isin(taken)]
        apply = st.button("Apply the differences", type="primary", disabled=chosen.empty)
        keep = st.button("Keep the project as it is")
    names = {"was": "in the project", "now": "in the table", "first": "first file"}
    show.table(summarise(chosen).rename(columns=names), "differences")
    if apply or keep:
        st.session_state.pop(_PENDING, None)
    if apply:
        save(apply_differences, project, chosen, then={"view": "Sheets"})
    if keep:
        finish("Nothing was changed.", view="Sheets")
