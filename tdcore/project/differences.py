"""What a table says of a project's letters that the project does not, to be applied or not."""

import sqlite3
from collections.abc import Iterator
from typing import Any

import pandas as pd

from tdcore.corpus.dates import describe_years, parse_date, read_dates
from tdcore.corpus.io.describing import STATUSES
from tdcore.corpus.io.tables import Table
from tdcore.errors import InputError
from tdcore.project.descriptions import FIELDS, describe, find_document
from tdcore.project.documents import move_letters
from tdcore.project.export import exported_names
from tdcore.project.file import Project
from tdcore.project.letters import update_letters
from tdcore.project.rows import Row

COMPARED = ("document", "letter", "status", "layer", *FIELDS)
_COLUMNS = ["file", "document", "column", "was", "now", "values", "whole"]


def _values(letter: Row, field: str) -> tuple[Any, ...]:
    return tuple(None if pd.isna(letter[c]) else letter[c] for c in FIELDS.get(field, (field,)))


def _shown(values: tuple[Any, ...]) -> str:
    """A value in words. A date's years are named only if they are not what its text gives."""
    text, *years = values
    if not years or tuple(years) == tuple(parse_date(text) or (None, None)):
        return str(text)
    return f"{text} ({describe_years(*years) or 'no years'})"


def _of_document(name: str, size: int, pairs: list[tuple[Row, Row]]) -> Iterator[tuple[Any, ...]]:
    for field in COMPARED:
        stated = [(old, _values(new, field)) for old, new in pairs if new.get(field)]
        shown = {values: _shown(values) for values in {values for _, values in stated}}
        # One date speaks for the document. One hand does so only if all its letters are given it.
        whole = field in FIELDS and name != "" and len(shown) == 1
        whole &= field != "hand" or len(stated) >= size
        for old, values in stated:
            # A table with no columns of years cannot contradict years that were corrected.
            if shown[values] != old[field] and values != _values(old, field):
                yield (
                    old["file"],
                    name,
                    field,
                    _shown(_values(old, field)),
                    shown[values],
                    values,
                    whole,
                )


def compare(db: sqlite3.Connection, stored: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """A row for each cell of `given` that differs from that of `stored`, row for row.

    An empty cell says nothing. A difference is `whole` if it concerns the whole document.
    """
    sizes = dict(
        db.execute(
            "SELECT name, sum(letters) FROM documents JOIN tallies ON document = id GROUP BY id"
        )
    )
    columns = ["file", *COMPARED, "date_from", "date_to"]
    groups: dict[str, list[tuple[Row, Row]]] = {}
    for old, new in zip(
        *(t.filter(columns).to_dict("records") for t in (stored, given)), strict=True
    ):
        groups.setdefault(new.get("document") or old["document"], []).append((old, new))
    rows = [
        row
        for name, pairs in groups.items()
        for row in _of_document(name, sizes.get(name, 0), pairs)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def stated(table: pd.DataFrame) -> pd.DataFrame:
    """A table without the hands that merely repeat the document, which say nothing."""
    return table.assign(hand=table["hand"].where(table["hand"] != table["document"], ""))


def table_differences(project: Project, table: Table) -> pd.DataFrame:
    """Compare a table that came without images. It names letters as a project or export does."""
    if "file" not in table.columns:
        raise InputError(f"{table.name} has no column of file names. Head that column “file”.")
    given = read_dates(
        table.frame.reindex(columns=["file", *COMPARED, "date_from", "date_to"], fill_value="")
    )[0]
    status = given["status"].str.lower()
    given = stated(given.assign(status=status.where(status.isin(STATUSES), ""), layer=""))
    letters = project.letters()
    places = {name: row for row, name in enumerate(exported_names(letters)[0])}
    places |= {name: row for row, name in enumerate(letters["file"])}
    given = given[given["file"].isin(places)]
    if given.empty:
        raise InputError(
            f"{table.name} names none of the letters of {project.name}. Bring its images too."
        )
    with project.reading() as db:
        return compare(db, letters.iloc[given["file"].map(places)], given)


def summarise(differences: pd.DataFrame) -> pd.DataFrame:
    """Each distinct difference, with how many letters it concerns and the first of them."""
    groups = differences.groupby(["document", "column", "was", "now"], sort=False)["file"]
    return groups.agg(letters="size", first="first").reset_index()


def write_differences(db: sqlite3.Connection, differences: pd.DataFrame) -> None:
    """Make the project say what the table does. Letters are moved first, and then described."""
    ordered = differences.sort_values("column", key=lambda c: c != "document", kind="stable")
    groups = ordered.groupby(["column", "document", "now", "whole"], sort=False)
    for (field, name, _, whole), group in groups:
        fields = dict(zip(FIELDS.get(field, (field,)), group["values"].iat[0], strict=True))
        if field == "document":
            move_letters(db, group["file"].tolist(), name)
        elif whole and (document := find_document(db, name)):
            describe(db, document, fields)
            update_letters(db, group["file"], **dict.fromkeys(fields))
        else:
            by_person = {"labelled_by": ""} if field == "letter" else {}
            update_letters(db, group["file"], **fields, **by_person)
        if whole and field == "hand" and find_document(db, name):
            db.execute(
                "DELETE FROM hands WHERE document = (SELECT id FROM documents WHERE name = ?)",
                (name,),
            )


def apply_differences(project: Project, differences: pd.DataFrame) -> None:
    """Take a table's word for these differences, as one change."""
    with project.change("Apply a corrected table") as db:
        write_differences(db, differences)
