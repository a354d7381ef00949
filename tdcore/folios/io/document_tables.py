"""Hands, scripts and dates, from tables with a row for each folder, document or page."""

from collections.abc import Mapping

from tdcore.corpus.dates import describe_years, read_dates
from tdcore.corpus.io.describing import TABLE, is_table, read_entry
from tdcore.corpus.io.files import Entry, portable_name
from tdcore.corpus.io.tables import IMAGE_NAME, Table
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.io.page_files import Name, PageFiles

FIELDS = ("hand", "script", "date")

_KEYS = ("file", "page", "folder", "document")
_SMALL_TABLE = 2 * 1024**2  # of a table that merely lies nearby, nothing larger is opened

_Row = dict[str, str]


def _bare(name: str) -> str:
    return IMAGE_NAME.sub("", portable_name(name)).casefold()


class _Register:
    """One table's rows, by the path that each names."""

    def __init__(self, table: Table) -> None:
        self.name = table.name
        self.used = False
        self.rows: dict[str, list[_Row]] = {}
        frame, _ = read_dates(table.frame)
        for row in frame.to_dict("records"):
            cells = {str(key): cell for key, cell in row.items() if isinstance(cell, str) and cell}
            if "date_from" in table.columns or "date_to" in table.columns:
                years = describe_years(row["date_from"], row["date_to"])
                cells["date"] = years or cells.get("date", "")
            for key in {_bare(cells[key]) for key in _KEYS if key in cells}:
                self.rows.setdefault(key, []).append(cells)

    def find(self, image: Name) -> list[_Row]:
        """The rows that name a page's file or, failing that, the nearest folder above it."""
        folders = {part.casefold() for part in image.parts[:-1]}
        for path in (image, *image.parents):
            parts = _bare(str(path)).split("/")
            for start in range(len(parts)):
                rows = self.rows.get("/".join(parts[start:]), [])
                if path == image:  # many books have a folio of this name
                    named = [r for r in rows if _bare(r.get("document", "")) in folders]
                    rows = named or [r for r in rows if "file" in r and "folder" not in r]
                if rows:
                    self.used = True
                    return rows
        return []


class DocumentTables:
    """The tables among some files, and those nearby. Given ones come first, then the nearest."""

    def __init__(self, files: PageFiles) -> None:
        self._faults: dict[Skipped, None] = {}
        self._given = self._read(files, files.given, report=True)
        nearby = {
            name: entry
            for name, entry in files.above().items()
            if name not in files.given and entry.size <= _SMALL_TABLE
        }
        self._nearby = self._read(files, nearby, report=False)

    def _read(
        self, files: PageFiles, entries: Mapping[Name, Entry], report: bool
    ) -> list[_Register]:
        registers = []
        for name in sorted(entries, key=lambda name: -len(name.parts)):
            if not is_table(name.name) or name.name == TABLE:
                continue
            try:
                table = read_entry(entries[name], files.short(name))
                if not set(_KEYS) & set(table.columns):
                    raise InputError("It has no column headed “document” or “folder”.")
                if "letter" not in table.columns:
                    registers.append(_Register(table))
            except InputError as error:
                if report:
                    self._faults[Skipped(files.short(name), str(error))] = None
        return registers

    def describe(self, image: Name) -> _Row:
        """What is said of a page: `FIELDS`, and `document` if the page's own row gives it."""
        described: _Row = {}
        for register in (*self._given, *self._nearby):
            rows = register.find(image)
            if "document" in described and not rows:
                rows = register.find(Name(described["document"], image.name))
            of_page = all(_bare(row.get("file", "")).endswith(_bare(image.name)) for row in rows)
            for field in ("document", *FIELDS) if of_page else FIELDS:
                cells = list(dict.fromkeys(row[field] for row in rows if row.get(field)))
                if len(cells) == 1:
                    described.setdefault(field, cells[0])
                elif cells:
                    reason = (
                        f"{rows[0]['where']} and another row give the {field} of one document as "
                        f"both “{cells[0]}” and “{cells[1]}”, so neither is used."
                    )
                    self._faults[Skipped(register.name, reason)] = None
        return described

    def skipped(self) -> list[Skipped]:
        """What was wrong with the tables, once every page has been described."""
        reason = "None of its rows names one of the folders of pages."
        return [*self._faults, *(Skipped(r.name, reason) for r in self._given if not r.used)]
