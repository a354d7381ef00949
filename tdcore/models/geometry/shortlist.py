"""Finding the references that are nearest to each query, by Euclidean distance."""

from itertools import pairwise

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.models.geometry.subspace import squared_lengths

_BATCH_VALUES = 4_000_000
_GROUP = 16


def smallest(values: Floats, count: int) -> Ints:
    """The columns (n, count) of each row's smallest values, in no order."""
    rows, columns = values.shape
    groups = columns // _GROUP
    if groups < 2 * count:
        return np.argpartition(values, count - 1, axis=1)[:, :count]
    # The smallest values lie in the groups with the smallest minima, which are quicker to find.
    minima = values[:, : groups * _GROUP].reshape(rows, _GROUP, groups).min(axis=1)
    members = smallest(minima, count)[:, None, :] + groups * np.arange(_GROUP)[:, None]
    leftover = np.tile(np.arange(groups * _GROUP, columns), (rows, 1))
    candidates = np.hstack([members.reshape(rows, -1), leftover])
    places = candidates + columns * np.arange(rows)[:, None]
    return np.take_along_axis(candidates, smallest(values.take(places), count), axis=1)


def class_spans(codes: Ints) -> list[slice]:
    """The rows of each class that occurs in sorted `codes`."""
    edges = [0, *(np.flatnonzero(np.diff(codes)) + 1), len(codes)]
    return [slice(start, stop) for start, stop in pairwise(edges)]


class Shortlister:
    """Ranks references (m, d), sorted by class, with one matrix product a batch."""

    def __init__(self, references: Floats, codes: Ints) -> None:
        self._keys = np.vstack([-2 * references.T, squared_lengths(references)])
        self._spans = class_spans(codes)

    def nearest(self, queries: Floats, count: int | None) -> Ints:
        """Distinct rows for each query: every class's nearest, then `count` more (None: all)."""
        total = self._keys.shape[1]
        if count is None or count + len(self._spans) >= total:
            return np.broadcast_to(np.arange(total), (len(queries), total))
        extended = np.pad(queries, ((0, 0), (0, 1)), constant_values=1)
        size = max(1, _BATCH_VALUES // total)
        chosen = []
        for start in range(0, len(queries), size):
            ranks = extended[start : start + size] @ self._keys
            firsts = np.stack([ranks[:, span].argmin(1) + span.start for span in self._spans], 1)
            np.put_along_axis(ranks, firsts, np.inf, axis=1)
            chosen.append(np.hstack([firsts, smallest(ranks, count)]))
        return np.concatenate(chosen)
