"""Dating rehearsed on held-out documents: how to blend the readings, and how wide the interval."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import softmax

from tdcore.analysis.paleography.date_models import (
    RIDGES,
    SHARPNESS,
    WIDTHS,
    PeriodModels,
    Trend,
)
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.shapes import Shapes, rows_by, sums_by
from tdcore.analysis.paleography.trials import Trials, at_size, draw_trials, trial_sizes
from tdcore.arrays import Floats, Ints
from tdcore.progress import Progress

COVERAGE = 0.8
PERIOD_READINGS = len(WIDTHS) * len(SHARPNESS)

_DRAWS = 3
_WITHIN_RANGE = np.linspace(0.1, 0.9, 5)


def _recipes() -> Floats:
    """Every mixture of one period reading with one trend, as weights (recipes, readings)."""
    readings = np.eye(PERIOD_READINGS + len(RIDGES))
    choices = product(readings[:PERIOD_READINGS], readings[PERIOD_READINGS:], np.linspace(0, 1, 5))
    return np.array([(1 - share) * periods + share * trend for periods, trend, share in choices])


_RECIPES = _recipes()


@dataclass(frozen=True, eq=False)
class DateModels:
    """The period models and the trend, fitted to the same documents."""

    periods: PeriodModels
    trend: Trend

    @classmethod
    def fit(cls, shapes: Shapes, dates: Floats, size: int) -> "DateModels":
        """Fit `size` letters to crops whose owners index `dates`."""
        return cls(PeriodModels.fit(shapes, dates, size), Trend.fit(shapes, dates, size))

    def support(self, shapes: Shapes, trials: Trials) -> Floats:
        """Each trial's mean support for each period, (trials, widths, periods)."""
        support = self.periods.support(shapes)
        return (trials.weights @ support.reshape(len(shapes), -1)).reshape(-1, *support.shape[1:])

    def read(self, shapes: Shapes, trials: Trials) -> tuple[Floats, Floats]:
        """Each trial's year by each reading, and that reading's variance: (trials, readings)."""
        votes = self.periods.votes(self.support(shapes, trials))
        votes = votes.reshape(len(votes), PERIOD_READINGS, -1)
        years = votes @ self.periods.years
        variances = (votes * (self.periods.years - years[..., None]) ** 2).sum(axis=-1)
        trend = self.trend.years(shapes, trials.weights)
        return np.hstack([years, trend]), np.hstack([variances, np.zeros_like(trend)])


def blended(years: Floats, variances: Floats, blends: Floats) -> tuple[Floats, Floats]:
    """Each trial's year under its blend of readings, and how much those readings are in doubt."""
    estimates = (years * blends).sum(axis=1)
    doubts = (blends * (variances + (years - estimates[:, None]) ** 2)).sum(axis=1)
    return estimates, np.sqrt(doubts)


def _blend(errors: Floats, documents: int) -> Floats:
    """Average the recipes by the Laplace likelihood of their summed errors (..., recipes).

    Many documents single out the best recipes, and few leave an even mixture. Each counts for
    half, since documents of one archive or workshop are not independent.
    """
    return softmax(-documents / 2 * np.log(errors + 1e-6), axis=-1) @ _RECIPES


def conformal_level(documents: int) -> float:
    """The quantile of held-out errors that a new document stays within four times in five.

    That is the error of rank 0.8 (n + 1), which Hazen's rule places half a rank lower.
    """
    return min(1.0, (COVERAGE * (documents + 1) - 0.5) / documents)


@dataclass(frozen=True, eq=False)
class Calibration:
    """At each trial size: `blends` of readings, and a half-interval `stretch * (doubt + floor)`.

    `estimates` and `reaches` are each reference document's own held-out year and half-interval,
    with a blend and a stretch that were chosen without it.
    """

    sizes: Ints
    blends: Floats
    floors: Floats
    stretches: Floats
    estimates: Floats
    reaches: Floats

    @classmethod
    def rehearse(cls, reference: Reference, folds: Ints, progress: Progress) -> "Calibration":
        """Date each fold of documents from the others. `folds` gives each crop's fold."""
        shapes, rng = reference.shapes, np.random.default_rng(0)
        sizes, results = trial_sizes(shapes.owners), []
        for fold, rows in rows_by(folds):
            progress(fold / (folds.max() + 1), "Dating held-out documents")
            models = DateModels.fit(shapes.take(folds != fold), reference.dates, reference.size)
            held = shapes.take(rows)
            trials = draw_trials(held, sizes, _DRAWS, rng)
            results.append((*models.read(held, trials), trials.owners, trials.levels))
        years, variances, owners, levels = map(np.concatenate, zip(*results, strict=True))
        fitted = [
            _calibrate(years[rows], variances[rows], owners[rows], reference.dates)
            for _, rows in rows_by(levels)
        ]
        blends, floors, stretches, estimates, reaches = zip(*fitted, strict=True)
        settings = np.array(blends), np.array(floors), np.array(stretches)
        return cls(sizes, *settings, estimates[-1], reaches[-1])

    def blend(self, count: int) -> Floats:
        """The weight of each reading for a query of `count` letters."""
        return np.array([at_size(count, self.sizes, column) for column in self.blends.T])

    def reach(self, count: int, doubt: float) -> float:
        """Half the interval for a query of `count` letters."""
        return at_size(count, self.sizes, self.stretches * (doubt + self.floors))


def _calibrate(
    years: Floats, variances: Floats, owners: Ints, dates: Floats
) -> tuple[Floats, float, float, Floats, Floats]:
    count, draws = len(dates), np.bincount(owners)
    misses = np.abs(years @ _RECIPES.T - dates.mean(axis=1)[owners, None])
    own = sums_by(owners, misses, count) / draws[:, None]
    blends_without = _blend(own.sum(axis=0) - own, count - 1)
    estimates, doubts = blended(years, variances, blends_without[owners])
    floor = max(float(np.median(doubts)), 1.0)
    # A document dated to a century may be from anywhere in it, and the interval must allow that.
    truths = dates[owners, :1] + np.ptp(dates, axis=1)[owners, None] * _WITHIN_RANGE
    ratios = np.abs(truths - estimates[:, None]) / (doubts + floor)[:, None]
    stretch = float(np.quantile(ratios, conformal_level(count), method="hazen"))
    first = np.unique(owners, return_index=True)[1]
    stretches_without = [
        np.quantile(ratios[owners != owner], conformal_level(count - 1), method="hazen")
        for owner in range(count)
    ]
    reaches = stretches_without * (doubts[first] + floor)
    return _blend(own.sum(axis=0), count), floor, stretch, estimates[first], reaches
