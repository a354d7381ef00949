"""The nearest neighbour under tangent distance (Simard, Le Cun and Denker, 1993)."""

from collections.abc import Iterator

import numpy as np

from tdcore.arrays import Floats, Ints, Labels
from tdcore.models.base import Step
from tdcore.models.covariances import DiagonalCovariance
from tdcore.models.references import References, check_room, class_minima
from tdcore.models.tuning import check_choice, check_number
from tdcore.models.view import ViewingClassifier

_BATCH = 256


class TangentNeighborsClassifier(ViewingClassifier):
    """Names the class of the training image that is nearest by tangent distance.

    Parameters
    ----------
    sides : 1 slides only the training image along its seven tangents; 2 slides the input too.
    shortlist : how many Euclidean neighbours are compared, besides each class's nearest.
        None compares every training image.
    align : whether to centre, straighten and scale letters first. "auto" tries both ways on
        held-out training images.
    max_side : larger images are reduced to this many pixels a side.
    """

    def __init__(
        self,
        sides: int = 2,
        *,
        shortlist: int | None = 60,
        align: bool | str = "auto",
        max_side: int = 16,
    ) -> None:
        self.sides = sides
        self.shortlist = shortlist
        self.align = align
        self.max_side = max_side

    def _needs_geometry(self) -> bool:
        return True

    def _fit_steps(self, X: Floats, codes: Ints, groups: Labels | None) -> Iterator[Step]:
        check_choice("sides", self.sides, (1, 2))
        check_number("shortlist", self.shortlist, 1, None)
        self.view_ = self._choose_view(X, codes, groups, smoothed=True)
        size = int(np.prod(self.view_.shape))
        check_room(8 * len(X) * size)
        order = np.argsort(codes, kind="stable")
        euclidean = DiagonalCovariance(np.ones(size, np.float32))
        images = self.view_.apply(X[order])
        self.references_ = References(images, codes[order], euclidean, self.sides)
        yield Step(1.0, f"Kept {len(X):,} letters")

    def _distances(self, X: Floats) -> Floats:
        parts = []
        for start in range(0, len(X), _BATCH):
            queries = self.view_.apply(X[start : start + _BATCH])
            rows, distances = self.references_.search(queries, self.shortlist)
            codes = self.references_.row_codes(rows)
            parts.append(class_minima(codes, distances, len(self.classes_)))
        return np.concatenate(parts)

    def _nearest_images(self, X: Floats, codes: Ints) -> Floats:
        pictures = self.references_.nearest_images(self.view_.apply(X), codes, self.shortlist)
        return self.view_.restore(pictures, X)
