"""A page's ink, free of the parchment's tone, at a size that suits its writing."""

from dataclasses import dataclass

import cv2
import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.imaging.polarity import is_negative, to_grey

_WORKING_PITCH = 14  # pixels to a letter that are enough to tell its strokes apart
# As shares of the page's dark ink: what is still writing, and what needs no help.
_PALEST, _STRONG = 0.2, 0.65


@dataclass(frozen=True)
class PageInk:
    """`ink` is 0 on bare ground and 1 for black. One of its pixels is `step` of the photograph's.

    Its corner lies at `origin` (x, y). A `negative` page has light ink on a dark ground.
    """

    ink: Floats
    origin: tuple[int, int]
    step: int
    negative: bool

    def sample(self, x: Floats, y: Floats) -> Floats:
        """The ink at points of the photograph, given as two arrays of one 2-D shape."""
        across = ((x - self.origin[0]) / self.step - 0.5).astype(np.float32, copy=False)
        down = ((y - self.origin[1]) / self.step - 0.5).astype(np.float32, copy=False)
        return np.asarray(cv2.remap(self.ink, across, down, cv2.INTER_LINEAR))


def _evened(ink: Floats, pitch: float) -> Floats:
    """Strengthen pale writing, such as a rubric, in place, as far as the ground's grain allows."""
    cell = max(1, round(pitch / 4))
    darkest = cv2.dilate(cv2.blur(ink, (2, 2)), np.ones((cell, cell), np.uint8))[::cell, ::cell]
    ground, grain = np.quantile(ink[::cell, ::cell], 0.3), np.quantile(darkest, 0.3)
    dark = float(np.quantile(darkest, 0.97) - ground)
    window = np.ones((round(pitch / cell) | 1, round(3 * pitch / cell) | 1), np.uint8)
    local = cv2.blur(cv2.morphologyEx(darkest, cv2.MORPH_CLOSE, window), (3, 3)) - ground
    palest = max(_PALEST * dark, 4 * float(grain - ground), 0.02)
    gain = np.maximum(_STRONG * dark / np.maximum(local, palest), 1).astype(np.float32)
    ink -= ground
    ink *= cv2.resize(gain, ink.shape[::-1])
    ink += ground
    return ink


def darkness(grey: Pixels, pitch: float) -> Floats:
    """The share of the ground's light that each pixel takes away, among letters `pitch` wide.

    Anything dark that is wider than two letters, such as a border or a shadow, counts as ground.
    """
    height, width = grey.shape
    shrink = max(1.0, pitch / 6)
    coarse = (max(1, round(width / shrink)), max(1, round(height / shrink)))
    small = cv2.resize(cv2.blur(grey, (3, 3)), coarse, interpolation=cv2.INTER_LINEAR)
    ground = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8)), (7, 7))
    ground = cv2.resize(np.maximum(ground, 1), (width, height), interpolation=cv2.INTER_LINEAR)
    return np.asarray(cv2.divide(cv2.subtract(ground, grey), ground, dtype=cv2.CV_32F))


def page_ink(pixels: Pixels, outlines: list[Floats], pitch: float) -> PageInk:
    """The ink around (n, 2) outlines of lines whose letters are about `pitch` pixels wide."""
    points = np.concatenate(outlines)
    left, top = np.maximum(points.min(axis=0) - 4 * pitch, 0).astype(int)
    right, bottom = (points.max(axis=0) + 4 * pitch).astype(int) + 1
    grey = to_grey(pixels[top:bottom, left:right])
    step = max(1, int(pitch / _WORKING_PITCH), -(-max(grey.shape) // 32000))
    step = min(step, *grey.shape)
    height, width = grey.shape[0] // step, grey.shape[1] // step
    whole = grey[: height * step, : width * step]
    grey = np.asarray(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
    pitch /= step
    negative = is_negative(grey, pitch)
    ink = _evened(darkness(255 - grey if negative else grey, pitch), pitch)
    return PageInk(ink, (int(left), int(top)), step, negative)
