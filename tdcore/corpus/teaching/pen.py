"""A broad nib drawn along the ductus, and the parchment that takes its ink."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from tdcore.arrays import Bools, Floats, Pixels
from tdcore.corpus.teaching.ductus import FORMS, HAIRLINES, ductus
from tdcore.corpus.teaching.hands import Document, Style

Box = tuple[int, int, int, int]
"""x, y, width and height, in pixels from the top left."""

_FINE = 3
"""Strokes are drawn this many times too large and then reduced, which smooths their edges."""

_HABITS, _TREMOR = (0.016, 0.013), 0.017
"""How far a stroke strays, in x-heights: between scribes and between books, then instances."""

_LETTER_GAP, _WORD_GAP = 0.16, 0.62


@dataclass(frozen=True)
class Written:
    """One letter on the page: its form, the box of its ink, and the slant and weight it got."""

    form: str
    box: Box
    slant: float
    weight: float


@dataclass(frozen=True)
class _Pattern:
    """A form as one scribe means it. `bends` (m, k) spans the ways in which it may stray."""

    points: Floats
    bends: Floats
    strokes: list[tuple[slice, bool]]
    advance: float


def _pattern(form: str, style: Style) -> _Pattern:
    names, paths = zip(*ductus(form, style.fracture), strict=True)
    points, counts = np.vstack(paths), [len(path) for path in paths]
    x, y = points.T
    waves = np.array([2.6 * y, 3.5 * x, 2.5 * (x + y), 2.5 * (x - y)]).T
    whole_strokes = np.repeat(np.eye(len(paths)), counts, axis=0)
    bends = np.hstack([0.6 * np.sin(waves), 0.6 * np.cos(waves), 0.7 * whole_strokes])
    body: Bools = (y > 0) & (y < 1)
    beyond = y - y.clip(0, 1)
    for level, (seed, spread) in enumerate(zip(style.habits, _HABITS, strict=True)):
        habit = np.random.default_rng([2, level, seed, FORMS.index(form)])
        points = points + bends @ habit.normal(0, spread, (bends.shape[1], 2))
    points[:, 1] += (style.extenders - 1) * beyond
    points[:, 0] = (points[:, 0] - points[body, 0].min()) * style.width
    ends = pairwise(np.cumsum([0, *counts]).tolist())
    strokes = [(slice(*end), name in HAIRLINES) for name, end in zip(names, ends, strict=True)]
    return _Pattern(points, bends, strokes, float(points[body, 0].max()))


class Pen:
    """Writes in one style, at an x-height in pixels, no two letters alike."""

    def __init__(self, style: Style, x_height: float, rng: np.random.Generator) -> None:
        self._style, self._x_height, self._rng = style, x_height, rng
        self._patterns: dict[str, _Pattern] = {}

    def _pattern(self, form: str) -> _Pattern:
        if form not in self._patterns:
            self._patterns[form] = _pattern(form, self._style)
        return self._patterns[form]

    def advance(self, form: str) -> float:
        """The pixels that a form, or a space, takes up along the line."""
        if form == " ":
            return _WORD_GAP * self._style.width * self._x_height
        room = self._pattern(form).advance + 0.45 * self._style.weight + _LETTER_GAP
        return room * self._x_height

    def write(
        self, ink: Pixels, forms: Sequence[str], x: float, baseline: float, rise: float = 0.0
    ) -> list[Written]:
        """Add a line to `ink`, which is 255 under the pen and must have room for it.

        The baseline starts at (x, baseline) and climbs by `rise` pixels in each pixel.
        """
        written, start = [], x
        for form in forms:
            if form != " ":
                written.append(self._letter(ink, form, x, baseline - rise * (x - start)))
            x += self.advance(form)
        return written

    def _letter(self, ink: Pixels, form: str, x: float, baseline: float) -> Written:
        style, pattern, scale = self._style, self._pattern(form), self._x_height * _FINE
        chance = self._rng.standard_normal((pattern.bends.shape[1] + 3, 2)) * style.haste
        (lean, pressure), (wide, tall), (twist, _) = chance[-3:].tolist()
        slant, weight = style.slant + 3.5 * lean, style.weight * math.exp(0.13 * pressure)
        shear = math.tan(math.radians(slant))
        place = np.array([[1 + 0.04 * wide, 0], [shear, -1 - 0.03 * tall]]) * scale
        points = (pattern.points + pattern.bends @ (_TREMOR * chance[:-3])) @ place
        path = (points + _FINE * np.array([x, baseline])).astype(np.int32)

        hairline = max(2, round(0.035 * scale))
        nib = _nib(weight * scale, math.radians(style.nib_angle + 2.5 * twist), hairline)
        left, top, width, height = cv2.boundingRect(path)
        margin = len(nib) // 2 + _FINE
        left, top = (left - margin) // _FINE, (top - margin) // _FINE
        width, height = (width + 2 * margin) // _FINE + 1, (height + 2 * margin) // _FINE + 1
        path -= np.array([left * _FINE, top * _FINE], np.int32)

        fine = np.zeros((height * _FINE, width * _FINE), np.uint8)
        cv2.polylines(fine, [path[at] for at, thin in pattern.strokes if not thin], False, 255)
        # All that a nib covers along a path is the path dilated by the nib.
        cv2.dilate(fine, nib, dst=fine)
        hairlines = [path[at] for at, thin in pattern.strokes if thin]
        cv2.polylines(fine, hairlines, False, 255, hairline)
        letter = cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA)
        under = ink[top : top + height, left : left + width]
        np.maximum(under, letter, out=under)
        dx, dy, width, height = cv2.boundingRect(letter)
        return Written(form, (left + dx, top + dy, width, height), slant, weight)


def _nib(breadth: float, angle: float, thickness: int) -> Pixels:
    """The mark of the nib at rest, centred in a square."""
    centre = int(breadth + thickness) // 2 + 1
    dx, dy = breadth / 2 * math.cos(angle), -breadth / 2 * math.sin(angle)
    ends = [(round(16 * (centre + way * dx)), round(16 * (centre + way * dy))) for way in (-1, 1)]
    nib = np.zeros((2 * centre + 1, 2 * centre + 1), np.uint8)
    cv2.line(nib, ends[0], ends[1], 1, thickness - 1, shift=4)
    return nib


def photograph(
    ink: Pixels, document: Document, x_height: float, rng: np.random.Generator
) -> Pixels:
    """The writing in colour: ink that runs unevenly and has flaked, on mottled parchment."""
    height, width = ink.shape

    def noise(size: float) -> Floats:
        """Smooth noise of about unit spread, with features `size` x-heights across."""
        cells = [int(side / (size * x_height)) + 2 for side in ink.shape]
        coarse = rng.standard_normal(cells, np.float32)
        return np.asarray(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR))

    grain, patches = noise(0.09), noise(0.8)
    flaking = (document.wear * (patches + 0.3 * grain) - 0.55).clip(0, 0.85)
    darkness = ink * (0.8 - 0.8 * flaking) + 4 * grain + 5 * noise(1.5) + 26
    levels = cv2.GaussianBlur(darkness.clip(0, 255).astype(np.uint8), (3, 3), 0.5)
    ground, dark = np.array(document.ground), np.array(document.ink)
    colours = ground + (np.arange(256)[:, None, None] - 26) / 204 * (dark - ground)
    return np.asarray(cv2.applyColorMap(levels, colours.clip(0, 255).astype(np.uint8)), np.uint8)
