"""Passages, which are runs of lines within a page, and the test of whether two sets differ in hand.

Distances are squared, and built from products of different lines only, so the noise of single
letters adds nothing to them on average. What is left under one scribe is the variation of pages.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdcore.analysis.paleography.codex.profiles import Profiles
from tdcore.analysis.paleography.features import rows_by, sums_by
from tdcore.arrays import Bools, Floats, Ints
from tdcore.models.geometry.subspace import squared_lengths

# A hand of its own needs so many lines and letters, or else this share of a short text. Less is
# nearly always a rubric, a note or a stain, and so are a few scattered scraps.
_HAND_LINES, _HAND_LETTERS, _HAND_SHARE = 10, 250, 0.12
FEWEST_LINES, FEWEST_LETTERS = 3, 50
"""The least writing that is ever judged on its own."""

# One scribe's expected distance, in page distances: what no amount of writing averages away, and
# what is added between two single stints, two single pages and two single passages.
_LASTING, _STINT, _PAGE, _PASSAGE = 0.4, 0.6, 1.5, 0.8
_ODD_PAGE = 2.0  # one page alone, such as a rubbed first one, strays far more than several do
# Over four pages: recto against verso, and hair against flesh from either starting side.
_SIDES = np.array([[1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]])
_ERRORS = 3.0
_NEAR = 3  # pages on either side of a boundary that show whether it is a step or a drift
_TRIAL_CUT = 0.6  # a page is cut on this share of the evidence that a hand needs


def _stint_share(by_page: Floats) -> float:
    """How far one change of pen or camera could account for a contrast, from 0 to 1.

    It falls as two sets of pages take more turns, unless they do so as the sides of the skin do.
    """
    weights = by_page[by_page != 0]
    stints = np.bincount(np.cumsum(np.diff(weights > 0, prepend=False)), weights)
    sides = _SIDES[:, np.arange(len(by_page)) % 4] @ by_page / 2
    return float(max(stints @ stints / 2, (sides**2).max()))


class Scale(NamedTuple):
    """A book's distance between two pages by one scribe, and the threshold in multiples of it."""

    page_distance: float
    threshold: float

    def limit(self, by_page: Floats, by_passage: Floats, error: Floats) -> Floats:
        """The distance that parts two hands, for a contrast of these weights and this `error`."""
        single = _PAGE * by_page @ by_page + _PASSAGE * by_passage @ by_passage
        expected = _LASTING + _STINT * _stint_share(by_page) + single / 2
        expected += _ODD_PAGE * (np.abs(by_page) ** 3).sum()
        return np.asarray(self.threshold * self.page_distance * expected + _ERRORS * error)


@dataclass(frozen=True, eq=False)
class Passages:
    """`of_line` gives each line's passage, or -1. `products` is their profiles' Gram matrix."""

    of_line: Ints
    products: Floats
    counts: Floats
    lines: Ints
    pages: Ints
    dimensions: int

    @classmethod
    def of(cls, profiles: Profiles, labels: Ints) -> Passages:
        """The runs of written lines that share a page and a label."""
        rows = np.flatnonzero(profiles.counts > 0)
        starts = np.diff(profiles.pages[rows], prepend=-1) != 0
        starts[1:] |= np.diff(labels[rows]) != 0
        of_line = np.full(len(profiles), -1)
        of_line[rows] = codes = np.cumsum(starts) - 1
        size, n = int(starts.sum()), profiles.counts[rows]
        sums = sums_by(of_line + 1, profiles.sums, size + 1)[1:]
        counts, lines = (
            np.bincount(codes, n, size).astype(np.float64),
            np.bincount(codes, minlength=size),
        )
        products = sums @ sums.T / np.outer(counts, counts)
        own = squared_lengths(sums) - np.bincount(codes, profiles.squares[rows], size)
        np.fill_diagonal(products, own / np.maximum(counts**2 - np.bincount(codes, n * n, size), 1))
        # A lone line has no product with another: it is taken to be as far out as its neighbour.
        lone = np.flatnonzero(lines == 1)
        products[lone, lone] = np.abs(products[lone]).max(axis=1, initial=0)
        pages = profiles.pages[rows[starts]]
        return cls(of_line, products, counts, lines, pages, profiles.sums.shape[1])

    def __len__(self) -> int:
        return len(self.counts)

    def distances(self) -> Floats:
        """Between every two passages."""
        own = np.diag(self.products)
        return np.asarray(own[:, None] + own - 2 * self.products)

    def is_enough(self, chosen: Bools) -> bool:
        """Whether these passages hold enough writing to be a hand."""
        lines, letters = self.lines[chosen].sum(), self.counts[chosen].sum()
        if letters >= _HAND_SHARE * self.counts.sum():
            return bool(lines >= FEWEST_LINES and letters >= FEWEST_LETTERS)
        scraps = self.lines[chosen].max() < 2 * FEWEST_LINES and lines < 3 * _HAND_LINES
        return bool(lines >= _HAND_LINES and letters >= _HAND_LETTERS and not scraps)

    def _contrast(self, first: Bools, second: Bools) -> Floats:
        ours, theirs = self.counts * first, self.counts * second
        return np.asarray(ours / ours.sum() - theirs / theirs.sum())

    def _beside(self, chosen: Bools, other: Bools) -> Bools:
        """The chosen passages that lie nearest in the book to any of the others."""
        apart = np.abs(self.pages[chosen, None] - self.pages[other]).min(axis=1)
        near = chosen.copy()
        near[chosen] = apart < apart.min() + _NEAR
        return near

    def separation(self, first: Bools, second: Bools, scale: Scale) -> tuple[float, float]:
        """The distance between two sets of passages, and the part of it that comes as a step.

        The step is in multiples of the limit, so from 1 upwards it is a change of hand. In a drift,
        the pages where the two sets meet differ far less than the sets do.
        """
        contrast = self._contrast(first, second)
        used = np.flatnonzero(contrast)
        pull = self.products[np.ix_(used, used)] @ contrast[used]
        distance = float(contrast[used] @ pull)
        if distance <= 0:
            return distance, 0.0
        local = self._contrast(self._beside(first, second), self._beside(second, first))
        abrupt = float(np.clip(local[used] @ pull / distance, 0, 1))
        by_page = np.bincount(self.pages, contrast).astype(np.float64)
        error = _error(self.dimensions, self.counts[first].sum(), self.counts[second].sum())
        return distance, distance * abrupt**2 / float(scale.limit(by_page, contrast, error))


def _error(dimensions: int, first: Floats | np.floating, second: Floats | np.floating) -> Floats:
    """The standard error of a distance between so many letters by one hand."""
    return np.asarray(np.sqrt(2 * dimensions) * (1 / first + 1 / second))


def _best_cut(profiles: Profiles, rows: Ints, scale: Scale) -> int | None:
    """How many of these lines come before their clearest change, if it is worth a trial."""
    sums, n = profiles.sums[rows], profiles.counts[rows]
    if len(rows) < 2 * FEWEST_LINES:
        return None
    products = (sums @ sums.T).astype(float)
    np.fill_diagonal(products, 0)
    before = np.tri(len(rows))[FEWEST_LINES - 1 : -FEWEST_LINES]
    after = 1 - before
    first, second = before @ n, after @ n
    distances = -2 * (before @ products * after).sum(axis=1) / (first * second)
    for side, count in ((before, first), (after, second)):
        distances += (side @ products * side).sum(axis=1) / (count**2 - side @ n**2)
    error = _error(sums.shape[1], first, second)
    ratios = distances / scale.limit(np.zeros(1), np.array([1.0, -1.0]), error)
    if ratios.max() < _TRIAL_CUT:
        return None
    return FEWEST_LINES + int(np.argmax(distances * first * second))


def cut_pages(profiles: Profiles, scale: Scale) -> Passages:
    """Each page whole, or cut wherever its hand may change, by binary segmentation."""
    written = np.flatnonzero(profiles.counts > 0)
    pending = [written[rows] for _, rows in rows_by(profiles.pages[written])]
    labels = np.zeros(len(profiles), int)
    while pending:
        rows = pending.pop()
        labels[rows] = rows[0]
        if cut := _best_cut(profiles, rows, scale):
            pending += [rows[:cut], rows[cut:]]
    return Passages.of(profiles, labels)
