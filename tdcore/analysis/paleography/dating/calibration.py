"""Dating rehearsed on held-out documents: how to blend the readings, and how wide the interval."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from tdcore.analysis.paleography.dating.models import (
    DOCUMENT_SHARPNESS,
    PERIOD_SHARPNESS,
    RIDGES,
    WIDTHS,
    DocumentModels,
    PeriodModels,
)
from tdcore.analysis.paleography.features import Shapes, rows_by, sums_by
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import Trials, at_size, draw_trials, trial_sizes
from tdcore.arrays import Bools, Floats, Ints
from tdcore.progress import Progress

COVERAGE = 0.8
PERIOD_READINGS = len(WIDTHS) * len(PERIOD_SHARPNESS)

_DRAWS = 3
_WITHIN_RANGE = np.linspace(0.1, 0.9, 5)


def _recipes() -> Floats:
    """Every mixture, in quarters, of one reading of each kind, as weights (recipes, readings)."""
    ends = np.cumsum([PERIOD_READINGS, len(RIDGES), len(DOCUMENT_SHARPNESS)])
    trios = np.array(list(product(*np.split(np.eye(ends[-1]), ends[:-1]))))
    quarters = np.array([shares for shares in product(range(5), repeat=3) if sum(shares) == 4])
    return (quarters / 4 @ trios).reshape(-1, ends[-1])


_RECIPES = _recipes()


class Readings(NamedTuple):
    """Each trial's `years` by each reading, and their `variances`: (trials, readings).

    `kin` (trials, documents) sums to 1 over the reference's documents that the trial resembles.
    """

    years: Floats
    variances: Floats
    kin: Floats

    def blended(self, blends: Floats) -> tuple[Floats, Floats]:
        """Each trial's year under its blend, and how much the blended readings are in doubt."""
        estimates = (self.years * blends).sum(axis=1)
        doubts = (blends * (self.variances + (self.years - estimates[:, None]) ** 2)).sum(axis=1)
        return estimates, np.sqrt(doubts)


@dataclass(frozen=True, eq=False)
class DateModels:
    """The models of periods and of documents. `present` marks the documents that they have seen."""

    periods: PeriodModels
    documents: DocumentModels
    present: Bools

    @classmethod
    def fit(cls, shapes: Shapes, dates: Floats, size: int) -> "DateModels":
        """Fit `size` letters to crops whose owners index `dates`."""
        return cls(
            PeriodModels.fit(shapes, dates, size),
            DocumentModels.fit(shapes, dates, size),
            np.bincount(shapes.owners, minlength=len(dates)) > 0,
        )

    def support(self, shapes: Shapes, trials: Trials) -> Floats:
        """Each trial's mean support for each period, (trials, widths, periods)."""
        support = self.periods.support(shapes)
        return (trials.weights @ support.reshape(len(shapes), -1)).reshape(-1, *support.shape[1:])

    def read(self, shapes: Shapes, trials: Trials) -> Readings:
        """Each trial, read in every way."""
        likeness = self.documents.likeness(shapes, trials.weights)
        kin = np.zeros((len(likeness), len(self.present)), np.float32)
        kin[:, self.present] = self.documents.vote.shares(likeness)[:, 0]
        ways = self.periods.vote.read(self.support(shapes, trials)), self.documents.read(likeness)
        years, variances = map(np.hstack, zip(*ways, strict=True))
        return Readings(years, variances, kin)


def conformal_level(documents: int) -> float:
    """The quantile of held-out errors that a new document stays within four times in five.

    That is the error of rank 0.8 (n + 1), which Hazen's rule places half a rank lower.
    """
    return min(1.0, (COVERAGE * (documents + 1) - 0.5) / documents)


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """The held-out trials of one size. `owners`, `estimates` and `scales` have a row for each.

    A half-interval is `stretch` times a scale, which adds three things: the doubt among a trial's
    readings, the `errors` made on the documents that it resembles, and a `floor`. `ratios` are
    errors over scales. A trial's estimate comes from a `blend` chosen without its document.
    """

    blend: Floats
    errors: Floats
    floor: float
    owners: Ints
    estimates: Floats
    scales: Floats
    ratios: Floats

    @classmethod
    def of(cls, readings: Readings, owners: Ints, dates: Floats) -> "Rehearsal":
        """From the readings of trials whose owners index `dates`."""
        middles, each = dates.mean(axis=1)[owners], 1 / np.bincount(owners)[owners]
        misses = np.abs(readings.years @ _RECIPES.T - middles[:, None])
        misses = sums_by(owners, misses, len(dates), each)
        # Many documents single out the best recipes, and few leave an even mixture. The logarithm
        # stops a document that every recipe misdates by centuries from deciding for the rest.
        merits = -4 * np.log(misses + 2 * np.median(misses) + 1e-6)
        blends_without = softmax(merits.sum(axis=0) - merits, axis=1) @ _RECIPES
        estimates, doubts = readings.blended(blends_without[owners])
        errors = np.bincount(owners, each * np.abs(estimates - middles)).astype(float)
        floor = max(float(np.median(doubts)) / 2, 1.0)
        scales = doubts + readings.kin @ errors + floor
        # A document dated to a century may be from anywhere in it. The interval must allow that.
        truths = dates[owners, :1] + np.ptp(dates, axis=1)[owners, None] * _WITHIN_RANGE
        ratios = np.abs(truths - estimates[:, None]) / scales[:, None]
        blend = softmax(merits.sum(axis=0)) @ _RECIPES
        return cls(blend, errors, floor, owners, estimates, scales, ratios)

    def stretch(self, without: int = -1) -> float:
        """The conformal quantile of the ratios, less those of one document."""
        level = conformal_level(len(self.errors) - (without >= 0))
        return float(np.quantile(self.ratios[self.owners != without], level, method="hazen"))


@dataclass(frozen=True, eq=False)
class Calibration:
    """A rehearsal at each trial size. The last has each document once, whole."""

    sizes: Ints
    rehearsals: list[Rehearsal]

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
        *readings, owners, levels = map(np.concatenate, zip(*results, strict=True))
        rehearsals = [
            Rehearsal.of(Readings(*(one[rows] for one in readings)), owners[rows], reference.dates)
            for _, rows in rows_by(levels)
        ]
        return cls(sizes, rehearsals)

    @cached_property
    def held_out(self) -> tuple[Floats, Floats]:
        """Each document's year and half-interval, by a blend and a stretch chosen without it."""
        whole = self.rehearsals[-1]
        order = np.argsort(whole.owners)
        stretches = np.array([whole.stretch(without=owner) for owner in range(len(order))])
        return whole.estimates[order], stretches * whole.scales[order]

    def blend(self, count: int) -> Floats:
        """The weight of each reading for a query of `count` letters."""
        blends = np.array([rehearsal.blend for rehearsal in self.rehearsals])
        return np.array([at_size(count, self.sizes, column) for column in blends.T])

    def reach(self, count: int, doubt: float, kin: Floats) -> float:
        """Half the interval for a query of `count` letters."""
        reaches = [
            one.stretch() * (doubt + kin @ one.errors + one.floor) for one in self.rehearsals
        ]
        return at_size(count, self.sizes, np.array(reaches))
