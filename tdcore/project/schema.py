"""The project file's format: SQLite, whose `user_version` is VERSION.

A change to it needs a new version, a step in `migration` and a sample in the tests.
"""

# ruff: noqa: S608 (names in queries are written here)

import sqlite3
from contextlib import closing
from functools import cache

APPLICATION_ID = int.from_bytes(b"TDSc")
VERSION = 3

APART = "coalesce(hand, script, region, date) IS NOT NULL"
"""Picks out, by an index, the few letters that are described otherwise than their document."""

_TEXT = "TEXT NOT NULL DEFAULT ''"

SINCE_VERSION_1 = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE revision (token TEXT NOT NULL)",
    "INSERT INTO revision VALUES (hex(randomblob(8)))",
    "CREATE TABLE contents (digest TEXT PRIMARY KEY, data BLOB NOT NULL)",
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

SINCE_VERSION_3 = (
    # `described` (JSON) is what an uploaded table last said, so that saying it again undoes no
    # correction. `other_dates` are those that the pages of an earlier format gave.
    f"""CREATE TABLE documents (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,
        hand {_TEXT}, script {_TEXT}, region {_TEXT}, date {_TEXT}, date_from REAL, date_to REAL,
        described TEXT NOT NULL DEFAULT '{{}}', other_dates {_TEXT}
    )""",
    # A range names its pages, so it also covers those that are added between them.
    f"""CREATE TABLE hands (
        id INTEGER PRIMARY KEY, document INTEGER NOT NULL, hand TEXT NOT NULL,
        first_page TEXT NOT NULL, last_page TEXT NOT NULL, first_line INTEGER, last_line INTEGER,
        labelled_by {_TEXT}
    )""",
    # `photograph` names a row of `contents`. `columns` and `source` are JSON. `folder` and
    # `transcription` (a digest) are as last uploaded. `fault` says why a page gave no letters.
    f"""CREATE TABLE pages (
        id INTEGER PRIMARY KEY, document INTEGER NOT NULL, name TEXT NOT NULL,
        photograph TEXT NOT NULL UNIQUE, width INTEGER NOT NULL, height INTEGER NOT NULL,
        text {_TEXT}, fault {_TEXT}, columns TEXT NOT NULL DEFAULT '[]',
        source TEXT NOT NULL DEFAULT '{{}}', folder {_TEXT}, transcription {_TEXT},
        UNIQUE (document, name)
    )""",
    # `shape` (JSON) has the other fields of a `Line`.
    f"""CREATE TABLE lines (
        id INTEGER PRIMARY KEY, page INTEGER NOT NULL, number INTEGER NOT NULL, text {_TEXT},
        layer TEXT NOT NULL DEFAULT 'main', labelled_by {_TEXT}, shape TEXT NOT NULL
    )""",
    "CREATE INDEX lines_by_page ON lines (page)",
    # An imported letter has a `page_name` in place of a page, and files (`crop`, `untouched`) in
    # place of a mask. `cut` (JSON) is the letter as it was harvested: where the row differs, the
    # user corrected it. The columns from `hand` on are NULL unless they differ from the document's.
    f"""CREATE TABLE letters (
        id INTEGER PRIMARY KEY, file TEXT NOT NULL UNIQUE, letter {_TEXT},
        document INTEGER NOT NULL, page INTEGER, page_name {_TEXT}, line INTEGER, position INTEGER,
        marks {_TEXT}, layer TEXT NOT NULL DEFAULT 'main', part {_TEXT},
        x REAL, y REAL, width REAL, height REAL, turns INTEGER NOT NULL DEFAULT 0, confidence REAL,
        status TEXT NOT NULL DEFAULT 'accepted'
            CHECK (status IN ('accepted', 'doubtful', 'excluded')),
        labelled_by {_TEXT}, doubt {_TEXT}, reviewed INTEGER NOT NULL DEFAULT 0,
        negative INTEGER NOT NULL DEFAULT 0, crop {_TEXT}, untouched {_TEXT},
        picture INTEGER NOT NULL, fingerprint INTEGER, cut TEXT,
        hand TEXT, script TEXT, region TEXT, date TEXT, date_from REAL, date_to REAL
    )""",
    "CREATE INDEX letters_by_page ON letters (page)",
    "CREATE INDEX letters_by_document ON letters (document)",
    f"CREATE INDEX letters_apart ON letters (document) WHERE {APART}",
    "CREATE TABLE deletions (id INTEGER PRIMARY KEY, page INTEGER NOT NULL, cut TEXT NOT NULL)",
    # Places that were proposed as a letter, and that the user said are not.
    """CREATE TABLE refusals (
        id INTEGER PRIMARY KEY, page INTEGER NOT NULL, letter TEXT NOT NULL,
        x INTEGER NOT NULL, y INTEGER NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL
    )""",
    # See `pictures.Picture`. A letter that changes its looks gets a new row.
    """CREATE TABLE pictures (
        id INTEGER PRIMARY KEY, ink_version INTEGER, aspect REAL, ground_tone REAL, ink_tone REAL,
        form BLOB, preview BLOB, mask BLOB, light_ink INTEGER NOT NULL DEFAULT 0
    )""",
    # Counting millions of letters would take a second. Page 0 stands for none.
    """CREATE TABLE tallies (
        document INTEGER, page INTEGER, status TEXT, letters INTEGER NOT NULL,
        PRIMARY KEY (page, document, status)
    ) WITHOUT ROWID""",
)

UNLOGGED = {"revision", "changes", "changed_rows", "contents", "pictures", "tallies"}
"""Tables that undo leaves alone: its own, the counts, and those that are only added to."""


def create(db: sqlite3.Connection, statements: tuple[str, ...]) -> None:
    """Add tables, and mark the database as a project of this version."""
    for statement in statements:
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {VERSION}")


def keep_tallies(db: sqlite3.Connection) -> None:
    """Count each letter that this connection adds, moves or removes."""
    added, removed = (
        f"INSERT INTO tallies VALUES ({row}.document, ifnull({row}.page, 0), {row}.status, {step}) "
        f"ON CONFLICT (page, document, status) DO UPDATE SET letters = letters + {step};"
        for row, step in (("new", 1), ("old", -1))
    )
    for event, body in (
        ("INSERT", added),
        ("DELETE", removed),
        ("UPDATE OF document, page, status", removed + added),
    ):
        db.execute(f'CREATE TEMP TRIGGER "{event}" AFTER {event} ON main.letters BEGIN {body} END')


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
def expected_layout() -> dict[str, tuple[str, ...]]:
    """The layout of a sound file of this version."""
    with closing(sqlite3.connect(":memory:")) as db:
        create(db, SINCE_VERSION_1 + SINCE_VERSION_3)
        return layout(db)
