"""The project file's format: SQLite, built up by steps. Its version is the number of steps taken.

A released step is never edited; a change to the format is a new step at the end.
"""

import sqlite3
from contextlib import closing
from functools import cache

from tdcore.project.folios_schema import FOLIO_TABLES

APPLICATION_ID = int.from_bytes(b"TDSc")

LETTER_TABLES = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE revision (token TEXT NOT NULL)",
    "INSERT INTO revision VALUES (hex(randomblob(8)))",
    "CREATE TABLE contents (digest TEXT PRIMARY KEY, data BLOB NOT NULL)",
    """CREATE TABLE letters (
        id INTEGER PRIMARY KEY,
        file TEXT NOT NULL UNIQUE,
        letter TEXT NOT NULL DEFAULT '',
        document TEXT NOT NULL DEFAULT '',
        hand TEXT NOT NULL DEFAULT '',
        script TEXT NOT NULL DEFAULT '',
        region TEXT NOT NULL DEFAULT '',
        date TEXT NOT NULL DEFAULT '',
        date_from REAL, date_to REAL,
        page TEXT NOT NULL DEFAULT '',
        part TEXT NOT NULL DEFAULT '',
        x REAL, y REAL, width REAL, height REAL, confidence REAL,
        status TEXT NOT NULL DEFAULT 'accepted'
            CHECK (status IN ('accepted', 'doubtful', 'excluded')),
        labelled_by TEXT NOT NULL DEFAULT '',
        doubt TEXT NOT NULL DEFAULT '',
        reviewed INTEGER NOT NULL DEFAULT 0,
        negative INTEGER NOT NULL DEFAULT 0,
        crop TEXT NOT NULL,
        untouched TEXT NOT NULL DEFAULT ''
    )""",
    "CREATE INDEX letters_by_page ON letters (page)",
    """CREATE TABLE forms (
        crop TEXT NOT NULL, negative INTEGER NOT NULL, ink_version INTEGER NOT NULL,
        fingerprint TEXT NOT NULL, aspect REAL, ground_tone REAL, ink_tone REAL,
        image BLOB NOT NULL,
        PRIMARY KEY (crop, negative)
    )""",
    """CREATE TABLE models (
        name TEXT PRIMARY KEY, content TEXT NOT NULL, letters_digest TEXT NOT NULL,
        letter_count INTEGER NOT NULL
    )""",
    """CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, words TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE changed_rows (
        id INTEGER PRIMARY KEY, change INTEGER NOT NULL, table_name TEXT NOT NULL,
        row_id INTEGER NOT NULL, before TEXT
    )""",
    "CREATE INDEX changed_rows_by_change ON changed_rows (change)",
)

MIGRATIONS: list[tuple[str, ...]] = [LETTER_TABLES, FOLIO_TABLES]

UNLOGGED = {"revision", "changes", "changed_rows", "contents", "forms"}
"""Tables that undo leaves alone: its own, caches, and bytes that are stored under their digest."""


def migrate(db: sqlite3.Connection, to: int | None = None) -> None:
    """Take the steps that a database has not taken yet, inside the caller's transaction."""
    to = len(MIGRATIONS) if to is None else to
    for step in MIGRATIONS[db.execute("PRAGMA user_version").fetchone()[0] : to]:
        for statement in step:
            db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {to}")


def layout(db: sqlite3.Connection) -> dict[str, tuple[str, ...]]:
    """The columns of each table. A view or a trigger, which no project has, is given none."""
    objects = db.execute(
        "SELECT name, type FROM sqlite_master WHERE type != 'index' AND name NOT GLOB 'sqlite_*'"
    )
    columns = "SELECT name FROM pragma_table_info(?)"
    return {
        name: tuple(row[0] for row in db.execute(columns, (name,))) if kind == "table" else ()
        for name, kind in objects.fetchall()
    }


@cache
def expected_layout(version: int) -> dict[str, tuple[str, ...]]:
    """The layout of a sound file of this version."""
    with closing(sqlite3.connect(":memory:")) as db:
        migrate(db, version)
        return layout(db)
