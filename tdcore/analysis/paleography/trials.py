"""Trials: held-out documents put to a reference as queries, whole and in small samples."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tdcore.analysis.paleography.features import Shapes, crop_weights, rows_by
from tdcore.arrays import Floats, Ints

FOLDS = 10
LEAST_LETTERS = 5
"""A query with fewer usable letters than this gets no answer."""


@dataclass(frozen=True, eq=False)
class Trials:
    """Queries made of some crops. Each row of `weights` (trials, crops) sums to 1.

    `owners` says whose crops each trial has, and `levels` which of the sizes it was drawn at.
    """

    weights: csr_array
    owners: Ints
    levels: Ints


def query_weights(letters: Ints) -> Floats:
    """Each crop's share in the evidence of one query."""
    weights = crop_weights(letters, np.zeros_like(letters)).astype(float)
    return weights / weights.sum()


def whole_query(shapes: Shapes) -> Trials:
    """One trial, of all these crops."""
    return Trials(csr_array(query_weights(shapes.letters)[None]), *np.zeros((2, 1), int))


def trial_sizes(owners: Ints) -> Ints:
    """Sizes that double from the least allowed. The last, a typical document, stands for whole."""
    typical = max(int(np.median(np.unique(owners, return_counts=True)[1])), LEAST_LETTERS)
    doubled = LEAST_LETTERS * 2 ** np.arange(20)
    return np.append(doubled[doubled < 0.8 * typical], typical)


def draw_trials(shapes: Shapes, sizes: Ints, draws: int, rng: np.random.Generator) -> Trials:
    """For each owner, `draws` samples at each size but the last, and one trial of all its crops."""
    members, owners, levels = [], [], []
    for owner, rows in rows_by(shapes.owners):
        for level, size in enumerate(sizes):
            whole = level == len(sizes) - 1
            for _ in range(1 if whole else draws):
                members.append(rows if whole else rng.permutation(rows)[:size])
                owners.append(owner)
                levels.append(level)
    trial = np.repeat(np.arange(len(members)), [len(rows) for rows in members])
    crops = np.concatenate(members)
    weights = crop_weights(shapes.letters[crops], trial).astype(float)
    weights /= np.bincount(trial, weights)[trial]
    matrix = csr_array((weights, (trial, crops)), (len(members), len(shapes)))
    return Trials(matrix, np.array(owners), np.array(levels))


def deal_folds(groups: Ints, order: Floats, folds: int = FOLDS) -> Ints:
    """A fold for each owner, dealt in turn along `order`. Owners of one group stay together."""
    _, group = np.unique(groups, return_inverse=True)
    ranked = np.argsort(np.bincount(group, order) / np.bincount(group), kind="stable")
    return (np.argsort(ranked) % folds)[group]


def prediction_spread(values: Floats, owners: int) -> float:
    """The standard error of a new owner's value about the mean of these.

    The owners are the observations, however many samples were drawn from each.
    """
    return max(float(values.std()), 1e-6) * float(np.sqrt((owners + 1) / max(owners - 1, 1)))


def at_size(count: int, sizes: Ints, values: Floats) -> float:
    """Interpolate something measured at each trial size to a query of `count` letters."""
    return float(np.interp(np.log(count), np.log(sizes), values))
