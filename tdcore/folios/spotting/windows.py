"""Stroke directions in a window the size of a letter, at every place on a page."""

from dataclasses import dataclass

import cv2
import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.imaging.strokes import stroke_planes

LETTER_SIZE = 20
"""About how many pixels high a letter should be in the ink given to this module."""

PLANES = 9
_CELL = 4  # pixels between a window's samples; the field itself has one for every two pixels
_MARGINS = (0.1, 0.15)  # context beside and above a letter, in letter sizes
_MAX_CELLS = 12
_BAND, _OVERLAP = 64, 5  # rows of a field made at once, so that the work stays in the cache


def _halved_planes(ink: Floats) -> Floats:
    planes = stroke_planes(np.asarray(cv2.GaussianBlur(ink, (0, 0), 0.8), ink.dtype), 1, 0.3 * ink)
    halved = (cv2.resize(plane, None, fx=0.5, fy=0.5) for plane in planes)
    return np.sqrt(np.array([cv2.GaussianBlur(plane, (0, 0), 0.9) for plane in halved]) + 0.002)


def stroke_field(ink: Floats) -> Floats:
    """(PLANES, h / 2, w / 2): the root of blurred edges in eight directions, and of the ink."""
    ink = ink[: len(ink) // 2 * 2, : ink.shape[1] // 2 * 2]
    field = np.empty((PLANES, len(ink) // 2, ink.shape[1] // 2), np.float32)
    for top in range(0, field.shape[1], _BAND):
        start = max(top - _OVERLAP, 0)
        band = _halved_planes(ink[2 * start : 2 * (top + _BAND + _OVERLAP)])
        field[:, top : top + _BAND] = band[:, top - start :][:, :_BAND]
    return field


@dataclass(frozen=True)
class Window:
    """A grid of samples of a stroke field, centred on a place in it."""

    rows: int
    columns: int

    @classmethod
    def around(cls, width: float, height: float) -> Window:
        """The window for a letter of this many pixels of ink."""
        columns, rows = (
            min(round((side + 2 * margin * LETTER_SIZE) / _CELL) + 1, _MAX_CELLS)
            for side, margin in zip((width, height), _MARGINS, strict=True)
        )
        return cls(rows, columns)

    def read(self, field: Floats, y: Ints, x: Ints) -> Floats:
        """The features (n, PLANES * rows * columns) at n places of a field."""
        down = (y[:, None] + np.arange(1 - self.rows, self.rows, 2)).clip(0, field.shape[1] - 1)
        across = x[:, None] + np.arange(1 - self.columns, self.columns, 2)
        cells = down[:, :, None] * field.shape[2] + across.clip(0, field.shape[2] - 1)[:, None, :]
        samples = field.reshape(PLANES, -1).take(cells, axis=1)
        return samples.swapaxes(0, 1).reshape(len(y), self.rows * self.columns * PLANES)

    def correlate(self, field: Floats, weights: Floats) -> Floats:
        """`read(...) @ weights` at every place of the field at once."""
        _, height, width = field.shape
        by_cell = weights.reshape(PLANES, -1).T.astype(np.float32)
        scores = np.zeros((height, width), np.float32)
        for top in range(0, height, _BAND):
            band = scores[top : top + _BAND]
            rows = np.arange(top + 1 - self.rows, top + len(band) + self.rows - 1)
            sides = (0, 0), (0, 0), (self.columns - 1,) * 2
            near = np.pad(field.take(rows, axis=1, mode="clip"), sides, mode="edge")
            terms = (by_cell @ near.reshape(PLANES, -1)).reshape(-1, *near.shape[1:])
            for term, (row, column) in zip(terms, np.ndindex(self.rows, self.columns), strict=True):
                band += term[2 * row :, 2 * column :][: len(band), :width]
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
