"""Folios: how do I get letters out of my photographs?"""

from functools import partial

import pandas as pd
import streamlit as st

from pages.parts.folios import absent, adding, finding, panels, sample, viewer
from pages.parts.runtime import workspace
from pages.parts.widgets import corpora, show
from pages.parts.widgets.text import escape
from pages.parts.widgets.view_row import view_row
from tdcore.project.collecting import pairing_of
from tdcore.project.file import Project
from tdcore.project.stored_pages import StoredPage, list_pages, load_page, page_of, remove_page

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
        adding.examples()
        if project:
            panels.take_back(project)
    st.subheader("Your pages", anchor="your-pages")
    st.markdown(WHAT_TO_BRING)
    adding.uploads(project)
    with left:
        sample.show()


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
    pixels = partial(viewer.photograph, page.photograph, project)
    if view == "Find more":
        finding.show(project, pages, page, letters)
        return
    left, right = st.columns(WIDTHS)
    if view == "Boxes":
        with left:
            items = viewer.letter_items(letters)
            viewer.show(page, pixels, items, "letters", project, st.query_params.get("letter"))
        with right:
            panels.letter(project, letters, pixels, viewer.chosen_letter(page))
            panels.faults(page, pages)
            panels.onward(project, pages)
            st.popover("Keys", type="tertiary").markdown(panels.KEYS)
    elif view == "Lines and text":
        pairs = pairing_of(page)
        with left:
            viewer.show(page, pixels, viewer.line_items(page, pairs), "lines", project)
        with right:
            panels.transcription(project, page, pairs)
        panels.pairs_table(page, pairs)
    elif view == "Hands and dates":
        with left:
            panels.documents(project)
        with right:
            panels.onward(project, pages)
    else:
        with left:
            st.markdown(WHAT_TO_BRING)
            adding.uploads(project)
        with right:
            st.markdown("Or open an example, as a project of its own:")
            adding.examples()
        show.table(pages.drop(columns=["photograph", "document"]), "pages")
        st.button(
            f"Remove {escape(page.title)}",
            on_click=remove_page,
            args=(project, page.title),
            help="Its letters go with it. Undo, under Boxes, brings them back.",
        )


show.heading("Folios", "From photographs of pages to letters, each in its place on the folio.")
viewer.apply_edits()
adding.follow()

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
    absent.show(opened, opened.letters(its_page), linked, WIDTHS)
elif opened is None or listed.empty:
    welcome(opened)
else:
    with choosers:
        chosen = choose_page(opened, listed)
    desk(opened, listed, chosen)
    adding.show_skipped()
    st.sidebar.caption(escape(opened.settings().get("credit", "")))
