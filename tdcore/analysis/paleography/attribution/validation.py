"""A reference's own record: its documents, pages or letters are held out and attributed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from tdcore.analysis.paleography.attribution.background import LibraryJudge
from tdcore.analysis.paleography.attribution.outcomes import Judge
from tdcore.analysis.paleography.controls import tone_scores
from tdcore.analysis.paleography.features import rows_by
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import LEAST_LETTERS, query_weights
from tdcore.arrays import Bools, Floats, Ints
from tdcore.corpus.datasets.library import library_rows, row_counts
from tdcore.progress import Progress

KEPT_OUT = 10
"""Letters taken from each document, where no hand has a second document or page to spare."""

HeldOut = Literal["documents", "pages", "letters"]

_ROUNDS = 4


@dataclass(frozen=True)
class Validation:
    """Counts among `trials` with the true hand known, and `absent_trials` with it removed.

    `tone_first` is None without tones. `letters` is the size of the usual trial, and `shortfall`
    how far a true hand's score falls below a match one time in ten.
    """

    held_out: HeldOut
    hands: int
    trials: int
    right_first: int
    right_match: int
    wrong_match: int
    tone_first: int | None
    false_match: int
    absent_trials: int
    letters: int
    shortfall: float

    def record(self) -> dict[str, Any]:
        """The counts as rates, each beside the number of trials. NaN where there were none."""
        counts = ("right_first", "right_match", "wrong_match", "tone_first")
        return {
            "held_out": self.held_out,
            "hands": self.hands,
            "trials": self.trials,
            **{name: _rate(getattr(self, name), self.trials) for name in counts},
            "false_match": _rate(self.false_match, self.absent_trials),
            "absent_trials": self.absent_trials,
            "chance": 1 / self.hands,
            "shortfall": self.shortfall,
        }


def _rate(count: int | None, trials: int) -> float:
    return count / trials if trials and count is not None else np.nan


def _rounds(held_out: HeldOut, units: Ints, writers: Ints, crops: Bools) -> Iterator[Bools]:
    """Masks that each hold out one unit of every hand that has another, or else a few letters."""
    places = np.flatnonzero(crops)
    if held_out == "letters":
        rng = np.random.default_rng(0)
        ample = [places[own] for _, own in rows_by(units[crops]) if len(own) >= 2 * KEPT_OUT]
        for _ in range(_ROUNDS if ample else 0):
            held = np.concatenate([rng.permutation(own)[:KEPT_OUT] for own in ample])
            yield np.isin(np.arange(len(units)), held)
        return
    written = [np.unique(units[places[own]]) for _, own in rows_by(writers[crops])]
    for turn in range(_ROUNDS):
        if chosen := [own[turn] for own in written if len(own) > max(turn, 1)]:
            yield np.isin(units, chosen)


def validate(
    judge: Judge,
    reference: Reference,
    writers: Ints,
    held_out: HeldOut,
    hands: int,
    progress: Progress,
) -> Validation:
    """Attribute what is held out. The reference's shapes are owned by documents or pages.

    Only real crops are held out, not the library's centroids. Absent hands are tried here against
    the library; a reference that is judged by itself has tried them in setting its threshold.
    """
    units, tones = reference.shapes.owners, reference.tones
    by_hand = replace(reference.shapes, owners=writers)
    counts = row_counts(reference.corpus)[by_hand.rows]
    crops = ~library_rows(reference.corpus)[by_hand.rows]
    toned = not np.isnan(tones[crops]).any()
    rounds = list(_rounds(held_out, units, by_hand.owners, crops))
    results, sizes, shortfalls, absent = [], [], [], []
    for number, held in enumerate(rounds):
        progress(number / len(rounds), f"Attributing held-out {held_out}")
        fitted, asked = judge.refitted(by_hand.take(~held), counts[~held]), by_hand.take(held)
        by_tone: Floats = np.zeros((len(asked), 1))
        if toned:
            known, size = crops & ~held, by_hand.owners.max() + 1
            by_tone = tone_scores(tones[known], by_hand.owners[known], tones[held], size)
        for _, rows in rows_by(units[held]):
            query, ones, truth = asked.take(rows), np.ones(len(rows), int), asked.owners[rows[0]]
            if len(query) < LEAST_LETTERS:
                continue
            found = fitted.judge(query, ones)
            right, named = found.first == truth, found.declined is None
            tone = (query_weights(query.letters) @ by_tone[rows]).argmax() == truth
            results.append((right, right and named, named and not right, tone))
            sizes.append(len(query))
            if right and found.needed is not None:
                shortfalls.append(found.needed - found.scores[truth])
            if isinstance(fitted, LibraryJudge) and hands > 1:
                absent.append(fitted.without(truth).judge(query, ones).declined is None)
    first, right_match, wrong_match, tone_first = np.reshape(results, (-1, 4)).sum(axis=0).tolist()
    return Validation(
        held_out,
        hands,
        len(results),
        int(first),
        int(right_match),
        int(wrong_match),
        int(tone_first) if toned else None,
        sum(absent),
        len(absent),
        int(np.median(sizes)) if sizes else KEPT_OUT,
        float(np.quantile(shortfalls, 0.9)) if shortfalls else np.nan,
    )
