"""Finding more of a letter: a sheet of proposals to accept or refuse."""

import time
from collections.abc import Hashable
from functools import partial

import pandas as pd
import streamlit as st

from pages.parts.letters.editing import finish, undo_buttons
from pages.parts.runtime import jobs, state
from pages.parts.widgets.sheet import image_sheet
from pages.parts.widgets.text import escape
from tdcore.figures.pictures import fitted
from tdcore.project.editing import judge_proposals, propose
from tdcore.project.file import Project
from tdcore.project.stored_pages import StoredPage

_PICTURE = 84
_SECONDS_TO_SEE = 1.5  # longer than any double click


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
    view = state.current()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        letter = view.choose(st.selectbox, "Letter", "sought", offered, width=110)
        titles = scopes[view.choose(st.selectbox, "Search", "scope", scopes, width=180)]
        search = (project.name, letter, *titles)
        key = ("find more", project.revision, *search)
        asked = st.button("Find more", type="primary")
        undo_buttons(project)
        count = (boxed["letter"] == letter).sum()
        st.caption(f"{count:,} of “{escape(letter)}” accepted on this page")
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
    if (verdict := _verdict(key, len(ticked), len(proposals))) is not None:
        accepted = [proposals[index][0] for index in ticked if verdict]
        refused = [place for place, _ in proposals if place not in accepted]
        judge_proposals(project, letter, accepted, refused)
        st.session_state["folios:search again"] = search
        finish(f"Accepted {len(accepted)} and refused {len(refused)}.")


def _verdict(sheet: Hashable, ticked: int, proposed: int) -> bool | None:
    """Accept or refuse. The buttons are this sheet's own, and wake once it has been on view."""
    last, since = st.session_state.get("folios:sheet shown", (None, 0.0))
    if last != sheet:
        st.session_state["folios:sheet shown"] = sheet, (since := time.monotonic())
    wait = since + _SECONDS_TO_SEE - time.monotonic()
    with st.container(horizontal=True):
        words = f"Accept {ticked}, refuse {proposed - ticked}"
        keep = st.button(words, f"folios:keep:{since}", type="primary", disabled=wait > 0)
        none = st.button("Refuse all", f"folios:none:{since}", disabled=wait > 0)
    if wait > 0:
        time.sleep(wait)
        st.rerun()
    return keep if keep or none else None
