"""Folios: how do I get letters out of my photographs?"""

from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from pages.parts.folios import absent, adding, finding, panels, sample, transcription, viewer
from pages.parts.letters import documents
from pages.parts.letters.editing import choose_view, undo_buttons
from pages.parts.runtime import workspace
from pages.parts.runtime.state import View, depends_on
from pages.parts.widgets import collecting, corpora, show
from pages.parts.widgets.text import escape
from tdcore.project.file import Project
from tdcore.project.stored_pages import StoredPage, list_pages, load_page, page_of, remove_page
from tdcore.project.transcribing import pairing_of

VIEWS = ("Boxes", "Lines and text", "Find more", "Hands and dates", "Add pages")
WIDTHS = (7, 3)
WHAT_TO_BRING = (
    "Photographs of Latin script need nothing else. Give each manuscript a folder. ALTO, PAGE or "
    "text files beside the photographs are used if there are any, and so is a table of each "
    "folder's *hand* and *date*."
)


@dataclass(frozen=True)
class State:
    corpus: str | None = None
    view: str = "Boxes"
    page: str | None = depends_on("corpus")
    letter: str | None = depends_on("page")
    document: str | None = depends_on("page")
    sought: str | None = depends_on("page")
    scope: str | None = None
    job: str | None = None


def welcome(project: Project | None) -> None:
    left, right = st.columns(WIDTHS)
    with right:
        st.markdown(
            "This **simulated** page was cut into letters from its transcription. "
            "With none, the program reads Latin script by itself."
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


def remove(project: Project, title: str) -> None:
    remove_page(project, title)
    address.set(page=None)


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
        with left:
            viewer.show(page, pixels, viewer.line_items(page, pairing_of(page)), "lines", project)
        with right:
            pairs = transcription.panel(project, page)
        transcription.pairs_table(page, pairs)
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
            on_click=remove,
            args=(project, page.title),
            help="Its letters go with it. Undo, under Boxes, brings them back.",
        )


address = View(State)
show.heading("Folios", "From photographs of pages to letters, each in its place on the folio.")
viewer.apply_edits()
collecting.follow(adding.turn_to)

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
adding.choose_folios(opened)
if adding.is_choosing():
    st.stop()
if opened and linked and place and not place[0]:
    absent.show(opened, opened.letters(documents=[place[1]]), linked, WIDTHS)
elif opened is None or listed.empty:
    welcome(opened)
else:
    title = address.choose(choosers.selectbox, "Page", "page", listed.index)
    shown = load_page(opened, title)
    for credit in (opened.settings().get("credit"), shown.source.credit, shown.source.rights):
        if credit:
            st.sidebar.caption(escape(credit))
    desk(opened, listed, shown)
    collecting.show_skipped()
