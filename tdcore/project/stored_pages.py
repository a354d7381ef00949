"""The pages of a project: photographs, with their lines, text and source."""

# ruff: noqa: S608 (names in queries are written here; values are always bound)

import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import cv2
import numpy as np
lazy import pandas as pd

from tdcore.corpus.folio_order import folio_key
from tdcore.errors import InputError
from tdcore.folios.layout import Box, Glyph, Layout, Line, Page, Source
from tdcore.project.descriptions import drop_empty_documents
from tdcore.project.rows import Row, insert, select, to_json, update
lazy from tdcore.project.file import Project

TITLES = (
    "SELECT pages.*, documents.name AS document_name, documents.name || '/' || pages.name AS title "
    "FROM pages JOIN documents ON documents.id = document"
)
"""The rows of `pages`, each with the title by which others know it."""

_OF_LINE = ("text", "layer", "labelled_by")


@dataclass(frozen=True)
class StoredPage:
    """A page of a project. `photograph` names its file for `Project.content`.

    `text` is the transcription as the user last gave it; `lines` hold it as it was last paired.
    `columns` are those that the user marked. `fault` says what could not be cut, and why.
    """

    title: str
    document: str
    photograph: str
    width: int
    height: int
    text: str = ""
    fault: str = ""
    lines: tuple[Line, ...] = ()
    columns: tuple[Box, ...] = ()
    name: str = ""
    source: Source = field(default_factory=Source)


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _from_json(kind: Any, stored: Mapping[str, Any]) -> Any:
    return kind(**{name: _tuples(value) for name, value in stored.items()})


def line_from(stored: Mapping[str, Any]) -> Line:
    """A line from its fields, as JSON gives them."""
    glyphs = tuple(_from_json(Glyph, glyph) for glyph in stored.get("glyphs", ()))
    line: Line = _from_json(Line, {**stored, "glyphs": glyphs})
    return line


def line_row(line: Line) -> Row:
    """A line's columns. `shape` has those of its other fields that are set."""
    shape = {name: value for name, value in vars(line).items() if value and name not in _OF_LINE}
    return {name: getattr(line, name) for name in _OF_LINE} | {"shape": to_json(shape)}


def read_source(stored: str) -> Source:
    """A page's `source` column."""
    try:
        source: Source = _from_json(Source, json.loads(stored))
    except (AttributeError, TypeError, ValueError) as error:
        raise sqlite3.DatabaseError("a page's source is malformed") from error
    return source


def page_row(db: sqlite3.Connection, title: str) -> Row:
    """A page's row of TITLES."""
    for row in select(db, f"{TITLES} WHERE title = ?", title):
        return row
    raise InputError(f"The project has no page “{title}”.")


def read_lines(db: sqlite3.Connection, page: int) -> tuple[Line, ...]:
    """A page's lines, in reading order."""
    query = f"SELECT {', '.join(_OF_LINE)}, shape FROM lines WHERE page = ? ORDER BY number"
    try:
        return tuple(line_from(json.loads(r.pop("shape")) | r) for r in select(db, query, page))
    except (AttributeError, TypeError, ValueError) as error:
        raise sqlite3.DatabaseError("a page's lines are malformed") from error


def read_page(db: sqlite3.Connection, title: str) -> StoredPage:
    """One page, by its title."""
    row = page_row(db, title)
    return StoredPage(
        title,
        row["document_name"],
        **{name: row[name] for name in ("photograph", "width", "height", "text", "fault", "name")},
        lines=read_lines(db, row["id"]),
        columns=tuple(Box(*box) for box in json.loads(row["columns"])),
        source=read_source(row["source"]),
    )


def line_at(lines: Sequence[Line], point: Sequence[float]) -> int | None:
    """The number, from 1, of the line that holds a point or lies nearest to it."""
    depths = {
        number: cv2.pointPolygonTest(np.array(points, np.float32), [*map(float, point)], True)
        for number, line in enumerate(lines, 1)
        if (points := line.polygon or line.baseline)
    }
    return max(depths, key=depths.__getitem__, default=None)


def write_lines(db: sqlite3.Connection, page: Row, lines: Sequence[Line]) -> None:
    """Replace a page's lines. Letters and hand ranges stay with a line that is renumbered."""
    before = read_lines(db, page["id"])
    if before == tuple(lines):
        return
    db.execute("DELETE FROM lines WHERE page = ?", (page["id"],))
    for number, line in enumerate(lines, 1):
        insert(db, "lines", {"page": page["id"], "number": number, **line_row(line)})
    same = {line.polygon or line.baseline: number for number, line in enumerate(lines, 1)}
    moves = {}
    for number, line in enumerate(before, 1):
        points = line.polygon or line.baseline
        now = same.get(points) or (points and line_at(lines, np.mean(points, axis=0).tolist()))
        if now and now != number:
            moves[number] = now
    cases = " ".join(f"WHEN {old} THEN {new}" for old, new in moves.items())
    for table, column, on_page in (
        ("letters", "line", "page = :id"),
        ("hands", "first_line", "document = :document AND first_page = :name"),
        ("hands", "last_line", "document = :document AND last_page = :name"),
    ) * bool(moves):
        moved = f"CASE {column} {cases} END"
        db.execute(f"UPDATE {table} SET {column} = {moved} WHERE {on_page} AND {moved}", page)


def update_page(db: sqlite3.Connection, title: str, **fields: Any) -> None:
    """Set columns of a page. `lines` and `columns` are given as in a `StoredPage`."""
    page = page_row(db, title)
    if "lines" in fields:
        write_lines(db, page, fields.pop("lines"))
    if "columns" in fields:
        fields["columns"] = to_json(fields["columns"])
    update(db, "pages", fields, "id", [page["id"]])


def load_page(project: Project, title: str) -> StoredPage:
    """One page of a project, by its title."""
    with project.reading() as db:
        return read_page(db, title)


def page_of(project: Project, file: str) -> tuple[str, str] | None:
    """The title of a letter's page and its own document. The title is empty if it has no page."""
    with project.reading() as db:
        row: tuple[str, str] | None = db.execute(
            f"SELECT ifnull((SELECT title FROM ({TITLES}) WHERE id = page), ''), documents.name "
            "FROM letters JOIN documents ON documents.id = document WHERE file = ?",
            (file,),
        ).fetchone()
    return row


def list_pages(project: Project, documents: Collection[str] | None = None) -> pd.DataFrame:
    """Each page by title, a document's in folio order, with counts of its letters.

    `folio` is what its library calls it, if that is known.
    """
    count = "SELECT total(letters) FROM tallies WHERE page = p.id AND status ="
    with project.reading() as db:
        rows = db.execute(
            "SELECT document, title, document_name, name, "
            "ifnull(json_extract(source, '$.folio'), ''), photograph, "
            f"({count} 'accepted'), ({count} 'doubtful'), fault FROM ({TITLES}) p"
        ).fetchall()
    rows = [row for row in rows if documents is None or row[2] in documents]
    rows.sort(key=lambda row: (row[0], folio_key(row[3])))
    columns = ["page", "document", "name", "folio", "photograph", "letters", "doubtful", "fault"]
    table = pd.DataFrame([row[1:] for row in rows], columns=columns).set_index("page")
    return table.astype({"letters": int, "doubtful": int})


def project_pages(project: Project, documents: Collection[str] | None = None) -> list[Page]:
    """The pages in the order of `list_pages`, to be read as any others are.

    Their letters are `project.corpus(pages=[page.title])`.
    """

    def layout(page: int) -> Layout:
        with project.reading() as db:
            return Layout(read_lines(db, page))

    with project.reading() as db:
        rows = select(db, f"SELECT *, id IN (SELECT page FROM lines) AS lined FROM ({TITLES})")
    return [
        Page(
            row["name"],
            row["document_name"],
            partial(project.content, row["photograph"]),
            partial(layout, row["id"]) if row["lined"] else None,
            source=read_source(row["source"]),
        )
        for row in sorted(rows, key=lambda row: (row["document"], folio_key(row["name"])))
        if documents is None or row["document_name"] in documents
    ]


def remove_page(project: Project, title: str) -> None:
    """Take a page out of a project, with its letters."""
    with project.change(f"Remove the page “{title}”") as db:
        page = page_row(db, title)
        db.execute("DELETE FROM pages WHERE id = :id", page)
        for table in ("letters", "lines", "deletions", "refusals"):
            db.execute(f"DELETE FROM {table} WHERE page = :id", page)
        drop_empty_documents(db)
