"""The part of a corpus that can serve as a reference, document by document."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tdcore.analysis.paleography.features import (
    Shapes,
    ShapeSpace,
    canonical_rows,
    letter_centroids,
    per_corpus,
    row_keys,
    rows_by,
    sums_by,
)
from tdcore.analysis.paleography.queries import document_names
from tdcore.arrays import Bools, Floats, Ints, Labels
from tdcore.corpus.datasets.library import Library, library_of, library_rows
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.limits import MAX_CLASSES

MOST_LETTERS = 120
"""Only this many of the most widely written letters are modelled."""

_ENOUGH_SCRIBES = 8
_POOLED = 200  # crops of one letter at which its own covariance counts as much as all letters'


@per_corpus
def merged_names(corpus: Corpus) -> Labels:
    """Each letter's document. One that was entered twice goes by the first of its names.

    Two documents are one if half of the crops of either are in the other.
    """
    names, owners = np.unique(document_names(corpus), return_inverse=True)
    crops = np.unique(row_keys(corpus), return_inverse=True)[1]
    holds = coo_array((np.ones(len(crops)), (owners, crops))).tocsr().sign()
    shared = (holds @ holds.T).tocoo()
    sizes = shared.diagonal()
    shared.data *= 2 * shared.data >= np.minimum(sizes[shared.row], sizes[shared.col])
    shared.data *= (names[shared.row] != "") & (names[shared.col] != "")
    shared.eliminate_zeros()
    groups = connected_components(shared, directed=False)[1]
    return names[np.unique(groups, return_index=True)[1]][groups][owners]


def _in_order_seen(names: Labels) -> tuple[Labels, Ints]:
    codes, present = pd.factorize(names)
    return np.asarray(present, str), codes


@dataclass(frozen=True, eq=False)
class Reference:
    """Labelled letters as `shapes`, whose owners index `documents`.

    Crops and documents are in an order that their ink decides, so that nothing fitted to them
    depends on their names or on the order of a table. A library's shapes are centroids.
    """

    corpus: Corpus
    space: ShapeSpace
    shapes: Shapes
    documents: Labels
    withheld: frozenset[str]

    @classmethod
    def gather(
        cls,
        corpus: Corpus,
        usable: Bools,
        withheld: Collection[str] = (),
        units: Labels | None = None,
    ) -> Reference:
        """Keep the usable letters that have a label and a document that is not withheld.

        `units` names for each letter what is to stand for a document, such as its page.
        """
        names = merged_names(corpus)
        absent = ["", *np.unique(names[np.isin(document_names(corpus), list(withheld))])]
        kept = usable & (corpus.labels != "") & ~np.isin(names, absent)
        rows = canonical_rows(corpus, np.flatnonzero(kept))
        documents, owners = _in_order_seen((names if units is None else units)[rows])
        if len(documents) > MAX_CLASSES:
            raise InputError(
                f"The reference has {len(documents):,} documents, and the limit is "
                f"{MAX_CLASSES:,}. Check that the document column names manuscripts, not letters."
            )
        if len(documents) < 2:
            besides = ", besides the query itself" if withheld else ""
            raise InputError(
                f"The reference needs labelled letters from at least two documents{besides}. "
                "Give its table a letter column and a document column."
            )
        library = library_of(corpus)
        space = (
            ShapeSpace.of(library)
            if library
            else ShapeSpace.fit(corpus, rows, owners, MOST_LETTERS)
        )
        if len(space.alphabet) == 0:
            raise InputError(
                "No two documents of the reference have a letter in common, so they cannot be "
                "compared. Cut the same letters from each."
            )
        shapes = space.shapes(corpus, rows, owners)
        present, owners = np.unique(shapes.owners, return_inverse=True)
        shapes = Shapes(shapes.vectors, shapes.letters, owners, shapes.rows)
        return cls(corpus, space, shapes, documents[present], frozenset(withheld))

    @property
    def size(self) -> int:
        """How many different letters are modelled."""
        return len(self.space.alphabet)

    @cached_property
    def library(self) -> Library | None:
        """The built-in library that some or all of the documents come from."""
        return library_of(self.corpus)

    @property
    def is_library(self) -> bool:
        """Whether some documents are known only by their centroids."""
        return self.library is not None

    @cached_property
    def from_library(self) -> Bools:
        """Which documents those are."""
        return np.bincount(self.shapes.owners, library_rows(self.corpus)[self.shapes.rows]) > 0

    @cached_property
    def _averages(self) -> tuple[Floats, Ints]:
        return letter_centroids(self.shapes, self.corpus, self.size)

    @property
    def centroids(self) -> Floats:
        """Each document's mean of each letter, (documents, letters, d)."""
        return self._averages[0]

    @property
    def counts(self) -> Ints:
        """How many crops are in each centroid."""
        return self._averages[1]

    @cached_property
    def within(self) -> Floats:
        """Each letter's covariance within one document, (letters, d, d).

        Its leading axes are the letter's tangents. A rare letter borrows from the others.
        """
        if self.library:
            return self.library.within(
                self.library.manuscripts["document"].isin(self.documents).to_numpy()
            )
        shapes, dimensions = self.shapes, self.shapes.vectors.shape[1]
        residuals = shapes.vectors - self.centroids[shapes.owners, shapes.letters]
        scatters = np.zeros((self.size, dimensions, dimensions), np.float32)
        for letter, rows in rows_by(shapes.letters):
            scatters[letter] = residuals[rows].T @ residuals[rows]
        freedom = np.maximum(self.counts - 1, 0).sum(axis=0)
        # The sphere keeps this regular where no document has two examples of any letter.
        sphere = np.eye(dimensions) * shapes.vectors.var(axis=0).mean()
        pooled = (scatters.sum(axis=0) + 10 * sphere) / (freedom.sum() + 10)
        return ((scatters + _POOLED * pooled) / (freedom + _POOLED)[:, None, None]).astype(
            np.float32
        )

    @cached_property
    def dates(self) -> Floats:
        """Each document's (from, to): the median over its letters, NaN if it has none."""
        ends = self.corpus.table[["date_from", "date_to"]].iloc[self.shapes.rows]
        return ends.groupby(self.shapes.owners).median().to_numpy()

    @cached_property
    def tones(self) -> Floats:
        """The greys of each crop's ground and ink, (n, 2). Only the controls may look at them."""
        return self.corpus.table[["ground_tone", "ink_tone"]].to_numpy()[self.shapes.rows]

    @cached_property
    def scribes(self) -> Ints:
        """What to hold out together: a scribe's documents, since a query's scribe may be new.

        Where hands are few, or one has many of the documents, each document stands alone.
        """
        hands = self.column("hand")
        groups = _in_order_seen(np.where(hands == "", self.documents, hands))[1]
        sizes = np.bincount(groups)
        fair = len(sizes) >= _ENOUGH_SCRIBES and sizes.max() <= len(groups) / 4
        return groups if fair else np.arange(len(groups))

    def column(self, name: str) -> Labels:
        """A text column's value for each document: that of its first letter."""
        first = self.shapes.rows[np.unique(self.shapes.owners, return_index=True)[1]]
        return np.asarray(self.corpus.table[name].iloc[first].tolist(), dtype=str)

    def document_means(self, values: Floats) -> Floats:
        """The mean over each document's crops of `values` (n, d)."""
        sums = sums_by(self.shapes.owners, values, len(self.documents))
        return sums / np.bincount(self.shapes.owners)[:, None]
