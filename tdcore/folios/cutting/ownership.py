"""Share a strip's ink among its letters, by following each letter's strokes outwards."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tdcore.arrays import Floats
from tdcore.folios.alignment.signs import Sign
from tdcore.folios.lines.strips import BAND, CORE, LETTER, ROWS

Owners = NDArray[np.uint16]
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


def _spread(owners: Owners, open_to: NDArray[np.bool_], steps: int) -> None:
    free = (open_to & (owners == 0)).view(np.uint8)
    for step in range(steps):
        cv2.copyTo(cv2.dilate(owners, _SQUARE if step % 2 else _CROSS), free, owners)
        free &= owners == 0


def share_ink(ink: Floats, signs: list[Sign], edges: Floats) -> Owners:
    """Say whose each pixel of a strip is. Strokes that nobody reaches are `FOREIGN`."""
    columns = np.arange(ink.shape[1]) + 0.5
    under = np.searchsorted(edges, columns)
    is_sign = np.array([False, *(sign.base != " " for sign in signs), False])
    span = np.where(is_sign[under], under, 0).astype(np.uint16)
    padded = np.concatenate([[-np.inf], edges, [np.inf]])

    inked = ink > INKED
    owners = np.zeros(ink.shape, np.uint16)
    owners[CORE] = span * inked[CORE]
    others = _other_lines(ink)
    owners[others] = inked[others] * np.uint16(FOREIGN)
    above = slice(CORE.start - BAND // 2, CORE.start)
    below = slice(CORE.stop, CORE.stop + BAND // 2)
    for rows, reaches in (
        (above, [sign.is_raised or sign.rises > 0 for sign in signs]),
        (below, [sign.falls > 0 for sign in signs]),
    ):
        own = span * np.array([False, *reaches, False])[under] * inked[rows]
        owners[rows] = np.where(own > 0, own, owners[rows])
    _spread(owners, ink > 0.6, 4)
    _spread(owners, inked, 10)
    _spread(owners, ink > 0.15, 5)  # hairlines
    _spread(owners, inked, 6)

    near = slice(CORE.start - 2, CORE.stop + 2)
    owners[near] = np.where(owners[near] == 0, span, owners[near])
    index = np.minimum(owners, len(edges))
    start, stop = (bound.astype(np.float32)[index] for bound in (padded[:-1], padded[1:]))
    reach = np.full((ROWS, 1), _OVERHANG, np.float32)
    reach[CORE] = 1.5
    astray = (owners > 0) & ((columns < start - reach) | (columns > stop + reach))
    owners[astray | (inked & (owners == 0))] = FOREIGN
    _spread(owners, np.ones(ink.shape, bool), 2)
    return np.where(owners == 0, span, owners)
