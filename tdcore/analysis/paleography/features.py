"""Letters as short vectors of shape, which is all that dating and attribution ever see."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import wraps
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from tdcore.arrays import Bools, Floats, Ints, Labels
from tdcore.corpus.datasets.library import Library, library_of, library_rows, row_counts
from tdcore.corpus.letters import Corpus
from tdcore.imaging.ink import resize_images
from tdcore.imaging.strokes import StrokeGrid
from tdcore.models.geometry.subspace import principal_tangents

GRID = 8
DIRECTIONS = 12
DIMENSIONS = 100
SATURATION = 8
"""Examples of one letter in one document at which half of all they can tell has been told."""

_SIDE = 32
_STROKES = StrokeGrid(sigma=0.7, step=_SIDE / GRID, directions=DIRECTIONS)
_ASPECT_WEIGHT = 0.3
_BATCH = 4096
_AXES_SAMPLE = 6_000
_SPELLINGS = {"ſ": "s", "ẜ": "s", "ꝛ": "r", "v": "u", "j": "i", "ı": "i", "ȷ": "i", "ꝺ": "d"}


def per_corpus[Derived](derive: Callable[[Corpus], Derived]) -> Callable[[Corpus], Derived]:
    """Keep what is derived from a corpus for as long as the corpus lives."""
    kept: WeakKeyDictionary[Corpus, Derived] = WeakKeyDictionary()

    @wraps(derive)
    def once(corpus: Corpus) -> Derived:
        if corpus not in kept:
            kept[corpus] = derive(corpus)
        return kept[corpus]

    return once


@per_corpus
def _measure(corpus: Corpus) -> Floats:
    features = np.empty((len(corpus), GRID * GRID * DIRECTIONS + 1), np.float16)
    averaged = library_rows(corpus)
    crops = np.flatnonzero(~averaged)
    for start in range(0, len(crops), _BATCH):
        rows = crops[start : start + _BATCH]
        features[rows, :-1] = _STROKES.describe(resize_images(corpus.images[rows], (_SIDE, _SIDE)))
    aspect = corpus.table["aspect"].fillna(1).clip(0.2, 5).to_numpy()
    features[:, -1] = _ASPECT_WEIGHT * np.log(aspect)
    if library := library_of(corpus):
        features[averaged] = library.strokes(corpus.table["centroid"][averaged].to_numpy(int))
    return features


def shape_features(corpus: Corpus, rows: Ints | int) -> Floats:
    """Stroke directions on a grid, then the crop's proportions: GRID² * DIRECTIONS + 1 to a row.

    A library's row has the mean of its crops' features, and not the features of its picture.
    A corpus is measured once, and the result kept, at half precision, for as long as it lives.
    """
    return _measure(corpus)[rows].astype(np.float32)


def fold_letters(labels: Labels) -> Labels:
    """One name for each letter, whichever way a transcription spelt ſ, ꝛ, v or j."""
    present, places = np.unique(labels, return_inverse=True)
    return np.array([_SPELLINGS.get(label, label) for label in present.tolist()], str)[places]


@per_corpus
def row_keys(corpus: Corpus) -> Labels:
    """What a row is, whatever it is called: its ink, or its place in a library."""
    averaged = library_rows(corpus)
    if not averaged.any():
        return corpus.fingerprints
    keys = corpus.table["centroid"].fillna(0).to_numpy(int).astype("U20")
    keys[~averaged] = corpus.take(~averaged).fingerprints
    return keys


@per_corpus
def _ink_order(corpus: Corpus) -> tuple[Ints, Ints]:
    crops = np.unique(row_keys(corpus), return_inverse=True)[1]
    return np.lexsort((corpus.labels, corpus.table["date_from"].to_numpy(), crops)), crops


def canonical_rows(corpus: Corpus, rows: Ints) -> Ints:
    """The rows in an order that only their ink decides, with each crop once.

    Of two copies that disagree, the earlier date and then the earlier label stands.
    """
    order, crops = _ink_order(corpus)
    order = order[np.isin(order, rows)]
    return order[np.diff(crops[order], prepend=-1) != 0]


def sums_by(codes: Ints, values: Floats, size: int, weights: Floats | None = None) -> Floats:
    """The weighted sum (size, d) of the rows of `values` (n, d) that share each code."""
    weights = np.ones(len(codes)) if weights is None else weights
    places = (codes, np.arange(len(codes)))
    return csr_array((weights.astype(values.dtype), places), (size, len(codes))) @ values


def means_by(codes: Ints, values: Floats) -> Floats:
    """The mean of the rows of `values` (n, d) that share each code; zero for an absent code."""
    sizes = np.bincount(codes)
    return sums_by(codes, values, len(sizes)) / np.maximum(sizes, 1)[:, None].astype(np.float32)


def rows_by(codes: Ints) -> Iterator[tuple[int, Ints]]:
    """Each code that occurs, in order, with the rows that have it."""
    order = np.argsort(codes, kind="stable")
    present, starts = np.unique(codes[order], return_index=True)
    return zip(present.tolist(), np.split(order, starts[1:]), strict=False)


def crop_weights(letters: Ints, owners: Ints) -> Floats:
    """Weights up to 1 that fall as an owner repeats a letter: a hundred e's are one habit."""
    cells = owners.astype(np.int64) * (letters.max(initial=0) + 1) + letters
    _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return ((SATURATION + 1) / (SATURATION + counts[cell])).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Shapes:
    """Crops as `vectors` (n, d), with codes for their `letters` and `owners`, and corpus `rows`.

    An owner is whatever is being told apart or held out: a document or a hand.
    """

    vectors: Floats
    letters: Ints
    owners: Ints
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: Bools | Ints) -> Shapes:
        """The crops at these places, or under this mask."""
        return Shapes(
            self.vectors[chosen], self.letters[chosen], self.owners[chosen], self.rows[chosen]
        )

    def leading(self, dimensions: int) -> Shapes:
        """The same crops on the first few axes only."""
        return replace(self, vectors=np.ascontiguousarray(self.vectors[:, :dimensions]))


@dataclass(frozen=True, eq=False)
class ShapeSpace:
    """The principal `axes` (d, features) of a reference, and its sorted `alphabet`."""

    origin: Floats
    axes: Floats
    alphabet: Labels

    @classmethod
    def fit(cls, corpus: Corpus, rows: Ints, owners: Ints, most_letters: int) -> ShapeSpace:
        """Fit to these rows. The alphabet keeps the most widely shared letters, if two own each."""
        labels, letters = np.unique(fold_letters(corpus.labels[rows]), return_inverse=True)
        writers = np.bincount(np.unique(owners * len(labels) + letters) % len(labels))
        sample = shape_features(corpus, rows[:: 1 + len(rows) // _AXES_SAMPLE])
        origin = sample.mean(axis=0)
        axes = principal_tangents(sample - origin, DIMENSIONS)
        shared = np.sort(np.argsort(-writers, kind="stable")[:most_letters])
        return cls(origin, axes, labels[shared[writers[shared] >= 2]])

    @classmethod
    def of(cls, library: Library) -> ShapeSpace:
        """The space of a library's centroids."""
        return cls(library.origin, library.axes, library.alphabet)

    def project(self, corpus: Corpus, rows: Ints) -> Floats:
        """The vectors (n, d) of these rows."""
        batches = np.array_split(rows, 1 + len(rows) // _BATCH)
        return np.vstack([(shape_features(corpus, b) - self.origin) @ self.axes.T for b in batches])

    def shapes(
        self, corpus: Corpus, rows: Ints, owners: Ints | None = None, labels: Labels | None = None
    ) -> Shapes:
        """Those of the rows whose letter is in the alphabet. `labels` overrides the corpus's."""
        labels = fold_letters(corpus.labels[rows] if labels is None else labels)
        owners = np.zeros(len(rows), int) if owners is None else owners
        known = np.isin(labels, self.alphabet)
        letters = np.searchsorted(self.alphabet, labels[known])
        return Shapes(self.project(corpus, rows[known]), letters, owners[known], rows[known])


def document_profiles(shapes: Shapes, means: Floats) -> Floats:
    """Each owner's departures from the letters' `means`, (owners present, letters, d)."""
    present, owners = np.unique(shapes.owners, return_inverse=True)
    residuals = shapes.vectors - means[shapes.letters]
    cells, weights = owners * len(means) + shapes.letters, crop_weights(shapes.letters, owners)
    sums = sums_by(cells, residuals, len(present) * len(means), weights)
    return sums.reshape(len(present), *means.shape)


def letter_means(shapes: Shapes, size: int) -> Floats:
    """Each letter's mean (size, d) over the owners; zero for a letter that is absent."""
    weights = crop_weights(shapes.letters, shapes.owners)
    totals = np.bincount(shapes.letters, weights, size).astype(np.float32)
    sums = sums_by(shapes.letters, shapes.vectors, size, weights)
    return sums / np.maximum(totals, 1e-6)[:, None]


def letter_centroids(shapes: Shapes, corpus: Corpus, size: int) -> tuple[Floats, Ints]:
    """Each owner's centroids (owners, size, d), and how many crops of `corpus` are in each."""
    cells, crops = shapes.owners * size + shapes.letters, row_counts(corpus)[shapes.rows]
    total = (int(shapes.owners.max(initial=0)) + 1) * size
    counts = np.bincount(cells, crops, total).astype(int)
    centroids = sums_by(cells, shapes.vectors, total, crops / counts[cells])
    return centroids.reshape(-1, size, shapes.vectors.shape[1]), counts.reshape(-1, size)
