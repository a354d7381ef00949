"""Cut letters by the outlines that a file gives them, where those can be believed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.folios.alignment.signs import page_order, read_signs
from tdcore.folios.cutting.crops import MARGIN, as_mask, box_mask, piece, upright_crops, whole_box
from tdcore.folios.layout import Cut, Line


def has_true_outlines(line: Line, turns: int = 0) -> bool:
    """Whether a line's glyphs spell its text, and are outlines rather than a recogniser's guesses.

    A recogniser marks the instants at which it saw each letter: slivers, often piled up. Or it
    divides each word into equal parts.
    """
    if line.is_exported or not line.glyphs:
        return False
    glyphs = [glyph for glyph in _upright(line, turns).glyphs if read_signs(glyph.text)]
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


def _upright(line: Line, turns: int) -> Line:
    """A line in the axes of its writing, as if the page were given so many quarter turns."""
    for _ in range(turns % 4):
        line = line.moved(lambda x, y: (y, -x))
    return line


def cut_outlines(pixels: Pixels, line: Line, number: int, turns: int, negative: bool) -> list[Cut]:
    """The letters of a line that `has_true_outlines`. A ligature's outline is shared by width."""
    glyphs = [(read_signs(g.text), np.array(g.polygon)) for g in line.glyphs if read_signs(g.text)]
    along = turns % 2  # the axis of the photograph that the writing follows
    margin = MARGIN * float(np.median([np.ptp(polygon[:, 1 - along]) for _, polygon in glyphs]))
    cuts, position = [], 0
    for signs, polygon in glyphs:
        bounds = np.array([polygon.min(axis=0), polygon.max(axis=0) + 1])
        order = page_order(signs, line.right_to_left)[:: -1 if turns >= 2 else 1]
        shares = np.cumsum([0, *(signs[index].width for index in order)])
        edges = np.interp(shares, shares[[0, -1]], bounds[:, along])
        spans = dict(zip(order, pairwise(edges), strict=True))
        for index, sign in enumerate(signs):
            position += sign.is_letter
            bounds[:, along] = start, stop = spans[index]
            box = whole_box((bounds + np.array([[-margin], [margin]])).ravel(), pixels.shape)
            if box is None or not sign.is_letter:
                continue
            keep = _mask(polygon - (box.x, box.y), (box.height, box.width), margin)
            across = keep.T if along else keep
            across[:, : max(0, round(start - box[along] - margin / 2))] = 0
            across[:, max(0, round(stop - box[along] + margin / 2)) :] = 0
            crop, untouched, mask = upright_crops(pixels, box, as_mask(keep), turns, negative)
            confidence = 1.0 if len(signs) == 1 else 0.6
            rest = sign.marks, line.layer, line.labelled_by, turns, mask, negative
            cuts.append(Cut(sign.base, box, confidence, number, position, crop, untouched, *rest))
    return cuts


def cut_exported(
    pixels: Pixels, line: Line, number: int, aligned: Sequence[Cut], negative: bool
) -> Iterator[Cut]:
    """The letters of a line that `is_exported`. One still in its `aligned` box has that crop."""
    known = {cut.box: cut for cut in aligned}
    for position, glyph in enumerate(line.glyphs, 1):
        corners = np.sort(np.reshape(glyph.polygon or (0, 0), (-1, 2)), axis=0)[[0, -1]]
        if not glyph.text or (box := whole_box(corners.ravel(), pixels.shape)) is None:
            continue
        confidence = glyph.confidence or 0.0
        if box in known:
            yield replace(known[box], letter=glyph.text, confidence=confidence, position=position)
            continue
        keep = box_mask(piece(pixels, box), negative)
        crop, untouched, mask = upright_crops(pixels, box, keep, line.turns, negative)
        rest = "", line.layer, line.labelled_by, line.turns, mask, negative
        yield Cut(glyph.text, box, confidence, number, position, crop, untouched, *rest)


def _mask(polygon: Floats, shape: tuple[int, int], margin: float) -> Floats:
    mask = np.zeros(shape, np.float32)
    corners = [np.round(polygon).astype(np.int32)]
    cv2.fillPoly(mask, corners, (1,))
    cv2.polylines(mask, corners, True, (1,), int(np.clip(margin, 1, 100)))
    return np.asarray(cv2.blur(mask, (3, 3)))
