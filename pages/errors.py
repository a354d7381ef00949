"""Errors and rejects: Table 2 of Sona et al., down to each letter, with thresholds that move."""

from functools import partial

import numpy as np
import streamlit as st

from pages.parts import corpora, jobs, model_choice, show
from pages.parts.errors_cell import choose_cell, explain_letter, on_cell_click
from pages.parts.sheet import letter_sheet
from tdcore.analysis.evaluation import evaluate
from tdcore.figures.confusion import confusion_chart
from tdcore.figures.curves import reject_chart

show.heading(
    "Errors and rejects",
    "Blue cells were read correctly. The column **?** holds the rejects, which the model declined "
    "to name. Click a cell to see its letters, and a letter to see why.",
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    letters, split = model_choice.labelled_letters(corpora.choose_corpus(credit=False))
    name = model_choice.choose_model("Model", "model", "td-neuron")
    settings = model_choice.choose_settings(sized=True)

evaluation = jobs.compute(
    ("evaluation", letters.digest, settings.key(name)),
    partial(evaluate, letters, settings.classifier(name), split),
    f"Training {settings.title(name)}",
    shared=letters.built_in,
)
matrix, opened = st.columns([6, 5], gap="medium")

st.subheader("When to decline")
controls, curve = st.columns([2, 3], gap="large")
with controls:
    st.markdown(
        "A letter is **ambiguous** if its two best classes are too close, and **unlike any "
        "class** if even the best is too far. The rule is ours; the paper gives none."
    )
    ambiguous, unlike = (
        st.select_slider(
            f"Reject as {reason}, % of letters",
            ["as fitted", *shares],
            key=key,
            bind="query-params",
        )
        for reason, key, shares in [
            ("ambiguous", "ambiguous", [0, 1, 2, 3, 5, 7, 10, 15, 20, 25, 30, 40, 50]),
            ("unlike any class", "unlike", [0, 0.5, 1, 2, 3, 5, 10, 20]),
        ]
    )
rule = evaluation.rule_rejecting(
    *(None if share == "as fitted" else float(share) for share in (ambiguous, unlike))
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
    st.markdown(verdict)
    row, column = choose_cell(outcome)
    inside = np.flatnonzero((outcome.truth == row) & (outcome.columns == column))
    captions = [str(reason).split(" ")[0] for reason in outcome.reasons[inside]]
    rows = split.test[inside]
    if len(rows):
        picked = letter_sheet(letters, rows, "cell", "one", captions, "crop", rows[:1], 52, 7)
        at = inside[np.searchsorted(rows, picked[0])] if picked else inside[0]
        explain_letter(evaluation, outcome, at, letters.images[split.test[at]])
        if settings.features == "strokes" and name in ("td-neuron", "hss"):
            st.caption(model_choice.RENDERING)
with matrix:
    chart = confusion_chart(outcome, (row, column))
    show.figure(chart, "confusion", on_select=on_cell_click, selection_mode="points")

st.subheader("The table in full")
show.table(outcome.table(), "table-2")
st.caption(f"The paper's Table 2. {model_choice.scored_on(letters, split)}")
