"""From a photographed crop to a square of ink, free of the photograph's tone."""

from dataclasses import dataclass

import cv2
import numpy as np

from tdcore.arrays import Floats, Ints, Pixels
from tdcore.errors import InputError

SIDE = 32
INK_VERSION = 2
"""The version of `normalise_crop`. Caches record it."""
NORMALISER = f"ink-{INK_VERSION}"

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_QUANTILES = (0, 0.08, 0.65, 1)
_ONES = np.ones(SIDE**2, np.float32)
_EYE = np.eye(3, dtype=np.float32)
_PLACES = np.arange(SIDE**2)
_BLUR = cv2.getGaussianKernel(9, 1, cv2.CV_32F)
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


def _darkest_first(grey: Floats) -> Ints:
    """The places of an image's pixels in order of their blurred grey, and then of place.

    Each place rides in the spare low bits of its grey, since a sort is far quicker than an argsort.
    """
    keys = cv2.sepFilter2D(grey, -1, _BLUR, _BLUR).ravel().astype(np.float64)
    bits = keys.view(np.int64)
    bits |= _PLACES[: grey.size]
    keys.sort()
    return bits & (SIDE**2 - 1)


def _separate_ink(colour: Floats, grey: Floats) -> Floats:
    """The mix of colour channels, low for ink, in which ink stands out most from the ground.

    This is Fisher's direction between the darkest and the lighter pixels. Fibres and stains vary
    along the ground's own hue, so it cancels much of them.
    """
    values = colour.reshape(-1, 3)
    count = len(values)
    inked, bare = count // 6 + 1, count * 2 // 5
    for _ in range(2):
        ranked = values.take(_darkest_first(grey), 0)
        ground_colour = _ONES[bare:count] @ ranked[bare:] / (count - bare)
        ground = ranked[bare:] - ground_colour
        spread: Floats = np.asarray(cv2.mulTransposed(ground, True, scale=1 / len(ground)))
        contrast = ground_colour - _ONES[:inked] @ ranked[:inked] / inked
        # Tied to the contrast, the ridge stops rounding noise from deciding the mix.
        spread += _EYE * (0.02 * cv2.trace(spread)[0] + 2e-4 * float(contrast.dot(contrast)) + 1e-6)
        grey = (values @ cv2.solve(spread, contrast[:, None])[1]).reshape(grey.shape)
    return grey


def _levels(grey: Floats) -> tuple[float, float]:
    """The values of ink and of ground."""
    ordered = grey.flatten()
    ordered.sort()
    darkest, ink, ground, lightest = [ordered.item(int(q * (grey.size - 1))) for q in _QUANTILES]
    if ground - ink >= 0.25 * (ground - darkest) and ground - ink >= 0.1 * (lightest - ink):
        return ink, ground
    # A dot is less ink than the quantiles expect, and a tightly cut heavy stroke is more.
    sparse = ground - darkest > lightest - ground
    return (darkest, ground) if sparse else (ink, lightest)


def _centred_square(ink: Floats) -> Floats:
    """Place ink on the square, part of the way from its crop's centre to its own.

    Only part, since intruding strokes pull on the centre of mass and the crop is evidence too.
    """
    height, width = ink.shape
    moments = cv2.moments(ink * ink)
    mass = max(moments["m00"], 1e-9)
    x, y = (
        (SIDE - 1) / 2 - (0.6 * (moments[name] / mass) + 0.4 * (side - 1) / 2)
        for name, side in (("m10", width), ("m01", height))
    )
    move = np.array([[1, 0, x], [0, 1, y]])
    return np.asarray(cv2.warpAffine(ink, move, (SIDE, SIDE)))


def normalise_crop(pixels: Pixels) -> NormalisedCrop:
    """Normalise a crop of dark ink on a lighter ground.

    The crop is padded halfway to a square, in log aspect, and stretched the rest of the way.
    """
    aspect = pixels.shape[1] / pixels.shape[0]
    height = max(2, round(SIDE * min(1, aspect**-0.5)))
    width = max(2, round(SIDE * min(1, aspect**0.5)))
    if pixels.size > _LARGE_CROP:
        pixels = cv2.resize(pixels, (8 * width, 8 * height), interpolation=cv2.INTER_AREA)
    small = _resize(np.divide(pixels, 255, dtype=np.float32), height, width)
    grey = small @ _LUMA if small.ndim == 3 else small
    ink_tone, ground_tone = _levels(grey)
    if ground_tone - ink_tone < 0.01:
        raise InputError("The image is blank.")
    if small.ndim == 3:
        grey = _separate_ink(small, grey)
    ink, ground = _levels(grey)
    # A soft step between the two levels quiets the ground's texture and evens out the ink.
    step = np.tanh(2.5 * ((ground - grey) / max(ground - ink, 1e-9) - 0.5))
    image = _centred_square((0.57 * step + 0.477).clip(0, 1))
    return NormalisedCrop(image.clip(0, 1), aspect, ground_tone, ink_tone)


NORMALISERS = {"ink-2": normalise_crop}
"""Every normaliser that a stored model may name. A name stands for one function for ever: to
change `normalise_crop`, keep the present one here, and raise `INK_VERSION`."""
