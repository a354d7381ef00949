"""Each line as one vector: how its letters depart from the book's own, letter by letter.

This is a Fisher vector (Perronnin and Dance, 2007) with a Gaussian for each letter. A line of n
letters by a hand with profile m has the sum n m, plus noise of variance n in each dimension.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdcore.analysis.paleography.features import means_by, rows_by, sums_by
from tdcore.arrays import Floats, Ints, Labels
from tdcore.models.geometry.subspace import squared_lengths

_MOST_LETTERS = 32
# A covariance fitted to few crops makes those crops look alike. So the book's is drawn towards a
# sphere, and each letter's towards the book's, as if by this many crops.
_SPHERE_CROPS, _BOOK_CROPS = 2000, 200
_FEWEST_EXAMPLES, _LEAST_SHARE = 8, 0.008


@dataclass(frozen=True, eq=False)
class Profiles:
    """For each line of a book, in order: its `sums` (lines, D), its letter count, and its page."""

    sums: Floats
    counts: Floats
    pages: Ints

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def squares(self) -> Floats:
        """Each line's product with itself, which holds its noise and is left out of distances."""
        return squared_lengths(self.sums)


def _within_pages(vectors: Floats, letters: Ints, pages: Ints) -> tuple[Floats, Floats]:
    """Each crop less the mean of its letter on its page, and its share of a degree of freedom."""
    codes = pages.astype(np.int64) * (letters.max(initial=0) + 1) + letters
    _, cells, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    return np.asarray(vectors - means_by(cells, vectors)[cells]), 1 - 1 / sizes[cells]


def _departures(vectors: Floats, covariance: Floats) -> Floats:
    """One letter's crops, whitened and centred. A miscut crop pulls no harder than a usual one."""
    whitened = (vectors - vectors.mean(axis=0)) @ np.linalg.inv(np.linalg.cholesky(covariance)).T
    lengths = np.sqrt(squared_lengths(whitened) / vectors.shape[1])
    whitened /= np.maximum(lengths, 1)[:, None]
    return np.asarray(whitened - whitened.mean(axis=0), np.float32)


def line_profiles(
    vectors: Floats, labels: Labels, lines: Ints, pages: Ints, frequencies: bool = False
) -> Profiles:
    """The profiles of lines on `pages`, from crops with `vectors` (n, d), `labels` and `lines`.

    With `frequencies`, how often a line uses each letter counts too. That suits recurring shapes,
    which part allographs, but not letters, whose frequencies follow the text.
    """
    _, letters, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    common = np.argsort(-sizes, kind="stable")[:_MOST_LETTERS]
    common = common[sizes[common] >= max(_FEWEST_EXAMPLES, _LEAST_SHARE * len(labels))]
    kept = np.isin(letters, common)
    vectors, letters, lines = vectors[kept], letters[kept], lines[kept]
    counts, d = np.bincount(lines, minlength=len(pages)).astype(float), vectors.shape[1]
    sums = np.zeros((len(pages), len(common), d + frequencies), np.float32)
    residuals, freedom = _within_pages(vectors, letters, pages[lines])
    scatter, total = residuals.T @ residuals, max(float(freedom.sum()), 1)
    sphere = (np.trace(scatter) / (d * total) + 1e-9) * np.eye(d, dtype=np.float32)
    pooled = (scatter + _SPHERE_CROPS * sphere) / (total + _SPHERE_CROPS)
    for place, (_, rows) in enumerate(rows_by(letters)):
        own = residuals[rows]
        covariance = (own.T @ own + _BOOK_CROPS * pooled) / float(freedom[rows].sum() + _BOOK_CROPS)
        share = len(rows) / len(letters)
        sums[:, place, :d] = sums_by(
            lines[rows], _departures(vectors[rows], covariance), len(pages)
        )
        if frequencies:
            sums[:, place, d] = np.bincount(lines[rows], minlength=len(pages)) - share * counts
        sums[:, place] /= np.sqrt(share)
    return Profiles(sums.reshape(len(pages), len(common) * (d + frequencies)), counts, pages)
