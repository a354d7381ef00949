"""The parts of the Date and attribute page: the answer, the reasons for it, and its record."""

from collections.abc import Callable, Hashable
from typing import Any

import pandas as pd
import streamlit as st

from pages.parts.runtime import jobs
from pages.parts.widgets import show
from pages.parts.widgets.plate_view import show_plate
from pages.parts.widgets.sheet import image_sheet, letter_sheet
from pages.parts.widgets.text import escape
from tdcore.analysis.paleography.dating.answers import DateAnswer
from tdcore.analysis.paleography.evidence import Evidence
from tdcore.analysis.paleography.trust import Answer, trust_in
from tdcore.figures.paleography import captions, verdicts
from tdcore.figures.paleography.exhibits import marked_picture, strokes_plate
from tdcore.figures.paleography.plates import Plate
from tdcore.progress import Progress

_SHOWN_CROPS = 12


def _draw(make: Callable[[], Any], name: str, key: Hashable, shared: bool) -> None:
    figure = jobs.compute((name, key), lambda _: make(), f"Drawing the {name}", shared)
    if figure is not None:
        show.figure(figure, name)


def _marking(answer: Answer, key: Hashable) -> tuple[Hashable, Callable[[Progress], Plate], str]:
    return ("strokes", key), lambda _: strokes_plate(answer), "Marking the strokes"


def show_answer(answer: Answer, key: Hashable, shared: bool) -> None:
    """The verdict, its two figures, and whatever must be said with it."""
    if answer.evidence:
        jobs.begin(*_marking(answer, key), shared)
    st.subheader(escape(answer.headline), anchor=False)
    if answer.advice:
        st.markdown(escape(answer.advice))
    left, right = st.columns(2)
    with left:
        _draw(lambda: verdicts.answer_figure(answer), "answer", key, shared)
    if answer.evidence:
        with right:
            _draw(lambda: verdicts.contributions_figure(answer), "contributions", key, shared)
    for caution in answer.cautions:
        st.warning(escape(caution))
    if notes := " ".join([*answer.query.notes, captions.catalogue_note(answer)]).strip():
        st.caption(escape(notes))


def show_reasons(answer: Answer, key: Hashable, shared: bool) -> None:
    """The deciding strokes, and on request every crop of one letter and the tables."""
    if answer.evidence is None:
        if len(answer.query.rows):
            letter_sheet(answer.query.corpus, answer.query.rows, "query-letters", per_page=24)
        return
    st.subheader("Why", anchor=False)
    st.markdown(captions.strokes_caption(answer))
    show_plate(jobs.compute(*_marking(answer, key), shared), "deciding strokes")
    if st.toggle("Check one letter, crop by crop", key="check", bind="query-params"):
        _one_letter(answer.evidence)
    with st.expander("The figures behind the answer"):
        left, right = st.columns(2)
        with left:
            if isinstance(answer, DateAnswer):
                show.table(answer.nearest, "nearest documents")
            else:
                show.table(answer.ranking, "ranked hands")
        with right:
            show.table(answer.evidence.by_letter, "contributions by letter")


def _one_letter(evidence: Evidence) -> None:
    letters = evidence.deciding_letters(len(evidence.by_letter))
    letter = st.selectbox("Letter", letters, key="letter", bind="query-params", width=160)
    exhibits = [evidence.exhibit(place) for place in evidence.places(letter)[:_SHOWN_CROPS]]
    query, reference = evidence.query.corpus, evidence.reference.corpus
    pulls = [captions.signed(exhibit.contribution, 2) for exhibit in exhibits]
    st.caption("The query's crops, with what each adds, and their deciding strokes")
    letter_sheet(query, [exhibit.row for exhibit in exhibits], "checked", captions=pulls)
    marked = [marked_picture(query.images[one.row], one.marks) for one in exhibits]
    image_sheet(marked, None, "marked")
    rows = list(dict.fromkeys(row for exhibit in exhibits for row in exhibit.nearest.tolist()))
    st.caption(escape(f"The nearest examples, {evidence.model_name}"))
    letter_sheet(reference, rows, "nearest", captions=reference.table["document"][rows].tolist())


def show_trust(answer: Answer, by_region: pd.DataFrame | None, key: Hashable, shared: bool) -> None:
    """The reference's held-out record beside the controls."""
    trust = trust_in(answer, by_region)
    st.markdown(escape(trust.summary))
    if not st.toggle("Show this record, and the method", key="record", bind="query-params"):
        return
    left, right = st.columns(2)
    with left:
        _draw(lambda: verdicts.controls_figure(trust), "controls", key, shared)
    with right:
        if isinstance(answer, DateAnswer):
            _draw(lambda: verdicts.held_out_figure(answer.dater), "held-out dates", key, shared)
        else:
            show.table(trust.table.round(1), "controls table")
    with st.expander("The method"):
        st.markdown(captions.methods([answer]))
        if isinstance(answer, DateAnswer):
            show.table(answer.dater.held_out.round(), "held-out dates table")
