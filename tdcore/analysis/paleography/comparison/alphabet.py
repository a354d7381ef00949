"""The comparative alphabet: each letter as each hand or period writes it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from tdcore.analysis.paleography.features import shape_features
from tdcore.analysis.paleography.grouping import Grouping
from tdcore.arrays import Floats, Ints
from tdcore.corpus.datasets.library import library_rows, row_counts
from tdcore.corpus.letters import Corpus
from tdcore.models.geometry.subspace import squared_lengths
from tdcore.progress import Progress, silent

TYPICAL = 3

_MOST_AVERAGED = 200
_REACH = 2


@dataclass(frozen=True, eq=False)
class Form:
    """One letter in one group: its centroid, its count, and its rows from the most typical.

    A library's rows are manuscripts' centroids, so a single manuscript has none to show besides.
    """

    centroid: Floats
    count: int
    typical: Ints


def _windows(images: Floats) -> Floats:
    """Views (..., down, across, h, w) of images (..., h, w) at each shift within reach."""
    margins = [(0, 0)] * (images.ndim - 2) + [(_REACH, _REACH)] * 2
    return sliding_window_view(np.pad(images, margins), images.shape[-2:], axis=(-2, -1))


def aligned_mean(images: Floats) -> Floats:
    """The mean of (n, h, w) images, each first moved a pixel or two to fit it, so it is crisp."""
    mean, shifted = images.mean(axis=0), _windows(images)
    for _ in range(2):
        # Moving the mean one way scores an image as moving the image the other way would.
        fits = np.tensordot(images, _windows(mean)[::-1, ::-1], axes=([1, 2], [2, 3]))
        best = np.unravel_index(fits.reshape(len(images), -1).argmax(axis=1), fits.shape[1:])
        mean = shifted[np.arange(len(images)), *best].mean(axis=0)
    return mean


def letter_form(corpus: Corpus, rows: Ints) -> Form:
    """The form of some crops of one letter. A large set is represented by an even sample."""
    sample = rows[:: 1 + (len(rows) - 1) // _MOST_AVERAGED]
    strokes = shape_features(corpus, sample)
    order = np.argsort(squared_lengths(strokes - strokes.mean(axis=0)), kind="stable")
    averaged, count = library_rows(corpus)[rows], int(row_counts(corpus)[rows].sum())
    typical = sample[order][: 0 if len(rows) == 1 and averaged.all() else None]
    return Form(aligned_mean(corpus.images[sample]), count, typical)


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
