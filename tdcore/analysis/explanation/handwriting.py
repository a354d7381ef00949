"""A letter written on a pad: its strokes as text, as an image like a corpus's, and its reading.

The text is short enough for an address. Each point is two signs, for x and y on a grid of 64, and
a full stop separates the strokes.
"""

import re
import string
from dataclasses import dataclass

import cv2
import numpy as np

from tdcore.analysis.explanation.nearest import Likeness, likenesses
from tdcore.analysis.rejection import RejectRule
from tdcore.arrays import Floats
from tdcore.errors import InputError
from tdcore.models.base import DistanceClassifier

SIGNS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"
MOST_SIGNS = 3000
_FINE = 256
"""Strokes are drawn at this size, and then reduced."""
_MOST_MEASURED = 500


@dataclass(frozen=True)
class Pen:
    """How a corpus's letters lie in their square. Lengths are shares of its side."""

    shape: tuple[int, int]
    width: float
    """Of a stroke."""
    extent: tuple[float, float]
    """The usual width and height of a letter."""
    darkness: float


def measure_pen(images: Floats) -> Pen:
    """The median pen of letters (n, h, w). A stroke's width is twice its area over its edge."""
    some = images[:: -(-len(images) // _MOST_MEASURED)]
    peaks = np.maximum(some.max(axis=(1, 2), keepdims=True), 1e-6)
    ink = some / peaks
    padded = np.pad(ink, ((0, 0), (1, 1), (1, 1)))
    steps = np.diff(padded, axis=1)[:, :, 1:], np.diff(padded, axis=2)[:, 1:]
    widths = 2 * ink.sum(axis=(1, 2)) / np.maximum(np.hypot(*steps).sum(axis=(1, 2)), 1e-6)
    across, down = (float(np.median((ink > 0.4).any(axis).mean(axis=1))) for axis in (1, 2))
    height, width = images.shape[1:]
    stroke = float(np.median(widths)) / max(height, width)
    return Pen((height, width), stroke, (across, down), float(np.median(peaks)))


def parse_strokes(text: str) -> list[Floats]:
    """Each stroke's points (n, 2), as x and y."""
    parts = text.split(".") if text else []
    if len(text) > MOST_SIGNS or not all(re.fullmatch(r"([\w-]{2})+", p, re.ASCII) for p in parts):
        raise InputError("The drawing in this link is damaged. Write the letter again.")
    return [np.array([SIGNS.index(sign) for sign in part], float).reshape(-1, 2) for part in parts]


def render(strokes: list[Floats], pen: Pen) -> Floats:
    """The strokes as an image (h, w) with ink = 1, whatever their size and place on the pad.

    As with a crop, the shorter side is stretched halfway to a square, in log aspect, and the letter
    is moved part of the way to its centre of mass.
    """
    points = np.concatenate(strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    size = high - low + pen.width * max(np.max(high - low), 1)
    wanted = np.minimum(max(pen.extent) * np.sqrt(size / size.max()), pen.extent)
    scale = np.maximum(wanted - pen.width / 2, 0.05) / size
    centre = 0.4 * (low + high) / 2 + 0.6 * _centre_of_mass(strokes)
    fine = np.zeros((_FINE, _FINE), np.uint8)
    for stroke in strokes:
        placed = _FINE * (0.5 + (stroke - centre) * scale)
        line = np.rint([*placed, placed[-1]]).astype(np.int32)  # a lone point is a dot
        cv2.polylines(fine, [line], False, 255, max(1, round(_FINE * pen.width)))
    soft = cv2.GaussianBlur(fine.astype(np.float32) / 255, (0, 0), _FINE * pen.width / 5)
    small = cv2.resize(soft, pen.shape[::-1], interpolation=cv2.INTER_AREA)
    return np.asarray(small * (pen.darkness / max(small.max(), 1e-6)), np.float32)


def _centre_of_mass(strokes: list[Floats]) -> Floats:
    lines = [np.concatenate([stroke[:1], stroke]) for stroke in strokes]
    middles = np.concatenate([(line[1:] + line[:-1]) / 2 for line in lines])
    lengths = np.concatenate([np.hypot(*np.diff(line, axis=0).T) for line in lines])
    return np.asarray(np.average(middles, axis=0, weights=lengths + 1e-6))


def read_letter(
    classifier: DistanceClassifier, rule: RejectRule, image: Floats, count: int = 3
) -> tuple[str, list[Likeness]]:
    """Why the letter is rejected, or an empty string, and how it matches the closest classes."""
    costs = classifier.costs(image[None])
    closest = classifier.classes_[np.argsort(costs[0], kind="stable")[:count]].tolist()
    return str(rule.reasons(costs)[0]), likenesses(classifier, image, closest)
