"""Stroke directions in a window the size of a letter, at every place on a page."""

from dataclasses import dataclass

import cv2
import numpy as np

from tdcore.arrays import Bools, Floats, Ints

LETTER_SIZE = 20
"""About how many pixels high a letter should be in the ink given to this module."""

PLANES = 9
_CELL = 4  # pixels between a window's samples; the field itself has one for every two pixels
_MARGINS = (0.1, 0.15)  # context beside and above a letter, in letter sizes
_MAX_CELLS = 12


def stroke_field(ink: Floats) -> Floats:
    """(h / 2, w / 2, PLANES): the root of blurred edges in eight directions, and of the ink."""
    smooth = cv2.GaussianBlur(ink, (0, 0), 0.8)
    dx, dy = (cv2.Sobel(smooth, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    # Each gradient is the sum of one step along an axis and one along a diagonal.
    across, down = np.abs(dx), np.abs(dy)
    straight, diagonal = np.abs(across - down), np.minimum(across, down) * np.float32(2**0.5)
    level, right, below = across > down, dx > 0, dy > 0
    shares: list[tuple[Floats, Bools | float]] = [
        *((straight, way) for way in (level & right, level & ~right)),
        *((straight, way) for way in (~level & below, ~level & ~below)),
        *((diagonal, x & y) for x in (right, ~right) for y in (below, ~below)),
        (ink, 0.3),
    ]
    halved = (cv2.resize(length * way, None, fx=0.5, fy=0.5) for length, way in shares)
    return np.sqrt(np.dstack([cv2.GaussianBlur(plane, (0, 0), 0.9) for plane in halved]) + 0.002)


@dataclass(frozen=True)
class Window:
    """A grid of samples of a stroke field, centred on a place in it."""

    rows: int
    columns: int

    @classmethod
    def around(cls, width: float, height: float) -> "Window":
        """The window for a letter of this many pixels of ink."""
        columns, rows = (
            min(round((side + 2 * margin * LETTER_SIZE) / _CELL) + 1, _MAX_CELLS)
            for side, margin in zip((width, height), _MARGINS, strict=True)
        )
        return cls(rows, columns)

    def read(self, field: Floats, y: Ints, x: Ints) -> Floats:
        """The features (n, rows * columns * PLANES) at n places of a field."""
        down = (y[:, None] + np.arange(1 - self.rows, self.rows, 2)).clip(0, field.shape[0] - 1)
        across = x[:, None] + np.arange(1 - self.columns, self.columns, 2)
        samples = field[down[:, :, None], across.clip(0, field.shape[1] - 1)[:, None, :]]
        return samples.reshape(len(y), self.rows * self.columns * PLANES)

    def correlate(self, field: Floats, weights: Floats) -> Floats:
        """`read(...) @ weights` at every place of the field at once."""
        kernel = np.zeros((PLANES, 2 * self.rows - 1, 2 * self.columns - 1), np.float32)
        kernel[:, ::2, ::2] = weights.reshape(self.rows, self.columns, PLANES).transpose(2, 0, 1)
        scores = np.zeros(field.shape[:2], np.float32)
        for plane, part in zip(cv2.split(field), kernel, strict=True):
            scores += cv2.filter2D(plane, -1, part, borderType=cv2.BORDER_REPLICATE)
        return scores

    def at(self, ink: Floats, centre: Floats, change: Floats | None = None) -> Floats:
        """The features about any point (x, y) of the ink, after a small `change` of the letter.

        A change is seven numbers: a 2 x 2 deformation, a shift, and a gain in pen weight.
        """
        change = np.zeros(7) if change is None else change
        reach = max(self.rows, self.columns) + 5
        linear = np.eye(2) + change[:4].reshape(2, 2)
        corner = centre - 0.5 + change[4:6] - linear @ np.full(2, 2 * reach + 0.5)
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        patch = cv2.warpAffine(ink, np.c_[linear, corner], (4 * reach + 2,) * 2, flags=flags)
        field = stroke_field(np.power(patch, np.exp(-change[6]), dtype=np.float32))
        return np.asarray(self.read(field, np.array([reach]), np.array([reach]))[0])

    def tangents(self, ink: Floats, centre: Floats) -> Floats:
        """Simard's seven tangents (7, d) of the features there, each a hand's usual variation."""
        changes = np.diag([0.1, 0.1, 0.1, 0.1, 0.8, 0.8, 0.35])
        return np.array([self.at(ink, centre, c) - self.at(ink, centre, -c) for c in changes]) / 2
