"""Classifiers side by side on one split: Table 1 of Sona et al., and their time and size."""

import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone

from tdcore.analysis.evaluation import outcome_of
from tdcore.analysis.recogniser import fit_classifier, read_costs, threshold_splits
from tdcore.analysis.rejection import fit_reject_rule
from tdcore.analysis.validation import Split
from tdcore.arrays import Labels
from tdcore.corpus.letters import Corpus
from tdcore.models import files
from tdcore.models.base import DistanceClassifier
from tdcore.models.hss import HSSClassifier
from tdcore.models.tangent_model import TangentModelClassifier
from tdcore.models.td_neuron import TDNeuronClassifier
from tdcore.progress import Progress, part, silent


@dataclass(frozen=True, eq=False)
class Trial:
    """A classifier fitted on one side of a split, and its answers on the other."""

    classifier: DistanceClassifier
    predicted: Labels
    error: float
    """In per cent, with nothing rejected."""
    fit_seconds: float
    read_seconds: float
    file_bytes: int

    def summary(self) -> dict[str, float | None]:
        """A row for a table of trials."""
        model = self.classifier
        tangents = model.tangents_.shape[1] if isinstance(model, TangentModelClassifier) else None
        return {
            "% wrong": round(self.error, 2),
            "Training, s": round(self.fit_seconds, 2),
            "Reading 1,000 letters, ms": round(1e6 * self.read_seconds / len(self.predicted), 1),
            "Tangents": tangents,
            "File, kB": round(self.file_bytes / 1000),
        }


def run_trial(
    classifier: DistanceClassifier, corpus: Corpus, split: Split, progress: Progress = silent
) -> Trial:
    """Fit, test and time one classifier."""
    training, images = corpus.take(split.train), corpus.images[split.test]
    start = time.perf_counter()
    fitted = fit_classifier(classifier, training, part(progress, 0, 0.8))
    middle = time.perf_counter()
    predicted = fitted.classes_[read_costs(fitted, images, part(progress, 0.8, 1)).argmin(axis=1)]
    end = time.perf_counter()
    error = 100 * float(np.mean(predicted != corpus.labels[split.test]))
    return Trial(
        fitted, predicted, error, middle - start, end - middle, len(files.to_bytes(fitted))
    )


def size_table(
    neuron: TDNeuronClassifier,
    hss: HSSClassifier,
    corpus: Corpus,
    split: Split,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Table 1: per cent correct, rejected and wrong with 0 to `neuron.n_tangents` tangents.

    The TD-neuron's rows come from one construction, without the joint pass, and its thresholds
    from a second that holds letters out. HSS is fitted anew for each row and rejects nothing.
    """
    neuron = clone(neuron).set_params(polish=False)
    training = corpus.take(split.train)
    images, labels = corpus.images[split.test], corpus.labels[split.test]
    family = _family(neuron, training, part(progress, 0, 0.15))
    inner = next(iter(threshold_splits(training)), None)
    rehearsal = (
        _family(neuron, training.take(inner.train), part(progress, 0.15, 0.3)) if inner else []
    )
    rows = []
    for size, member in enumerate(family):
        held = np.empty((0, len(member.classes_)), np.float32)
        codes = np.arange(0)
        if inner:
            twin = rehearsal[min(size, len(rehearsal) - 1)]
            held = np.full((len(inner.test), len(member.classes_)), np.inf, np.float32)
            held[:, np.searchsorted(member.classes_, twin.classes_)] = twin.costs(
                training.images[inner.test]
            )
            codes = np.searchsorted(member.classes_, training.labels[inner.test])
        outcome = outcome_of(
            member.classes_, labels, member.costs(images), fit_reject_rule(held, codes)
        )
        stretch = part(
            progress, 0.3 + 0.7 * size / len(family), 0.3 + 0.7 * (size + 1) / len(family)
        )
        hss_error = run_trial(clone(hss).set_params(n_tangents=size), corpus, split, stretch).error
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


def _family(
    neuron: TDNeuronClassifier, corpus: Corpus, progress: Progress
) -> list[TDNeuronClassifier]:
    return fit_classifier(neuron, corpus, progress).family()
