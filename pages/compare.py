"""Compare models: Figure 2 and Table 1 of Sona et al., for any corpus and any two models."""

from functools import partial
from typing import cast

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts.runtime import jobs
from pages.parts.widgets import model_choice, show
from pages.parts.widgets.picture_rows import picture_rows
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.tangent_slider import tangent_slider
from pages.parts.widgets.text import escape
from tdcore.analysis.comparison import size_table
from tdcore.figures.curves import size_chart
from tdcore.figures.models import model_headers, rows_of_models
from tdcore.models.catalogue import MODELS
from tdcore.models.td_neuron.classifier import TDNeuronClassifier

show.heading(
    "Compare models",
    "**HSS** (Hastie, Simard and Säckinger) fits each letter on its own; when two-sided, it lets "
    "the letter being read shift and stretch too. The **TD-neuron** learns what tells a letter "
    "from the others. Under each tangent is what it mostly changes.",
)
choosers = st.container(horizontal=True, vertical_alignment="bottom")
letters, split = model_choice.choose_letters(choosers)
with choosers:
    first = model_choice.choose_model("One model", "first", "hss")
    second = model_choice.choose_model("The other", "second", "td-neuron")
    settings = model_choice.choose_settings(sized=True)

names = {settings.title(name): name for name in (first, second)}
trials = {
    title: model_choice.trial_of(name, settings, letters, split) for title, name in names.items()
}
drawn = {
    title: trial.classifier
    for title, trial in trials.items()
    if trial.classifier.portraits(trial.classifier.classes_[0])
}
figure = st.container()
for title, name in names.items():
    if name not in ("hss", "td-neuron"):
        kind = MODELS[name]
        picture = kind.drawn or "It keeps the training letters, so it has no centroid to draw."
        st.markdown(f"**{title}.** {kind.summary} {picture}")
if drawn:
    shown = model_choice.choose_classes(letters, split, 2, "drawn")
    with figure:
        rows = rows_of_models(drawn, shown)
        headers = model_headers(max(len(row.pictures) for row in rows) - 1)
        picture_rows(rows, headers, "figure-2", 84, note=letters.credit)
    if any(trial.tangents in range(int(settings.n_tangents)) for trial in trials.values()):
        st.caption("A short row means that the corpus has too few examples for more tangents.")
    model_choice.note_features(settings, first, second)
    tangent_slider(drawn, shown[0])

st.subheader("Errors, time and size")
summary = pd.DataFrame([{"Model": title, **trial.summary()} for title, trial in trials.items()])
show.table(summary.dropna(axis="columns", how="all"), "time-and-size")
st.caption(f"Nothing is rejected here. {model_choice.scored_on(letters, split)}")

if first != second:
    st.subheader("Where they disagree")
    (one, ones), (other, others) = ((title, trial.predicted) for title, trial in trials.items())
    truth, differ = letters.labels[split.test], np.flatnonzero(ones != others)
    if len(differ):
        st.markdown(
            escape(
                f"They differ on {len(differ):,} of the {len(truth):,} test letters. {one} is "
                f"right on {(ones == truth)[differ].sum():,} of them and {other} on "
                f"{(others == truth)[differ].sum():,}. Under each letter: its label, then the "
                "two readings in that order."
            )
        )
        captions = [f"{truth[at]}\n{ones[at]} | {others[at]}" for at in differ]
        letter_sheet(letters, split.test[differ], "disagreements", captions=captions, per_page=26)
    else:
        st.markdown("Nowhere: they read every test letter alike.")

if {first, second} == {"hss", "td-neuron"}:
    st.subheader("What each tangent gains")
    neuron = cast(TDNeuronClassifier, trials["TD-neuron"].classifier)
    table = jobs.compute(
        ("size table", letters.digest, settings),
        partial(size_table, neuron, settings.hss(), letters, split),
        "Fitting each number of tangents",
        shared=letters.built_in,
    )
    show.figure(
        size_chart(table, settings.title("hss"), trials["TD-neuron"].error), "error-by-tangents"
    )
    show.table(table, "table-1", height="content")
    st.caption(
        "After Table 1 of Sona, Sperduti and Starita. One construction gives all the TD-neuron's "
        "rows, before its last joint pass; HSS is fitted anew for each. "
        + model_choice.scored_on(letters, split)
    )
st.page_link("pages/errors.py", label="Next: open the errors and rejects")
