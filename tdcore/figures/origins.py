"""Where a crop or a manuscript that is shown came from, so that it can be checked and credited."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from tdcore.analysis.paleography.features import per_corpus
from tdcore.arrays import Ints
from tdcore.corpus.io.tables import IMAGE_NAME
from tdcore.corpus.letters import Corpus

_PLACE_COLUMNS = ("document", "file", "page", "folio", "line", "x")


def _folios(table: pd.DataFrame) -> pd.Series:
    """The library's name for each letter's folio, or failing that its photograph's."""
    named = table["folio"]
    return named.where(named != "", table["page"].str.replace(IMAGE_NAME, "", regex=True))


@per_corpus
def _columns(corpus: Corpus) -> dict[str, ExtensionArray]:
    """A plate asks for hundreds of cells, and pandas is slow to find a column each time."""
    return {name: corpus.table[name].array for name in _PLACE_COLUMNS}


class Origin(NamedTuple):
    """A crop's corpus, document and file, whether its box is known, and its folio and line."""

    corpus: str
    document: str
    file: str
    on_folio: bool
    folio: str = ""
    line: str = ""

    @classmethod
    def of(cls, corpus: Corpus, row: int) -> Origin:
        """The origin of the crop in this row."""

        def text(column: str) -> str:
            value = _columns(corpus)[column][row]
            return "" if pd.isna(value) else str(value)

        folio = text("folio") or IMAGE_NAME.sub("", text("page"))
        line = text("line").removesuffix(".0")
        on_folio = bool(text("page") and text("x"))
        return cls(corpus.name, text("document"), text("file"), on_folio, folio, line)

    @property
    def place(self) -> str:
        """Such as "22r, line 4"; empty if neither is known."""
        return ", ".join(filter(None, (self.folio, self.line and f"line {self.line}")))

    def __str__(self) -> str:
        return " · ".join(filter(None, (self.document, self.place, self.file)))


def manuscript_sources(corpus: Corpus, rows: Ints | None = None) -> pd.DataFrame:
    """The shelfmark, folios, rights, credit and source of each manuscript among these rows."""
    table = corpus.table if rows is None else corpus.table.iloc[np.unique(rows)]
    facts = table[["rights", "credit", "source"]]
    facts.insert(0, "folios", _folios(table))
    shelfmarks = table["document"].where(table["document"] != "", corpus.name).rename("shelfmark")
    listed = facts.groupby(shelfmarks).agg(lambda texts: ", ".join(filter(None, texts.unique())))
    return listed.reset_index()
