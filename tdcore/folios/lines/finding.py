"""Finding the lines of writing, in any script, on a photograph that has no layout file."""

from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.errors import InputError
from tdcore.folios.layout import Box, Layer, Line, Points
from tdcore.folios.lines.courses import Course
from tdcore.folios.lines.layers import layers
from tdcore.folios.lines.maps import Map, PageMaps, page_maps
from tdcore.folios.lines.ridges import Ridge, reading_order, trace
from tdcore.folios.lines.strips import BAND, LETTER

_ABOVE, _BELOW = 0.7, 0.3  # the share of the pitch on either side of a baseline
_PITCH = 2.7  # from one line to the next, in heights of the small letters
_OWN_SIZE = 1.2  # a line this much larger or smaller than the rest keeps its own size


@dataclass(frozen=True, eq=False)
class Writing:
    """A page's lines in reading order, without text, and the course of each.

    The courses give strips of square pixels. `pictures` is the share of the page that they cover.
    """

    lines: list[Line]
    courses: list[Course]
    pictures: float

    def turned_over(self) -> Writing:
        """The same lines, for writing that is the other way up."""
        pairs = zip(self.lines, self.courses, strict=True)
        return _in_order([(line.layer, course.reversed()) for line, course in pairs], self.pictures)


def _points(array: Floats) -> Points:
    return tuple((x, y) for x, y in np.round(array, 1).tolist())


def line_along(baseline: Points, pitch: float, text: str = "") -> Line:
    """The line that stands on a baseline, among lines `pitch` pixels apart."""
    points = np.array(baseline, float)
    down = np.array([0, pitch])
    top, bottom = points - _ABOVE * down, points + _BELOW * down
    return Line(text, _points(np.vstack([top, bottom[::-1]])), _points(points))


def _course(ridge: Ridge, height: float, seen: PageMaps, corner: Floats) -> Course:
    x = np.linspace(ridge.x[0] - 0.5, ridge.x[-1] + 0.5, 2 + int(ridge.length / height / 2))
    middle = seen.on_page(np.c_[x, np.interp(x, ridge.x, ridge.y)]) + corner
    cos, sin = ((middle[-1] - middle[0]) / np.hypot(*(middle[-1] - middle[0]))).tolist()
    u, v = (middle @ np.array([[cos, -sin], [sin, cos]])).T
    height *= seen.cell
    outline = np.r_[np.c_[u, v - height], np.c_[u, v + height][::-1]]
    pitch = height * LETTER / BAND
    return Course((cos, sin), outline, u[0], u[-1] - u[0], u, v, pitch, height, True)


def _line(layer: Layer, course: Course) -> Line:
    u = np.linspace(course.u[0], course.u[-1], 2 + int(course.length / course.height / 7))
    foot = np.interp(u, course.u, course.v) + course.height / 2
    top, baseline, bottom = (
        np.column_stack(course.to_page(u, foot + drop * _PITCH * course.height))
        for drop in (-_ABOVE, 0, _BELOW)
    )
    polygon = _points(np.vstack([top, bottom[::-1]]))
    return Line("", polygon, _points(baseline), layer=layer, turns=course.turns)


def _in_order(found: list[tuple[Layer, Course]], pictures: float, column: bool = False) -> Writing:
    """The text first, with its headings, and then the glosses."""
    ordered = []
    for glosses in (False, True):
        if group := [pair for pair in found if (pair[0] == "gloss") == glosses]:
            cos, sin = max(group, key=lambda pair: pair[1].length)[1].direction
            ends = [np.column_stack(c.to_page(c.u[[0, -1]], c.v[[0, -1]])) for _, c in group]
            chords = np.array(ends) @ np.array([[cos, -sin], [sin, cos]])
            heights = np.array([course.height for _, course in group])
            ordered += [group[index] for index in reading_order(chords, heights, column)]
    return Writing([_line(*pair) for pair in ordered], [c for _, c in ordered], pictures)


def find_writing(pixels: Pixels, column: Box | None = None) -> Writing:
    """The lines of a photograph. Writing on its side is followed, but may be upside down.

    With `column`, only that part of the photograph is searched, and it is taken as one column.
    """
    left, top = (max(column.x, 0), max(column.y, 0)) if column else (0, 0)
    if column:
        pixels = pixels[top : max(column.y + column.height, 0)]
        pixels = pixels[:, left : max(column.x + column.width, 0)]
    if min(pixels.shape[:2]) < 16:
        raise InputError("That is too small to hold a line of writing.")
    seen = page_maps(pixels)
    pictures = float((seen.maps[Map.PICTURE] > 0.5).mean())
    ridges = trace(seen.maps)
    if not ridges:
        return Writing([], [], pictures)
    heights = np.array([ridge.height for ridge in ridges])
    usual = np.median(np.repeat(heights, [len(ridge.x) for ridge in ridges]))
    heights[np.abs(np.log(heights / usual)) < np.log(_OWN_SIZE)] = usual
    corner = np.array([left, top], float)
    courses = [_course(r, float(h), seen, corner) for r, h in zip(ridges, heights, strict=True)]
    return _in_order(list(zip(layers(ridges), courses, strict=True)), pictures, bool(column))


def find_lines(pixels: Pixels, column: Box | None = None) -> list[Line]:
    """The lines of `find_writing`: column by column from the left and down each, glosses last."""
    return find_writing(pixels, column).lines
