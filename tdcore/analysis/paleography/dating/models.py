"""Readings of a date: by tangent models of each letter in each period, and by whole documents."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import exprel

from tdcore.analysis.paleography.dating.votes import Vote
from tdcore.analysis.paleography.features import (
    Shapes,
    crop_weights,
    document_profiles,
    letter_means,
    rows_by,
)
from tdcore.arrays import Floats
from tdcore.imaging.strokes import unit_rows
from tdcore.linalg import inverse_roots
from tdcore.models.geometry.subspace import squared_lengths

DIMENSIONS = 80
PERIODS = 12
WIDTHS = (0.9, 1.8)
"""Widths of a period, in units of the dates' spread over the cube root of their number."""
PERIOD_SHARPNESS = np.geomspace(12, 400, 8)
"""How decisively the period that fits best wins. Held-out documents choose among these."""
DOCUMENT_SHARPNESS = np.array([15.0, 60.0])
"""The same for the document that is most alike."""
RIDGES = (0.03, 0.5)

_DAMPING = 2.0
_PRIOR_SPREAD, _PRIOR_MEAN = 24.0, 2.0


def memberships(dates: Floats, years: Floats, width: float) -> Floats:
    """How far each document (from, to) belongs to the period around each year, (years, dates).

    A document dated to a range belongs more thinly to more periods.
    """
    middles = dates.mean(axis=1)
    nominal = max(width * middles.std() / np.cbrt(len(dates)), 0.5)
    spread = np.hypot(nominal, np.ptp(dates, axis=1) / np.sqrt(12))
    weights = np.exp(-0.5 * ((years[:, None] - middles) / spread) ** 2) / spread
    return weights / np.maximum(weights.max(axis=1, keepdims=True), 1e-300)


def _period_spreads(residuals: Floats, weights: Floats, belongs: Floats) -> tuple[Floats, Floats]:
    """One letter's offset (periods, d) and damped covariance (periods, d, d) in each period.

    `residuals` (n, d) are from the letter's mean, and `belongs` is (periods, n). A period with few
    examples leans on the letter as a whole.
    """
    overall = (residuals.T * weights) @ residuals / weights.sum()
    shares = belongs * weights
    totals = shares.sum(axis=1)[:, None]
    offsets = shares @ residuals / (totals + _PRIOR_MEAN)
    scatters = np.empty((len(shares), *overall.shape), np.float32)
    for scatter, share, offset in zip(scatters, shares, offsets, strict=True):
        inside = share.nonzero()[0]
        spread = (residuals[inside] - offset) * np.sqrt(share[inside, None])
        np.matmul(spread.T, spread, out=scatter)
    scatters += _PRIOR_SPREAD * overall
    scatters /= totals[..., None] + _PRIOR_SPREAD
    np.einsum("pii->pi", scatters)[:] += max(_DAMPING * overall.diagonal().mean(), 1e-6)
    return offsets, scatters


@dataclass(frozen=True, eq=False)
class PeriodModels:
    """A centroid and damped tangents for each letter in each of some overlapping periods.

    The tangents are held as a whitener, which discounts a direction by how much the period's own
    letters vary along it. Arrays are (letters, widths * PERIODS, ...).
    """

    vote: Vote
    centroids: Floats
    whiteners: Floats
    volumes: Floats

    @classmethod
    def fit(cls, shapes: Shapes, dates: Floats, size: int) -> "PeriodModels":
        """Fit to crops whose owners index `dates` (documents, 2)."""
        shapes = shapes.leading(DIMENSIONS)
        present, owners = np.unique(shapes.owners, return_inverse=True)
        years = np.quantile(dates[present].mean(axis=1), np.linspace(0.01, 0.99, PERIODS))
        belongs = np.vstack([memberships(dates[present], years, width) for width in WIDTHS])
        belongs = np.where(belongs > 0.02, belongs, 0).astype(np.float32)
        means, weights = letter_means(shapes, size), crop_weights(shapes.letters, owners)
        centroids = np.repeat(means[:, None], len(belongs), axis=1)
        whiteners = np.tile(np.eye(DIMENSIONS, dtype=np.float32), (size, len(belongs), 1, 1))
        for letter, rows in rows_by(shapes.letters):
            residuals = shapes.vectors[rows] - means[letter]
            offsets, spreads = _period_spreads(residuals, weights[rows], belongs[:, owners[rows]])
            centroids[letter] += offsets
            whiteners[letter] = inverse_roots(spreads)
        volumes = -2 * np.log(np.diagonal(whiteners, axis1=2, axis2=3)).mean(axis=2)
        return cls(Vote(years, PERIOD_SHARPNESS), centroids, whiteners, volumes)

    def support(self, shapes: Shapes) -> Floats:
        """How much better than average each period fits each crop, (n, widths, PERIODS).

        The cost is `log net`, plus the log of the model's volume so that a loose one cannot win
        by looseness alone.
        """
        costs = np.empty((len(shapes), self.centroids.shape[1]))
        for letter, rows in rows_by(shapes.letters):
            residuals = shapes.vectors[rows, :DIMENSIONS] - self.centroids[letter][:, None]
            net = squared_lengths(residuals @ self.whiteners[letter].swapaxes(1, 2))
            costs[rows] = np.log(net.T + 1e-6) + self.volumes[letter]
        by_width = costs.reshape(len(shapes), len(WIDTHS), PERIODS)
        return by_width.mean(axis=2, keepdims=True) - by_width


@dataclass(frozen=True, eq=False)
class DocumentModels:
    """Two ways to date by likeness to whole documents: a trend through all, and their vote.

    A profile lists how each of a document's letters departs from that letter's mean. The trend is
    a kernel ridge regression on profiles. It draws a script that few documents show towards the
    mean date, which the vote does not. The readings are the trends and then the votes, and
    `origins` has the year that each gives on no evidence.
    """

    means: Floats
    profiles: Floats
    coefficients: Floats
    vote: Vote
    origins: Floats

    @classmethod
    def fit(cls, shapes: Shapes, dates: Floats, size: int) -> "DocumentModels":
        """Fit one regression for each of `RIDGES`. A loosely dated document counts for less."""
        present = np.unique(shapes.owners)
        means = letter_means(shapes, size)
        profiles = unit_rows(document_profiles(shapes, means).reshape(len(present), -1))
        middles = dates[present].mean(axis=1)
        vagueness = np.ptp(dates[present], axis=1) ** 2 / 12 / max(middles.var(), 1)
        level = 4.0  # a constant in the kernel leaves the mean date free
        kernel = np.expm1(profiles @ profiles.T) + level
        systems = [kernel + np.diag(ridge + vagueness) for ridge in RIDGES]
        coefficients = np.array([np.linalg.solve(s, middles - middles.mean()) for s in systems])
        shifts = np.append(level * coefficients.sum(axis=1), np.zeros(len(DOCUMENT_SHARPNESS)))
        vote = Vote(middles, DOCUMENT_SHARPNESS)
        return cls(means, profiles, coefficients, vote, middles.mean() + shifts)

    def _profiles(self, shapes: Shapes, weights: csr_array) -> Floats:
        profiles = np.zeros((weights.shape[0], *self.means.shape), np.float32)
        columns = weights.tocsc()
        for letter, rows in rows_by(shapes.letters):
            profiles[:, letter] = columns[:, rows] @ (shapes.vectors[rows] - self.means[letter])
        return profiles.reshape(len(profiles), -1)

    def likeness(self, shapes: Shapes, weights: csr_array) -> Floats:
        """The cosine (trials, documents) of profiles, for `weights` (trials, n) on the crops."""
        return unit_rows(self._profiles(shapes, weights)) @ self.profiles.T

    def read(self, likeness: Floats) -> tuple[Floats, Floats]:
        """Each trial's year by each reading, and that reading's variance: (trials, readings)."""
        trends = self.origins[: len(RIDGES)] + np.expm1(likeness) @ self.coefficients.T
        years, variances = self.vote.read(likeness)
        return np.hstack([trends, years]), np.hstack([np.zeros_like(trends), variances])

    def slopes(self, shapes: Shapes, weights: csr_array) -> Floats:
        """For one trial, years for each unit of a letter's departure, (readings, letters, d)."""
        profile = self._profiles(shapes, weights)[0]
        length = max(float(np.linalg.norm(profile)), 1e-6)
        likeness = self.profiles @ profile / length
        pulls = np.vstack([self.coefficients * exprel(likeness), self.vote.slopes(likeness)])
        return ((pulls / length).astype(np.float32) @ self.profiles).reshape(-1, *self.means.shape)
