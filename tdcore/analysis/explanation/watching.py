"""A training run as frames that can be drawn, for watching the constructive algorithm."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import clone

from tdcore.analysis.validation import Split, letter_groups
from tdcore.arrays import Floats
from tdcore.corpus.letters import Corpus
from tdcore.models.geometry.drawing import MOST_DRAWN_FROM
from tdcore.models.td_neuron.classifier import TDNeuronClassifier
from tdcore.models.td_neuron.construction import Snapshot


class Painter:
    """Draws the neurons of a run in progress, with the help of each class's training letters."""

    def __init__(self, neuron: TDNeuronClassifier, letters: Corpus) -> None:
        self.letters, self.neuron = letters, neuron
        self._own: dict[str, tuple[Floats, Floats]] = {}

    def examples(self, label: str) -> Floats:
        """Four of a class's training letters, from all through the corpus."""
        own = np.flatnonzero(self.letters.labels == label)
        return self.letters.images[own[np.arange(4) * len(own) // 4]]

    def pictures(self, snapshot: Snapshot, labels: Sequence[str]) -> Floats:
        """The neurons of these classes, (classes, 1 + k, h, w)."""
        tangents, drawn = snapshot.tangents, []
        for label, code in zip(labels, np.searchsorted(self.neuron.classes_, labels), strict=True):
            if label not in self._own:
                rows = np.flatnonzero(self.letters.labels == label)[:MOST_DRAWN_FROM]
                images = self.letters.images[rows]
                self._own[label] = self.neuron.space_.encode(images), images
            model = snapshot.centroids[code], tangents[code]
            drawn.append(self.neuron.space_.portray(*model, *self._own[label]))
        return np.reshape(drawn, (len(labels), -1, *self.letters.images.shape[1:]))

    def costs(self, snapshot: Snapshot, images: Floats) -> Floats:
        """The costs (n, classes) that the neurons would give if the run ended at this step."""
        neuron = copy.copy(self.neuron)
        neuron.centroids_, neuron.tangents_ = snapshot.centroids, snapshot.tangents
        neuron.steepness_ = snapshot.steepness
        return neuron.costs(images)


@dataclass(frozen=True)
class Frame:
    """One step of the optimiser."""

    number: int
    snapshot: Snapshot
    painter: Painter
    stop_reason: str = ""
    """Why the construction stopped, once it has."""
    test_accuracy: float | None = None
    """Only in the last frame: on the letters that were kept out of the whole run."""


def watch_training(neuron: TDNeuronClassifier, corpus: Corpus, split: Split) -> Iterator[Frame]:
    """Train on one side of a split, and yield a frame for each step."""
    letters, neuron = corpus.take(split.train), clone(neuron)
    painter = Painter(neuron, letters)
    steps = neuron.fit_steps(letters.images, letters.labels, letter_groups(corpus)[split.train])
    for number, snapshot in enumerate(steps):
        assert isinstance(snapshot, Snapshot)
        frame = Frame(number, snapshot, painter, getattr(neuron, "stop_reason_", ""))
        yield frame
    yield replace(
        frame,
        number=number + 1,
        snapshot=replace(frame.snapshot, frozen=neuron.tangents_, moving=neuron.tangents_[:, :0]),
        stop_reason=neuron.stop_reason_,
        test_accuracy=neuron.score(corpus.images[split.test], corpus.labels[split.test]),
    )
