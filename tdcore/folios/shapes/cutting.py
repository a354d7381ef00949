"""Cut the writing of a page into pieces of about a letter's size, without reading it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from tdcore.arrays import Floats, Pixels
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.folios.cutting.crops import piece, whole_box
from tdcore.folios.layout import Cut, Line
from tdcore.folios.lines.courses import Course, first_course, follow_lines, usual_pitch
from tdcore.folios.lines.page_ink import page_ink
from tdcore.folios.lines.strips import BAND, CORE, LETTER, Strip, take_strip

_COLUMNS = 18
_ROWS = slice(CORE.start - 9, CORE.stop + 6)
_INKED = 0.4
_FAINTEST = 0.06  # a line of less contrast is the grain of a blank page
_LETTER_WIDTH = 0.35  # of a line's outline's height
_HALF_WIDTH = 0.62 * BAND
_FADE = np.clip((_HALF_WIDTH - np.abs(np.arange(_COLUMNS) - (_COLUMNS - 1) / 2)) / 4 + 0.5, 0, 1)


def _thickness(course: Course) -> float:
    """The mean height of a line's outline."""
    return float(cv2.contourArea(course.outline.astype(np.float32))) / course.length


def _courses(lines: Mapping[int, Line], shape: tuple[int, ...]) -> dict[int, Course]:
    """The course of each line that has one. With no text, letters go by the outlines' height."""
    whole = {}
    for number, line in lines.items():
        with suppress(InputError):
            # Forty letters to the line serve only to outline one that has no polygon.
            whole[number] = first_course(line, 1 if line.polygon else 40, shape)
    if not whole:
        return {}
    width = max(_LETTER_WIDTH * float(np.median(list(map(_thickness, whole.values())))), 2.01)
    return {
        number: first_course(lines[number], course.length / width, shape)
        for number, course in whole.items()
        if course.length > 2 * width
    }


def _strips(pixels: Pixels, lines: Mapping[int, Line]) -> dict[int, Strip]:
    """Each line straightened, but with its slant and proportions as they were written."""
    courses = _courses(lines, pixels.shape)
    if not courses:
        return {}
    first = list(courses.values())
    ink = page_ink(pixels, [course.page_outline for course in first], usual_pitch(first))
    followed = (replace(c, pitch=c.height * LETTER / BAND) for c in follow_lines(ink, first))
    strips = {number: take_strip(ink, c, 0.0) for number, c in zip(courses, followed, strict=True)}
    return {number: strip for number, strip in strips.items() if strip.contrast >= _FAINTEST}


def own_ink(ink: Floats) -> Floats:
    """A strip without the strokes that never enter its band: glosses, and other lines' tails."""
    count, numbered = cv2.connectedComponents((ink > _INKED).astype(np.uint8))
    strokes = np.asarray(numbered, np.int32)
    own = np.zeros(count, np.uint8)
    own[strokes[CORE]] = 1
    own[0] = 0
    return np.asarray(ink * cv2.dilate(own[strokes], np.ones((3, 3), np.uint8)))


def shape_centres(ink: Floats) -> Floats:
    """The columns of a strip where its ink gathers, at most one to a narrow letter's width."""
    profile = gaussian_filter1d(ink[CORE].mean(axis=0), 0.16 * BAND)
    return np.asarray(find_peaks(profile, height=0.2, distance=0.5 * BAND)[0])


def _line_shapes(pixels: Pixels, strip: Strip, number: int, line: Line) -> Iterator[Cut]:
    ink = own_ink(strip.ink)
    centres = shape_centres(ink)
    padded = np.pad(ink[_ROWS], ((0, 0), (_COLUMNS // 2, _COLUMNS // 2)))
    x, y = strip.to_page(centres + 0.5, np.full(len(centres), (_ROWS.start + _ROWS.stop) / 2))
    half = np.array([_COLUMNS / 2, (_ROWS.stop - _ROWS.start) / 2]) * strip.course.height / BAND
    for position, (column, *middle) in enumerate(zip(centres, x, y, strict=True), 1):
        box = whole_box(np.r_[middle - half, middle + half], pixels.shape)
        if box is not None:
            crop = np.round(255 * (1 - padded[:, column : column + _COLUMNS] * _FADE)).astype(
                np.uint8
            )
            untouched = piece(pixels, box)
            yield Cut("", box, 1.0, number, position, crop, untouched, "", line.layer, "model")


def cut_shapes(pixels: Pixels, lines: Sequence[Line]) -> list[Cut]:
    """The shapes along each line, from left to right, as cuts that have no letter yet."""
    strips: dict[int, Strip] = {}
    for layer in {line.layer for line in lines} - {"initial"}:  # each is of its own size
        strips |= _strips(
            pixels, {n: line for n, line in enumerate(lines, 1) if line.layer == layer}
        )
    return [
        cut
        for number in sorted(strips)
        for cut in _line_shapes(pixels, strips[number], number, lines[number - 1])
    ]


def are_shapes(letters: Corpus) -> bool:
    """Whether these are shapes, under whatever names: unlike letters, all have one proportion."""
    aspect = _COLUMNS / (_ROWS.stop - _ROWS.start)
    return len(letters) > 0 and bool(np.isclose(letters.table["aspect"], aspect, 0.01).mean() > 0.9)
