"""From passages to hands: the divisions of a book, and the count that its evidence bears."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from tdcore.analysis.paleography.codex.calibration import Calibration
from tdcore.analysis.paleography.codex.passages import Passages, Scale, cut_pages
from tdcore.analysis.paleography.codex.profiles import Profiles
from tdcore.analysis.paleography.features import rows_by
from tdcore.arrays import Bools, Ints
from tdcore.corpus.io.tables import IMAGE_NAME

MOST_HANDS = 24
_PRIOR_PAIRS = 3  # the usual distance between pages counts as this many of the book's own
_SIDE = re.compile(r"(.*\d)[\s._-]?(?:r|v|recto|verso)", re.IGNORECASE)
_WIDEST = 3.0  # and the book's own is believed up to this factor from the usual


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """For each count of hands: every passage's group, and the step between the two most alike.

    A step is in multiples of the limit. `count` is the largest whose steps all reach 1.
    """

    passages: Passages
    scale: Scale
    groups: dict[int, Ints]
    weakest: dict[int, float]

    @property
    def count(self) -> int:
        """The number of hands that the evidence supports."""
        return max(count for count, step in self.weakest.items() if step >= 1)

    def line_groups(self, count: int) -> Ints:
        """Each line's group among so many, or -1 for a line with no letters."""
        return np.append(self.groups[count], -1)[self.passages.of_line]

    def runner_up(self) -> int | None:
        """The count next to the best that the smaller change of the limit would make best."""
        best = self.count
        margins = {best - 1: self.weakest[best]} if best > 1 else {}
        if best + 1 in self.weakest:
            margins[best + 1] = 1 / max(self.weakest[best + 1], 1e-9)
        return min(margins, key=margins.__getitem__, default=None)


def _leaves(names: Sequence[str]) -> Ints:
    """A number for each page's leaf, or -1 where its name does not end as 12r and 12v do."""
    sides = [_SIDE.fullmatch(IMAGE_NAME.sub("", name)) for name in names]
    return np.asarray(
        pd.factorize(pd.Series([side and side[1] for side in sides], dtype=object))[0]
    )


def book_scale(profiles: Profiles, names: Sequence[str], calibration: Calibration) -> Scale:
    """How far this book's pages lie apart under one scribe.

    Scribes seldom change within a leaf, while its two sides differ as hair and flesh, and as left
    and right in the camera. Where the pages' `names` do not tell the leaves, the pages are
    paired in both possible ways, and the closer pairing is taken.
    """
    pages = Passages.of(profiles, np.zeros(len(profiles), int))
    steps, leaf = np.diag(pages.distances(), 1), _leaves(names)[pages.pages]
    one_leaf = (leaf[1:] == leaf[:-1]) & (leaf[1:] >= 0)
    pairings = [steps[one_leaf]] if one_leaf.sum() > 1 else [steps[::2], steps[1::2]]
    usual = calibration.page_distance
    own = min(
        (each for each in pairings if len(each) > 1), key=np.median, default=np.array([usual])
    )
    factor = float(np.clip(np.median(own) / usual, 1 / _WIDEST, _WIDEST))
    return Scale(usual * factor ** (len(own) / (len(own) + _PRIOR_PAIRS)), calibration.threshold)


def _first_groups(passages: Passages) -> Ints:
    if len(passages) <= MOST_HANDS:
        return np.arange(len(passages))
    distances = np.sqrt(np.maximum(squareform(passages.distances(), checks=False), 1e-9))
    return np.asarray(fcluster(linkage(distances, "ward"), MOST_HANDS, "maxclust"))


def _separation(
    passages: Passages, scale: Scale, ours: Bools, theirs: Bools
) -> tuple[float, float]:
    """Ward's cost of merging two groups, and the step between them if each is enough for a hand."""
    distance, step = passages.separation(ours, theirs, scale)
    enough = passages.is_enough(ours) and passages.is_enough(theirs)
    ward = distance / (1 / passages.counts[ours].sum() + 1 / passages.counts[theirs].sum())
    return float(ward), step if enough else 0.0


def _merged(passages: Passages, scale: Scale) -> Hierarchy:
    """Merge groups two at a time: in Ward's order, but last those that a step parts."""
    labels = _first_groups(passages)

    def separation(first: int, second: int) -> tuple[float, float]:
        return _separation(passages, scale, labels == first, labels == second)

    pairs = {pair: separation(*pair) for pair in combinations(np.unique(labels).tolist(), 2)}
    groups, weakest = {1: np.zeros(len(passages), int)}, {1: np.inf}
    while pairs:
        present, codes = np.unique(labels, return_inverse=True)
        groups[len(present)], weakest[len(present)] = codes, min(s for _, s in pairs.values())
        kept, gone = min(pairs, key=lambda pair: (max(pairs[pair][1], 1), pairs[pair][0]))
        labels = np.where(labels == gone, kept, labels)
        pairs = {
            pair: separation(*pair) if kept in pair else value
            for pair, value in pairs.items()
            if gone not in pair
        }
    return Hierarchy(passages, scale, groups, weakest)


def with_a_stint_apart(hierarchy: Hierarchy) -> Hierarchy | None:
    """One hand more, if some stint differs by a step from the rest of its hand and from all others.

    Merging never looks back, so a short stint may have been drawn into a hand by a few odd pages.
    """
    passages, scale, count = hierarchy.passages, hierarchy.scale, hierarchy.count
    labels = hierarchy.groups[count]
    stints = np.cumsum(np.diff(labels, prepend=labels[0]) != 0)

    def step(ours: Bools, theirs: Bools) -> float:
        return _separation(passages, scale, ours, theirs)[1]

    trials = []
    for stint, rows in rows_by(stints):
        own = stints == stint
        rest = (labels == labels[rows[0]]) & ~own
        if rest.any() and step(own, rest) >= 1:
            parted = np.where(own, count, labels)
            pairs = combinations(range(count + 1), 2)
            trials.append((min(step(parted == a, parted == b) for a, b in pairs), stint, parted))
    weakest, _, parted = max(trials, default=(0.0, 0, labels))
    if weakest < 1:
        return None
    return replace(
        hierarchy,
        groups=hierarchy.groups | {count + 1: parted},
        weakest=hierarchy.weakest | {count + 1: weakest},
    )


def build_hierarchy(profiles: Profiles, scale: Scale) -> Hierarchy:
    """The divisions of a book's passages among every count of hands."""
    hierarchy = _merged(cut_pages(profiles, scale), scale)
    while hierarchy.count < MOST_HANDS and (finer := with_a_stint_apart(hierarchy)):
        hierarchy = finer
    return hierarchy
