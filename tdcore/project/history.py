"""Undo and redo for any table: triggers note each row as it was before a change touched it.

The log holds values, never SQL, so a project from someone else cannot make undo run anything.
"""

# ruff: noqa: S608 (names in queries come from the schema; values are always bound)

import json
import sqlite3
from dataclasses import dataclass
from typing import Any

from tdcore.project.rows import Row, insert_all
from tdcore.project.schema import UNLOGGED, expected_layout

_JSON = json.JSONEncoder(default=lambda data: [data.hex()], separators=(",", ":"))


@dataclass(frozen=True)
class Change:
    """One step of a project's history."""

    id: int
    words: str
    undone: bool


def _logged_tables() -> dict[str, tuple[str, ...]]:
    tables = expected_layout()
    return {name: columns for name, columns in tables.items() if name not in UNLOGGED}


def _pack(table: str, *values: Any) -> str:
    row = zip(expected_layout()[table], values, strict=True)
    filled = {name: value for name, value in row if value is not None}
    return _JSON.encode(filled)


def record(db: sqlite3.Connection, change: int | None) -> None:
    """Log all that this connection does from now on under one change, or under none."""
    if not db.execute("SELECT 1 FROM temp.sqlite_master WHERE name = 'recording'").fetchone():
        _watch(db)
    db.execute("DELETE FROM recording")
    db.execute("INSERT INTO recording SELECT :id WHERE :id IS NOT NULL", {"id": change})


def _watch(db: sqlite3.Connection) -> None:
    db.create_function("pack", -1, _pack)
    db.execute("CREATE TEMP TABLE recording (change INTEGER)")
    for table, columns in _logged_tables().items():
        old = ", ".join(f'old."{column}"' for column in columns)
        log = (
            "INSERT INTO changed_rows (change, table_name, row_id, before) "
            f"SELECT change, '{table}'"
        )
        was_absent = f"{log}, new.rowid, NULL FROM recording"
        was = f"{log}, old.rowid, pack('{table}', {old}) FROM recording"
        for event, body in (
            ("INSERT", was_absent),
            ("DELETE", was),
            ("UPDATE", f"{was}; {was_absent} WHERE new.rowid != old.rowid"),
        ):
            db.execute(
                f'CREATE TEMP TRIGGER "log {event} {table}" AFTER {event} ON main."{table}" '
                f"BEGIN {body}; END"
            )


def _unpack(table: str, row_id: int, before: str) -> Row:
    row = json.loads(before)
    kept = {name: row[name] for name in expected_layout()[table] if name in row}
    values = {name: bytes.fromhex(v[0]) if isinstance(v, list) else v for name, v in kept.items()}
    return {"rowid": row_id, **values}


def reverse(db: sqlite3.Connection, change: int) -> None:
    """Put back the rows that a change touched. Its log becomes the way to reverse that again."""
    (last,) = db.execute("SELECT max(id) FROM changed_rows").fetchone()
    log = "FROM changed_rows WHERE change = ? AND id <= ?"
    tables = [name for (name,) in db.execute(f"SELECT DISTINCT table_name {log}", (change, last))]
    record(db, change)
    try:
        for table in tables:
            if table not in _logged_tables():
                raise KeyError(table)
            own, values = f"{log} AND table_name = ?", (change, last, table)
            db.execute(f'DELETE FROM "{table}" WHERE rowid IN (SELECT row_id {own})', values)
            # Of a row that was touched several times, the first entry counts.
            firsts = db.execute(f"SELECT row_id, before, min(id) {own} GROUP BY row_id", values)
            rows = (_unpack(table, *first[:2]) for first in firsts if first[1] is not None)
            insert_all(db, table, rows)
    except (LookupError, TypeError, ValueError, sqlite3.IntegrityError) as error:
        raise sqlite3.DatabaseError("the history is malformed") from error
    db.execute(f"DELETE {log}", (change, last))
    db.execute("UPDATE changes SET undone = NOT undone WHERE id = ?", (change,))
    _revise(db, change)


def _revise(db: sqlite3.Connection, change: int) -> None:
    chained = "? || ':' || substr(token, -16) || hex(randomblob(8))"
    db.execute(f"UPDATE revision SET token = {chained}", (change,))


def begin(db: sqlite3.Connection, words: str, continuing: int | None = None) -> int:
    """Record under a new change, or under the one given if no other has come since."""
    last = db.execute("SELECT id, undone FROM changes ORDER BY id DESC").fetchone()
    change = continuing if last == (continuing, 0) else None
    change = change or db.execute("INSERT INTO changes (words) VALUES (?)", (words,)).lastrowid
    assert change is not None
    record(db, change)
    return change


def finish(db: sqlite3.Connection, change: int) -> None:
    """Close a change. If it did anything, what was undone cannot be redone."""
    if not db.execute("SELECT 1 FROM changed_rows WHERE change = ?", (change,)).fetchone():
        db.execute("DELETE FROM changes WHERE id = ?", (change,))
        return
    db.execute("DELETE FROM changed_rows WHERE change IN (SELECT id FROM changes WHERE undone)")
    db.execute("DELETE FROM changes WHERE undone")
    _revise(db, change)


def forget(db: sqlite3.Connection) -> None:
    """Drop every change, so that none can be undone or redone."""
    db.execute("DELETE FROM changed_rows")
    db.execute("DELETE FROM changes")
    db.execute("UPDATE revision SET token = hex(randomblob(8))")


def read_revision(db: sqlite3.Connection) -> str:
    """A token that differs after every change, undo and redo."""
    return str(db.execute("SELECT max(token) FROM revision").fetchone()[0])


def touched_since(db: sqlite3.Connection, earlier: str) -> dict[str, set[int]] | None:
    """The rows, by table, that differ from a revision's. None if that is over a step behind."""
    revision = read_revision(db)
    change, _, tokens = revision.partition(":")
    if revision == earlier:
        return {}
    if tokens[:16] != earlier[-16:]:
        return None
    touched: dict[str, set[int]] = {}
    query = "SELECT table_name, row_id FROM changed_rows WHERE change = ?"
    for table, row in db.execute(query, (change,)):
        touched.setdefault(table, set()).add(row)
    return touched


def read_changes(db: sqlite3.Connection) -> list[Change]:
    """Every change, the oldest first."""
    rows = db.execute("SELECT id, words, undone FROM changes ORDER BY id")
    return [Change(number, words, bool(undone)) for number, words, undone in rows]
