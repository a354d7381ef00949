"""A document as one direction: how each of its letters departs from that letter's usual form."""

from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.imaging.strokes import unit_rows

DIMENSIONS = 64
"""Later axes tell more of a photograph than of a hand."""

_DAMPING = 2.0
_SATURATION = 4


def letter_weights(counts: Ints) -> Floats:
    """What a centroid of so many crops counts for, from 0 to 1."""
    return (counts / (counts + _SATURATION)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class ProfileSpace:
    """Each letter's `means` (letters, d), and `whiteners` (letters, d, d) that damp its tangents.

    A direction counts for less, the more one scribe's examples of the letter vary along it. After
    whitening they still vary by `scatter` (letters, d, d) times a standard normal vector.
    `nuisances` (k, letters * d) are tangents of the photograph, and count for nothing.
    """

    means: Floats
    whiteners: Floats
    scatter: Floats
    nuisances: Floats

    @classmethod
    def fit(
        cls, centroids: Floats, counts: Ints, within: Floats, nuisances: Floats | None = None
    ) -> ProfileSpace:
        """Fit to documents' centroids, given each letter's covariance `within` a document."""
        weights = letter_weights(counts)[..., None]
        means = (weights * centroids[..., :DIMENSIONS]).sum(axis=0) / (weights.sum(axis=0) + 1e-9)
        values, vectors = np.linalg.eigh(within[:, :DIMENSIONS, :DIMENSIONS])
        values = np.maximum(values, 0)
        scales = (values + _DAMPING * values.mean(axis=1, keepdims=True) + 1e-9) ** -0.5
        whiteners, scatter = (
            vectors * lengths[:, None] @ vectors.swapaxes(1, 2)
            for lengths in (scales, scales * np.sqrt(values))
        )
        if nuisances is None:
            return cls(means, whiteners, scatter, np.zeros((0, means.size), np.float32))
        moves = np.einsum("kld,lde->kle", nuisances[..., :DIMENSIONS], whiteners)
        return cls(means, whiteners, scatter, np.linalg.qr(moves.reshape(-1, means.size).T)[0].T)

    def departures(self, centroids: Floats) -> Floats:
        """The whitened departures (documents, letters, d) of centroids from their letters."""
        gaps = centroids[..., :DIMENSIONS] - self.means
        return (gaps.swapaxes(0, 1) @ self.whiteners).swapaxes(0, 1)

    def profiles(self, centroids: Floats, counts: Ints) -> Floats:
        """Unit vectors (documents, letters * d). The product of two is their likeness."""
        return unit_rows(self.weighted(self.departures(centroids), counts))

    def samples(
        self, centroids: Floats, counts: Ints, size: int, rng: np.random.Generator
    ) -> Floats:
        """The profiles of about `size` letters drawn from each document.

        The mean of k of n crops lies about their centroid with a covariance of (1/k - 1/n) times
        that of one crop, so no crop is needed.
        """
        drawn = rng.binomial(counts, np.minimum(size / counts.sum(axis=1, keepdims=True), 1))
        spread = np.sqrt(1 / np.maximum(drawn, 1) - 1 / np.maximum(counts, 1), dtype=np.float32)
        noise = rng.standard_normal((len(self.means), len(counts), DIMENSIONS), np.float32)
        moves = (noise @ self.scatter).swapaxes(0, 1) * spread[..., None]
        return unit_rows(self.weighted(self.departures(centroids) + moves, drawn))

    def weighted(self, departures: Floats, counts: Ints) -> Floats:
        """Profiles before they are scaled to unit length."""
        joined = (departures * letter_weights(counts)[..., None]).reshape(len(counts), -1)
        return joined - joined @ self.nuisances.T @ self.nuisances
