"""The strip of the whole book, and the views beneath it."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import Any

import streamlit as st

from pages.parts.codex import correcting
from pages.parts.codex.opened import Opened
from pages.parts.codex.state import CodexView
from pages.parts.runtime import jobs
from pages.parts.runtime.state import View
from pages.parts.widgets import show
from pages.parts.widgets.components import component
from pages.parts.widgets.plate_view import show_plate
from pages.parts.widgets.text import escape
from tdcore.analysis.paleography.codex.division import Division
from tdcore.analysis.paleography.codex.evidence import hands_alphabet
from tdcore.figures.codex import captions
from tdcore.figures.codex.folio import folio_photograph, tinted_folio
from tdcore.figures.codex.report import boundary_plate, codex_report
from tdcore.figures.codex.strip import folio_bands, hand_colour, strip_figure
from tdcore.figures.export import MEDIA_TYPES, figure_bytes
from tdcore.figures.paleography.alphabets import alphabet_plate, even_shares

_FEWEST_ACROSS, _MOST_ACROSS, _LABELS = 16, 100, 18


def _on_click(view: View[CodexView], key: str, field: str, /, **more: Any) -> Callable[[], None]:
    def follow() -> None:
        if (value := st.session_state[key].get(field)) is not None:
            view.set(**{field: value}, **more)

    return follow


def strip(view: View[CodexView], division: Division) -> int:
    """Draw the book, and give the place of the chosen folio: at first, that of the first change."""
    folios = division.book.folios
    names, opening = [folio.name for folio in folios], division.stints[:2][-1].first
    page = names.index(view.among("folio", names, names[division.book.profiles.pages[opening]]))
    rows = ceil(len(folios) / _MOST_ACROSS)
    across = max(ceil(len(folios) / rows), _FEWEST_ACROSS)
    titles = [
        f"{folio.label}: {division.name(hand) or 'no hand'}"
        for folio, hand in zip(folios, division.page_hands, strict=True)
    ]
    bars = [
        {"name": folio.name, "label": folio.label[-7:], "title": title, "bands": bands}
        for folio, title, bands in zip(folios, titles, folio_bands(division), strict=True)
    ]
    data = {
        "folios": bars,
        "hands": [(name, hand_colour(hand)) for hand, name in enumerate(division.names)],
        "chosen": page,
        "across": across,
        "height": max(72 // rows, 24),
        "labelEvery": ceil(across / _LABELS),
    }
    follow = _on_click(view, "codex-strip", "folio", view="Folio")
    component("codex_strip")(data=data, key="codex-strip", on_folio_change=follow)
    return page


def folio(view: View[CodexView], opened: Opened, page: int) -> None:
    """The chosen folio with its lines tinted, beside the corrections."""
    division, book = opened.division, opened.division.book
    shown, rows = book.folios[page], book.rows_on(page)
    left, right = st.columns([6, 5], gap="medium")
    with right:
        line = None
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if rows:
                starts = (stint.first for stint in division.stints[1:] if stint.first in rows)
                usual, label = next(starts, rows[0]) - rows[0] + 1, f"Line of {escape(shown.label)}"
                line = view.choose(
                    st.selectbox, label, "line", range(1, len(rows) + 1), usual, width=100
                )
            correcting.history(view, opened)
        if line:
            correcting.controls(view, opened, page, rows[line - 1])
        st.caption(escape(f"{shown.note} {captions.STRIP} Click a bar, then a line."))
    with left:
        key, shared = ("codex folio", opened.key, page), opened.project is None
        photograph = jobs.compute(key, lambda _: folio_photograph(shown), "Opening", shared)
        data = {**tinted_folio(division, page, photograph), "chosen": line}
        follow = _on_click(view, "codex-folio", "line")
        component("codex_folio")(data=data, key="codex-folio", on_line_change=follow)


def boundaries(view: View[CodexView], opened: Opened, page: int) -> None:
    """Why the hand is thought to change."""
    division = opened.division
    if not division.boundaries:
        st.info("There is no boundary: no part of the book differs by more than one scribe might.")
        return
    titles = [captions.boundary_title(division, each) for each in division.boundaries]
    with st.container(horizontal=True, vertical_alignment="center"):
        number = view.choose(
            st.selectbox,
            "Boundary",
            "boundary",
            range(1, len(titles) + 1),
            format_func=lambda number: titles[number - 1],
            label_visibility="collapsed",
            width=320,
        )
        boundary = division.boundaries[number - 1]
        st.markdown(escape(captions.boundary_words(division, boundary)))
    plates = opened.compute(
        ("boundary", number), lambda p: [boundary_plate(division, boundary, p)], "Comparing"
    )
    for plate in filter(None, plates):
        show_plate(plate, "letters that differ")
    st.caption(captions.CONTRAST if plates[0] else "The two sides share too few letters to show.")


def alphabet(view: View[CodexView], opened: Opened, page: int) -> None:
    """Each common letter, or shape, as each hand writes it."""
    found = opened.compute("alphabet", partial(hands_alphabet, opened.division), "Averaging")
    correcting.shape_names(view, opened, found.letters)
    for number, hands in enumerate(even_shares(found.groups), 1):
        plate = opened.compute(
            ("alphabet", number),
            lambda _, hands=hands: alphabet_plate(found, found.letters, hands),  # type: ignore[misc]
            "Drawing",
        )
        show_plate(plate, f"comparative alphabet {number}")


def ranges(view: View[CodexView], opened: Opened, page: int) -> None:
    """The table of ranges, the report, and the way on to other pages."""
    division = opened.division
    with st.container(horizontal=True, vertical_alignment="center"):
        show.download("Report to print", lambda: codex_report(division), "hands.html")
        correcting.history(view, opened)
        if opened.project:
            link = view.link("corpus", by="hand")
            st.page_link("pages/hands.py", label="Compare them in Hands", query_params=link)
        st.caption("The strip:", width="content")
        files = {kind: partial(_strip_file, division, kind) for kind in MEDIA_TYPES}
        show.downloads("strip", files)
    show.table(division.ranges(), "ranges")
    st.caption(captions.RANGES)


def _strip_file(division: Division, kind: str) -> bytes:
    return figure_bytes(strip_figure(division), kind)
