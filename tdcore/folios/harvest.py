"""Cut many pages, one at a time, so that memory does not grow with their number."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO

from PIL import ExifTags, Image
from threadpoolctl import threadpool_limits

from tdcore.arrays import Pixels
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.cutting.page import cut_page
from tdcore.folios.layout import Layout, Line, Page, PageHarvest
from tdcore.imaging.decode import decode_image
from tdcore.progress import Progress, silent


def placed_lines(layout: Layout, data: bytes, pixels: Pixels) -> tuple[Line, ...]:
    """A layout's lines on the `pixels` that were decoded from an image file's `data`."""
    orientation = 1
    with suppress(OSError, ValueError), Image.open(BytesIO(data)) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    return layout.lines_on(pixels.shape[1], pixels.shape[0], orientation)


def _read(page: Page) -> tuple[Pixels, Sequence[Line]]:
    data = page.read_image()
    pixels = decode_image(data)
    if page.read_layout:
        return pixels, placed_lines(page.read_layout(), data, pixels)
    from tdcore.folios.lines.finding import find_lines
    from tdcore.folios.lines.pairing import pair_lines

    return pixels, pair_lines(find_lines(pixels), page.read_text() if page.read_text else "")


def _harvest_page(page: Page) -> PageHarvest:
    try:
        if not page.read_layout and not page.read_text:
            raise InputError("It has no ALTO, PAGE or text file that can be used.")
        pixels, lines = _read(page)
        cuts, skipped = cut_page(pixels, lines, page.title)
        return PageHarvest(page, tuple(cuts), tuple(lines), tuple(skipped))
    except InputError as error:
        reason = str(error)
    except Exception as error:  # noqa: BLE001 - whatever one page does, the rest are wanted
        reason = f"The page could not be cut ({type(error).__name__}: {error})."
    return PageHarvest(page, skipped=(Skipped(page.title, reason),))


def harvest(pages: Sequence[Page], progress: Progress = silent) -> Iterator[PageHarvest]:
    """Each page's harvest, in order. A page that cannot be cut has no cuts, and says why.

    The next page is cut in another thread while the caller saves this one.
    """
    # The products are small, and BLAS threads only get in their way.
    with threadpool_limits(1), ThreadPoolExecutor(1) as pool:
        queued = (pool.submit(_harvest_page, page) for page in pages)
        cutting = next(queued, None)
        for index, page in enumerate(pages):
            progress(index / len(pages), f"Cutting {page.title}")
            assert cutting
            result, cutting = cutting.result(), next(queued, None)
            yield result
