"""Write a harvest as a corpus: crops and `letters.csv`, leaving the user's corrections as they are.

Each page's cuts first wait in a zip under `.harvest`, which is where a broken run resumes. Only
then is the table read and replaced, so it may be edited meanwhile. A record of each page says what
the last harvest wrote, and whatever now differs from it is the user's.
"""

import hashlib
import io
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
from filelock import FileLock, Timeout

from tdcore import __version__
from tdcore.corpus.io.describing import TABLE
from tdcore.corpus.io.files import portable_name, safe_name
from tdcore.corpus.io.tables import csv_text, read_table
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.claims import Earlier, cut_fields, reconcile
from tdcore.folios.harvest import harvest_each
from tdcore.folios.io.discovery import Discovery
from tdcore.folios.layout import Box, Page, PageHarvest
from tdcore.imaging.decode import encode_png
from tdcore.limits import MAX_ROWS
from tdcore.progress import Progress, part, silent

RECORD_FORMAT = 1
COLUMNS = (
    *("file", "letter", "document", "hand", "script", "date", "page", *Box._fields, "confidence"),
    *("status", "line", "position", "marks", "untouched", "negative", "layer", "labelled_by"),
    *("rights", "credit", "source"),
)

_PICTURES = ("file", "untouched")
_OF_THE_RUN = (*_PICTURES, "confidence", "line", "position", "negative")
_RECORDS, _DRAFT, _CUTS = ".harvest", "letters.new", "cuts.json"

Row = dict[str, str]


@dataclass
class Written:
    """For each document, its pages, letters and doubtful letters; and the corrections kept."""

    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    corrections: int = 0


def _checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def _inputs(page: Page) -> str:
    """A digest of what a page's cuts depend on. A library's photograph is not fetched for it."""
    digest = hashlib.sha256(repr((__version__, page.source)).encode())
    digest.update(b"" if page.source.canvas else page.read_image())
    digest.update(repr([read() for read in (page.read_layout, page.read_text) if read]).encode())
    return digest.hexdigest()[:32]


def _zipped(result: PageHarvest) -> tuple[bytes, int, tuple[Skipped, ...]]:
    """A page's crops and rows as a zip, how many they are, and what was left out."""
    page, rows, stream = result.page, [], io.BytesIO()
    if not result.cuts:
        return b"", 0, result.skipped
    place = f"{safe_name(page.document[:60])}/{safe_name(Path(page.name).stem[:60])}"
    of_page = {"document": page.document, "page": page.name, "negative": "no"}
    of_page |= {
        "rights": page.source.rights,
        "credit": page.source.credit,
        "source": page.source.address,
    }
    with ZipFile(stream, "w") as archive:
        for number, cut in enumerate(result.cuts):
            row = of_page | {name: str(value) for name, value in cut_fields(cut).items()}
            for column, kind, pixels in (
                ("file", "letters", cut.crop),
                ("untouched", "untouched", cut.untouched),
            ):
                data = encode_png(pixels)
                # The name holds a checksum, by which a retouched crop is known.
                row[column] = (
                    f"{kind}/{place}/{cut.line:03}-{cut.position:03}-{_checksum(data)}.png"
                )
                archive.writestr(f"{column}{number}", data)
            rows.append(row)
        archive.writestr(_CUTS, json.dumps({"inputs": _inputs(page), "cuts": rows}))
    return stream.getvalue(), len(rows), result.skipped


def _read_rows(path: Path) -> tuple[list[str], dict[str, list[Row]]]:
    """An existing table's columns, under our names, and its rows by file."""
    try:
        table = read_table(path)
        if "file" not in table.columns:
            raise InputError("It has no column of file names.")
    except InputError as error:
        raise InputError(
            f"{path} is left as it is. {error} Mend it, or harvest elsewhere."
        ) from None
    ours = {header: column for column, header in table.columns.items() if column in COLUMNS}
    cells = table.cells.rename(columns=ours)
    rows = defaultdict(list)
    for values in cells.to_numpy().tolist():
        row = {column: cell for column, cell in zip(cells, values, strict=True) if cell}
        rows[portable_name(row.get("file", ""))].append(row)
    return list(cells), rows


def _csv(rows: Sequence[Row], columns: Sequence[str]) -> str:
    return csv_text(pd.DataFrame(rows, columns=columns))


def _described(row: Row) -> Row:
    return {column: cell for column, cell in row.items() if column not in _OF_THE_RUN}


class _Folder:
    """A harvest folder, while this program holds its lock."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.records, self.table = folder, folder / _RECORDS, folder / TABLE
        self.written = Written()
        self._settle()
        if not self.table.exists():  # the user is starting afresh, and has deleted no letter
            for record in self.records.glob("*.json"):
                record.unlink()

    def _settle(self) -> None:
        """Put new records in place if their table is, and otherwise drop them with its draft."""
        draft = self.records / _DRAFT
        for ready in self.records.glob("*.ready"):
            if draft.exists():
                ready.unlink()
            else:
                ready.with_suffix(".zip").unlink(missing_ok=True)
                ready.replace(ready.with_suffix(".json"))
        draft.unlink(missing_ok=True)

    def path(self, page: Page, suffix: str) -> Path:
        return self.records / f"{hashlib.sha256(page.title.encode()).hexdigest()[:24]}{suffix}"

    def save(self, path: Path, data: bytes) -> None:
        """Write a file whole, or not at all."""
        (self.records / "part").write_bytes(data)
        (self.records / "part").replace(path)

    def _record(self, page: Page) -> tuple[str, list[Row]]:
        try:
            record = json.loads(self.path(page, ".json").read_bytes())
            later = record["format"] > RECORD_FORMAT
            rows = [{key: str(cell) for key, cell in row.items()} for row in record["cuts"]]
        except FileNotFoundError, ValueError, KeyError, TypeError, AttributeError:
            return "", []  # With no record, every row of the table is taken to be the user's.
        if later:
            raise InputError(f"{self.folder} was harvested by a later release. Update tdcore.")
        return record.get("inputs", ""), [row for row in rows if row.keys() >= {*_PICTURES}]

    def is_cut(self, page: Page) -> bool:
        """Whether the page has been cut before, as it is now."""
        known, waiting = self._record(page)[0], self.path(page, ".zip")
        with suppress(InputError, OSError, BadZipFile, KeyError, ValueError):
            if waiting.exists():
                with ZipFile(waiting) as archive:
                    known = archive.testzip() or json.loads(archive.read(_CUTS))["inputs"]
            if known and known == _inputs(page):
                return True
        waiting.unlink(missing_ok=True)
        return False

    def _is_as_written(self, file: str) -> bool:
        parts = file.split("/")
        if (
            len(parts) == 4
            and parts[0] in ("letters", "untouched")
            and not re.search(r"\\|/\.", file)
        ):
            with suppress(OSError):
                return _checksum((self.folder / file).read_bytes()) in parts[-1]
        return False

    def _write_picture(self, wanted: str, data: bytes) -> str:
        file, number = wanted, 1
        if (
            _checksum(data) not in file
            or file.count("/") != 3
            or re.search(r"\\|^[./]|/\.|:", file)
        ):
            raise InputError(f"{self.records} is damaged. Harvest into a new folder.")
        while (self.folder / file).exists():
            if self._is_as_written(file):
                return file
            number += 1
            file = f"{wanted.removesuffix('.png')}-{number}.png"
        (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
        self.save(self.folder / file, data)
        return file

    def _earlier(self, was: Row, rows: list[Row]) -> Earlier:
        if not rows:
            return Earlier(_described(was), None)
        inverted = rows[0].get("negative") != was.get("negative")
        touched = len(rows) > 1 or inverted or not self._is_as_written(was["file"])
        return Earlier(_described(was), _described(rows[0]), touched)

    def _merge(
        self, page: Page, fields: Mapping[str, str], old: dict[str, list[Row]], on_page: list[Row]
    ) -> tuple[list[Row], list[Row]]:
        """Take a page's rows out of `old`. Gives its rows now, and the recorded ones that went."""
        inputs, recorded = self._record(page)
        now = [old.pop(was["file"], []) * (self.folder / was["file"]).exists() for was in recorded]
        earlier = list(map(self._earlier, recorded, now, strict=True))
        self.written.corrections += sum(each.corrected for each in earlier)
        earlier += [
            Earlier(None, row) for row in on_page if portable_name(row.get("file", "")) in old
        ]
        made, rows, replaced = [], [], set[int]()
        if self.path(page, ".zip").exists():
            with ZipFile(self.path(page, ".zip")) as archive:
                cutting: dict[str, Any] = json.loads(archive.read(_CUTS))
                gone, fresh = reconcile(cutting["cuts"], earlier)
                inputs, replaced = cutting["inputs"], set(gone)
                for number, edits in fresh.items():
                    row = cutting["cuts"][number] | dict(fields)
                    row |= {
                        c: self._write_picture(row[c], archive.read(f"{c}{number}"))
                        for c in _PICTURES
                    }
                    made.append(row)
                    rows.append(row | edits)
        for index, was in enumerate(recorded):
            if (
                index not in replaced
            ):  # what the user left alone follows the table of hands and dates
                rows += [
                    row | {k: cell for k, cell in fields.items() if row.get(k) == was.get(k)}
                    for row in now[index]
                ]
                made.append(was | dict(fields))
        record = {"format": RECORD_FORMAT, "page": page.title, "inputs": inputs, "cuts": made}
        self.path(page, ".ready").write_text(json.dumps(record), "utf-8")
        doubtful = sum(row.get("status") == "doubtful" for row in rows)
        self.written.counts[page.document].update(pages=1, letters=len(rows), doubtful=doubtful)
        return rows, [recorded[index] for index in replaced]

    def commit(self, pages: Sequence[Page], found: Discovery, progress: Progress) -> None:
        """Put the new table in place, and only then remove the crops that it no longer lists."""
        if not self.table.exists():  # without one, the names of folders would be read as letters
            self.save(self.table, _csv([], COLUMNS).encode("utf-8-sig"))
        before = self.table.read_bytes()
        theirs, old = _read_rows(self.table)
        columns, by_page = list(dict.fromkeys([*COLUMNS, *theirs])), defaultdict(list)
        for row in (row for rows in old.values() for row in rows):
            by_page[row.get("document"), row.get("page")].append(row)
        header, listed, stale = _csv([], columns), set[str](), set[str]()
        with (self.records / _DRAFT).open("w", encoding="utf-8-sig", newline="") as draft:

            def append(rows: list[Row]) -> None:
                draft.write(_csv(rows, columns).removeprefix(header))
                listed.update(portable_name(row.get(c, "")) for row in rows for c in _PICTURES)

            draft.write(header)
            for index, page in enumerate(pages):
                progress(index / len(pages), f"Writing {page.title}")
                fields = found.described.get(page.title, {})
                rows, replaced = self._merge(page, fields, old, by_page[page.document, page.name])
                append(rows)
                stale.update(row[column] for row in replaced for column in _PICTURES)
            append([row for rows in old.values() for row in rows])
        if self.table.read_bytes() != before:
            raise InputError(
                f"{self.table} was saved just now, and is left as it is. Run this again."
            )
        (self.records / _DRAFT).replace(self.table)
        self._settle()
        for file in filter(self._is_as_written, stale - listed):
            (self.folder / file).unlink()


def _harvest(
    folder: _Folder, found: Discovery, progress: Progress, skip: Callable[[Skipped], object]
) -> None:
    done = {page.title for page in found.pages if folder.is_cut(page)}
    waiting, count = [page for page in found.pages if page.title not in done], 0
    try:
        for page, (data, letters, skipped) in harvest_each(
            waiting, _zipped, part(progress, 0, 0.9)
        ):
            for each in skipped:
                skip(each)
            if (count := count + letters) > MAX_ROWS:
                raise InputError(
                    f"A folder holds at most {MAX_ROWS:,} letters, so this stops before "
                    f"{page.title}. Harvest a whole book into a project: -o NAME.tdproject."
                )
            if letters:
                folder.save(folder.path(page, ".zip"), data)
                done.add(page.title)
    finally:
        if done:
            pages = [page for page in found.pages if page.title in done]
            folder.commit(pages, found, part(progress, 0.9, 1))


def harvest_folder(
    found: Discovery,
    folder: Path,
    progress: Progress = silent,
    skip: Callable[[Skipped], object] = lambda skipped: None,
) -> Written:
    """Cut pages into a folder. However the work ends, the pages that were cut are kept."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the letters.")
    if (folder / TABLE).exists():
        # Windows refuses this while a spreadsheet has the table open: better now than at the end.
        (folder / TABLE).open("ab").close()
        _read_rows(folder / TABLE)
    (folder / _RECORDS).mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / _RECORDS / "lock", timeout=0):
            opened = _Folder(folder)
            _harvest(opened, found, progress, skip)
    except Timeout:
        raise InputError(f"Another harvest is writing to {folder}. Let it finish first.") from None
    return opened.written
