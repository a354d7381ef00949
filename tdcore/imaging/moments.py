"""Aligning letters by the moments of their ink: centred, upright and of one size."""

import cv2
import numpy as np

from tdcore.arrays import Floats

_SPREAD = 0.26
"""The aligned ink's standard deviation along its longer axis, as a share of the side."""
_SQUARING = 0.75
"""How far a narrow letter is stretched towards a square, from 0 to 1 in log aspect."""


def moment_maps(images: Floats, shape: tuple[int, ...]) -> Floats:
    """Affine maps (n, 2, 3) from (x, y) in an aligned image of `shape` to each of (n, h, w)."""
    count, height, width = images.shape
    y, x = np.indices((height, width), np.float32).reshape(2, -1)
    powers = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1)
    # A trace of ink everywhere gives a blank image moments too.
    sums = np.maximum(images.reshape(count, -1), 1e-6) @ powers
    mean_x, mean_y, xx, xy, yy = (sums[:, 1:] / sums[:, :1]).T
    xx, xy, yy = xx - mean_x**2 + 0.1, xy - mean_x * mean_y, yy - mean_y**2 + 0.1
    slant = np.clip(xy / yy, -1, 1)
    spreads = np.sqrt([xx - 2 * slant * xy + slant**2 * yy, yy])
    across, down = spreads**_SQUARING * spreads.max(axis=0) ** (1 - _SQUARING) / _SPREAD

    maps = np.zeros((count, 2, 3))
    maps[:, 0, 0], maps[:, 1, 1] = across / shape[1], down / shape[0]
    maps[:, 0, 1] = slant * maps[:, 1, 1]
    centre = (np.array(shape[::-1]) - 1) / 2
    maps[:, :, 2] = np.column_stack([mean_x, mean_y]) - maps[:, :, :2] @ centre
    return maps


def _warp(images: Floats, maps: Floats, shape: tuple[int, ...], flags: int) -> Floats:
    warped = np.empty((len(images), *shape), np.float32)
    size = shape[::-1]
    for image, matrix, out in zip(images.astype(np.float32, copy=False), maps, warped, strict=True):
        cv2.warpAffine(image, matrix, size, out, flags)
    return warped


def align(images: Floats, shape: tuple[int, ...], cubic: bool = True) -> Floats:
    """Align (n, h, w) images, into a `shape` that should not be much smaller than theirs."""
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if cubic else cv2.INTER_LINEAR)
    return _warp(images, moment_maps(images, shape), shape, flags)


def unalign(pictures: Floats, images: Floats) -> Floats:
    """Carry `pictures[i]` from the aligned frame to the place, size and slant of `images[i]`."""
    maps = moment_maps(images, pictures.shape[1:])
    return _warp(pictures, maps, images.shape[1:], cv2.INTER_CUBIC)
