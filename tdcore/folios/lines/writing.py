"""The writing on a photograph: where its ink is, how it is skewed, how far apart its lines are."""

import cv2
import numpy as np
from scipy import fft, ndimage

from tdcore.arrays import Floats, Pixels
from tdcore.folios.lines.page_ink import darkness
from tdcore.imaging import polarity

_SURVEY_SIDE = 1000
_MAX_SKEW = 20.0


def to_grey(pixels: Pixels) -> Pixels:
    """A photograph in greys, with dark writing on a light ground."""
    grey = polarity.to_grey(pixels)
    return 255 - grey if polarity.is_negative(grey) else grey


def rescale(pixels: Pixels, scale: float) -> Pixels:
    """Resize a picture, by local means where it shrinks."""
    size = (max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale)))
    # Halving is several times quicker than local means at an arbitrary ratio.
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5), np.uint8)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)


def turned[Picture: (Pixels, Floats)](pixels: Picture, angle: float) -> tuple[Picture, Floats]:
    """A picture turned anticlockwise by so many degrees, and the (2, 3) map back to it."""
    height, width = pixels.shape[:2]
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ turn[:, :2].T
    turn[:, 2] = -corners.min(axis=0)
    back = np.asarray(cv2.invertAffineTransform(turn), float)
    turn[:, 2] = turn[:, 2] + (turn[:, :2].sum(axis=1) - 1) / 2  # OpenCV's centres are whole
    size, ground = np.ptp(corners, axis=0).round().astype(int).tolist(), cv2.mean(pixels)
    return np.asarray(cv2.warpAffine(pixels, turn, size, borderValue=ground), pixels.dtype), back


def _bar(width: float, height: float) -> Pixels:
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def ink_map(grey: Pixels, widest: float) -> Floats:
    """The ink of a whole page, from 0 to about 1 however pale it is.

    Anything dark that is wider than `widest` pixels, such as a border, counts as ground.
    """
    dark = darkness(grey, widest / 1.8)
    # On a black mount the faintest grain would take away much of the light.
    lightest = cv2.dilate(grey, _bar(widest / 2, widest / 2))
    mount = lightest < 0.35 * np.percentile(lightest[::4, ::4], 90)
    dark[cv2.dilate(mount.astype(np.uint8), _bar(1.5 * widest, 1.5 * widest)) > 0] = 0
    levels = (dark[::2, ::2] * 255).clip(0, 255).astype(np.uint8)
    threshold, _ = cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)
    inked = levels[levels > threshold]
    full = max(float(np.percentile(inked, 75)) / 255 if inked.size else 0.0, 0.08)
    grain = min(float(np.median(levels)) / 255, 0.4 * full)
    return np.asarray(np.clip((dark - grain) / (full - grain), 0, 1.2), np.float32)


def _without_rules(ink: Floats, length: float) -> Floats:
    """Take out straight runs longer than any stroke: ruling, frames and the edges of leaves."""
    levels = (ink * 200).astype(np.uint8)
    upright = cv2.morphologyEx(cv2.dilate(levels, _bar(3, 1)), cv2.MORPH_OPEN, _bar(1, length))
    level = cv2.morphologyEx(levels, cv2.MORPH_OPEN, _bar(1.5 * length, 1))
    return np.asarray(cv2.subtract(levels, cv2.max(upright, level)), np.float32) / 200


def minim_map(ink: Floats) -> Floats:
    """The sides of strokes, which crowd between a line's baseline and headline."""
    return np.abs(np.asarray(cv2.Sobel(ink, cv2.CV_32F, 1, 0, scale=0.25)))


def _skew(minims: Floats) -> float:
    """The slope in degrees along which the ink falls into the sharpest rows."""
    height, width = minims.shape
    count = max(1, width // 12)
    strips = cv2.resize(minims, (count, height), interpolation=cv2.INTER_AREA).T
    strips = strips - ndimage.gaussian_filter1d(strips, max(height / 40, 8), axis=1)
    spectra = fft.rfft(strips, 2 * height, axis=1)[:, : height // 3 + 1]
    phases = np.outer((np.arange(count) + 0.5) * width / count, np.arange(spectra.shape[1]))
    # Summing within thirds of the page keeps one column's lines from pairing with another's.
    thirds = np.unique(np.arange(3) * count // 3)

    def sharpness(angle: float) -> float:
        shifted = spectra * np.exp(1j * np.pi * np.tan(np.radians(angle)) / height * phases)
        return float((np.abs(np.add.reduceat(shifted, thirds)) ** 2).sum())

    rough = max(sorted(np.arange(-_MAX_SKEW, _MAX_SKEW + 1), key=abs), key=sharpness)
    return float(max(rough + np.array([0, -0.25, 0.25, -0.5, 0.5]), key=sharpness))


def _pitch(minims: Floats) -> float:
    """The distance between level lines, from the autocorrelation of upright strips."""
    height, width = minims.shape
    strips = cv2.resize(minims, (max(1, width // 80), height), interpolation=cv2.INTER_AREA).T
    power = (np.abs(fft.rfft(strips, 2 * height, axis=1)) ** 2).sum(axis=0)
    echo = ndimage.gaussian_filter1d(fft.irfft(power)[:height], 1)
    lags = 1 + np.flatnonzero((echo[1:-1] > echo[:-2]) & (echo[1:-1] >= echo[2:]))
    rises = echo[lags] - np.minimum.accumulate(echo)[lags]
    if len(lags) and rises.max() > 0.04 * echo[0]:
        # Each line also echoes the next but one, so the first strong peak is the pitch.
        dips = np.array([echo[lag] - echo[lag // 3 : lag + 1].min() for lag in lags])
        return float(lags[np.argmax(dips > 0.5 * dips.max())])
    # A single line has no echo: lines are commonly three times as far apart as they are thick.
    return 3.0 * max(2, int(np.argmax(echo < 0.3 * echo[0])))


def survey(grey: Pixels) -> tuple[float, float]:
    """The slope of a page's lines in degrees, and the pixels from one line to the next."""
    scale = _SURVEY_SIDE / max(grey.shape)
    minims = minim_map(_without_rules(ink_map(rescale(grey, scale), 25), 120))
    angle = _skew(minims)
    return angle, _pitch(turned(minims, angle)[0]) / scale
