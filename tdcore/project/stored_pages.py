"""The pages of a project: photographs, their lines and text, and their documents."""

# ruff: noqa: S608 (names in queries are written here; values are always bound)

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd

from tdcore.corpus.io.tables import clean_text
from tdcore.errors import InputError
from tdcore.folios.layout import Box, Glyph, Line, Points
from tdcore.project.file import Project
from tdcore.project.letters import date_fields, update_letters

DESCRIPTION = ("document", "hand", "script", "region", "date", "date_from", "date_to")
"""The columns of a letter that it takes from its page."""

DOCUMENT_FIELDS = ("hand", "date", "script")

REMOVAL = "Remove the page"
"""How the change made by `remove_page` begins."""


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


def _points(listed: Sequence[Sequence[float]]) -> Points:
    return tuple((float(x), float(y)) for x, y in listed)


def _line(stored: Mapping[str, Any]) -> Line:
    return Line(
        str(stored["text"]),
        _points(stored["polygon"]),
        _points(stored["baseline"]),
        tuple(Glyph(str(glyph["text"]), _points(glyph["polygon"])) for glyph in stored["glyphs"]),
        bool(stored["right_to_left"]),
    )


def read_page(db: sqlite3.Connection, title: str) -> StoredPage:
    """One page, by its title."""
    row = db.execute(
        "SELECT document, photograph, width, height, text, fault, lines, columns "
        "FROM pages WHERE title = ?",
        (title,),
    ).fetchone()
    if row is None:
        raise InputError(f"The project has no page “{title}”.")
    try:
        lines = tuple(map(_line, json.loads(row[6])))
        columns = tuple(Box(*map(int, box)) for box in json.loads(row[7]))
    except (LookupError, TypeError, ValueError) as error:
        raise sqlite3.DatabaseError("a page's lines are malformed") from error
    return replace(StoredPage(title, *row[:6]), lines=lines, columns=columns)


def update_page(db: sqlite3.Connection, title: str, **fields: Any) -> None:
    """Set columns of a page. `lines` and `columns` are given as in a `StoredPage`."""
    for name, given in fields.items():
        value = json.dumps(given, default=asdict) if name in ("lines", "columns") else given
        db.execute(
            f"UPDATE pages SET {name} = :value WHERE title = :title AND {name} IS NOT :value",
            {"value": value, "title": title},
        )


def load_page(project: Project, title: str) -> StoredPage:
    """One page of a project, by its title."""
    with project.reading() as db:
        return read_page(db, title)


def page_of(project: Project, file: str) -> str | None:
    """The title of the page that a letter is on."""
    with project.reading() as db:
        row = db.execute("SELECT page FROM letters WHERE file = ?", (file,)).fetchone()
    return row[0] if row else None


def list_pages(project: Project) -> pd.DataFrame:
    """Each page by title, in the order added: document, photograph, counts of letters, fault."""
    count = "SELECT count(*) FROM letters WHERE page = title AND status ="
    with project.reading() as db:
        rows = db.execute(
            f"SELECT title, document, photograph, ({count} 'accepted'), ({count} 'doubtful'), "
            "fault FROM pages ORDER BY rowid"
        ).fetchall()
    columns = ["page", "document", "photograph", "letters", "doubtful", "fault"]
    return pd.DataFrame(rows, columns=columns).set_index("page")


def page_description(db: sqlite3.Connection, title: str) -> dict[str, Any]:
    """What a new letter on a page is told of its document, hand and date.

    The letters already there have the last word, since the Letters page can describe them too.
    A page of which nothing is known goes by the rest of its document.
    """
    document, hand, script, date = db.execute(
        "SELECT document, hand, script, date FROM pages WHERE title = ?", (title,)
    ).fetchone()
    names = ", ".join(DESCRIPTION)
    sources = [("page", title)] + ([] if hand or script or date else [("document", document)])
    for column, value in sources:
        if row := db.execute(
            f"SELECT {names} FROM letters WHERE {column} = ? "
            f"GROUP BY {names} ORDER BY count(*) DESC",
            (value,),
        ).fetchone():
            return dict(zip(DESCRIPTION, row, strict=True))
    return {"document": document, "hand": hand, "script": script, **date_fields(date)}


def _descriptions(db: sqlite3.Connection) -> dict[str, dict[str, Any]]:
    titles = db.execute("SELECT title FROM pages ORDER BY rowid").fetchall()
    return {title: page_description(db, title) for (title,) in titles}


def list_documents(project: Project) -> pd.DataFrame:
    """Each document that has pages, with the hand, date and script of its first."""
    with project.reading() as db:
        rows = list(_descriptions(db).values())
    table = pd.DataFrame(rows, columns=["document", *DOCUMENT_FIELDS, "date_from", "date_to"])
    return table.drop_duplicates("document", ignore_index=True)


def first_undated(project: Project) -> str | None:
    """The first document that has letters but no date, and so is likely the one in question."""
    with project.reading() as db:
        row = db.execute(
            "SELECT document FROM letters WHERE id IN "
            "(SELECT (SELECT min(id) FROM letters WHERE page = title) FROM pages) AND date = ''"
        ).fetchone()
    return row[0] if row else None


def describe_page(db: sqlite3.Connection, title: str, fields: Mapping[str, str]) -> None:
    """Give a page and its letters a hand, a date or a script."""
    given = {name: clean_text(fields[name]) for name in DOCUMENT_FIELDS if name in fields}
    if given:
        update_page(db, title, **given)
        files = db.execute("SELECT file FROM letters WHERE page = ?", (title,)).fetchall()
        years = date_fields(given["date"]) if "date" in given else {}
        update_letters(db, [file for (file,) in files], **(given | years))


def describe_documents(project: Project, changes: Mapping[str, Mapping[str, str]]) -> None:
    """Set hands, dates and scripts by the documents of `list_documents`, as one change."""
    with project.change("Describe documents") as db:
        for title, described in _descriptions(db).items():
            describe_page(db, title, changes.get(described["document"], {}))


def remove_page(project: Project, title: str) -> None:
    """Take a page out of a project, with its letters."""
    with project.change(f"{REMOVAL} “{title}”") as db:
        db.execute("DELETE FROM pages WHERE title = ?", (title,))
        for table in ("letters", "cuts", "refusals"):
            db.execute(f"DELETE FROM {table} WHERE page = ?", (title,))
