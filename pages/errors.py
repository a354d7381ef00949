"""Errors and rejects: Table 2 of Sona et al., down to each letter, with thresholds that move."""

from functools import partial

import numpy as np
import streamlit as st

from pages.parts.errors.cell import choose_cell, explain_letter, on_cell_click
from pages.parts.runtime import jobs
from pages.parts.widgets import model_choice, show
from pages.parts.widgets.sheet import letter_sheet
from tdcore.analysis.comparison import evaluate_trial
from tdcore.figures.confusion import confusion_chart
from tdcore.figures.curves import reject_chart

AS_FITTED = "as fitted"


def threshold(reason: str, fitted: float, shares: list[float]) -> float | None:
    """The per cent of letters to reject for a reason, or None for the threshold as fitted."""
    stops = sorted([*shares, None], key=lambda share: fitted if share is None else share)
    chosen = st.select_slider(
        f"Reject as {reason}, % of letters",
        [AS_FITTED if share is None else share for share in stops],
        AS_FITTED,
        key=reason.split()[0],
        bind="query-params",
    )
    return None if chosen == AS_FITTED else float(chosen)


show.heading(
    "Errors and rejects",
    "Blue cells were read correctly. The column **?** holds the rejects, which the model declined "
    "to name. Click a cell to see its letters, and a letter to see why.",
)
choosers = st.container(horizontal=True, vertical_alignment="bottom")
letters, split = model_choice.choose_letters(choosers)
with choosers:
    name = model_choice.choose_model("Model", "model", "td-neuron", 360)
    settings = model_choice.choose_settings(sized=True)

trial = model_choice.trial_of(name, settings, letters, split)
evaluation = jobs.compute(
    ("evaluation", letters.digest, settings.key(name)),
    partial(evaluate_trial, trial, letters, split),
    "Fitting the reject thresholds",
    shared=letters.built_in,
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
    row, column = choose_cell(outcome)
    inside = np.flatnonzero((outcome.truth == row) & (outcome.columns == column))
    captions = [str(reason).split(" ")[0] for reason in outcome.reasons[inside]]
    rows = split.test[inside]
    if len(rows):
        linked = [row for row in rows if str(row) == st.query_params.get("row")] or rows[:1]
        size, per_page = (68, 5) if any(captions) else (52, 6)  # room for a reject's reason
        picked = letter_sheet(
            letters, rows, "cell", "one", captions, "crop", linked, size, per_page
        )
        at = inside[np.searchsorted(rows, picked[0])] if picked else inside[0]
        if split.test[at] != linked[0]:
            st.query_params["row"] = str(split.test[at])
        explain_letter(evaluation, outcome, at, letters.images[split.test[at]])
with matrix:
    chart = confusion_chart(outcome, (row, column))
    show.figure(chart, "confusion", on_select=on_cell_click, selection_mode="points")
    model_choice.note_features(settings, name)

st.subheader("The table in full")
table = outcome.table()
rates_first = [*table.columns[-3:], *table.columns[:-3]]  # an alphabet is wider than the screen
show.table(table, "table-2", column_order=rates_first)
st.caption(f"After Table 2 of Sona, Sperduti and Starita. {model_choice.scored_on(letters, split)}")
