"""A training run as frames that can be drawn, for watching the constructive algorithm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import clone

from tdcore.analysis.validation import default_split, letter_groups
from tdcore.arrays import Floats
from tdcore.corpus.letters import Corpus
from tdcore.models import drawing
from tdcore.models.construction import Snapshot
from tdcore.models.td_neuron import TDNeuronClassifier


class Painter:
    """Draws the neurons of a run in progress, with the help of each class's training letters."""

    def __init__(self, neuron: TDNeuronClassifier, letters: Corpus) -> None:
        self.letters, self._neuron = letters, neuron
        self._own: dict[str, tuple[Floats, Floats]] = {}

    def examples(self, label: str) -> Floats:
        """Four of a class's training letters, from all through the corpus."""
        own = np.flatnonzero(self.letters.labels == label)
        return self.letters.images[own[np.arange(4) * len(own) // 4]]

    def pictures(self, snapshot: Snapshot, labels: Sequence[str]) -> Floats:
        """The neurons of these classes, (classes, 1 + k, h, w)."""
        tangents, drawn = snapshot.tangents, []
        for label, code in zip(labels, np.searchsorted(self._neuron.classes_, labels), strict=True):
            if label not in self._own:
                images = self.letters.images[np.flatnonzero(self.letters.labels == label)[:600]]
                self._own[label] = self._neuron.space_.encode(images), images
            points, images = self._own[label]
            model = snapshot.centroids[code], tangents[code]
            if self._neuron.features == "pixels":
                drawn.append(drawing.pixel_pictures(*model, drawing.spreads(points, model[1])))
            else:
                drawn.append(drawing.render(*model, points, images))
        return drawing.stack(drawn, self.letters.images.shape[1:])


@dataclass(frozen=True)
class Frame:
    """One step of the optimiser."""

    number: int
    snapshot: Snapshot
    painter: Painter
    stop_reason: str = ""
    """Why the construction stopped, once it has."""
    test_accuracy: float | None = None
    """Only in the last frame: on the letters that `split` kept out of the whole run."""
    split: str = ""


def watch_training(neuron: TDNeuronClassifier, corpus: Corpus) -> Iterator[Frame]:
    """Train on the default split of a labelled corpus, and yield a frame for each step."""
    split = default_split(corpus)
    letters, neuron = corpus.take(split.train), clone(neuron)
    painter = Painter(neuron, letters)
    steps = neuron.fit_steps(letters.images, letters.labels, letter_groups(letters))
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
        split=split.description,
    )
