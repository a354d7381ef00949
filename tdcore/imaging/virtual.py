"""Virtual data: shifted and distorted copies of images. What enters from outside is ground."""

from functools import lru_cache

import cv2
import numpy as np

from tdcore.arrays import Floats

NINE_SHIFTS = ((0, 0), *((dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx))
"""No shift, then one pixel towards each of the eight neighbours."""


def shift_images(images: Floats, dy: int, dx: int) -> Floats:
    """Move (n, h, w) images down by `dy` and right by `dx` whole pixels."""
    height, width = images.shape[1:]
    padded = np.pad(images, ((0, 0), (abs(dy), abs(dy)), (abs(dx), abs(dx))))
    top, left = abs(dy) - dy, abs(dx) - dx
    return np.ascontiguousarray(padded[:, top : top + height, left : left + width])


def with_shifts(images: Floats) -> Floats:
    """Virtual data (9n, h, w): each image, followed by its eight one-pixel shifts."""
    shifted = np.stack([shift_images(images, *shift) for shift in NINE_SHIFTS], axis=1)
    return shifted.reshape(-1, *images.shape[1:])


def warp(images: Floats, linear: Floats, offsets: Floats) -> Floats:
    """Transform (n, h, w) images about their centres.

    `linear` is (2, 2) or (n, 2, 2) and `offsets` is (2,) or (n, 2), both in (x, y) order, the
    offsets as fractions of the width and height.
    """
    count, height, width = images.shape
    centre = np.array([width - 1, height - 1]) / 2
    matrices = np.empty((count, 2, 3))
    matrices[:, :, :2] = linear
    matrices[:, :, 2] = centre - linear @ centre + offsets * np.array([width, height])
    warped = np.empty_like(images)
    for index in range(count):
        warped[index] = cv2.warpAffine(images[index], matrices[index], (width, height))
    return warped


@lru_cache(maxsize=16)
def _movements(height: int, width: int) -> Floats:
    """Displacement fields (12, h * w), in sides: a shift, two slopes, and nine local bends."""
    y, x = (np.indices((height, width)).reshape(2, -1).T / [height, width] - 0.5).T
    bends = [
        np.exp(-((y - row) ** 2 + (x - column) ** 2) / (2 * 0.18**2))
        for row in (-0.3, 0, 0.3)
        for column in (-0.3, 0, 0.3)
    ]
    return np.array([0.035 + 0 * x, 0.08 * x, 0.08 * y, *(0.02 * np.array(bends))], np.float32)


def distort(images: Floats, rng: np.random.Generator, strength: float = 1.0) -> Floats:
    """A copy of each image under its own small random affine map, and gently bent."""
    count, height, width = images.shape
    movements = _movements(height, width)
    y, x = np.indices((height, width), np.float32).reshape(2, -1)
    distorted = np.empty_like(images)
    # A batch is one tall picture, its images parted by a row of ground.
    size = max(1, 4096 // (height + 1))
    for at in range(0, count, size):
        tall = np.pad(images[at : at + size], ((0, 0), (0, 1), (0, 0)))
        amounts = strength * rng.standard_normal((2, len(tall), len(movements)), np.float32)
        across = x + (width * amounts[0]) @ movements
        down = np.clip(y + (height * amounts[1]) @ movements, -1, height)
        down += np.arange(len(tall), dtype=np.float32)[:, None] * (height + 1)
        copies = cv2.remap(tall.reshape(-1, width), across, down, cv2.INTER_LINEAR)
        distorted[at : at + size] = copies.reshape(-1, height, width)
    return distorted
