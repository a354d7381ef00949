"""Contact sheets by letter, document, hand or period."""

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts.letters.editing import PER_PAGE, SIZE, Letters, edit_bar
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
    by = controls.selectbox("Sheets by", census.GROUPINGS, key="by", bind="query-params", width=150)
    groups, overview = letters.compute(
        ("overview", by),
        lambda _: (census.grouped(letters.corpus, by), census.overview(letters.corpus, by)),
        "Counting letters",
    )
    with controls:
        group = _choose_group(by, overview)
    if group:
        with controls:
            rows = _choose_status(letters, np.flatnonzero(groups == group))
        _sheet(letters, by, group, rows)
    else:
        _overview(letters, by, overview)


def _go_to(group: str) -> None:
    if group:
        st.query_params["sheet"] = group
    else:
        st.query_params.pop("sheet", None)


def _choose_group(by: str, overview: pd.DataFrame) -> str:
    linked = st.query_params.get("sheet", "")
    st.session_state["letters:sheet"] = group = linked if linked in overview.index else ""
    st.selectbox(
        "Sheet",
        ["", *overview.index],
        format_func=lambda name: name or f"One of each {by}",
        key="letters:sheet",
        on_change=lambda: _go_to(st.session_state["letters:sheet"]),
        width=260,
    )
    return group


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
        _go_to(overview.index[overview["typical"] == row][0])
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
    if (status == "accepted").all():
        st.button("All sheets", on_click=_go_to, args=("",), icon=":material/grid_view:")
        return rows
    shown = st.selectbox("Status", STATUSES, key="status", bind="query-params", width=150)
    st.button("All sheets", on_click=_go_to, args=("",), icon=":material/grid_view:")
    st.caption(", ".join(f"{np.sum(status == name):,} {name}" for name in STATUSES))
    return rows[status == shown]


def _sheet(letters: Letters, by: str, group: str, rows: Ints) -> None:
    table = letters.corpus.table.iloc[rows]
    if by != "letter":
        table = table.sort_values("letter", kind="stable")
    captions = table["document" if by == "letter" else "letter"]
    if "labelled_by" in table:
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
    )
    with bar:
        edit_bar(letters, chosen)
    show.downloads("letters", {"csv": lambda: csv_bytes(template(table))})
