"""A set of reference images, and the tangent distance from a query to the nearest of them.

A plane (8, d) is a whitened image followed by its seven orthonormal tangents. Where no tangents
are wanted it is (1, d).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.imaging.tangents import orthonormalise, simard_tangents
from tdcore.imaging.virtual import NINE_SHIFTS, with_shifts
from tdcore.models.density.covariances import TANGENT_SIGMA, Covariance
from tdcore.models.geometry.shortlist import Shortlister
from tdcore.models.geometry.subspace import nearest_points, principal_tangents
from tdcore.models.serialization import storable

_BATCH_PAIRS = 4096
_SKETCH_SIZE = 47
_RIDGE = 1e-4
"""Keeps the two-sided system regular where the two planes share a direction."""


def _feet(planes: Floats) -> Floats:
    """The products (rows, n) of each plane's image with itself and with its tangents."""
    return np.ascontiguousarray((planes @ planes[:, 0, :, None])[..., 0].T)


def _distances(products: Floats, query_feet: Floats, reference_feet: Floats) -> Floats:
    """Distances (pairs,) from the products (reference rows, query rows, pairs) of two planes.

    Pairs lie along the last axis, so the 7 x 7 eliminations all run as one, several times
    quicker than a LAPACK call for each.
    """
    along = products[1:, 0] - reference_feet[1:]
    net = query_feet[0] + reference_feet[0] - 2 * products[0, 0] - (along * along).sum(axis=0)
    overlap = products[1:, 1:]
    pull = query_feet[1:] - products[0, 1:] - np.einsum("rqn,rn->qn", overlap, along)
    gram = -np.einsum("ran,rbn->abn", overlap, overlap)
    for row in range(len(pull)):
        pivot, rest = gram[row, row] + (1 + _RIDGE), gram[row, row + 1 :]
        net -= pull[row] ** 2 / pivot
        factors = rest / pivot
        pull[row + 1 :] -= factors * pull[row]
        gram[row + 1 :, row + 1 :] -= factors[:, None] * rest
    return np.maximum(net, 0)


@dataclass(frozen=True, eq=False)
class _Index:
    planes: Floats
    feet: Floats
    sketch: Floats | None
    shortlister: Shortlister


@storable("references", "images codes covariance sides shifted")
@dataclass(frozen=True, eq=False)
class References:
    """Images sorted by class, under one covariance.

    `sides` is 0 for Mahalanobis distance, 1 to let the references slide along their tangents,
    and 2 to let the query slide too. If `shifted`, each image stands for nine, in a row.
    """

    images: Floats
    codes: Ints
    covariance: Covariance
    sides: int
    shifted: bool = False

    @property
    def copies(self) -> int:
        """How many rows each image stands for."""
        return len(NINE_SHIFTS) if self.shifted else 1

    def _planes(self, images: Floats, sliding: bool) -> Floats:
        planes = np.empty((len(images), 8 if sliding else 1, images[0].size), np.float32)
        planes[:, 0] = self.covariance.whiten(images.reshape(len(images), -1))
        for start in range(0, len(images) if sliding else 0, 128):
            tangents = simard_tangents(images[start : start + 128], TANGENT_SIGMA)
            planes[start : start + 128, 1:] = orthonormalise(self.covariance.whiten(tangents))
        return planes

    @cached_property
    def _index(self) -> _Index:
        images = with_shifts(self.images) if self.shifted else self.images
        planes = self._planes(images, self.sides > 0)
        points, sketch = planes[:, 0], None
        if self.sides > 0 and points.shape[1] > 2 * _SKETCH_SIZE and len(points) > 2000:
            # Euclidean distance only proposes candidates here, so its leading directions suffice.
            sample = points[np.linspace(0, len(points) - 1, 2000).astype(int)]
            sketch = principal_tangents(sample - sample.mean(axis=0), _SKETCH_SIZE).T
            points = points @ sketch
        shortlister = Shortlister(points, np.repeat(self.codes, self.copies))
        return _Index(planes, _feet(planes), sketch, shortlister)

    def search(self, queries: Floats, shortlist: int | None) -> tuple[Ints, Floats]:
        """Candidate rows (n, k) for each query, one of every class among them, and distances."""
        index, planes = self._index, self._planes(queries, self.sides == 2)
        points = planes[:, 0] if index.sketch is None else planes[:, 0] @ index.sketch
        rows = index.shortlister.nearest(points, shortlist)
        feet, count = _feet(planes), rows.shape[1]
        distances = np.empty(rows.shape, np.float32)
        size = max(1, _BATCH_PAIRS // count)
        for start in range(0, len(rows), size):
            batch = slice(start, start + size)
            products = np.stack(
                [
                    index.planes[chosen].reshape(-1, plane.shape[1]) @ plane.T
                    for chosen, plane in zip(rows[batch], planes[batch], strict=True)
                ]
            ).reshape(-1, index.planes.shape[1], planes.shape[1])
            distances[batch] = _distances(
                np.ascontiguousarray(products.transpose(1, 2, 0)),
                np.repeat(feet[:, batch], count, axis=1),
                index.feet[:, rows[batch].ravel()],
            ).reshape(-1, count)
        return rows, distances

    def row_codes(self, rows: Ints) -> Ints:
        """The class of each row that `search` gave."""
        return self.codes[rows // self.copies]

    def nearest_images(self, queries: Floats, codes: Ints, shortlist: int | None) -> Floats:
        """The nearest reference of class `codes[i]`, slid along its tangents towards query i."""
        rows, distances = self.search(queries, shortlist)
        distances[self.row_codes(rows) != codes[:, None]] = np.inf
        best = rows[np.arange(len(rows)), distances.argmin(axis=1)]
        if self.sides == 0:
            images = self.images[best // self.copies]
            if not self.shifted:
                return images
            return with_shifts(images)[self.copies * np.arange(len(best)) + best % self.copies]
        planes = self._index.planes[best]
        white = nearest_points(self._planes(queries, False)[:, 0], planes[:, 0], planes[:, 1:])
        # References slide only under a diagonal covariance, which one division undoes.
        scale = self.covariance.whiten(np.ones(white.shape[1], np.float32))
        return (white / scale).reshape(queries.shape)


def class_minima(codes: Ints, distances: Floats, classes: int) -> Floats:
    """Each query's least distance (n, classes) among candidates (n, k) of the given classes."""
    minima = np.full(len(codes) * classes, np.inf, np.float32)
    cells = codes + classes * np.arange(len(codes))[:, None]
    np.minimum.at(minima, cells.ravel(), distances.ravel())
    return minima.reshape(len(codes), classes)
