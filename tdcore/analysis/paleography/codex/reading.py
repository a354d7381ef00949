"""From photographs to a `Book`, by their letters or, failing that, by their recurring shapes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tdcore.analysis.paleography.codex.book import (
    SAMPLE,
    Book,
    Folio,
    Measures,
    bind_book,
    check_length,
)
from tdcore.analysis.paleography.codex.calibration import Kind
from tdcore.analysis.paleography.codex.passages import FEWEST_LINES
from tdcore.corpus.folio_order import folio_key
from tdcore.folios.harvest import harvest_each
from tdcore.folios.harvested import PageLetters, harvest_corpus, page_letters
from tdcore.folios.io.choosing import even_sample, folio_of
from tdcore.folios.layout import Layer, Line, Page, PageHarvest
from tdcore.folios.shapes import harvest_shapes
from tdcore.progress import Progress, part, silent

_TRIAL_PAGES = 12
_LETTERS_TO_A_LINE = 5  # a page that gives fewer was not read
_MOST_UNREAD = 0.2


@dataclass(frozen=True, eq=False)
class _Measured:
    """What is kept of a page. `accepted` counts its letters in every layer."""

    lines: tuple[Line, ...]
    note: str
    accepted: int
    measures: Measures
    sample: PageLetters


def _measure(kind: Kind, layer: Layer, quota: int, result: PageHarvest) -> _Measured:
    accepted = [cut for cut in result.cuts if not cut.doubtful]
    cuts = tuple(cut for cut in accepted if cut.layer == layer)
    measures = Measures.of(
        harvest_corpus([letters := page_letters(replace(result, cuts=cuts))]), kind
    )
    rows = np.sort(np.random.default_rng(0).permutation(len(letters.table))[:quota])
    table = letters.table.iloc[rows]
    # A shape is measured on its line's ink, but shown as it was photographed.
    shown = {(c.line, c.position): c.untouched if kind == "shapes" else c.crop for c in cuts}
    places = zip(table["file"], table["line"], table["position"], strict=True)
    crops = {file: shown[line, position] for file, line, position in places}
    sample = replace(letters, table=table, images=letters.images[rows], crops=crops, skipped=())
    note = " ".join(each.reason for each in result.skipped[:1] if not result.cuts)
    return _Measured(result.lines, note, len(accepted), measures, sample)


def is_read(lines: Sequence[Sequence[Line]], letters: Sequence[int]) -> bool:
    """Whether pages with these lines gave so many letters that their script must be known."""
    main = np.array([sum(line.layer == "main" for line in page) for page in lines])
    unread = (np.array(letters) < _LETTERS_TO_A_LINE * main)[main >= FEWEST_LINES]
    return bool(unread.sum() <= _MOST_UNREAD * len(unread))


def folio_from(page: Page, lines: tuple[Line, ...], note: str) -> Folio:
    """A page as a book keeps it."""
    return Folio(page.document, page.name, folio_of(page), lines, page.read_image, note)


def in_book_order(pages: Sequence[Page]) -> list[Page]:
    """Documents in the order given, and each one's pages as folios sort."""
    documents = {name: at for at, name in enumerate(dict.fromkeys(page.document for page in pages))}
    return sorted(pages, key=lambda page: (documents[page.document], folio_key(page.name)))


def _by_letters(
    pages: Sequence[Page], layer: Layer, quota: int, progress: Progress
) -> list[_Measured] | None:
    """Each page by its letters, unless a trial on a few pages shows that they cannot be read."""
    finish, trial = partial(_measure, "letters", layer, quota), even_sample(pages, _TRIAL_PAGES)
    share = len(trial) / len(pages)
    found = {p.title: each for p, each in harvest_each(trial, finish, part(progress, 0, share))}
    if not is_read([m.lines for m in found.values()], [m.accepted for m in found.values()]):
        return None
    others = [page for page in pages if page.title not in found]
    found |= {p.title: each for p, each in harvest_each(others, finish, part(progress, share, 1))}
    return [found[page.title] for page in pages]


def read_book(
    pages: Sequence[Page], reader: bool = True, layer: Layer = "main", progress: Progress = silent
) -> Book:
    """Cut and measure these pages as one book. Without the `reader`, no text is read or used."""
    check_length(len(pages))
    pages, quota = in_book_order(pages), SAMPLE // len(pages)
    measured = _by_letters(pages, layer, quota, progress) if reader else None
    kind: Kind = "letters" if measured else "shapes"
    if not measured:
        measured = [_measure(kind, layer, quota, each) for each in harvest_shapes(pages, progress)]
    folios = [folio_from(page, m.lines, m.note) for page, m in zip(pages, measured, strict=True)]
    sample = harvest_corpus(each.sample for each in measured)
    name = ", ".join(list(dict.fromkeys(page.document for page in pages))[:3])
    return bind_book(name, kind, layer, folios, (each.measures for each in measured), sample)
