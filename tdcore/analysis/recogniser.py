"""A trained classifier with all that it needs to read new crops: what a model file holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.base import clone

from tdcore.analysis.rejection import RejectRule, fit_reject_rule, margins
from tdcore.analysis.validation import Split, folds, held_out_costs, letter_groups
from tdcore.arrays import Floats
from tdcore.corpus.datasets.library import has_library
from tdcore.corpus.letters import Corpus, make_table
from tdcore.errors import InputError
from tdcore.imaging.ink import NORMALISER, NORMALISERS, resize_images
from tdcore.limits import MAX_LETTER_PIXELS
from tdcore.models import serialization
from tdcore.models.base import DistanceClassifier
from tdcore.models.td_neuron.classifier import TDNeuronClassifier
from tdcore.progress import Progress, part, silent

_ENOUGH_HELD_OUT = 200
_BATCH = 1024


def default_classifier() -> TDNeuronClassifier:
    """The most accurate validated model that can be drawn: TD-neurons on stroke directions."""
    return TDNeuronClassifier(features="strokes", random_state=0)


def fit_classifier[C: DistanceClassifier](
    classifier: C, corpus: Corpus, progress: Progress = silent
) -> C:
    """A copy of the classifier, fitted to all the corpus's letters."""
    if has_library(corpus):
        raise InputError("The Latin library holds averages, not letters, so it trains no model.")
    fitted = clone(classifier)
    for step in fitted.fit_steps(corpus.images, corpus.labels, letter_groups(corpus)):
        progress(step.fraction, step.message)
    return fitted


def read_costs(
    classifier: DistanceClassifier, images: Floats, progress: Progress = silent
) -> Floats:
    """The classifier's costs (n, classes), for images of any size."""
    if len(images) == 0:
        raise InputError("There are no letters to read.")
    batches = []
    for at in range(0, len(images), _BATCH):
        progress(at / len(images), "Reading letters")
        batch = resize_images(images[at : at + _BATCH], classifier.input_shape_)
        batches.append(classifier.costs(batch))
    return np.concatenate(batches)


def threshold_splits(corpus: Corpus) -> Sequence[Split]:
    """As many folds as it takes to hold out enough letters to fit thresholds on; maybe none."""
    try:
        splits = folds(corpus, 5, seed=1)
    except InputError:
        return []
    held = np.cumsum([len(split.test) for split in splits])
    return splits[: min(2, int(np.searchsorted(held, _ENOUGH_HELD_OUT)) + 1)]


@serialization.storable(
    "recogniser", "classifier rule normaliser corpus_name corpus_digest credit simulated"
)
@dataclass(frozen=True, eq=False)
class Recogniser:
    """A classifier, its reject rule, and a record of the letters that it learnt from."""

    classifier: DistanceClassifier
    rule: RejectRule
    corpus_name: str
    corpus_digest: str
    credit: str
    simulated: bool
    normaliser: str
    """The name, in `NORMALISERS`, of the way in which its letters were prepared."""

    def _images(self, corpus: Corpus) -> Floats:
        """The corpus's letters, prepared as this model's own were."""
        if self.normaliser == NORMALISER or corpus.read_crop is None:
            return corpus.images
        normalise = NORMALISERS[self.normaliser]
        return np.array([normalise(corpus.crop(row)).image for row in range(len(corpus))])

    def read(self, corpus: Corpus, progress: Progress = silent) -> pd.DataFrame:
        """A row a letter: `predicted` always names a class, and `rejected` says not to trust it."""
        costs = read_costs(self.classifier, self._images(corpus), progress)
        ranked = self.classifier.classes_[np.argsort(costs, axis=1, kind="stable")[:, :2]]
        reasons = self.rule.reasons(costs)
        return pd.DataFrame(
            {
                "file": corpus.column("file"),
                "predicted": ranked[:, 0],
                "rejected": reasons != "",
                "reason": reasons,
                "runner_up": ranked[:, 1],
                "margin": margins(costs).astype(float).round(4),
            }
        )

    def to_bytes(self) -> bytes:
        """The model file."""
        return serialization.to_bytes(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> Recogniser:
        """Open a model file, and make sure that it works."""
        loaded = serialization.from_bytes(data)
        if not isinstance(loaded, cls):
            raise InputError(serialization.DAMAGED)
        if str(loaded.normaliser) not in NORMALISERS:
            raise InputError(
                "This model prepares its ink in a way that this version does not know."
            )
        try:
            shape = loaded.classifier.input_shape_
            if shape[0] * shape[1] > MAX_LETTER_PIXELS:
                raise InputError(serialization.DAMAGED)
            blank = np.zeros((2, *shape), np.float32)
            probe = Corpus("", make_table({"file": ["a", "b"]}), blank)
            sound = loaded.read(probe)["margin"].notna().all()
            sound = sound and loaded.simulated in (True, False)
            sound = sound and len(loaded.classifier.classes_) == len(loaded.rule.typical)
        except serialization.DAMAGE as error:
            raise InputError(serialization.DAMAGED) from error
        if not sound:
            raise InputError(serialization.DAMAGED)
        return loaded


def with_reject_rule(
    fitted: DistanceClassifier, letters: Corpus, progress: Progress = silent
) -> Recogniser:
    """Complete a classifier fitted to these letters. Thresholds come from fits that omit some."""
    costs = held_out_costs(fitted.settled(), letters, threshold_splits(letters), progress)
    tested = ~np.isnan(costs[:, 0])
    rule = fit_reject_rule(costs[tested], np.searchsorted(fitted.classes_, letters.labels[tested]))
    about = (letters.name, letters.digest, letters.credit, letters.simulated, NORMALISER)
    return Recogniser(fitted, rule, *about)


def train_recogniser(
    corpus: Corpus, classifier: DistanceClassifier | None = None, progress: Progress = silent
) -> Recogniser:
    """Train on a corpus's labelled letters."""
    letters = corpus.labelled()
    if len(letters) == 0:
        raise InputError(
            "No letter has a label. Put the images in one folder a letter, "
            "or add a table with the columns file and letter."
        )
    classifier = default_classifier() if classifier is None else classifier
    fitted = fit_classifier(classifier, letters, part(progress, 0, 0.55))
    recogniser = with_reject_rule(fitted, letters, part(progress, 0.55, 1))
    return replace(recogniser, corpus_digest=corpus.digest)
