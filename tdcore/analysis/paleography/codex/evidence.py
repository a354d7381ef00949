"""Why the hands differ: the letters on either side of a boundary, and the comparative alphabet."""

import numpy as np

from tdcore.analysis.paleography.codex.division import Boundary, Division
from tdcore.analysis.paleography.comparison.alphabet import (
    Alphabet,
    commonest_letters,
    comparative_alphabet,
)
from tdcore.analysis.paleography.comparison.contrasts import Contrast, contrast_groups
from tdcore.analysis.paleography.grouping import Grouping
from tdcore.arrays import Ints
from tdcore.corpus.folio_order import folio_key
from tdcore.progress import Progress, silent

_BESIDE = 1500  # letters taken from each side of a boundary
_ALPHABET = 20


def boundary_contrast(
    division: Division, boundary: Boundary, progress: Progress = silent
) -> Contrast:
    """The two hands' letters nearest to a boundary, those that differ most first."""
    book, sides = division.book, {}
    for stint in (boundary.before, boundary.after):
        rows = np.flatnonzero(division.hands[book.sample_lines] == stint.hand)
        away = np.abs(book.sample_lines[rows] - boundary.after.first)
        sides[division.names[stint.hand]] = np.sort(rows[np.argsort(away, kind="stable")[:_BESIDE]])
    # Only these letters are measured, and not the whole sample.
    ours, theirs = sides.values()
    corpus = book.sample.take(np.concatenate([ours, theirs]))
    halves = np.split(np.arange(len(corpus)), [len(ours)])
    grouping = Grouping("hand", dict(zip(sides, halves, strict=True)))
    first, second = sides
    return contrast_groups(corpus, grouping, first, second, progress)


def hands_alphabet(division: Division, progress: Progress = silent) -> Alphabet:
    """The commonest letters as each hand writes them."""
    sample, hands = division.book.sample, division.hands[division.book.sample_lines]
    rows: dict[str, Ints] = {
        name: np.flatnonzero(hands == hand) for hand, name in enumerate(division.names)
    }
    letters = sorted(commonest_letters(sample, _ALPHABET), key=folio_key)  # shape 2 before shape 10
    return comparative_alphabet(sample, Grouping("hand", rows), division.names, letters, progress)
