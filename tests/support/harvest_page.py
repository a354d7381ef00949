"""One simulated page, its true lines and its cuts, for the tests of cutting."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import write_page
from tdcore.folios.cutting.page import cut_page
from tdcore.folios.layout import Cut, Layout, Page
from tdcore.imaging.decode import encode_png
from tests.support.harvest_scores import centres, simulated_truth

PAGE = write_page(documents()[24], lines=10, x_height=18)
LINES, WORDS = simulated_truth(PAGE)
HEIGHT, WIDTH = PAGE.pixels.shape[:2]


@cache
def clean_cuts() -> list[Cut]:
    """The cuts of the page as it is."""
    return cut_page(PAGE.pixels, LINES)[0]


def page_of(
    pixels: Pixels, layout: Layout | None = None, text: str | None = None, name: str = "f1r.png"
) -> Page:
    """A page whose files are in memory."""
    read_layout = None if layout is None else lambda: layout
    read_text = None if text is None else lambda: text
    return Page(name, "A", partial(encode_png, pixels), read_layout, read_text)


def assert_same_letters(
    found: Sequence[Cut], cuts: Sequence[Cut], places: Floats | None = None
) -> None:
    """The same letters in the same order, nearly all of them centred at the same `places`."""
    assert [cut.letter for cut in found] == [cut.letter for cut in cuts]
    shifts = np.abs((centres(found) if places is None else places) - centres(cuts)).max(axis=1)
    assert (shifts < 5).mean() > 0.96
