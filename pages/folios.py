"""Folios: how do I get letters out of my photographs?"""

from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from pages.parts.folios import absent, adding, finding, panels, sample, viewer
from pages.parts.letters import documents
from pages.parts.letters.editing import choose_view, undo_buttons
from pages.parts.runtime import workspace
from pages.parts.runtime.state import View, depends_on
from pages.parts.widgets import corpora, show
from pages.parts.widgets.text import escape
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


@dataclass(frozen=True)
class State:
    corpus: str | None = None
    view: str = "Boxes"
    page: str | None = depends_on("corpus")
    letter: str | None = depends_on("page")
    document: str | None = depends_on("page")
    job: str | None = None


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


def desk(project: Project, pages: pd.DataFrame, page: StoredPage) -> None:
    view = choose_view(VIEWS)
    letters = project.letters(page.title)
    pixels = partial(viewer.photograph, page.photograph, project)
    if view == "Find more":
        finding.show(project, pages, page, letters)
        return
    left, right = st.columns(WIDTHS)
    if view == "Boxes":
        with left:
            items = viewer.letter_items(letters)
            viewer.show(page, pixels, items, "letters", project, address.state.letter)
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
        documents.editor(project, page.document)
        with st.container(horizontal=True):
            undo_buttons(project)
            panels.onward(project, pages)
    else:
        with left:
            st.markdown(WHAT_TO_BRING)
            adding.uploads(project)
        with right:
            st.markdown("Or open an example, as a project of its own:")
            adding.examples()
        show.table(pages[["letters", "doubtful", "fault"]], "pages")
        st.button(
            f"Remove {escape(page.title)}",
            on_click=lambda: (remove_page(project, page.title), address.set(page=None)),
            help="Its letters go with it. Undo, under Boxes, brings them back.",
        )


address = View(State)
show.heading("Folios", "From photographs of pages to letters, each in its place on the folio.")
viewer.apply_edits()
adding.follow()

here = workspace.current()
choosers = st.container(horizontal=True)
with choosers:
    name = corpora.choose_name(names=[*here.projects(), "teaching"])
opened = Project(here.project_path(name)) if name in here.projects() else None
listed = list_pages(opened) if opened else pd.DataFrame()
linked = address.state.letter
place = page_of(opened, linked) if opened and linked else None
if place and place[0]:
    address.set(page=place[0], letter=linked)
elif linked and not place:
    st.info(f"The photograph that “{escape(linked)}” was cut from is not in this corpus.")
    address.set(letter=None)
if opened and linked and place and not place[0]:
    absent.show(opened, opened.letters(documents=[place[1]]), linked, WIDTHS)
elif opened is None or listed.empty:
    welcome(opened)
else:
    title = address.choose(choosers.selectbox, "Page", "page", listed.index)
    desk(opened, listed, load_page(opened, title))
    adding.show_skipped()
    st.sidebar.caption(escape(opened.settings().get("credit", "")))
