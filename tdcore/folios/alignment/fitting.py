"""Judge whether a text fits its page, and find the reading of a layout under which it does."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from tdcore.arrays import Pixels
from tdcore.errors import InputError
from tdcore.folios.alignment.page import PageText, page_text
from tdcore.folios.alignment.placing import Placed, batches, improve, place, place_roughly
from tdcore.folios.alignment.spellings import spellings
from tdcore.folios.layout import Layout, Line
from tdcore.folios.lines.courses import Course, first_course
from tdcore.folios.lines.registration import placements

# A fit is a mean confidence. A page's own text nearly always has over 0.9, and another's under 0.3.
GOOD_FIT, LEAST_PAGE_FIT, LEAST_LINE_FIT = 0.85, 0.5, 0.4
CONVINCING_FIT = 0.65
"""What is asked of the best of many trials, one of which may do well by chance."""
_BEYOND_DOUBT = 0.93  # no other reading of the layout is tried
_CHANCE = 0.25
_CLEARLY_BETTER = 0.04
_SAMPLE_SIGNS = 400
_PLACEMENTS = 4


class MisfitError(InputError):
    """A text that is not the one written on its page."""


@dataclass(frozen=True)
class AlignedPage:
    """A page's lines, and those that could be placed, by their numbers from 1."""

    lines: tuple[Line, ...]
    text: PageText
    placed: dict[int, Placed]

    @cached_property
    def _main(self) -> tuple[list[float], list[int]]:
        """The fit and the length of each line of the main text. Glosses are harder to align."""
        main = [at for n, at in self.placed.items() if self.lines[n - 1].layer == "main"]
        judged = main or list(self.placed.values())
        return [at.fit for at in judged], [len(at.edges) for at in judged]

    @cached_property
    def fit(self) -> float:
        """The mean confidence of the main text."""
        return float(np.average(self._main[0], weights=self._main[1]))

    @cached_property
    def fits(self) -> bool:
        """Whether the text is this page's: on the whole, or beyond doubt in a good part."""
        fits, lengths = map(np.array, self._main)
        sure = lengths[fits >= GOOD_FIT].sum()
        return self.fit >= LEAST_PAGE_FIT or bool(sure >= max(100, 0.2 * lengths.sum()))

    def improved(self) -> AlignedPage:
        """The page once its doubtful lines have been tried in other ways."""
        placed: dict[int, Placed] = {}
        for numbers in _batches(self.text):
            texts, first = [self.text.texts[n] for n in numbers], [self.placed[n] for n in numbers]
            placed |= dict(zip(numbers, improve(self.text.ink, texts, first), strict=True))
        return replace(self, placed=placed)


def _batches(text: PageText) -> list[list[int]]:
    numbers = list(text.texts)
    return [[numbers[i] for i in batch] for batch in batches([t[0] for t in text.texts.values()])]


def align_page(pixels: Pixels, lines: Sequence[Line]) -> AlignedPage:
    """Align lines where they are, in the pixels of the photograph."""
    text = page_text(pixels, lines)
    placed: dict[int, Placed] = {}
    for numbers in _batches(text):
        trials = [(text.texts[number][0], text.strips[number]) for number in numbers]
        placed.update(zip(numbers, place(text.ink, trials), strict=True))
    return AlignedPage(tuple(lines), text, placed)


def _courses(lines: Sequence[Line]) -> dict[int, Course]:
    """The course of each line that has one, by its index, wherever the page may end."""
    courses = {}
    for index, line in enumerate(lines):
        with suppress(InputError):
            courses[index] = first_course(line, spellings(line)[0].units, (10**8, 10**8))
    return courses


def _sample(lines: Sequence[Line], usable: list[int]) -> list[int]:
    """A few of the longer lines of the main text, from all over the page."""
    main = [index for index in usable if lines[index].layer == "main"] or usable
    usual = np.median([len(lines[index].text) for index in main])
    long = [index for index in main if len(lines[index].text) >= usual]
    return long[:: max(1, int(len(long) * usual / _SAMPLE_SIGNS))]


def _rough_fit(pixels: Pixels, lines: list[Line]) -> float:
    """The fit of a few lines, where one that misses the writing counts as 0."""
    try:
        text = page_text(pixels, lines)
    except InputError:
        return 0.0
    placed = place_roughly([(text.texts[n][0], text.strips[n]) for n in text.texts])
    return sum(at.fit for at in placed) / len(lines)


def _other_readings(
    pixels: Pixels, layout: Layout, courses: dict[int, Course]
) -> Iterator[tuple[Line, ...]]:
    """The lines under each likely placement, either way up."""
    size = layout.size or (pixels.shape[1], pixels.shape[0])
    turns = [
        courses[i].turns if i in courses else line.turns for i, line in enumerate(layout.lines)
    ]
    for placement in placements(pixels, list(courses.values()), size, _PLACEMENTS):
        for flip in (0, 2):
            yield tuple(
                placement.line(line, t + flip) for line, t in zip(layout.lines, turns, strict=True)
            )


def _coincide(line: Line, other: Line) -> bool:
    return np.allclose(line.polygon + line.baseline, other.polygon + other.baseline, atol=3)


def align_layout(pixels: Pixels, layout: Layout, orientation: int = 1) -> AlignedPage:
    """Align a layout as it stands or, if that is in doubt, under the reading that fits best.

    `orientation` is the photograph's EXIF tag.
    """
    height, width = pixels.shape[:2]
    stated, page = layout.lines_on(width, height, orientation), None
    same_shape = layout.has_shape(width, height, orientation)
    if same_shape:
        with suppress(InputError):  # raised again below, unless another reading finds the lines
            page = align_page(pixels, stated)
            if page.fit >= _BEYOND_DOUBT or any(line.is_exported for line in stated):
                return page.improved()

    best = stated
    if courses := _courses(layout.lines):
        sample = _sample(layout.lines, list(courses))
        others, needed = _other_readings(pixels, layout, courses), _CHANCE
        likeliest = next(others)
        if page and page.fits and _coincide(likeliest[sample[0]], stated[sample[0]]):
            return page.improved()  # in its place, but hard to align
        readings = chain([likeliest], others)
        for lines in chain([stated], readings) if same_shape else chain(readings, [stated]):
            if (fit := _rough_fit(pixels, [lines[index] for index in sample])) > needed:
                best, needed = lines, fit + _CLEARLY_BETTER
                if fit >= _BEYOND_DOUBT:
                    break
    if page is None or best is not stated:
        other = align_page(pixels, best)
        page = other if page is None or other.fit > max(page.fit, CONVINCING_FIT) else page
    return page.improved()
