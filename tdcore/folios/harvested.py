"""Harvested pages as a corpus in memory."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from tdcore.arrays import Floats, Frame, Pixels
from tdcore.corpus.dates import read_dates
from tdcore.corpus.letters import Corpus, Skipped, make_table
from tdcore.folios.layout import Box, PageHarvest
from tdcore.imaging.ink import SIDE, normalise_unless_blank

_COLUMNS = (
    *("file", "letter", "document", "page", *Box._fields, "confidence", "status"),
    *("line", "position", "marks", "layer", "labelled_by", "aspect", "ground_tone", "ink_tone"),
)
_OF_SOURCE = ("folio", "rights", "credit", "source")


@dataclass(frozen=True, eq=False)
class PageLetters:
    """A page's cuts, normalised: a row, an image and a crop for each.

    `opened` is false if the photograph itself could not be read.
    """

    title: str
    table: Frame
    images: Floats
    crops: dict[str, Pixels]
    skipped: tuple[Skipped, ...]
    opened: bool = True


def page_letters(result: PageHarvest) -> PageLetters:
    """Normalise a page's cuts. Given to `harvest_each`, this runs in the page's own job."""
    page, rows, images, crops = result.page, [], [], {}
    forms = normalise_unless_blank(cut.crop for cut in result.cuts)
    for cut, form in zip(result.cuts, forms, strict=True):
        if not form:  # the box is blank
            continue
        file = f"{page.title}/{cut.line:03}-{cut.position:03}"
        status = "doubtful" if cut.doubtful else "accepted"
        where = page.document, page.name, *cut.box, cut.confidence, status, cut.line, cut.position
        measures = form.aspect, form.ground_tone, form.ink_tone
        rows.append((file, cut.letter, *where, cut.marks, cut.layer, cut.labelled_by, *measures))
        images.append(form.image)
        crops[file] = cut.crop
    stacked = np.array(images, np.float32).reshape(-1, SIDE, SIDE)
    source = page.source
    table = pd.DataFrame(rows, columns=_COLUMNS).assign(
        **dict(
            zip(
                _OF_SOURCE,
                (source.folio, source.rights, source.credit, source.address),
                strict=True,
            )
        )
    )
    return PageLetters(page.title, table, stacked, crops, result.skipped, result.size is not None)


def harvest_corpus(
    harvests: Iterable[PageHarvest | PageLetters],
    described: Mapping[str, Mapping[str, str]] | None = None,
    name: str = "pages",
) -> Corpus:
    """Every cut of these pages, whatever its `status` and `layer`, in reading order.

    `described` gives a page's hand, script and date by its title.
    """
    pages = [each if isinstance(each, PageLetters) else page_letters(each) for each in harvests]
    written = [page for page in pages if len(page.table)]
    tables = [page.table.assign(**(described or {}).get(page.title, {})) for page in written]
    table = make_table(
        pd.concat(tables) if tables else pd.DataFrame(columns=[*_COLUMNS, *_OF_SOURCE])
    )
    table, notes = read_dates(table.drop(columns=["date_from", "date_to"]))
    crops = {file: crop for page in written for file, crop in page.crops.items()}
    return Corpus(
        name,
        table,
        np.concatenate([np.empty((0, SIDE, SIDE), np.float32), *(p.images for p in written)]),
        crops.__getitem__,
        skipped=tuple(each for page in pages for each in page.skipped),
        notes=tuple(notes),
    )
