"""A user's changes to the lines of a page: drawing, moving and deleting them, marking a column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tdcore.arrays import Pixels
from tdcore.errors import InputError
from tdcore.folios.layout import Box, Line, Points
from tdcore.folios.lines.finding import find_lines, line_along
from tdcore.folios.lines.writing import survey, to_grey


def foot(line: Line) -> Points:
    """A line's baseline from left to right, or where it has none, a level one near its foot."""
    if len(line.baseline) > 1:
        return tuple(sorted(line.baseline))
    (left, top), (right, bottom) = np.sort(line.polygon or line.baseline, axis=0)[[0, -1]].tolist()
    return (left, 0.25 * top + 0.75 * bottom), (right, 0.25 * top + 0.75 * bottom)


def _middle(line: Line) -> tuple[float, float]:
    x, y = np.mean(foot(line), axis=0).tolist()
    return x, y


def _inside(line: Line, box: Box) -> bool:
    x, y = _middle(line)
    return box.x <= x <= box.x + box.width and box.y <= y <= box.y + box.height


def _drop(upper: Line, lower: Line) -> float:
    """How far one line lies below another, or NaN if they are not in one column."""
    above, below = np.array(foot(upper)), np.array(foot(lower))
    left, right = max(above[0, 0], below[0, 0]), min(above[-1, 0], below[-1, 0])
    if left >= right:
        return np.nan
    middle = (left + right) / 2
    return float(np.interp(middle, *below.T) - np.interp(middle, *above.T))


def draw_line(
    pixels: Pixels, lines: Sequence[Line], baseline: Points, replacing: int | None = None
) -> list[Line]:
    """Add a line in its place in the reading order, or give an existing one a new baseline."""
    drawn = line_along(baseline, survey(to_grey(pixels))[1])
    mended = list(lines)
    if replacing is not None:
        old = lines[replacing]
        mended[replacing] = replace(old, polygon=drawn.polygon, baseline=drawn.baseline, glyphs=())
        return mended
    drops = np.array([_drop(line, drawn) for line in lines])
    if np.isnan(drops).all():
        return [*mended, drawn]
    nearest = int(np.nanargmin(np.abs(drops)))
    mended.insert(nearest + int(drops[nearest] > 0), drawn)
    return mended


def _with_their_texts(found: list[Line], earlier: Sequence[Line]) -> list[Line]:
    """Lines found afresh. One that lies where an earlier line with a text did is that line."""
    written = [line for line in earlier if line.text]
    kept = []
    for line in found:
        drops = np.nan_to_num(np.abs([_drop(old, line) for old in written]), nan=np.inf)
        is_old = len(drops) and drops.min() < 0.3 * np.ptp(np.array(line.polygon)[[0, -1], 1])
        kept.append(written.pop(int(drops.argmin())) if is_old else line)
    return kept


def mark_column(
    pixels: Pixels, lines: Sequence[Line], columns: Sequence[Box], column: Box
) -> tuple[list[Line], list[Box]]:
    """The lines and columns of a page once one more column is marked.

    Only lines in marked columns remain, read in the order of marking. A column marked over an
    earlier one takes its place.
    """
    found = find_lines(pixels, column)
    if not found:
        raise InputError("No line of writing was found in that column.")
    found = _with_their_texts(found, lines)
    marked: dict[Box, list[Line]] = {}
    for earlier in columns:
        if any(_inside(line, earlier) for line in found):
            marked[column] = found
        else:
            marked[earlier] = [line for line in lines if _inside(line, earlier)]
    marked[column] = found
    return [line for inside in marked.values() for line in inside], list(marked)
