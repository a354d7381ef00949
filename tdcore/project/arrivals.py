"""Where each page that is brought to a project belongs, and what its tables say of it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from tdcore.errors import InputError
from tdcore.folios.io.discovery import Discovery
from tdcore.folios.layout import Layout, Page, text_lines
from tdcore.limits import MAX_PROJECT_PAGES
from tdcore.progress import Progress
from tdcore.project.descriptions import describe, ensure_document, known_document, typed_fields
from tdcore.project.file import Project
from tdcore.project.hands import HandRange, add_ranges, read_ranges
from tdcore.project.letters import check_room
from tdcore.project.pictures import content_digest, store_content
from tdcore.project.rows import Row, free_name, insert, select, to_json, update
from tdcore.project.stored_pages import (
    TITLES,
    StoredPage,
    load_page,
    read_source,
)

_UNNAMED = "Untitled manuscript"
_FULL_PAGE = 10_000  # letters; unless such pages could fill the project, none need be counted


def transcription_of(page: Page) -> tuple[str, str]:
    """A page's text, and a digest of that followed by one of its layout."""
    text, layout = "", None
    with suppress(InputError):  # the harvest says what is wrong
        layout = page.read_layout() if page.read_layout else None
        typed = [line.text for line in layout.lines if not line.labelled_by] if layout else []
        text = page.read_text() if page.read_text else "\n".join(text_lines("\n".join(typed)))
    shapes = content_digest(repr(layout).encode()) if layout else ""
    return text, content_digest(text.encode()) + shapes


def with_transcription(project: Project, stored: StoredPage, page: Page) -> Page:
    """A stored page with another's transcription. Plain text goes on the lines that it has."""
    read_layout = page.read_layout or (partial(Layout, stored.lines) if stored.lines else None)
    photograph = partial(project.content, stored.photograph)
    return Page(stored.name, stored.document, photograph, read_layout, page.read_text)


@dataclass
class Arrival:
    """A page that is being added, under the name of the document that it goes to.

    `folder` is the document that it came as, and `title` that of the page that it is already.
    """

    page: Page
    folder: str
    described: Mapping[str, str]
    title: str = ""
    transcription: str = ""


def sort_out(
    project: Project, found: Discovery, document: str, progress: Progress
) -> tuple[list[Arrival], dict[str, str]]:
    """Find each page's place. Also gives the titles of those that are in another document."""
    with project.reading() as db:
        saved = select(db, TITLES)
        names = {name for (name,) in db.execute("SELECT name FROM documents")}
    by_photograph = {row["photograph"]: row for row in saved}
    by_canvas = {
        (s.address, s.canvas): row for row in saved if (s := read_source(row["source"])).canvas
    }
    homes, arrivals, elsewhere = {name: name for name in names if name}, [], {}
    for index, page in enumerate(found.pages):
        folder, known = page.document or document, None
        if page.source.canvas:
            known = by_canvas.get((page.source.address, page.source.canvas))
        elif saved:
            progress(index / len(found.pages), f"Looking at {page.name}")
            with suppress(InputError):
                known = by_photograph.get(content_digest(page.read_image()))
        if known and folder not in ("", known["folder"], known["document_name"]):
            elsewhere[page.title] = known["title"]
            continue
        if known and folder == known["folder"]:  # its document may have been renamed since
            homes.setdefault(folder, known["document_name"])
        arrival = Arrival(page, folder, found.described.get(page.title, {}))
        if known:
            arrival.page = replace(page, document=known["document_name"], name=known["name"])
            arrival.title = known["title"]
        arrivals.append(arrival)
    homes.setdefault("", free_name(_UNNAMED, names))
    new = [arrival for arrival in arrivals if not arrival.title]
    for each in new:
        each.page = replace(each.page, document=homes.get(each.folder, each.folder))
    if len(saved) + len(new) > MAX_PROJECT_PAGES:
        raise InputError(f"A project holds at most {MAX_PROJECT_PAGES:,} pages. Start another.")
    return arrivals, elsewhere


def check_letters(project: Project, pages: Sequence[Page]) -> None:
    with project.reading() as db, suppress(InputError):
        return check_room(db, _FULL_PAGE * len(pages))
    letters = sum(max(sum(map(str.isalnum, transcription_of(page)[0])), 1) for page in pages)
    with project.reading() as db:
        return check_room(db, letters)


def agreed_fields(project: Project, arrivals: Sequence[Arrival]) -> dict[str, dict[str, str]]:
    """What the tables say of each whole document. A hand must have been given for all its pages."""
    groups = defaultdict(list)
    for each in arrivals:
        groups[each.page.document].append(each)
    with project.reading() as db:
        sizes = dict(db.execute(f"SELECT document_name, count(*) FROM ({TITLES}) GROUP BY 1"))  # noqa: S608
    agreed = {}
    for name, group in groups.items():
        agreed[name] = dict(set.intersection(*(set(each.described.items()) for each in group)))
        if sum(bool(each.title) for each in group) < sizes.get(name, 0):
            agreed[name].pop("hand", None)
    return agreed


def take_description(
    db: sqlite3.Connection, arrival: Arrival, name: str, agreed: Mapping[str, str]
) -> Row:
    """Take a table's word, unless it has been taken before and may since have been corrected.

    Returns what is said of this page's letters alone.
    """
    document = known_document(db, arrival.page.document)
    said = json.loads(document["described"])
    news = {
        f: text for f, text in agreed.items() if (said[f] != text if f in said else not document[f])
    }
    describe(db, document, typed_fields(news))
    update(db, "documents", {"described": to_json(said | dict(agreed))}, "id", [document["id"]])
    own = {
        f: text
        for f, text in arrival.described.items()
        if f not in agreed and text not in (said.get(f), document[f])
    }
    hand = own.pop("hand", "")
    if hand and not any(each.on_page(name) for each in read_ranges(db, document["id"])):
        add_ranges(db, document["id"], [HandRange(hand, name, name)])
    return typed_fields(own)


def store_photograph(db: sqlite3.Connection, page: Page, folder: str, size: Sequence[int]) -> str:
    """The new page's title. A photograph is one page; another of the same name is another."""
    digest = store_content(db, page.read_image())
    for twin in select(db, f"{TITLES} WHERE photograph = ?", digest):
        raise InputError(f"It is already in {twin['title']}.")
    document = ensure_document(db, page.document)
    taken = db.execute("SELECT name FROM pages WHERE document = :id", document)
    name = free_name(page.name, {each for (each,) in taken})
    row = {"document": document["id"], "name": name, "photograph": digest, "folder": folder}
    source = to_json({key: value for key, value in vars(page.source).items() if value})
    insert(db, "pages", row | {"width": size[0], "height": size[1], "source": source})
    return f"{page.document}/{name}"


def not_yet_cut(project: Project, arrivals: Sequence[Arrival]) -> list[Arrival]:
    """The new pages, and the known ones that come with a new transcription."""
    with project.reading() as db:
        uploaded = {row["title"]: row["transcription"] for row in select(db, TITLES)}
    waiting = []
    for each in arrivals:
        if not each.title:
            waiting.append(each)
            continue
        text, digest = transcription_of(each.page)
        # Earlier formats kept no digest of the layout.
        if text and not digest.startswith(uploaded[each.title]):
            page = with_transcription(project, load_page(project, each.title), each.page)
            waiting.append(replace(each, page=page, transcription=digest))
    return waiting
