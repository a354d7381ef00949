"""A page's ink, free of the parchment's tone, at a size that suits its writing."""

from dataclasses import dataclass

import cv2
import numpy as np

from tdcore.arrays import Floats, Pixels

_WORKING_PITCH = 14  # pixels to a letter that are enough to tell its strokes apart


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


def _is_negative(grey: Pixels, outlines: list[Floats], pitch: float) -> bool:
    """Whether ink is the lighter: lines are lighter than their margins, and skewed to light.

    Strokes are thinner than the ground between them, so they skew a line's greys their way.
    """
    size = max(3, round(3 * pitch))
    detail = cv2.subtract(grey, cv2.blur(grey, (size, size)), dtype=cv2.CV_32F)
    written = np.zeros(grey.shape, np.uint8)
    for outline in outlines:
        cv2.fillPoly(written, [np.round(outline).astype(np.int32)], (1,))
    inside, greys = written[::2, ::2] > 0, grey[::2, ::2]
    values = np.asarray(detail)[::2, ::2][inside]
    if not values.size or (not inside.all() and greys[inside].mean() < np.median(greys[~inside])):
        return False
    values -= values.mean()
    return bool(np.mean(values * values * values) > 0.25 * values.std() ** 3)


def page_ink(pixels: Pixels, outlines: list[Floats], pitch: float) -> PageInk:
    """The ink around (n, 2) outlines of lines whose letters are about `pitch` pixels wide."""
    points = np.concatenate(outlines)
    left, top = np.maximum(points.min(axis=0) - 4 * pitch, 0).astype(int)
    right, bottom = (points.max(axis=0) + 4 * pitch).astype(int) + 1
    region = pixels[top:bottom, left:right]
    grey = cv2.cvtColor(region, cv2.COLOR_RGB2GRAY) if region.ndim == 3 else region
    step = max(1, int(pitch / _WORKING_PITCH), -(-max(grey.shape) // 32000))
    step = min(step, *grey.shape)
    height, width = grey.shape[0] // step, grey.shape[1] // step
    whole = grey[: height * step, : width * step]
    grey = np.asarray(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
    pitch /= step
    negative = _is_negative(grey, [(o - (left, top)) / step for o in outlines], pitch)
    if negative:
        grey = 255 - grey

    shrink = max(1.0, pitch / 6)
    coarse = (max(1, round(width / shrink)), max(1, round(height / shrink)))
    small = cv2.resize(cv2.blur(grey, (3, 3)), coarse, interpolation=cv2.INTER_LINEAR)
    ground = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8)), (7, 7))
    ground = cv2.resize(np.maximum(ground, 1), (width, height), interpolation=cv2.INTER_LINEAR)
    ink = cv2.divide(cv2.subtract(ground, grey), ground, dtype=cv2.CV_32F)
    return PageInk(np.asarray(ink, np.float32), (int(left), int(top)), step, negative)
