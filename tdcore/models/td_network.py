"""The network that Sona et al. propose in their conclusion: a layer of TD-neurons, trained
together with a feed-forward classifier that reads them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from tdcore.arrays import Floats, Ints, Labels
from tdcore.models.base import Step
from tdcore.models.checks import check_number
from tdcore.models.geometry import drawing
from tdcore.models.geometry.features import fit_space
from tdcore.models.geometry.subspace import (
    nearest_points,
    one_sided_distances,
    principal_tangents,
    squared_distances,
    squared_lengths,
)
from tdcore.models.geometry.view import ViewingClassifier
from tdcore.models.serialization import storable
from tdcore.models.td_neuron.stages import NET_FLOOR, JointStage, without
from tdcore.models.training.batches import count_steps, descend, with_distortions
from tdcore.models.training.optimisers import VectorAdam

_GAIN = 4.0
"""Brings the differences between log nets to about unit size."""
_SHARPNESS = 8.0
"""The network starts as softmax(-sharpness * mean log net of a class's neurons)."""
_PULL = 0.1
_NEURON_RATE, _WEIGHT_RATE = 0.03, 0.008
_MOST_PRACTICE = 40_000


class Layers(NamedTuple):
    """A network's weights, for m neurons and h hidden units."""

    neurons: Floats
    """(m, 1 + k, d): each TD-neuron's centroid, then its tangents."""
    hidden: Floats
    """(h, m + 1), the bias last."""
    output: Floats
    """(classes, m + h + 1): from the neurons directly, from the hidden units, and the bias."""


def _forward(layers: Layers, net: Floats) -> tuple[Floats, Floats, Floats]:
    """The hidden layer's inputs, the output layer's inputs, and log posteriors (classes, n)."""
    logs = np.log(net)
    # Taking out the mean leaves which neurons are near, whatever the noise in the letter.
    nearness = _GAIN * (logs.mean(axis=0) - logs)
    ones = np.ones_like(net[:1])
    first = np.vstack([nearness, ones])
    second = np.vstack([nearness, np.maximum(layers.hidden @ first, 0), ones])
    return first, second, log_softmax(layers.output @ second, axis=0)


def loss_and_gradient(
    layers: Layers, points: Floats, codes: Ints, model_classes: Ints
) -> tuple[float, Layers]:
    """The cross-entropy, plus a little of the log net of the true class's nearest neuron."""
    count, neurons = len(points), len(model_classes)
    net, pullback = JointStage(points, squared_lengths(points)).net(layers.neurons)
    first, second, log_posteriors = _forward(layers, net)
    inputs = np.arange(count)
    nearest = np.where(model_classes[:, None] == codes, net, np.inf).argmin(axis=0)
    loss = np.mean(_PULL * np.log(net[nearest, inputs]) - log_posteriors[codes, inputs])

    # Clipped, because subnormal numbers make the products that follow many times slower.
    d_scores = np.exp(np.maximum(log_posteriors, -30))
    d_scores[codes, inputs] -= 1
    d_scores /= count
    d_second = layers.output.T @ d_scores
    d_hidden = d_second[neurons:-1] * (second[neurons:-1] > 0)
    d_nearness = d_second[:neurons] + layers.hidden[:, :-1].T @ d_hidden
    d_logs = _GAIN * (d_nearness.mean(axis=0) - d_nearness)
    d_logs[nearest, inputs] += _PULL / count
    d_neurons = without(pullback(d_logs / net), layers.neurons[:, 1:])
    return float(loss), Layers(d_neurons, d_hidden @ first.T, d_scores @ second.T)


def _first_neurons(points: Floats, count: int, k: int, rng: np.random.Generator) -> list[Floats]:
    """Neurons (1 + k, d) for one class: k-means clusters and their principal components."""
    centroids = points[rng.choice(len(points), count, replace=len(points) < count)]
    for _ in range(8):
        members = squared_distances(points, centroids).argmin(axis=1)
        for index in np.unique(members):
            centroids[index] = points[members == index].mean(axis=0)
    neurons = []
    for index, centroid in enumerate(centroids):
        axes = principal_tangents(points[members == index] - centroid, k)
        lacking = ~axes.any(axis=1)
        axes[lacking] = rng.standard_normal(axes[lacking].shape)
        neurons.append(np.vstack([centroid, np.linalg.qr(axes.T)[0].T]))
    return neurons


@storable("td-network", "view space layers model_classes")
class TDNetworkClassifier(ViewingClassifier):
    """TD-neurons feed a layer of rectified units, and everything learns by backpropagation.

    Parameters
    ----------
    n_neurons : TD-neurons for each class, which starts them off. Fewer if the classes are small.
    n_tangents : tangents in each.
    n_hidden : rectified units.
    features : "pixels" or "strokes", as for `TDNeuronClassifier`.
    align, max_side : as for `TangentNeighborsClassifier`.
    random_state : seeds the first weights, the distorted copies and the batches.
    """

    def __init__(
        self,
        n_neurons: int = 4,
        n_tangents: int = 8,
        n_hidden: int = 64,
        *,
        features: str = "pixels",
        align: bool | str = "auto",
        max_side: int = 32,
        random_state: int | None = 0,
    ) -> None:
        self.n_neurons = n_neurons
        self.n_tangents = n_tangents
        self.n_hidden = n_hidden
        self.features = features
        self.align = align
        self.max_side = max_side
        self.random_state = random_state

    def _needs_geometry(self) -> bool:
        return self.features == "strokes"

    def _start(self, points: Floats, codes: Ints, rng: np.random.Generator) -> Layers:
        classes, typical = len(self.classes_), int(np.median(np.bincount(codes)))
        k = min(self.n_tangents, typical // 3, points.shape[1] // 2)
        each = int(np.clip(typical // (10 * k + 10), 1, self.n_neurons))
        samples = (points[codes == code][:1000] for code in range(classes))
        neurons = np.array([n for own in samples for n in _first_neurons(own, each, k, rng)])
        self.model_classes_ = np.repeat(np.arange(classes), each)
        hidden = rng.standard_normal((self.n_hidden, len(neurons) + 1), np.float32)
        output = np.zeros((classes, len(neurons) + self.n_hidden + 1), np.float32)
        output[self.model_classes_, np.arange(len(neurons))] = _SHARPNESS / _GAIN / each
        return Layers(neurons, hidden / len(neurons) ** 0.5, output)

    def _fit_steps(self, X: Floats, codes: Ints, groups: Labels | None) -> Iterator[Step]:
        check_number("n_neurons", self.n_neurons, 1)
        check_number("n_tangents", self.n_tangents, 0)
        check_number("n_hidden", self.n_hidden, 1)
        rng = np.random.default_rng(self.random_state)
        self.view_ = self._choose_view(X, codes, groups, smoothed=self.features == "pixels")
        yield Step(0.0, "Making distorted copies")
        images = self.view_.apply(X)
        self.space_ = fit_space(self.features, images, 0.0, rng)
        images, codes = with_distortions(images, codes, min(_MOST_PRACTICE, 30 * len(X)), rng)
        points = self.space_.encode(images)
        scale = float(np.sqrt(points[: len(X)].var(axis=0).sum())) or 1.0
        layers = self._start(points, codes, rng)
        adams = [VectorAdam(weights) for weights in layers]

        def learn(rows: Ints, pace: float) -> float:
            loss, gradients = loss_and_gradient(
                layers, points[rows], codes[rows], self.model_classes_
            )
            move = adams[0].step(gradients.neurons, _NEURON_RATE * pace)
            move[:, 0] *= scale
            layers.neurons[:] = JointStage.tidy(layers.neurons + move)
            for weights, adam, gradient in zip(layers[1:], adams[1:], gradients[1:], strict=True):
                weights[:] += adam.step(gradient, _WEIGHT_RATE * pace)
            return loss

        steps = count_steps(len(X), epochs=40, most=1200)
        yield from descend(learn, len(points), steps, rng)
        self.layers_ = list(layers)
        if X.ndim == 3:
            self.portraits_ = np.array(
                [self._portrait(code, images[codes == code]) for code in range(len(self.classes_))]
            )

    def _portrait(self, code: int, images: Floats) -> Floats:
        """The class's neuron that is nearest to most of its letters."""
        images, own = images[: drawing.MOST_DRAWN_FROM], self.model_classes_ == code
        points, net = self._net(images)
        nearest = net[:, own].argmin(axis=1)
        busiest = np.bincount(nearest).argmax()
        neuron, members = self.layers_[0][own][busiest], nearest == busiest
        pictures = self.space_.portray(neuron[0], neuron[1:], points[members], images[members])
        return drawing.portrait(pictures, self.view_.shape)

    def _net(self, images: Floats) -> tuple[Floats, Floats]:
        points, neurons = self.space_.encode(images), self.layers_[0]
        net = one_sided_distances(points, neurons[:, 0], neurons[:, 1:])
        return points, np.maximum(net, NET_FLOOR)

    def _distances(self, X: Floats) -> Floats:
        """The least net for the winner, and more for each class as the network doubts it more."""
        views = self.space_.views(self.view_.apply(X))
        net = np.exp(np.mean([np.log(self._net(view)[1]) for view in views], axis=0))
        log_posteriors = _forward(Layers(*self.layers_), net.T)[2].T
        doubt = (log_posteriors.max(axis=1, keepdims=True) - log_posteriors) / _SHARPNESS
        return net.min(axis=1, keepdims=True) * np.exp(np.minimum(doubt, 30))

    def _nearest_images(self, X: Floats, codes: Ints) -> Floats:
        points, net = self._net(self.view_.apply(X))
        own = self.layers_[0][
            np.where(self.model_classes_ == codes[:, None], net, np.inf).argmin(axis=1)
        ]
        pictures = self.space_.draw(nearest_points(points, own[:, 0], own[:, 1:]))
        return self.view_.restore(pictures.reshape(len(X), *self.view_.shape), X)
