"""Hands that cover part of a document, such as 22r line 5 to 28r."""

# ruff: noqa: S608 (names in queries are written here; values are always bound)

import math
import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
lazy import pandas as pd

from tdcore.corpus.folio_order import FolioKey, folio_key
from tdcore.corpus.io.tables import clean_text
from tdcore.errors import InputError
from tdcore.folios.layout import cited_lines
from tdcore.project.descriptions import known_document
from tdcore.project.rows import insert
from tdcore.project.schema import APART
from tdcore.project.stored_pages import read_lines
lazy from tdcore.project.file import Project


class HandRange(NamedTuple):
    """A stretch of a document in one hand, both ends included.

    Pages go by name, and lines by their numbers among all of the page's, from 1; None is the edge
    of the page. Where ranges overlap, a person's prevails over a model's, and then the later one.
    """

    hand: str
    first_page: str
    last_page: str
    first_line: int | None = None
    last_line: int | None = None
    labelled_by: str = ""

    def __str__(self) -> str:
        first, last = (
            f"{page} line {line}" if line else page
            for page, line in ((self.first_page, self.first_line), (self.last_page, self.last_line))
        )
        return f"{self.hand or 'No hand'}: {first} to {last}"

    @property
    def start(self) -> tuple[FolioKey, float]:
        """Sorts among (`folio_key`, line) pairs."""
        return folio_key(self.first_page), self.first_line or 0

    @property
    def stop(self) -> tuple[FolioKey, float]:
        """Sorts as `start` does."""
        return folio_key(self.last_page), self.last_line or math.inf

    def on_page(self, name: str) -> HandRange | None:
        """The part of the range that lies on one page."""
        if not self.start[0] <= folio_key(name) <= self.stop[0]:
            return None
        first = self.first_line if name == self.first_page else None
        last = self.last_line if name == self.last_page else None
        return HandRange(self.hand, name, name, first, last, self.labelled_by)


def read_ranges(db: sqlite3.Connection, document: int) -> list[HandRange]:
    """A document's ranges, in the order given."""
    query = f"SELECT {', '.join(HandRange._fields)} FROM hands WHERE document = ? ORDER BY id"
    return [HandRange(*row) for row in db.execute(query, (document,))]


def add_ranges(db: sqlite3.Connection, document: int, ranges: Iterable[HandRange]) -> None:
    """Add ranges after those that a document has."""
    for each in ranges:
        lines = {
            name: line and int(line) for name, line in each._asdict().items() if "line" in name
        }
        insert(db, "hands", {"document": document, **each._asdict(), **lines})


def hands_at(ranges: Sequence[HandRange], pages: pd.Series, lines: pd.Series) -> pd.Series:
    """The hand that the ranges give each (page name, line). It is missing where they give none."""
    places = pd.DataFrame({"page": pages, "line": lines.fillna(1)}).groupby(["page", "line"])
    keys = [(folio_key(page), line) for page, line in places.size().index.tolist()]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    keys.sort()
    hands = np.full(len(keys), None, object)
    for each in sorted(ranges, key=lambda each: not each.labelled_by):
        hands[order[bisect_left(keys, each.start) : bisect_right(keys, each.stop)]] = each.hand
    return pd.Series(hands[places.ngroup().to_numpy()], pages.index, object)


def hand_ranges(project: Project, document: str) -> list[HandRange]:
    """A document's ranges, in the order given."""
    with project.reading() as db:
        return read_ranges(db, known_document(db, document)["id"])


def _cited_at_ends(project: Project, document: str, span: HandRange) -> list[list[int]]:
    """The `cited_lines` of a range's first and last pages, where it ends within a photograph."""
    query = "SELECT id FROM pages WHERE document = ? AND name = ?"
    with project.reading() as db:
        number = known_document(db, document)["id"]
        ends = (span.first_page, span.first_line), (span.last_page, span.last_line)
        pages = [line and db.execute(query, (number, name)).fetchone() for name, line in ends]
        return [cited_lines(read_lines(db, *page)) if page else [] for page in pages]


def as_cited(project: Project, document: str, span: HandRange) -> HandRange:
    """A stored range with its lines counted as a reader counts them: without the glosses."""
    above, below = _cited_at_ends(project, document, span)
    first, last = span.first_line, span.last_line
    return span._replace(
        first_line=bisect_left(above, first) + 1 if first and above else first,
        last_line=max(bisect_right(below, last), 1) if last and below else last,
    )


def from_cited(project: Project, document: str, span: HandRange) -> HandRange:
    """The range to store for one whose lines are counted as a reader counts them."""

    def numbered(page: str, line: int | None, cited: list[int]) -> int | None:
        if line and 0 < len(cited) < line:
            raise InputError(f"{page} has {len(cited)} lines, not counting any glosses.")
        return cited[line - 1] if line and cited else line

    above, below = _cited_at_ends(project, document, span)
    return span._replace(
        first_line=numbered(span.first_page, span.first_line, above),
        last_line=numbered(span.last_page, span.last_line, below),
    )


def set_hand_ranges(
    project: Project, document: str, ranges: Iterable[HandRange], words: str = ""
) -> None:
    """Replace all of a document's ranges, as one change. `words` name it in the history."""
    given = [each._replace(hand=clean_text(each.hand)) for each in ranges]
    for each in given:
        if each.start > each.stop:
            cited = as_cited(project, document, each)
            raise InputError(f"This range ends before it begins. {cited}")
    with project.change(words or f"Set the hands of {document}") as db:
        number = known_document(db, document)["id"]
        if given != read_ranges(db, number):
            db.execute("DELETE FROM hands WHERE document = ?", (number,))
            add_ranges(db, number, given)
            _release_pages(db, number, [each for each in given if not each.labelled_by])


def _release_pages(db: sqlite3.Connection, document: int, ranges: Sequence[HandRange]) -> None:
    """Let a person's ranges speak for pages on which an import gave every letter its own hand."""
    for page, page_name, name in db.execute(
        "SELECT DISTINCT page, page_name, "
        "ifnull((SELECT name FROM pages WHERE id = page), page_name) "
        f"FROM letters WHERE {APART} AND document = ? AND hand IS NOT NULL",
        (document,),
    ).fetchall():
        on_page, values = (
            "+document = ? AND page IS ? AND page_name = ?",
            (document, page, page_name),
        )
        inheriting = f"SELECT 1 FROM letters WHERE {on_page} AND hand IS NULL"
        covered = any(each.on_page(name) for each in ranges)
        if covered and not db.execute(inheriting, values).fetchone():
            db.execute(f"UPDATE letters SET hand = NULL WHERE {on_page}", values)
