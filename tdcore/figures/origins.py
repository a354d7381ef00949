"""Where a crop that is shown came from, so that it can be checked."""

from typing import NamedTuple

import numpy as np

from tdcore.corpus.letters import Corpus


class Origin(NamedTuple):
    """A crop's corpus, document and file, and whether its place on a folio is known."""

    corpus: str
    document: str
    file: str
    on_folio: bool

    @classmethod
    def of(cls, corpus: Corpus, row: int) -> "Origin":
        """The origin of the crop in this row."""
        document, file, page, x = (
            corpus.table[column].iat[row] for column in ("document", "file", "page", "x")
        )
        return cls(corpus.name, document, file, page != "" and not np.isnan(x))

    def __str__(self) -> str:
        return " · ".join(filter(None, (self.document, self.file)))
