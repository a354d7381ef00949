"""The nearest neighbour under tangent distance (Simard, Le Cun and Denker, 1993)."""

from collections.abc import Iterator

import numpy as np

from tdcore.arrays import Floats, Ints, Labels
from tdcore.models.base import Step
from tdcore.models.checks import check_choice, check_number, check_room
from tdcore.models.density.covariances import DiagonalCovariance
from tdcore.models.geometry.references import References, class_minima
from tdcore.models.geometry.view import ViewingClassifier
from tdcore.models.serialization import storable


@storable("nearest", "view references")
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

    def _batch_size(self) -> int:
        return 256

    def _distances(self, X: Floats) -> Floats:
        rows, distances = self.references_.search(self.view_.apply(X), self.shortlist)
        return class_minima(self.references_.row_codes(rows), distances, len(self.classes_))

    def _nearest_images(self, X: Floats, codes: Ints) -> Floats:
        pictures = self.references_.nearest_images(self.view_.apply(X), codes, self.shortlist)
        return self.view_.restore(pictures, X)
