"""Contact sheets by letter, document, hand or period."""

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts.letters.editing import PER_PAGE, SIZE, Letters, edit_bar
from pages.parts.runtime import state
from pages.parts.widgets import show
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.text import escape
from tdcore.analysis.curation import census
from tdcore.arrays import Ints
from tdcore.corpus.io.describing import STATUSES
from tdcore.corpus.io.reader import corpus_notes
from tdcore.corpus.io.tables import csv_bytes
from tdcore.figures.census import MOST_LETTERS, evidence_chart
from tdcore.project.export import template

_CHART_ROWS = 20


def draw(letters: Letters) -> None:
    """An overview with a picture for each group, or one group's sheet."""
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    view = state.current()
    by = view.choose(controls.selectbox, "Sheets by", "by", census.GROUPINGS, width=150)
    groups, overview = letters.compute(
        ("overview", by),
        lambda _: (census.grouped(letters.corpus, by), census.overview(letters.corpus, by)),
        "Counting letters",
    )
    title = lambda name: name or f"One of each {by}"  # noqa: E731
    group = view.choose(
        controls.selectbox, "Sheet", "sheet", ["", *overview.index], "", title, width=260
    )
    if group:
        with controls:
            rows = _choose_status(letters, np.flatnonzero(groups == group))
        _sheet(letters, by, group, rows)
    else:
        _overview(letters, by, overview)


def _overview(letters: Letters, by: str, overview: pd.DataFrame) -> None:
    corpus, total = letters.corpus, overview["letters"].sum()
    st.markdown(
        f"{total:,} letters. Each crop stands beside the ink that the models see of it. "
        "Choose one to open its sheet."
    )
    captions = [
        f"{name}\n{count:,}{', thin' if thin else ''}"
        for name, count, thin in overview[["letters", "thin"]].itertuples()
    ]
    key = f"overview:{by}:{st.session_state.get('letters:opened', 0)}"
    for row in letter_sheet(corpus, overview["typical"], key, "one", captions, "both", size=SIZE):
        st.session_state["letters:opened"] = st.session_state.get("letters:opened", 0) + 1
        state.change(sheet=overview.index[overview["typical"] == row][0])
        st.rerun()

    counts, notes = letters.compute(
        ("counts", by), lambda _: (census.counts(corpus, by), corpus_notes(corpus)), "Counting"
    )
    st.subheader("Where the evidence is thin", anchor=False)
    st.markdown(
        f"Examples of each letter in each {counts.index.name}. A tinted cell has fewer than "
        f"{census.THIN}, too few to say much about; a dark one has none."
    )
    pages = -(-len(counts) // _CHART_ROWS)
    page = st.pagination(pages, key=f"letters:counts:{by}:{pages}") if pages > 1 else 1
    show.figure(
        evidence_chart(counts.iloc[(page - 1) * _CHART_ROWS :][:_CHART_ROWS]), "letter-counts"
    )
    if counts.shape[1] > MOST_LETTERS:
        st.caption(f"The {MOST_LETTERS} commonest of {counts.shape[1]:,} letters are drawn.")
    with st.expander("All the counts, as a table", key="letters:counts", on_change="rerun") as fold:
        if fold.open:
            show.table(counts, "counts")
    for note in (*notes, *(f"{each.file}: {each.reason}" for each in corpus.skipped[:20])):
        st.caption(escape(note))


def _choose_status(letters: Letters, rows: Ints) -> Ints:
    status = census.status(letters.corpus)[rows]
    present = [name for name in STATUSES if name == "accepted" or (status == name).any()]
    view = state.current()
    if view.state.status not in present:  # its last letter has just been settled
        view.set(status=None)
    shown = (
        view.choose(st.selectbox, "Status", "status", present, width=150)
        if present[1:]
        else "accepted"
    )
    st.button("All sheets", on_click=view.set, kwargs={"sheet": ""}, icon=":material/grid_view:")
    if present[1:]:
        st.caption(", ".join(f"{np.sum(status == name):,} {name}" for name in STATUSES))
    return rows[status == shown]


def _sheet(letters: Letters, by: str, group: str, rows: Ints) -> None:
    table = letters.corpus.table.iloc[rows]
    if by != "letter":
        table = table.sort_values("letter", kind="stable")
    captions = table["document" if by == "letter" else "letter"]
    captions = captions.where(table["labelled_by"] != "model", captions + "\nmodel-labelled")
    bar = st.container()
    chosen = letter_sheet(
        letters.corpus,
        table.index,
        f"letters:{by}:{group}",
        "many" if letters.project else "none",
        captions.tolist(),
        "both",
        size=SIZE,
        per_page=PER_PAGE,
        view=state.current(),
    )
    with bar:
        edit_bar(letters, chosen)
    show.downloads("letters", {"csv": lambda: csv_bytes(template(table))})
