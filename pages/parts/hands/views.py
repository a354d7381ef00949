"""The four views of the Hands page. Each takes the corpus, its grouping and the groups chosen."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st

from pages.parts.runtime import jobs
from pages.parts.widgets import show
from pages.parts.widgets.plate_view import show_plate
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.text import escape
from tdcore.analysis.paleography.comparison.alphabet import commonest_letters, comparative_alphabet
from tdcore.analysis.paleography.comparison.contrasts import contrast_groups
from tdcore.analysis.paleography.comparison.kinship import RESAMPLES, document_kinship
from tdcore.analysis.paleography.grouping import Grouping, group_letters
from tdcore.corpus.letters import Corpus
from tdcore.figures.paleography import alphabets
from tdcore.figures.paleography.kinship import map_figure, tree_figure
from tdcore.figures.paleography.printing import alphabet_pdf
from tdcore.progress import Progress

T = TypeVar("T")

_USUAL_LETTERS = 26
_MOST_LETTERS = 60
_CONTRASTS = 6


def _compute(corpus: Corpus, label: str, key: Hashable, work: Callable[[Progress], T]) -> T:
    return jobs.compute((label, corpus.digest, corpus.name, key), work, label, corpus.built_in)


def alphabet(corpus: Corpus, grouping: Grouping, groups: list[str]) -> None:
    """Letters by groups, and the crops behind any cell."""
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        st.markdown(
            "Each cell is a centroid (the average letter), then typical examples.", width="stretch"
        )
        usual, every = commonest_letters(corpus, _USUAL_LETTERS), commonest_letters(corpus)
        letters = st.multiselect(
            "Letters",
            every,
            key="letters",
            bind="query-params",
            max_selections=_MOST_LETTERS,
            placeholder=f"{len(usual)} of {len(every)} letters; or choose",
            label_visibility="collapsed",
            width=270,
        )
        letters = letters or usual
    key = (grouping.by, tuple(groups), tuple(letters))
    table = _compute(
        corpus,
        "The alphabet",
        key,
        lambda progress: comparative_alphabet(corpus, grouping, groups, letters, progress),
    )
    button.download_button(
        "To print (A4 PDF)",
        lambda: alphabet_pdf(table),
        "comparative-alphabet.pdf",
        "application/pdf",
        on_click="ignore",
        type="primary",
        icon=":material/print:",
    )
    sheets = alphabets.even_shares(table.groups)
    sheet = sheets[0]
    if len(sheets) > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            sheet = sheets[st.pagination(len(sheets), key=f"sheet:{key}", width="content") - 1]
            st.caption(f"The {len(groups)} {grouping.by}s take {len(sheets)} sheets. All print.")
    plate = _compute(
        corpus,
        "Drawing",
        (key, tuple(sheet)),
        lambda _: alphabets.alphabet_plate(table, letters, sheet),
    )
    show_plate(plate, "comparative alphabet")

    st.subheader("The letters behind a cell", anchor=False)
    with st.container(horizontal=True):
        letter = st.selectbox("Letter", letters, key="cell", bind="query-params", width=160)
        group = st.selectbox("In", groups, key="of", bind="query-params", width=300)
    if form := table.forms.get((letter, group)):
        letter_sheet(corpus, form.typical, "cell", per_page=24)
    else:
        st.caption(escape(f"There is no {letter} in {group}."))
    with st.expander("Counts"):
        show.table(table.counts(), "letter counts")


def two_compared(corpus: Corpus, grouping: Grouping, groups: list[str]) -> None:
    """The letters that best tell two groups apart."""
    names = list(grouping.rows)
    with st.container(horizontal=True):
        first = st.selectbox(
            "First", names, None, key="first", bind="query-params", placeholder=groups[0]
        )
        first = first or groups[0]
        usual = next(name for name in [*groups[::-1], *names[::-1]] if name != first)
        second = st.selectbox(
            "Second", names, None, key="second", bind="query-params", placeholder=usual
        )
        second = second or usual
    if first == second:
        st.info("Choose two different ones.")
        return
    key = (grouping.by, first, second)
    contrast = _compute(
        corpus,
        "Comparing",
        key,
        lambda progress: contrast_groups(corpus, grouping, first, second, progress),
    )
    if not contrast.letters:
        st.info(
            "These two do not share two examples of any letter. Cut the same letters from each."
        )
        return
    flattering = (
        ""
        if contrast.held_out == "documents"
        else (" (one side has a single document, so this flatters)")
    )
    st.markdown(
        f"Letters are ranked by how often they tell the two apart with {contrast.held_out} held "
        f"out{flattering}; chance is 50%. Red is ink that the second adds, blue is ink it lacks, "
        "and the words describe the second."
    )
    above, pages = st.container(), -(-len(contrast.letters) // _CONTRASTS)
    page = st.pagination(pages, key=f"contrasts:{key}") if pages > 1 else 1
    shown = contrast.letters[(page - 1) * _CONTRASTS : page * _CONTRASTS]
    with above:
        plate = _compute(
            corpus, "Morphing", (key, page), lambda _: alphabets.contrast_plate(contrast, shown)
        )
        show_plate(plate, "two compared")
    with st.expander("The whole ranking"):
        show.table(contrast.table(), "letters ranked")


def timeline(corpus: Corpus, grouping: Grouping, groups: list[str]) -> None:
    """One letter's form through the periods of the whole corpus."""
    letters = commonest_letters(corpus)
    with st.container(horizontal=True):
        letter = st.selectbox("Letter", letters, key="letter", bind="query-params", width=160)
        count = st.slider("Periods", 2, 12, 7, key="periods", bind="query-params", width=300)
    periods = _compute(corpus, "Periods", count, lambda _: group_letters(corpus, "period", count))
    if len(periods.rows) < 2:
        st.info("A timeline needs documents of two dates or more. Add dates on the Letters page.")
        return
    plate = _compute(
        corpus,
        "The timeline",
        (letter, count),
        lambda _: alphabets.timeline_plate(
            comparative_alphabet(corpus, periods, list(periods.rows), [letter])
        ),
    )
    show_plate(plate, "timeline")
    st.markdown(
        "All the dated documents, in periods with about as many each. A blurred centroid means "
        "that the period has more than one form of the letter."
    )


def map_and_tree(corpus: Corpus, grouping: Grouping, groups: list[str]) -> None:
    """Which documents are written alike."""
    key = (grouping.by, tuple(groups))
    kinship = _compute(
        corpus,
        "Mapping",
        key,
        lambda progress: document_kinship(corpus, grouping, groups, progress),
    )
    st.markdown(
        f"Documents that are written alike lie together. The tree has {len(kinship.leaves)} of "
        f"the {len(kinship.places)}; a number is the percentage of {RESAMPLES} resampled "
        "alphabets that gave that branch, and a pale branch is not to be relied on."
    )
    left, right = st.columns(2)
    with left:
        figure = _compute(corpus, "The map", key, lambda _: map_figure(kinship, groups))
        show.figure(figure, "map of documents")
    with right:
        figure = _compute(corpus, "The tree", key, lambda _: tree_figure(kinship, groups))
        show.figure(figure, "dendrogram")
    with st.expander("Places on the map"):
        show.table(kinship.places, "places on the map")
