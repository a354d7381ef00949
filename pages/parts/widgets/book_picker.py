"""Choosing folios from a library's link or a PDF, by their thumbnails, before they are fetched."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import streamlit as st

from pages.parts.runtime import jobs
from pages.parts.runtime.workspace import is_classroom
from pages.parts.widgets import show
from pages.parts.widgets.sheet import image_sheet
from pages.parts.widgets.text import escape
from tdcore.arrays import Pixels
from tdcore.errors import InputError
from tdcore.folios.io.choosing import choose_pages, folio_of, thumbnail
from tdcore.folios.io.discovery import Discovery, discover_pages
from tdcore.folios.io.sources import is_manifest
from tdcore.folios.layout import Page
from tdcore.progress import Progress
lazy from tdcore.folios.io.iiif.book import open_link, open_manifest

_NO_FETCHING = "A classroom fetches nothing from libraries. Download the pages, and upload them."
_SHOWN = 12
_BLANK = np.full((4, 3), 235, np.uint8)


def link_box(key: str) -> None:
    """Ask for a library's link, whose book `pick` then shows."""
    if is_classroom():
        return
    form = st.form(f"{key}:link form", border=False)
    with form.container(horizontal=True, vertical_alignment="bottom"):
        link = st.text_input("Or a library's IIIF link", placeholder="https://…/manifest.json")
        if st.form_submit_button("Open the book") and link.strip():
            _offer(key, link.strip())


def offer_uploads(key: str, files: Mapping[str, bytes]) -> bool:
    """Hand uploads to `pick` if they are one book: a PDF, a TIFF of many pages or a manifest."""
    if len(files) != 1:
        return False
    (name,) = files
    many = Path(name).suffix.lower() != ".zip" and len(discover_pages(files).pages) > 1
    if many or is_manifest(name):
        _offer(key, dict(files))
        return True
    return False


def _offer(key: str, given: str | dict[str, bytes]) -> None:
    """Each offer gets a number of its own, so that a link that failed can be tried again."""
    st.session_state.pop(f"{key}:fault", None)
    st.session_state[f"{key}:book"] = uuid.uuid4().hex, given


def is_open(key: str) -> bool:
    """Whether a book waits for its folios to be chosen."""
    return f"{key}:book" in st.session_state


def pick(key: str, action: str, sample: int | None = None) -> Discovery | None:
    """Show the book that was offered, if any. The chosen pages come once, as `action` is pressed.

    `sample` is how many pages to suggest; without it, the whole book.
    """
    show.lasting_error(f"{key}:fault")
    if not is_open(key):
        return None
    token, given = st.session_state[f"{key}:book"]
    try:
        book = jobs.compute(("book", token), partial(_open, given, is_classroom()), "Opening")
    except InputError as error:
        _close(key)
        st.session_state[f"{key}:fault"] = str(error)
        st.rerun()
    source = book.pages[0].source
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(escape(book.pages[0].document), anchor=False)
        st.button("Close", on_click=_close, args=(key,), key=f"{key}:close", type="tertiary")
    missing = f"{len(book.skipped):,} more have no image" if book.skipped else ""
    facts = f"{len(book.pages):,} pages", missing, source.credit, source.rights
    st.caption(escape(" · ".join(filter(None, facts))))
    controls, fault = st.container(horizontal=True, vertical_alignment="bottom"), st.empty()
    clicked = _clicked(token, book)
    try:
        with controls:
            chosen = _choice(token, book, clicked, sample)
    except InputError as error:
        fault.error(escape(error))
        st.session_state.pop(f"{key}:taken", None)
        return None
    label = f"{action} {len(chosen.pages):,} page{'s' * (len(chosen.pages) != 1)}"
    # A callback, since a click is forgotten if a field that it leaves interrupts the page's run.
    taken = {f"{key}:taken": token}
    controls.button(
        label, f"{key}:take", on_click=st.session_state.update, args=(taken,), type="primary"
    )
    if st.session_state.get(f"{key}:taken") != token:
        return None
    _close(key)
    return chosen


def _close(key: str) -> None:
    st.session_state.pop(f"{key}:book", None)


def _open(given: str | dict[str, bytes], classroom: bool, progress: Progress) -> Discovery:
    if not isinstance(given, str) and not any(map(is_manifest, given)):
        return discover_pages(given)
    if classroom:
        raise InputError(_NO_FETCHING)
    book = open_link(given) if isinstance(given, str) else open_manifest(*given.values())
    if not book.pages:
        raise InputError("The library gives no image of any page of this book.")
    return book


def _choice(token: str, book: Discovery, clicked: set[int], sample: int | None) -> Discovery:
    """Draw the two ways of choosing in words. Folios named or clicked overrule a sample."""
    folios = st.text_input(
        "Folios", placeholder="2r, 10r-12v, or click below", key=f"book:{token}:folios"
    )
    size = st.number_input(
        "Or a sample of",
        min_value=1,
        value=sample,
        placeholder="all",
        disabled=bool(folios.strip() or clicked),
        key=f"book:{token}:sample",
        width=150,
    )
    if not folios.strip() and not clicked:
        return choose_pages(book, sample=size)
    named = {page.title for page in choose_pages(book, folios).pages} if folios.strip() else ()
    pages = (page for n, page in enumerate(book.pages) if n in clicked or page.title in named)
    return replace(book, pages=tuple(pages))


def _clicked(token: str, book: Discovery) -> set[int]:
    """Draw a sheet of thumbnails. Gives the pages that were clicked, on this sheet or another."""
    above = st.container()
    sheets = -(-len(book.pages) // _SHOWN)
    sheet = st.pagination(sheets, key=f"book:{token}:sheet", width=340) if sheets > 1 else 1
    first = _SHOWN * (sheet - 1)
    pages = book.pages[first : first + _SHOWN]
    clicked: dict[int, list[int]] = st.session_state.setdefault(f"book:{token}:clicked", {})
    with above:
        work = partial(_thumbnails, book, pages)
        pictures = jobs.compute(("thumbnails", token, first), work, "Fetching thumbnails")
        names, key = list(map(folio_of, pages)), f"book-{token}-{first}"
        clicked[first] = image_sheet(pictures, names, key, "many", clicked.get(first, ()), 120)
    return {start + place for start, places in clicked.items() for place in places}


def _thumbnails(book: Discovery, pages: Sequence[Page], progress: Progress) -> list[Pixels]:
    pictures = []
    for index, page in enumerate(pages):
        progress(index / len(pages), folio_of(page))
        try:
            pictures.append(thumbnail(book, page))
        except InputError:  # the page itself may still be sound, and is named later if it is not
            pictures.append(_BLANK)
    return pictures
