"""Share a strip's ink among its letters, by following each letter's strokes outwards."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tdcore.arrays import Floats, Ints
from tdcore.folios.alignment.signs import Sign
from tdcore.folios.lines.strips import BAND, CORE, LETTER, ROWS

type SignMap = NDArray[np.uint16]
"""For each pixel of a strip: 1 + the index of its sign, or `FOREIGN`, or 0 for nobody."""
FOREIGN = 65535
INKED = 0.35

_SQUARE = np.ones((3, 3), np.uint8)
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_OVERHANG = LETTER // 2  # how far an ascender or a descender may reach over its neighbours


def _other_lines(ink: Floats) -> NDArray[np.bool_]:
    """The rows of a strip that lie in the small letters of the lines above and below."""
    profile = ink.mean(axis=1)
    far = np.abs(np.arange(ROWS) + 0.5 - ROWS / 2) > 0.95 * BAND
    return np.asarray(far & (profile > 0.55 * profile[CORE].mean()))


def _spread(sign_map: SignMap, open_to: NDArray[np.bool_], steps: int) -> None:
    free = (open_to & (sign_map == 0)).view(np.uint8)
    for step in range(steps):
        cv2.copyTo(cv2.dilate(sign_map, _SQUARE if step % 2 else _CROSS), free, sign_map)
        free &= sign_map == 0


def _claim_dots(sign_map: SignMap, inked: NDArray[np.bool_], dotted: Ints) -> None:
    """Give each small loose stroke near the line to the `dotted` sign of its column, if any."""
    loose = (inked & ((sign_map == 0) | (sign_map == FOREIGN))).view(np.uint8)
    _, strokes, boxes, centres = cv2.connectedComponentsWithStats(loose)
    signs = dotted[np.nan_to_num(centres[:, 0]).astype(int)]
    signs[(np.abs(centres[:, 1] - ROWS / 2) > 1.4 * BAND) | (boxes[:, 3] > 0.7 * BAND)] = 0
    signs[0] = 0
    np.copyto(sign_map, signs[strokes], casting="unsafe", where=signs[strokes] > 0)


def share_ink(ink: Floats, signs: list[Sign], edges: Floats) -> SignMap:
    """Say whose each pixel of a strip is. Strokes that nobody reaches are `FOREIGN`."""
    columns = np.arange(ink.shape[1]) + 0.5
    under = np.searchsorted(edges, columns)
    is_sign = np.array([False, *(sign.base != " " for sign in signs), False])
    span = np.where(is_sign[under], under, 0).astype(np.uint16)
    padded = np.concatenate([[-np.inf], edges, [np.inf]])

    inked = ink > INKED
    sign_map = np.zeros(ink.shape, np.uint16)
    sign_map[CORE] = span * inked[CORE]
    others = _other_lines(ink)
    sign_map[others] = inked[others] * np.uint16(FOREIGN)
    above = slice(CORE.start - BAND // 2, CORE.start)
    below = slice(CORE.stop, CORE.stop + BAND // 2)
    for rows, extends in (
        (above, [sign.is_raised or sign.rises > 0 for sign in signs]),
        (below, [sign.falls > 0 for sign in signs]),
    ):
        own = span * np.array([False, *extends, False])[under] * inked[rows]
        sign_map[rows] = np.where(own > 0, own, sign_map[rows])
    _spread(sign_map, ink > 0.6, 4)
    _spread(sign_map, inked, 10)
    _spread(sign_map, ink > 0.15, 5)  # hairlines
    _spread(sign_map, inked, 6)

    if any(sign.is_dotted for sign in signs):
        _claim_dots(sign_map, inked, span * np.array([0, *(s.is_dotted for s in signs), 0])[under])

    near = slice(CORE.start - 2, CORE.stop + 2)
    sign_map[near] = np.where(sign_map[near] == 0, span, sign_map[near])
    index = np.minimum(sign_map, len(edges))
    start, stop = (bound.astype(np.float32)[index] for bound in (padded[:-1], padded[1:]))
    overhang = np.full((ROWS, 1), _OVERHANG, np.float32)
    overhang[CORE] = 1.5
    astray = (sign_map > 0) & ((columns < start - overhang) | (columns > stop + overhang))
    sign_map[astray | (inked & (sign_map == 0))] = FOREIGN
    _spread(sign_map, np.ones(ink.shape, bool), 2)
    return np.where(sign_map == 0, span, sign_map)
