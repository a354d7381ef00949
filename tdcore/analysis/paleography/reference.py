"""The part of a corpus that can serve as a reference, document by document."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tdcore.analysis.paleography.features import Shapes, ShapeSpace, sums_by
from tdcore.analysis.paleography.queries import document_names
from tdcore.arrays import Bools, Floats, Ints, Labels
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.limits import MAX_CLASSES

MOST_LETTERS = 120
"""Only this many of the most widely written letters are modelled."""

_ENOUGH_SCRIBES = 8


@dataclass(frozen=True, eq=False)
class Reference:
    """Labelled letters as `shapes`, whose owners index `documents`."""

    corpus: Corpus
    space: ShapeSpace
    shapes: Shapes
    documents: Labels
    withheld: frozenset[str]

    @classmethod
    def gather(cls, corpus: Corpus, usable: Bools, withheld: Collection[str] = ()) -> "Reference":
        """Keep the usable letters that have a label and a document that is not withheld."""
        names = document_names(corpus)
        rows = np.flatnonzero(usable & (corpus.labels != "") & ~np.isin(names, ["", *withheld]))
        documents, owners = np.unique(names[rows], return_inverse=True)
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
        space = ShapeSpace.fit(corpus, rows, owners, MOST_LETTERS)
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
    def dates(self) -> Floats:
        """Each document's (from, to): the median over its letters, NaN if it has none."""
        ends = self.corpus.table[["date_from", "date_to"]].iloc[self.shapes.rows]
        return ends.groupby(self.shapes.owners).median().to_numpy()

    @cached_property
    def tones(self) -> Floats:
        """The greys of each crop's ground and ink, (n, 2). Only the controls may look at them."""
        return self.corpus.table[["ground_tone", "ink_tone"]].to_numpy()[self.shapes.rows]

    @cached_property
    def twins(self) -> Ints:
        """A number for each document, shared by two that have three or more crops in common."""
        crops = np.unique(self.corpus.fingerprints[self.shapes.rows], return_inverse=True)[1]
        holds = coo_array((np.ones(len(crops)), (self.shapes.owners, crops))).tocsr().sign()
        return connected_components(holds @ holds.T >= 3, directed=False)[1]

    @cached_property
    def scribes(self) -> Ints:
        """What to hold out together: a scribe's documents, since a query's scribe may be new.

        Where hands are few, or one has many of the documents, only `twins` are kept together.
        """
        links = [np.unique(part, return_inverse=True)[1] for part in (self.twins, self._hands())]
        count = len(self.documents)
        graph = coo_array((np.ones(count), (links[0], count + links[1])), (2 * count, 2 * count))
        groups = np.unique(
            connected_components(graph, directed=False)[1][links[0]], return_inverse=True
        )[1]
        sizes = np.bincount(groups)
        return groups if len(sizes) >= _ENOUGH_SCRIBES and sizes.max() <= count / 4 else self.twins

    def _hands(self) -> Labels:
        hands = self.column("hand")
        return np.where(hands == "", self.documents, hands)

    def column(self, name: str) -> Labels:
        """A text column's value for each document: that of its first letter."""
        values = pd.Series(self.corpus.column(name)[self.shapes.rows])
        return np.asarray(values.groupby(self.shapes.owners).first().tolist(), dtype=str)

    def document_means(self, values: Floats) -> Floats:
        """The mean over each document's crops of `values` (n, d)."""
        sums = sums_by(self.shapes.owners, values, len(self.documents))
        return sums / np.bincount(self.shapes.owners)[:, None]
