"""Real pages made harder: worse photographs, looser boxes, and less faithful transcriptions.

Each trial takes a photograph and its lines, and gives another photograph, line boxes on it, and the
(2, 3) affine map from the first photograph to the second.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from numpy.typing import ArrayLike

from tdcore.arrays import Floats, Pixels
from tdcore.folios.alignment.signs import read_signs
from tdcore.folios.layout import Line, rectangle
from tests.support.harvest_scores import line_boxes

Tried = tuple[Pixels, list[Line], Floats]
Range = tuple[float, float]
_STILL = np.eye(2, 3)


def _pitch(lines: list[Line]) -> float:
    return float(np.median([np.ptp(line.polygon, axis=0)[0] / len(line.text) for line in lines]))


def _grey(pixels: Pixels) -> Floats:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.float32)


def _bytes(grey: ArrayLike) -> Pixels:
    return np.asarray(np.clip(grey, 0, 255), np.uint8)


def _moved(lines: list[Line], move: Floats) -> list[Line]:
    return line_boxes([line.moved(lambda x, y: tuple(move @ (x, y, 1))) for line in lines])


def _plain(pixels: Pixels, lines: list[Line]) -> Tried:
    return pixels, line_boxes(lines), _STILL


def _small(pixels: Pixels, lines: list[Line], pitch: float = 6) -> Tried:
    scale = pitch / _pitch(lines)
    small = cv2.resize(_grey(pixels), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return _bytes(small), _moved(lines, scale * _STILL), scale * _STILL


def _bitonal(pixels: Pixels, lines: list[Line]) -> Tried:
    small, boxes, move = _small(pixels, lines, 14)
    grain = np.random.default_rng(0).normal(0, 6, small.shape)
    local = small + grain - cv2.blur(small, (61, 61))
    return _bytes(255.0 * (local > -0.6 * local.std())), boxes, move


def _show_through(pixels: Pixels, lines: list[Line]) -> Tried:
    small, boxes, move = _small(pixels, lines, 14)
    grey = small.astype(np.float32)
    back = np.roll(grey / (cv2.blur(grey, (61, 61)) + 1), 9, axis=0)[:, ::-1].clip(0, 1)
    grain = np.random.default_rng(0).normal(0, 6, small.shape)
    stained = cv2.GaussianBlur(grey * (0.5 + 0.5 * back), (0, 0), 1.2)
    return _bytes(0.5 * stained + 60 + grain), boxes, move


def _pale(pixels: Pixels, lines: list[Line], contrast: float = 0.25) -> Tried:
    """The start or end of every other line is pale, as a rubric is in a grey photograph."""
    small, boxes, move = _small(pixels, lines, 14)
    ground = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((15, 15))), (15, 15))
    kept = np.ones(small.shape)
    for index, line in enumerate(lines[::2]):
        outline = np.array(line.polygon) @ move[:, :2]
        left, right = outline[:, 0].min(), outline[:, 0].max()
        start = left + 0.6 * (right - left) * (index % 2)
        outline[:, 0] = outline[:, 0].clip(start, start + 0.4 * (right - left))
        cv2.fillPoly(kept, [outline.astype(np.int32)], (contrast,))
    grain = np.random.default_rng(0).normal(0, 2, small.shape)
    return _bytes(kept * small + (1 - kept) * ground + grain), boxes, move


def _mounted_negative(pixels: Pixels, lines: list[Line]) -> Tried:
    small, boxes, move = _small(pixels, lines, 14)
    left, top, width, height = cv2.boundingRect(np.vstack([b.polygon for b in boxes]).astype("i4"))
    written = np.s_[max(top, 0) : top + height, max(left, 0) : left + width]
    mount = np.full_like(small, 250)
    mount[written] = 255 - small[written]
    return mount, boxes, move


def _turned(pixels: Pixels, lines: list[Line], degrees: float) -> Tried:
    height, width = pixels.shape[:2]
    move = np.asarray(cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), float)
    turned = cv2.warpAffine(pixels, move, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(turned, np.uint8), _moved(lines, move), move


def _jittered(pixels: Pixels, lines: list[Line], across: Range, down: Range) -> Tried:
    """Each side moves out by a random amount in a range: in letters across, and in heights down."""
    rng, pitch, boxes = np.random.default_rng(0), _pitch(lines), []
    for line in line_boxes(lines):
        (x, y), (width, height) = line.polygon[0], np.ptp(line.polygon, axis=0)
        left, right = pitch * rng.uniform(*across, size=2)
        top, bottom = height * rng.uniform(*down, size=2)
        box = rectangle(x - left, y - top, width + left + right, height + top + bottom)
        boxes.append(replace(line, polygon=box))
    return pixels, boxes, _STILL


def _retyped(pixels: Pixels, lines: list[Line], retype: Callable[[str], str]) -> Tried:
    return pixels, [replace(line, text=retype(line.text)) for line in line_boxes(lines)], _STILL


def _expanded(text: str) -> str:
    """Two letters that are not on the page follow each mark of abbreviation."""
    return "".join(sign.base + "er" * bool(sign.marks) for sign in read_signs(text))


def _unpointed(text: str) -> str:
    return "".join(sign.base for sign in read_signs(text) if sign.is_letter or sign.base == " ")


def _lacking(text: str) -> str:
    """Every third line or so lacks a word, as if it were struck out or illegible."""
    words = text.split()
    if len(words) > 3 and len(text) % 3 == 0:
        del words[2]
    return " ".join(words)


def _begun(text: str) -> str:
    """Every fourth line or so has only its first words, as if a line filler followed them."""
    return text if len(text) % 4 else " ".join(text.split()[:3])


TRIALS: dict[str, Callable[[Pixels, list[Line]], Tried]] = {
    "line boxes alone": _plain,
    "four lines": lambda pixels, lines: _plain(pixels, lines[:4]),
    "six pixels to a letter": _small,
    "bitonal": _bitonal,
    "faint, with show-through": _show_through,
    "pale rubrics": _pale,
    "a negative on a white mount": _mounted_negative,
    "turned by 3°": partial(_turned, degrees=3),
    "turned by -8°": partial(_turned, degrees=-8),
    "tall boxes": partial(_jittered, across=(0, 0), down=(0, 0.6)),
    "long boxes": partial(_jittered, across=(0, 8), down=(0, 0)),
    "tight boxes": partial(_jittered, across=(-1, 0), down=(-0.3, -0.1)),
    "no spaces in the text": partial(_retyped, retype=lambda text: text.replace(" ", "")),
    "no stops in the text": partial(_retyped, retype=_unpointed),
    "abbreviations expanded": partial(_retyped, retype=_expanded),
    "a word left out": partial(_retyped, retype=_lacking),
    "only the first words typed": partial(_retyped, retype=_begun),
}
