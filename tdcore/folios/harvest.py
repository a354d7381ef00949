"""From pages to their letters: one page, or many at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import BytesIO

from PIL import ExifTags, Image

from tdcore.arrays import Pixels
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.harvested import harvest_corpus
from tdcore.folios.jobs import map_pages
from tdcore.folios.layout import Layout, Line, Page, PageHarvest, text_lines
from tdcore.imaging.decode import decode_image
from tdcore.progress import Progress, silent
lazy from tdcore.folios.alignment.fitting import MisfitError, align_layout
lazy from tdcore.folios.cutting.page import cut_lines, skipped_lines
lazy from tdcore.folios.line_images import cut_line_images, whole_line
lazy from tdcore.folios.lines.pairing import describe_mismatch, pair_page, with_texts
lazy from tdcore.folios.reading import UnreadablePageError, no_surer_than_read, read_page

__all__ = ["harvest", "harvest_corpus", "harvest_each", "harvest_page", "placed_lines"]


def placed_lines(layout: Layout, data: bytes, pixels: Pixels) -> tuple[Line, ...]:
    """A layout's lines on the `pixels` that were decoded from an image file's `data`."""
    return layout.lines_on(pixels.shape[1], pixels.shape[0], _orientation(data))


def _orientation(data: bytes) -> int:
    with suppress(OSError, ValueError), Image.open(BytesIO(data)) as image:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _failed(known: PageHarvest, error: Exception) -> PageHarvest:
    reason = f"The page could not be cut ({type(error).__name__}: {error})."
    skipped = Skipped(known.page.title, str(error) if isinstance(error, InputError) else reason)
    return replace(known, skipped=(skipped,))


def _cut_together(pictures: Sequence[tuple[PageHarvest, Pixels, Line]]) -> list[PageHarvest]:
    begun = [replace(known, lines=(line,)) for known, _, line in pictures]
    try:
        found = cut_line_images([p for _, p, _ in pictures], [line for _, _, line in pictures])
    except Exception as error:  # noqa: BLE001 - whatever one page does, the rest are wanted
        return [_failed(known, error) for known in begun]
    return [
        replace(known, cuts=tuple(cuts), skipped=(Skipped(known.page.title, fault),) * bool(fault))
        for known, (cuts, fault) in zip(begun, found, strict=True)
    ]


def _read(known: PageHarvest, pixels: Pixels) -> PageHarvest:
    try:
        lines, cuts = read_page(pixels)
    except UnreadablePageError as error:
        declined = replace(known, lines=known.lines or error.lines, unreadable=error.reason)
        return _failed(declined, error)
    if not cuts:
        raise InputError("No letter could be read on the page.")
    return replace(known, lines=tuple(lines), cuts=tuple(cuts))


def _cut_photograph(known: PageHarvest, pixels: Pixels, orientation: int) -> PageHarvest:
    page, (height, width) = known.page, pixels.shape[:2]
    try:
        layout = page.read_layout() if page.read_layout else Layout(())
        known = replace(known, lines=layout.lines_on(width, height, orientation))
        texts = text_lines(page.read_text()) if page.read_text else []
        unpaired: tuple[Skipped, ...] = ()
        if texts:
            lines, pairs = pair_page(pixels, known.lines, texts)
            known = replace(known, lines=tuple(with_texts(lines, texts, pairs)))
            layout, mismatch = Layout(known.lines), describe_mismatch(pairs, texts)
            if not any(line.text for line in known.lines):
                raise MisfitError(f"No line of the text fits the photograph. {mismatch}")
            unpaired = (Skipped(f"{page.title}, some lines", mismatch),) * bool(mismatch)
        elif not any(line.text for line in known.lines):
            return _read(known, pixels)
        aligned = align_layout(pixels, layout, orientation)
        cuts, faults = cut_lines(pixels, aligned)
        cuts = no_surer_than_read(pixels, aligned.lines, cuts)
        if texts:  # lines without a text have been named together
            faults = {n: fault for n, fault in faults.items() if aligned.lines[n - 1].text}
        skipped = skipped_lines(faults, page.title)
        return replace(known, cuts=tuple(cuts), lines=aligned.lines, skipped=(*unpaired, *skipped))
    except Exception as error:  # noqa: BLE001 - whatever one page does, the rest are wanted
        return _failed(known, error)


def _one_line(page: Page) -> list[str]:
    """A page's text if it is a single line, with no layout. Otherwise nothing."""
    with suppress(InputError):
        if page.read_text and not page.read_layout:
            texts = text_lines(page.read_text())
            return texts if len(texts) == 1 else []
    return []


def _harvest_pages(pages: Sequence[Page]) -> list[PageHarvest]:
    """Each page's harvest. Those that are pictures of one line learn the hand from each other."""
    results, pictures = {}, {}
    for index, page in enumerate(pages):
        try:
            data = page.read_image()
            pixels = decode_image(data)
        except (InputError, OSError) as error:
            results[index] = _failed(PageHarvest(page), error)
            continue
        known = PageHarvest(page, size=(pixels.shape[1], pixels.shape[0]))
        if line := whole_line(pixels, _one_line(page)):
            pictures[index] = known, pixels, line
        else:
            results[index] = _cut_photograph(known, pixels, _orientation(data))
    if pictures:
        results.update(zip(pictures, _cut_together(list(pictures.values())), strict=True))
    return [results[index] for index in range(len(pages))]


def harvest_page(page: Page) -> PageHarvest:
    """The letters of one page. A page that cannot be cut has none, and says why.

    A page with both a layout and a text has the layout's lines, paired with the text's. One with
    no typed text at all goes to the reader.
    """
    return _harvest_pages([page])[0]


def _finished[T](finish: Callable[[PageHarvest], T], pages: list[Page]) -> list[T]:
    return list(map(finish, _harvest_pages(pages)))


def harvest_each[T](
    pages: Sequence[Page], finish: Callable[[PageHarvest], T], progress: Progress = silent
) -> Iterator[tuple[Page, T]]:
    """Each page, in order, with what `finish` makes of its harvest.

    `finish` runs in the page's job, so it is the place to normalise or compress the crops. It and
    its result must be picklable. The page that comes back has its files in memory.
    """
    return map_pages(
        partial(_finished, finish), pages, progress, lambda page: bool(_one_line(page))
    )


def _without_files(result: PageHarvest) -> PageHarvest:
    return replace(result, page=Page(result.page.name, result.page.document, bytes))


def harvest(pages: Sequence[Page], progress: Progress = silent) -> Iterator[PageHarvest]:
    """Each page's harvest, in order. Its `page` has its files in memory, for whoever saves it.

    Pages are joblib jobs, on every core unless `parallel_config` says otherwise.
    """
    for page, result in harvest_each(pages, _without_files, progress):
        yield replace(result, page=page)
