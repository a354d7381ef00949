"""Cut the letters of one page, given its pixels and its transcribed lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Pixels
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.alignment.placing import place_signs
from tdcore.folios.alignment.signs import Sign, page_order, read_signs
from tdcore.folios.cutting.crops import (
    fade,
    letter_boxes,
    letter_rows,
    piece,
    strip_mask,
    whole_box,
)
from tdcore.folios.cutting.outlines import cut_outlines, has_true_outlines
from tdcore.folios.cutting.ownership import share_ink
from tdcore.folios.layout import Cut, Line
from tdcore.folios.lines.courses import Course, first_course, follow_lines, usual_pitch
from tdcore.folios.lines.page_ink import PageInk, page_ink
from tdcore.folios.lines.strips import Strip, take_strips
from tdcore.limits import MAX_LINE_SIGNS, MAX_PAGE_SIGNS

_FAINTEST = 0.03  # a line of less contrast than this holds no ink
_LEARN_FROM = 6000  # signs aligned together; more would cost memory and teach nothing new


@dataclass(frozen=True)
class _Usable:
    """A line that can be cut. Its signs run from left to right; `positions` count as it is read."""

    number: int
    line: Line
    signs: list[Sign]
    positions: list[int]
    course: Course


def _usable(number: int, line: Line, shape: tuple[int, ...]) -> _Usable:
    if len(line.text) > MAX_LINE_SIGNS:
        raise InputError(f"The line has more than {MAX_LINE_SIGNS:,} characters.")
    signs = read_signs(line.text)
    if not any(sign.is_letter for sign in signs):
        raise InputError("The line's text has no letters." if signs else "The line has no text.")
    course = first_course(line, sum(sign.width for sign in signs), shape)
    order = page_order(signs, line.right_to_left)
    positions = np.cumsum([sign.is_letter for sign in signs])[order].tolist()
    return _Usable(number, line, [signs[index] for index in order], positions, course)


def cut_page(
    pixels: Pixels, lines: Sequence[Line], name: str = ""
) -> tuple[list[Cut], list[Skipped]]:
    """Every letter of the lines, in reading order, and the lines that could not be used.

    The lines are in the pixels of the photograph, and `name` names it in what is skipped.
    """
    if sum(len(line.text) for line in lines) > MAX_PAGE_SIGNS:
        raise InputError(f"The page has more than {MAX_PAGE_SIGNS:,} characters of text.")
    usable, faults = [], {}
    for number, line in enumerate(lines, 1):
        try:
            usable.append(_usable(number, line, pixels.shape))
        except InputError as error:
            faults[number] = str(error)
    cuts = _cut_lines(pixels, usable) if usable else []
    fruitful = {cut.line for cut in cuts}
    faults |= {u.number: "There is no ink on the line." for u in usable if u.number not in fruitful}
    if not cuts:
        reasons = " ".join(dict.fromkeys(faults.values()))
        raise InputError(f"No line can be used. {reasons}" if lines else "The page has no lines.")
    cuts.sort(key=lambda cut: (cut.line, cut.position))
    prefix = f"{name}, " if name else ""
    return cuts, [Skipped(f"{prefix}line {number}", faults[number]) for number in sorted(faults)]


def _cut_lines(pixels: Pixels, usable: list[_Usable]) -> list[Cut]:
    courses = [each.course for each in usable]
    page = page_ink(pixels, [course.page_outline for course in courses], usual_pitch(courses))
    outlined = {each.number for each in usable if has_true_outlines(each.line)}
    cuts = [
        cut
        for each in usable
        if each.number in outlined
        for cut in cut_outlines(pixels, each.line, each.number, page.negative)
    ]
    if len(outlined) == len(usable):
        return cuts
    # Lines with outlines are aligned too, since the others learn the hand from them.
    strips = take_strips(page, follow_lines(page, courses))
    inked = [index for index, strip in enumerate(strips) if strip.contrast >= _FAINTEST]
    batches = -(-sum(len(usable[index].signs) for index in inked) // _LEARN_FROM)
    for batch in np.array_split(inked, batches) if inked else ():
        aligned = _aligned_cuts(
            pixels, page, [usable[i] for i in batch], [strips[i] for i in batch]
        )
        cuts += [cut for cut in aligned if cut.line not in outlined]
    return cuts


def _aligned_cuts(
    pixels: Pixels, page: PageInk, usable: list[_Usable], strips: list[Strip]
) -> Iterator[Cut]:
    lines = [each.signs for each in usable]
    placed = place_signs(page, lines, strips)
    owners = [
        share_ink(at.strip.ink, line, at.edges) for at, line in zip(placed, lines, strict=True)
    ]
    rows = letter_rows([at.strip for at in placed], lines, owners)
    for each, at, owner, reaches in zip(usable, placed, owners, rows, strict=True):
        bounds = letter_boxes(at.strip, owner, at.edges, reaches)
        for index, sign in enumerate(each.signs):
            box = whole_box(bounds[index], pixels.shape) if sign.is_letter else None
            if box is not None:
                untouched = piece(pixels, box)
                crop = fade(untouched, strip_mask(at.strip, owner, index, box), page.negative)
                confidence = round(float(at.confidence[index]), 3)
                place = each.number, each.positions[index]
                origin = each.line.layer, each.line.labelled_by
                yield Cut(sign.base, box, confidence, *place, crop, untouched, sign.marks, *origin)
