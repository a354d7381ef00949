"""From a query's likeness to each dated document, to a share of the vote for each year."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from tdcore.arrays import Bools, Floats

YEARS = 240
WIDTHS = (0.1, 0.3, 0.9)
"""A document supports the years around its date at these scales, in standard deviations of the
reference's dates."""
FLATTENINGS = np.array([0.2, 0.35, 0.5])
"""Powers of the density of dates by which support is divided, so that a crowded period does not
win by numbers. Held-out documents choose among them."""

SHARPNESS, KINSHIP = 24.0, 25.0
"""How decisively the best supported years, and the likest documents, win their votes."""

_GAIN, _RIDGE = 0.5, 0.1
_LEVEL = 4.0  # a constant in the kernel leaves the mean support free
_PATH, _PATH_WEIGHTS = np.polynomial.legendre.leggauss(48)


def kernel(likeness: Floats) -> Floats:
    """From 0 for no likeness to 1 for a perfect one. Close likeness counts for a little more."""
    return np.expm1(_GAIN * likeness.astype(float)) / np.expm1(_GAIN)


def year_shares(dates: Floats, years: Floats) -> Floats:
    """The share (documents, years) of each range (from, to) that is nearest to each year."""
    half = (years[1] - years[0]) / 2
    ends = np.minimum(dates[:, 1:] + 0.5, years + half) - np.maximum(
        dates[:, :1] - 0.5, years - half
    )
    overlaps = np.maximum(ends, 0)
    return overlaps / overlaps.sum(axis=1, keepdims=True)


def kinship(likeness: Floats, without: Bools | None = None) -> Floats:
    """Weights (queries, documents) that sum to 1 over the documents most like each query."""
    return softmax(KINSHIP * np.where(False if without is None else without, -9, likeness), axis=1)


@dataclass(frozen=True, eq=False)
class YearModel:
    """Several readings, each of which shares a vote among some evenly spaced `years`.

    For each flattening, a kernel ridge regression turns likeness into support for each year, by
    `coefficients` (documents, flattenings, years). `inverse` is that of the regularised kernel,
    from which the regression without any few documents follows in closed form. In the last
    reading the likest documents vote for their own `ranges` (documents, years).
    """

    years: Floats
    ranges: Floats
    inverse: Floats
    coefficients: Floats

    @classmethod
    def fit(cls, likeness: Floats, dates: Floats) -> YearModel:
        """Fit to documents' likeness to each other, and their dates (from, to)."""
        years = np.linspace(dates.min(), dates.max(), YEARS)
        ranges, spread = year_shares(dates, years), dates.mean(axis=1).std()
        targets = np.zeros((len(dates), len(FLATTENINGS), YEARS))
        for width in WIDTHS:
            near = ranges @ np.exp(-0.5 * ((years[:, None] - years) / (width * spread)) ** 2)
            density = near.sum(axis=0) + 1
            targets += near[:, None] * (density / density.mean()) ** -FLATTENINGS[:, None]
        inverse = np.linalg.inv(kernel(likeness) + _LEVEL + _RIDGE * np.eye(len(dates)))
        return cls(years, ranges, inverse, np.tensordot(inverse, targets / len(WIDTHS), axes=1))

    def support(self, likeness: Floats, without: Bools | None = None) -> Floats:
        """Support (queries, flattenings, years), without the documents marked for each query."""
        weights = kernel(likeness) + _LEVEL
        if without is not None:
            pulls = weights @ self.inverse
            for own, pull, marked in zip(weights, pulls, without, strict=True):
                absent = np.flatnonzero(marked)
                own[absent] -= np.linalg.solve(self.inverse[np.ix_(absent, absent)], pull[absent])
        return np.tensordot(weights, self.coefficients, axes=1)

    def readings(self, likeness: Floats, without: Bools | None = None) -> Floats:
        """Each year's share (queries, readings, years). A date is the mean year under these."""
        regressions = softmax(SHARPNESS * self.support(likeness, without), axis=2)
        return np.hstack([regressions, (kinship(likeness, without) @ self.ranges)[:, None]])

    def slopes(self, likeness: Floats, blend: Floats) -> tuple[float, Floats]:
        """The year on no evidence, and the years added by each unit of likeness to a document.

        The gradient is averaged along the straight path from no likeness to the query's, so that
        slope times likeness is exactly the distance travelled (Aumann and Shapley, 1974).
        """
        path = np.outer(np.append(0, (_PATH + 1) / 2), likeness)
        shares = self.readings(path)
        means = shares @ self.years
        moves = (blend[:, None] * shares * (self.years - means[..., None]))[:, :-1]
        pulls = np.tensordot(moves, self.coefficients, axes=([1, 2], [1, 2]))
        rates = SHARPNESS * pulls * _GAIN * np.exp(_GAIN * path) / np.expm1(_GAIN)
        rates += blend[-1] * KINSHIP * kinship(path) * (self.ranges @ self.years - means[:, -1:])
        return float(means[0] @ blend), _PATH_WEIGHTS / 2 @ rates[1:]
