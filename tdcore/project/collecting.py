"""Bringing pages into a project and cutting them, the first time and again."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from tdcore.corpus.io.files import Source
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.harvest import harvest, placed_lines
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.layout import Layout, Page, PageHarvest
from tdcore.folios.lines.finding import find_lines
from tdcore.folios.lines.pairing import Pair, match_lines, pair_lines, text_lines, with_texts
from tdcore.imaging.decode import decode_image
from tdcore.progress import Progress, part, silent
from tdcore.project.file import Project
from tdcore.project.letters import content_digest, store_content
from tdcore.project.stored_cuts import free_name, store_cuts
from tdcore.project.stored_pages import StoredPage, describe_page, read_page, update_page

_UNNAMED = "Untitled manuscript"


@dataclass
class Collected:
    """The pages that came in, how many letters were cut from them, and what was left out."""

    pages: list[str] = field(default_factory=list)
    letters: int = 0
    skipped: list[Skipped] = field(default_factory=list)


def _store_photograph(db: sqlite3.Connection, page: Page, data: bytes, size: Sequence[int]) -> str:
    """The page's title. The same photograph is one page; another of the same name is another."""
    digest = store_content(db, data)
    if row := db.execute("SELECT title FROM pages WHERE photograph = ?", (digest,)).fetchone():
        return str(row[0])
    title = free_name(page.title, {title for (title,) in db.execute("SELECT title FROM pages")})
    db.execute(
        "INSERT INTO pages (title, document, photograph, width, height) VALUES (?, ?, ?, ?, ?)",
        (title, page.document, digest, *size),
    )
    return title


def _store_page(db: sqlite3.Connection, page: Page, skipped: list[Skipped]) -> StoredPage:
    data = page.read_image()
    pixels = decode_image(data)
    size = pixels.shape[1], pixels.shape[0]
    stored = read_page(db, _store_photograph(db, page, data, size))
    lines, text, fault = [], "", ""
    try:
        if page.read_layout:
            lines = list(placed_lines(page.read_layout(), data, pixels))
            text = "\n".join(text_lines("\n".join(line.text for line in lines)))
        elif page.read_text:
            text = page.read_text()
        source = content_digest(repr((lines, text)).encode())
        known = db.execute("SELECT source FROM pages WHERE title = ?", (stored.title,)).fetchone()
        # Uploading a page again, with no new transcription, leaves its mended lines as they are.
        if known[0] and (known[0] == source or not (lines or text)):
            return stored
        update_page(db, stored.title, source=source, text=text)
        if not lines:
            lines = [replace(line, text="") for line in stored.lines] or find_lines(pixels)
            lines = pair_lines(lines, text) if text.strip() else lines
    except InputError as error:
        fault = str(error)
        skipped.append(Skipped(stored.title, f"Kept, but not cut. {fault}"))
    update_page(db, stored.title, lines=lines or stored.lines, fault=fault)
    return read_page(db, stored.title)


def _describe(db: sqlite3.Connection, title: str, fields: Mapping[str, str]) -> None:
    """Take a table's word on a page, unless it has been taken before and may since be corrected."""
    said = content_digest(repr(sorted(fields.items())).encode())
    if not db.execute(
        "SELECT 1 FROM pages WHERE (title, described) = (?, ?)", (title, said)
    ).fetchone():
        update_page(db, title, described=said)
        describe_page(db, title, fields)


def _for_harvest(stored: StoredPage, read_image: Callable[[], bytes]) -> Page:
    name = stored.title.removeprefix(f"{stored.document}/")
    return Page(name, stored.document, read_image, partial(Layout, stored.lines))


def _store_harvest(db: sqlite3.Connection, result: PageHarvest, collected: Collected) -> None:
    title = result.page.title
    collected.skipped += result.skipped
    if result.cuts:
        collected.letters += store_cuts(db, title, result.cuts)
    fault = "" if result.cuts else " ".join(each.reason for each in result.skipped[-1:])
    update_page(db, title, fault=fault)


def add_pages(
    project: Project,
    source: Source,
    progress: Progress = silent,
    document: str = "",
    settings: Mapping[str, str] | None = None,
) -> Collected:
    """Keep the photographs of a source in a project, and cut those that have a transcription.

    `document` takes the pages that lie in no folder. `settings`, such as a credit, are the
    project's. It is all one change, and what the user has corrected stays as it is.
    """
    found = discover_pages(source)
    with project.change("Add pages") as db:
        collected = Collected(skipped=list(found.skipped))
        db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", (settings or {}).items())
        transcribed = {}
        for index, page in enumerate(found.pages):
            progress(0.2 * index / len(found.pages), f"reading {page.name}")
            named = replace(page, document=page.document or document or _UNNAMED)
            try:
                stored = _store_page(db, named, collected.skipped)
            except InputError as error:
                collected.skipped.append(Skipped(named.title, str(error)))
                continue
            if stored.title in collected.pages:
                collected.skipped.append(Skipped(named.title, f"It is {stored.title} again."))
            else:
                collected.pages.append(stored.title)
            _describe(db, stored.title, found.described[page.title])
            if any(line.text for line in stored.lines):
                transcribed[stored.title] = _for_harvest(stored, page.read_image)
        if not collected.pages:
            reasons = "".join(f" {each.file}: {each.reason}" for each in collected.skipped[:3])
            raise InputError(f"No photograph of a page could be read.{reasons}")
        for result in harvest(list(transcribed.values()), part(progress, 0.2, 1)):
            _store_harvest(db, result, collected)
    return collected


def pairing_of(page: StoredPage) -> list[Pair]:
    """How a page's lines go with its text: as last paired if that holds, or as is likeliest."""
    texts = text_lines(page.text)
    paired = [index for index, line in enumerate(page.lines) if line.text.strip()]
    if text_lines("\n".join(page.lines[index].text for index in paired)) != texts:
        return match_lines(page.lines, texts)
    places = {line: text for text, line in enumerate(paired)}
    return [Pair(line, places.get(line)) for line in range(len(page.lines))]


def set_text(project: Project, title: str, text: str) -> None:
    """Keep a page's transcription, a line of text to a line of writing. Nothing is cut yet."""
    with project.change(f"Change the text of “{title}”") as db:
        update_page(db, title, text=text)


def cut_again(project: Project, page: StoredPage, progress: Progress = silent) -> Collected:
    """Cut a page by `pairing_of`, which the user has seen. Unpaired lines are left out."""
    lines = with_texts(page.lines, text_lines(page.text), pairing_of(page))
    read = partial(project.content, page.photograph)
    (result,) = harvest([_for_harvest(replace(page, lines=tuple(lines)), read)], progress)
    collected = Collected([page.title])
    with project.change(f"Cut the letters of “{page.title}”") as db:
        if read_page(db, page.title) != page:
            raise InputError("The page was changed while it was being cut. Cut it again.")
        update_page(db, page.title, lines=lines)
        _store_harvest(db, result, collected)
    return collected
