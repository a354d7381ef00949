"""Excel workbooks, with each cell as the text that Excel shows."""

import datetime as dt
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import openpyxl
import pandas as pd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import get_column_letter, range_boundaries

from tdcore.errors import InputError
from tdcore.limits import MAX_COLUMNS, MAX_ROWS, MAX_TABLE_BYTES

_EXCEL_ROWS = 1_048_576
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, dt.datetime):
        return value.date().isoformat()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        # The zeros of a shelfmark such as 0012 or 12.10 live in the cell's format.
        if padded := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format):
            return f"{value:0{len(padded[0])}.{len(padded[2] or '')}f}"
        return f"{value:.15g}"
    return str(value)


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()
    rows: list[list[str]] = []
    filled = 0
    for cells in sheet.iter_rows():
        rows.append([_shown(cell) for cell in cells[:MAX_COLUMNS]])
        filled += any(rows[-1])
        if filled > MAX_ROWS + 1 or len(rows) > _EXCEL_ROWS:
            raise InputError(f"The table has too many rows. The limit is {MAX_ROWS:,}.")
    return rows


def _fill_merged(rows: list[list[str]], sheet: Any) -> None:
    """Repeat a cell that is merged down several rows, as a shelfmark often is."""
    # openpyxl's streaming reader does not report merged cells.
    with sheet._get_source() as source:
        ranges = {range_boundaries(found.decode()) for found in _MERGED.findall(source.read())}
    filled_to: dict[int, int] = {}
    for column, top, _, bottom in sorted(ranges):
        if filled_to.get(column, 0) < top <= len(rows) and column <= len(rows[top - 1]):
            filled_to[column] = bottom
            for row in rows[top:bottom]:
                row.extend([""] * (column - len(row)))
                row[column - 1] = rows[top - 1][column - 1]


def _sheets(data: bytes, results: bool) -> Iterator[list[list[str]]]:
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
    with closing(book):
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                rows = _rows(sheet)
                _fill_merged(rows, sheet)
                yield rows


def read_sheets(data: bytes) -> list[list[list[str]]]:
    """The rows of each visible sheet. A formula gives its stored result, or else its own text."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_TABLE_BYTES:
                raise InputError(
                    f"The workbook unpacks past the limit of {MAX_TABLE_BYTES // 1024**2} MB."
                )
        sheets = list(_sheets(data, results=False))
        if any(cell.startswith("=") for rows in sheets for row in rows for cell in row):
            for rows, results in zip(sheets, _sheets(data, results=True), strict=True):
                for row, values in zip(rows, results, strict=True):
                    row[:] = [
                        value or (typed if re.fullmatch(r'=[^"]*', typed) else "")
                        for value, typed in zip(values, row, strict=True)
                    ]
    except InputError:
        raise
    except Exception as error:  # openpyxl lets the errors of zip, XML and its own model through.
        raise InputError("The workbook cannot be read. Save it again as XLSX or CSV.") from error
    return sheets


def workbook_bytes(frame: pd.DataFrame) -> bytes:
    """A workbook whose columns are all formatted as text, so that Excel keeps 0012 as typed."""
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for number in range(1, frame.shape[1] + 1):
        column = sheet.column_dimensions[get_column_letter(number)]
        column.number_format, column.width = "@", 24
    for number, row in enumerate([frame.columns, *frame.to_numpy()], start=1):
        for place, value in enumerate(row, start=1):
            if text := ILLEGAL_CHARACTERS_RE.sub("", str(value)):
                cell = sheet.cell(number, place, text)
                cell.data_type, cell.number_format = "s", "@"
    sheet.freeze_panes = "A2"
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
