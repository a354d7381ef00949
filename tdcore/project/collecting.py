"""Bringing pages into a project and cutting them, the first time and again."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from tdcore.corpus.io.files import Source as Files
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.harvest import harvest_each
from tdcore.folios.io.discovery import Discovery, discover_pages
from tdcore.folios.layout import Cut, Page, PageHarvest
from tdcore.progress import Progress, part, silent
from tdcore.project.arrivals import (
    agreed_fields,
    check_letters,
    not_yet_cut,
    sort_out,
    store_photograph,
    take_description,
    transcription_of,
    with_transcription,
)
from tdcore.project.file import Project
from tdcore.project.letters import NewLetter
from tdcore.project.stored_cuts import prepare_cuts, store_cuts
from tdcore.project.stored_pages import (
    StoredPage,
    page_row,
    read_page,
    update_page,
)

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
    collected.skipped += (
        result.skipped if letters else [Skipped(title, f"Kept, but not cut. {fault}")]
    )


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
    arrivals, elsewhere = sort_out(project, found, document, part(progress, 0, 0.05))
    collected.skipped += [
        Skipped(new, f"It is already in {old}.") for new, old in elsewhere.items()
    ]
    collected.pages += elsewhere.values()
    agreed, saving = agreed_fields(project, arrivals), project.long_change("Add pages")
    waiting = not_yet_cut(project, arrivals)
    check_letters(project, [each.page for each in waiting if not each.title])
    with saving() as db:
        for each in (each for each in arrivals if each.title):
            take_description(db, each, each.page.name, agreed[each.page.document])
            collected.pages.append(each.title)
            collected.present += 1
    results = harvest_each([each.page for each in waiting], _prepare, part(progress, 0.05, 1))
    for (page, (result, letters)), each in zip(results, waiting, strict=True):
        if result.size is None:
            collected.skipped += result.skipped
            continue
        text, digest = transcription_of(page)
        with saving() as db:
            try:
                title = each.title or store_photograph(db, page, each.folder, result.size)
            except InputError as error:
                collected.skipped.append(Skipped(page.title, str(error)))
                continue
            own = take_description(db, each, page_row(db, title)["name"], agreed[page.document])
            described = [NewLetter({**one.fields, **own}, one.crop) for one in letters]
            update_page(db, title, text=text, transcription=each.transcription or digest)
            _store_harvest(db, title, (result, described), collected)
            for setting in (settings or {}).items():
                db.execute("INSERT OR IGNORE INTO settings VALUES (?, ?)", setting)
        collected.pages += [] if each.title else [title]
        collected.present -= bool(each.title)
    if not collected.pages:
        reasons = "".join(f" {each.file}: {each.reason}" for each in collected.skipped[:3])
        raise InputError(f"No photograph of a page could be read.{reasons}")
    return collected


def cut_again(project: Project, page: StoredPage, progress: Progress = silent) -> Collected:
    """Cut a page by its lines and text as they are now."""
    typed = Page("", "", bytes, read_text=partial(str, page.text) if page.text.strip() else None)
    ((_, prepared),) = harvest_each([with_transcription(project, page, typed)], _prepare, progress)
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
