"""Dealing letters into folds, a whole group at a time."""

import numpy as np

from tdcore.arrays import Bools, Ints, Labels


def assign_folds(codes: Ints, groups: Labels | None, n: int, rng: np.random.Generator) -> Ints:
    """A fold from 0 to n - 1 for each letter.

    Groups are shuffled, ordered by their class if they have only one, and dealt out in turn. So
    single letters are stratified, and documents are spread evenly by number.
    """
    members = np.arange(len(codes)) if groups is None else np.unique(groups, return_inverse=True)[1]
    count = members.max() + 1
    group_class = np.empty(count, int)
    group_class[members] = codes
    group_class[members[group_class[members] != codes]] = -1
    order = np.lexsort((rng.permutation(count), group_class))
    fold = np.empty(count, int)
    fold[order] = np.arange(count) % n
    return fold[members]


def hold_out(codes: Ints, groups: Labels | None, n: int, rng: np.random.Generator) -> Bools:
    """A mask over about one letter in n, which leaves every class something to train on.

    Groups stay whole unless there are so few that holding one out would cost too much.
    """
    held = assign_folds(codes, groups, n, rng) == 0
    if held.mean() > 2 / n:
        held = assign_folds(codes, None, n, rng) == 0
    return held & np.isin(codes, codes[~held])
