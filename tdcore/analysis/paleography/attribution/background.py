"""Judging a few hands, or only one, against the Latin library.

A few hands cannot show how near a stranger comes, nor how far a scribe strays. The library can:
`tools/fit_attribution.py` puts each of its pages to another page of the same book and to other
books, and keeps the distances and the thresholds that they give.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from tdcore.analysis.paleography.attribution import outcomes
from tdcore.analysis.paleography.attribution.distances import (
    Profiles,
    effective_size,
    hand_distances,
    letter_distances,
    library_whiteners,
)
from tdcore.analysis.paleography.attribution.outcomes import Judgement, Likeness
from tdcore.analysis.paleography.features import Shapes
from tdcore.analysis.paleography.trials import at_size, query_weights
from tdcore.arrays import Bools, Floats, Ints
from tdcore.models.geometry.subspace import squared_lengths
from tdcore.paths import assets_folder

TRIALS_FILE = assets_folder() / "data" / "attribution-trials.json"
COHORT = 5
"""A score of 0 is the mean fit of so many of the library's hands, those most like the query."""
RATIO_FLOOR = 0.05
"""Added to two distances before their ratio is taken, since the smaller may be 0."""

_PROBABLY_NOT, _VERY_UNLIKELY = 0.1, 0.03  # shares of a book's own pages that lie as far


@dataclass(frozen=True, eq=False)
class LibraryTrials:
    """What the library's pages showed at each effective size, which is the first axis of all.

    `own` and `other` hold each trial's distance to its own book and to the nearest other book.
    A match lies within `limit_alone` of a sole known hand, or within `limit` of one of several, and
    its rival is `ratio` times as far. `sure` is the distance that hardly any other scribe reached.
    A hand further than `foreign` from all the library's is of a script that it does not know.
    """

    sizes: Ints
    own: Floats
    other: Floats
    limit_alone: Floats
    limit: Floats
    ratio: Floats
    sure: Floats
    foreign: Floats

    def at(self, size: int, values: Floats) -> float:
        """One of the thresholds, for a comparison of this effective size."""
        return at_size(size, self.sizes, values)

    def likeness(self, distance: float, size: int, matches: bool, stands_out: bool) -> Likeness:
        """Where a distance falls among the trials of the nearest size, and its grade.

        A hand that `stands_out` from every rival is ruled out only by a very great distance.
        """
        level = np.abs(np.log(self.sizes / size)).argmin()
        own_as_far, trials = int((self.own[level] >= distance).sum()), self.own.shape[1]
        if matches:
            sure = distance < self.at(size, self.sure)
            grade = outcomes.VERY_LIKELY if sure else outcomes.PROBABLY
        elif own_as_far < _VERY_UNLIKELY * trials:
            grade = outcomes.VERY_UNLIKELY
        else:
            unlikely = own_as_far < _PROBABLY_NOT * trials and not stands_out
            grade = outcomes.PROBABLY_NOT if unlikely else outcomes.UNDECIDED
        other_as_near = int((self.other[level] <= distance).sum())
        return Likeness(distance, grade, trials, own_as_far, other_as_near)


@cache
def _stored() -> dict[str, Any]:
    return dict(json.loads(TRIALS_FILE.read_text(encoding="utf-8")))


@cache
def library_trials() -> LibraryTrials:
    """The trials that ship with the product."""
    return LibraryTrials(**{name: np.array(values) for name, values in _stored()["trials"].items()})


def library_record(hands: int) -> dict[str, int]:
    """Whole pages' `trials`, `right_match` and `false_match`, with so many known hands."""
    return dict(_stored()["record"]["several" if hands > 1 else "alone"])


@dataclass(frozen=True, eq=False)
class LibraryJudge:
    """Hands in the library's space. Only `candidates` can match; the `background` are rivals."""

    profiles: Profiles
    candidates: Bools
    background: Bools

    @classmethod
    def fit(
        cls, by_hand: Shapes, counts: Ints, candidates: Bools, background: Bools
    ) -> LibraryJudge:
        """Fit to the hands that have shapes. A library book that is a known hand too is dropped.

        It would otherwise be that hand's nearest rival, and stand in the way of every match.
        """
        profiles = Profiles.of(by_hand, counts, len(candidates), library_whiteners())
        present, trials = profiles.counts.any(axis=0), library_trials()
        for hand in np.flatnonzero(present & ~background).tolist():
            own = profiles.only(hand)
            limit = trials.at(effective_size(own, own) * 2, trials.limit_alone)
            present &= ~background | (hand_distances(own, profiles) > limit)
        return cls(profiles, candidates & present, background & present)

    def refitted(self, by_hand: Shapes, counts: Ints) -> LibraryJudge:
        """The same hands, learnt from these shapes alone."""
        profiles = Profiles.of(by_hand, counts, len(self.candidates), library_whiteners())
        return replace(self, profiles=profiles, candidates=self.candidates & profiles.counts.any(0))

    def without(self, hand: int) -> LibraryJudge:
        """As if this hand were not known."""
        return replace(self, candidates=self.candidates & (np.arange(len(self.candidates)) != hand))

    @property
    def knows_the_script(self) -> bool:
        """Whether the usual known hand is as near to the library's as those are to each other."""
        trials, known = (
            library_trials(),
            np.flatnonzero(~self.background & self.candidates).tolist(),
        )
        excess = [
            hand_distances(own, self.profiles)[self.background].min()
            - trials.at(effective_size(own, own) * 2, trials.foreign)
            for own in map(self.profiles.only, known)
        ]
        return bool(excess) and bool(np.median(excess) < 0)

    def judge(self, query: Shapes, counts: Ints) -> Judgement:
        """Score each hand by how much nearer it is than the library's nearest, letter by letter."""
        asked = Profiles.of(replace(query, owners=0 * query.owners), counts, 1, library_whiteners())
        distances, weights = letter_distances(asked, self.profiles)
        cohort = self._cohort(hand_distances(asked, self.profiles))
        usual = (cohort * distances).sum(axis=1)
        scores = ((usual[:, None] - distances) * weights).sum(axis=0)
        scores[~weights.any(axis=0)] = scores.min() - 1
        scores[~self.candidates & ~self.background] = -np.inf
        first = int(np.where(self.candidates, scores, -np.inf).argmax())
        rival = int(np.where(np.arange(len(scores)) == first, -np.inf, scores).argmax())

        trials, size = library_trials(), effective_size(asked, self.profiles.only(first))
        zero = float(usual @ weights[:, first])
        distance, rivals = zero - scores[first], zero - scores[rival]
        limit = trials.at(size, trials.limit if self.candidates.sum() > 1 else trials.limit_alone)
        clear = (rivals + RATIO_FLOOR) / trials.at(size, trials.ratio) - RATIO_FLOOR
        allowed = min(limit, clear, rivals)
        likeness = trials.likeness(float(distance), size, distance < allowed, distance < clear)
        declined = None
        if distance >= allowed:
            declined = outcomes.NONE_OF_THESE
            if likeness.grade == outcomes.UNDECIDED:
                both = self.candidates[rival] and max(distance, rivals) < limit
                declined = outcomes.TWO_ALIKE if both else outcomes.UNPROVEN
        shares = np.bincount(query.letters, query_weights(query.letters), len(usual))
        signs = cohort - (np.arange(len(scores)) == first)
        worth = self._worth(signs * (weights[:, first] / np.maximum(shares, 1e-9))[:, None])
        return Judgement(scores, first, rival, declined, float(zero - allowed), worth, likeness)

    def _cohort(self, distances: Floats) -> Floats:
        """Weights (letters, hands) of the nearest in the background; of all, if those lack one."""
        nearest = np.argsort(np.where(self.background, distances, np.inf))[:COHORT]
        weights = 1e-6 * self.background
        weights[nearest] = 1
        weights = weights * (self.profiles.counts > 0)
        return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)

    def _worth(self, signs: Floats) -> Callable[[Shapes], Floats]:
        """A crop's distances summed with `signs` (letters, hands), which is linear in the crop.

        Each letter's signs sum to 0, so the crop's own length cancels.
        """
        centroids = self.profiles.centroids
        offsets = (signs * (squared_lengths(centroids) - self.profiles.noise)).sum(axis=1)
        slopes = -2 * (library_whiteners() @ (signs[:, None] @ centroids).swapaxes(1, 2))[..., 0]
        return lambda crops: offsets[crops.letters] + (crops.vectors * slopes[crops.letters]).sum(1)
