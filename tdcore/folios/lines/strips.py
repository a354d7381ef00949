"""Lines of writing made straight, upright and of one size."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.folios.lines.courses import Course
from tdcore.folios.lines.page_ink import PageInk

LETTER = 16
"""Columns to an average letter."""
BAND = 12
"""Rows to the height of the small letters."""
ROWS = 52
CORE = slice((ROWS - BAND) // 2, (ROWS + BAND) // 2)
"""The rows of the small letters."""
_MOST_COLUMNS = 32000  # OpenCV's limit


@dataclass(frozen=True)
class Strip:
    """A line's ink, (ROWS, columns) from 0 to 1, and the way back to the photograph.

    `slant` is how far the writing leans forward for each pixel of height.
    `contrast` is how much of the ground's light the ink takes away.
    """

    ink: Floats
    course: Course
    slant: float
    contrast: float

    def to_page(self, columns: Floats, rows: Floats) -> tuple[Floats, Floats]:
        """Places on the strip as x and y. Pixel (0, 0) has its centre at (0.5, 0.5) in both."""
        return _to_page(self.course, self.slant, columns, rows)

    def from_boxes(self, boxes: Ints) -> Floats:
        """For n small (x, y, width, height), the (n, 2, 3) maps from their pixels to the strip."""
        course = self.course
        cos, sin = course.direction
        x, y = boxes[:, 0] + 0.5, boxes[:, 1] + 0.5
        along = x * cos + y * sin
        middle = along + (boxes[:, 2] * cos + boxes[:, 3] * sin) / 2
        below = y * cos - x * sin - np.interp(middle, course.u, course.v)
        u = np.column_stack(np.broadcast_arrays(cos, sin, along - _start(course)))
        dv = np.column_stack(np.broadcast_arrays(-sin, cos, below))
        columns, rows = (u + self.slant * dv) / course.pitch * LETTER, dv / course.height * BAND
        maps = np.stack([columns, rows], axis=1)
        maps[:, :, 2] += -0.5, ROWS / 2 - 0.5
        return maps

    def lowered(self, page: PageInk, drop: Floats) -> Strip:
        """The strip taken again with each column's middle `drop` rows further down."""
        course = self.course
        columns = np.arange(0, len(drop), LETTER // 2)
        u = _start(course) + (columns + 0.5) * course.pitch / LETTER
        v = np.interp(u, course.u, course.v) + drop[columns] * course.height / BAND
        return take_strip(page, replace(course, u=u, v=v), self.slant)


def _start(course: Course) -> float:
    return course.start - course.pitch / 2


def _to_page(course: Course, slant: float, columns: Floats, rows: Floats) -> tuple[Floats, Floats]:
    u = _start(course) + columns * (course.pitch / LETTER)
    dv = (rows - ROWS / 2) * (course.height / BAND)
    v = np.interp(u, course.u, course.v).astype(u.dtype)
    return course.to_page(u - slant * dv, v + dv)


def take_strip(page: PageInk, course: Course, slant: float) -> Strip:
    """Sample a line, from half a letter before its outline to half a letter after."""
    width = round((course.length / course.pitch + 1) * LETTER)
    columns = np.arange(min(width, _MOST_COLUMNS), dtype=np.float32) + 0.5
    rows = np.arange(ROWS, dtype=np.float32)[:, None] + 0.5
    ink = page.sample(*_to_page(course, slant, columns, rows))
    near = np.sort(ink[CORE.start - 6 : CORE.stop + 6 : 2, ::2], axis=None)
    ground, dark = float(near[int(0.35 * near.size)]), float(near[int(0.97 * near.size)])
    ink = np.clip((ink - ground) / max(dark - ground, 0.02), 0, 1)
    return Strip(ink, course, slant, dark - ground)


def _slant(page: PageInk, courses: list[Course]) -> float:
    """The lean at which the edges of strokes stack up best, over a few of the longest lines."""
    longest = sorted(courses, key=lambda course: -len(course.u))[:6]
    near = slice(CORE.start - 4, CORE.stop + 4)
    ink = np.hstack([take_strip(page, course, 0.0).ink[near, :4000] for course in longest])
    edges = cv2.Sobel(ink, cv2.CV_32F, 1, 0)
    leans = np.linspace(-0.4, 0.8, 25)
    scores = []
    for lean in leans:
        shear = np.array([[1, lean, -lean * len(ink) / 2], [0, 1, 0]])
        upright = cv2.warpAffine(edges, shear, ink.shape[::-1])
        scores.append(np.square(upright.sum(axis=0)).sum())
    course = longest[0]
    return float(leans[np.argmax(scores)]) * (course.pitch / LETTER) / (course.height / BAND)


def take_strips(page: PageInk, courses: list[Course]) -> list[Strip]:
    """The strips of a page, with the slant of its hand taken out."""
    slant = _slant(page, courses)
    return [take_strip(page, course, slant) for course in courses]
