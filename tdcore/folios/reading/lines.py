"""Read the lines of a photograph roughly, or say why it cannot be read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tdcore.arrays import Pixels
from tdcore.errors import InputError
from tdcore.folios.layout import Line
from tdcore.folios.lines.courses import Course
from tdcore.folios.lines.finding import Writing, find_writing
from tdcore.folios.lines.page_ink import PageInk, page_ink
from tdcore.folios.lines.strips import LETTER, Strip, take_strip, take_strips
from tdcore.folios.reading.allographs import with_allographs
from tdcore.folios.reading.language import surprisal
from tdcore.folios.reading.network import Reading, Script, read_strips

Reason = Literal["blank", "picture", "script"]

_ADVICE: dict[Reason, str] = {
    "blank": "No writing was found. If there is some, draw its lines on the Folios page.",
    "picture": (
        "It seems to be a picture, with no lines of writing. "
        "If it has some, draw them on the Folios page."
    ),
    "script": (
        "Its writing is not in Latin letters, or is too unclear to read. "
        "Give it a transcription, or draw boxes round some letters on the Folios page."
    ),
}
_SAMPLE_LINES, _SAMPLE_LETTERS = 6, 40
_USUAL_RATIO = 1.05  # of an average letter's width to the small letters' height
_FEWEST_LETTERS = 8
_LEAST_PICTURE = 0.08  # of the page; stains may cover less
# Both limits lie midway between Latin pages and simulated pages in other scripts.
_LEAST_LATIN = 0.62
_MOST_STRANGENESS = 1.32


class UnreadablePageError(InputError):
    """A page that is given no Latin letters. `lines` are those found on it, without text."""

    def __init__(self, reason: Reason, lines: Sequence[Line] = ()) -> None:
        super().__init__(reason, tuple(lines))
        self.reason, self.lines = reason, tuple(lines)

    def __str__(self) -> str:
        return _ADVICE[self.reason]


@dataclass(frozen=True, eq=False)
class PageReading:
    """A page's ink, and for each of its lines the strip and what was read on it."""

    ink: PageInk
    writing: Writing
    strips: list[Strip]
    readings: list[Reading]

    @property
    def lines(self) -> list[Line]:
        """The lines, with their rough text."""
        pairs = zip(self.writing.lines, self.readings, strict=True)
        return [replace(line, text=read.text, labelled_by="model") for line, read in pairs]

    @property
    def latin(self) -> float:
        """How much the strokes look like Latin script, from 0 to 1."""
        return _latin(self.readings, self.strips)

    @property
    def clarity(self) -> float:
        """The mean probability of the signs that were read."""
        chances = np.concatenate([reading.chances for reading in self.readings])
        return float(chances.sum() / max(len(chances), 1))

    @property
    def strangeness(self) -> float:
        """How unlike words the reading is. A clear one may be stranger, as German or Czech is."""
        return surprisal(" ".join(reading.text for reading in self.readings)) - 2 * self.clarity


def _latin(readings: Sequence[Reading], strips: Sequence[Strip]) -> float:
    widths = [strip.ink.shape[1] for strip in strips]
    return float(np.average([each.scripts[Script.LATIN] for each in readings], weights=widths))


def _with_pitch(courses: Sequence[Course], ratio: float) -> list[Course]:
    return [replace(course, pitch=ratio * course.height) for course in courses]


def _sample(ink: PageInk, courses: Sequence[Course], ratio: float) -> tuple[float, float]:
    """How Latin some lines look if letters are `ratio` heights wide, and a better ratio."""
    short = [
        replace(course, length=min(course.length, _SAMPLE_LETTERS * course.pitch))
        for course in _with_pitch(courses, ratio)
    ]
    strips = [take_strip(ink, course, 0.0) for course in short]
    readings = read_strips([strip.ink for strip in strips])
    room = sum(np.ptp(each.edges) for each in readings) / LETTER
    units = sum(sign.width for each in readings for sign in each.signs)
    return _latin(readings, strips), float(np.clip(ratio * (room + 1) / (units + 1), 0.5, 2.2))


def read_writing(pixels: Pixels, writing: Writing) -> PageReading:
    """Read every line, whatever its script. A few show which way up, and how wide, letters are."""
    height = float(np.median([course.height for course in writing.courses]))
    ink = page_ink(pixels, [course.page_outline for course in writing.courses], height)
    longer = sorted(writing.courses, key=lambda course: -course.length)
    longer = longer[: max(_SAMPLE_LINES, len(longer) // 2)]
    sample = longer[:: -(-len(longer) // _SAMPLE_LINES)]
    latin, ratio = _sample(ink, sample, _USUAL_RATIO)
    if latin < 0.9:
        turned = [course.reversed() for course in sample]
        turned_latin, turned_ratio = _sample(ink, turned, _USUAL_RATIO)
        if turned_latin > max(latin, _LEAST_LATIN):
            writing, sample, ratio = writing.turned_over(), turned, turned_ratio
    if not 0.85 < ratio < 1.3:
        ratio = _sample(ink, sample, ratio)[1]
    strips = take_strips(ink, _with_pitch(writing.courses, ratio))
    inks = [strip.ink for strip in strips]
    return PageReading(ink, writing, strips, with_allographs(inks, read_strips(inks)))


def read_photograph(pixels: Pixels) -> PageReading:
    """Find and read the lines of a page in Latin script. Any other page is refused."""
    writing = find_writing(pixels)
    if sum(course.length / course.height for course in writing.courses) < _FEWEST_LETTERS:
        raise UnreadablePageError("picture" if writing.pictures > _LEAST_PICTURE else "blank")
    page = read_writing(pixels, writing)
    if page.latin < _LEAST_LATIN or page.strangeness > _MOST_STRANGENESS:
        raise UnreadablePageError("script", writing.lines)
    return page


def read_lines(pixels: Pixels) -> list[Line]:
    """The lines of a photograph, upright, with a rough text where they can be read."""
    try:
        return read_photograph(pixels).lines
    except UnreadablePageError as error:
        return list(error.lines)
