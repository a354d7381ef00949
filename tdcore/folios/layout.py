"""What is known of a page, and what is cut from it.

Points are (x, y) in the photograph's own pixels, upright as a viewer shows it.
"""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from math import log
from typing import Literal, NamedTuple

from tdcore.arrays import Pixels
from tdcore.corpus.letters import Skipped

Points = tuple[tuple[float, float], ...]

Layer = Literal["main", "gloss", "heading", "initial"]
"""The part of a page that a line belongs to. Only the main text is the main hand's."""

LabelledBy = Literal["", "model"]
"""Who gave a text or a label: a person, or the reader."""

DOUBTFUL_BELOW = 0.5
"""A cut of lower confidence waits for review, and stays out of the models until accepted."""


class Box(NamedTuple):
    """An upright rectangle of whole pixels."""

    x: int
    y: int
    width: int
    height: int


def rectangle(x: float, y: float, width: float, height: float) -> Points:
    """A box as a polygon."""
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)


@dataclass(frozen=True)
class Glyph:
    """One letter or ligature, with the outline that a file gives it.

    A glyph with a `confidence` was cut before and exported: its outline is its box.
    """

    text: str
    polygon: Points
    confidence: float | None = None


@dataclass(frozen=True)
class Line:
    """A line of writing. It needs a polygon (a `rectangle` will do) or a baseline, or both.

    `text` is in reading order. Hebrew and Arabic are read from the right without being marked.
    `turns` quarter turns, as by `numpy.rot90`, bring the writing upright. Where the line's own
    points run at right angles to that, they are believed instead.
    """

    text: str = ""
    polygon: Points = ()
    baseline: Points = ()
    glyphs: tuple[Glyph, ...] = ()
    right_to_left: bool = False
    layer: Layer = "main"
    labelled_by: LabelledBy = ""
    turns: int = 0

    @property
    def is_exported(self) -> bool:
        """Whether its glyphs are letters that were cut before, and perhaps corrected."""
        return any(glyph.confidence is not None for glyph in self.glyphs)

    def moved(self, move: Callable[[float, float], tuple[float, float]]) -> Line:
        """The same line with each of its points moved."""
        return replace(
            self,
            polygon=tuple(starmap(move, self.polygon)),
            baseline=tuple(starmap(move, self.baseline)),
            glyphs=tuple(replace(g, polygon=tuple(starmap(move, g.polygon))) for g in self.glyphs),
        )


@dataclass(frozen=True)
class Layout:
    """A page's lines, in the units of `size`: the (width, height) stated for the page, if any."""

    lines: tuple[Line, ...]
    size: tuple[float, float] | None = None
    image_name: str = ""

    def _is_on_its_side(self, width: int, height: int, orientation: int) -> bool:
        across, down = self.size or (width, height)
        return orientation in (5, 6, 7, 8) and log(width / height) * log(across / down) < 0

    def has_shape(self, width: int, height: int, orientation: int = 1) -> bool:
        """Whether the page has the shape of such a photograph, as it would if merely resized."""
        across, down = self.size or (width, height)
        if self._is_on_its_side(width, height, orientation):
            across, down = down, across
        return abs(log(width / height * down / across)) < 0.002

    def lines_on(self, width: int, height: int, orientation: int = 1) -> tuple[Line, ...]:
        """The lines in the pixels of a photograph that has this size when it is upright.

        Some programs ignore a photograph's EXIF `orientation`. Their layout lies on its side.
        """
        if self.size is None or self.size == (width, height):
            return self.lines
        across, down = self.size
        if not self._is_on_its_side(width, height, orientation):
            return tuple(
                line.moved(lambda x, y: (x * width / across, y * height / down))
                for line in self.lines
            )

        def turn(x: float, y: float) -> tuple[float, float]:
            left, top = y / down, x / across
            return (
                width * (1 - left if orientation in (6, 7) else left),
                height * (1 - top if orientation in (7, 8) else top),
            )

        return tuple(line.moved(turn) for line in self.lines)


@dataclass(frozen=True)
class Source:
    """Where a library publishes a page, and on what terms. What is not known is empty.

    `address` is the book's IIIF manifest, and `canvas` the page's place in it. `region` is the
    (x, y, width, height) of the canvas that the photograph fills.
    """

    address: str = ""
    folio: str = ""
    rights: str = ""
    credit: str = ""
    canvas: str = ""
    region: tuple[int, int, int, int] | None = None


@dataclass(frozen=True)
class Page:
    """A photograph and its transcription, read only when they are needed.

    `name` is the image's file name. `read_image` gives the bytes of its file. A page has a layout
    (ALTO or PAGE), or plain text with a line for each line of writing, or neither.
    """

    name: str
    document: str
    read_image: Callable[[], bytes]
    read_layout: Callable[[], Layout] | None = None
    read_text: Callable[[], str] | None = None
    source: Source = Source()

    @property
    def title(self) -> str:
        """Names the page among those of all documents."""
        return f"{self.document}/{self.name}"


@dataclass(frozen=True, eq=False)
class Cut:
    """A letter cut from a page.

    `line` counts the page's lines from 1, and `position` the letters of that line from 1.
    `confidence` runs from 0 to 1. `untouched` is the box as it is on the photograph, and `crop`
    has the neighbouring strokes faded. Both are upright: they have been given `turns` quarter
    turns, as by `numpy.rot90`. `marks` holds the combining marks written on the letter.
    `crop` can be made again, by `cutting.crops.masked`, from `untouched`, `mask` and `negative`.
    """

    letter: str
    box: Box
    confidence: float
    line: int
    position: int
    crop: Pixels
    untouched: Pixels
    marks: str = ""
    layer: Layer = "main"
    labelled_by: LabelledBy = ""
    turns: int = 0
    mask: Pixels | None = None
    negative: bool = False

    @property
    def doubtful(self) -> bool:
        """Whether the cut should be reviewed before a model sees it."""
        return self.confidence < DOUBTFUL_BELOW


@dataclass(frozen=True, eq=False)
class PageHarvest:
    """What came of one page: its cuts, its lines in its own pixels, and what was left out.

    `size` is the photograph's (width, height), or None if it could not be read. A page with no
    cuts has one `skipped` entry, which says why, and keeps whatever lines are known.
    If the reader declined a bare page, `unreadable` has its reason: blank, picture or script.
    """

    page: Page
    cuts: tuple[Cut, ...] = ()
    lines: tuple[Line, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    size: tuple[int, int] | None = None
    unreadable: str = ""


def text_lines(text: str) -> list[str]:
    """The lines of a text that are not empty."""
    return [
        line.strip() for line in unicodedata.normalize("NFC", text).splitlines() if line.strip()
    ]


def cited_lines(lines: Sequence[Line]) -> list[int]:
    """The numbers, among all a page's lines, of those that count in "22r line 5".

    They are the main text and its headings: no gloss, folio number or initial.
    """
    return [number for number, line in enumerate(lines, 1) if line.layer in ("main", "heading")]
