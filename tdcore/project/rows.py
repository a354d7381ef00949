"""Rows as dictionaries. Names come from the schema, and values are always bound."""

# ruff: noqa: S608

import json
import sqlite3
from collections.abc import Collection, Container, Iterable, Mapping
from functools import lru_cache
from itertools import batched, count, groupby
from typing import Any

from tdcore.project.schema import expected_layout

Row = dict[str, Any]

_ROWS_AT_ONCE = 50
_JSON = json.JSONEncoder(default=vars, separators=(",", ":"))


def _columns(table: str, names: Collection[str]) -> Collection[str]:
    if unknown := set(names).difference(expected_layout()[table], ["rowid"]):
        raise KeyError(f"The table {table} has no column {min(unknown)!r}.")
    return names


@lru_cache(maxsize=256)
def _insertion(table: str, names: tuple[str, ...], rows: int = 1) -> str:
    marks = ", ".join([f"({', '.join('?' * len(names))})"] * rows)
    return f"INSERT INTO {table} ({', '.join(_columns(table, names))}) VALUES {marks}"


def select(db: sqlite3.Connection, query: str, *values: object) -> list[Row]:
    """The rows of a query."""
    found = db.execute(query, values)
    names = [column[0] for column in found.description]
    return [dict(zip(names, row, strict=True)) for row in found]


def insert(db: sqlite3.Connection, table: str, row: Mapping[str, Any]) -> int:
    """Add a row, and give its id."""
    return db.execute(_insertion(table, tuple(row)), tuple(row.values())).lastrowid or 0


def insert_all(db: sqlite3.Connection, table: str, rows: Iterable[Mapping[str, Any]]) -> int:
    """Add rows, and count them.

    They go many to a statement, since for each statement SQLite copies every page that it touches.
    """
    added = 0
    for names, alike in groupby(rows, tuple):
        for batch in batched(alike, _ROWS_AT_ONCE, strict=False):
            values = [value for row in batch for value in row.values()]
            added += db.execute(_insertion(table, names, len(batch)), values).rowcount
    return added


def update(
    db: sqlite3.Connection, table: str, row: Mapping[str, Any], key: str, values: Iterable[object]
) -> None:
    """Set columns of the rows whose `key` is among `values`. Rows that agree are left alone."""
    settings = ", ".join(f"{name} = :{name}" for name in _columns(table, row))
    differs = " OR ".join(f"{name} IS NOT :{name}" for name in row)
    if row:
        db.executemany(
            f"UPDATE {table} SET {settings} WHERE {key} = :which AND ({differs})",
            ({**row, "which": value} for value in values),
        )


def listed(numbers: Iterable[int]) -> str:
    """Whole numbers, for a query's IN."""
    return f"({', '.join(str(int(number)) for number in numbers)})"


def to_json(value: object) -> str:
    """A value as short JSON. An object is written as its attributes."""
    return _JSON.encode(value)


def free_name(name: str, taken: Container[str]) -> str:
    """The name, numbered if it is taken."""
    numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(each for each in numbered if each not in taken)
