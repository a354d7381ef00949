"""Attribution rehearsed on the reference: with the true hand absent, and with it present."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import stdtrit

from tdcore.analysis.paleography.attribution.models import HandModels, leads
from tdcore.analysis.paleography.controls import tone_scores
from tdcore.analysis.paleography.features import Shapes, rows_by
from tdcore.analysis.paleography.reference import Reference
from tdcore.analysis.paleography.trials import at_size, draw_trials, prediction_spread, trial_sizes
from tdcore.arrays import Bools, Floats, Ints
from tdcore.progress import Progress

FALSE_MATCHES = 0.06
"""The share of absent hands that the bar for a match is set to let through."""
LEAST_HANDS = 3
"""With one held out there must still be a best hand and a rival, or no bar can be set."""
KEPT_OUT = 10

_DRAWS = 12
_ROUNDS = 4
_MANY_HANDS = 30


def _bar(strangers: Floats, hands: int) -> float:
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
class MatchBar:
    """The lead that a match needs at each trial size.

    `false_matches` is how often, at each size, an absent hand passed a bar set without it.
    `medians` is the lead of the typical absent hand.
    """

    sizes: Ints
    bars: Floats
    false_matches: Floats
    medians: Floats

    @classmethod
    def rehearse(
        cls, reference: Reference, by_hand: Shapes, folds: Ints, progress: Progress
    ) -> "MatchBar":
        """Put each fold of hands to the others, as strangers. `folds` gives each hand's fold."""
        sizes, hands = trial_sizes(reference.shapes.owners), len(folds)
        if hands - np.bincount(folds).max() < LEAST_HANDS - 1:
            return cls(sizes, np.full(len(sizes), np.inf), *np.zeros((2, len(sizes))))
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
        bars, passed = [], []
        for _, rows in rows_by(levels):
            bars.append(_bar(lead[rows], hands))
            over = [
                lead[rows[own]] > _bar(np.delete(lead[rows], own), hands - 1)
                for _, own in rows_by(fold_of[rows])
            ]
            passed.append(np.concatenate(over).mean())
        medians = [np.median(lead[rows]) for _, rows in rows_by(levels)]
        return cls(sizes, np.array(bars), np.array(passed), np.array(medians))

    @property
    def is_set(self) -> bool:
        """Whether the reference had hands enough to rehearse with."""
        return bool(np.isfinite(self.bars).all())

    def at(self, count: int) -> float:
        """The bar for a query of `count` letters."""
        return at_size(count, self.sizes, self.bars) if self.is_set else np.inf

    def rules_out(self, lead: float, count: int, shortfall: float) -> bool:
        """Whether a lead is nearer to a stranger's than to that of a true hand on a poor day.

        Such a hand falls `shortfall` below the bar; where that is not known, it just reaches it.
        """
        poor = self.at(count) - np.nan_to_num(shortfall)
        return bool(lead < min(poor, (poor + at_size(count, self.sizes, self.medians)) / 2))


def _whole_documents(reference: Reference, by_hand: Shapes) -> Iterator[Bools]:
    """Rounds that each hold out one document of every hand that has another."""
    documents = reference.twins[reference.shapes.owners]
    written = [np.unique(documents[rows]) for _, rows in rows_by(by_hand.owners)]
    for turn in range(_ROUNDS):
        held = [own[turn] for own in written if len(own) > max(turn, 1)]
        if held:
            yield np.isin(documents, held)


def _kept_out_letters(reference: Reference) -> Iterator[Bools]:
    """Rounds that each keep ten letters out of every document that can spare them."""
    rng, crops = np.random.default_rng(0), reference.corpus.fingerprints[reference.shapes.rows]
    ample = [rows for _, rows in rows_by(reference.shapes.owners) if len(rows) >= 2 * KEPT_OUT]
    for _ in range(_ROUNDS if ample else 0):
        held = np.concatenate([rng.permutation(rows)[:KEPT_OUT] for rows in ample])
        yield np.isin(crops, crops[held])


def validate_hands(
    reference: Reference, by_hand: Shapes, bar: MatchBar, progress: Progress
) -> dict[str, Any]:
    """How often the true hand comes first, and is named, beside chance and the tone control.

    Whole documents are held out where hands have several. Otherwise letters are kept out of each
    document, which tests naming the document and only stands in for naming a scribe.
    `shortfall` is how far below the bar a true hand falls one time in ten.
    """
    hands = int(by_hand.owners.max()) + 1
    rounds = [held for held in _whole_documents(reference, by_hand) if not held.all()]
    whole = sum(len(np.unique(reference.shapes.owners[held])) for held in rounds) >= 4
    rounds = rounds if whole else list(_kept_out_letters(reference))
    outcomes, counts, shortfalls = [], [], list[float]()
    for number, held in enumerate(rounds):
        progress(number / len(rounds), "Attributing held-out letters")
        models = HandModels.fit(by_hand.take(~held), reference.size, hands)
        # A query is one hand's share of one document.
        asked = replace(by_hand, owners=reference.shapes.owners * hands + by_hand.owners).take(held)
        trials = draw_trials(asked, np.array([len(asked)]), 1, np.random.default_rng(0))
        scores, strangers = models.judge(asked, trials)
        sizes, truth = np.diff(trials.weights.indptr), trials.owners % hands
        first = scores.argmax(axis=1) == truth
        margins = leads(scores, strangers) - [bar.at(size) for size in sizes]
        named = (margins > 0) & (scores.max(axis=1) > 0)
        shortfalls.extend(-margins[first] if bar.is_set else [])
        by_tone = np.full(len(truth), np.nan)
        if not np.isnan(reference.tones).any():
            tones = reference.tones
            fits = tone_scores(tones[~held], by_hand.owners[~held], tones[held], hands)
            by_tone = (trials.weights @ fits).argmax(axis=1) == truth
        outcomes.append(np.column_stack([first, first & named, ~first & named, by_tone]))
        counts.extend(sizes)
    rates = np.vstack(outcomes).mean(axis=0) if outcomes else np.full(4, np.nan)
    typical = int(np.median(counts)) if counts else KEPT_OUT
    names = ("right_first", "right_match", "wrong_match", "tone_first")
    return {
        "held_out": "documents" if whole else "letters",
        "hands": hands,
        "trials": len(counts),
        **dict(zip(names, rates.tolist(), strict=True)),
        "false_match": at_size(typical, bar.sizes, bar.false_matches),
        "chance": 1 / hands,
        "shortfall": float(np.quantile(shortfalls, 0.9)) if shortfalls else np.nan,
    }
