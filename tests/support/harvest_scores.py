"""Ways to score cuts against true boxes, for the harvest benchmark and its tests."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby

import cv2
import numpy as np

from tdcore.arrays import Bools, Floats
from tdcore.corpus.teaching.pages import SimulatedPage
from tdcore.folios.alignment.signs import read_signs
from tdcore.folios.layout import Cut, Line, rectangle

Word = tuple[str, Floats]
"""Its letters, and its (left, top, right, bottom)."""


def line_boxes(lines: Sequence[Line]) -> list[Line]:
    """Lines with nothing left but their text and their upright boxes."""
    corners = [np.array(line.polygon) for line in lines]
    return [
        Line(line.text, rectangle(*points.min(axis=0), *np.ptp(points, axis=0)))
        for line, points in zip(lines, corners, strict=True)
    ]


def centres(cuts: Sequence[Cut]) -> Floats:
    """The centre of each cut's box, (n, 2)."""
    boxes = np.array([cut.box for cut in cuts], float).reshape(-1, 4)
    return boxes[:, :2] + boxes[:, 2:] / 2


def words_of(text: str, boxes: Sequence[Sequence[float]]) -> list[Word]:
    """A line's words, given a box (x, y, width, height) for each sign but the spaces."""
    remaining = iter(boxes)
    signs = [(sign, None if sign.base == " " else next(remaining)) for sign in read_signs(text)]
    words = []
    for is_word, run in groupby(signs, lambda pair: pair[0].is_letter):
        letters, own = zip(*run, strict=True)
        if is_word:
            corners = np.array(own, float)
            bounds = np.r_[
                corners[:, :2].min(axis=0), (corners[:, :2] + corners[:, 2:]).max(axis=0)
            ]
            words.append(("".join(sign.base for sign in letters), bounds))
    return words


def simulated_truth(page: SimulatedPage) -> tuple[list[Line], list[Word]]:
    """A simulated page's line boxes with their text, and its true words."""
    lines = [Line(line.text, rectangle(*line.box)) for line in page.lines]
    boxes = [[letter.box for letter in line.letters] for line in page.lines]
    return lines, [
        w for line, own in zip(lines, boxes, strict=True) for w in words_of(line.text, own)
    ]


def spelt(cuts: Sequence[Cut], words: Sequence[Word]) -> Bools:
    """Whether each word is spelt, left to right, by the cuts whose centres fall in its box."""
    middles = centres(cuts)
    order = np.argsort(middles[:, 0], kind="stable")
    letters, middles = np.array([cut.letter for cut in cuts])[order], middles[order]
    return np.array(
        [
            "".join(letters[((middles >= box[:2]) & (middles <= box[2:])).all(axis=1)]) == word
            for word, box in words
        ]
    )


def _cut_words(text: str, cuts: Sequence[Cut]) -> list[Word]:
    """A line's words as its cuts frame them, or none if a letter has no cut."""
    boxes = {cut.position: cut.box for cut in cuts}
    positions = np.cumsum([s.is_letter for s in read_signs(text) if s.base != " "]).tolist()
    if len(boxes) < max(positions, default=1):
        return []
    return words_of(text, [boxes.get(position, (0, 0, 0, 0)) for position in positions])


def agreeing(
    cuts: Sequence[Cut],
    others: Sequence[Cut],
    lines: Sequence[Line],
    retyped: Sequence[Line],
    move: Floats,
) -> list[bool]:
    """For each word of some cuts, whether a second harvest of its line puts just its letters in it.

    The second has its own text, of which only the words and letters in common count, and its own
    photograph, to which `move` is the affine map.
    """
    back, agreed = cv2.invertAffineTransform(move), []
    for number, (line, other) in enumerate(zip(lines, retyped, strict=False), 1):
        words = _cut_words(line.text, [cut for cut in cuts if cut.line == number])
        typed = [sign.base for sign in read_signs(other.text) if sign.is_letter]
        matcher = SequenceMatcher(None, "".join(word for word, _ in words), typed, autojunk=False)
        twins = {a + k: b + k + 1 for a, b, n in matcher.get_matching_blocks() for k in range(n)}
        own = [cut for cut in others if cut.line == number and cut.position in twins.values()]
        places = centres(own) @ back[:, :2].T + back[:, 2]
        positions, start = np.array([cut.position for cut in own]), 0
        for word, box in words:
            wanted = [twins.get(index) for index in range(start, start + len(word))]
            start += len(word)
            inside = ((places >= box[:2]) & (places <= box[2:])).all(axis=1)
            if None not in wanted:
                agreed.append(positions[inside][np.argsort(places[inside, 0])].tolist() == wanted)
    return agreed


def centred_in_outlines(cuts: Sequence[Cut], lines: Sequence[Line], boxes: bool = False) -> Bools:
    """For each letter of the lines' glyphs, whether its cut is centred in its outline (or box)."""
    found = {(cut.line, cut.position): at for cut, at in zip(cuts, centres(cuts), strict=True)}
    inside = []
    for number, line in enumerate(lines, 1):
        glyphs = [g for g in line.glyphs for sign in read_signs(g.text) if sign.is_letter]
        for position, glyph in enumerate(glyphs, 1):
            outline = np.array(glyph.polygon, np.float32)
            if boxes:
                outline = np.array(rectangle(*cv2.boundingRect(outline)), np.float32)
            at = found.get((number, position), np.array([-1.0, -1.0]))
            inside.append(cv2.pointPolygonTest(outline, at.tolist(), False) >= 0)
    return np.array(inside)
