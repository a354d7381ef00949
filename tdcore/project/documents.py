"""Listing and editing documents. Each edit is one change that can be undone."""

# ruff: noqa: S608 (names in queries are written here; values are always bound)

import sqlite3
from collections.abc import Collection, Sequence

import pandas as pd

from tdcore.corpus.dates import Years, describe_years
from tdcore.corpus.io.tables import clean_text
from tdcore.errors import InputError
from tdcore.project.descriptions import (
    COLUMNS,
    FIELDS,
    describe,
    drop_empty_documents,
    ensure_document,
    find_document,
    known_document,
    typed_fields,
)
from tdcore.project.file import Project
from tdcore.project.hands import HandRange, add_ranges, read_ranges
from tdcore.project.rows import Row, free_name, select, update
from tdcore.project.schema import APART
from tdcore.project.stored_pages import list_pages, page_row


def list_documents(project: Project) -> pd.DataFrame:
    """A row a document, in the order added: its description, and counts of pages and letters.

    `other_hands` and `other_dates` name what is said of only a part of it.
    """
    with project.reading() as db:
        rows = select(
            db, f"SELECT id, name AS document, {', '.join(COLUMNS)}, other_dates FROM documents"
        )
        pages = dict(db.execute("SELECT document, count(*) FROM pages GROUP BY document"))
        letters = dict(db.execute("SELECT document, sum(letters) FROM tallies GROUP BY document"))
        hands: dict[int, dict[str, None]] = {row["id"]: {} for row in rows}
        dates = {row["id"]: {row["other_dates"]: None} for row in rows}
        for document, hand, date, *years in db.execute(
            "SELECT document, hand, NULL, NULL, NULL FROM hands UNION "
            f"SELECT document, hand, date, date_from, date_to FROM letters WHERE {APART}"
        ):
            read = describe_years(*years)
            hands.setdefault(document, {})[hand] = None
            dates.setdefault(document, {})[
                f"{date} ({read})" if read and read != date else date
            ] = None
    for row in rows:
        number = row.pop("id")
        row.update(pages=pages.get(number, 0), letters=letters.get(number, 0))
        row["other_hands"] = "; ".join(
            hand for hand in hands[number] if hand and hand != row["hand"]
        )
        row["other_dates"] = "; ".join(filter(None, dates[number]))
    columns = ["document", *COLUMNS, "pages", "letters", "other_hands", "other_dates"]
    table = pd.DataFrame([row for row in rows if row["pages"] or row["letters"]], columns=columns)
    return table.astype({"date_from": float, "date_to": float})


def portions(project: Project, most: int) -> dict[str, list[str]]:
    """Names for stretches of pages that each hold about `most` letters at most, with their titles.

    A document that is small enough, or that has no pages, stands whole, with no titles.
    """
    pages, found = list_pages(project), dict[str, list[str]]()
    for name, size in list_documents(project)[["document", "letters"]].to_numpy().tolist():
        own = pages[pages["document"] == name]
        if size <= most or own.empty:
            found |= {name: []} if size else {}
            continue
        shown = own["folio"].mask(own["folio"] == "", own["name"])
        for _, folios in shown.groupby(
            ((own["letters"] + own["doubtful"]).cumsum() - 1).clip(0) // most
        ):
            found[free_name(f"{name}, {folios.iat[0]} to {folios.iat[-1]}", found)] = [
                *folios.index
            ]
    return found


def first_undated(project: Project) -> str | None:
    """The first document that has pages and letters but no date: likely the one in question."""
    listed = list_documents(project).query("date == '' and pages > 0 and letters > 0")
    return next(iter(listed["document"]), None)


def _name(typed: str) -> str:
    if not clean_text(typed):
        raise InputError("Type the document's name first.")
    return clean_text(typed)


def edit_document(
    project: Project,
    document: str,
    hand: str | None = None,
    date: str | None = None,
    script: str | None = None,
    years: Years | None = None,
    rename: str | None = None,
) -> None:
    """Set a document's hand, date, script or name. `years` corrects the interval of its date."""
    with project.change(f"Describe {document or 'the letters with no document'}") as db:
        row = known_document(db, document)
        date = row["date"] if date is None and years else date
        describe(db, row, typed_fields({"hand": hand, "date": date, "script": script}, years))
        if rename is not None and (name := _name(rename)) != document:
            if find_document(db, name):
                raise InputError(f"There is already a document “{name}”. Merge the two instead.")
            update(db, "documents", {"name": name}, "id", [row["id"]])


def _move_page(db: sqlite3.Connection, page: Row, source: Row, target: Row) -> None:
    """The page takes its letters and its hands with it."""
    taken = db.execute("SELECT name FROM pages WHERE document = :id", target)
    name = free_name(page["name"], {each for (each,) in taken})
    captured = any(each.on_page(name) for each in read_ranges(db, target["id"]))
    ranges = [each.on_page(page["name"]) for each in read_ranges(db, source["id"])]
    hand = source["hand"] or target["hand"]
    if captured or hand != target["hand"]:
        # It must yield to the page's other ranges, so it is a model's if any of them is.
        by = max((each.labelled_by for each in ranges if each), default="")
        ranges.insert(0, HandRange(hand, name, name, labelled_by=by))
    add_ranges(db, target["id"], [r._replace(first_page=name, last_page=name) for r in ranges if r])
    update(db, "pages", {"document": target["id"], "name": name}, "id", [page["id"]])
    db.execute(
        "UPDATE letters SET document = ? WHERE page = ? AND +document = ?",
        (target["id"], page["id"], source["id"]),
    )


def move_pages(project: Project, titles: Sequence[str], document: str) -> None:
    """Move pages to a document. Under a new name they are split off, described as they were."""
    name = _name(document)
    with project.change(f"Move {len(titles):,} page{'s' * (len(titles) != 1)} to {name}") as db:
        for page in [page_row(db, title) for title in dict.fromkeys(titles)]:
            source = known_document(db, page["document_name"])
            if source["name"] != name:
                _move_page(db, page, source, ensure_document(db, name, source))
        drop_empty_documents(db)


def merge_documents(project: Project, source: str, target: str) -> None:
    """Make one document part of another, which keeps its own description where it has one."""
    if source == target:
        raise InputError("Choose another document to merge this one into.")
    with project.change(f"Merge {source} into {target}") as db:
        old, new = known_document(db, source), known_document(db, target)
        lacking = [field for field in FIELDS if field != "hand" and old[field] and not new[field]]
        describe(db, new, {column: old[column] for field in lacking for column in FIELDS[field]})
        for page in select(db, "SELECT * FROM pages WHERE document = ?", old["id"]):
            _move_page(db, page, old, new)
        hand = old["hand"] if old["hand"] not in ("", new["hand"]) else None
        db.execute(
            "UPDATE letters SET document = ?, hand = ifnull(hand, ?) WHERE document = ?",
            (new["id"], hand, old["id"]),
        )
        drop_empty_documents(db)


def move_letters(db: sqlite3.Connection, files: Collection[str], document: str) -> None:
    """Move letters to a document. They take on the description of one that is known."""
    query = "SELECT d.* FROM letters JOIN documents d ON d.id = document WHERE file = ?"
    sources = {row["id"]: row for file in files for row in select(db, query, str(file))}
    if not sources:
        return
    if target := find_document(db, document):
        said = [field for field in FIELDS if target[field] and field != "hand"]
        own = {column: None for field in said for column in FIELDS[field]}
    else:
        target, own = ensure_document(db, document, next(iter(sources.values()))), {}
    update(db, "letters", {"document": target["id"], **own}, "file", map(str, files))
    drop_empty_documents(db)
