"""What HSS and the TD-neuron share: fitted tangent models, their distances and their pictures."""

from numbers import Integral

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.errors import InputError
from tdcore.models.base import DistanceClassifier
from tdcore.models.features import Space
from tdcore.models.subspace import nearest_points, one_sided_distances


def check_count(name: str, value: object, least: int) -> int:
    """A setting that must be a whole number."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    """A setting that must be one of a few."""
    if value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def draw_models(
    space: Space, centroids: Floats, tangents: Floats, shape: tuple[int, ...]
) -> Floats:
    """Pictures (m, 1 + k, h, w) of tangent models, the centroid first."""
    pictures = np.concatenate([space.draw(centroids)[:, None], space.draw_change(tangents)], axis=1)
    return pictures.reshape(*pictures.shape[:2], *shape)


class TangentModelClassifier(DistanceClassifier):
    """Each class is one or more centroids with orthonormal tangents."""

    features: str
    space_: Space
    centroids_: Floats
    tangents_: Floats
    owners_: Ints
    """The index in `classes_` of each model, in rising order."""
    spreads_: Floats
    """How far (m, k) a model's own letters range along each tangent: one standard deviation."""

    def _needs_geometry(self) -> bool:
        return self.features == "strokes"

    def _view_distances(self, X: Floats) -> Floats:
        """The distance (n, m) of one version of the images to each model."""
        return one_sided_distances(self.space_.encode(X), self.centroids_, self.tangents_)

    def _model_distances(self, X: Floats) -> Floats:
        votes = [self._view_distances(view) for view in self.space_.views(X)]
        if len(votes) == 1:
            return votes[0]
        return np.exp(np.log(np.maximum(votes, 1e-12)).mean(axis=0))

    def _distances(self, X: Floats) -> Floats:
        distances = self._model_distances(X)
        if len(self.owners_) == len(self.classes_):
            return distances
        firsts = np.searchsorted(self.owners_, np.arange(len(self.classes_)))
        return np.minimum.reduceat(distances, firsts, axis=1)

    def _nearest_points(self, X: Floats, models: Ints) -> Floats:
        return nearest_points(
            self.space_.encode(X), self.centroids_[models], self.tangents_[models]
        )

    def _nearest_images(self, X: Floats, codes: Ints) -> Floats:
        own = self.owners_ == codes[:, None]
        models = np.where(own, self._model_distances(X), np.inf).argmin(axis=1)
        return self.space_.draw(self._nearest_points(X, models))

    def pictures(self) -> Floats:
        """Each model as (m, 1 + k, h, w): its centroid, then one spread along each tangent.

        On pixels these are the model itself. On stroke directions they are renderings.
        """
        steps = self.tangents_ * self.spreads_[:, :, None]
        return draw_models(self.space_, self.centroids_, steps, tuple(self.input_shape_))


def spreads(points: Floats, members: Ints, tangents: Floats) -> Floats:
    """The standard deviation (m, k) along each tangent of the points that belong to its model."""
    along = [(points[members == model] @ own.T).std(axis=0) for model, own in enumerate(tangents)]
    return np.array(along, np.float32)
