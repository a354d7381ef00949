"""Write a harvest as a corpus: crops and `letters.csv`, leaving the user's corrections as they are.

A record of each page, under `.harvest`, says what the last harvest wrote. Whatever now differs from
it is the user's. A crop's name holds a checksum of its bytes, so no file is ever written over.
"""

import hashlib
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

from tdcore.arrays import Pixels
from tdcore.corpus.io.describing import TABLE
from tdcore.corpus.io.files import portable_name, safe_name
from tdcore.corpus.io.tables import csv_text, read_table
from tdcore.errors import InputError
from tdcore.folios.claims import Claim, predecessors, unclaimed
from tdcore.folios.layout import Box, Cut, Page
from tdcore.imaging.decode import encode_png

RECORD_FORMAT = 1
COLUMNS = (
    *("file", "letter", "document", "hand", "script", "date", "page", *Box._fields),
    *("confidence", "status", "line", "position", "marks", "untouched", "negative"),
)

_OF_THE_CUT = ("letter", "status", "marks", *Box._fields)
_OF_THE_RUN = ("file", "confidence", "line", "position", "untouched", "negative")
_WRITERS, _SHARE = 2, 64  # threads that compress and write crops, and crops to a task

Row = dict[str, str]


def _checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def _box(row: Row) -> list[float]:
    try:
        return [float(row[side].replace(",", ".")) for side in Box._fields]
    except (KeyError, ValueError):
        return [0, 0, 0, 0]


def _claim(row: Row, held: bool) -> Claim:
    return Claim(row.get("letter", ""), _box(row), held)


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


class HarvestFolder:
    """A folder that pages are being added to. See `open_harvest_folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.corrections = 0
        self._records = folder / ".harvest"
        self._is_new = not (folder / TABLE).exists()
        columns, self._old = ([], {}) if self._is_new else _read_rows(folder / TABLE)
        self._columns = list(dict.fromkeys([*COLUMNS, *columns]))
        self._files_of: dict[tuple[str, str], list[str]] = defaultdict(list)
        for file, (row, *_) in self._old.items():
            self._files_of[row.get("document", ""), row.get("page", "")].append(file)
        self._written: list[Path] = []
        self._stale: list[str] = []
        self._records.mkdir(parents=True, exist_ok=True)
        self._draft = self._records / "letters.new"
        self._header = csv_text(pd.DataFrame(columns=self._columns))
        self._draft.write_text(self._header, "utf-8-sig", newline="")

    def add(self, page: Page, cuts: Sequence[Cut], fields: Mapping[str, str]) -> list[Row]:
        """Replace a page's letters, but for those that were corrected. Returns the page's rows."""
        path = self._records / f"{hashlib.sha256(page.title.encode()).hexdigest()[:24]}.json"
        recorded = self._read_record(path)
        kept, gone, spare = self._sort_out(recorded)
        edits = [self._edits(row) for row in spare]
        known = {row["file"] for row in recorded}
        drawn = [
            row
            for file in self._files_of.get((page.document, page.name), ())
            for row in self._old.get(file, ())
            if file not in known
        ]
        standing = [row for was in kept for row in self._old[was["file"]]]
        claims = [_claim(row, held=True) for row in (*standing, *drawn, *gone)]
        cuts = unclaimed(cuts, [*claims, *(_claim(was, held=False) for was in kept)])

        place = f"{safe_name(page.document[:60])}/{safe_name(Path(page.name).stem[:60])}"
        for kind in ("letters", "untouched"):
            (self.folder / kind / place).mkdir(parents=True, exist_ok=True)
        described = {"document": page.document, "page": page.name, **fields}
        with ThreadPoolExecutor(_WRITERS) as pool:
            shares = (cuts[start : start + _SHARE] for start in range(0, len(cuts), _SHARE))
            written = pool.map(lambda share: [self._write_cut(cut, place) for cut in share], shares)
            made = [described | row for share in written for row in share]
        rows = [row | edit for row, edit in zip(made, _carried(cuts, spare, edits), strict=True)]
        for was in kept:  # what the user left alone follows the table of hands and dates
            for row in self._old[was["file"]]:
                row.update({k: cell for k, cell in fields.items() if row.get(k) == was.get(k)})
            was.update(fields)
        record = {"format": RECORD_FORMAT, "page": page.title, "cuts": [*made, *kept, *gone]}
        path.with_suffix(".new").write_text(json.dumps(record), "utf-8")

        self._append([*rows, *standing])
        self._written.append(path)
        for was in (*spare, *kept):
            self._old.pop(was["file"], None)
        in_use = {row[column] for row in made for column in ("file", "untouched")}
        self._stale += {row[column] for row in spare for column in ("file", "untouched")} - in_use
        self.corrections += len(kept) + len(gone)
        return [*rows, *standing]

    def close(self) -> None:
        """Put the new table in place, and only then remove the crops that it no longer lists."""
        if not self._written:
            self._draft.unlink()
            return
        others = [row for rows in self._old.values() for row in rows]
        self._append(others)
        self._draft.replace(self.folder / TABLE)
        for path in self._written:
            path.with_suffix(".new").replace(path)
        listed = {
            portable_name(row.get(key, "")) for row in others for key in ("file", "untouched")
        }
        for file in self._stale:
            if file not in listed and self._is_as_written(file):
                (self.folder / file).unlink()

    def _read_record(self, path: Path) -> list[Row]:
        try:
            record = json.loads(path.read_bytes())
            later = record["format"] > RECORD_FORMAT
            rows = [{key: str(cell) for key, cell in row.items()} for row in record["cuts"]]
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            return []  # With no record, every row of the table is taken to be the user's.
        if later:
            raise InputError(f"{self.folder} was harvested by a later release. Update tdcore.")
        return [row for row in rows if "file" in row and "untouched" in row]

    def _is_as_written(self, file: str) -> bool:
        parts = file.split("/")
        if (
            len(parts) != 4
            or parts[0] not in ("letters", "untouched")
            or re.search(r"\\|/\.", file)
        ):
            return False
        with suppress(OSError):
            return _checksum((self.folder / file).read_bytes()) in parts[-1]
        return False

    def _sort_out(self, recorded: list[Row]) -> tuple[list[Row], list[Row], list[Row]]:
        """The recorded cuts that the user corrected, that the user deleted, and the rest."""
        kept, gone, spare = [], [], []
        for was in recorded:
            rows = self._old.get(was["file"], [])
            if self._is_new:
                spare.append(was)
            elif not rows or not (self.folder / was["file"]).exists():
                self._old.pop(was["file"], None)
                gone.append(was)
            elif (
                len(rows) == 1
                and all(rows[0].get(key, "") == was.get(key, "") for key in _OF_THE_CUT)
                and self._is_as_written(was["file"])
            ):
                spare.append(was)
            else:
                kept.append(was)
        return kept, gone, spare

    def _edits(self, was: Row) -> Row:
        """The cells that the user has changed or added on a row, apart from the cut itself."""
        row = self._old.get(was["file"], [was])[0]
        keys = (row.keys() | was.keys()) - {*_OF_THE_CUT, *_OF_THE_RUN}
        return {key: row.get(key, "") for key in keys if row.get(key, "") != was.get(key, "")}

    def _write_cut(self, cut: Cut, place: str) -> Row:
        stem = f"{place}/{cut.line:03}-{cut.position:03}"
        return {
            "file": self._write_picture(f"letters/{stem}", cut.crop),
            "letter": cut.letter,
            **{side: str(value) for side, value in zip(Box._fields, cut.box, strict=True)},
            "confidence": f"{cut.confidence:.3f}",
            "status": "doubtful" if cut.doubtful else "accepted",
            "line": str(cut.line),
            "position": str(cut.position),
            "marks": cut.marks,
            "untouched": self._write_picture(f"untouched/{stem}", cut.untouched),
            "negative": "no",
        }

    def _write_picture(self, stem: str, pixels: Pixels) -> str:
        data = encode_png(pixels)
        stem = f"{stem}-{_checksum(data)}"
        number = 1
        while True:
            file = f"{stem}.png" if number == 1 else f"{stem}-{number}.png"
            try:
                with (self.folder / file).open("xb") as stream:
                    stream.write(data)
            except FileExistsError:
                if not self._is_as_written(file):
                    number += 1
                    continue
            return file

    def _append(self, rows: list[Row]) -> None:
        text = csv_text(pd.DataFrame(rows, columns=self._columns)).removeprefix(self._header)
        with self._draft.open("a", encoding="utf-8", newline="") as stream:
            stream.write(text)


def _carried(cuts: Sequence[Cut], replaced: list[Row], edits: list[Row]) -> list[Row]:
    """For each cut, the edits of the row that it replaces, or else those made to the whole page."""
    if not cuts or not any(edits):
        return [{}] * len(cuts)
    everywhere = dict(set.intersection(*(set(edit.items()) for edit in edits)))
    places = predecessors(cuts, list(map(_box, replaced)))
    return [everywhere if was is None else edits[was] for was in places]


@contextmanager
def open_harvest_folder(folder: Path) -> Iterator[HarvestFolder]:
    """A folder to add pages to. However the work ends, the pages that were added are kept."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the letters.")
    if (folder / TABLE).exists():
        # Windows refuses this while a spreadsheet has the table open: better now than at the end.
        (folder / TABLE).open("ab").close()
    opened = HarvestFolder(folder)
    try:
        yield opened
    finally:
        opened.close()
