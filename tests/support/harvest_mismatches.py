"""Photographs that no longer match their layouts, and how many letters survive that.

Each mismatch takes a photograph and its lines, and gives another photograph, a layout for it, and
the (2, 3) affine map from the first photograph to the second.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.folios.layout import Cut, Layout, Line
from tests.support.harvest_scores import centres

Mismatched = tuple[Pixels, Layout, Floats]


def _layout(pixels: Pixels, lines: Sequence[Line]) -> Layout:
    return Layout(tuple(lines), (pixels.shape[1], pixels.shape[0]))


def _reframed(
    pixels: Pixels, lines: Sequence[Line], sides: tuple[float, ...], scale: float = 1
) -> Mismatched:
    """Shares of the page are added at its left, top, right and foot, or taken away."""
    left, top, right, foot = np.round(np.multiply(sides, pixels.shape[1::-1] * 2))
    move = scale * np.array([[1, 0, left], [0, 1, top]])
    size = scale * np.add(pixels.shape[1::-1], (left + right, top + foot))
    other = cv2.warpAffine(pixels, move, size.astype(int).tolist(), borderValue=(235,) * 3)
    return np.asarray(other, np.uint8), _layout(pixels, lines), move


def _turned(pixels: Pixels, lines: Sequence[Line], turns: int, both: bool = False) -> Mismatched:
    """The photograph is turned, and if `both`, its layout with it."""
    move, other = np.eye(3), pixels
    for _ in range(turns):
        move = np.array([[0, 1, 0], [-1, 0, other.shape[1]], [0, 0, 1]]) @ move
        other = np.ascontiguousarray(np.rot90(other))
    moved = [line.moved(lambda x, y: tuple(move[:2] @ (x, y, 1))) for line in lines]
    return other, _layout(other, moved) if both else _layout(pixels, lines), move[:2]


MISMATCHES: dict[str, Callable[[Pixels, Sequence[Line]], Mismatched]] = {
    "5% trimmed from the foot": partial(_reframed, sides=(0, 0, 0, -0.05)),
    "trimmed at the head and left": partial(_reframed, sides=(-0.02, -0.03, 0, 0)),
    "padded all round": partial(_reframed, sides=(0.05,) * 4),
    "padded unevenly, and resized": partial(_reframed, sides=(0.1, 0.02, 0.03, 0.05), scale=0.8),
    "the photograph on its side": partial(_turned, turns=1),
    "the photograph upside down": partial(_turned, turns=2),
    "photograph and layout upside down": partial(_turned, turns=2, both=True),
}


def with_other_texts(lines: Sequence[Line]) -> list[Line]:
    """Each line has the text of the next longer one, which is as like its own as any page's."""
    order = sorted(range(len(lines)), key=lambda index: len(lines[index].text))
    other = dict(zip(order, np.roll(order, -1), strict=True))
    return [replace(line, text=lines[other[i]].text, glyphs=()) for i, line in enumerate(lines)]


def recovered(clean: Sequence[Cut], found: Sequence[Cut], move: Floats) -> float:
    """The share of the accepted `clean` cuts that are accepted again, in place and upright."""
    clean = [cut for cut in clean if not cut.doubtful]
    turns = round(np.arctan2(move[1, 0], move[0, 0]) / np.pi * 2) % 4
    found = [cut for cut in found if not cut.doubtful and cut.turns == turns]
    back = cv2.invertAffineTransform(np.asarray(move, float))
    places = centres(found) @ back[:, :2].T + back[:, 2]
    letters = np.array([cut.letter for cut in found], str)
    near = (
        (np.abs(places[letters == cut.letter] - at) < np.multiply(cut.box[2:], 0.3)).all(axis=1)
        for cut, at in zip(clean, centres(clean), strict=True)
    )
    return float(np.mean([each.any() for each in near]))
