"""Folios: how do I get letters out of my photographs?"""

from functools import partial

import pandas as pd
import streamlit as st

from pages.parts import (
    corpora,
    folios_absent,
    folios_adding,
    folios_finding,
    folios_panels,
    folios_sample,
    folios_viewer,
    show,
    workspace,
)
from pages.parts.letters_views import view_row
from pages.parts.text import escape
from tdcore.corpus.project import Project
from tdcore.folios.collecting import pairing_of
from tdcore.folios.stored_pages import StoredPage, list_pages, load_page, page_of, remove_page

VIEWS = ("Boxes", "Lines and text", "Find more", "Hands and dates", "Add pages")
WIDTHS = (7, 3)
WHAT_TO_BRING = (
    "Give each manuscript a folder of photographs. Beside a photograph may lie its transcription: "
    "ALTO or PAGE from eScriptorium or Transkribus, or a text file of the same name. A table "
    "beside the folders may give each a *hand* and a *date*."
)


def welcome(project: Project | None) -> None:
    left, right = st.columns(WIDTHS)
    with right:
        st.markdown(
            "This **simulated** page was cut into letters from its transcription alone. "
            "With no transcription, box a few letters and the program finds more like them."
        )
        st.markdown("[Add your own pages](#your-pages) below, or try an example:")
        folios_adding.examples()
        if project:
            folios_panels.take_back(project)
    st.subheader("Your pages", anchor="your-pages")
    st.markdown(WHAT_TO_BRING)
    folios_adding.uploads(project)
    with left:
        folios_sample.show()


def choose_page(project: Project, pages: pd.DataFrame) -> StoredPage:
    """The page of a linked letter, or that was just added, or that the address names."""
    linked = st.query_params.get("letter")
    wanted = (
        st.session_state.pop("folios:turn to", None),
        linked and page_of(project, linked),
        st.query_params.get("page"),
    )
    title = str(next((each for each in wanted if each in pages.index), pages.index[0]))
    st.query_params["page"] = st.session_state["folios:page"] = title

    def turn() -> None:
        st.query_params.pop("letter", None)
        st.query_params["page"] = st.session_state["folios:page"]

    st.selectbox("Page", list(pages.index), key="folios:page", on_change=turn)
    return load_page(project, title)


def desk(project: Project, pages: pd.DataFrame, page: StoredPage) -> None:
    view = view_row(VIEWS)
    letters = project.letters(page.title)
    pixels = partial(folios_viewer.photograph, page.photograph, project)
    if view == "Find more":
        folios_finding.show(project, pages, page, letters)
        return
    left, right = st.columns(WIDTHS)
    if view == "Boxes":
        with left:
            items = folios_viewer.letter_items(letters)
            folios_viewer.show(
                page, pixels, items, "letters", project, st.query_params.get("letter")
            )
        with right:
            folios_panels.letter(project, letters, pixels, folios_viewer.chosen_letter(page))
            folios_panels.faults(page, pages)
            folios_panels.onward(project, pages)
            st.popover("Keys", type="tertiary").markdown(folios_panels.KEYS)
    elif view == "Lines and text":
        pairs = pairing_of(page)
        with left:
            folios_viewer.show(
                page, pixels, folios_viewer.line_items(page, pairs), "lines", project
            )
        with right:
            folios_panels.transcription(project, page, pairs)
        folios_panels.pairs_table(page, pairs)
    elif view == "Hands and dates":
        with left:
            folios_panels.documents(project)
        with right:
            folios_panels.onward(project, pages)
    else:
        with left:
            st.markdown(WHAT_TO_BRING)
            folios_adding.uploads(project)
        with right:
            st.markdown("Or open an example, as a project of its own:")
            folios_adding.examples()
        show.table(pages.drop(columns=["photograph", "document"]), "pages")
        st.button(
            f"Remove {escape(page.title)}",
            on_click=remove_page,
            args=(project, page.title),
            help="Its letters go with it. Undo, under Boxes, brings them back.",
        )


show.heading("Folios", "From photographs of pages to letters, each in its place on the folio.")
folios_viewer.apply_edits()
folios_adding.follow()

here = workspace.current()
choosers = st.container(horizontal=True)
with choosers:
    name = corpora.choose_name(names=[*here.projects(), "teaching"])
opened = Project(here.project_path(name)) if name in here.projects() else None
listed = list_pages(opened) if opened else pd.DataFrame()
linked = st.query_params.get("letter")
its_page = page_of(opened, linked) if opened and linked else None
if linked and not its_page:
    st.info(f"The photograph that “{escape(linked)}” was cut from is not in this corpus.")
    del st.query_params["letter"]
if opened and linked and its_page and its_page not in listed.index:
    folios_absent.show(opened, opened.letters(its_page), linked, WIDTHS)
elif opened is None or listed.empty:
    welcome(opened)
else:
    with choosers:
        chosen = choose_page(opened, listed)
    desk(opened, listed, chosen)
    folios_adding.show_skipped()
    st.sidebar.caption(escape(opened.settings().get("credit", "")))
