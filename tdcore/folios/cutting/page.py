"""Cut the letters of one page, given its pixels and its transcribed lines."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.corpus.letters import Skipped
from tdcore.folios.alignment.aligning import Alignment
from tdcore.folios.alignment.fitting import LEAST_LINE_FIT, AlignedPage, MisfitError, align_page
from tdcore.folios.alignment.page import NO_INK, no_usable_line
from tdcore.folios.alignment.placing import Placed, batches, refine
from tdcore.folios.alignment.signs import read_signs
from tdcore.folios.alignment.spellings import spelling
from tdcore.folios.cutting.crops import (
    letter_boxes,
    letter_rows,
    strip_masks,
    upright_crops,
    whole_box,
)
from tdcore.folios.cutting.outlines import cut_exported, cut_outlines, has_true_outlines
from tdcore.folios.cutting.sign_maps import share_ink
from tdcore.folios.layout import DOUBTFUL_BELOW, Cut, Line
from tdcore.folios.lines.page_ink import PageInk
from tdcore.folios.lines.strips import Strip

_MISFIT = "The text does not fit the writing, so its letters are doubtful."
_FEWEST_REFUSED = 100  # fewer letters are hard to judge and quick to review, so they are cut
_SHORTEST_NAMED = 8  # signs in a line whose poor fit is worth a message


def cut_page(
    pixels: Pixels, lines: Sequence[Line], name: str = ""
) -> tuple[list[Cut], list[Skipped]]:
    """Every letter of the lines, in reading order, and the lines that could not be used.

    The lines are in the pixels of the photograph, and `name` names it in what is skipped.
    """
    cuts, faults = cut_lines(pixels, align_page(pixels, lines).improved())
    return cuts, skipped_lines(faults, name)


def skipped_lines(faults: Mapping[int, str], name: str) -> list[Skipped]:
    """What is wrong with some lines of a page that has this name."""
    prefix = f"{name}, " if name else ""
    return [Skipped(f"{prefix}line {number}", faults[number]) for number in sorted(faults)]


def _doubted(cut: Cut) -> Cut:
    return replace(cut, confidence=round(0.9 * DOUBTFUL_BELOW * cut.confidence, 3))


def cut_lines(pixels: Pixels, page: AlignedPage) -> tuple[list[Cut], dict[int, str]]:
    """A page's cuts, and what is wrong with each line that is not sound, by its number.

    A text that does not fit the page is refused. No letter is accepted from a line that does not.
    """
    lines, negative = page.lines, page.text.ink.negative
    letters = sum(at.spelling.letters.sum() for at in page.placed.values())
    if not page.fits and letters >= _FEWEST_REFUSED and not any(li.is_exported for li in lines):
        raise MisfitError(
            "The text does not fit the writing on the photograph. It may be another page's text."
        )
    found: dict[int, list[Cut]] = defaultdict(list)
    for number, at in page.placed.items():
        if has_true_outlines(lines[number - 1], turns := at.strip.course.turns):
            found[number] = cut_outlines(pixels, lines[number - 1], number, turns, negative)
    aligned = {number: at for number, at in page.placed.items() if number not in found}
    for cut in _aligned_cuts(pixels, negative, lines, aligned):
        found[cut.line].append(cut)

    faults = {number: NO_INK for number in page.placed if not found[number]} | page.text.faults
    for number, line in enumerate(lines, 1):
        if line.is_exported:
            found[number] = list(cut_exported(pixels, line, number, found[number], negative))
            faults.pop(number, None)
        elif number in aligned and (aligned[number].fit < LEAST_LINE_FIT or not page.fits):
            found[number] = list(map(_doubted, found[number]))
            if line.layer == "main" and len(aligned[number].edges) > _SHORTEST_NAMED:
                faults.setdefault(number, _MISFIT)
    cuts = sorted(chain(*found.values()), key=lambda cut: (cut.line, cut.position))
    if not cuts:
        raise no_usable_line(faults)
    return cuts, faults


def cut_strips(
    pixels: Pixels,
    page: PageInk,
    lines: Sequence[Line],
    strips: Sequence[Strip],
    edges: Sequence[Floats],
) -> list[Cut]:
    """The letters of lines whose signs are known to lie near these `edges` of their strips.

    Each line's text runs from left to right, and has one sign fewer than it has edges.
    """
    signs = [read_signs(line.text) for line in lines]
    written = [index for index, own in enumerate(signs) if any(sign.is_letter for sign in own)]
    texts = {i: spelling(signs[i], list(range(len(signs[i])))) for i in written}
    cuts: list[Cut] = []
    for batch in batches(list(texts.values())):
        chosen = [written[index] for index in batch]
        first = [Alignment(edges[i], np.zeros(len(edges[i]))) for i in chosen]
        found = refine(page, [(texts[i], strips[i]) for i in chosen], first)
        placed = {index + 1: at for index, at in zip(chosen, found, strict=True)}
        cuts += _aligned_cuts(pixels, page.negative, lines, placed)
    return cuts


def _aligned_cuts(
    pixels: Pixels, negative: bool, lines: Sequence[Line], placed: Mapping[int, Placed]
) -> Iterator[Cut]:
    """The cuts of the `lines` whose numbers are `placed`."""
    if not placed:
        return
    found = list(placed.values())
    shared = [share_ink(at.strip.ink, at.spelling.signs, at.edges) for at in found]
    rows = letter_rows([at.strip for at in found], [at.spelling.signs for at in found], shared)
    for number, at, sign_map, extents in zip(placed, found, shared, rows, strict=True):
        line, turns = lines[number - 1], at.strip.course.turns
        bounds = letter_boxes(at.strip, sign_map, at.edges, extents)
        boxes = {
            index: box
            for index in np.flatnonzero(at.spelling.letters).tolist()
            if (box := whole_box(bounds[index], pixels.shape))
        }
        masks = list(strip_masks(at.strip, sign_map, list(boxes), list(boxes.values())))
        confidence = at.confidence.astype(float).round(3).tolist()
        for (index, box), unturned in zip(boxes.items(), masks, strict=True):
            sign, position = at.spelling.signs[index], at.spelling.positions[index]
            crop, untouched, mask = upright_crops(pixels, box, unturned, turns, negative)
            rest = sign.marks, line.layer, line.labelled_by, turns, mask, negative
            yield Cut(sign.base, box, confidence[index], number, position, crop, untouched, *rest)
