"""Tangent models by the algorithm of Hastie, Simard and Säckinger (1995)."""

from collections.abc import Iterator

import numpy as np

from tdcore.arrays import Floats, Ints, Labels
from tdcore.models.base import Step
from tdcore.models.checks import check_choice, check_number
from tdcore.models.geometry.features import fit_space
from tdcore.models.geometry.subspace import (
    nearest_points,
    principal_tangents,
    slide_towards,
    two_sided_distances,
)
from tdcore.models.serialization import storable
from tdcore.models.tangent_model import TangentModelClassifier
from tdcore.models.training.copies import Copier

_ROUNDS = 12
_SPARE_AXES = 8
"""Subspace iteration finds k directions much sooner if it carries a few more."""


def _refine_axes(residuals: Floats, axes: Floats) -> Floats:
    """Two steps of subspace iteration from `axes` (q, d) towards the leading singular vectors."""
    reduced = axes
    for _ in range(2):
        reduced = np.linalg.qr(residuals @ reduced.T).Q.T @ residuals
    return principal_tangents(reduced, len(axes))


def fit_tangent_model(points: Floats, own: Floats | None, k: int) -> tuple[Floats, Floats]:
    """The centroid and k tangents that lie nearest to one class's points (n, d).

    With the points' `own` tangents (n, 7, d) the distance is two-sided: each point slides to its
    nearest approach and the model is refitted, until the total distance stops falling.
    """
    centroid = points.mean(axis=0)
    if own is None:
        return centroid, principal_tangents(points - centroid, k)
    residuals, total = points - centroid, np.inf
    rng = np.random.default_rng(0)
    axes: Floats = rng.standard_normal((k + _SPARE_AXES, len(centroid)), np.float32)
    for _ in range(_ROUNDS):
        axes = _refine_axes(residuals, axes)
        along = residuals @ axes[:k].T
        previous, total = total, float(np.vdot(residuals, residuals) - np.vdot(along, along))
        if total > 0.995 * previous:
            break
        slid = slide_towards(points, own, centroid, axes[:k])
        centroid = slid.mean(axis=0)
        residuals = slid - centroid
    return centroid, axes[:k]


@storable("hss")
class HSSClassifier(TangentModelClassifier):
    """One tangent model a class, fitted to that class alone by singular value decomposition.

    Parameters
    ----------
    n_tangents : int
        Capped, for all classes alike, at one less than the size of the median class.
    sides : 1 or 2
        With 1 this is principal component analysis of each class. With 2 each image may also
        slide along Simard's seven tangents, which needs images (n, h, w).
    features : "pixels" or "strokes"
        As for the TD-neuron.

    Attributes
    ----------
    centroids_ : (classes, d)
    tangents_ : (classes, k, d)
    """

    def __init__(self, n_tangents: int = 4, sides: int = 2, features: str = "pixels") -> None:
        self.n_tangents = n_tangents
        self.sides = sides
        self.features = features

    def _needs_geometry(self) -> bool:
        return self.sides == 2 or super()._needs_geometry()

    def _fit_steps(self, X: Floats, codes: Ints, groups: Labels | None) -> Iterator[Step]:
        check_choice("sides", self.sides, (1, 2))
        check_number("n_tangents", self.n_tangents, 0)
        rng = np.random.default_rng(0)
        self.space_ = fit_space(self.features, X, 0.5 if self.sides == 2 else 0.0, rng)
        # Distorted copies stand in for the second side on stroke directions. On pixels they only
        # use up HSS's tangents.
        copier = Copier(self.space_, X, codes, rng)
        helped = self.features == "strokes" and self.sides == 1
        copied = copier.sources(np.arange(len(X)), 30_000) if helped else np.arange(0)
        sizes = np.bincount(np.concatenate([codes, codes[copied]]))
        k = min(self.n_tangents, int(np.median(sizes)) - 1, self.space_.encode(X[:1]).size - 1)
        models = []
        for code in range(len(sizes)):
            yield Step(code / len(sizes), f"Fitting class {code + 1} of {len(sizes)}")
            images = X[codes == code]
            points = np.concatenate(
                [copier.originals[codes == code], copier.points(copied[codes[copied] == code])]
            )
            own = self.space_.own_tangents(images) if self.sides == 2 else None
            models.append(fit_tangent_model(points, own, k))
        self.centroids_, self.tangents_ = map(np.array, zip(*models, strict=True))
        self.model_classes_ = np.arange(len(sizes))
        self._keep_pictures(X, copier.originals, codes)

    def _batch_size(self) -> int:
        if self.sides == 1:
            return super()._batch_size()
        return max(1, 2**22 // (7 * max(self.n_features_in_, self.tangents_[:, :, 0].size)))

    def _model_distances(self, X: Floats) -> Floats:
        if self.sides == 1:
            return super()._model_distances(X)
        points, own = self.space_.encode(X), self.space_.own_tangents(X)
        return two_sided_distances(points, own, self.centroids_, self.tangents_)

    def _nearest_points(self, X: Floats, models: Ints) -> Floats:
        if self.sides == 1:
            return super()._nearest_points(X, models)
        points, own = self.space_.encode(X), self.space_.own_tangents(X)
        slid = np.empty_like(points)
        for model in np.unique(models):
            rows = models == model
            slid[rows] = slide_towards(
                points[rows], own[rows], self.centroids_[model], self.tangents_[model]
            )
        return nearest_points(slid, self.centroids_[models], self.tangents_[models])
