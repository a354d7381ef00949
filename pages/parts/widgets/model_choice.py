"""The controls that the pages under Models share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.parts.runtime import jobs
from pages.parts.runtime.state import View
from pages.parts.widgets import corpora
from pages.parts.widgets.text import escape
from tdcore.analysis.comparison import Trial, run_trial
from tdcore.analysis.explanation.watching import Frame
from tdcore.analysis.validation import Split, default_split
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.models.base import DistanceClassifier
from tdcore.models.catalogue import MODELS
from tdcore.models.hss import HSSClassifier
from tdcore.models.settings import build_classifier
from tdcore.models.td_neuron.classifier import TDNeuronClassifier
from tdcore.progress import Progress

_FEATURE_NOTES = {
    "pixels": "On pixels the pictures are the model itself. Stroke directions, under Settings, "
    "read more accurately.",
    "strokes": "On stroke directions the pictures are renderings, not the model itself.",
}
_FEW_TESTED = 30


@dataclass(frozen=True)
class ModelView:
    """What the views of Compare models and of Errors and rejects begin with."""

    corpus: str | None = None
    features: str = "pixels"
    objective: str = "competitive"
    tangents: int = 8
    sides: int = 2


@dataclass(frozen=True)
class Settings:
    """What the TD-neuron and HSS are set to. The other models choose for themselves."""

    features: str
    objective: str
    n_tangents: int | str = "auto"
    sides: int = 2

    def neuron(self) -> TDNeuronClassifier:
        """The unfitted TD-neuron."""
        return TDNeuronClassifier(self.n_tangents, self.objective, self.features, random_state=0)

    def hss(self) -> HSSClassifier:
        """The unfitted HSS."""
        return HSSClassifier(int(self.n_tangents), self.sides, self.features)

    def classifier(self, name: str) -> DistanceClassifier:
        """The unfitted model of this name in the catalogue."""
        if name == "td-neuron":
            return self.neuron()
        return self.hss() if name == "hss" else build_classifier(name)

    def key(self, name: str) -> tuple[str, str]:
        """Changes only with the settings that this model uses."""
        return name, repr(self.classifier(name).get_params())

    def title(self, name: str) -> str:
        """The model's name in words."""
        return f"HSS, {self.sides}-sided" if name == "hss" else MODELS[name].title


def choose_letters(controls: DeltaGenerator) -> tuple[Corpus, Split]:
    """Put the corpus chooser in `controls`, and return the labelled letters and their split.

    If a project has too few, the page stops here and offers the ways to more.
    """
    with controls:
        name = corpora.choose_name()
    try:
        corpus = corpora.load_corpus(name)
        corpora.show_credit(corpus)
        work = partial(_labelled_and_split, corpus)
        letters, split = jobs.compute(("split", corpus.digest), work, "Splitting", corpus.built_in)
    except InputError as error:
        _offer_more_letters(name, error)
    return letters or corpus, split


def _labelled_and_split(corpus: Corpus, _: Progress) -> tuple[Corpus | None, Split]:
    letters = corpus.labelled()
    return None if letters is corpus else letters, default_split(letters)


def _offer_more_letters(name: str, error: InputError) -> NoReturn:
    st.info(escape(error))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        for page, label in (
            ("letters", "Add or label letters"),
            ("folios", "Cut letters from photographs"),
        ):
            st.page_link(
                f"pages/{page}.py",
                label=label,
                icon=":material/arrow_forward:",
                query_params={"corpus": name},
            )
        st.button("Use the teaching alphabet", on_click=corpora.use_corpus, args=("teaching",))
    st.stop()


def choose_model(view: View[Any], label: str, name: str, width: int = 250) -> str:
    """A model's name in the catalogue."""
    titles = {key: kind.title for key, kind in MODELS.items()}
    return view.choose(st.selectbox, label, name, titles, None, titles.__getitem__, width=width)


def choose_settings(view: View[Any], sized: bool) -> Settings:
    """The folded-away settings. With `sized`, the number of tangents and HSS's sides too."""

    def radio[T](label: str, name: str, captions: dict[T, str]) -> T:
        return view.choose(st.radio, label, name, captions, captions=list(captions.values()))

    with st.popover("Settings"):
        features = radio(
            "What the TD-neuron and HSS look at",
            "features",
            {
                "pixels": "The model is its own picture.",
                "strokes": "Stroke directions: more accurate.",
            },
        )
        objective = radio(
            "What the TD-neuron is trained for",
            "objective",
            {
                "competitive": "The classes compete for each letter.",
                "paper": "Each class against the rest.",
            },
        )
        if not sized:
            return Settings(features, objective)
        count = view.enter(st.slider, "Tangents a class", "tangents", min_value=1, max_value=12)
        sides = radio(
            "Sides of HSS's distance",
            "sides",
            {2: "The letter may shift and stretch too.", 1: "Only the model moves."},
        )
    return Settings(features, objective, count, sides)


def choose_classes(
    view: View[Any], name: str, letters: Corpus, split: Split, count: int
) -> Sequence[str]:
    """Some classes to draw; to begin with, `count` common ones from all through the alphabet."""
    classes, sizes = np.unique(letters.labels[split.train], return_counts=True)
    common = classes[sizes >= 0.8 * np.sort(sizes)[-min(len(sizes), 2 * count) :].min()]
    usual = list(dict.fromkeys(common[np.arange(count) * len(common) // count].tolist()))
    if letters.built_in and letters.name == "teaching":
        usual = list("qsdo"[:count])  # where slant and changes of form show best
    chosen = view.choose_many(
        st.multiselect,
        "Letters shown",
        name,
        classes.tolist(),
        usual,
        max_selections=12,
        placeholder=", ".join(usual),
    )
    return chosen or usual


def trial_of(
    name: str,
    settings: Settings,
    letters: Corpus,
    split: Split,
    preview: Callable[[Frame | None], object],
) -> Trial:
    """A model trained and tested on the split, once for all the pages.

    Until then, `preview` draws the step that a TD-neuron has come to.
    """
    return jobs.compute(
        ("trial", letters.digest, settings.key(name)),
        partial(run_trial, settings.classifier(name), letters, split, watch=jobs.publish),
        f"Training {settings.title(name)}",
        shared=letters.built_in,
        keep=True,
        preview=preview,
    )


def note_features(settings: Settings, *names: str) -> None:
    """Say what the TD-neuron and HSS are looking at, if either is among these models."""
    if {"td-neuron", "hss"} & set(names):
        st.caption(_FEATURE_NOTES[settings.features])


def scored_on(corpus: Corpus, split: Split) -> str:
    """Markdown that says which letters a score comes from."""
    simulated = "Simulated letters. " if corpus.simulated else ""
    caution = " So few give only a rough score." if len(split.test) < _FEW_TESTED else ""
    return escape(f"{simulated}{split.description.capitalize()}.{caution}")
