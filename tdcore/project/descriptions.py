"""What is said of a document, once: its hand, script, region and date.

A letter has a value of its own only where it differs, as a corrector's letter does in its hand.
"""

import sqlite3
from collections import Counter
from collections.abc import Mapping
from typing import Any

from tdcore.corpus.dates import Years, describe_years, parse_date
from tdcore.corpus.io.tables import clean_text
from tdcore.errors import InputError
from tdcore.project.rows import Row, insert, select, update
from tdcore.project.schema import APART

DATE = ("date", "date_from", "date_to")
FIELDS = {"hand": ("hand",), "script": ("script",), "region": ("region",), "date": DATE}
"""Each thing that can be said, and the columns that hold it."""

COLUMNS = ("hand", "script", "region", *DATE)
UNDESCRIBED: Row = dict.fromkeys(COLUMNS) | dict.fromkeys(FIELDS, "")


def date_fields(date: str, years: Years | None = None) -> Row:
    """The columns for a date as typed. `years` corrects the interval that is read from it."""
    if years is not None:
        if 0 in years:
            raise InputError("There is no year 0: 1 BC is -1, and AD 1 follows it.")
        if years.first is not None and years.last is not None and years.first > years.last:
            raise InputError(f"The first year, {years.first}, is after the last, {years.last}.")
        date = date or describe_years(*years)
    first, last = years or parse_date(date) or (None, None)
    return {"date": date, "date_from": first, "date_to": last}


def typed_fields(typed: Mapping[str, str | None], years: Years | None = None) -> Row:
    """The columns for those of FIELDS that were typed."""
    given = {name: clean_text(text) for name, text in typed.items() if text is not None}
    return given | (date_fields(given["date"], years) if "date" in given else {})


def commonest(counts: Mapping[tuple[Any, ...], int]) -> Row:
    """A document's description, from how many of its letters have each value of COLUMNS.

    An empty cell casts no vote, except for the hand, where it means that the hand is in question.
    """
    common = dict(UNDESCRIBED)
    for field, columns in FIELDS.items():
        start, votes = COLUMNS.index(field), Counter[tuple[Any, ...]]()
        for values, count in counts.items():
            if count and (values[start] or field == "hand"):
                votes[values[start : start + len(columns)]] += count
        if votes:
            common.update(
                zip(columns, max(sorted(votes, key=repr), key=votes.__getitem__), strict=True)
            )
    return common


def own_fields(letter: Mapping[str, Any], document: Mapping[str, Any]) -> Row:
    """A letter's COLUMNS as they are stored: None where it goes by its document."""
    own: Row = dict.fromkeys(COLUMNS)
    for field, columns in FIELDS.items():
        if (letter[field] or field == "hand") and any(letter[c] != document[c] for c in columns):
            own.update({column: letter[column] for column in columns})
    return own


def find_document(db: sqlite3.Connection, name: str) -> Row | None:
    """A document's row."""
    return next(iter(select(db, "SELECT * FROM documents WHERE name = ?", name)), None)


def known_document(db: sqlite3.Connection, name: str) -> Row:
    """The row of a document that must be there."""
    if (document := find_document(db, name)) is None:
        raise InputError(f"The project has no document “{name}”.")
    return document


def ensure_document(
    db: sqlite3.Connection, name: str, description: Mapping[str, Any] = UNDESCRIBED
) -> Row:
    """A document's row, added with this description if it is new.

    The document "" holds the letters that have none. They share no description.
    """
    if find_document(db, name) is None:
        given = description if name else UNDESCRIBED
        insert(db, "documents", {"name": name} | {column: given[column] for column in COLUMNS})
    return known_document(db, name)


def describe(db: sqlite3.Connection, document: Row, fields: Mapping[str, Any]) -> None:
    """Set columns of a document. Its letters then agree with it, though they keep other hands."""
    if not document["name"]:
        update(db, "letters", fields, "document", [document["id"]])
        return
    settled = {"other_dates": ""} if "date" in fields else {}
    update(db, "documents", {**fields, **settled}, "id", [document["id"]])
    own = dict.fromkeys(name for name in fields if name != "hand")
    update(db, "letters", own, f"{APART} AND document", [document["id"]])


def drop_empty_documents(db: sqlite3.Connection) -> None:
    """Delete the documents that have neither a page nor a letter."""
    db.execute(
        "DELETE FROM documents WHERE id NOT IN "
        "(SELECT document FROM pages UNION SELECT document FROM tallies WHERE letters)"
    )
    db.execute("DELETE FROM hands WHERE document NOT IN (SELECT id FROM documents)")
