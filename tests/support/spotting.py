"""Pages whose letters are known, and the scoring of searches on them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tdcore.arrays import Bools, Floats, Pixels
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import write_page
from tdcore.folios.cutting.page import cut_page
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.layout import Box, Line
from tdcore.folios.spotting.search import Place, find_more
from tdcore.imaging.decode import decode_image

Transcribed = tuple[Pixels, Sequence[Line]]
Truth = tuple[Pixels, list[tuple[str, Box]]]


def read_pages(folder: Path) -> Iterator[tuple[str, Transcribed]]:
    """Each page of a data set, with its document's name."""
    for page in discover_pages(folder).pages:
        assert page.read_layout
        pixels = decode_image(page.read_image())
        yield page.document, (pixels, page.read_layout().lines_on(*pixels.shape[1::-1]))


def right(centres: Floats, boxes: Floats) -> Bools:
    """Which proposals are centred in the middle 70% of a true box, each box counting once."""
    inside = (
        np.abs(centres[:, None] - boxes[:, :2] - boxes[:, 2:] / 2) <= 0.35 * boxes[:, 2:]
    ).all(2)
    return np.asarray((inside & (inside.cumsum(axis=0) == 1)).any(axis=1))


def search(pixels: Pixels, examples: Sequence[Box], taken: Sequence[Box] = ()) -> Floats:
    """The centres of the first twenty proposals."""
    given, avoided = ([Place("page", box) for box in boxes] for boxes in (examples, taken))
    boxes = np.array([p.box for p, _ in find_more(lambda _: pixels, ["page"], given, (), avoided)])
    return np.asarray(boxes[:, :2] + boxes[:, 2:] / 2)


def cut_truth(page: Transcribed) -> Truth:
    """A page's letters: true outlines where its file has them, and otherwise harvested boxes."""
    return page[0], [(cut.letter, cut.box) for cut in cut_page(*page)[0]]


def simulated_truth(number: int) -> Truth:
    """A simulated page's letters, each allograph apart."""
    page = write_page(documents()[number])
    return page.pixels, [(w.form, Box(*w.box)) for line in page.lines for w in line.letters]
