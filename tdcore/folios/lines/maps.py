"""What the line finder's network sees on a photograph.

The network works best on level writing whose small letters are `BEST_HEIGHT` pixels high. A first
look tells the writing's size and direction, and the photograph is scaled and turned to suit.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import cv2
import numpy as np
from scipy.special import expit

from tdcore.arrays import Floats, Pixels
from tdcore.folios.lines.writing import rescale, turned
from tdcore.folios.networks import run_network

BEST_HEIGHT = 5.5
_GOOD_HEIGHTS = (4.6, 7.2)
_FIRST_SIDE = 800
_OTHER_SIDES = (250, 1800)  # tried where the first look shows next to no writing
_LEAST_WRITING = 12  # in lengths of the small letters' height
_MOST_PIXELS = 6_000_000
_MOST_SKEW = 4  # degrees
_MOST_LOOKS = 3
_MARGIN = 8


class Map(IntEnum):
    """The network's outputs. All but the last are probabilities.

    `BAND` is a ridge along the middle of each level line's small letters, and `END` marks both its
    ends. `SIDEWAYS` covers writing that runs up or down. `HEIGHT` is the logarithm of the small
    letters' height over `BEST_HEIGHT`.
    """

    BAND = 0
    END = 1
    GLOSS = 2
    HEADING = 3
    PICTURE = 4
    SIDEWAYS = 5
    HEIGHT = 6


@dataclass(frozen=True, eq=False)
class PageMaps:
    """The maps (len(Map), h, w) of a photograph turned anticlockwise by `angle` degrees.

    `to_page` is the (2, 3) affine map from their (x, y) to the photograph's. In both, pixel (0, 0)
    has its centre at (0.5, 0.5).
    """

    maps: Floats
    to_page: Floats
    angle: float

    @property
    def cell(self) -> float:
        """The photograph's pixels to one of the maps'."""
        return float(np.hypot(*self.to_page[:, 1]))

    @cached_property
    def height(self) -> float:
        """The usual height of the small letters, in the network's pixels: two to a cell."""
        written = np.maximum(self.maps[Map.BAND], self.maps[Map.SIDEWAYS]) > 0.5
        usual = np.median(self.maps[Map.HEIGHT][written]) if written.any() else 0
        return float(BEST_HEIGHT * np.exp(usual))

    def length(self, kind: Map) -> float:
        """How much level or sideways writing there is, in heights of its small letters."""
        thickness = 0.7 if kind == Map.BAND else 1.8
        return float((self.maps[kind] > 0.5).sum() * 4 / self.height**2 / thickness)

    def on_page(self, points: Floats) -> Floats:
        """Where (n, 2) points of the maps lie on the photograph."""
        return np.asarray(points @ self.to_page[:, :2].T + self.to_page[:, 2])


def network_input(view: Pixels) -> Floats:
    """A colour picture (h, w, 3) as the network takes it: (3, h, w), about zero."""
    return np.asarray(view.transpose(2, 0, 1) * np.float32(1 / 64) - np.float32(2.5))


def _look(pixels: Pixels, scale: float, angle: float = 0) -> PageMaps:
    height, width = pixels.shape[:2]
    cos, sin = abs(np.cos(np.radians(angle))), abs(np.sin(np.radians(angle)))
    area = (width * cos + height * sin) * (width * sin + height * cos)
    small = rescale(pixels, min(scale, (_MOST_PIXELS / area) ** 0.5))
    view, back = turned(small, angle)
    to_page = back * (2, 2, 1) * np.array([[width / small.shape[1]], [height / len(small)]])
    below, right = (_MARGIN + -side % 16 for side in view.shape[:2])
    framed = cv2.copyMakeBorder(view, _MARGIN, below, _MARGIN, right, cv2.BORDER_REPLICATE)
    colour = np.asarray(framed if framed.ndim == 3 else np.dstack([framed] * 3), np.uint8)
    maps = run_network("finder", network_input(colour))
    maps = maps[:, _MARGIN // 2 : -(below // 2), _MARGIN // 2 : -(right // 2)]
    expit(maps[: Map.HEIGHT], out=maps[: Map.HEIGHT])
    return PageMaps(maps, to_page, angle)


def _writing(seen: PageMaps) -> float:
    return seen.length(Map.BAND) + seen.length(Map.SIDEWAYS)


def _further_turn(seen: PageMaps) -> float:
    """The degrees by which to turn the view, so that its lines are about level."""
    if abs(seen.angle) < 45 and seen.length(Map.SIDEWAYS) > seen.length(Map.BAND):
        return 90
    band = cv2.GaussianBlur(seen.maps[Map.BAND], (0, 0), 1)
    dx, dy = cv2.Scharr(band, -1, 1, 0).ravel(), cv2.Scharr(band, -1, 0, 1).ravel()
    skew = float(np.degrees(np.arctan2(-2 * dx @ dy, dy @ dy - dx @ dx)) / 2)
    return skew if abs(skew) > _MOST_SKEW and _writing(seen) > _LEAST_WRITING else 0


def page_maps(pixels: Pixels) -> PageMaps:
    """The maps of a photograph, with its writing about level, though perhaps upside down."""
    longest = max(pixels.shape[:2])
    seen = _look(pixels, min(1, _FIRST_SIDE / longest))
    if _writing(seen) < _LEAST_WRITING:
        others = (_look(pixels, side / longest) for side in _OTHER_SIDES if side < 2 * longest)
        seen = max([seen, *(o for o in others if _writing(o) > _LEAST_WRITING / 3)], key=_writing)
    for _ in range(_MOST_LOOKS):
        turn = _further_turn(seen)
        suits = not turn and _GOOD_HEIGHTS[0] <= seen.height <= _GOOD_HEIGHTS[1]
        if suits or _writing(seen) < 1:
            break
        seen = _look(pixels, 2 / seen.cell * BEST_HEIGHT / seen.height, seen.angle + turn)
    return seen
