"""Cut the letters of many pages, a few at a time, so that memory does not grow with their number."""

from collections.abc import Iterator, Sequence

from threadpoolctl import threadpool_limits

from tdcore.arrays import Pixels
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.cutting import cut_page
from tdcore.folios.layout import Line, Page, PageHarvest
from tdcore.imaging.decode import decode_image
from tdcore.progress import Progress, silent


def _lines(page: Page, pixels: Pixels) -> Sequence[Line]:
    if page.read_layout:
        return page.read_layout().lines_on(pixels.shape[1], pixels.shape[0])
    from tdcore.folios.lines import find_lines
    from tdcore.folios.pairing import pair_lines

    return pair_lines(find_lines(pixels), page.read_text() if page.read_text else "")


def _harvest_page(page: Page) -> PageHarvest:
    try:
        if not page.read_layout and not page.read_text:
            raise InputError("It has no ALTO, PAGE or text file that can be used.")
        pixels = decode_image(page.read_image())
        lines = _lines(page, pixels)
        cuts, skipped = cut_page(pixels, lines, page.title)
        return PageHarvest(page, tuple(cuts), tuple(lines), tuple(skipped))
    except InputError as error:
        reason = str(error)
    except Exception as error:  # Whatever one page does, the rest are still wanted.
        reason = f"The page could not be cut ({type(error).__name__}: {error})."
    return PageHarvest(page, skipped=(Skipped(page.title, reason),))


def harvest(pages: Sequence[Page], progress: Progress = silent) -> Iterator[PageHarvest]:
    """Each page's harvest, in order. A page that cannot be cut has no cuts, and says why."""
    with threadpool_limits(1):
        for index, page in enumerate(pages):
            progress(index / len(pages), f"Cutting {page.title}")
            yield _harvest_page(page)
