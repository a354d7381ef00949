"""Train: watch the constructive algorithm build a TD-neuron for each letter."""

import math

import streamlit as st

from pages.parts.runtime import jobs
from pages.parts.runtime.frame import panel
from pages.parts.runtime.state import View
from pages.parts.train.player import PACES, TICK, Training, player_for
from pages.parts.widgets import model_choice, show
from pages.parts.widgets.components import component
from pages.parts.widgets.picture_rows import picture_rows
from pages.parts.widgets.text import escape
from tdcore.analysis.explanation.watching import Frame, Painter, watch_training
from tdcore.analysis.recogniser import with_reject_rule
from tdcore.figures.curves import training_chart
from tdcore.figures.models import learning_row, model_headers
from tdcore.figures.style import plotly_template

MOST_SHOWN = 9

view = View(Training)
show.heading(
    "Train",
    "A tangent-distance neuron (**TD-neuron**) learns a letter as a **centroid**, its typical "
    "form, and then one **tangent** at a time: a way in which it varies, adding ink where red and "
    "taking it away where blue. The outlined column is still moving; the others are frozen.",
)
choosers = st.container(horizontal=True, vertical_alignment="bottom")
letters, split = model_choice.choose_letters(choosers)
with choosers:
    shown = model_choice.choose_classes(view, "letters", letters, split, 4)
    pace = view.choose(st.selectbox, "Pace", "pace", PACES, width=120)
    settings = model_choice.choose_settings(view, sized=False)

key = ("training", letters.digest, settings)
neuron = settings.neuron()
run = jobs.stream(key, lambda: watch_training(neuron, letters, split), shared=letters.built_in)
player = player_for(view, run)
was_playing = player.playing

with st.container(horizontal=True, vertical_alignment="center"):
    if player.playing:
        st.button("Pause", type="primary", on_click=player.pause, width=90)
    else:
        action = "Replay" if player.at_end else "Start"
        st.button(action, type="primary", on_click=player.play, width=90)
    st.button("Add one tangent", on_click=player.play, args=(True,), disabled=player.at_end)
    st.button("Stop", on_click=player.stop, disabled=view.state.stopped or player.at_end)
    st.button("Start over", on_click=player.restart, type="tertiary")
    is_trained = player.frame.test_accuracy is not None
    saving = st.popover("Save", type="tertiary", disabled=not is_trained)
    scrubber = st.container(height=44, border=False, vertical_alignment="center", key="scrubber")
# A slider that moved by itself would report its old places as the user's, so it waits for a pause.
if not player.playing and player.reached:
    with scrubber:
        view.enter(
            st.slider,
            "Step",
            "step",
            min_value=0,
            max_value=player.reached,
            format="step %d",
            label_visibility="collapsed",
        )


def offer_model(painter: Painter) -> None:
    """The finished model as a file. Its reject thresholds take a second run, made on request."""
    st.markdown("A model file reads new letters: `tdcore classify td-neuron.tdmodel FOLDER`.")
    wanted, asking = (*key, "file"), st.empty()
    if jobs.is_known(wanted, letters.built_in) or asking.button("Make a model file"):
        asking.empty()
        data = jobs.compute(
            wanted,
            lambda progress: with_reject_rule(painter.neuron, painter.letters, progress).to_bytes(),
            "Fitting the reject thresholds",
            letters.built_in,
            keep=True,
        )
        show.download("Download the model", data, "td-neuron.tdmodel")


def status(frame: Frame) -> str:
    """What is happening at this step, or why nothing more will."""
    snapshot = frame.snapshot
    if frame.test_accuracy is not None:
        return (
            f"**{escape(frame.stop_reason)}** It reads {frame.test_accuracy:.1%} of the test "
            f"letters correctly. {model_choice.scored_on(letters, split)}"
        )
    if player.at_end:
        return f"**You stopped the run** with {snapshot.n_tangents} of its tangents begun."
    if snapshot.stage == "joint":
        return (
            f"**{escape(frame.stop_reason)}** A last pass now tunes the centroids and tangents "
            "together, on all the training letters."
        )
    if frame.number == 0 and not player.playing:
        return "**Press Start.** Each centroid begins as one example, and soon takes in the rest."
    doing = snapshot.message
    if snapshot.settled:
        count = snapshot.n_tangents
        doing = f"Tangent {count} is frozen" if count else "The centroids are frozen"
    if math.isnan(snapshot.accuracy):
        return f"**{doing}.**"
    return f"**{doing}.** {snapshot.accuracy:.1%} of the held-out letters are read correctly."


@st.fragment(run_every=TICK if player.playing else None)
def stage() -> None:
    if player.playing:
        player.advance(PACES[pace])
    if player.playing != was_playing:
        st.rerun()
    frame, snapshot, step = player.frame, player.frame.snapshot, player.frame.number
    if player.playing:
        scrubber.caption(f"Step {step}. Pause to go back through the run.")

    st.markdown(status(frame))
    pictures, curves = st.columns([5, 3])
    with pictures:
        count = snapshot.n_tangents
        moving = {"centroid": [0], "tangent": [count], "joint": list(range(count + 1))}
        models = frame.painter.pictures(snapshot, shown)
        rows = [
            learning_row(label, frame.painter.examples(label), model)
            for label, model in zip(shown, models, strict=True)
        ]
        headers = model_headers(count)
        marked = [] if snapshot.settled else [1 + column for column in moving[snapshot.stage]]
        picture_rows(
            rows, ["Examples", *headers], "neurons", 78, marked, letters.credit, MOST_SHOWN
        )
        if count + 2 > MOST_SHOWN:
            st.caption("The first and the newest tangents are shown; the downloads hold them all.")
    with curves:
        chart = training_chart([one.snapshot for one in run.frames[: step + 1]])
        if player.playing:
            chart.layout.template = plotly_template()
            component("live_chart")(data={"figure": chart.to_json(), "alt": "training"}, key="live")
        else:
            show.figure(chart, "training")


with st.container(key="stage"):
    stage()
st.caption(
    "The loss is what the optimiser lowers. "
    + (
        "There are too few letters to hold some out and follow their accuracy as it learns. "
        if math.isnan(run.frames[0].snapshot.accuracy)
        else "Held-out letters, with distorted copies to make the test harder, are kept from it "
        "and decide when to stop. A numbered dot marks where that tangent froze."
    )
)
model_choice.note_features(settings, "td-neuron")
onwards = view.link("corpus", "features", "objective")
st.page_link("pages/compare.py", label="Next: compare the result with HSS", query_params=onwards)
with st.expander("The equations"):
    st.markdown("A neuron's distance to a letter $I$, for centroid $W$ and tangents $T_i$, is")
    st.latex(r"net = \|I - W\|^2 - \sum_i \big[(I - W) \cdot T_i\big]^2")
    st.markdown(
        r"Sona, Sperduti and Starita train each output $1/(1 + \alpha\,net)$ towards 1 for "
        r"its own class and 0 for the rest. The competitive loss is the cross-entropy of "
        r"$\mathrm{softmax}(-\beta \log net)$ over the classes."
    )
if is_trained:
    with saving, panel():
        offer_model(player.frame.painter)
