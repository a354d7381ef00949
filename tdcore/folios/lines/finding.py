"""Finding the lines of writing on a photograph that has no layout file.

Blurred along the writing, each line is a ridge of ink. The page is first cut into columns at its
gutters, so that no ridge runs from one column into the next.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np
from scipy import ndimage

from tdcore.arrays import Bools, Floats, Ints, Pixels
from tdcore.errors import InputError
from tdcore.folios.layout import Box, Line, Points
from tdcore.folios.lines.writing import PITCH, Writing, level_writing, minim_map

_STEP = 4  # ridges are followed at every fourth pixel across
_ABOVE, _BELOW = 0.7, 0.3  # the share of the pitch on either side of a baseline


@dataclass(frozen=True, eq=False)
class _Ridge:
    """The middle of a line: its row at each step across, and its strength there."""

    steps: Ints
    rows: Floats
    strengths: Floats

    @property
    def mass(self) -> float:
        return float(self.strengths.sum())

    def row_at(self, steps: Ints) -> Floats:
        return np.asarray(np.interp(steps, self.steps, self.rows))


def _runs(mask: Bools) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def _blur(image: Floats, across: float, down: float) -> Floats:
    """Blur an image of steps by so many pitches."""
    x, y = across * PITCH / _STEP, down * PITCH
    blurred = cv2.GaussianBlur(image, (0, 0), x, sigmaY=y, borderType=cv2.BORDER_CONSTANT)
    return np.asarray(blurred, np.float32)


def _typical(values: Floats) -> float:
    """The level of the strong values: their median, each weighted by its square."""
    ordered = np.sort(values, axis=None)
    weights = np.cumsum(ordered.astype(float) ** 2)
    return float(ordered[np.searchsorted(weights, weights[-1] / 2)])


def _columns(density: Floats) -> list[tuple[int, int]]:
    """The stretches of steps between gutters, leaving out slivers of the facing page."""
    profile = ndimage.gaussian_filter1d(density.sum(axis=0), 0.12 * PITCH / _STEP)
    level = _typical(profile)
    rows = ndimage.maximum_filter1d(density.sum(axis=1), PITCH)
    # Among a few lines, gaps between words may happen to fall one above another.
    least = (0.2 if (rows > 0.3 * _typical(rows)).sum() > 6 * PITCH else 2) * PITCH / _STEP
    inked = _runs(profile > 0.25 * level)
    cuts = [0]
    for (start, stop), (following, _) in pairwise(inked):
        gutter = profile[stop:following]
        initials = (stop - start) * _STEP < 1.2 * PITCH and len(gutter) * _STEP < PITCH
        if len(gutter) > least and gutter.min() < 0.15 * level and not initials:
            cuts.append(stop + int(gutter.argmin()))
    spans = list(zip(cuts, [*cuts[1:], len(profile)], strict=True))
    widths = np.array([(profile[a:b] > 0.25 * level).sum() for a, b in spans])
    masses = np.array([profile[a:b].sum() for a, b in spans])
    kept = (widths >= 0.55 * widths.max()) & (masses > 0.15 * masses.max())
    return [span for span, keep in zip(spans, kept, strict=True) if keep]


def _pieces(density: Floats) -> list[_Ridge]:
    """Unbroken stretches of ridge, the heaviest first."""
    blurred = _blur(density, 0.7, 0.16)
    crest = blurred >= cv2.dilate(blurred, np.ones((int(0.8 * PITCH) | 1, 1), np.uint8))
    if not blurred.any():
        return []
    crest &= blurred > 0.2 * _typical(blurred[crest])
    _, names = cv2.connectedComponents(cv2.dilate(crest.astype(np.uint8), np.ones((2, 1))))
    pieces = []
    for rows, across in ndimage.value_indices(names * crest, ignore_value=0).values():
        steps, first = np.unique(across, return_index=True)
        if len(steps) * _STEP > 0.7 * PITCH:
            pieces.append(_Ridge(steps, rows[first].astype(float), blurred[rows[first], steps]))
    return sorted(pieces, key=lambda piece: -piece.mass)


def _join(pieces: list[_Ridge]) -> list[_Ridge]:
    """Put together the pieces of each line, and drop those that lie between two lines."""
    ridges: list[_Ridge] = []
    middles = np.empty(len(pieces))
    for piece in pieces:
        middle = np.median(piece.rows)
        near = np.flatnonzero(np.abs(middles[: len(ridges)] - middle) < 3 * PITCH)
        gaps = [np.median(np.abs(ridges[i].row_at(piece.steps) - piece.rows)) for i in near]
        if not gaps or min(gaps) > 0.62 * PITCH:
            middles[len(ridges)] = middle
            ridges.append(piece)
        elif min(gaps) < 0.4 * PITCH:
            index = near[np.argmin(gaps)]
            ridge = ridges[index]
            steps, first = np.unique(np.r_[ridge.steps, piece.steps], return_index=True)
            rows, strengths = np.r_[ridge.rows, piece.rows], np.r_[ridge.strengths, piece.strengths]
            ridges[index] = _Ridge(steps, rows[first], strengths[first])
    return ridges


def _band(image: Floats, ridge: _Ridge) -> Floats:
    """The image from half a pitch above a ridge to half a pitch below, straightened."""
    rows = np.round(ridge.rows).astype(int) + np.arange(-PITCH // 2, PITCH // 2 + 1)[:, None]
    return image[rows.clip(0, len(image) - 1), ridge.steps]


def _trim(ridge: _Ridge, density: Floats, level: float) -> _Ridge | None:
    """Smooth a ridge, and end it where its writing ends."""
    steps = np.arange(density.shape[1])
    weights = np.interp(steps, ridge.steps, ridge.strengths, left=0, right=0) ** 2 + 1e-9
    sigma = 1.2 * PITCH / _STEP
    rows = ndimage.gaussian_filter1d(ridge.row_at(steps) * weights, sigma)
    rows /= ndimage.gaussian_filter1d(weights, sigma)
    along = _band(density, _Ridge(steps, rows, weights))[PITCH // 3 : -PITCH // 3].mean(axis=0)
    inked = along > 0.35 * level
    reach = int(1.2 * PITCH / _STEP)
    words = _runs(ndimage.binary_closing(np.pad(inked, reach), np.ones(reach))[reach:-reach])
    words = [(a, b) for a, b in words if along[a:b].sum() * _STEP > 0.6 * level * PITCH]
    if not words:
        return None
    # Past a long gap, only writing as dark as the rest belongs to the line.
    heaviest = max(words, key=lambda word: along[slice(*word)].sum())
    darkness = along[slice(*heaviest)].mean()
    words = [(a, b) for a, b in words if along[a:b].mean() > 0.6 * darkness]
    kept = slice(max(words[0][0] - 1, 0), words[-1][1] + 1)
    return _Ridge(steps[kept], rows[kept], along[kept])


def _body(ridges: list[_Ridge], height: int) -> list[_Ridge]:
    """Leave out stains, folio numbers and the edges of leaves, which stand apart from the text."""
    full = _typical(np.array([ridge.mass for ridge in ridges]))
    long = [ridge.steps for ridge in ridges if ridge.mass > 0.5 * full]
    left, right = np.percentile([s[0] for s in long], 20), np.percentile([s[-1] for s in long], 80)
    ridges = [ridge for ridge in ridges if ridge.steps[-1] >= left and ridge.steps[0] <= right]
    gaps = np.diff([np.median(ridge.rows) for ridge in ridges])
    blocks = np.split(np.arange(len(ridges)), np.flatnonzero(gaps > 1.6 * PITCH) + 1)
    masses = np.array([sum(ridges[i].mass for i in block) for block in blocks])
    solid = np.flatnonzero(masses >= min(1.5 * full, masses.max()))

    def is_heading(ridge: _Ridge) -> bool:
        return ridge.mass > 0.15 * full and ridge.rows.min() > 0.07 * height

    return [
        ridges[i]
        for place, block in enumerate(blocks)
        for i in block
        if place <= solid[-1] and (place >= solid[0] or is_heading(ridges[i]))
    ]


def _depth(ridges: list[_Ridge], ink: Floats) -> float:
    """How far the baseline lies below the ridge: where the ink falls away most steeply."""
    profile = np.hstack([_band(ink, ridge) for ridge in ridges]).mean(axis=1)
    return float(np.argmin(np.diff(profile[PITCH // 2 :]))) + 0.5


def _points(array: Floats) -> Points:
    return tuple((x, y) for x, y in np.round(array, 1).tolist())


def line_along(baseline: Points, pitch: float, text: str = "") -> Line:
    """The line that stands on a baseline, among lines `pitch` pixels apart."""
    points = np.array(baseline, float)
    down = np.array([0, pitch])
    top, bottom = points - _ABOVE * down, points + _BELOW * down
    return Line(text, _points(np.vstack([top, bottom[::-1]])), _points(points))


def _line(ridge: _Ridge, depth: float, writing: Writing, offset: Floats) -> Line:
    count = max(2, round(len(ridge.steps) * _STEP / (2.5 * PITCH)) + 1)
    across = np.linspace(ridge.steps[0], ridge.steps[-1] + 1, count)
    baseline = np.c_[across * _STEP, np.interp(across, ridge.steps, ridge.rows) + depth]
    pitch = PITCH * float(np.hypot(*writing.to_page[:, 1]))
    return line_along(_points(writing.on_page(baseline) + offset), pitch)


def find_lines(pixels: Pixels, column: Box | None = None) -> list[Line]:
    """The lines of a photograph, column by column from the left and down each, without text.

    With `column`, only that part of the photograph is searched, and it is taken as one column.
    """
    left, top = (max(column.x, 0), max(column.y, 0)) if column else (0, 0)
    if column:
        pixels = pixels[top : max(column.y + column.height, 0)]
        pixels = pixels[:, left : max(column.x + column.width, 0)]
    if min(pixels.shape[:2]) < 16:
        raise InputError("That is too small to hold a line of writing.")
    writing = level_writing(pixels)
    steps = writing.ink.shape[1] // _STEP
    ink, density = (
        image[:, : steps * _STEP].reshape(len(image), steps, _STEP).mean(axis=2)
        for image in (writing.ink, minim_map(np.maximum(writing.ink - 0.2, 0)))
    )
    if not density.any():
        return []
    lines = []
    for start, stop in [(0, steps)] if column else _columns(density):
        pieces = _pieces(density[:, start:stop])
        if not pieces:
            continue
        level = 1.25 * _typical(np.concatenate([piece.strengths for piece in pieces]))
        trimmed = [_trim(ridge, density[:, start:stop], level) for ridge in _join(pieces)]
        ridges = [r for r in trimmed if r and np.percentile(r.strengths, 70) > 0.45 * level]
        ridges.sort(key=lambda ridge: float(np.median(ridge.rows)))
        if ridges and not column:
            ridges = _body(ridges, len(density))
        ridges = [replace(ridge, steps=ridge.steps + start) for ridge in ridges]
        depth = _depth(ridges, ink) if ridges else 0
        lines += [_line(ridge, depth, writing, np.array([left, top])) for ridge in ridges]
    return lines
