"""Find where each sign of each line lies: align, level, align again, and judge the result."""

from dataclasses import dataclass

from tdcore.arrays import Floats
from tdcore.folios.alignment.aligning import align, realign
from tdcore.folios.alignment.confidence import confidences
from tdcore.folios.alignment.frames import describe
from tdcore.folios.alignment.levelling import line_drops
from tdcore.folios.alignment.signs import Sign
from tdcore.folios.lines.courses import other_courses, shorter_courses
from tdcore.folios.lines.page_ink import PageInk
from tdcore.folios.lines.strips import Strip, take_strip

_POOR = 0.5  # a line of lower mean confidence may have been taken for its neighbour
_CLEARLY_BETTER = 0.2
_TEACHERS = 16  # good lines, from which the hand is learnt when poor ones are tried again


@dataclass(frozen=True)
class Placed:
    """A line's levelled strip, the n + 1 edges of its signs on it, and n confidences."""

    strip: Strip
    edges: Floats
    confidence: Floats


def _place(page: PageInk, lines: list[list[Sign]], strips: list[Strip]) -> list[Placed]:
    first = align(lines, [describe(strip.ink) for strip in strips])
    drops = line_drops(strips, lines, first)
    strips = [strip.lowered(page, drop) for strip, drop in zip(strips, drops, strict=True)]
    columns = [describe(strip.ink) for strip in strips]
    found = realign(lines, columns, first)
    edges = [alignment.edges for alignment in found]
    return list(map(Placed, strips, edges, confidences(lines, columns, found)))


def place_signs(page: PageInk, lines: list[list[Sign]], strips: list[Strip]) -> list[Placed]:
    """Place lines of signs, in page order, on their strips.

    A loose box holds several lines of writing, or a line filler, or words that were not typed.
    A text that fits badly is therefore tried on the box's other lines, and on either end of it.
    """
    placed = _place(page, lines, strips)
    fits = [float(each.confidence.mean()) for each in placed]
    trials = [
        (index, take_strip(page, course, strip.slant))
        for index, strip in enumerate(strips)
        if fits[index] < _POOR
        for course in (
            *other_courses(page, strip.course),
            *shorter_courses(strip.course, sum(sign.width for sign in lines[index])),
        )
    ]
    if not trials:
        return placed
    best = sorted(range(len(lines)), key=lambda index: -fits[index])[:_TEACHERS]
    together = [*trials, *((index, strips[index]) for index in best if fits[index] >= _POOR)]
    again = _place(page, [lines[index] for index, _ in together], [s for _, s in together])
    for (index, _), other in zip(trials, again, strict=False):
        if other.confidence.mean() > placed[index].confidence.mean() + _CLEARLY_BETTER:
            placed[index] = other
    return placed
