"""The Latin library century by century: the manuscripts that are most typical of each letter."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdcore.arrays import Ints
from tdcore.corpus.datasets.library import latin_library
from tdcore.corpus.letters import Corpus
from tdcore.models.geometry.subspace import squared_lengths

_ENOUGH_CROPS = 10
_CRISP_AMONG = (
    4  # of so many times the manuscripts wanted, nearest the mean, the crispest are shown
)


@dataclass(frozen=True, eq=False)
class Centuries:
    """`books` counts each century's manuscripts. `typical` has rows by letter and century."""

    corpus: Corpus
    letters: list[str]
    books: dict[int, int]
    typical: dict[tuple[str, int], Ints]

    @property
    def shown(self) -> pd.DataFrame:
        """The letter, century, shelfmark, date and source of each picture."""
        cells = [(*cell, row) for cell, rows in self.typical.items() for row in rows]
        table = pd.DataFrame(cells, columns=["letter", "century", "row"])
        about = self.corpus.table[["document", "date", "count", "source"]]
        return table.join(about, on="row").drop(columns="row")


def library_centuries(letters: Sequence[str], examples: int = 1) -> Centuries:
    """For each letter and century, so many manuscripts whose form of it is near the century's mean.

    A manuscript belongs to the century in which the middle of its date falls. A blurred centroid
    lies near every mean, so among the nearest the crispest are taken.
    """
    library = latin_library()
    corpus, table = library.corpus, library.corpus.table
    centuries = np.ceil((table["date_from"] + table["date_to"]).to_numpy() / 200).astype(int)
    vectors = library.centroids.reshape(-1, len(library.axes))[table["centroid"]]
    books = table["document"].groupby(centuries).nunique()
    ample = table["count"].to_numpy() >= _ENOUGH_CROPS
    typical: dict[tuple[str, int], Ints] = {}
    for letter in letters:
        for century in books.index:
            rows = np.flatnonzero((corpus.labels == letter) & (centuries == century))
            if len(rows) == 0:
                continue
            distances = squared_lengths(vectors[rows] - vectors[rows].mean(axis=0))
            near = rows[np.lexsort((distances, ~ample[rows]))][: _CRISP_AMONG * examples]
            images = corpus.images[near].reshape(len(near), -1)
            crispness = squared_lengths(images) / images.sum(axis=1)
            typical[letter, century] = near[np.lexsort((-crispness, ~ample[near]))][:examples]
    return Centuries(corpus, list(letters), books.to_dict(), typical)
