"""Cut the letters of one page, given its pixels and its transcribed lines."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.corpus.letters import Skipped
from tdcore.folios.alignment.aligning import Alignment
from tdcore.folios.alignment.page import NO_INK, no_usable_line, page_text
from tdcore.folios.alignment.placing import Placed, batches, improve, place, refine
from tdcore.folios.alignment.signs import read_signs
from tdcore.folios.alignment.spellings import spelling
from tdcore.folios.cutting.crops import (
    letter_boxes,
    letter_rows,
    strip_masks,
    upright_crops,
    whole_box,
)
from tdcore.folios.cutting.outlines import cut_outlines, has_true_outlines
from tdcore.folios.cutting.sign_maps import share_ink
from tdcore.folios.layout import Cut, Line
from tdcore.folios.lines.page_ink import PageInk
from tdcore.folios.lines.strips import Strip


def cut_page(
    pixels: Pixels, lines: Sequence[Line], name: str = ""
) -> tuple[list[Cut], list[Skipped]]:
    """Every letter of the lines, in reading order, and the lines that could not be used.

    The lines are in the pixels of the photograph, and `name` names it in what is skipped.
    """
    page = page_text(pixels, lines)
    numbers, cuts = list(page.texts), []
    for batch in batches([texts[0] for texts in page.texts.values()]):
        chosen = [numbers[index] for index in batch]
        first = place(page.ink, [(page.texts[n][0], page.strips[n]) for n in chosen])
        better = improve(page.ink, [page.texts[n] for n in chosen], first)
        placed = dict(zip(chosen, better, strict=True))
        for number in chosen:
            line, turns = lines[number - 1], placed[number].strip.course.turns
            if has_true_outlines(line, turns):
                cuts += cut_outlines(pixels, line, number, turns, page.ink.negative)
                del placed[number]
        cuts += _aligned_cuts(pixels, page.ink.negative, lines, placed)
    faults = dict.fromkeys(set(numbers) - {cut.line for cut in cuts}, NO_INK) | page.faults
    if not cuts:
        raise no_usable_line(faults)
    cuts.sort(key=lambda cut: (cut.line, cut.position))
    prefix = f"{name}, " if name else ""
    return cuts, [Skipped(f"{prefix}line {number}", faults[number]) for number in sorted(faults)]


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
        masks = strip_masks(at.strip, sign_map, list(boxes), list(boxes.values()))
        confidence = at.confidence.astype(float).round(3).tolist()
        for (index, box), unturned in zip(boxes.items(), masks, strict=True):
            sign, position = at.spelling.signs[index], at.spelling.positions[index]
            crop, untouched, mask = upright_crops(pixels, box, unturned, turns, negative)
            rest = sign.marks, line.layer, line.labelled_by, turns, mask, negative
            yield Cut(sign.base, box, confidence[index], number, position, crop, untouched, *rest)
