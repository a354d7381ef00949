"""The parts of the Date and attribute page: the answer, the reasons for it, and its record."""

from collections.abc import Callable, Hashable
from typing import Any

import pandas as pd
import streamlit as st

from pages.parts.date.asking import DateView, Question
from pages.parts.runtime import jobs
from pages.parts.runtime.state import View
from pages.parts.widgets import show
from pages.parts.widgets.library_letters import real_letters
from pages.parts.widgets.plate_view import show_plate
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.text import escape
from tdcore.analysis.paleography.attribution.answers import HandAnswer
from tdcore.analysis.paleography.dating import DateAnswer
from tdcore.analysis.paleography.evidence import Evidence
from tdcore.analysis.paleography.trust import Answer, library_neighbours, trust_in
from tdcore.figures.paleography import captions, verdicts
from tdcore.figures.paleography.exhibits import crops_plate, strokes_plate
from tdcore.progress import Progress

_CROPS_AT_ONCE = 24


def _work(
    question: Question, label: str, key: Hashable, make: Callable[[], Any]
) -> tuple[Hashable, Callable[[Progress], Any], str, bool]:
    return (label, question.key, key), lambda _: make(), f"Drawing the {label}", question.shared


def _draw(question: Question, answer: Answer, name: str, make: Callable[[], Any]) -> None:
    figure = jobs.compute(*_work(question, name, answer.query.name, make))
    if figure is not None:
        show.figure(figure, name)


def choose_part(view: View[DateView], question: Question) -> tuple[list[Answer], Answer]:
    """The answers that the page gives, and the one that it explains.

    There are several where the hand changes within the query, which are all listed. A book that
    is tested against itself is answered for one page at a time.
    """
    queries = {query.name: query for query in question.queries()}
    if len(queries) > 1:
        label = "The whole book is in the reference, so each page is tested against the others"
        query = queries[view.choose(st.selectbox, label, "leaf", queries)]
    else:
        (query,) = queries.values()
    answers = {answer.query.name: answer for answer in question.answers(query)}
    if view.state.part not in answers:  # the parts follow from all else, and may have changed
        view.settle("part", None)
    if len(answers) == 1:
        return list(answers.values()), answers[query.name]
    name = view.choose(
        st.radio,
        f"The hand changes within this document, so each of its {len(answers)} parts is answered.",
        "part",
        answers,
        format_func=escape,
        captions=[escape(captions.verdict(answer)) for answer in answers.values()],
        horizontal=True,
    )
    return list(answers.values()), answers[name]


def show_answer(view: View[DateView], question: Question, answer: Answer) -> None:
    """The verdict, its two figures, and whatever must be said with it."""
    st.subheader(escape(answer.headline), anchor=False)
    if answer.advice:
        st.markdown(escape(answer.advice))
    if isinstance(answer, HandAnswer):
        _offer_other_pages(view, answer)
    else:
        _offer_confirmation(view, answer)
    left, right = st.columns(2)
    with left:
        _draw(question, answer, "answer", lambda: verdicts.answer_figure(answer))
    if answer.evidence:
        with right:
            _draw(question, answer, "contributions", lambda: verdicts.contributions_figure(answer))
    for caution in answer.cautions:
        st.warning(escape(caution))
    if notes := " ".join([*answer.query.notes, captions.catalogue_note(answer)]).strip():
        st.caption(escape(notes))


def _offer_other_pages(view: View[DateView], answer: HandAnswer) -> None:
    if answer.has_other_pages or view.state.other_pages:
        view.enter(st.toggle, "Test it against that book's other pages", "other_pages")


def _offer_confirmation(view: View[DateView], answer: DateAnswer) -> None:
    """A reference document whose date looks mistyped is set aside until the user confirms it."""
    confirmed = view.state.confirmed
    for document, date in answer.dater.suspects[["document", "date"]].itertuples(index=False):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(escape(f"{document}, dated {date}, was set aside."), width="content")
            changes = {"confirmed": (*confirmed, document)}
            st.button("Its date is right", f"confirm:{document}", on_click=view.set, kwargs=changes)
    if confirmed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                escape(f"You confirmed the date of {', '.join(confirmed)}."), width="content"
            )
            st.button("Undo", on_click=view.set, kwargs={"confirmed": ()}, type="tertiary")


def show_reasons(view: View[DateView], question: Question, answer: Answer) -> None:
    """The deciding strokes, and on request every crop of one letter and the tables."""
    if answer.evidence is None:
        if len(answer.query.rows):
            letter_sheet(answer.query.corpus, answer.query.rows, "query-letters", per_page=24)
        return
    st.subheader("Why", anchor=False)
    st.markdown(captions.strokes_caption(answer))
    work = _work(question, "strokes", answer.query.name, lambda: strokes_plate(answer))
    show_plate(jobs.compute(*work), "deciding strokes")
    if view.enter(st.toggle, "Check one letter, crop by crop", "check"):
        _one_letter(view, question, answer, answer.evidence)
    if neighbours := library_neighbours(answer):
        real_letters(view, neighbours, answer.evidence.deciding_letters(6))
    with st.expander("The figures behind the answer"):
        left, right = st.columns(2)
        with left:
            if isinstance(answer, DateAnswer):
                show.table(answer.nearest, "nearest documents")
            else:
                show.table(answer.ranking, "ranked hands")
        with right:
            show.table(answer.evidence.by_letter, "contributions by letter")


def _one_letter(
    view: View[DateView], question: Question, answer: Answer, evidence: Evidence
) -> None:
    letters = evidence.deciding_letters(len(evidence.by_letter))
    if view.state.letter not in letters:  # it was left out, or is of an earlier query
        view.settle("letter", None)
    with st.container(horizontal=True):
        letter = view.choose(st.selectbox, "Letter", "letter", letters, width=160)
        runs = captions.crop_runs(evidence, letter, _CROPS_AT_ONCE)
        if view.state.crops not in runs:
            view.settle("crops", None)
        run = view.choose(st.selectbox, "Crops", "crops", runs, width=280)
    st.markdown(escape(captions.crops_caption(answer, letter)))
    key = answer.query.name, letter, run
    plate = jobs.compute(*_work(question, "crops", key, lambda: crops_plate(answer, runs[run])))
    show_plate(plate, "crop by crop")


def show_trust(
    view: View[DateView], question: Question, answer: Answer, by_region: pd.DataFrame | None
) -> None:
    """The reference's held-out record beside the controls."""
    trust = trust_in(answer, by_region)
    st.markdown(escape(trust.summary))
    if not view.enter(st.toggle, "Show this record, and the method", "record"):
        return
    left, right = st.columns(2)
    with left:
        _draw(question, answer, "controls", lambda: verdicts.controls_figure(trust))
    with right:
        if isinstance(answer, DateAnswer):
            _draw(
                question, answer, "held-out dates", lambda: verdicts.held_out_figure(answer.dater)
            )
        elif len(trust.table):
            show.table(trust.table.round(1), "controls table")
    with st.expander("The method"):
        st.markdown(captions.methods([answer]))
        if isinstance(answer, DateAnswer):
            show.table(answer.dater.held_out.round(), "held-out dates table")
