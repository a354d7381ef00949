"""Finding more of a letter: a sheet of proposals to accept or refuse."""

from functools import partial

import pandas as pd
import streamlit as st

from pages.parts.runtime import jobs
from pages.parts.widgets.sheet import image_sheet
from pages.parts.widgets.text import escape
from tdcore.figures.pictures import fitted
from tdcore.project.editing import judge_proposals, propose
from tdcore.project.file import Project
from tdcore.project.stored_pages import StoredPage

_PICTURE = 84


def show(project: Project, pages: pd.DataFrame, page: StoredPage, letters: pd.DataFrame) -> None:
    """Search for one of the letters boxed on this page."""
    boxed = letters[(letters["status"] == "accepted") & (letters["letter"] != "")]
    if boxed.empty:
        st.info(
            "First draw boxes round two or three examples of a letter on this page, under Boxes."
        )
        return
    drawn_last = boxed.loc[boxed["reviewed"], "letter"].tolist()[::-1]
    offered = list(dict.fromkeys([*drawn_last, *boxed["letter"].value_counts().index]))
    scopes = {
        "All pages": list(pages.index),
        "This manuscript": list(pages.index[pages["document"] == page.document]),
        "This page": [page.title],
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        letter = st.selectbox("Letter", offered, key="folios:sought", width=110)
        titles = scopes[st.selectbox("Search", list(scopes), key="folios:scope", width=180)]
        search = (project.name, letter, *titles)
        key = ("find more", project.revision, *search)
        asked = st.button("Find more", type="primary")
    again = st.session_state.pop("folios:search again", None) == search
    if not (asked or again or jobs.is_known(key)):
        st.markdown(
            "The search looks for shapes near your examples by tangent distance, wherever there "
            "is no box yet. It learns from what you accept and refuse."
        )
        return
    proposals = jobs.compute(key, partial(propose, project, letter, titles), "Searching")
    if not proposals:
        st.info("Nothing more was found on these pages.")
        return

    st.markdown(f"The likeliest come first. Untick any that is not “{escape(letter)}”.")
    ticked = image_sheet(
        [fitted(picture, 2 * _PICTURE) for _, picture in proposals],
        [place.page.rpartition("/")[2].rpartition(".")[0][-12:] for place, _ in proposals],
        "folios:proposals",
        "many",
        range(len(proposals)),
        _PICTURE,
    )
    with st.container(horizontal=True):
        keep = st.button(
            f"Accept {len(ticked)}, refuse {len(proposals) - len(ticked)}",
            type="primary",
            key="folios:judge",
        )
        none = st.button("Refuse all")
    if keep or none:
        accepted = [proposals[index][0] for index in ticked if keep]
        refused = [place for place, _ in proposals if place not in accepted]
        judge_proposals(project, letter, accepted, refused)
        st.session_state["folios:search again"] = search
        st.rerun()
