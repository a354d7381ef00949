"""What each image in a listing is: from the tables beside it, or else from its folders."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import numpy as np
lazy import pandas as pd

from tdcore.arrays import Frame
from tdcore.corpus.dates import read_dates
from tdcore.corpus.io.columns import SYNONYMS
from tdcore.corpus.io.files import Entry, Listing, portable_name
from tdcore.corpus.io.matching import Mention, match_files
from tdcore.corpus.io.tables import (
    IMAGE_NAME,
    TABLE_SUFFIXES,
    CodePageError,
    Table,
    check_encoding,
    check_table_size,
    clean_text,
    read_table,
)
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.limits import MAX_ROWS

TABLE, CREDIT_FILE = "letters.csv", "CREDIT.txt"
STATUSES = ("accepted", "doubtful", "excluded")

_TEXTS_TRIED = 20
_FIELDS = [*SYNONYMS, "where"]
_OF_DOCUMENT = ("hand", "script", "region", "date", "date_from", "date_to")
_NUMBERS = ("x", "y", "width", "height", "confidence")

_Row = dict[str, str]


@dataclass
class Description:
    """A row for each image that is to be read, and what was left out or assumed."""

    frame: Frame
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class AmbiguousTable(Skipped):
    """A table that could be read if its code page were given."""


def is_table(name: str) -> bool:
    """Whether a file's name says that it is a table."""
    return name.lower().endswith(TABLE_SUFFIXES)


def read_entry(entry: Entry, name: str, encoding: str | None = None) -> Table:
    """A listed file as a table. One past the limit is refused unread."""
    check_table_size(entry.size)
    return read_table(entry.read(), name, encoding)


def find_tables(listing: Listing, encoding: str | None = None) -> tuple[list[Table], list[Skipped]]:
    """The tables in a listing, and those that could not be read."""
    check_encoding(encoding)
    tables, skipped = [], []
    for name in filter(is_table, listing.entries):
        try:
            tables.append(read_entry(listing.entries[name], name, encoding))
        except InputError as error:
            kind = AmbiguousTable if isinstance(error, CodePageError) else Skipped
            skipped.append(kind(name, str(error)))
    # Excel gives tab-separated tables the same extension as notes and transcriptions.
    texts = [name for name in listing.entries if name.lower().endswith(".txt")]
    for name in sorted(texts, key=lambda name: name.count("/"))[:_TEXTS_TRIED]:
        try:
            table = read_entry(listing.entries[name], name, encoding)
        except CodePageError as error:  # it has our headers, or nothing would be in doubt
            skipped.append(AmbiguousTable(name, str(error)))
        except InputError:
            continue
        else:
            if "file" in table.columns and len(table.columns) > 1:
                tables.append(table)
    return tables, skipped


def _rows(table: Table) -> list[_Row]:
    columns = list(table.frame)
    return [
        {column: cell for column, cell in zip(columns, cells, strict=True) if cell}
        for cells in table.frame.to_numpy().tolist()
    ]


def _letter_tables(tables: Sequence[Table], result: Description) -> list[Table]:
    """The tables that list files. Beside one called `letters`, the others are by-products."""
    listing_files = [table for table in tables if "file" in table.columns]
    own = [t for t in listing_files if posixpath.basename(t.name).lower().startswith("letters.")]
    folders = {posixpath.dirname(table.name) for table in own}
    used = [t for t in listing_files if t in own or posixpath.dirname(t.name) not in folders]
    reason = "The table called “letters” beside it is used instead."
    result.skipped += [Skipped(table.name, reason) for table in listing_files if table not in used]
    return used


def _combined(name: str, rows: list[_Row], result: Description) -> _Row | None:
    """One row from all that mention a file, unless they contradict each other."""
    combined = dict(rows[0])
    for row in rows[1:]:
        for column, cell in row.items():
            if column not in ("file", "where") and combined.setdefault(column, cell) != cell:
                reason = (
                    f"It is listed twice, with the {column} “{combined[column]}” "
                    f"({combined['where']}) and “{cell}” ({row['where']})."
                )
                result.skipped.append(Skipped(name, reason))
                return None
    return combined | {"file": name}


def _listed(tables: Sequence[Table], images: Sequence[str], result: Description) -> list[_Row]:
    rows, mentions = [], []
    for table in tables:
        folder = posixpath.dirname(table.name)
        for row in _rows(table):
            if "file" not in row:
                result.skipped.append(Skipped(row["where"], "The row names no file."))
                continue
            if "untouched" in row:
                row["untouched"] = portable_name(f"{folder}/{row['untouched']}")
            hints = (row.get(column, "") for column in ("document", "letter", "hand", "folder"))
            rows.append(row)
            mentions.append(Mention(row["file"], folder, tuple(hints)))
    accounted = {row["untouched"] for row in rows if "untouched" in row}
    already_skipped = {each.file for each in result.skipped}
    claims = defaultdict(list)
    for row, found in zip(rows, match_files(mentions, images), strict=True):
        if len(found) == 1:
            claims[found[0]].append(row)
        elif found:
            reason = f"It could be {found[0]} or {found[1]}. Give its folder in {row['where']}."
            result.skipped.append(Skipped(row["file"], reason))
        elif portable_name(row["file"]) not in already_skipped:
            reason = f"There is no such file, though {row['where']} lists it."
            result.skipped.append(Skipped(row["file"], reason))
    result.skipped += [
        Skipped(name, "It is not listed in the table.")
        for name in images
        if name not in claims and name not in accounted
    ]
    return list(filter(None, (_combined(name, them, result) for name, them in claims.items())))


def _folders(name: str) -> tuple[str, str]:
    """The folders above a file's own, and its own."""
    above, _, own = posixpath.dirname(name).rpartition("/")
    return clean_text(above), clean_text(own)


def _from_folders(images: Sequence[str], result: Description) -> list[_Row]:
    pairs = [_folders(name) for name in images]
    above, own = (set(names) for names in zip(*pairs, strict=True)) if pairs else (set(), set())
    if {len(name) for name in above} == {1} and min(map(len, own)) > 2:
        result.notes.append("With no table, the folders were read as letter/document.")
        pairs = [(document, letter) for letter, document in pairs]
    elif above == {"train", "test"}:
        rows = zip(images, pairs, strict=True)
        return [{"file": name, "letter": letter, "part": part} for name, (part, letter) in rows]
    elif any(above):
        result.notes.append("With no table, the folders were read as document/letter.")
    return [
        {"file": name, "letter": letter, "document": document}
        for name, (document, letter) in zip(images, pairs, strict=True)
    ]


def _label_by_folder(rows: list[_Row], result: Description) -> None:
    """For a table with no letters: folders name them, if a document's crops lie in several."""
    folders = defaultdict(set)
    for row in rows:
        folders[row.get("document") or row.get("hand")].add(_folders(row["file"])[1])
    if any(len(names) > 1 for names in folders.values()):
        result.notes.append("The table has no column of letters, so each folder's name is used.")
        for row in rows:
            row["letter"] = _folders(row["file"])[1]


def _add_documents(rows: list[_Row], table: Table, result: Description) -> None:
    """Fill in hands and dates from a table with a row for each document or folder."""
    key = "folder" if "folder" in table.columns else "document"
    known: dict[str, _Row] = {}
    for given in _rows(table):
        first = known.setdefault(given.get(key, ""), given)
        if any(first.get(column) != given.get(column) for column in _OF_DOCUMENT):
            reason = f"{given['where']} contradicts {first['where']}; does it lack a file column?"
            result.skipped.append(Skipped(table.name, reason))
            return
    known.pop("", None)
    used = False
    for row in rows:
        names = (row.get("document", ""), *map(clean_text, row["file"].split("/")[:-1]))
        if name := next((name for name in names if name in known), ""):
            used = True
            if "where" not in row and row.get("letter") == name:
                row["letter"] = row["document"] if len(row["document"]) == 1 else ""
            if "where" not in row or not row.get("document"):
                row["document"] = known[name].get("document", name)
            for column in _OF_DOCUMENT:
                row.setdefault(column, known[name].get(column, ""))
    if not used:
        reason = "It has no column of file names, and none of its documents is among the folders."
        result.skipped.append(Skipped(table.name, reason))


def _name_cells(frame: pd.DataFrame, column: str, odd: pd.Series, outcome: str) -> list[str]:
    if not odd.any():
        return []
    first = frame[odd].iloc[0]
    more = f" So are {odd.sum() - 1:,} more." if odd.sum() > 1 else ""
    return [f"The {column} “{first[column]}” ({first['where']}) is {outcome}.{more}"]


def _finish(rows: list[_Row], result: Description) -> None:
    frame, notes = read_dates(pd.DataFrame(rows, columns=_FIELDS, dtype=object).fillna(""))
    for column in _NUMBERS:
        cells = frame[column].str.replace(",", ".")
        if column != "confidence":  # 1,200 pixels, or 1.2?
            cells = cells.mask(cells.str.fullmatch(r"[1-9]\.\d{3}"), "")
        numbers = pd.to_numeric(cells, errors="coerce").astype(float)
        odd = ~np.isfinite(numbers) & (frame[column] != "")
        notes += _name_cells(frame, column, odd, "not a plain number, and is left empty")
        frame[column] = numbers.where(np.isfinite(numbers))
    for column in ("line", "position"):  # another's table may well hold text under these headers
        frame[column] = pd.to_numeric(frame[column], errors="coerce").replace(
            [np.inf, -np.inf], np.nan
        )
    status = frame["status"].str.lower()
    known = status.isin(STATUSES)
    # Where no cell is one of our words, the column is someone else's and means something else.
    odd = ~known & (status != "") & (known.any() | status.str.startswith(("exclu", "reject")))
    notes += _name_cells(frame, "status", odd, "not understood, and is taken as doubtful")
    frame["status"] = status.where(known, "accepted").mask(odd, "doubtful")
    frame["part"] = frame["part"].str.lower()
    result.notes += notes
    result.frame = frame.drop(columns=["where", "folder"])


def _unheeded(table: Table) -> list[str]:
    """Name the headers that were not understood, if one of them may be the letter or document."""
    unused = [h for h in table.cells if h not in table.columns.values() and table.cells[h].any()]
    missing = [column for column in ("letter", "document", "date") if column not in table.columns]
    if "date_from" in table.columns and "date" in missing:
        missing.remove("date")
    if not unused or not missing or "status" in table.columns:
        return []
    return [
        (
            f"{table.name} has no column for the {' or '.join(missing)}. "
            f"These headers were not recognised: {', '.join(unused[:12])}."
        )
    ]


def _mentions(table: Entry, pictures: list[str]) -> bool:
    """Whether a table that cannot be read seems to name some of these pictures."""
    with suppress(InputError):
        check_table_size(table.size)
        data, names = table.read(), map(PurePosixPath, pictures[:: 1 + len(pictures) // 20])
        return any((n.stem if len(n.stem) > 3 else n.name).encode() in data for n in names)
    return False


def describe(
    listing: Listing,
    columns: Mapping[str, Mapping[str, str]] | None = None,
    encoding: str | None = None,
) -> Description:
    """Describe a listing's images. `columns` maps columns by hand, for each table by its name."""
    tables, unusable = find_tables(listing, encoding)
    tables = [table.mapped((columns or {}).get(table.name, {})) for table in tables]
    unusable += [
        Skipped(table.name, "No column of file names was found. Head that column “file”.")
        for table in tables
        if not {"file", "document", "folder"} & set(table.columns)
    ]
    result = Description(pd.DataFrame(), skipped=[*listing.skipped, *unusable])
    result.notes += [note for table in tables for note in table.notes]
    others = {CREDIT_FILE, *(table.name for table in tables)}
    images = [name for name in listing.entries if not is_table(name) and name not in others]
    if letter_tables := _letter_tables(tables, result):
        rows = _listed(letter_tables, images, result)
        result.notes += [note for table in letter_tables for note in _unheeded(table)]
        if not any("letter" in table.columns for table in letter_tables):
            _label_by_folder(rows, result)
    else:
        pictures = [name for name in images if IMAGE_NAME.search(name)]
        flat = len({_folders(name)[1] for name in pictures}) < 2
        for broken in unusable:
            # Folders can stand in for a broken table only if it was not meant to overrule them.
            if flat or _mentions(listing.entries[broken.file], pictures):
                fault = CodePageError if isinstance(broken, AmbiguousTable) else InputError
                raise fault(f"{broken.file}: {broken.reason}")
        rows = _from_folders(images, result)
    if len(rows) > MAX_ROWS:
        raise InputError(f"There are {len(rows):,} letters. The limit is {MAX_ROWS:,}.")
    for table in tables:
        if "file" not in table.columns and {"document", "folder"} & set(table.columns):
            _add_documents(rows, table, result)
    _finish(rows, result)
    return result
