"""An identification on the page: the answer and its photograph, its reasons, and keeping it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.identify.asking import IdentifyView
from pages.parts.runtime import jobs
from pages.parts.runtime.state import View
from pages.parts.widgets import collecting, corpora, show
from pages.parts.widgets.library_letters import real_letters
from pages.parts.widgets.plate_view import show_plate
from pages.parts.widgets.text import escape
from tdcore.analysis.paleography.identification import Identification
from tdcore.analysis.paleography.trust import library_neighbours, trust_in
from tdcore.errors import InputError
from tdcore.figures.paleography import captions, verdicts
from tdcore.figures.paleography import identification as plates
from tdcore.figures.paleography.exhibits import strokes_plate
from tdcore.folios.layout import Page
from tdcore.project.collecting import Collected


def _made(view: View[IdentifyView], name: str, make: Callable[[], Any], *more: Hashable) -> Any:
    state = view.state
    key = "identify", name, state.leaf, state.together, state.document, *more
    return jobs.compute(key, lambda _: make(), f"Drawing the {name}")


def answer(view: View[IdentifyView], found: Identification) -> None:
    """The verdict, beside the photograph and its alphabet."""
    dated = found.answer
    st.subheader(escape(dated.headline), anchor=False)
    if dated.advice:
        st.markdown(escape(dated.advice))
    left, right = st.columns((5, 6))
    with left:
        pages = {page.name: page for page in found.pages}
        name = plates.fullest_page(found).name
        if len(pages) > 1:
            name = view.choose(st.selectbox, "Page", "page", pages, name)
        draw = partial(plates.photograph_plate, found, pages[name])
        show_plate(_made(view, "photograph", draw, name), "photograph with its letters marked")
    with right:
        if timeline := _made(view, "timeline", lambda: verdicts.answer_figure(dated)):
            show.figure(timeline, "date among the library")
        if len(found.letters):
            show_plate(
                _made(view, "alphabet", lambda: plates.alphabet_plate(found.letters)), "alphabet"
            )
            st.caption(f"The most typical of each letter, among {len(found.letters):,} accepted.")
    if dated.parts:
        each = " ".join(f"{part.headline}." for part in dated.parts)
        st.warning(escape(f"The hand changes within it, so each part is dated too. {each}"))
    for caution in dated.cautions:
        st.warning(escape(caution))
    skipped = found.letters.skipped[:5] if len(found.letters) else ()
    if notes := [*dated.query.notes, *(f"{each.file}: {each.reason}" for each in skipped)]:
        st.caption(escape(" ".join(notes)))


def reasons(view: View[IdentifyView], found: Identification) -> None:
    """The nearest manuscripts, and the letters that make it early or late."""
    dated = found.answer
    if dated.evidence is None:
        return
    st.subheader("The nearest manuscripts", anchor=False)
    show_plate(_made(view, "nearest", lambda: plates.nearest_plate(dated)), "nearest manuscripts")
    st.caption(plates.NEAREST_KEY)
    real_letters(view, library_neighbours(dated), dated.evidence.deciding_letters(6))
    st.subheader("What makes it early or late", anchor=False)
    st.markdown(captions.strokes_caption(dated))
    show_plate(_made(view, "strokes", lambda: strokes_plate(dated)), "deciding strokes")
    left, right = st.columns(2)
    with left:
        bars = _made(view, "contributions", lambda: verdicts.contributions_figure(dated))
        show.figure(bars, "contributions")
    with right:
        st.subheader("How far to trust it", anchor=False)
        st.markdown(escape(trust_in(dated).summary))


def keep_form(pages: Sequence[Page]) -> None:
    """Ask which project to keep the pages in, and under what shelfmark."""
    with st.popover("Keep in a project"), st.form("identify:keep", border=False):
        project = st.text_input("Project", "My manuscripts", help="A new name starts a project.")
        shelfmark = st.text_input("Shelfmark", placeholder="As it is named here")
        if st.form_submit_button("Keep", type="primary"):
            named = [replace(page, document=shelfmark.strip() or page.document) for page in pages]
            try:
                collecting.start_adding(project, named)
            except InputError as error:
                st.error(escape(error))


def open_kept(collected: Collected) -> None:
    """Turn to the pages that were kept, on Folios."""
    where = {"corpus": corpora.chosen_name() or "", "page": collected.pages[0]}
    st.switch_page("pages/folios.py", query_params=where)
