"""What HSS and the TD-neuron share: fitted tangent models, their distances and their pictures."""

import numpy as np
from sklearn.utils.validation import check_is_fitted

from tdcore.arrays import Floats, Ints
from tdcore.models.base import DistanceClassifier
from tdcore.models.geometry import drawing
from tdcore.models.geometry.features import Space
from tdcore.models.geometry.subspace import nearest_points, one_sided_distances
from tdcore.models.serialization import storable


@storable("tangent-model", "space centroids tangents model_classes spreads renderings")
class TangentModelClassifier(DistanceClassifier):
    """Each class is one or more centroids with orthonormal tangents."""

    features: str
    space_: Space
    centroids_: Floats
    tangents_: Floats
    model_classes_: Ints
    """The index in `classes_` of each model, in rising order."""
    spreads_: Floats
    """How far (m, k) a model's own letters range along each tangent: one standard deviation."""
    renderings_: Floats | None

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
        if len(self.model_classes_) == len(self.classes_):
            return distances
        firsts = np.searchsorted(self.model_classes_, np.arange(len(self.classes_)))
        return np.minimum.reduceat(distances, firsts, axis=1)

    def _nearest_points(self, X: Floats, models: Ints) -> Floats:
        return nearest_points(
            self.space_.encode(X), self.centroids_[models], self.tangents_[models]
        )

    def _nearest_images(self, X: Floats, codes: Ints) -> Floats:
        own = self.model_classes_ == codes[:, None]
        models = np.where(own, self._model_distances(X), np.inf).argmin(axis=1)
        return self.space_.draw(self._nearest_points(X, models))

    def _keep_pictures(self, X: Floats, encoded: Floats, members: Ints) -> None:
        """Note what `pictures` needs of the training images, given their points and models."""
        spreads, renderings = [], []
        for model, (centroid, tangents) in enumerate(
            zip(self.centroids_, self.tangents_, strict=True)
        ):
            rows = np.flatnonzero(members == model)[: drawing.MOST_DRAWN_FROM]
            points, images = encoded[rows], X[rows]
            spreads.append(drawing.spreads(points, tangents))
            if self.features == "strokes":
                renderings.append(self.space_.portray(centroid, tangents, points, images))
        self.spreads_ = np.array(spreads, np.float32)
        self.renderings_ = np.array(renderings, np.float16) if renderings else None

    def pictures(self) -> Floats:
        """Each model as (m, 1 + k, h, w): its centroid, then one spread along each tangent.

        On pixels these are the model itself. On stroke directions they are renderings.
        """
        check_is_fitted(self)
        models = map(
            drawing.pixel_pictures, self.centroids_, self.tangents_, self.spreads_, strict=True
        )
        drawn = list(models) if self.renderings_ is None else self.renderings_
        return np.array(drawn, np.float32).reshape(len(drawn), -1, *self.input_shape_)

    def _portraits(self, code: int) -> list[Floats]:
        return list(self.pictures()[self.model_classes_ == code])
