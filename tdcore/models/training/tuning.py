"""Choosing a setting on training data: a held-out part, and a smooth score for it."""

import numpy as np
from scipy.special import expit

from tdcore.arrays import Floats, Ints, Labels
from tdcore.models.training.holdout import hold_out

_FEWEST_HELD = 20
_SHARPNESS = 8.0


def tuning_split(
    codes: Ints, groups: Labels | None, most_kept: int, most_held: int
) -> tuple[Ints, Ints] | None:
    """Rows to fit on, sorted by class, and rows to score; None if too few can be spared."""
    rng = np.random.default_rng(0)
    mask = hold_out(codes, groups, 3, rng)
    if mask.sum() < _FEWEST_HELD:
        return None
    kept, held = rng.permutation(np.flatnonzero(~mask)), rng.permutation(np.flatnonzero(mask))
    kept = np.union1d(kept[:most_kept], kept[np.unique(codes[kept], return_index=True)[1]])
    return kept[np.argsort(codes[kept], kind="stable")], held[:most_held]


def held_out_loss(distances: Floats, codes: Ints) -> float:
    """A smoothed error rate for distances (n, classes): a narrow win counts as nearly half.

    Errors alone are too few to rank settings by, and a log loss is ruled by a few stray letters.
    """
    costs, letters = np.log(np.maximum(distances, 1e-12)), np.arange(len(codes))
    own = costs[letters, codes]
    costs[letters, codes] = np.inf
    margins = costs.min(axis=1) - own
    return float(expit(-_SHARPNESS * margins / max(float(np.median(np.abs(margins))), 1e-6)).mean())
