"""The comparative alphabet: each letter as each hand or period writes it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.grouping import Grouping
from tdcore.arrays import Floats, Ints
from tdcore.corpus.letters import Corpus
from tdcore.imaging.strokes import stroke_directions
from tdcore.imaging.virtual import shift_images
from tdcore.models.subspace import squared_lengths
from tdcore.progress import Progress, silent

TYPICAL = 3

_MOST_AVERAGED = 200
_SHIFTS = [(dy, dx) for dy in (0, -1, 1, -2, 2) for dx in (0, -1, 1, -2, 2)]


@dataclass(frozen=True, eq=False)
class Form:
    """One letter in one group: its centroid, its count, and its rows from the most typical."""

    centroid: Floats
    count: int
    typical: Ints


def aligned_mean(images: Floats) -> Floats:
    """The mean of (n, h, w) images, each first moved a pixel or two to fit it, so it is crisp."""
    mean = images.mean(axis=0)
    for _ in range(2):
        targets = np.concatenate([shift_images(mean[None], -dy, -dx) for dy, dx in _SHIFTS])
        best = np.tensordot(images, targets, axes=([1, 2], [1, 2])).argmax(axis=1)
        moved = [shift_images(images[best == shift], *_SHIFTS[shift]) for shift in np.unique(best)]
        mean = np.concatenate(moved).mean(axis=0)
    return mean


def letter_form(corpus: Corpus, rows: Ints) -> Form:
    """The form of some crops of one letter. A large set is represented by an even sample."""
    sample = rows[:: 1 + (len(rows) - 1) // _MOST_AVERAGED]
    strokes = stroke_directions(corpus.images[sample])
    order = np.argsort(squared_lengths(strokes - strokes.mean(axis=0)), kind="stable")
    return Form(aligned_mean(corpus.images[sample]), len(rows), sample[order])


@dataclass(frozen=True, eq=False)
class Alphabet:
    """`forms` by (letter, group). A letter that a group does not write has no entry."""

    corpus: Corpus
    letters: list[str]
    groups: list[str]
    forms: dict[tuple[str, str], Form]

    def counts(self) -> pd.DataFrame:
        """How many crops lie behind each cell."""
        counts = pd.DataFrame(0, pd.Index(self.letters, name="letter"), self.groups)
        for (letter, group), form in self.forms.items():
            counts.loc[letter, group] = form.count
        return counts


def commonest_letters(corpus: Corpus, count: int | None = None) -> list[str]:
    """The corpus's most frequent letters, or all, in alphabetical order."""
    frequent = corpus.table["letter"][corpus.labels != ""].value_counts().index[:count]
    return sorted(frequent, key=lambda letter: (not letter.isalpha(), letter.lower(), letter))


def comparative_alphabet(
    corpus: Corpus,
    grouping: Grouping,
    groups: Sequence[str],
    letters: Sequence[str],
    progress: Progress = silent,
) -> Alphabet:
    """These letters as these groups write them."""
    forms = {}
    for number, group in enumerate(groups):
        rows = grouping.rows[group]
        labels = corpus.labels[rows]
        for letter in np.intersect1d(labels, np.array(letters, dtype=str)):
            progress(number / len(groups), "Averaging letters")
            forms[str(letter), group] = letter_form(corpus, rows[labels == letter])
    return Alphabet(corpus, list(letters), list(groups), forms)
