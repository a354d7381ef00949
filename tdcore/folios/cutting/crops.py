"""Frame letters on the photograph, and fade what is not theirs."""

import cv2
import numpy as np
from scipy.ndimage import find_objects

from tdcore.arrays import Floats, Pixels
from tdcore.errors import InputError
from tdcore.folios.alignment.signs import Sign, form_numbers
from tdcore.folios.cutting.ownership import FOREIGN, INKED, Owners
from tdcore.folios.layout import Box
from tdcore.folios.lines.strips import BAND, CORE, Strip

MARGIN = 0.15
"""Ground left round a letter, in heights of the small letters."""
_GHOST = 0.08  # what remains of a faded stroke
_SLACK = BAND / 6


def letter_rows(strips: list[Strip], lines: list[list[Sign]], owners: list[Owners]) -> list[Floats]:
    """The (top, bottom) rows of each sign of each line, steadied by the other signs of its form.

    A sign close to its form's usual height gets just that height, and none gets much more than is
    common for its form: the rest is a mark of abbreviation, or another line's stroke.
    """
    rows = []
    for strip, line, owner in zip(strips, lines, owners, strict=True):
        places = find_objects(owner * (strip.ink > INKED), len(line))
        rows += [
            (CORE.start, CORE.stop) if at is None else (at[0].start, at[0].stop) for at in places
        ]
    reaches = np.array(rows, float) * (-1, 1)
    level = np.array([not sign.is_raised for line in lines for sign in line])
    reaches[level] = np.maximum(reaches[level], (-CORE.start, CORE.stop))
    forms = form_numbers(lines)
    for form in np.flatnonzero(np.bincount(forms) >= 4):
        own = reaches[forms == form]
        usual, common = np.quantile(own, [0.5, 0.7], axis=0)
        own = np.where(own > common + _SLACK, common, own)
        reaches[forms == form] = np.where(np.abs(own - usual) <= _SLACK / 2, usual, own)
    return np.split(reaches * (-1, 1), np.cumsum([len(line) for line in lines])[:-1])


def letter_boxes(strip: Strip, owners: Owners, edges: Floats, rows: Floats) -> Floats:
    """The (left, top, right, bottom) of each sign's ink on the photograph, within its rows."""
    down, across = np.nonzero((strip.ink > INKED) & (owners > 0) & (owners != FOREIGN))
    sign = owners[down, across].astype(int) - 1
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


def strip_mask(strip: Strip, owners: Owners, sign: int, box: Box) -> Floats:
    """From 0 to 1 for each pixel of a box, how far it belongs to a sign of the strip."""
    matrix = strip.from_box(box)
    corners = matrix[0] @ [[0, box.width] * 2, [0, 0, box.height, box.height], [1] * 4]
    start = int(np.clip(corners.min() - 1, 0, owners.shape[1] - 1))
    own = (owners[:, start : max(start, int(corners.max())) + 3] == sign + 1).astype(np.float32)
    matrix[0, 2] -= start
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(own, matrix, (box.width, box.height), flags=flags))


def fade(crop: Pixels, keep: Floats, negative: bool = False) -> Pixels:
    """Fade a crop towards its ground where `keep` is 0. A negative becomes dark on light."""
    if negative:
        crop = 255 - crop
    step = max(1, min(crop.shape[:2]) // 10)
    sample = crop[::step, ::step].reshape(-1, crop.shape[2] if crop.ndim == 3 else 1)
    colour = sample[np.argsort(sample.sum(axis=1))[int(0.8 * len(sample))]]
    ground = np.repeat(np.tile(colour, crop.shape[1])[None], len(crop), axis=0).reshape(crop.shape)
    weight = _GHOST + (1 - _GHOST) * keep
    return np.asarray(cv2.blendLinear(crop, ground, weight, 1 - weight), np.uint8)


def crop_box(pixels: Pixels, box: Box, negative: bool = False) -> tuple[Pixels, Pixels]:
    """A box drawn by hand, as a faded and an untouched crop.

    Strokes are faded if they come in from the edge and stay out of the middle of the box.
    """
    inside = on_page(box, pixels.shape)
    crop = piece(pixels, inside)
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) if crop.ndim == 3 else crop
    side = cv2.THRESH_BINARY if negative else cv2.THRESH_BINARY_INV
    _, strokes = cv2.connectedComponents(cv2.threshold(grey, 0, 1, side | cv2.THRESH_OTSU)[1])
    down, across = inside.height // 5, inside.width // 5
    middle = strokes[down : inside.height - down, across : inside.width - across]
    rim = np.concatenate([strokes[0], strokes[-1], strokes[:, 0], strokes[:, -1]])
    intruding = np.isin(strokes, np.setdiff1d(rim[rim > 0], middle)) & middle.any()
    size = 2 * max(1, min(down, across) // 5) + 1
    halo = cv2.dilate(intruding.astype(np.float32), np.ones((size, size), np.uint8))
    keep = np.where((strokes > 0) & ~intruding, 1, 1 - cv2.blur(halo, (3, 3))).astype(np.float32)
    return fade(crop, keep, negative), crop
