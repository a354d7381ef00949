"""A book that is a document of a project, and its hands as the project's ranges."""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.codex.book import SAMPLE, Book, Measures, bind_book, check_length
from tdcore.analysis.paleography.codex.calibration import Kind
from tdcore.analysis.paleography.codex.division import Division
from tdcore.analysis.paleography.codex.reading import folio_from, is_read, read_book
from tdcore.arrays import Labels
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.folios.layout import Layer
from tdcore.folios.shapes import are_shapes, harvest_shapes
from tdcore.progress import Progress, silent
from tdcore.project.collecting import replace_cuts
from tdcore.project.file import Project
from tdcore.project.hands import HandRange, hand_ranges, hands_at, set_hand_ranges
from tdcore.project.letters import update_letters
from tdcore.project.stored_pages import list_pages, project_pages

MOST_LETTERS = 200_000
"""Past this, an even sample of each page's letters is measured."""

_BATCH_PAGES = 40
_NUMBERED = re.compile(r"Hand \d+")


def project_book(
    project: Project,
    document: str,
    reader: bool = True,
    layer: Layer = "main",
    progress: Progress = silent,
) -> Book:
    """Measure a document by its stored letters, or by its shapes if it has too few of those."""
    pages = project_pages(project, [document])
    if not pages:
        raise InputError(f"“{document}” has no photographs of pages in this project.")
    check_length(len(pages))
    listed = list_pages(project, [document])
    lines = [page.read_layout().lines if page.read_layout else () for page in pages]
    if not (reader and listed["letters"].any() and is_read(lines, listed["letters"].tolist())):
        return read_book(pages, False, layer, progress)
    measures, samples, kind = [], [], None
    for start in range(0, len(pages), _BATCH_PAGES):
        progress(start / len(pages), "Measuring letters")
        titles = listed.index[start : start + _BATCH_PAGES].tolist()
        share = len(titles) / len(pages)
        letters = project.corpus(pages=titles, layers=(layer,), most=round(MOST_LETTERS * share))
        letters = letters.labelled()
        kind = kind or (_kind(letters) if len(letters) else None)
        measures += [Measures.of(letters, kind)] if kind else []
        kept = np.random.default_rng(0).permutation(len(letters))[: round(SAMPLE * share)]
        samples.append(letters.take(np.sort(kept)))
    folios = list(map(folio_from, pages, lines, listed["fault"], strict=True))
    book = bind_book(document, kind or "letters", layer, folios, measures, _joined(samples))
    return replace(book, stored=True)


def _kind(letters: Corpus) -> Kind:
    return "shapes" if are_shapes(letters) else "letters"


def _joined(samples: list[Corpus]) -> Corpus:
    readers = {file: each.read_crop for each in samples for file in each.table["file"]}
    return replace(
        samples[0],
        table=pd.concat([each.table for each in samples], ignore_index=True),
        images=np.concatenate([each.images for each in samples]),
        read_crop=lambda file: readers[file](file),  # type: ignore[misc]
        notes=(),
    )


def keep_shapes(project: Project, document: str, progress: Progress = silent) -> None:
    """Make a document's shapes its letters, so that they can be named and used on other pages."""
    pages = project_pages(project, [document])
    lines = (line for page in pages if page.read_layout for line in page.read_layout().lines)
    if any(line.text and not line.labelled_by for line in lines):
        raise InputError(f"“{document}” is transcribed, and shapes cannot replace its letters.")
    harvests = enumerate(harvest_shapes(pages, progress))
    for _, batch in groupby(harvests, lambda each: each[0] // (4 * _BATCH_PAGES)):
        cuts = {result.page.title: result.cuts for _, result in batch}
        replace_cuts(project, cuts, f"Keep the shapes of “{document}” as its letters")


def name_shape(project: Project, document: str, shape: str, name: str) -> None:
    """Give a name to every example of one of a document's shapes."""
    letters = project.letters(documents=[document])
    with project.change(f"Call “{shape}” “{name}”") as db:
        update_letters(db, letters["file"][letters["letter"] == shape], letter=name)


def _stored_name(book: Book, name: str) -> str:
    """One book's "Hand 1" is not another's, so in a project it has its book's name too."""
    return f"{book.name}: {name}" if _NUMBERED.fullmatch(name) else name


def _shown_name(book: Book, name: str) -> str:
    short = name.removeprefix(f"{book.name}: ")
    return short if _NUMBERED.fullmatch(short) else name


def _hands(book: Book, ranges: list[HandRange]) -> Labels:
    names = pd.Series([folio.name for folio in book.folios]).iloc[book.profiles.pages]
    hands = hands_at(ranges, names.reset_index(drop=True), book.lines["number"]).fillna("")
    return np.asarray(hands.map({name: _shown_name(book, name) for name in hands.unique()}), object)


def known_hands(project: Project, book: Book) -> Labels:
    """The hand that a person has given each line, or "". Her ranges are of the main text alone."""
    ranges = hand_ranges(project, book.name) if book.layer == "main" else []
    return _hands(book, [each for each in ranges if not each.labelled_by])


def _range(book: Book, name: str, first: int, last: int, labelled_by: str) -> HandRange:
    """A range that ends with its page leaves the line open, and so outlasts a new cutting."""
    pages, numbers = book.profiles.pages, book.lines["number"]
    return HandRange(
        _stored_name(book, name),
        book.folios[pages[first]].name,
        book.folios[pages[last]].name,
        None if first == book.rows_on(pages[first])[0] else int(numbers.iat[first]),
        None if last == book.rows_on(pages[last])[-1] else int(numbers.iat[last]),
        labelled_by,
    )


def _ranges(division: Division) -> list[HandRange]:
    book, known = division.book, division.known
    ranges = [_range(book, division.names[h], a, b, "model") for h, a, b in division.stints]
    starts = [0, *(np.flatnonzero(known[1:] != known[:-1]) + 1).tolist()]
    runs = zip(starts, [*starts[1:], len(known)], strict=True)
    return ranges + [_range(book, known[a], a, b - 1, "") for a, b in runs if known[a]]


def is_saved(project: Project, division: Division) -> bool:
    """Whether the project's ranges already give every line its hand in this division."""
    stored = _hands(division.book, hand_ranges(project, division.book.name))
    written = division.hands >= 0
    return bool(
        (stored[written] == np.array(division.names, object)[division.hands[written]]).all()
    )


def save_division(project: Project, division: Division, words: str) -> None:
    """Store what was given and what follows from it, as one change that can be undone."""
    book = division.book
    if book.layer != "main":
        raise InputError("Only the hands of the main text can be saved.")
    given = [each for each in hand_ranges(project, book.name) if not each.labelled_by]
    lined = [folio.name for page, folio in enumerate(book.folios) if book.rows_on(page)]
    elsewhere = [each for each in given if not any(map(each.on_page, lined))]
    set_hand_ranges(project, book.name, [*elsewhere, *_ranges(division)], words)
