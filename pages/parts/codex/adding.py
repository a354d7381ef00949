"""Bringing a book in: photographs, a PDF, a library's link or an example."""

from dataclasses import replace

import streamlit as st

from pages.parts.codex.state import CodexView
from pages.parts.runtime.state import View
from pages.parts.widgets import book_picker, collecting
from pages.parts.widgets.text import escape
from tdcore.corpus.datasets.codex import (
    CODEX_CREDIT,
    CODEX_NAME,
    codex_downloads,
    fetch_codex_pages,
)
from tdcore.corpus.datasets.download import is_fetched
from tdcore.corpus.teaching import codex as simulated
from tdcore.errors import InputError
from tdcore.folios.io.discovery import discover_pages
from tdcore.progress import Progress, part
from tdcore.project.collecting import Collected, add_pages
from tdcore.project.file import Project

_KEY = "codex"
_OWN_PROJECT = "My manuscripts"


def follow(view: View[CodexView]) -> None:
    """Stop the page while pages are being cut, and afterwards open their book."""
    collecting.follow(lambda collected: view.set(book=collected.pages[0].rpartition("/")[0]))


def _vlo(project: Project, progress: Progress) -> Collected:
    found = discover_pages(fetch_codex_pages(part(progress, 0, 0.2)))
    pages = [replace(page, document=CODEX_NAME) for page in found.pages]
    return add_pages(project, pages, part(progress, 0.2, 1), settings={"credit": CODEX_CREDIT})


def _simulated(project: Project, progress: Progress) -> Collected:
    files = simulated.codex_files(part(progress, 0, 0.3))
    settings = {"credit": simulated.CREDIT, "simulated": "yes"}
    return add_pages(project, files, part(progress, 0.3, 1), settings=settings)


def start_simulated() -> None:
    """Copy the simulated codex into a project, where it can be corrected."""
    collecting.start(simulated.NAME, _simulated)


def _project_name(key: str = "codex:project") -> str:
    words = "A new name starts a project."
    return st.text_input("Into the project", _OWN_PROJECT, key=key, help=words, width=340)


def _upload() -> None:
    with st.form("codex:upload", border=False, clear_on_submit=True):
        given = st.file_uploader("Photographs, a zip or a PDF", accept_multiple_files=True)
        project, document = (
            _project_name(),
            st.text_input("Shelfmark", placeholder="For files in no folder"),
        )
        if not st.form_submit_button("Find the hands", type="primary"):
            return
    files = {file.name: file.getvalue() for file in given}
    if not files:
        raise InputError("Choose some files first.")
    if len(files) < len(given):
        raise InputError("Two of the files have one name. Put each book in a zip of its own.")
    if not book_picker.offer_uploads(_KEY, files):
        collecting.start_adding(project, files, document.strip())


def offer() -> None:
    """A button that opens the ways of adding a book."""
    with st.popover("Add a book", icon=":material/add:"):
        try:
            _upload()
        except InputError as error:
            st.error(escape(error))
        book_picker.link_box(_KEY)
        megabytes = sum(file.size for file in codex_downloads()) / 1e6
        size = "" if is_fetched(codex_downloads()) else f" ({megabytes:.0f} MB to download)"
        with st.container(horizontal=True):
            if st.button(f"Twelve pages of VLO 41{size}", help=escape(CODEX_CREDIT)):
                collecting.start("VLO 41", _vlo)
            if st.button("A simulated codex (offline)"):
                start_simulated()


def pick() -> None:
    """While a PDF or a link waits for its folios to be chosen, show only that."""
    project = _project_name("codex:picked project") if book_picker.is_open(_KEY) else ""
    if chosen := book_picker.pick(_KEY, "Find the hands of"):
        collecting.start_adding(project, chosen)
    if book_picker.is_open(_KEY):
        st.stop()
