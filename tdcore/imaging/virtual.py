"""Virtual data: shifted and distorted copies of images. What enters from outside is ground."""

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


def distort(images: Floats, rng: np.random.Generator, strength: float = 1.0) -> Floats:
    """A copy of each image under its own small random affine map."""
    linear = np.eye(2) + 0.08 * strength * rng.standard_normal((len(images), 2, 2))
    return warp(images, linear, 0.035 * strength * rng.standard_normal((len(images), 2)))
