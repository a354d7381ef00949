"""A page's transcribed lines, made ready for alignment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tdcore.arrays import Pixels
from tdcore.errors import InputError
from tdcore.folios.alignment.signs import LOST
from tdcore.folios.alignment.spellings import Spelling, spellings
from tdcore.folios.layout import Line
from tdcore.folios.lines.courses import Course, first_course, follow_lines, usual_pitch
from tdcore.folios.lines.page_ink import PageInk, page_ink
from tdcore.folios.lines.strips import Strip, take_strips
from tdcore.limits import MAX_PAGE_SIGNS

NO_INK = "There is no ink on the line."
_FAINTEST = 0.03  # a line of less contrast than this holds no ink


@dataclass(frozen=True)
class PageText:
    """The lines that can be aligned, by their numbers from 1, and what is wrong with the others.

    A line's likeliest spelling comes first.
    """

    ink: PageInk
    texts: dict[int, list[Spelling]]
    strips: dict[int, Strip]
    faults: dict[int, str]


def no_usable_line(faults: dict[int, str]) -> InputError:
    """The error for a page whose lines all have these faults."""
    reasons = " ".join(dict.fromkeys(faults.values()))
    return InputError(f"No line can be used. {reasons}" if faults else "The page has no lines.")


def _with_holes(texts: Sequence[Spelling]) -> Spelling:
    return max(texts, key=lambda text: sum(sign.base == LOST for sign in text.signs))


def _has_holes(texts: list[list[Spelling]], courses: list[Course]) -> bool:
    """Whether letters are more evenly wide from line to line if what is in brackets takes room."""
    spreads = []
    for chosen in ([each[0] for each in texts], list(map(_with_holes, texts))):
        widths = np.log([c.length / text.units for c, text in zip(courses, chosen, strict=True)])
        spreads.append(np.abs(widths - np.median(widths)).mean())
    return bool(spreads[1] < spreads[0])


def straighten(pixels: Pixels, courses: list[Course]) -> tuple[PageInk, list[Strip]]:
    """The ink round some first courses, and the strip of each."""
    ink = page_ink(pixels, [course.page_outline for course in courses], usual_pitch(courses))
    return ink, take_strips(ink, follow_lines(ink, courses))


def page_text(pixels: Pixels, lines: Sequence[Line]) -> PageText:
    """Spell and straighten the lines, which are in the pixels of the photograph."""
    if sum(len(line.text) for line in lines) > MAX_PAGE_SIGNS:
        raise InputError(f"The page has more than {MAX_PAGE_SIGNS:,} characters of text.")
    texts, courses, faults = {}, [], {}
    for number, line in enumerate(lines, 1):
        try:
            spelt = spellings(line)
            courses.append(first_course(line, spelt[0].units, pixels.shape))
            texts[number] = spelt
        except InputError as error:
            faults[number] = str(error)
    if not texts:
        raise no_usable_line(faults)
    if _has_holes(list(texts.values()), courses):
        for index, spelt in enumerate(texts.values()):
            spelt.insert(0, spelt.pop(spelt.index(_with_holes(spelt))))
            pitch = max(2, courses[index].length / spelt[0].units)
            courses[index] = replace(courses[index], pitch=pitch)

    ink, taken = straighten(pixels, courses)
    strips = dict(zip(texts, taken, strict=True))
    for number in [number for number, strip in strips.items() if strip.contrast < _FAINTEST]:
        faults[number] = NO_INK
        del texts[number], strips[number]
    if not texts:
        raise no_usable_line(faults)
    return PageText(ink, texts, strips, faults)
