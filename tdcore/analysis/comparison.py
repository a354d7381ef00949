"""Classifiers side by side on one split: Table 1 of Sona et al., and their time and size."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.base import clone

from tdcore.analysis.evaluation import Evaluation, outcome_of
from tdcore.analysis.explanation.watching import Frame, Painter
from tdcore.analysis.recogniser import (
    fit_classifier,
    read_costs,
    threshold_splits,
    with_reject_rule,
)
from tdcore.analysis.rejection import RejectRule, fit_reject_rule
from tdcore.analysis.validation import Split, letter_groups
from tdcore.arrays import Floats, Labels
from tdcore.corpus.letters import Corpus
from tdcore.models import serialization
from tdcore.models.base import DistanceClassifier
from tdcore.models.hss import HSSClassifier
from tdcore.models.tangent_model import TangentModelClassifier
from tdcore.models.td_neuron.classifier import TDNeuronClassifier
from tdcore.models.td_neuron.construction import Snapshot
from tdcore.progress import Progress, part, silent


@dataclass(frozen=True, eq=False)
class Trial:
    """A classifier fitted on one side of a split, and its answers on the other."""

    classifier: DistanceClassifier
    labels: Labels
    costs: Floats
    fit_seconds: float
    read_seconds: float

    @property
    def predicted(self) -> Labels:
        """The nearest class of each test letter."""
        return self.classifier.classes_[self.costs.argmin(axis=1)]

    @property
    def error(self) -> float:
        """In per cent, with nothing rejected."""
        return 100 * float(np.mean(self.predicted != self.labels))

    @property
    def tangents(self) -> int | None:
        """How many each model has, for the TD-neuron and HSS."""
        model = self.classifier
        return model.tangents_.shape[1] if isinstance(model, TangentModelClassifier) else None

    @cached_property
    def file_bytes(self) -> int:
        """The size of the classifier in a model file."""
        return len(serialization.to_bytes(self.classifier))

    def summary(self) -> dict[str, float | None]:
        """A row for a table of trials."""
        return {
            "% wrong": round(self.error, 2),
            "Training, s": round(self.fit_seconds, 2),
            "Reading 1,000 letters, ms": round(1e6 * self.read_seconds / len(self.labels), 1),
            "Tangents": self.tangents,
            "File, kB": round(self.file_bytes / 1000),
        }


def run_trial(
    classifier: DistanceClassifier,
    corpus: Corpus,
    split: Split,
    progress: Progress = silent,
    watch: Callable[[Frame], object] | None = None,
) -> Trial:
    """Fit, test and time one classifier. `watch` is shown each step of a TD-neuron."""
    training, images = corpus.take(split.train), corpus.images[split.test]
    fitted, start = clone(classifier), time.perf_counter()
    painter = Painter(fitted, training)
    steps = fitted.fit_steps(training.images, training.labels, letter_groups(training))
    for number, step in enumerate(steps):
        if watch and isinstance(step, Snapshot):
            watch(Frame(number, step, painter))
        progress(0.8 * step.fraction, step.message)
    middle = time.perf_counter()
    costs = read_costs(fitted, images, part(progress, 0.8, 1))
    seconds = middle - start, time.perf_counter() - middle
    return Trial(fitted, corpus.labels[split.test], costs, *seconds)


def evaluate_trial(
    trial: Trial, corpus: Corpus, split: Split, progress: Progress = silent
) -> Evaluation:
    """What `evaluate` gives, without training the trial's classifier again."""
    recogniser = with_reject_rule(trial.classifier, corpus.take(split.train), progress)
    return Evaluation(recogniser, split, trial.labels, trial.costs)


def _family_rules(
    neuron: TDNeuronClassifier, training: Corpus, progress: Progress
) -> list[RejectRule]:
    """A rule for each member of a fitted neuron's family, from a run that holds letters out."""
    classes, family = neuron.classes_, neuron.family()
    inner = next(iter(threshold_splits(training)), None)
    if inner is None:
        return [fit_reject_rule(np.empty((0, len(classes))), np.arange(0))] * len(family)
    twins = fit_classifier(family[-1], training.take(inner.train), progress).family()
    images, codes = (
        training.images[inner.test],
        np.searchsorted(classes, training.labels[inner.test]),
    )
    rules = []
    for twin in twins:
        costs = np.full((len(codes), len(classes)), np.inf, np.float32)
        costs[:, np.searchsorted(classes, twin.classes_)] = twin.costs(images)
        rules.append(fit_reject_rule(costs, codes))
    # Fewer letters may support fewer tangents.
    return rules + rules[-1:] * (len(family) - len(rules))


def size_table(
    neuron: TDNeuronClassifier,
    hss: HSSClassifier,
    corpus: Corpus,
    split: Split,
    progress: Progress = silent,
    known: Trial | None = None,
) -> pd.DataFrame:
    """Table 1: per cent correct, rejected and wrong with 0, 1, 2, ... tangents.

    The TD-neuron's rows are the family of `neuron`, which has been fitted to the split's training
    side. HSS rejects nothing, and is fitted anew for each row but that of `known`, its own trial.
    """
    training, family = corpus.take(split.train), neuron.family()
    images, labels = corpus.images[split.test], corpus.labels[split.test]
    rules = _family_rules(neuron, training, part(progress, 0, 0.2))
    marks, rows = np.linspace(0.2, 1, len(family) + 1), []
    for size, (member, rule) in enumerate(zip(family, rules, strict=True)):
        outcome = outcome_of(member.classes_, labels, member.costs(images), rule)
        if known and size == hss.n_tangents:
            hss_error = known.error
        else:
            sized = clone(hss).set_params(n_tangents=size)
            fitted = fit_classifier(sized, training, part(progress, *marks[size : size + 2]))
            hss_error = 100 * (1 - fitted.score(images, labels))
        rates = outcome.rates()
        rows.append(
            {
                "Tangents": size,
                "HSS % correct": 100 - hss_error,
                "HSS % wrong": hss_error,
                "TD % correct": rates["correct"],
                "TD % rejected": rates["rejected"],
                "TD % wrong": rates["wrong"],
                "TD % wrong, none rejected": outcome.error(),
            }
        )
    return pd.DataFrame(rows).round(2)
