"""Frame letters on the photograph, and fade what is not theirs."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
lazy from scipy.ndimage import find_objects

from tdcore.arrays import Floats, Pixels
from tdcore.errors import InputError
from tdcore.folios.alignment.signs import Sign, form_numbers
from tdcore.folios.cutting.sign_maps import FOREIGN, INKED, SignMap
from tdcore.folios.layout import Box
from tdcore.folios.lines.strips import BAND, CORE, Strip
from tdcore.imaging.polarity import to_grey

MARGIN = 0.15
"""Ground left round a letter, in heights of the small letters."""
MASK_LEVELS = 4
"""A mask runs from 0, where a crop is faded, to this, where it is kept."""
_GHOST = 0.08  # what remains of a faded stroke
_KEPT = np.interp(np.arange(256), [0, MASK_LEVELS], [_GHOST, 1]).astype(np.float32)
_SLACK = BAND / 6


def letter_rows(
    strips: list[Strip], lines: list[list[Sign]], shared: list[SignMap]
) -> list[Floats]:
    """The (top, bottom) rows of each sign of each line, steadied by the other signs of its form.

    A sign close to its form's usual height gets just that height, and none gets much more than is
    common for its form: the rest is a mark of abbreviation, or another line's stroke.
    """
    rows = []
    for strip, line, sign_map in zip(strips, lines, shared, strict=True):
        places = find_objects(sign_map * (strip.ink > INKED), len(line))
        rows += [
            (CORE.start, CORE.stop) if at is None else (at[0].start, at[0].stop) for at in places
        ]
    extents = np.array(rows, float) * (-1, 1)
    level = np.array([not sign.is_raised for line in lines for sign in line])
    extents[level] = np.maximum(extents[level], (-CORE.start, CORE.stop))
    forms = form_numbers(lines)
    for form in np.flatnonzero(np.bincount(forms) >= 4):
        own = extents[forms == form]
        usual, common = np.quantile(own, [0.5, 0.7], axis=0)
        own = np.where(own > common + _SLACK, common, own)
        extents[forms == form] = np.where(np.abs(own - usual) <= _SLACK / 2, usual, own)
    return np.split(extents * (-1, 1), np.cumsum([len(line) for line in lines])[:-1])


def letter_boxes(strip: Strip, sign_map: SignMap, edges: Floats, rows: Floats) -> Floats:
    """The (left, top, right, bottom) of each sign's ink on the photograph, within its rows."""
    down, across = np.nonzero((strip.ink > INKED) & (sign_map > 0) & (sign_map != FOREIGN))
    sign = sign_map[down, across].astype(int) - 1
    inside = (down >= rows[sign, 0]) & (down < rows[sign, 1])
    # A sign's own columns and rows count even where they are bare, which keeps the frame steady.
    middles, half = (edges[1:] + edges[:-1]) / 2, 0.45 * np.diff(edges)
    every = np.arange(len(rows))
    sign = np.concatenate([sign[inside], every, every])
    x, y = strip.to_page(
        np.concatenate([across[inside] + 0.5, middles - half, middles + half]),
        np.concatenate([down[inside] + 0.5, rows[:, 0], rows[:, 1]]),
    )
    bounds = np.full((4, len(rows)), -np.inf)
    for side, values in zip(bounds, (-x, -y, x, y), strict=True):
        np.maximum.at(side, sign, values)
    return np.asarray((bounds.T + MARGIN * strip.course.height) * (-1, -1, 1, 1))


def whole_box(bounds: Floats, shape: tuple[int, ...]) -> Box | None:
    """(left, top, right, bottom) as whole pixels on a page of this shape, if enough lies on it."""
    left, top, right, bottom = map(round, bounds.tolist())
    left, top, right, bottom = (
        max(left, 0),
        max(top, 0),
        min(right, shape[1]),
        min(bottom, shape[0]),
    )
    return (
        Box(left, top, right - left, bottom - top) if min(right - left, bottom - top) >= 3 else None
    )


def on_page(box: Box, shape: tuple[int, ...]) -> Box:
    """The part of a drawn box that lies on a page of this shape."""
    x, y, width, height = box
    inside = whole_box(np.array([x, y, x + width, y + height], float), shape)
    if inside is None:
        raise InputError("The box is too small to hold a letter, or lies off the photograph.")
    return inside


def piece(pixels: Pixels, box: Box) -> Pixels:
    """A copy of a box of the photograph, so that the photograph itself can be let go."""
    return pixels[box.y : box.y + box.height, box.x : box.x + box.width].copy()


def strip_masks(
    strip: Strip, sign_map: SignMap, signs: Sequence[int], boxes: Sequence[Box]
) -> Iterator[Pixels]:
    """For each box, the mask of its sign of the strip."""
    sizes = np.array(boxes, int).reshape(-1, 4)
    maps = strip.from_boxes(sizes)
    sides = maps[:, 0, :2] * sizes[:, 2:]
    starts = (maps[:, 0, 2] + sides.clip(max=0).sum(axis=1) - 1).clip(0, sign_map.shape[1] - 1)
    stops = np.maximum(starts, maps[:, 0, 2] + sides.clip(min=0).sum(axis=1)) + 3
    spans = np.column_stack([starts, stops]).astype(int)
    maps[:, 0, 2] -= spans[:, 0]
    flags, level = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, np.uint8(MASK_LEVELS)
    for sign, box, matrix, (start, stop) in zip(signs, boxes, maps, spans.tolist(), strict=True):
        own = (sign_map[:, start:stop] == sign + 1) * level
        yield np.asarray(cv2.warpAffine(own, matrix, box[2:], flags=flags), np.uint8)


def as_mask(keep: Floats) -> Pixels:
    """Weights from 0 to 1 as a mask."""
    return np.rint(keep * MASK_LEVELS).astype(np.uint8)


def masked(untouched: Pixels, mask: Pixels, negative: bool = False) -> Pixels:
    """Fade a crop towards its ground where the mask is 0. A negative becomes dark on light.

    Projects store masks in place of crops, so the result must not change.
    """
    crop = 255 - untouched if negative else untouched
    step = max(1, min(crop.shape[:2]) // 10)
    sample = crop[::step, ::step].reshape(-1, crop.shape[2] if crop.ndim == 3 else 1)
    colour = sample[sample[:, sample.shape[1] // 2].argsort(kind="stable")[len(sample) * 4 // 5]]
    ground = np.frombuffer(colour.tobytes() * mask.size, np.uint8).reshape(crop.shape)
    weight = cv2.LUT(mask, _KEPT)
    return np.asarray(cv2.blendLinear(crop, ground, weight, 1 - weight), np.uint8)


def upright_crops(
    pixels: Pixels, box: Box, mask: Pixels, turns: int, negative: bool
) -> tuple[Pixels, Pixels, Pixels]:
    """A box's faded crop, untouched crop and mask, each given so many quarter turns."""
    untouched = piece(pixels, box)
    if turns:
        untouched, mask = np.rot90(untouched, turns).copy(), np.rot90(mask, turns).copy()
    return masked(untouched, mask, negative), untouched, mask


def crop_box(pixels: Pixels, box: Box, negative: bool = False) -> tuple[Pixels, Pixels]:
    """A box drawn by hand, as a faded and an untouched crop."""
    crop = piece(pixels, on_page(box, pixels.shape))
    return masked(crop, box_mask(crop, negative), negative), crop


def box_mask(crop: Pixels, negative: bool) -> Pixels:
    """The mask that fades strokes which come in from a crop's edge and stay out of its middle."""
    height, width = crop.shape[:2]
    grey = to_grey(crop)
    side = cv2.THRESH_BINARY if negative else cv2.THRESH_BINARY_INV
    inked = cv2.threshold(grey, 0, 1, side | cv2.THRESH_OTSU)[1]
    strokes = np.asarray(cv2.connectedComponents(inked)[1])
    down, across = height // 5, width // 5
    middle = strokes[down : height - down, across : width - across]
    rim = np.concatenate([strokes[0], strokes[-1], strokes[:, 0], strokes[:, -1]])
    intruding = np.isin(strokes, np.setdiff1d(rim[rim > 0], middle)) & middle.any()
    size = 2 * max(1, min(down, across) // 5) + 1
    halo = cv2.dilate(intruding.astype(np.float32), np.ones((size, size), np.uint8))
    keep = np.where((strokes > 0) & ~intruding, 1, 1 - cv2.blur(halo, (3, 3))).astype(np.float32)
    return as_mask(keep)
