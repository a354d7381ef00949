"""Tangent models by the algorithm of Hastie, Simard and Säckinger (1995)."""

from collections.abc import Iterator

import numpy as np

from tdcore.arrays import Floats, Ints, Labels
from tdcore.imaging.virtual import distort
from tdcore.models.base import Step
from tdcore.models.features import copy_sources, fit_space
from tdcore.models.subspace import (
    nearest_points,
    principal_tangents,
    slide_towards,
    two_sided_distances,
)
from tdcore.models.tangent_model import TangentModelClassifier, check_choice, check_count

_ROUNDS = 12
_MOST_SLIDING = 2000
TUNE = dict(smooth={1: 0, 2: 0.5}, total={"pixels": 0, "strokes": 30000})


def fit_tangent_model(points: Floats, own: Floats | None, k: int) -> tuple[Floats, Floats, Floats]:
    """The centroid, k tangents and their spreads that lie nearest to one class's points (n, d).

    With the points' `own` tangents (n, 7, d) the distance is two-sided: each point slides to its
    nearest approach and the model is refitted, until the total distance stops falling.
    """
    slid, total = points, np.inf
    for _ in range(_ROUNDS):
        centroid = slid.mean(axis=0)
        residuals = slid - centroid
        tangents = principal_tangents(residuals, k)
        along = residuals @ tangents.T
        previous, total = total, float(np.vdot(residuals, residuals) - np.vdot(along, along))
        if own is None or total > 0.998 * previous:
            break
        slid = slide_towards(points, own, centroid, tangents)
    return centroid, tangents, along.std(axis=0)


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
        wanted = check_count("n_tangents", self.n_tangents, 0)
        rng = np.random.default_rng(0)
        self.space_ = fit_space(self.features, X, TUNE["smooth"][self.sides], rng)
        # Distorted copies help HSS on stroke directions. On pixels they only use up its tangents.
        copied = np.arange(0)
        if TUNE["total"][self.features] and self.sides == 1:
            copied = copy_sources(codes, min(TUNE["total"][self.features], 60 * len(X)), 30)
        sizes = np.bincount(np.concatenate([codes, codes[copied]]))
        k = min(wanted, int(np.median(sizes)) - 1, self.space_.encode(X[:1]).size - 1)
        models = []
        for code in range(len(self.classes_)):
            yield Step(code / len(self.classes_), f"Fitting class {code + 1} of {len(sizes)}")
            images = X[codes == code]
            if len(copied):
                images = np.concatenate([images, distort(X[copied[codes[copied] == code]], rng)])
            own = self.space_.own_tangents(images) if self.sides == 2 else None
            models.append(fit_tangent_model(self.space_.encode(images), own, k))
        self.centroids_, self.tangents_, self.spreads_ = map(np.array, zip(*models, strict=True))
        self.owners_ = np.arange(len(self.classes_))

    def _model_distances(self, X: Floats) -> Floats:
        if self.sides == 1:
            return super()._model_distances(X)
        size = max(1, 2**22 // (7 * max(X[0].size, self.tangents_[:, :, 0].size)))
        return np.concatenate(
            [
                two_sided_distances(
                    self.space_.encode(batch),
                    self.space_.own_tangents(batch),
                    self.centroids_,
                    self.tangents_,
                )
                for batch in np.split(X, range(size, len(X), size))
            ]
        )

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
