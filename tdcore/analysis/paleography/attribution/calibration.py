"""Judging a reference by its own hands: each is left out in turn, and put to the rest."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from tdcore.analysis.paleography.attribution import outcomes
from tdcore.analysis.paleography.attribution.models import HandModels, leads
from tdcore.analysis.paleography.attribution.outcomes import Judgement
from tdcore.analysis.paleography.features import Shapes, rows_by
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import (
    at_size,
    draw_trials,
    prediction_spread,
    trial_sizes,
    whole_query,
)
from tdcore.arrays import Floats, Ints
from tdcore.progress import Progress

FALSE_MATCHES = 0.06
"""The share of absent hands that the threshold for a match is set to let through."""
LEAST_HANDS = 3
"""With one held out there must still be a best hand and a rival, or no threshold can be set."""

_DRAWS = 12
_MANY_HANDS = 30


def _threshold(strangers: Floats, hands: int) -> float:
    """The lead that few strangers reach. A few hands cannot show a tail, so Student's t does."""
    seen = float(np.quantile(strangers, 1 - FALSE_MATCHES))
    if hands >= _MANY_HANDS:
        return seen
    # Only the upper half counts: strangers who come nowhere near say nothing of those who do.
    middle = float(np.median(strangers))
    above = strangers[strangers >= middle] - middle
    spread = prediction_spread(np.concatenate([above, -above]), hands)
    return max(seen, middle + float(stdtrit(max(hands - 1, 1), 1 - FALSE_MATCHES)) * spread)


@dataclass(frozen=True, eq=False)
class MatchThreshold:
    """The lead that a match needs at each trial size.

    In `false_matches` of the `trials` at each size, an absent hand passed one set without it.
    `medians` is the lead of the typical absent hand.
    """

    sizes: Ints
    thresholds: Floats
    false_matches: Ints
    trials: Ints
    medians: Floats

    @classmethod
    def fit(
        cls, reference: Reference, by_hand: Shapes, folds: Ints, progress: Progress
    ) -> MatchThreshold:
        """Put each fold of hands to the others, as strangers. `folds` gives each hand's fold."""
        sizes, hands = trial_sizes(reference.shapes.owners), len(folds)
        if hands - np.bincount(folds).max() < LEAST_HANDS - 1:
            none = np.zeros(len(sizes), int)
            return cls(sizes, np.full(len(sizes), np.inf), none, none, np.zeros(len(sizes)))
        rng, results = np.random.default_rng(0), []
        for fold, rows in rows_by(folds[by_hand.owners]):
            progress(fold / (folds.max() + 1), "Trying hands that the reference lacks")
            others = by_hand.take(folds[by_hand.owners] != fold)
            models, held = (
                HandModels.fit(others, reference.size, hands),
                reference.shapes.take(rows),
            )
            trials = draw_trials(held, sizes, _DRAWS, rng)
            lead = leads(*models.judge(held, trials))
            results.append((lead, trials.levels, np.full(len(lead), fold)))
        lead, levels, fold_of = map(np.concatenate, zip(*results, strict=True))
        thresholds, passed = [], []
        for _, rows in rows_by(levels):
            thresholds.append(_threshold(lead[rows], hands))
            over = [
                lead[rows[own]] > _threshold(np.delete(lead[rows], own), hands - 1)
                for _, own in rows_by(fold_of[rows])
            ]
            passed.append(np.concatenate(over).sum())
        medians = [np.median(lead[rows]) for _, rows in rows_by(levels)]
        return cls(
            sizes, np.array(thresholds), np.array(passed), np.bincount(levels), np.array(medians)
        )

    @property
    def is_set(self) -> bool:
        """Whether the reference had hands enough to set it."""
        return bool(np.isfinite(self.thresholds).all())

    def at(self, count: int) -> float:
        """The threshold for a query of `count` letters."""
        return at_size(count, self.sizes, self.thresholds) if self.is_set else np.inf

    def false_matches_at(self, count: int) -> tuple[int, int]:
        """The false matches, and the trials, at the size nearest to `count` letters."""
        level = np.abs(np.log(self.sizes / count)).argmin()
        return int(self.false_matches[level]), int(self.trials[level])

    def rules_out(self, lead: float, count: int, shortfall: float) -> bool:
        """Whether a lead is nearer to a stranger's than to that of a true hand on a poor day.

        Such a hand falls `shortfall` below the threshold; if that is unknown, it just reaches it.
        """
        poor = self.at(count) - np.nan_to_num(shortfall)
        return bool(lead < min(poor, (poor + at_size(count, self.sizes, self.medians)) / 2))


@dataclass(frozen=True, eq=False)
class ReferenceJudge:
    """Hands judged by each other. A true hand falls `shortfall` below a match one time in ten."""

    models: HandModels
    threshold: MatchThreshold
    shortfall: float = np.nan

    def refitted(self, by_hand: Shapes, counts: Ints) -> ReferenceJudge:
        """The same threshold, with hands that are learnt from these crops alone."""
        letters, hands = self.models.centroids.shape[:2]
        return replace(self, models=HandModels.fit(by_hand, letters, hands))

    def judge(self, query: Shapes, counts: Ints) -> Judgement:
        """Score each hand by how much better it fits than the letters' average forms do."""
        trial = self.models.judge(query, whole_query(query))
        scores, needed = trial[0][0], None
        first, rival = np.argsort(-scores, kind="stable")[:2].tolist()
        declined: str | None = outcomes.TOO_FEW_HANDS
        if self.threshold.is_set:
            needed = max(float(scores[first] - leads(*trial)[0]) + self.threshold.at(len(query)), 0)
            declined = None if scores[first] > needed else self._reason(*trial, len(query))

        def worth(crops: Shapes) -> Floats:
            return self.models.scores(crops)[:, first]

        return Judgement(scores, first, rival, declined, needed, worth)

    def _reason(self, scores: Floats, strangers: Floats, count: int) -> str:
        best, runner_up, third = -np.sort(-scores[0])[:3]
        clear_of_third = leads(scores, strangers, 2)[0] > self.threshold.at(count)
        if clear_of_third and best - runner_up < runner_up - max(third, 0):
            return outcomes.TWO_ALIKE
        ruled_out = self.threshold.rules_out(leads(scores, strangers)[0], count, self.shortfall)
        return outcomes.NONE_OF_THESE if ruled_out else outcomes.UNPROVEN
