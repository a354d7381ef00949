"""Two readings of a date: tangent models of each letter by period, and a trend over documents."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import exprel, softmax

from tdcore.analysis.paleography.shapes import (
    Shapes,
    crop_weights,
    document_profiles,
    letter_means,
    rows_by,
    whitener,
)
from tdcore.arrays import Floats
from tdcore.imaging.strokes import unit_rows
from tdcore.models.subspace import squared_lengths

DIMENSIONS = 80
PERIODS = 12
WIDTHS = (0.9, 1.8)
"""Widths of a period, in units of the dates' spread over the cube root of their number."""
SHARPNESS = np.geomspace(12, 400, 8)
"""How decisively the period that fits best wins. Held-out documents choose among these."""
RIDGES = (0.03, 0.5)

_DAMPING = 2.0
_PRIOR_SPREAD, _PRIOR_MEAN = 24.0, 2.0
_PATH, _PATH_WEIGHTS = np.polynomial.legendre.leggauss(64)


def memberships(dates: Floats, years: Floats, width: float) -> Floats:
    """How far each document (from, to) belongs to the period around each year, (years, dates).

    A document dated to a range belongs more thinly to more periods.
    """
    middles = dates.mean(axis=1)
    nominal = max(width * middles.std() / np.cbrt(len(dates)), 0.5)
    spread = np.hypot(nominal, np.ptp(dates, axis=1) / np.sqrt(12))
    weights = np.exp(-0.5 * ((years[:, None] - middles) / spread) ** 2) / spread
    return weights / np.maximum(weights.max(axis=1, keepdims=True), 1e-300)


@dataclass(frozen=True, eq=False)
class PeriodModels:
    """A centroid and damped tangents for each letter in each of some overlapping periods.

    The tangents are held as a whitener, which discounts a direction by how much the period's own
    letters vary along it. Arrays are (letters, widths * PERIODS, ...).
    """

    years: Floats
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
            overall = (residuals.T * weights[rows]) @ residuals / weights[rows].sum()
            ridge = _DAMPING * float(overall.diagonal().mean())
            for period, weighed in enumerate(belongs[:, owners[rows]] * weights[rows]):
                inside, shares = residuals[weighed > 0], weighed[weighed > 0]
                offset = shares @ inside / (shares.sum() + _PRIOR_MEAN)
                spread = (inside - offset) * np.sqrt(shares)[:, None]
                scatter = spread.T @ spread + _PRIOR_SPREAD * overall
                centroids[letter, period] += offset
                whiteners[letter, period] = whitener(
                    scatter / (shares.sum() + _PRIOR_SPREAD), ridge
                )
        volumes = -2 * np.log(np.diagonal(whiteners, axis1=2, axis2=3)).mean(axis=2)
        return cls(years, centroids, whiteners, volumes)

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

    def votes(self, support: Floats) -> Floats:
        """Each period's share of the vote, (..., widths, sharpness, PERIODS), for mean support."""
        return softmax(support[..., None, :] * SHARPNESS[:, None], axis=-1)

    def slopes(self, support: Floats) -> Floats:
        """Years for each unit of a period's support, (widths, sharpness, PERIODS).

        The gradient is averaged along the straight path from no evidence to `support`, so that
        slope times support is exactly the distance travelled (Aumann and Shapley, 1974).
        """
        root = (_PATH + 1) / 2  # nodes crowd towards zero, where the vote changes fastest
        votes = self.votes(root[:, None, None] ** 2 * support)
        gradients = SHARPNESS[:, None] * votes * (self.years - (votes @ self.years)[..., None])
        return np.tensordot(_PATH_WEIGHTS * root, gradients, axes=1)


@dataclass(frozen=True, eq=False)
class Trend:
    """Kernel ridge regression of the date on documents' profiles.

    A profile lists how each of a document's letters departs from that letter's mean.
    """

    means: Floats
    profiles: Floats
    coefficients: Floats
    origins: Floats

    @classmethod
    def fit(cls, shapes: Shapes, dates: Floats, size: int) -> "Trend":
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
        return cls(means, profiles, coefficients, middles.mean() + level * coefficients.sum(axis=1))

    def _profiles(self, shapes: Shapes, weights: csr_array) -> Floats:
        profiles = np.zeros((weights.shape[0], *self.means.shape), np.float32)
        columns = weights.tocsc()
        for letter, rows in rows_by(shapes.letters):
            profiles[:, letter] = columns[:, rows] @ (shapes.vectors[rows] - self.means[letter])
        return profiles.reshape(len(profiles), -1)

    def likeness(self, shapes: Shapes, weights: csr_array) -> Floats:
        """The cosine (trials, documents) between each trial's profile and each document's."""
        return unit_rows(self._profiles(shapes, weights)) @ self.profiles.T

    def years(self, shapes: Shapes, weights: csr_array) -> Floats:
        """Dates (trials, ridges) for trials that weigh the crops by `weights` (trials, n)."""
        return self.origins + np.expm1(self.likeness(shapes, weights)) @ self.coefficients.T

    def slopes(self, shapes: Shapes, weights: csr_array) -> Floats:
        """For one trial, years for each unit of a letter's departure, (ridges, letters, d)."""
        profile = self._profiles(shapes, weights)[0]
        length = max(float(np.linalg.norm(profile)), 1e-6)
        pulls = self.coefficients * exprel(self.profiles @ profile / length) / length
        return (pulls.astype(np.float32) @ self.profiles).reshape(len(RIDGES), *self.means.shape)
