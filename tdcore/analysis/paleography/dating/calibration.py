"""Cross-validation of dating: how to blend the readings, and how wide the interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from tdcore.analysis.paleography.dating.models import FLATTENINGS, YearModel, kinship
from tdcore.arrays import Bools, Floats, Ints

COVERAGE = 0.8

_RECIPES = np.array(
    [
        [*(1 - share) * one, share]
        for one in np.eye(len(FLATTENINGS))
        for share in (0, 0.3, 0.6, 0.9)
    ]
)
_WITHIN_RANGE = np.linspace(0.2, 0.8, 5)
"""Where in its range a document may be from. The ends are left out, since a book from late in a
century also looks late: counting them gave too wide intervals when exact dates were coarsened."""
_KNOTS, _NEIGHBOURS, _POOLED = 30, 6.0, 5.0


def conformal_level(documents: Floats) -> Floats:
    """The quantile of held-out errors that a new document stays within four times in five.

    That is the error of rank 0.8 (n + 1), placed half a rank lower as by Hazen's rule.
    """
    return np.minimum((COVERAGE * (documents + 1) - 0.5) / documents, 0.999)


def _spreads(shares: Floats, years: Floats) -> tuple[Floats, Floats]:
    """Each vote's mean year, and its mean distance from that."""
    means = shares @ years
    return means, (shares * np.abs(years - means[:, None])).sum(axis=1)


def _blend(years: Floats, truths: Floats, weights: Floats) -> Floats:
    """The recipes, averaged by their errors given trials' `years` by each reading.

    Many documents single out the best recipes, and few leave an even mixture. The logarithm stops
    a document that every recipe misdates by centuries from deciding for the rest.
    """
    misses = np.abs((years @ _RECIPES.T)[..., None] - truths[:, None]).mean(axis=2)
    return softmax(-4 * weights @ np.log(misses + 2 * misses.mean() + 1e-6)) @ _RECIPES


@dataclass(frozen=True, eq=False)
class Calibration:
    """What held-out trials of one size showed. `owners` gives each trial's document.

    Each side of an interval is a stretch times a scale, which adds three things: the spread of the
    vote, the `errors` made on the documents that the query resembles, and a `floor`.
    `ratios` (trials, dates within a range) are the trials' errors over their scales.
    """

    model: YearModel
    blend: Floats
    errors: Floats
    floor: float
    owners: Ints
    ratios: Floats

    @classmethod
    def fit(
        cls, model: YearModel, likeness: Floats, without: Bools, owners: Ints, dates: Floats
    ) -> Calibration:
        """Fit to trials' likeness to each document, and the documents that each must not see."""
        middles, each = dates.mean(axis=1), 1 / np.bincount(owners)[owners]
        readings = model.readings(likeness, without)
        crowding = np.exp(-0.5 * ((middles[:, None] - middles) / (0.3 * middles.std())) ** 2)
        rarity = crowding.sum(axis=1) ** -0.5
        # A document dated to a century may be from anywhere in it. The interval must allow that.
        truths = dates[owners, :1] + np.ptp(dates, axis=1)[owners, None] * _WITHIN_RANGE
        blend = _blend(readings @ model.years, truths, each * rarity[owners] / rarity.mean())
        years, spreads = _spreads(blend @ readings, model.years)
        misses = truths - years[:, None]
        errors = np.bincount(owners, each * np.abs(misses).mean(axis=1)).astype(float)
        floor = max(float(np.median(spreads)) / 4, 1.0)
        scales = spreads + kinship(likeness, without) @ errors + floor
        ratios = np.abs(misses) / scales[:, None]
        return cls(model, blend, errors, floor, owners, ratios)

    def shares(self, likeness: Floats, without: Bools | None = None) -> Floats:
        """Each query's blended share of the vote for each year."""
        return self.blend @ self.model.readings(likeness, without)

    def intervals(self, likeness: Floats, without: Bools | None = None) -> Floats:
        """Each query's (year, low, high), without the documents marked for it."""
        years, spreads = _spreads(self.shares(likeness, without), self.model.years)
        scales = spreads + kinship(likeness, without) @ self.errors + self.floor
        seen = np.ones(likeness.shape, bool) if without is None else ~without
        ends = [self._ends(*query) for query in zip(years, scales, seen, strict=True)]
        return np.column_stack([years, ends])

    def _ends(self, year: float, scale: float, seen: Bools) -> Floats:
        """The furthest years from which documents have strayed this far in four cases out of five.

        Each year is judged by the documents dated nearest to it, so that the interval holds for
        a period with few of them as it does for a crowded one.
        """
        knots, ratios, owners, weights = self._by_period
        weights = weights * seen
        documents = weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1)
        below = weights[:, owners].cumsum(axis=1)
        passed = below >= conformal_level(documents)[:, None] * below[:, -1:]
        stretches = ratios[passed.argmax(axis=1)]
        steps = np.linspace(stretches.min(), stretches.max(), 50)
        candidates = year + np.outer([-scale, scale], steps)
        allowed = steps <= np.interp(candidates, knots, stretches) + 1e-9
        return year + (allowed * steps).max(axis=1) * [-scale, scale]

    @cached_property
    def _by_period(self) -> tuple[Floats, Floats, Ints, Floats]:
        """Some years; the sorted ratios, with their documents; each document's weight by year."""
        order = np.argsort(self.ratios, axis=None)
        middles = (self.model.ranges @ self.model.years).round(3)
        knots = np.unique(np.quantile(middles, np.linspace(0, 1, _KNOTS), method="nearest"))
        ordered = np.sort(middles)

        def rank(years: Floats) -> Floats:
            return (ordered.searchsorted(years) + ordered.searchsorted(years, "right")) / 2

        gaps = rank(knots)[:, None] - rank(middles)
        weights = np.exp(-0.5 * (gaps / _NEIGHBOURS) ** 2) + _POOLED / len(middles)
        owners = self.owners[order // self.ratios.shape[1]]
        return knots, self.ratios.ravel()[order], owners, weights
