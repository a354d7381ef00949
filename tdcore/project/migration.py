"""Bringing a project of version 1 or 2 up to date, with its history.

Those versions copied a document's description on to each of its pages and letters. Their rows are
read into memory and taken through each change of the history. At every step the new tables are
made to match, and what that does to them becomes the change's new log.
"""

# ruff: noqa: S608 (names in queries are written here; values are always bound)

import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from tdcore.imaging.ink import SIDE
from tdcore.project import history, schema
from tdcore.project.descriptions import COLUMNS, UNDESCRIBED, commonest, own_fields, typed_fields
from tdcore.project.pictures import content_digest, fingerprint, unpack_form
from tdcore.project.rows import Row, insert, select, to_json
from tdcore.project.stored_cuts import cut_record
from tdcore.project.stored_pages import line_at, line_from, line_row

_KEPT = ("settings", "revision", "contents", "models", "changes", "changed_rows")
_VERSION_1 = {
    "letters": "id file letter document hand script region date date_from date_to page part x y "
    "width height confidence status labelled_by doubt reviewed negative crop untouched",
    "forms": "crop negative ink_version fingerprint aspect ground_tone ink_tone image",
}
_VERSION_2 = {
    "pages": "title document photograph width height hand script date lines columns text source "
    "described fault",
    "cuts": "file page letter x y width height status",
    "refusals": "page letter x y width height",
}
_CONVERTED = ("letters", *_VERSION_2)
_OF_PAGE = ("hand", "script", "date")
_PLACE = re.compile(r"#(\d+)\.(\d+)(?: \(\d+\))?$")
_LINES_A_PAGE = 1_000_000

_Step = tuple[str, int, Row | None]


def earlier_layout(version: int) -> dict[str, tuple[str, ...]] | None:
    """The tables and columns of a sound file of an earlier version."""
    tables = {1: _VERSION_1, 2: _VERSION_1 | _VERSION_2}.get(version)
    if tables is None:
        return None
    kept = {name: schema.expected_layout()[name] for name in _KEPT}
    return kept | {name: tuple(columns.split()) for name, columns in tables.items()}


class _Replay:
    """The old rows at one point of the history, and the new tables that stand for them.

    A new row, and its id, depend only on the old rows and not on the way taken to them.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.old: dict[str, dict[int, Row]] = {table: {} for table in _CONVERTED}
        self.stale: dict[str, set[Any]] = defaultdict(set)
        self.by_file: dict[str, dict[str, int]] = {"letters": {}, "cuts": {}}
        self.pages: dict[str, Row] = {}
        self.votes: dict[str, Counter[tuple[Any, ...]]] = defaultdict(Counter)
        self.documents: dict[str, Row | None] = {}
        self.ids: dict[tuple[str, str], int] = {}
        self.pictures: dict[tuple[int, str, int], Row] = {}

    def apply(self, steps: Iterable[_Step]) -> list[_Step]:
        """Set old rows, and give the steps that would set them back."""
        back: list[_Step] = []
        for table, rowid, row in steps:
            was = self.old[table].pop(rowid, None)
            back.append((table, rowid, was))
            if was is not None:
                self._note(table, rowid, was, -1)
            if row is not None:
                self.old[table][rowid] = row
                self._note(table, rowid, row, 1)
        return back[::-1]

    def _note(self, table: str, rowid: int, row: Row, count: int) -> None:
        self.stale[table].add(row["title"] if table == "pages" else rowid)
        if table in self.by_file:
            self.stale["files"].add(row["file"])
            self.by_file[table].pop(row["file"], None)
            self.by_file[table].update({row["file"]: rowid} if count > 0 else {})
        if table == "letters":
            self.votes[row["document"]][tuple(row[column] for column in COLUMNS)] += count
        if table == "pages":
            self.pages.pop(row["title"], None)
            self.pages.update({row["title"]: row} if count > 0 else {})
        if "document" in row:
            self.stale["documents"].add(row["document"])

    def number(self, table: str, name: str) -> int:
        """The id of a document or a page."""
        return self.ids.setdefault((table, name), len(self.ids) + 1)

    def _put(self, table: str, number: int, row: Row | None) -> None:
        self.db.execute(f"DELETE FROM {table} WHERE id = ?", (number,))
        if row is not None:
            insert(self.db, table, {**row, "id": number})

    def write(self) -> None:
        """Bring the new tables into line with the old rows."""
        stale, self.stale = self.stale, defaultdict(set)
        changed = {name for name in sorted(stale["documents"]) if self._write_document(name)}
        for title in sorted(stale["pages"]):
            self._write_page(title)
        if changed:
            stale["letters"] |= {
                n for n, r in self.old["letters"].items() if r["document"] in changed
            }
        for table, rowids in self.by_file.items():
            stale[table] |= {rowids[file] for file in stale["files"] if file in rowids}
        self.db.executemany("DELETE FROM letters WHERE id = ?", [(n,) for n in stale["letters"]])
        for number in sorted(stale["letters"] & self.old["letters"].keys()):
            insert(self.db, "letters", self._letter(number, self.old["letters"][number]))
        for number in stale["cuts"]:
            cut = self.old["cuts"].get(number)
            row: Row | None = None
            if cut and cut["file"] not in self.by_file["letters"]:
                row = {"page": self.number("pages", cut["page"]), "cut": cut_record(cut)}
            self._put("deletions", number, row)
        for number in stale["refusals"]:
            row = self.old["refusals"].get(number)
            self._put("refusals", number, row and row | {"page": self.number("pages", row["page"])})

    def _write_document(self, name: str) -> bool:
        """Whether it changed. Letters have the last word, as they had, but no date is dropped."""
        pages = [page for page in self.pages.values() if page["document"] == name]
        said = (UNDESCRIBED | typed_fields({f: page[f] for f in _OF_PAGE}) for page in pages)
        of_pages = Counter(tuple(each[column] for column in COLUMNS) for each in said)
        row = None
        if votes := +self.votes[name] or of_pages:
            row = commonest(votes if name else {})
            known = {
                "",
                row["date"],
                *(values[COLUMNS.index("date")] for values in +self.votes[name]),
            }
            others = "; ".join(sorted({page["date"] for page in pages} - known))
            described = {f: text for f in _OF_PAGE if (text := commonest(of_pages)[f])}
            row |= {"name": name, "other_dates": others, "described": to_json(described)}
        if row == self.documents.get(name):
            return False
        self.documents[name] = row
        self._put("documents", self.number("documents", name), row)
        return True

    def _write_page(self, title: str) -> None:
        number, page = self.number("pages", title), self.pages.get(title)
        self.db.execute("DELETE FROM lines WHERE page = ?", (number,))
        if page is None:
            self._put("pages", number, None)
            return
        kept = ("photograph", "width", "height", "text", "fault", "columns")
        row = {name: page[name] for name in kept} | {
            "document": self.number("documents", page["document"]),
            "name": title.removeprefix(f"{page['document']}/"),
            "folder": page["document"],
            "transcription": content_digest(page["text"].encode()),
        }
        self._put("pages", number, row)
        for place, line in enumerate(map(line_from, json.loads(page["lines"])), 1):
            where = {"id": number * _LINES_A_PAGE + place, "page": number, "number": place}
            insert(self.db, "lines", where | line_row(line))

    def _letter(self, number: int, old: Row) -> Row:
        row = old | own_fields(old, self.documents[old["document"]] or UNDESCRIBED)
        row |= {"id": number, "document": self.number("documents", old["document"])}
        row |= self._picture(number, old["crop"], old["negative"])
        page, cut = self.pages.get(old["page"]), self.by_file["cuts"].get(old["file"])
        if page is None:
            return row | {"page": None, "page_name": old["page"]}
        if place := _PLACE.search(old["file"]):
            row |= {"line": int(place[1]), "position": int(place[2])}
        elif None not in (old["x"], old["y"], old["width"], old["height"]):
            middle = old["x"] + old["width"] / 2, old["y"] + old["height"] / 2
            row["line"] = line_at(list(map(line_from, json.loads(page["lines"]))), middle)
        return row | {
            "page": self.number("pages", old["page"]),
            "untouched": "" if "#" in old["untouched"] else old["untouched"],
            "cut": None if cut is None else cut_record(self.old["cuts"][cut]),
        }

    def _picture(self, number: int, crop: str, negative: int) -> Row:
        key = number, crop, negative
        if key not in self.pictures:
            query = (
                "SELECT ink_version, aspect, ground_tone, ink_tone, image AS form FROM forms "
                "WHERE crop = ? AND negative = ?"
            )
            form: Row = next(iter(select(self.db, query, crop, negative)), {"form": None})
            image = np.empty(SIDE**2, np.float32)
            self.pictures[key] = {
                "picture": insert(self.db, "pictures", form),
                "fingerprint": fingerprint(image) if unpack_form(form["form"], image) else None,
            }
        return self.pictures[key]


def _take_log(db: sqlite3.Connection) -> dict[int, list[_Step]]:
    """For each change, the steps that reverse it. The log of tables that are kept stays."""
    converted = f"FROM changed_rows WHERE table_name IN {_CONVERTED}"
    log = defaultdict(list)
    for change, table, rowid, before in db.execute(
        f"SELECT change, table_name, row_id, before {converted} ORDER BY id DESC"
    ):
        log[change].append((table, rowid, before and json.loads(before)))
    db.execute(f"DELETE {converted}")
    return log


def upgrade(db: sqlite3.Connection) -> None:
    """Convert a project, inside the caller's transaction."""
    try:
        _upgrade(db)
    except (LookupError, TypeError, ValueError, AttributeError, sqlite3.IntegrityError) as error:
        raise sqlite3.DatabaseError("its rows or its history are malformed") from error


def _upgrade(db: sqlite3.Connection) -> None:
    replay, log, changes = _Replay(db), _take_log(db), history.read_changes(db)
    for table in filter(schema.layout(db).__contains__, _CONVERTED):
        rows = select(db, f"SELECT rowid AS rowid, * FROM {table}")
        replay.apply((table, row.pop("rowid"), row) for row in rows)
        db.execute(f"DROP TABLE {table}")
    schema.create(db, schema.SINCE_VERSION_3)
    schema.keep_tallies(db)

    for row in (*replay.old["pages"].values(), *replay.old["letters"].values()):
        replay.number("documents", row["document"])  # so that they keep the order they came in
    # A change's log must lead away from the present: back for one done, forward for one undone.
    done = [change.id for change in changes if not change.undone]
    undone = [change.id for change in changes if change.undone]
    for numbers in (done[::-1], undone):
        for number in numbers:
            log[number] = replay.apply(log[number])
        history.record(db, None)
        replay.write()
        for number in reversed(numbers):
            replay.apply(log[number])
            history.record(db, number)
            replay.write()
    db.execute("DROP TABLE forms")
