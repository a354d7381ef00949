"""Errors and rejects: Table 2 of Sona et al., down to each letter, with thresholds that move."""

from functools import partial

import streamlit as st

from pages.parts.errors.cell import Errors, choose_cell, on_cell_click, show_cell
from pages.parts.errors.pad import drawing_pad
from pages.parts.runtime import jobs
from pages.parts.runtime.frame import panel
from pages.parts.runtime.state import View
from pages.parts.widgets import model_choice, show
from tdcore.analysis.comparison import evaluate_trial
from tdcore.analysis.evaluation import outcome_of
from tdcore.analysis.explanation.handwriting import measure_pen
from tdcore.analysis.explanation.watching import Frame
from tdcore.arrays import Floats, Labels
from tdcore.figures.confusion import confusion_chart, confusion_html
from tdcore.figures.curves import reject_chart

view = View(Errors)


def threshold(reason: str, fitted: float, shares: list[float]) -> float | None:
    """The per cent of letters to reject for a reason, or None for the threshold as fitted."""
    stops = sorted([*shares, None], key=lambda share: fitted if share is None else share)
    return view.choose(
        st.select_slider,
        f"Reject as {reason}, % of letters",
        reason.split()[0],
        stops,
        format_func=lambda share: "as fitted" if share is None else str(share),
    )


show.heading(
    "Errors and rejects",
    "Blue cells were read correctly. The column **?** holds the rejects, which the model declined "
    "to name. Click a cell to see its letters, and a letter to see why.",
)
choosers = st.container(horizontal=True, vertical_alignment="bottom")
letters, split = model_choice.choose_letters(choosers)
with choosers:
    name = model_choice.choose_model(view, "Model", "model", 360)
    settings = model_choice.choose_settings(view, sized=True)


def show_so_far(classes: Labels, costs: Floats, when: str) -> None:
    outcome = outcome_of(classes, letters.labels[split.test], costs)
    st.markdown(f"**{outcome.error():.1f}% wrong {when}.** Nothing is rejected yet.")
    st.html(confusion_html(outcome))


def show_step(frame: Frame | None) -> None:
    if frame:
        costs = frame.painter.costs(frame.snapshot, letters.images[split.test])
        show_so_far(frame.painter.neuron.classes_, costs, f"at step {frame.number} of training")


trial = model_choice.trial_of(name, settings, letters, split, show_step)
evaluation = jobs.compute(
    ("evaluation", letters.digest, settings.key(name)),
    partial(evaluate_trial, trial, letters, split),
    "Fitting the reject thresholds",
    shared=letters.built_in,
    keep=True,
    preview=lambda _: show_so_far(trial.classifier.classes_, trial.costs, "after training"),
)
matrix, opened = st.columns([6, 5], gap="medium")

st.subheader("When to decline")
controls, curve = st.columns([2, 3], gap="large")
with controls:
    st.markdown(
        "A letter is **ambiguous** if its two best classes are too close, and **unlike any "
        "class** if even the best is too far. Both thresholds were fitted in training."
    )
    fitted_shares = evaluation.threshold_shares()
    rule = evaluation.rule_rejecting(
        threshold("ambiguous", fitted_shares[0], [0, 1, 2, 3, 5, 7, 10, 15, 20, 25, 30, 40, 50]),
        threshold("unlike any class", fitted_shares[1], [0, 0.5, 1, 2, 3, 5, 10, 20]),
    )
outcome = evaluation.outcome(rule)
rates = outcome.rates()
verdict = "**{correct:.1f}% correct, {rejected:.1f}% rejected, {wrong:.1f}% wrong.**".format(
    **rates
)
controls.markdown(
    f"{verdict} Ambiguous {rates['ambiguous']:.1f}%, unlike any class {rates['unlike']:.1f}%."
)
with curve:
    fitted = evaluation.outcome().rates()
    show.figure(
        reject_chart(evaluation.reject_curve(rule), rates, fitted), "errors-against-rejects"
    )

with opened:
    st.markdown(f"{verdict}  \n:small[{model_choice.scored_on(letters, split)}]")
    cell = choose_cell(view, outcome)
    with panel():
        show_cell(view, letters, evaluation, outcome, cell)
with matrix, panel():
    chart = confusion_chart(outcome, cell)
    show.figure(chart, "confusion", on_select=on_cell_click, selection_mode="points")
    model_choice.note_features(settings, name)

st.subheader("Write a letter yourself")
pen = jobs.compute(
    ("pen", letters.digest),
    lambda _: measure_pen(letters.images),
    "Measuring the pen",
    letters.built_in,
)
drawing_pad(view, evaluation.recogniser.classifier, rule, pen)

st.subheader("The table in full")
table = outcome.table()
rates_first = [*table.columns[-3:], *table.columns[:-3]]  # an alphabet is wider than the screen
show.table(table, "table-2", column_order=rates_first)
st.caption(f"After Table 2 of Sona, Sperduti and Starita. {model_choice.scored_on(letters, split)}")
