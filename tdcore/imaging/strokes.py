"""Stroke directions: how much edge runs each way in each part of a letter or a page.

Every descriptor splits the gradient into direction planes, pools them, and takes a square root.
A `StrokeGrid` does all three for letters. For strips and pages, `stroke_planes` does the first,
and the caller pools in the shape that it needs.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import cv2
import numpy as np

from tdcore.arrays import Floats
from tdcore.imaging.filters import blur_matrix, gradients

_BATCH_VALUES = 400_000  # direction planes of this many values stay in the processor's cache
_SAMPLED_BATCH = 32
_FADE = 0.78  # standard deviations from the middle to an outer cell


@lru_cache(maxsize=64)
def _pooling_matrix(size: int, step: float, blur: float) -> Floats:
    cells = max(1, round(size / step))
    centres = (np.arange(cells) + 0.5) * size / cells - 0.5
    weights = np.exp(-0.5 * ((np.arange(size) - centres[:, None]) / blur) ** 2)
    return (weights / (blur * np.sqrt(2 * np.pi))).astype(np.float32)


def direction_planes(images: Floats, sigma: float, directions: int) -> Floats:
    """Split the gradient of (n, h, w) images into (n, directions, h, w) planes.

    Each pixel's gradient length is shared between the two directions on either side of it.
    The border is repeated outwards, so a stroke that the crop cuts off has no edge there.
    """
    dy, dx = gradients(images, sigma, mode="nearest")
    length = np.sqrt(dx * dx + dy * dy)
    turn = np.arctan2(dy, dx) * np.float32(directions / (2 * np.pi)) + np.float32(directions)
    lower = turn.astype(np.int32)
    upper_share = length * (turn - lower.astype(np.float32))

    count, height, width = images.shape
    area = height * width
    offsets = (np.arange(2 * directions + 1) % directions) * area
    places = np.arange(count)[:, None, None] * (directions * area)
    places = places + np.arange(area).reshape(height, width)
    planes = np.zeros(count * directions * area, np.float32)
    planes[places + offsets.take(lower)] = length - upper_share
    planes[places + offsets[1:].take(lower)] = upper_share
    return planes.reshape(count, directions, height, width)


def stroke_planes(smooth: Floats, aperture: int, ink: Floats) -> Floats:
    """(9, h, w): the gradient of a blurred (h, w) image in eight directions, and then `ink`.

    The gradient, by a Sobel filter of `aperture` 1 or 3, is written as a step along an axis
    (planes 0 to 3: right, down, left, up) plus one along a diagonal (4 to 7). No angle is needed.
    """
    planes = np.empty((9, *smooth.shape), np.float32)
    sides, corners = planes[:4], planes[4:8]
    scale = 0.25 if aperture == 3 else 1
    for way, order in enumerate(((1, 0), (0, 1))):
        slope = cv2.Sobel(smooth, cv2.CV_32F, *order, ksize=aperture, scale=scale)
        np.subtract(np.maximum(slope, 0, out=sides[way]), slope, out=sides[way + 2])
    for way in range(4):
        np.minimum(sides[way], sides[way - 3], out=corners[way])
    sides -= corners
    sides[1:] -= corners[:3]
    sides[0] -= corners[3]
    corners *= np.float32(2**0.5)
    planes[8] = ink
    return planes


def stroke_maps(
    images: Floats, sigma: float = 1.0, blur: float = 2.0, step: float = 4.0, directions: int = 8
) -> Floats:
    """The square root of blurred direction planes on a coarse grid, (n, rows, cols, directions).

    `sigma` (the derivative), `blur` and `step` (the grid) are in pixels.
    """
    count, height, width = images.shape
    down, across = _pooling_matrix(height, step, blur), _pooling_matrix(width, step, blur)
    maps = np.empty((count, len(down), len(across), directions), np.float32)
    size = max(1, _BATCH_VALUES // (directions * height * width))
    for start in range(0, count, size):
        batch = np.asarray(images[start : start + size], np.float32)
        planes = direction_planes(batch, sigma, directions)
        pooled = (planes.reshape(-1, width) @ across.T).reshape(-1, directions, height, len(across))
        maps[start : start + size] = (down @ pooled).transpose(0, 2, 3, 1)
    return np.sqrt(maps, out=maps)


def unit_rows(vectors: Floats) -> Floats:
    """Scale the last axis to length 1, in place. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    vectors /= np.maximum(lengths, 1e-6)[..., None]
    return vectors


@dataclass(frozen=True)
class StrokeGrid:
    """A descriptor of letters: `directions` planes, pooled on cells `step` pixels apart.

    `sigma` is the width of the derivative, in pixels. With `fade`, outer cells count for less,
    since that is where neighbouring letters intrude.
    """

    sigma: float
    step: float
    directions: int
    fade: bool = False

    @classmethod
    def across(
        cls, shape: tuple[int, ...], cells: int, directions: int, fade: bool = False
    ) -> Self:
        """The grid of about `cells` x `cells` on images of this shape."""
        side = (shape[0] * shape[1]) ** 0.5
        return cls(max(side / 32, 0.6), max(side / cells, 2.0), directions, fade)

    def describe(self, images: Floats) -> Floats:
        """Unit-length features (n, rows * columns * directions) of (n, h, w) images."""
        maps = stroke_maps(images, self.sigma, self.step / 2, self.step, self.directions)
        if self.fade:
            down, across = (
                np.linspace(-_FADE, _FADE, n, dtype=np.float32) for n in maps.shape[1:3]
            )
            maps *= np.exp(-0.5 * (down[:, None, None] ** 2 + across[:, None] ** 2))
        return unit_rows(maps.reshape(len(maps), -1))


@lru_cache(maxsize=64)
def _sampling(size: int, grid: SampledStrokeGrid) -> tuple[Floats, Floats]:
    """Along one axis: blur and derivative at the samples (2, s, size), and pooling (cells, s)."""
    count = min(size, round(size * grid.samples / grid.step))
    places = (np.arange(count) + 0.5) * size / count - 0.5
    linear = np.maximum(1 - np.abs(np.arange(size) - places[:, None]), 0)
    filters = [linear @ blur_matrix(size, grid.sigma, order, "nearest") for order in (0, 1)]
    pooling = _pooling_matrix(size, grid.step, grid.step / 2) @ linear.T
    pooling *= np.exp(-(np.linspace(-_FADE, _FADE, len(pooling))[:, None] ** 2) * grid.fade)
    return np.array(filters, np.float32), pooling.astype(np.float32)


@dataclass(frozen=True)
class SampledStrokeGrid(StrokeGrid):
    """A descriptor several times quicker, which takes only `samples` gradients to a cell's side.

    As in `stroke_planes`, a gradient is written as the sum of steps in the two directions on
    either side of it. The step in direction k is the lesser of its distances from the lines of
    directions k - 1 and k + 1, if it lies between them.
    """

    samples: float = 2.0

    def describe(self, images: Floats) -> Floats:
        """Unit-length features (n, directions * rows * columns) of (n, h, w) images."""
        count, height, width = images.shape
        (down, pool_down), (across, pool_across) = _sampling(height, self), _sampling(width, self)
        ways, half = self.directions, self.directions // 2
        angles = 2 * np.pi / ways * np.arange(-1, ways + half + 1)
        normals = np.column_stack([np.cos(angles), -np.sin(angles)]).astype(np.float32)
        features = np.empty((count, ways * len(pool_down) * len(pool_across)), np.float32)
        # Images run along the last axis, so that each step is one product for the whole batch.
        for start in range(0, count, _SAMPLED_BATCH):
            batch = cv2.transpose(
                images[start : start + _SAMPLED_BATCH].reshape(-1, height * width)
            )
            size = batch.shape[1]
            rows = (down[::-1] @ batch.reshape(height, -1)).reshape(2, -1, width, size)
            slopes = (across[:, None] @ rows).reshape(2, -1)
            planes = np.minimum(normals[:ways] @ slopes, normals[half + 2 :] @ slopes)
            cv2.threshold(planes, 0, 0, cv2.THRESH_TOZERO, planes)
            pooled = pool_down @ planes.reshape(ways, pool_down.shape[1], -1)
            pooled = pool_across @ pooled.reshape(-1, pool_across.shape[1], size)
            features[start : start + size] = cv2.transpose(pooled.reshape(-1, size))
        return unit_rows(np.sqrt(features, out=features))


def stroke_directions(images: Floats, grid: int = 8, directions: int = 8) -> Floats:
    """Describe (n, h, w) images of any size on about `grid` x `grid` cells."""
    return StrokeGrid.across(images.shape[1:], grid, directions).describe(images)
