"""Adding pages to a project, from uploads, a library or the examples, and following the cutting."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.parts.runtime import state
from pages.parts.widgets import book_picker, collecting
from pages.parts.widgets.text import escape
from tdcore.corpus.datasets.download import is_fetched
from tdcore.corpus.datasets.latin import LATIN_CREDIT, fetch_latin_pages, latin_files
from tdcore.corpus.teaching.pages import write_example
from tdcore.errors import InputError
from tdcore.progress import Progress, part
from tdcore.project.collecting import Collected, add_pages
from tdcore.project.file import Project

_BOOK = "folios"

SIMULATED_CREDIT = "Simulated pages, written by the program. No real manuscript is shown."


def turn_to(collected: Collected) -> None:
    """Open the first of the pages that were added."""
    state.change(page=collected.pages[0])
    st.toast(f"Pages: {len(collected.pages):,}. Letters cut: {collected.letters:,}.")


def _latin(project: Project, progress: Progress) -> Collected:
    folder = fetch_latin_pages(part(progress, 0, 0.2))
    return add_pages(project, folder, part(progress, 0.2, 1), settings={"credit": LATIN_CREDIT})


def _simulated(project: Project, progress: Progress) -> Collected:
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_example(Path(scratch), part(progress, 0, 0.2))
        settings = {"credit": SIMULATED_CREDIT, "simulated": "yes"}
        return add_pages(project, folder, part(progress, 0.2, 1), settings=settings)


def examples() -> None:
    """Offer the example pages, each as a project of its own."""
    megabytes = sum(file.size for file in latin_files()) / 1e6
    size = "" if is_fetched(latin_files()) else f" ({megabytes:.0f} MB to download)"
    if st.button(f"Eight Latin manuscripts{size}", help=escape(LATIN_CREDIT), width="stretch"):
        collecting.start("Latin example", _latin)
    if st.button("Simulated pages (offline)", width="stretch"):
        collecting.start("Simulated example", _simulated)


def _project_name(project: Project | None) -> str:
    usual = project.name if project else "My manuscripts"
    words = "A new name starts a new project."
    return st.text_input("Project", usual, key=f"folios:into:{usual}", help=words, width=240)


def is_choosing() -> bool:
    """Whether a book waits for its folios to be chosen."""
    return book_picker.is_open(_BOOK)


def choose_folios(project: Project | None) -> None:
    """Show any book that was opened, and add the folios that are chosen."""
    name = _project_name(project) if is_choosing() else ""
    if chosen := book_picker.pick(_BOOK, "Add"):
        try:
            collecting.start_adding(name, chosen)
        except InputError as error:
            st.error(escape(error))


def uploads(project: Project | None) -> None:
    """Take photographs, a PDF or a library's link into this project or another."""
    with st.form("folios:upload", border=False):
        left, right = st.columns(2)
        given = [
            *left.file_uploader("A folder", accept_multiple_files="directory"),
            *right.file_uploader("Or photographs, a PDF or zips", accept_multiple_files=True),
        ]
        row = st.container(horizontal=True, vertical_alignment="bottom")
        with row:
            name = _project_name(project)
        document = row.text_input("Manuscript, for files in no folder", placeholder="Shelfmark")
        submitted = row.form_submit_button("Add these pages", type="primary")
    try:
        if submitted:
            _take_uploads(given, name, document.strip())
    except InputError as error:
        st.error(escape(error))
    book_picker.link_box(_BOOK)
    if is_choosing():
        st.rerun()


def _take_uploads(given: Sequence[UploadedFile], name: str, document: str) -> None:
    files = {file.name: file.getvalue() for file in given}
    if not files:
        raise InputError("Choose a folder or some files first.")
    if any(file.getvalue() != files[file.name] for file in given):
        raise InputError("Two of the files have one name. Add each manuscript's separately.")
    if not book_picker.offer_uploads(_BOOK, files):
        collecting.start_adding(name, files, document)
