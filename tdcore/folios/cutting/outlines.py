"""Cut letters by the outlines that a file gives them, where those can be believed."""

from itertools import pairwise

import cv2
import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.folios.alignment.signs import page_order, read_signs
from tdcore.folios.cutting.crops import MARGIN, fade, piece, whole_box
from tdcore.folios.layout import Cut, Line


def has_true_outlines(line: Line) -> bool:
    """Whether a line's glyphs spell its text, and are outlines rather than a recogniser's guesses.

    A recogniser marks the instants at which it saw each letter: slivers, often piled up. Or it
    divides each word into equal parts.
    """
    glyphs = [glyph for glyph in line.glyphs if read_signs(glyph.text)]
    spelt = [sign.base for glyph in glyphs for sign in read_signs(glyph.text)]
    if not glyphs or spelt != [sign.base for sign in read_signs(line.text) if sign.base != " "]:
        return False
    if any(len(glyph.polygon) < 3 for glyph in glyphs):
        return False
    low = np.array([np.min(glyph.polygon, axis=0) for glyph in glyphs])
    high = np.array([np.max(glyph.polygon, axis=0) for glyph in glyphs])
    widths, heights = (high - low).T
    slivers = widths <= np.maximum(2, 0.08 * np.median(heights))
    overlaps = np.minimum(high[1:, 0], high[:-1, 0]) - np.maximum(low[1:, 0], low[:-1, 0])
    piled = overlaps > 0.7 * np.maximum(widths[1:], widths[:-1])
    are_slices = len(glyphs) > 3 and np.ptp(heights) <= 1
    sparse = widths.sum() < (0.6 if are_slices else 0.35) * (high[:, 0].max() - low[:, 0].min())
    shared_out = (np.abs(np.diff(widths)) <= 1) & (np.abs(overlaps) <= 1) & (np.diff(heights) == 0)
    if len(glyphs) > 3 and shared_out.mean() > 0.4:
        return False
    return not (slivers.mean() > 0.15 or piled.sum() > 0.1 * len(glyphs) or sparse)


def cut_outlines(pixels: Pixels, line: Line, number: int, negative: bool) -> list[Cut]:
    """The letters of a line that `has_true_outlines`. A ligature's outline is shared by width."""
    glyphs = [(read_signs(g.text), np.array(g.polygon)) for g in line.glyphs if read_signs(g.text)]
    margin = MARGIN * float(np.median([np.ptp(polygon[:, 1]) for _, polygon in glyphs]))
    cuts, position = [], 0
    for signs, polygon in glyphs:
        (left, top), (right, bottom) = polygon.min(axis=0), polygon.max(axis=0) + 1
        order = page_order(signs, line.right_to_left)
        shares = np.cumsum([0, *(signs[index].width for index in order)])
        spans = dict(zip(order, pairwise(left + (right - left) * shares / shares[-1]), strict=True))
        for index, sign in enumerate(signs):
            position += sign.is_letter
            start, stop = spans[index]
            bounds = np.array([start - margin, top - margin, stop + margin, bottom + margin])
            box = whole_box(bounds, pixels.shape)
            if box is None or not sign.is_letter:
                continue
            untouched = piece(pixels, box)
            keep = _mask(polygon - (box.x, box.y), (box.height, box.width), margin)
            keep[:, : max(0, round(start - box.x - margin / 2))] = 0
            keep[:, max(0, round(stop - box.x + margin / 2)) :] = 0
            confidence = 1.0 if len(signs) == 1 else 0.6
            crop = fade(untouched, keep, negative)
            origin = sign.marks, line.layer, line.labelled_by
            cuts.append(Cut(sign.base, box, confidence, number, position, crop, untouched, *origin))
    return cuts


def _mask(polygon: Floats, shape: tuple[int, int], margin: float) -> Floats:
    mask = np.zeros(shape, np.float32)
    corners = [np.round(polygon).astype(np.int32)]
    cv2.fillPoly(mask, corners, (1,))
    cv2.polylines(mask, corners, True, (1,), int(np.clip(margin, 1, 100)))
    return np.asarray(cv2.blur(mask, (3, 3)))
