"""What Identify is asked about: photographs that were dropped, a library's pages, or an example."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

import streamlit as st

from pages.parts.runtime import jobs, state
from pages.parts.runtime.state import depends_on
from pages.parts.widgets import book_picker
from pages.parts.widgets.text import escape
from tdcore.corpus.datasets.download import is_fetched
from tdcore.corpus.datasets.latin import LATIN_CREDIT
from tdcore.corpus.datasets.leaf import LEAF_NAME, fetch_leaf, leaf_file
from tdcore.errors import InputError
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.layout import Page
from tdcore.progress import Progress

Pages = Callable[[Progress], Sequence[Page]]

KEY = "identify"
_SAMPLE = 3


@dataclass(frozen=True)
class IdentifyView:
    """`leaf` names what was dropped, which is held in memory and is in no project."""

    leaf: str | None = None
    together: bool = depends_on("leaf", default=False)
    document: str | None = depends_on("leaf", "together")
    page: str | None = depends_on("document")
    manuscript: str | None = depends_on("leaf", "document")
    job: str | None = None


def _hold(pages: Pages) -> str:
    token = uuid.uuid4().hex[:12]
    st.session_state["identify:held"] = token, pages
    return token


def held(token: str) -> Sequence[Page] | None:
    """The pages of this name, unless the app has been restarted or has needed their room."""
    last, pages = st.session_state.get("identify:held", (None, None))
    if last != token and not jobs.is_known((KEY, token)):
        return None
    return jobs.compute((KEY, token), pages, "Opening the photograph")


def _uploaded(files: dict[str, bytes], progress: Progress) -> Sequence[Page]:
    found = discover_pages(files)
    if not found.pages:
        reasons = "".join(f" {each.file}: {each.reason}" for each in found.skipped[:3])
        raise InputError(f"No photograph of a page was found.{reasons}")
    return found.pages


def drop_zone(label: str) -> str | None:
    """Take files. Once they have come, this gives their name; or "" if folios are to be chosen."""
    key = f"identify:drop:{st.session_state.get('identify:drops', 0)}"
    given = st.file_uploader(label, accept_multiple_files=True, key=key)
    if not given:
        return None
    st.session_state["identify:drops"] = st.session_state.get("identify:drops", 0) + 1
    names = [file.name for file in given]
    files = {
        f"{number}/{file.name}" if names.count(file.name) > 1 else file.name: file.getvalue()
        for number, file in enumerate(given, 1)
    }
    return "" if book_picker.offer_uploads(KEY, files) else _hold(partial(_uploaded, files))


def _open(token: str) -> None:
    state.change(leaf=token or None)
    st.rerun()


def offer(label: str) -> None:
    """The ways of giving a photograph."""
    if (token := drop_zone(label)) is not None:
        _open(token)
    book_picker.link_box(KEY)
    if book_picker.is_open(KEY):
        st.rerun()
    size = "" if is_fetched([leaf_file()]) else f" ({leaf_file().size / 1e6:.1f} MB)"
    if st.button(f"Try a real leaf{size}", help=escape(LATIN_CREDIT)):
        _open(_hold(lambda progress: _uploaded({LEAF_NAME: fetch_leaf(progress)}, progress)))


def pick() -> None:
    """While a PDF or a link waits for its folios to be chosen, show only that."""
    if chosen := book_picker.pick(KEY, "Identify", _SAMPLE):
        _open(_hold(lambda _: chosen.pages))
    if book_picker.is_open(KEY):
        st.stop()


def as_documents(pages: Sequence[Page], together: bool) -> list[Page]:
    """Loose photographs are named after their files: each its own document, or all the first's."""
    first = next((page for page in pages if not page.document), None)

    def name(page: Page) -> str:
        return page.document or PurePosixPath((first if together and first else page).name).stem

    return [replace(page, document=name(page)) for page in pages]
