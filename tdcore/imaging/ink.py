"""From a photographed crop to a square of ink, free of the photograph's tone."""

from dataclasses import dataclass

import cv2
import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.errors import InputError

SIDE = 32
INK_VERSION = 1
"""Raised whenever `normalise_crop` changes its output. Caches and model files record it."""


@dataclass(frozen=True)
class NormalisedCrop:
    """A (SIDE, SIDE) image with ink = 1, and what normalising took out of the crop.

    `aspect` is width over height. The tones are greys from 0 (black) to 1 (white).
    """

    image: Floats
    aspect: float
    ground_tone: float
    ink_tone: float


def _resize(image: Floats, height: int, width: int) -> Floats:
    shrinking = height * width < image.size
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (width, height), interpolation=method))


def resize_images(images: Floats, shape: tuple[int, ...]) -> Floats:
    """Bring (n, h, w) images to another shape, by local means where they shrink."""
    if images.shape[1:] == tuple(shape):
        return images
    resized = np.empty((len(images), *shape), np.float32)
    for index, image in enumerate(images):
        resized[index] = _resize(image, *shape)
    return resized


def normalise_crop(pixels: Pixels) -> NormalisedCrop:
    """Normalise a crop of dark ink on a lighter ground.

    The crop is padded halfway to a square, in log aspect, and stretched the rest of the way.
    """
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    aspect = grey.shape[1] / grey.shape[0]
    height = max(2, round(SIDE * min(1, aspect**-0.5)))
    width = max(2, round(SIDE * min(1, aspect**0.5)))
    small = _resize(grey.astype(np.float32) / 255, height, width)
    ordered = np.sort(small, axis=None)
    ink, ground = ordered[int(0.03 * small.size)], ordered[int(0.75 * small.size)]
    if ground - ink < 0.25 * (ordered[-1] - ordered[0]):
        ink, ground = ordered[0], ordered[-1]
    if ground - ink < 0.01:
        raise InputError("The image is blank.")
    image = np.zeros((SIDE, SIDE), np.float32)
    top, left = (SIDE - height) // 2, (SIDE - width) // 2
    image[top : top + height, left : left + width] = np.clip((ground - small) / (ground - ink), 0, 1)
    return NormalisedCrop(image, aspect, float(ground), float(ink))
