"""From the pages of one book to its shapes, a page at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2

from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.harvest import placed_lines
from tdcore.folios.io.choosing import even_sample
from tdcore.folios.jobs import map_pages
from tdcore.folios.layout import Page, PageHarvest
from tdcore.folios.lines.finding import find_lines
from tdcore.folios.shapes.clustering import ShapeModels
from tdcore.folios.shapes.cutting import cut_shapes
from tdcore.imaging.decode import decode_image
from tdcore.progress import Progress, part, silent

_LEARN_FROM = 24  # pages


def _page_shapes(page: Page) -> PageHarvest:
    """A page's shapes, not yet named. Its text, if it has one, is not used."""
    result = PageHarvest(Page(page.name, page.document, bytes))
    try:
        data = page.read_image()
        pixels = decode_image(data)
        given = placed_lines(page.read_layout(), data, pixels) if page.read_layout else ()
        lines = given or tuple(find_lines(pixels))
        result = replace(result, lines=lines, size=(pixels.shape[1], pixels.shape[0]))
        return replace(result, cuts=tuple(cut_shapes(pixels, lines)))
    except (InputError, cv2.error) as error:
        return replace(result, skipped=(Skipped(page.title, str(error)),))


def _job(pages: list[Page]) -> list[PageHarvest]:
    return list(map(_page_shapes, pages))


def harvest_shapes(pages: Sequence[Page], progress: Progress = silent) -> Iterator[PageHarvest]:
    """Each page's harvest, in order, with its cuts named after the shapes that recur in the book.

    The shapes are learnt from pages spread through the book, so memory does not grow with it.
    """
    sample = even_sample(pages, _LEARN_FROM)
    share = len(sample) / max(len(pages), 1)
    first = {p.title: cut for p, cut in map_pages(_job, sample, part(progress, 0, share))}
    learnt = [result.cuts for result in first.values() if result.cuts]
    models = ShapeModels.fit(learnt) if learnt else None
    others = [page for page in pages if page.title not in first]
    rest = map_pages(_job, others, part(progress, share, 1))
    for page in pages:
        result = first.pop(page.title, None) or next(rest)[1]
        if result.cuts:
            models = models or ShapeModels.fit([result.cuts])
            result = replace(result, cuts=models.label(result.cuts))
        yield replace(result, page=page)
