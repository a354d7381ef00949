"""A tangent model made afresh for each input, from its neighbours in stroke directions."""

from collections.abc import Iterator

import numpy as np

from tdcore.arrays import Floats, Ints, Labels
from tdcore.imaging.descriptors import DESCRIPTORS, Descriptor
from tdcore.imaging.ink import resize_images
from tdcore.imaging.moments import align, unalign
from tdcore.imaging.tangents import orthonormalise, simard_tangents
from tdcore.imaging.virtual import distort
from tdcore.models.base import DistanceClassifier, Step
from tdcore.models.checks import check_choice, check_number
from tdcore.models.geometry.shortlist import class_spans, smallest
from tdcore.models.geometry.subspace import principal_tangents, squared_distances
from tdcore.models.serialization import storable
from tdcore.models.training.tuning import held_out_loss, tuning_split

RIDGES = (0.03, 0.1, 0.3, 1.0)
"""Ridges to try. The first is the fallback."""

_DESCRIPTOR = "fine-strokes-1"
_SHAPE = (24, 24)
_DIMENSIONS = 128
_FEWEST_SAMPLED = 300
_BATCH = 128
_STEPS = np.array([0.8, 0.8, 0.13, 0.13, 0.13, 0.13, 0.8], np.float32)[:, None]
"""How far to go along each of Simard's tangents so that the ink moves by about a pixel."""


def hull_weights(offsets: Floats, ridge: float) -> tuple[Floats, Floats]:
    """The regularised affine combination of neighbours that comes nearest to a query.

    `offsets` (n, k, d) run from each query to its neighbours. Returns weights (n, k) that sum to
    1, and the minimum (n,) of `|weights @ offsets|^2 + ridge * |weights - 1 / k|^2`.
    """
    count = offsets.shape[1]
    gram = offsets @ offsets.swapaxes(1, 2) + np.float32(ridge) * np.eye(count, dtype=np.float32)
    weights = np.linalg.solve(gram, np.ones((count, 1), gram.dtype))[..., 0]
    total = weights.sum(axis=1)
    return weights / total[:, None], np.maximum(1 / total - ridge / count, 0)


def _framed(X: Floats, aligned: bool) -> Floats:
    if not aligned:
        return resize_images(X, _SHAPE)
    enlarging = max(X.shape[1:]) <= _SHAPE[0]
    return align(X, _SHAPE) if enlarging else resize_images(align(X, X.shape[1:]), _SHAPE)


def _basis(describe: Descriptor, images: Floats, strokes: Floats) -> Floats:
    """The leading directions (d, dimensions) of a sample of the images' stroke directions."""
    sample = strokes[:: 1 + len(strokes) // 4000]
    if len(sample) < _FEWEST_SAMPLED:
        # A few letters span so little that a query's tangents could explain all of it away.
        copies = np.resize(images, (_FEWEST_SAMPLED - len(sample), *_SHAPE))
        sample = np.vstack([sample, describe(distort(copies, np.random.default_rng(0)))])
    return principal_tangents(sample - sample.mean(axis=0), _DIMENSIONS).T


def _with_tangents(describe: Descriptor, images: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """Stroke directions (n, d), and Simard's tangents carried there by central differences."""
    moves = (_STEPS * simard_tangents(images, 0.7)).reshape(len(images), -1, *_SHAPE)
    ahead, behind = (
        describe((images[:, None] + move).reshape(-1, *_SHAPE)) for move in (moves, -moves)
    )
    tangents = ((ahead - behind) @ basis).reshape(len(images), len(_STEPS), -1)
    return describe(images) @ basis, orthonormalise(tangents)


def _neighbourhood(
    points: Floats, tangents: Floats, members: Floats, count: int
) -> tuple[Ints, Floats]:
    """Each query's nearest members, and the offsets to them less the query's own tangents."""
    rows = smallest(squared_distances(points, members), min(count, len(members)))
    offsets = members[rows] - points[:, None]
    offsets -= (offsets @ tangents.swapaxes(1, 2)) @ tangents
    return rows, offsets


@storable("local-tangent", "descriptor aligned basis codes images points ridge")
class LocalTangentClassifier(DistanceClassifier):
    """Two-sided tangent distance to a local model of each class, in stroke directions.

    The local model is the affine hull of the input's nearest neighbours in the class. The
    input's side is spanned by Simard's seven tangents.

    Parameters
    ----------
    n_neighbors : how many letters of each class span its local model.
    ridge : the cost of straying from the neighbours' mean.
    align : whether to centre, straighten and scale letters first.

    Each setting left at "auto" is chosen on held-out training images, and kept as `ridge_`
    and `aligned_`.
    """

    def __init__(
        self, n_neighbors: int = 40, *, ridge: float | str = "auto", align: bool | str = "auto"
    ) -> None:
        self.n_neighbors = n_neighbors
        self.ridge = ridge
        self.align = align

    def _needs_geometry(self) -> bool:
        return True

    def _describe(self, images: Floats) -> Floats:
        return DESCRIPTORS[self.descriptor_](images)

    def _fit_steps(self, X: Floats, codes: Ints, groups: Labels | None) -> Iterator[Step]:
        check_number("n_neighbors", self.n_neighbors, 1)
        check_number("ridge", self.ridge, 1e-4, "auto")
        check_choice("align", self.align, ("auto", True, False))
        self.descriptor_ = _DESCRIPTOR
        yield from self._tune(X, codes, groups)
        order = np.argsort(codes, kind="stable")
        yield Step(0.7, "Measuring stroke directions")
        images = _framed(X[order], self.aligned_)
        strokes = self._describe(images)
        self.basis_ = _basis(self._describe, images, strokes)
        self.points_, self.codes_ = strokes @ self.basis_, codes[order]
        self.images_ = images.astype(np.float16)
        yield Step(1.0, f"Kept {len(X):,} letters")

    def _chosen(self, setting: str) -> object:
        return self.aligned_ if setting == "align" else super()._chosen(setting)

    def _tune(self, X: Floats, codes: Ints, groups: Labels | None) -> Iterator[Step]:
        framings = (False, True) if self.align == "auto" else (bool(self.align),)
        ridges = RIDGES if self.ridge == "auto" else (float(self.ridge),)
        self.aligned_, self.ridge_ = framings[0], ridges[0]
        split = tuning_split(codes, groups, most_kept=2000, most_held=1000)
        if split is None or len(framings) * len(ridges) == 1:
            return
        (kept, held), best = split, np.inf
        for done, aligned in enumerate(framings):
            yield Step(0.7 * done / len(framings), "Choosing the alignment and the ridge")
            known, images = _framed(X[kept], aligned), _framed(X[held], aligned)
            strokes = self._describe(known)
            basis = _basis(self._describe, known, strokes)
            tried = self._hull_distances(images, basis, strokes @ basis, codes[kept], ridges)
            for ridge, distances in zip(ridges, tried, strict=True):
                loss = held_out_loss(distances, codes[held])
                if loss < best:
                    best, self.aligned_, self.ridge_ = loss, aligned, ridge

    def _hull_distances(
        self, images: Floats, basis: Floats, points: Floats, codes: Ints, ridges: tuple[float, ...]
    ) -> Floats:
        """Distances (ridges, n, classes) from framed images to training points sorted by class."""
        distances = np.empty((len(ridges), len(images), len(self.classes_)), np.float32)
        spans = class_spans(codes)
        for start in range(0, len(images), _BATCH):
            batch = slice(start, start + _BATCH)
            queries = _with_tangents(self._describe, images[batch], basis)
            for code, span in enumerate(spans):
                _, offsets = _neighbourhood(*queries, points[span], self.n_neighbors)
                for index, ridge in enumerate(ridges):
                    distances[index, batch, code] = hull_weights(offsets, ridge)[1]
        return distances

    def _batch_size(self) -> int:
        return _BATCH

    def _distances(self, X: Floats) -> Floats:
        images = _framed(X, self.aligned_)
        fitted = (self.basis_, self.points_, self.codes_)
        return self._hull_distances(images, *fitted, (self.ridge_,))[0]

    def _nearest_images(self, X: Floats, codes: Ints) -> Floats:
        """A rendering: the weights found in stroke directions, applied to the neighbours' ink."""
        images, spans = _framed(X, self.aligned_), class_spans(self.codes_)
        pictures = np.empty_like(images)
        for code in np.unique(codes):
            own, span = np.flatnonzero(codes == code), spans[code]
            queries = _with_tangents(self._describe, images[own], self.basis_)
            rows, offsets = _neighbourhood(*queries, self.points_[span], self.n_neighbors)
            weights, _ = hull_weights(offsets, self.ridge_)
            pictures[own] = np.einsum("nk,nkhw->nhw", weights, self.images_[span][rows])
        pictures = resize_images(pictures, X.shape[1:])
        return np.clip(unalign(pictures, X) if self.aligned_ else pictures, 0, 1)
