"""Tables as spreadsheets save them, read as text; and CSV that is safe to open in one."""

import codecs
import csv
import io
import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

lazy import pandas as pd
lazy from bs4.dammit import UnicodeDammit

from tdcore.arrays import Frame
from tdcore.corpus.io.columns import recognise_columns
from tdcore.errors import InputError
from tdcore.limits import MAX_COLUMNS, MAX_ROWS, MAX_TABLE_BYTES
lazy from tdcore.corpus.io.workbooks import read_sheets

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods")
ENCODINGS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "mac_roman": "Macintosh Western",
}
IMAGE_NAME = re.compile(
    r"\.(png|jpe?g|jp2|j2k|tiff?|webp|hei[cf]|avif|bmp|gif|p[bgp]m)$", re.IGNORECASE
)

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 30
_FORMULA = re.compile(r"'*[=+\-@\t\r].", re.DOTALL)
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_INVISIBLE = "\ufeff\u200b\u200e\u200f"

_Rows = list[list[str]]

# Bytes that cannot be decoded get our own message.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class CodePageError(InputError):
    """A table is not in Unicode, and only its user can say which code page it is in."""


@dataclass(frozen=True, eq=False)
class Table:
    """A table's cells under its own headers, and which header holds each of our columns.

    The index of `cells` is the row's number as a spreadsheet shows it. `code_page` is empty for
    Unicode.
    """

    name: str
    cells: Frame
    columns: Mapping[str, str]
    notes: tuple[str, ...] = ()
    code_page: str = ""

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The recognised columns under our names, and `where`, which names the row."""
        frame = pd.DataFrame(
            {column: self.cells[header] for column, header in self.columns.items()},
            index=self.cells.index,
        )
        # A no-break space, pasted in with a shelfmark, would make one document into two.
        for column in {"document", "hand", "script"} & set(frame):
            frame[column] = frame[column].str.replace("[\u00a0\u202f]", " ", regex=True)
        where = [f"{self.name} row {number}".strip() for number in frame.index]
        return frame.assign(where=where).reset_index(drop=True)

    def mapped(self, columns: Mapping[str, str]) -> Table:
        """The table with columns chosen by hand. An empty header leaves that column out."""
        chosen = {**self.columns, **columns}
        return replace(self, columns={k: v for k, v in chosen.items() if v in self.cells})


def clean_text(text: str) -> str:
    """Text as it is compared and stored: trimmed and composed (NFC), but never folded."""
    return unicodedata.normalize("NFC", text.strip().strip(_INVISIBLE).strip())


def _unguarded(cell: str) -> str:
    text = clean_text(cell)
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def check_encoding(encoding: str | None) -> None:
    """Refuse a name that is not a code page's."""
    try:
        "a".encode(encoding or "ascii")
    except (LookupError, ValueError) as error:
        listed = ", ".join(ENCODINGS)
        raise InputError(f"“{encoding}” is not a code page. Try one of {listed}.") from error


def _is_western(table: Table) -> bool:
    """Whether the names are in Latin letters: Greek α and Cyrillic б are saved as á is."""
    for column in {"letter", "document", "hand"} & set(table.columns):
        letters = "".join(filter(str.isalpha, "".join(table.frame[column].unique())))
        if 3 * len(letters.encode("ascii", "ignore")) < len(letters):
            return False
    return True


def _header_row(rows: _Rows) -> tuple[int, int]:
    """How many columns the likeliest header names, and its row. A title may stand above it."""
    filled = list(islice((at for at, row in enumerate(rows) if any(row)), _TITLE_ROWS))
    if not filled:
        return -1, 0
    named = {at: len(recognise_columns(rows[at][:MAX_COLUMNS])) for at in filled}
    first_data = next((at for at in filled if any(map(IMAGE_NAME.search, rows[at]))), len(rows))
    above = [at for at in filled if at < first_data] or filled[:1]
    best = max(above, key=lambda at: (named[at], sum(map(bool, rows[at]))))
    return named[best], best


def _records(text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            # An unclosed quotation mark would swallow the rows after it without a word.
            if strict and reader.line_num > line and any(_swallows(c, delimiter) for c in row):
                raise csv.Error
            line = reader.line_num + 1
            yield row
    except csv.Error as error:
        if strict:
            raise InputError(f"A quotation mark in line {line} is never closed.") from error


def _swallows(cell: str, delimiter: str) -> bool:
    later = [line.split(delimiter) for line in cell.splitlines()[1:]]
    return any(len(cells) > 1 and any(map(IMAGE_NAME.search, cells)) for cells in later)


def _delimited_rows(text: str) -> _Rows:
    def merit(delimiter: str) -> tuple[int, int]:
        rows = list(_records(text[:65536], delimiter, strict=False))
        named, at = _header_row(rows)
        return named, len(rows[at]) if rows else 0

    rows: _Rows = []
    filled = 0
    for row in _records(text, max(_DELIMITERS, key=merit), strict=True):
        rows.append(row[: MAX_COLUMNS + 1] if any(row) else [])
        filled += bool(rows[-1])
        if filled > MAX_ROWS + 1 or len(rows) > 4 * MAX_ROWS:
            raise InputError(f"The table has too many rows. The limit is {MAX_ROWS:,}.")
    return rows


def _distinct(headers: list[str]) -> list[str]:
    names: list[str] = []
    for number, header in enumerate(headers, start=1):
        name = header or f"Column {number}"
        while name in names:
            name += f" ({number})"
        names.append(name)
    return names


def _tabulate(rows: _Rows, name: str) -> Table:
    named, at = _header_row(rows)
    if named < 0:
        raise InputError("The table is empty.")
    headless = not named and any(map(IMAGE_NAME.search, rows[at]))
    headers = [""] * len(rows[at]) if headless else [clean_text(cell) for cell in rows[at]]
    width, start = len(headers), at + (not headless)
    if width > MAX_COLUMNS:
        raise InputError(f"The table has too many columns. The limit is {MAX_COLUMNS:,}.")
    body = {}
    for number, row in enumerate(rows[start:], start=start + 1):
        cells = [_unguarded(cell) for cell in row]
        if any(cells[width:]):
            raise InputError(
                f"Row {number} has more cells than the header. Give every column a header, "
                "and put quotation marks round any cell that holds a comma or semicolon."
            )
        if any(cells) and cells[:width] != headers:
            body[number] = (cells + [""] * width)[:width]
    names = _distinct(headers)
    frame = pd.DataFrame(list(body.values()), index=list(body), columns=names, dtype=object)
    columns = {column: names[place] for column, place in recognise_columns(headers).items()}
    if "file" not in columns:
        for header in (header for header in names if header not in columns.values()):
            sample = frame[header].head(50).tolist()
            if 2 * sum(bool(IMAGE_NAME.search(cell)) for cell in sample) > len(sample):
                columns["file"] = header
                break
    return Table(name, frame, columns)


def _read(data: bytes, name: str, encoding: str | None) -> Table:
    if data.startswith(b"\xd0\xcf\x11\xe0") or name.lower().endswith(".ods"):
        raise InputError("This kind of spreadsheet cannot be read. Save it as XLSX or CSV.")
    if data.startswith(b"PK\x03\x04"):
        sheets = read_sheets(data) or [[]]
        widest = max(len(row) for rows in sheets for row in [[], *rows])
        rows = max(sheets, key=_sheet_merit)
        at = _header_row(rows)[1]
        if rows:
            rows[at] += [""] * (widest - len(rows[at]))
        return _tabulate(rows, name)
    code_page = encoding or "cp1252"
    decoded = UnicodeDammit(data, user_encodings=["utf-8", code_page])
    text, used = decoded.unicode_markup or "", codecs.lookup(decoded.original_encoding or "utf-8")
    if "\0" in text:
        raise InputError("The file is not a table of text. Save it as “CSV UTF-8” or as XLSX.")
    table = _tabulate(_delimited_rows(text), name)
    if used.name.startswith("utf") and not decoded.contains_replacement_characters:
        return table
    decodable = used.name == codecs.lookup(code_page).name
    if table.columns and not (decodable and (encoding or _is_western(table))):
        raise CodePageError(
            "The table is not in Unicode, and does not say which alphabet its code page holds. "
            "Save it as “CSV UTF-8” or as XLSX, or choose its code page (in a command: --encoding)."
        )
    note = (
        f"{name or 'The table'} is not in Unicode and was read as "
        f"{ENCODINGS.get(code_page, code_page)}. If its letters look wrong, save it as “CSV UTF-8”."
    )
    return replace(table, notes=(note,), code_page=code_page)


def _sheet_merit(rows: _Rows) -> tuple[bool, int]:
    named, at = _header_row(rows)
    return named > 0 and "file" in recognise_columns(rows[at]), named


def check_table_size(size: int) -> None:
    """Refuse a table by its size in bytes, before it is read."""
    if size > MAX_TABLE_BYTES:
        raise InputError(f"The table is too large. The limit is {MAX_TABLE_BYTES // 1024**2} MB.")


def read_table(source: bytes | Path, name: str = "", encoding: str | None = None) -> Table:
    """Read CSV, TSV or XLSX by its content. Every cell is text, and stays as typed."""
    check_encoding(encoding)
    if isinstance(source, Path):
        name = name or source.name
        try:
            check_table_size(source.stat().st_size)
            source = source.read_bytes()
        except OSError as error:
            raise InputError(f"{name} cannot be opened: {error.strerror}.") from error
    check_table_size(len(source))
    return _read(source, name, encoding)


def _guarded(value: Any) -> Any:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def csv_text(frame: pd.DataFrame, index: bool = False) -> str:
    """CSV in which no cell is a formula: one that would be gets an apostrophe in front.

    `read_table` takes that apostrophe off again.
    """
    safe = frame.copy()
    for place, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(place, frame.iloc[:, place].astype(object).map(_guarded))
    safe = safe.rename(index=_guarded if index else None, columns=_guarded)
    safe = safe.rename_axis(index=[_guarded(name) for name in safe.index.names])
    return str(safe.to_csv(index=index, lineterminator="\r\n")).replace("\r\n", "\n")


def csv_bytes(frame: pd.DataFrame, index: bool = False) -> bytes:
    """`csv_text` as a file, with the byte-order mark by which Excel knows UTF-8."""
    return csv_text(frame, index).encode("utf-8-sig")
