"""From pages to their letters: one page, or many at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import TypeVar

from PIL import ExifTags, Image

from tdcore.arrays import Pixels
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.cutting.page import cut_page
from tdcore.folios.harvested import harvest_corpus
from tdcore.folios.jobs import map_pages
from tdcore.folios.layout import Layout, Line, Page, PageHarvest
from tdcore.imaging.decode import decode_image
from tdcore.progress import Progress, silent

__all__ = ["harvest", "harvest_corpus", "harvest_each", "harvest_page", "placed_lines"]

T = TypeVar("T")


def placed_lines(layout: Layout, data: bytes, pixels: Pixels) -> tuple[Line, ...]:
    """A layout's lines on the `pixels` that were decoded from an image file's `data`."""
    orientation = 1
    with suppress(OSError, ValueError), Image.open(BytesIO(data)) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    return layout.lines_on(pixels.shape[1], pixels.shape[0], orientation)


def harvest_page(page: Page) -> PageHarvest:
    """The letters of one page. A page that cannot be cut has none, and says why."""
    from tdcore.folios.lines.finding import find_lines
    from tdcore.folios.lines.pairing import pair_lines

    known = PageHarvest(page)
    try:
        data = page.read_image()
        pixels = decode_image(data)
        known = replace(known, size=(pixels.shape[1], pixels.shape[0]))
        if page.read_layout:
            known = replace(known, lines=placed_lines(page.read_layout(), data, pixels))
        else:
            known = replace(known, lines=tuple(find_lines(pixels)))
            if not page.read_text:
                raise InputError("It has no ALTO, PAGE or text file that can be used.")
            known = replace(known, lines=tuple(pair_lines(known.lines, page.read_text())))
        cuts, skipped = cut_page(pixels, known.lines, page.title)
        return replace(known, cuts=tuple(cuts), skipped=tuple(skipped))
    except InputError as error:
        reason = str(error)
    except Exception as error:  # noqa: BLE001 - whatever one page does, the rest are wanted
        reason = f"The page could not be cut ({type(error).__name__}: {error})."
    return replace(known, skipped=(Skipped(page.title, reason),))


def _finished(finish: Callable[[PageHarvest], T], page: Page) -> T:
    return finish(harvest_page(page))


def harvest_each(
    pages: Sequence[Page], finish: Callable[[PageHarvest], T], progress: Progress = silent
) -> Iterator[tuple[Page, T]]:
    """Each page, in order, with what `finish` makes of its harvest.

    `finish` runs in the page's job, so it is the place to normalise or compress the crops. It and
    its result must be picklable. The page that comes back has its files in memory.
    """
    return map_pages(partial(_finished, finish), pages, progress)


def _without_files(result: PageHarvest) -> PageHarvest:
    return replace(result, page=Page(result.page.name, result.page.document, bytes))


def harvest(pages: Sequence[Page], progress: Progress = silent) -> Iterator[PageHarvest]:
    """Each page's harvest, in order. Its `page` has its files in memory, for whoever saves it.

    Pages are joblib jobs, on every core unless `parallel_config` says otherwise.
    """
    for page, result in harvest_each(pages, _without_files, progress):
        yield replace(result, page=page)
