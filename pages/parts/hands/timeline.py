"""Letters through time: a corpus's periods, or the Latin library's centuries."""

from functools import partial

import streamlit as st

from pages.parts.hands.choosing import Chosen, HandsView, compute
from pages.parts.runtime.state import View
from pages.parts.widgets import show
from pages.parts.widgets.library_letters import real_letters
from pages.parts.widgets.plate_view import show_plate
from tdcore.analysis.paleography.comparison.alphabet import commonest_letters, comparative_alphabet
from tdcore.analysis.paleography.comparison.centuries import library_centuries
from tdcore.analysis.paleography.grouping import group_letters
from tdcore.corpus.datasets.library import has_library
from tdcore.corpus.letters import Corpus
from tdcore.figures.paleography import centuries
from tdcore.figures.paleography.alphabets import timeline_plate
from tdcore.figures.paleography.printing import plates_pdf

_PICTURES_DOWN = 4
_PERIODS_KEY = (
    "All the dated documents, in periods with about as many each. A blurred centroid means that "
    "the period has more than one form of the letter."
)


def timeline(view: View[HandsView], chosen: Chosen) -> None:
    """How letters change through the whole corpus, whichever groups are chosen."""
    (_centuries if has_library(chosen.corpus) else _periods)(view, chosen.corpus)


def _periods(view: View[HandsView], corpus: Corpus) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        letter = view.choose(st.selectbox, "Letter", "letter", commonest_letters(corpus), width=160)
        count = view.enter(st.slider, "Periods", "periods", min_value=2, max_value=12, width=300)
    periods = compute(corpus, "Periods", count, lambda _: group_letters(corpus, "period", count))
    if len(periods.rows) < 2:
        st.info("A timeline needs documents of two dates or more. Add dates on the Letters page.")
        return
    plate = compute(
        corpus,
        "The timeline",
        (letter, count),
        lambda _: timeline_plate(comparative_alphabet(corpus, periods, [*periods.rows], [letter])),
    )
    title, foot = f"The letter {letter} in {corpus.name}", [_PERIODS_KEY, corpus.credit]
    with row:
        show.download("To print (A4 PDF)", lambda: plates_pdf([plate], title, foot), "timeline.pdf")
    show_plate(plate, "timeline")
    st.markdown(_PERIODS_KEY)


def _centuries(view: View[HandsView], corpus: Corpus) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        letters = view.choose_many(
            st.multiselect,
            "Letters",
            "letters",
            commonest_letters(corpus),
            placeholder=f"{', '.join(centuries.TELLING_LETTERS)}; or choose",
            label_visibility="collapsed",
            width=320,
        )
    letters = letters or centuries.TELLING_LETTERS
    examples = max(1, _PICTURES_DOWN // len(letters))
    table = compute(
        corpus, "The centuries", letters, lambda _: library_centuries(letters, examples)
    )
    with button:
        pdf = partial(centuries.centuries_pdf, table)
        show.download("To print (A4 PDF)", pdf, "timeline.pdf", type="primary")
    plate = compute(corpus, "The timeline", letters, lambda _: centuries.centuries_plate(table))
    show_plate(plate, "timeline")
    st.markdown(centuries.KEY)
    shown = table.shown
    real_letters(view, [*shown["document"], *corpus.table["document"].unique()], letters)
    with st.expander("The manuscripts shown"):
        show.table(shown, "manuscripts shown")
