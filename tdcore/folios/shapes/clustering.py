"""Sort a book's shapes into those that recur, each with a tangent model, to serve as letters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.vq import vq

from tdcore.arrays import Floats, Ints
from tdcore.folios.layout import Cut
from tdcore.imaging.strokes import SampledStrokeGrid
from tdcore.models.geometry.subspace import one_sided_distances, principal_tangents

SHAPES = 12
_FEWEST_EXAMPLES = 40  # to a shape, on average: a short text has fewer shapes
_MOST_EXAMPLES = 12_000
_DIMENSIONS, _TANGENTS = 40, 2
_PLAIN_ROUNDS, _TANGENT_ROUNDS = 8, 4


def _strokes(cuts: Sequence[Cut]) -> Floats:
    """One page's shapes, less their mean: what they all share is the hand, and not the letter."""
    images = 1 - np.array([cut.crop for cut in cuts], np.float32) / 255
    strokes = SampledStrokeGrid.across(images.shape[1:], 5, 8, fade=True).describe(images)
    return np.asarray(strokes - strokes.mean(axis=0))


@dataclass(frozen=True, eq=False)
class ShapeModels:
    """`centroids` (m, d) and `tangents` (m, k, d) on `axes` (d, features), the commonest first."""

    axes: Floats
    centroids: Floats
    tangents: Floats

    @classmethod
    def fit(cls, pages: Sequence[Sequence[Cut]]) -> ShapeModels:
        """By k-means, and then by k-subspaces: the same rounds under the tangent distance."""
        step = 1 + sum(map(len, pages)) // _MOST_EXAMPLES
        strokes = np.vstack([_strokes(cuts[::step]) for cuts in pages if cuts])
        axes = principal_tangents(strokes, _DIMENSIONS)
        points = strokes @ axes.T
        size = int(np.clip(len(points) // _FEWEST_EXAMPLES, 1, SHAPES))
        labels = vq(points, np.random.default_rng(0).permutation(points)[:size])[0]
        for k in [0] * _PLAIN_ROUNDS + [_TANGENTS] * _TANGENT_ROUNDS:
            models = _tangent_models(points, labels, k)
            labels = one_sided_distances(points, *models).argmin(axis=1)
        return cls(axes, *_tangent_models(points, labels, _TANGENTS))

    def label(self, cuts: Sequence[Cut]) -> tuple[Cut, ...]:
        """A page's cuts, each named after its nearest model: "shape 1", "shape 2" and so on."""
        if not cuts:
            return ()
        points = _strokes(cuts) @ self.axes.T
        nearest = one_sided_distances(points, self.centroids, self.tangents).argmin(axis=1)
        return tuple(
            replace(cut, letter=f"shape {shape + 1}")
            for cut, shape in zip(cuts, nearest, strict=True)
        )


def _tangent_models(points: Floats, labels: Ints, k: int) -> tuple[Floats, Floats]:
    present, sizes = np.unique(labels, return_counts=True)
    members = [points[labels == label] for label in present[np.argsort(-sizes, kind="stable")]]
    centroids = np.array([own.mean(axis=0) for own in members])
    return centroids, np.array([principal_tangents(own - own.mean(axis=0), k) for own in members])
