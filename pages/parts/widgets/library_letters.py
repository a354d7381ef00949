"""Real letters of a library manuscript, from a page that is downloaded only when asked for."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.runtime import jobs
from pages.parts.runtime.state import View
from pages.parts.widgets.plate_view import show_plate
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.text import escape
from tdcore.corpus.datasets.library_pages import is_downloaded, library_page, page_megabytes
from tdcore.errors import InputError
from tdcore.figures.paleography.boxes import boxed_page, rows_of_letters

_CLOSED = "None"


def real_letters(view: View[Any], manuscripts: Sequence[str], letters: Sequence[str]) -> None:
    """Offer these manuscripts, and show the chosen one's page with `letters` first.

    The view needs a field `manuscript`.
    """
    chosen = view.state.manuscript
    offered = list(dict.fromkeys([_CLOSED, *manuscripts, *([chosen] if chosen else [])]))
    label = "See real letters of a library manuscript"
    hint = "The library holds only averages. A real page comes from its source, if you ask."
    name = view.choose(st.selectbox, label, "manuscript", offered, help=hint, width=460)
    if name == _CLOSED:
        return
    key = ("library page", name)
    # A link alone never makes the app go to the network.
    if not (is_downloaded(name) or jobs.is_known(key, shared=True)):
        st.caption("One photograph is downloaded from its source, checked, and then kept.")
        if not st.button(f"Download the page ({page_megabytes(name):g} MB)", type="primary"):
            return
    try:
        pixels, crops = jobs.compute(key, partial(library_page, name), "Fetching the page", True)
    except InputError as error:
        st.error(escape(error))
        jobs.forget(key, shared=True)
        return
    left, right = st.columns(2)
    with left:
        letter_sheet(crops, rows_of_letters(crops, letters), "library-letters", per_page=32)
        st.caption(escape(f"{crops.credit} {crops.table['source'].iat[0]}"))
    with right:
        page = jobs.compute(("boxes", name), lambda _: boxed_page(pixels, crops), "Marking", True)
        show_plate(page, "the page with those letters boxed")
