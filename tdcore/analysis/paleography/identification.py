"""From photographs to a date against the Latin library, with no setting to choose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from tdcore.analysis.paleography.attribution.parts import query_parts
from tdcore.analysis.paleography.dating.answers import DateAnswer, Dater, prepare_dating
from tdcore.analysis.paleography.queries import Query, split_queries
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.letters import Corpus, Skipped
from tdcore.corpus.sources import accepted
from tdcore.errors import InputError
from tdcore.folios.harvest import harvest_corpus, harvest_each
from tdcore.folios.harvested import page_letters
from tdcore.folios.io.choosing import even_sample
from tdcore.folios.layout import Page
from tdcore.progress import Progress, part, silent
from tdcore.project.file import Project
from tdcore.project.stored_pages import list_pages

MOST_PAGES = 20
"""Of a longer document, so many pages are read, evenly spread."""

NO_LETTERS = "no letters were read"


@dataclass(frozen=True, eq=False)
class Identification:
    """One document's answer, and those of its pages that were read and could be opened."""

    answer: DateAnswer
    pages: Sequence[Page]

    @property
    def letters(self) -> Corpus:
        """The accepted letters of its main text."""
        return self.answer.query.corpus


@lru_cache(maxsize=4)
def library_dater(withheld: frozenset[str]) -> Dater:
    """The Latin library, prepared without these manuscripts."""
    return prepare_dating(load_dataset("latin"), withheld)


def identify(
    pages: Sequence[Page], progress: Progress = silent, project: Project | None = None
) -> list[Identification]:
    """Date each document among the pages. Those of a `project` have their letters already."""
    documents: dict[str, list[Page]] = {}
    for page in pages:
        documents.setdefault(page.document, []).append(page)
    found = []
    for number, (name, own) in enumerate(documents.items()):
        share = part(progress, number / len(documents), (number + 1) / len(documents))
        chosen = even_sample(own, MOST_PAGES)
        read, letters = _stored(project, chosen) if project else _cut(chosen, share)
        answer = _date(name, replace(accepted(letters), name=project.name if project else name))
        if len(chosen) < len(own):
            note = f"{len(chosen)} of its {len(own):,} pages were read, evenly spread."
            query = replace(answer.query, notes=(*answer.query.notes, note))
            answer = replace(answer, query=query)
        found.append(Identification(answer, read))
    if not any(each.pages for each in found):
        faults = [f" {s.file}: {s.reason}" for each in found for s in each.letters.skipped]
        raise InputError(f"No photograph of a page could be read.{''.join(faults[:3])}")
    return found


def _cut(pages: Sequence[Page], progress: Progress) -> tuple[list[Page], Corpus]:
    cut = list(harvest_each(pages, page_letters, progress))
    opened = [page for page, letters in cut if letters.opened]
    return opened, harvest_corpus(letters for _, letters in cut)


def _stored(project: Project, pages: Sequence[Page]) -> tuple[list[Page], Corpus]:
    titles = [page.title for page in pages]
    faults = list_pages(project).loc[titles, "fault"]
    skipped = tuple(Skipped(title, fault) for title, fault in faults.items() if fault)
    return list(pages), replace(project.corpus(True, pages=titles), skipped=skipped)


def _date(name: str, letters: Corpus) -> DateAnswer:
    if not len(letters):
        nothing = Query(name, letters, np.array([], int), np.array([], str))
        reasons = list(dict.fromkeys(each.reason for each in letters.skipped))[:3]
        advice = " ".join(reasons) or "No letter is sure enough. Try a sharper photograph."
        dater = library_dater(nothing.withheld)
        return DateAnswer(nothing, dater, 0, declined=NO_LETTERS, advice=advice)
    (query,) = split_queries(load_dataset("latin"), letters, for_dating=True)
    dater = library_dater(query.withheld)
    return replace(dater.date(query), parts=tuple(map(dater.date, query_parts(query))))
