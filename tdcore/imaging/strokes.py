"""Stroke directions: how much edge runs each way in each part of a letter."""

from functools import lru_cache

import numpy as np

from tdcore.arrays import Floats
from tdcore.imaging.filters import gradients

_BATCH_VALUES = 400_000  # direction planes of this many values stay in the processor's cache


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


def stroke_directions(images: Floats, grid: int = 8, directions: int = 8) -> Floats:
    """Unit-length features (n, d) of (n, h, w) images, on `grid` cells along the longer side."""
    side = max(images.shape[1:])
    step = max(side / grid, 2.0)
    maps = stroke_maps(images, max(side / 32, 0.6), step / 2, step, directions)
    return unit_rows(maps.reshape(len(images), -1))
