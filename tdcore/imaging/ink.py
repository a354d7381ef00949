"""From a photographed crop to a square of ink, free of the photograph's tone."""

from dataclasses import dataclass

import cv2
import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.errors import InputError

SIDE = 32
INK_VERSION = 2
"""Raised whenever `normalise_crop` changes its output. Caches and model files record it."""

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_QUANTILES = np.array([0, 0.08, 0.65, 1])
_LARGE_CROP = 4_000_000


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
    shrinking = height * width < image.shape[0] * image.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, (width, height), interpolation=method))


def resize_images(images: Floats, shape: tuple[int, ...]) -> Floats:
    """Bring (n, h, w) images to another shape, by local means where they shrink."""
    if images.shape[1:] == tuple(shape):
        return images
    resized = np.empty((len(images), *shape), np.float32)
    for index, image in enumerate(images):
        resized[index] = _resize(image, *shape)
    return np.clip(resized, 0, 1, out=resized)


def _separate_ink(colour: Floats, grey: Floats) -> Floats:
    """The mix of colour channels, low for ink, in which ink stands out most from the ground.

    This is Fisher's direction between the darkest and the lighter pixels. Fibres and stains vary
    along the ground's own hue, so it cancels much of them.
    """
    values = colour.reshape(-1, 3)
    for _ in range(2):
        order = np.argsort(cv2.GaussianBlur(grey, (0, 0), 1), axis=None, kind="stable")
        ink, ground = values[order[: len(order) // 6 + 1]], values[order[len(order) * 2 // 5 :]]
        ground_colour = ground.mean(axis=0)
        ground = ground - ground_colour
        spread = ground.T @ ground / len(ground)
        contrast = ground_colour - ink.mean(axis=0)
        # Tied to the contrast, the ridge stops rounding noise from deciding the mix.
        ridge = 0.02 * spread.trace() + 2e-4 * (contrast @ contrast) + 1e-6
        mix = np.linalg.solve(spread + ridge * np.eye(3, dtype=np.float32), contrast)
        grey = (values @ mix).reshape(grey.shape)
    return grey


def _levels(grey: Floats) -> tuple[float, float]:
    """The values of ink and of ground."""
    ordered = np.sort(grey, axis=None)
    darkest, ink, ground, lightest = ordered[(_QUANTILES * (grey.size - 1)).astype(int)]
    if ground - ink >= 0.25 * (ground - darkest) and ground - ink >= 0.1 * (lightest - ink):
        return float(ink), float(ground)
    # A dot is less ink than the quantiles expect, and a tightly cut heavy stroke is more.
    sparse = ground - darkest > lightest - ground
    return (float(darkest), float(ground)) if sparse else (float(ink), float(lightest))


def _centred_square(ink: Floats) -> Floats:
    """Place ink on the square, part of the way from its crop's centre to its own.

    Only part, since intruding strokes pull on the centre of mass and the crop is evidence too.
    """
    height, width = ink.shape
    moments = cv2.moments(ink * ink)
    mass = np.array([moments["m10"], moments["m01"]]) / max(moments["m00"], 1e-9)
    anchor = 0.6 * mass + 0.4 * np.array([width - 1, height - 1]) / 2
    move = np.column_stack([np.eye(2), (SIDE - 1) / 2 - anchor])
    return np.asarray(cv2.warpAffine(ink, move, (SIDE, SIDE)))


def normalise_crop(pixels: Pixels) -> NormalisedCrop:
    """Normalise a crop of dark ink on a lighter ground.

    The crop is padded halfway to a square, in log aspect, and stretched the rest of the way.
    """
    aspect = pixels.shape[1] / pixels.shape[0]
    height = max(2, round(SIDE * min(1, aspect**-0.5)))
    width = max(2, round(SIDE * min(1, aspect**0.5)))
    if pixels.size > _LARGE_CROP:
        pixels = cv2.resize(pixels, (8 * width, 8 * height), interpolation=cv2.INTER_AREA)  # type: ignore[assignment]
    small = _resize(pixels.astype(np.float32) / 255, height, width)
    grey = small @ _LUMA if small.ndim == 3 else small
    ink_tone, ground_tone = _levels(grey)
    if ground_tone - ink_tone < 0.01:
        raise InputError("The image is blank.")
    if small.ndim == 3:
        grey = _separate_ink(small, grey)
    ink, ground = _levels(grey)
    # A soft step between the two levels quiets the ground's texture and evens out the ink.
    step = np.tanh(2.5 * ((ground - grey) / max(ground - ink, 1e-9) - 0.5))
    image = _centred_square(np.clip(0.57 * step + 0.477, 0, 1).astype(np.float32))
    return NormalisedCrop(np.clip(image, 0, 1), aspect, ground_tone, ink_tone)
