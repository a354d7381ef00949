"""How far apart two hands are, letter by letter, where a letter's spread within one hand is 1."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tdcore.analysis.paleography.attribution.models import whiteners
from tdcore.analysis.paleography.features import SATURATION, Shapes, rows_by, sums_by
from tdcore.arrays import Floats, Ints
from tdcore.corpus.datasets.library import latin_library
from tdcore.models.geometry.subspace import squared_lengths

_DAMPING = 1.0
_PRIOR_CROPS = 3


@cache
def library_whiteners() -> Floats:
    """For each of the library's letters, the map (d, d) under which a hand's crops vary by 1."""
    within = latin_library().within().astype(np.float32)
    maps = whiteners(within, _DAMPING)
    return maps / np.sqrt((maps * (within @ maps)).sum(axis=(1, 2), keepdims=True))


@dataclass(frozen=True, eq=False)
class Profiles:
    """Hands as whitened `centroids` (letters, hands, d) of `counts` (letters, hands) crops.

    `spreads` is the variance of each hand's crops: 1 for the library's usual hand, less for a neat
    one, and more for a hasty one or a worn page.
    """

    centroids: Floats
    counts: Floats
    spreads: Floats

    @classmethod
    def of(cls, shapes: Shapes, counts: Ints, hands: int, maps: Floats) -> Profiles:
        """From shapes owned by `hands` hands. Each is the mean of `counts` crops, usually 1."""
        vectors = np.empty_like(shapes.vectors)
        for letter, rows in rows_by(shapes.letters):
            vectors[rows] = shapes.vectors[rows] @ maps[letter]
        cells, size = shapes.letters * hands + shapes.owners, len(maps) * hands
        totals = np.bincount(cells, counts, size).astype(float)
        means = sums_by(cells, vectors, size, counts / totals[cells])
        scatter = np.bincount(
            shapes.owners, counts * squared_lengths(vectors - means[cells]), hands
        )
        freedom = np.bincount(shapes.owners, 1 - counts / totals[cells], hands)
        spreads = (scatter + _PRIOR_CROPS) / (freedom + _PRIOR_CROPS)
        return cls(means.reshape(len(maps), hands, -1), totals.reshape(-1, hands), spreads)

    @property
    def noise(self) -> Floats:
        """The expected squared error of each centroid, (letters, hands)."""
        return self.spreads / np.maximum(self.counts, 1)

    def only(self, hand: int) -> Profiles:
        """One of the hands."""
        return Profiles(self.centroids[:, [hand]], self.counts[:, [hand]], self.spreads[[hand]])


def letter_distances(query: Profiles, hands: Profiles) -> tuple[Floats, Floats]:
    """One query's squared distance from each hand in each letter, and that letter's weight.

    Both are (letters, hands). The noise of the centroids is taken off, so that few letters do not
    look far; a distance can therefore be a little below 0. A hand's weights sum to 1, or to 0 if it
    shares no letter with the query. They level off as a letter is repeated.
    """
    distances = squared_lengths(hands.centroids - query.centroids) - hands.noise - query.noise
    both = query.counts * hands.counts
    weights = both / np.maximum(both / SATURATION + query.counts + hands.counts, 1)
    return distances, weights / np.maximum(weights.sum(axis=0), 1e-9)


def hand_distances(query: Profiles, hands: Profiles) -> Floats:
    """One query's distance from each hand; infinite where they share no letter."""
    distances, weights = letter_distances(query, hands)
    return np.where(weights.any(axis=0), (distances * weights).sum(axis=0), np.inf)


def effective_size(query: Profiles, hand: Profiles) -> int:
    """The letters on which a distance between two hands rests. The smaller side counts most."""
    shared = (query.counts > 0) & (hand.counts > 0)
    ours, theirs = query.counts[shared].sum(), hand.counts[shared].sum()
    return max(round(float(ours * theirs / max(float(ours + theirs), 1))), 1)
