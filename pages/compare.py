"""Compare models: Figure 2 and Table 1 of Sona et al., for any corpus and any two models."""

from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np
import pandas as pd
import streamlit as st

from pages.parts.runtime import jobs
from pages.parts.runtime.frame import panel
from pages.parts.runtime.state import View, depends_on
from pages.parts.widgets import model_choice, show
from pages.parts.widgets.paging import paged
from pages.parts.widgets.picture_rows import picture_rows
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.tangent_slider import tangent_slider
from pages.parts.widgets.text import escape
from tdcore.analysis.comparison import Trial, size_table
from tdcore.analysis.explanation.watching import Frame
from tdcore.figures.curves import size_chart
from tdcore.figures.models import PictureRow, model_headers, model_row, rows_of_models
from tdcore.models.base import DistanceClassifier
from tdcore.models.catalogue import MODELS
from tdcore.models.td_neuron.classifier import TDNeuronClassifier


@dataclass(frozen=True)
class Comparison(model_choice.ModelView):
    first: str = "hss"
    second: str = "td-neuron"
    drawn: tuple[str, ...] | None = depends_on("corpus")
    moved: str | None = depends_on("corpus", "drawn")
    along: int = depends_on("corpus", "tangents", default=1)
    amount: float = 1.5
    page: int = depends_on(
        "corpus", "features", "objective", "tangents", "sides", "first", "second", default=1
    )


view = View(Comparison)
show.heading(
    "Compare models",
    "**HSS** (Hastie, Simard and Säckinger) fits each letter on its own; when two-sided, it lets "
    "the letter being read shift and stretch too. The **TD-neuron** learns what tells a letter "
    "from the others. Under each tangent is what it mostly changes.",
)
choosers = st.container(horizontal=True, vertical_alignment="bottom")
letters, split = model_choice.choose_letters(choosers)
with choosers:
    first = model_choice.choose_model(view, "One model", "first")
    second = model_choice.choose_model(view, "The other", "second")
    settings = model_choice.choose_settings(view, sized=True)

names = {settings.title(name): name for name in (first, second)}
trials: dict[str, Trial] = {}
figure, notes = st.container(), st.container()
shown = model_choice.choose_classes(view, "drawn", letters, split, 2)


def show_rows(rows: list[PictureRow], name: str, note: str | None = None) -> None:
    headers = model_headers(max(len(row.pictures) for row in rows) - 1)
    picture_rows(rows, headers, name, 84, note=note)


def drawable(trials: dict[str, Trial]) -> dict[str, DistanceClassifier]:
    models = {title: trial.classifier for title, trial in trials.items()}
    return {title: model for title, model in models.items() if model.portraits(model.classes_[0])}


def show_so_far(frame: Frame | None) -> None:
    """The TD-neuron as it is at this step, or else the model that is already trained."""
    if frame:
        models = frame.painter.pictures(frame.snapshot, shown)
        titles = (f"{label} · TD-neuron, learning" for label in shown)
        show_rows(
            list(map(partial(model_row, size=96, named=False), titles, models, strict=True)),
            "so-far",
        )
    elif ready := drawable(trials):
        show_rows(rows_of_models(ready, shown), "so-far")


with figure:  # the TD-neuron first, since it can be drawn from its first step
    for title in sorted(names, key=lambda title: names[title] != "td-neuron"):
        trials[title] = model_choice.trial_of(names[title], settings, letters, split, show_so_far)
trials = {title: trials[title] for title in names}
for title, name in names.items():
    if name not in ("hss", "td-neuron"):
        kind = MODELS[name]
        picture = kind.drawn or "It keeps the training letters, so it has no centroid to draw."
        notes.markdown(f"**{title}.** {kind.summary} {picture}")
if drawn := drawable(trials):
    with figure, panel():
        show_rows(rows_of_models(drawn, shown), "figure-2", letters.credit)
    if any(trial.tangents in range(int(settings.n_tangents)) for trial in trials.values()):
        st.caption("A short row means that the corpus has too few examples for more tangents.")
    model_choice.note_features(settings, first, second)
    tangent_slider(view, drawn, shown[0])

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
        differ = differ[paged(view, len(differ), 26)]
        captions = [f"{truth[at]}\n{ones[at]} | {others[at]}" for at in differ]
        letter_sheet(letters, split.test[differ], "disagreements", captions=captions)
    else:
        st.markdown("Nowhere: they read every test letter alike.")

if {first, second} == {"hss", "td-neuron"}:
    st.subheader("What each tangent gains")
    neuron = cast(TDNeuronClassifier, trials["TD-neuron"].classifier)
    table = jobs.compute(
        ("size table", letters.digest, settings),
        partial(
            size_table, neuron, settings.hss(), letters, split, known=trials[settings.title("hss")]
        ),
        "Fitting each number of tangents",
        shared=letters.built_in,
        keep=True,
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
onwards = view.link("corpus", "features", "objective", "tangents", "sides")
st.page_link("pages/errors.py", label="Next: open the errors and rejects", query_params=onwards)
