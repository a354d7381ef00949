"""A book as its division needs it: its folios, a profile of each line, and some of its letters."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.codex.calibration import Kind, calibration
from tdcore.analysis.paleography.codex.merging import Hierarchy, book_scale, build_hierarchy
from tdcore.analysis.paleography.codex.passages import FEWEST_LETTERS
from tdcore.analysis.paleography.codex.profiles import Profiles, line_profiles
from tdcore.analysis.paleography.features import fold_letters, shape_features
from tdcore.arrays import Floats, Ints
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.folios.layout import Layer, Line, cited_lines

MOST_PAGES = 3000
SAMPLE = 24_000
"""Letters whose pictures are kept as evidence. The division itself uses them all."""

_PLACE = ["document", "page", "line"]
_FEWEST_ON_PAGE = 20  # fewer letters are a stain or part of a picture


@dataclass(frozen=True, eq=False)
class Folio:
    """A page. `name` is its image's file name, and `label` what a reader would call it.

    `note` says why it gave no letters, if it gave none.
    """

    document: str
    name: str
    label: str
    lines: tuple[Line, ...]
    read_image: Callable[[], bytes]
    note: str = ""


@dataclass(frozen=True, eq=False)
class Measures:
    """Some letters: their `table` of document, page, line and letter, and their `vectors`."""

    table: pd.DataFrame
    vectors: Floats

    @classmethod
    def of(cls, corpus: Corpus, kind: Kind) -> Measures:
        """Measure every letter of a corpus."""
        batches = np.array_split(np.arange(len(corpus)), 1 + len(corpus) // 4096)
        vectors = [shape_features(corpus, rows) @ calibration(kind).axes for rows in batches]
        return cls(corpus.table[[*_PLACE, "letter"]], np.vstack(vectors))


@dataclass(frozen=True, eq=False)
class Book:
    """`lines` has a row for each profile: its `page` among the folios, its `number` among all the
    lines of that page, its `line` as a reader counts them, and the `y` of its baseline.

    `sample_lines` gives the row of `lines` for each letter of the `sample`. `stored` says that the
    letters are a project's own.
    """

    name: str
    kind: Kind
    layer: Layer
    folios: tuple[Folio, ...]
    lines: pd.DataFrame
    profiles: Profiles
    sample: Corpus
    sample_lines: Ints
    stored: bool = False

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The book's divisions where nothing is known of it."""
        labels = [folio.label for folio in self.folios]
        scale = book_scale(self.profiles, labels, calibration(self.kind))
        return build_hierarchy(self.profiles, scale)

    def rows_on(self, page: int) -> range:
        """The rows of `lines` on one of the folios."""
        return range(*np.searchsorted(self.profiles.pages, [page, page + 1]))

    def place(self, row: int) -> str:
        """A line in words, as in "22r line 5"."""
        return f"{self.folios[self.profiles.pages[row]].label} line {self.lines['line'].iat[row]}"


def _baseline(line: Line) -> float:
    if line.baseline:
        return sum(y for _, y in line.baseline) / len(line.baseline)
    heights = [y for _, y in line.polygon] or [np.nan]
    return 0.25 * min(heights) + 0.75 * max(heights)


def _line_table(folios: Sequence[Folio], written: list[int], layer: Layer) -> pd.DataFrame:
    """The lines of a layer. A heading is counted among the main lines, though it has no hand."""
    rows = []
    for page in written:
        lines = folios[page].lines
        own = [number for number, line in enumerate(lines, 1) if line.layer == layer]
        numbers = cited_lines(lines) if layer == "main" else own
        rows += [(page, number, _baseline(lines[number - 1])) for number in numbers]
    table = pd.DataFrame(rows, columns=["page", "number", "y"]).astype({"page": int, "number": int})
    return table.assign(line=table.groupby("page").cumcount() + 1)


def check_length(pages: int) -> None:
    """Refuse a book past the limit, before it is read."""
    if pages > MOST_PAGES:
        raise InputError(f"A book may have {MOST_PAGES:,} pages, and this has {pages:,}.")


def bind_book(
    name: str,
    kind: Kind,
    layer: Layer,
    folios: Sequence[Folio],
    measures: Iterable[Measures],
    sample: Corpus,
) -> Book:
    """A book from its folios, in order, and the measures of their letters in one layer."""
    measured = list(measures)
    letters = pd.concat([sample.table[:0][[*_PLACE, "letter"]], *(m.table for m in measured)])
    sizes = letters.groupby(["document", "page"]).size().to_dict()
    written = [sizes.get((folio.document, folio.name), 0) >= _FEWEST_ON_PAGE for folio in folios]
    lines = _line_table(folios, np.flatnonzero(written).tolist(), layer)
    pages = lines["page"].to_numpy()
    places = pd.MultiIndex.from_arrays(
        [[folios[p].document for p in pages], [folios[p].name for p in pages], lines["number"]]
    )
    rows, sample_rows = (
        places.get_indexer(pd.MultiIndex.from_frame(table[_PLACE].fillna(0).astype({"line": int})))
        for table in (letters, sample.table)
    )
    kept = rows >= 0
    if kept.sum() >= FEWEST_LETTERS:
        vectors = np.vstack([each.vectors for each in measured])[kept]
        labels = fold_letters(letters["letter"].to_numpy(str))[kept]
        profiles = line_profiles(vectors, labels, rows[kept], pages, kind == "shapes")
        if profiles.counts.any():
            placed = replace(sample.take(sample_rows >= 0), name=name)
            known = sample_rows[sample_rows >= 0]
            return Book(name, kind, layer, tuple(folios), lines, profiles, placed, known)
    what = "writing" if layer == "main" else f"writing of the {layer} layer"
    why = next((f" {folio.name}: {folio.note}" for folio in folios if folio.note), "")
    raise InputError(f"Too little {what} was found on these pages to tell hands by.{why}")
