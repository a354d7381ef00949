"""Discriminant Diabolo (Schwenk and Milgram, 1995), as Sona et al. describe it.

Each class has an autoassociator, which redraws its input through a few tanh units. Its error is
the one-sided tangent distance from the input's own tangent plane to the redrawing.
"""

from collections.abc import Iterator

import numpy as np

from tdcore.arrays import Floats, Ints, Labels
from tdcore.imaging.tangents import orthonormal_tangents
from tdcore.models.base import Step
from tdcore.models.checks import check_number, check_room
from tdcore.models.density.covariances import TANGENT_SIGMA
from tdcore.models.geometry import drawing
from tdcore.models.geometry.subspace import principal_tangents, squared_lengths
from tdcore.models.geometry.view import ViewingClassifier
from tdcore.models.serialization import storable
from tdcore.models.td_neuron.objectives import competitive_loss
from tdcore.models.td_neuron.stages import NET_FLOOR
from tdcore.models.training.batches import count_steps, descend
from tdcore.models.training.optimisers import VectorAdam

_RATE = 0.01
_READING_VALUES = 2_000_000


def redraw(weights: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Hidden activations (classes, n, h) and redrawings (classes, n, d) of points (n, d).

    `weights` (classes, 2 + 2h, d) holds each class's input offset, its output bias, h encoding
    rows and h decoding rows.
    """
    encoder, decoder = np.split(weights[:, 2:], 2, axis=1)
    hidden = np.tanh(points @ encoder.swapaxes(1, 2) - weights[:, :1] @ encoder.swapaxes(1, 2))
    return hidden, hidden @ decoder + weights[:, 1:2]


def _misfits(drawings: Floats, points: Floats, tangents: Floats) -> Floats:
    """What each drawing gets wrong (classes, n, d), beyond what the tangents (n, 7, d) excuse."""
    misfits = drawings - points
    by_input = misfits.swapaxes(0, 1)
    by_input -= (by_input @ tangents.swapaxes(1, 2)) @ tangents
    return misfits


def loss_and_gradient(
    weights: Floats, points: Floats, tangents: Floats, codes: Ints, beta: float, pull: float
) -> tuple[float, Floats]:
    """The competitive loss of the autoassociators' errors, and its gradient by backpropagation."""
    encoder, decoder = np.split(weights[:, 2:], 2, axis=1)
    hidden, drawings = redraw(weights, points)
    misfits = _misfits(drawings, points, tangents)
    own = np.arange(len(weights))[:, None] == codes
    loss, slope = competitive_loss(squared_lengths(misfits) + NET_FLOOR, own, beta, pull)
    misfits *= 2 * slope[:, :, None]
    inner = (misfits @ decoder.swapaxes(1, 2)) * (1 - hidden * hidden)
    total = inner.sum(axis=1, keepdims=True)
    gradient = [
        -total @ encoder,
        misfits.sum(axis=1, keepdims=True),
        inner.swapaxes(1, 2) @ points - total.swapaxes(1, 2) * weights[:, :1],
        hidden.swapaxes(1, 2) @ misfits,
    ]
    return loss, np.concatenate(gradient, axis=1)


@storable("diabolo", "view scale weights")
class DiaboloClassifier(ViewingClassifier):
    """One autoassociator a class, trained to redraw its own class better than the others do.

    Parameters
    ----------
    n_hidden : hidden units in each autoassociator.
    beta : the sharpness of the competition, softmax(-beta log error).
    pull : the weight of each letter's error under its own class.
    align, max_side : as for `TangentNeighborsClassifier`.
    random_state : seeds the batches.
    """

    def __init__(
        self,
        n_hidden: int = 16,
        *,
        beta: float = 8.0,
        pull: float = 0.05,
        align: bool | str = "auto",
        max_side: int = 16,
        random_state: int | None = 0,
    ) -> None:
        self.n_hidden = n_hidden
        self.beta = beta
        self.pull = pull
        self.align = align
        self.max_side = max_side
        self.random_state = random_state

    def _needs_geometry(self) -> bool:
        return True

    def _planes(self, images: Floats) -> tuple[Floats, Floats]:
        points = images.reshape(len(images), -1) / np.float32(self.scale_)
        return points, orthonormal_tangents(images, TANGENT_SIGMA)

    def _start(self, points: Floats, codes: Ints) -> Floats:
        """Each class's principal components. Points are so scaled that tanh starts near linear."""
        hidden = min(self.n_hidden, int(np.median(np.bincount(codes))) - 1, points.shape[1] // 4)
        weights = []
        for code in range(len(self.classes_)):
            centre = points[codes == code].mean(axis=0)
            axes = principal_tangents(points[codes == code] - centre, max(hidden, 1))
            weights.append(np.vstack([centre, centre, axes, axes]))
        return np.array(weights)

    def _fit_steps(self, X: Floats, codes: Ints, groups: Labels | None) -> Iterator[Step]:
        check_number("n_hidden", self.n_hidden, 1)
        check_number("beta", self.beta, 0.01)
        check_number("pull", self.pull, 0.0)
        self.view_ = self._choose_view(X, codes, groups, smoothed=True)
        check_room(8 * len(X) * int(np.prod(self.view_.shape)))
        images = self.view_.apply(X)
        self.scale_ = float(np.sqrt(images.var(axis=0).sum())) or 1.0
        points, tangents = self._planes(images)
        self.weights_ = self._start(points, codes)
        adam = VectorAdam(self.weights_)

        def learn(rows: Ints, pace: float) -> float:
            loss, gradient = loss_and_gradient(
                self.weights_, points[rows], tangents[rows], codes[rows], self.beta, self.pull
            )
            self.weights_ += adam.step(gradient, _RATE * pace)
            return loss

        steps = count_steps(len(X), epochs=12, most=800)
        yield from descend(learn, len(X), steps, np.random.default_rng(self.random_state))
        self.portraits_ = np.array(
            [self._portrait(own, points[codes == code]) for code, own in enumerate(self.weights_)]
        )

    def _portrait(self, weights: Floats, points: Floats) -> Floats:
        """The mean redrawing of a class's letters, and what each hidden unit adds to it."""
        hidden, drawings = redraw(weights[None], points[: drawing.MOST_DRAWN_FROM])
        decoder = np.split(weights[2:], 2)[1]
        pictures = drawing.pixel_pictures(drawings[0].mean(axis=0), decoder, hidden[0].std(axis=0))
        return drawing.portrait(self.scale_ * pictures, self.view_.shape)

    def _batch_size(self) -> int:
        return max(1, _READING_VALUES // self.weights_[:, 0].size)

    def _distances(self, X: Floats) -> Floats:
        points, tangents = self._planes(self.view_.apply(X))
        return squared_lengths(_misfits(redraw(self.weights_, points)[1], points, tangents)).T

    def _nearest_images(self, X: Floats, codes: Ints) -> Floats:
        images = self.view_.apply(X)
        points = images.reshape(len(X), -1) / np.float32(self.scale_)
        for code in np.unique(codes):
            points[codes == code] = redraw(self.weights_[[code]], points[codes == code])[1][0]
        return self.view_.restore(points.reshape(images.shape) * np.float32(self.scale_), X)
