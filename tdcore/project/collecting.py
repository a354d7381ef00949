"""Bringing pages into a project and cutting them, the first time and again."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from tdcore.corpus.io.files import Source as Files
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.harvest import harvest_each
from tdcore.folios.io.discovery import Discovery, discover_pages
from tdcore.folios.layout import Cut, Layout, Page, PageHarvest
from tdcore.folios.lines.pairing import Pair, match_lines, text_lines
from tdcore.limits import MAX_PROJECT_PAGES
from tdcore.progress import Progress, part, silent
from tdcore.project.descriptions import describe, ensure_document, known_document, typed_fields
from tdcore.project.file import Project
from tdcore.project.hands import HandRange, add_ranges, read_ranges
from tdcore.project.letters import NewLetter, check_room
from tdcore.project.pictures import content_digest, store_content
from tdcore.project.rows import Row, free_name, insert, select, to_json, update
from tdcore.project.stored_cuts import prepare_cuts, store_cuts
from tdcore.project.stored_pages import (
    TITLES,
    StoredPage,
    load_page,
    page_row,
    read_page,
    read_source,
    update_page,
)

_UNNAMED = "Untitled manuscript"
_FULL_PAGE = 10_000  # letters; unless such pages could fill the project, none need be counted

_Prepared = tuple[PageHarvest, list[NewLetter]]


@dataclass
class Collected:
    """The titles of the pages given, how many letters were cut from them, and what was left out.

    `present` counts the pages that the project had already, as they are.
    """

    pages: list[str] = field(default_factory=list)
    letters: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    present: int = 0


def _prepare(result: PageHarvest) -> _Prepared:
    """Run in the page's own job: only what is stored comes back."""
    return replace(result, page=Page("", "", bytes), cuts=()), prepare_cuts(result.cuts)


def _store_harvest(
    db: sqlite3.Connection, title: str, prepared: _Prepared, collected: Collected
) -> None:
    result, letters = prepared
    fault = "" if letters else " ".join(each.reason for each in result.skipped[-1:])
    update_page(db, title, fault=fault, **({"lines": result.lines} if result.lines else {}))
    if letters:
        collected.letters += store_cuts(db, page_row(db, title), letters)
    collected.skipped += result.skipped if letters else [Skipped(title, f"Kept, but not cut. {fault}")]


def _transcription(page: Page) -> tuple[str, str]:
    """A page's text, and a digest of that followed by one of its layout."""
    text, layout = "", None
    with suppress(InputError):  # the harvest says what is wrong
        layout = page.read_layout() if page.read_layout else None
        typed = [line.text for line in layout.lines if not line.labelled_by] if layout else []
        text = page.read_text() if page.read_text else "\n".join(text_lines("\n".join(typed)))
    shapes = content_digest(repr(layout).encode()) if layout else ""
    return text, content_digest(text.encode()) + shapes


def _again(project: Project, stored: StoredPage, page: Page) -> Page:
    """A stored page with another's transcription. Plain text goes on the lines that it has."""
    read_layout = page.read_layout or (partial(Layout, stored.lines) if stored.lines else None)
    photograph = partial(project.content, stored.photograph)
    return Page(stored.name, stored.document, photograph, read_layout, page.read_text)


@dataclass
class _Arrival:
    """A page that is being added, under the name of the document that it goes to.

    `folder` is the document that it came as, and `title` that of the page that it is already.
    """

    page: Page
    folder: str
    described: Mapping[str, str]
    title: str = ""
    transcription: str = ""


def _sort_out(
    project: Project, found: Discovery, document: str, collected: Collected, progress: Progress
) -> list[_Arrival]:
    """Find each page's place. One that the project has under another document is left out."""
    with project.reading() as db:
        saved = select(db, TITLES)
        names = {name for (name,) in db.execute("SELECT name FROM documents")}
    by_photograph = {row["photograph"]: row for row in saved}
    by_canvas = {(s.address, s.canvas): row for row in saved if (s := read_source(row["source"])).canvas}
    homes, arrivals = {name: name for name in names if name}, []
    for index, page in enumerate(found.pages):
        folder, known = page.document or document, None
        if page.source.canvas:
            known = by_canvas.get((page.source.address, page.source.canvas))
        elif saved:
            progress(index / len(found.pages), f"Looking at {page.name}")
            with suppress(InputError):
                known = by_photograph.get(content_digest(page.read_image()))
        if known and folder not in ("", known["folder"], known["document_name"]):
            collected.pages.append(known["title"])
            collected.skipped.append(Skipped(page.title, f"It is already in {known['title']}."))
            continue
        if known and folder == known["folder"]:  # its document may have been renamed since
            homes.setdefault(folder, known["document_name"])
        if known:
            page = replace(page, document=known["document_name"], name=known["name"])
        described = found.described.get(found.pages[index].title, {})
        arrivals.append(_Arrival(page, folder, described, known["title"] if known else ""))
    homes.setdefault("", free_name(_UNNAMED, names))
    new = [arrival for arrival in arrivals if not arrival.title]
    for each in new:
        each.page = replace(each.page, document=homes.get(each.folder, each.folder))
    if len(saved) + len(new) > MAX_PROJECT_PAGES:
        raise InputError(f"A project holds at most {MAX_PROJECT_PAGES:,} pages. Start another.")
    return arrivals


def _check_letters(project: Project, pages: Sequence[Page]) -> None:
    with project.reading() as db:
        with suppress(InputError):
            return check_room(db, _FULL_PAGE * len(pages))
    letters = sum(max(sum(map(str.isalnum, _transcription(page)[0])), 1) for page in pages)
    with project.reading() as db:
        return check_room(db, letters)


def _agreed(project: Project, arrivals: Sequence[_Arrival]) -> dict[str, dict[str, str]]:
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


def _describe(db: sqlite3.Connection, arrival: _Arrival, name: str, agreed: Mapping[str, str]) -> Row:
    """Take a table's word, unless it has been taken before and may since have been corrected.

    Returns what is said of this page's letters alone.
    """
    document = known_document(db, arrival.page.document)
    said = json.loads(document["described"])
    news = {f: text for f, text in agreed.items() if (said[f] != text if f in said else not document[f])}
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


def _store_photograph(db: sqlite3.Connection, page: Page, folder: str, size: Sequence[int]) -> str:
    """The new page's title. The same photograph is one page; another of the same name is another."""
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


def _discovered(source: Discovery | Sequence[Page] | Files) -> Discovery:
    if isinstance(source, Discovery):
        return source
    if isinstance(source, list | tuple) and all(isinstance(page, Page) for page in source):
        return Discovery(tuple(source), {}, {}, ())
    return discover_pages(source)  # type: ignore[arg-type]


def add_pages(
    project: Project,
    source: Discovery | Sequence[Page] | Files,
    progress: Progress = silent,
    document: str = "",
    settings: Mapping[str, str] | None = None,
) -> Collected:
    """Keep pages in a project, and cut them. What the user has corrected stays as it is.

    Each page is saved as it is done, and one that is already saved is not cut or fetched again, so
    the same call resumes after a break. It is undone as one change. `document` takes the pages that
    lie in no folder. `settings`, such as a credit, are the project's.
    """
    found = _discovered(source)
    collected = Collected(skipped=list(found.skipped))
    arrivals = _sort_out(project, found, document, collected, part(progress, 0, 0.05))
    agreed, saving = _agreed(project, arrivals), project.long_change("Add pages")
    waiting = _not_yet_cut(project, arrivals)
    _check_letters(project, [each.page for each in waiting if not each.title])
    with saving() as db:
        for each in (each for each in arrivals if each.title):
            _describe(db, each, each.page.name, agreed[each.page.document])
            collected.pages.append(each.title)
            collected.present += 1
    results = harvest_each([each.page for each in waiting], _prepare, part(progress, 0.05, 1))
    for (page, (result, letters)), each in zip(results, waiting, strict=True):
        if result.size is None:
            collected.skipped += result.skipped
            continue
        text, digest = _transcription(page)
        with saving() as db:
            try:
                title = each.title or _store_photograph(db, page, each.folder, result.size)
            except InputError as error:
                collected.skipped.append(Skipped(page.title, str(error)))
                continue
            own = _describe(db, each, page_row(db, title)["name"], agreed[page.document])
            letters = [replace(one, fields={**one.fields, **own}) for one in letters]  # noqa: PLW2901
            update_page(db, title, text=text, transcription=each.transcription or digest)
            _store_harvest(db, title, (result, letters), collected)
            for setting in (settings or {}).items():
                db.execute("INSERT OR IGNORE INTO settings VALUES (?, ?)", setting)
        collected.pages += [] if each.title else [title]
        collected.present -= bool(each.title)
    if not collected.pages:
        reasons = "".join(f" {each.file}: {each.reason}" for each in collected.skipped[:3])
        raise InputError(f"No photograph of a page could be read.{reasons}")
    return collected


def _not_yet_cut(project: Project, arrivals: Sequence[_Arrival]) -> list[_Arrival]:
    """The new pages, and the known ones that come with a new transcription."""
    with project.reading() as db:
        uploaded = {row["title"]: row["transcription"] for row in select(db, TITLES)}
    waiting = []
    for each in arrivals:
        if not each.title:
            waiting.append(each)
            continue
        text, digest = _transcription(each.page)
        # Earlier formats kept no digest of the layout.
        if text and not digest.startswith(uploaded[each.title]):
            page = _again(project, load_page(project, each.title), each.page)
            waiting.append(replace(each, page=page, transcription=digest))
    return waiting


def pairing_of(page: StoredPage) -> list[Pair]:
    """How a page's lines go with its text, so far as that is known without cutting it."""
    return match_lines(page.lines, text_lines(page.text))


def set_text(project: Project, title: str, text: str) -> None:
    """Keep a page's transcription, a line of text to a line of writing. Nothing is cut yet."""
    with project.change(f"Change the text of “{title}”") as db:
        update_page(db, title, text=text)


def cut_again(project: Project, page: StoredPage, progress: Progress = silent) -> Collected:
    """Cut a page by its lines and text as they are now."""
    typed = Page("", "", bytes, read_text=partial(str, page.text) if page.text.strip() else None)
    ((_, prepared),) = harvest_each([_again(project, page, typed)], _prepare, progress)
    collected = Collected([page.title])
    with project.change(f"Cut the letters of “{page.title}”") as db:
        if read_page(db, page.title) != page:
            raise InputError("The page was changed while it was being cut. Cut it again.")
        _store_harvest(db, page.title, prepared, collected)
    return collected


def replace_cuts(project: Project, cuts: Mapping[str, Sequence[Cut]], words: str) -> int:
    """Store other cuts of pages, by title, as a new cutting of each. Counts the letters added."""
    saving, count = project.long_change(words), 0
    for title, found in cuts.items():
        letters = prepare_cuts(found)
        with saving() as db:
            count += store_cuts(db, page_row(db, title), letters)
            update_page(db, title, **({"fault": ""} if letters else {}))
    return count
