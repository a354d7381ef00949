"""From a photographed crop to a square of ink, free of the photograph's tone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.errors import InputError

SIDE = 32
INK_VERSION = 2
"""The version of `normalise_crop`. Caches record it."""
NORMALISER = f"ink-{INK_VERSION}"

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_QUANTILES = np.array([0, 0.08, 0.65, 1])
_BLUR = cv2.getGaussianKernel(9, 1, cv2.CV_32F)
_PLACES = np.arange(SIDE, dtype=np.float32)
_LARGE_CROP = 4_000_000
_STACK = 64  # crops worked on together: more would not stay in the processor's cache
BLANK = "The image is blank."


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


@cache
def _blurring(size: int) -> Floats:
    """The matrix that blurs a row of this size, when it multiplies it from the right."""
    return np.asarray(cv2.filter2D(np.eye(size, dtype=np.float32), -1, _BLUR.T))


def _ink_and_ground(grey: Floats) -> Floats:
    """Weights (n, 2, pixels) that average the darkest sixth and the lightest three fifths.

    Pixels go by their blurred grey, and then by place, which rides in the grey's spare low bits.
    """
    count, height, width = grey.shape
    size = height * width
    keys = (_blurring(height).T @ grey @ _blurring(width)).reshape(count, size).astype(np.float64)
    keys.view(np.int64)[:] |= np.arange(size)
    inked, bare = size // 6 + 1, size * 2 // 5
    ordered = np.partition(keys, bare)
    ordered[:, :bare].sort()
    weights = np.empty((count, 2, size), np.float32)
    weights[:, 0], weights[:, 1] = keys < ordered[:, inked, None], keys >= ordered[:, bare, None]
    weights *= np.array([[1 / inked], [1 / (size - bare)]], np.float32)
    return weights


def _separate_ink(colours: Floats, grey: Floats) -> Floats:
    """The mix of (n, 3, pixels) colours, low for ink, in which ink stands out most from the ground.

    This is Fisher's direction between the darkest and the lighter pixels. Fibres and stains vary
    along the ground's own hue, so it cancels much of them.
    """
    for _ in range(2):
        weights = _ink_and_ground(grey)
        ink, ground = colours @ weights[:, 0, :, None], colours @ weights[:, 1, :, None]
        centred, contrast = colours - ground, ground - ink
        spread = (centred * weights[:, 1:]) @ centred.mT
        # Tied to the contrast, the ridge stops rounding noise from deciding the mix.
        ridge = 0.02 * np.linalg.trace(spread)[:, None, None] + 2e-4 * contrast.mT @ contrast + 1e-6
        mix = np.linalg.solve(spread + ridge * np.eye(3, dtype=np.float32), contrast)
        grey = (mix.mT @ colours).reshape(grey.shape)
    return grey


def _levels(grey: Floats) -> tuple[Floats, Floats]:
    """The values of ink and of ground in each of n images, as (n, 1, 1)."""
    ordered = np.sort(grey.reshape(len(grey), -1))
    places = (_QUANTILES * (ordered.shape[1] - 1)).astype(int)
    darkest, ink, ground, lightest = ordered.T[places, :, None, None]
    usual = ground - ink >= np.maximum(0.25 * (ground - darkest), 0.1 * (lightest - ink))
    # A dot is less ink than the quantiles expect, and a tightly cut heavy stroke is more.
    sparse = ground - darkest > lightest - ground
    return np.where(~usual & sparse, darkest, ink), np.where(usual | sparse, ground, lightest)


def _centring(mass: Floats) -> Floats:
    """Matrices (n, SIDE, size) that move rows, whose ink has this (n, size) mass, on to the square.

    They go part of the way from the crop's centre to the ink's. Only part, since intruding strokes
    pull on the centre of mass and the crop is evidence too.
    """
    places = _PLACES[: mass.shape[1]]
    centre = np.vecdot(mass, places) / np.maximum(mass.sum(axis=1), 1e-9)
    move = (SIDE - 1) / 2 - (0.6 * centre + 0.4 * places[-1] / 2)
    shares = 1 - np.abs(_PLACES[:, None] - places - move[:, None, None])  # linear interpolation
    return np.asarray(np.maximum(shares, 0, out=shares))


def _normalise_stack(small: Floats) -> tuple[Floats, Floats, Floats]:
    """Images, ground tones and ink tones of resized crops: (n, h, w), or (n, h, w, 3)."""
    grey = small
    if small.ndim == 4:
        colours = np.ascontiguousarray(small.reshape(len(small), -1, 3).mT)
        grey = (_LUMA @ colours).reshape(small.shape[:3])
    ink, ground = ink_tone, ground_tone = _levels(grey)
    if small.ndim == 4:
        grey = _separate_ink(colours, grey)
        ink, ground = _levels(grey)
    # A soft step between the two levels quiets the ground's texture and evens out the ink.
    step = np.tanh((ground - grey) * (2.5 / np.maximum(ground - ink, 1e-9)) - 1.25)
    image = (0.57 * step + 0.477).clip(0, 1)
    mass = image * image
    square = _centring(mass.sum(axis=2)) @ image @ _centring(mass.sum(axis=1)).mT
    return square.clip(0, 1), ground_tone.ravel(), ink_tone.ravel()


def _small(pixels: Pixels, aspect: float) -> Floats:
    """A crop at its size on the square: halfway to filling it, in log aspect."""
    height = max(2, round(SIDE * min(1, aspect**-0.5)))
    width = max(2, round(SIDE * min(1, aspect**0.5)))
    if pixels.size > _LARGE_CROP:
        pixels = cv2.resize(pixels, (8 * width, 8 * height), interpolation=cv2.INTER_AREA)
    return _resize(np.divide(pixels, 255, dtype=np.float32), height, width)


def _stacks(crops: Iterable[Pixels]) -> Iterator[list[tuple[int, float, Floats]]]:
    """Each crop's number, aspect and resized pixels, in groups of one shape."""
    waiting = defaultdict(list)
    for number, pixels in enumerate(crops):
        aspect = pixels.shape[1] / pixels.shape[0]
        small = _small(pixels, aspect)
        waiting[small.shape].append((number, aspect, small))
        if len(waiting[small.shape]) == _STACK:
            yield waiting.pop(small.shape)
    yield from waiting.values()


def normalise_unless_blank(crops: Iterable[Pixels]) -> list[NormalisedCrop | None]:
    """Normalise crops of dark ink on a lighter ground. A blank one gives None.

    Many are far quicker together than apart, and come out just the same.
    """
    forms = {}
    for stack in _stacks(crops):
        images, grounds, inks = _normalise_stack(np.array([small for _, _, small in stack]))
        found = zip(stack, images, grounds.tolist(), inks.tolist(), strict=True)
        for (number, aspect, _), image, ground, ink in found:
            is_blank = ground - ink < 0.01
            forms[number] = None if is_blank else NormalisedCrop(image, aspect, ground, ink)
    return [forms[number] for number in range(len(forms))]


def normalise_crops(crops: Iterable[Pixels]) -> list[NormalisedCrop]:
    """As `normalise_unless_blank`, but a blank is an InputError."""
    forms = normalise_unless_blank(crops)
    if not all(forms):
        raise InputError(BLANK)
    return list(filter(None, forms))


def normalise_crop(pixels: Pixels) -> NormalisedCrop:
    """Normalise one crop. A blank is an InputError."""
    return normalise_crops([pixels])[0]


NORMALISERS = {"ink-2": normalise_crop}
"""Every normaliser that a stored model may name. A name stands for one function for ever: to
change `normalise_crop`, keep the present one here, and raise `INK_VERSION`."""
