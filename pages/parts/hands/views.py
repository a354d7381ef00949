"""The views of the Hands page that compare the chosen groups."""

from collections.abc import Sequence

import streamlit as st

from pages.parts.hands.choosing import Chosen, HandsView, compute
from pages.parts.runtime.state import View
from pages.parts.widgets import show
from pages.parts.widgets.plate_view import show_plate
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.text import escape
from tdcore.analysis.paleography.comparison.alphabet import commonest_letters, comparative_alphabet
from tdcore.analysis.paleography.comparison.contrasts import (
    Contrast,
    LetterContrast,
    contrast_groups,
)
from tdcore.analysis.paleography.comparison.kinship import RESAMPLES, document_kinship
from tdcore.figures.paleography import alphabets
from tdcore.figures.paleography.kinship import map_figure, tree_figure
from tdcore.figures.paleography.printing import alphabet_pdf, letters_left_out

_USUAL_LETTERS = 26
_MOST_LETTERS = 60
_CONTRASTS = 6


def alphabet(view: View[HandsView], chosen: Chosen) -> None:
    """Letters by groups, and the crops behind any cell."""
    corpus, grouping, groups = chosen.corpus, chosen.grouping, chosen.groups
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        st.markdown(
            "Each cell is a centroid (the average letter), then typical examples.", width="stretch"
        )
        usual, every = commonest_letters(corpus, _USUAL_LETTERS), commonest_letters(corpus)
        picked = view.choose_many(
            st.multiselect,
            "Letters",
            "letters",
            every,
            max_selections=_MOST_LETTERS,
            placeholder=f"{len(usual)} of {len(every)} letters; or choose",
            label_visibility="collapsed",
            width=270,
        )
    letters = list(picked or usual)
    key = (grouping.by, tuple(groups), tuple(letters))
    table = compute(
        corpus,
        "The alphabet",
        key,
        lambda progress: comparative_alphabet(corpus, grouping, groups, letters, progress),
    )
    with button:
        name = "comparative-alphabet.pdf"
        show.download("To print (A4 PDF)", lambda: alphabet_pdf(table), name, type="primary")
    sheets, sheet = alphabets.even_shares(table.groups), 1
    if len(sheets) > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            numbers = range(1, len(sheets) + 1)
            sheet = view.choose(
                st.segmented_control, "Sheet", "sheet", numbers, label_visibility="collapsed"
            )
            st.caption(f"The {len(groups)} {grouping.by}s take {len(sheets)} sheets. All print.")
    plate = compute(
        corpus,
        "Drawing",
        (key, sheet),
        lambda _: alphabets.alphabet_plate(table, letters, sheets[sheet - 1]),
    )
    show_plate(plate, "comparative alphabet")
    if others := letters_left_out(table):
        st.caption(escape(others))

    st.subheader("The letters behind a cell", anchor=False)
    with st.container(horizontal=True):
        letter = view.choose(st.selectbox, "Letter", "cell", letters, width=160)
        group = view.choose(st.selectbox, "In", "of", groups, width=300)
    if form := table.forms.get((letter, group)):
        letter_sheet(corpus, form.typical, "cell", per_page=24)
    else:
        st.caption(escape(f"There is no {letter} in {group}."))
    with st.expander("Counts"):
        show.table(table.counts(), "letter counts")


def two_compared(view: View[HandsView], chosen: Chosen) -> None:
    """The letters that best tell two groups apart, and the crops behind each."""
    corpus, grouping, groups = chosen.corpus, chosen.grouping, chosen.groups
    names = list(grouping.rows)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        first = view.choose(st.selectbox, "First", "first", names, groups[0])
        usual = next(name for name in [*groups[::-1], *names[::-1]] if name != first)
        second = view.choose(st.selectbox, "Second", "second", names, usual)
    if first == second:
        st.info("Choose two different ones.")
        return
    key = (grouping.by, first, second)
    contrast = compute(
        corpus,
        "Comparing",
        key,
        lambda progress: contrast_groups(corpus, grouping, first, second, progress),
    )
    if not (count := len(contrast.letters)):
        st.info("These two do not share two examples of any letter. Choose larger groups.")
        return
    with row:
        start = view.choose(
            st.selectbox,
            "Letters, by rank",
            "ranks",
            range(1, count + 1, _CONTRASTS),
            format_func=lambda rank: f"{rank} to {min(rank + _CONTRASTS - 1, count)} of {count}",
            width=190,
        )
    flattering = " (one side has a single document, so this flatters)"
    st.markdown(
        "Letters are ranked by the share of their crops that tell the two apart, with "
        f"{contrast.held_out} held out{flattering * (contrast.held_out != 'documents')}; chance is "
        "50%. Red is ink that the second adds, blue is ink it lacks, and the words describe it."
    )
    shown = contrast.letters[start - 1 :][:_CONTRASTS]
    plate = compute(
        corpus, "Morphing", (key, start), lambda _: alphabets.contrast_plate(contrast, shown)
    )
    show_plate(plate, "two compared")
    _crops_of_both(view, contrast, shown)
    with st.container(horizontal=True):
        both = view.link("corpus", "layers", "by", view="Alphabet", groups=(first, second))
        arrow = ":material/east:"
        st.page_link("pages/hands.py", label="Their whole alphabets", query_params=both, icon=arrow)
        asked = view.link("corpus", question="By whom?")
        st.page_link("pages/date.py", label="Attribute a document", query_params=asked, icon=arrow)
    with st.expander("The whole ranking"):
        show.table(contrast.table(), "letters ranked")


def _crops_of_both(
    view: View[HandsView], contrast: Contrast, shown: Sequence[LetterContrast]
) -> None:
    st.subheader("The letters behind a row", anchor=False)
    by_letter = {one.letter: one for one in shown}
    one = by_letter[view.choose(st.selectbox, "Letter", "pair", by_letter, width=160)]
    sides = ("first", contrast.first, one.first), ("second", contrast.second, one.second)
    for column, (side, name, form) in zip(st.columns(2), sides, strict=True):
        with column:
            st.caption(escape(f"{name}: {form.count:,} crops, the most typical first"))
            letter_sheet(contrast.corpus, form.typical, side, per_page=18)


def map_and_tree(view: View[HandsView], chosen: Chosen) -> None:
    """Which documents are written alike."""
    corpus, grouping, groups = chosen.corpus, chosen.grouping, chosen.groups
    key = (grouping.by, tuple(groups))
    kinship = compute(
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
        figure = compute(corpus, "The map", key, lambda _: map_figure(kinship, groups))
        show.figure(figure, "map of documents")
    with right:
        figure = compute(corpus, "The tree", key, lambda _: tree_figure(kinship, groups))
        show.figure(figure, "dendrogram")
    with st.expander("Places on the map"):
        show.table(kinship.places, "places on the map")
