"""Knowing a library's own manuscripts again, though it keeps none of their crops."""

from functools import cache

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.features import Shapes, ShapeSpace, letter_centroids, rows_by
from tdcore.analysis.paleography.novelty import log_distances
from tdcore.analysis.paleography.profiles import ProfileSpace
from tdcore.arrays import Floats, Ints, Labels
from tdcore.corpus.datasets.library import Library
from tdcore.corpus.letters import Corpus

RIVAL_SHARE, SAME_BOOK = 0.7, 0.30
"""A query is from its likest manuscript if that likeness, less a share of the next, passes this.
`tools.library.settings` measures how often that is right."""

_UNMISTAKABLE = 0.76  # in a thin period, a stranger too may have only one near neighbour
_CANDIDATES, _LEAST_LIKENESS = 3, 0.5
_SCALES = np.geomspace(1 / 1.25, 1.25, 75)
_BOXES_TRIED, _BOXES_FOUND = 50, 0.35


@cache
def _profiles(library: Library) -> tuple[ProfileSpace, Floats]:
    space = ProfileSpace.fit(library.centroids, library.counts, library.within(), library.nuisances)
    return space, space.profiles(library.centroids, library.counts)


def recognised(library: Library, query: Corpus, shapes: Shapes, whole_book: bool) -> set[str]:
    """The manuscripts that have one of the query's pages among those that the library has read.

    With `whole_book`, so is one that the query resembles as only its own other pages do.
    `shapes` are one document's letters, in the library's space.
    """
    space, profiles = _profiles(library)
    own = space.profiles(*letter_centroids(shapes, query, len(library.alphabet)))
    likeness = profiles @ own[0]
    order, names = np.argsort(-likeness), library.manuscripts["document"].to_numpy()
    near = [names[book] for book in order[:_CANDIDATES] if likeness[book] > _LEAST_LIKENESS]
    found = {name for name in near if _has_page(library, name, query, shapes)}
    first, second = likeness[order[:2]]
    if whole_book and first > max(SAME_BOOK + RIVAL_SHARE * second, _UNMISTAKABLE):
        found.add(names[order[0]])
    return found


def _has_page(library: Library, name: str, query: Corpus, shapes: Shapes) -> bool:
    table = query.table.iloc[shapes.rows]
    boxes = np.column_stack([shapes.letters, table[["x", "y", "width", "height"]]])
    placed = np.isfinite(boxes).all(axis=1) & (boxes[:, 3:] > 0).all(axis=1)
    pages = [boxes[placed][rows] for _, rows in rows_by(pd.factorize(table["page"][placed])[0])]
    return any(
        same_page(library.boxes[library.boxes[:, 0] == known, 1:], page)
        for known in np.flatnonzero(library.pages["document"] == name)
        for page in pages
    )


def same_page(known: Ints, asked: Floats) -> bool:
    """Whether one scale and shift lays many of the `known` boxes on like letters of `asked`.

    Both are (n, 5): letter, x, y, width and height. Each pair of like letters votes for a shift.
    """
    like = known[:, :1] == asked[:, 0]
    # The rarer letters tell most, and make fewest pairs.
    tried = [box for box in np.argsort(like.sum(axis=1), kind="stable") if like[box].sum() >= 3]
    if len(tried) < 20:
        return False
    known = known[tried[:_BOXES_TRIED]]
    ours, theirs = np.nonzero(like[tried[:_BOXES_TRIED]])
    height = np.median(known[ours, 4])
    first, second = ((b[:, 1:3] + b[:, 3:] / 2) / height for b in (known[ours], asked[theirs]))
    for scale in _SCALES * height / np.median(asked[theirs, 4]):
        shifts = scale * second - first
        cells = (2 * (shifts - shifts.min(axis=0))).astype(int)
        codes = cells[:, 0] * (cells[:, 1].max() + 1) + cells[:, 1]
        present, votes = np.unique(codes, return_counts=True)
        best = shifts[codes == present[votes.argmax()]].mean(axis=0)
        found = np.unique(ours[np.abs(shifts - best).max(axis=1) < 0.4])
        if len(found) > _BOXES_FOUND * len(known):
            return True
    return False


def library_labels(library: Library, unlabelled: Corpus) -> Labels:
    """The letter whose centroid and tangents, over the whole library, best fit each crop."""
    vectors = ShapeSpace.of(library).project(unlabelled, np.arange(len(unlabelled)))
    means, whiteners = library.novelty["means"], library.novelty["whiteners"]
    volumes = -2 * np.log(np.diagonal(whiteners, axis1=1, axis2=2)).mean(axis=1)
    return library.alphabet[(log_distances(vectors, means, whiteners) + volumes).argmin(axis=1)]
