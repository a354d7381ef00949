"""Find where each sign of each line lies: align, level, align again, and judge the result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdcore.arrays import Floats
from tdcore.folios.alignment.aligning import Alignment, align, realign
from tdcore.folios.alignment.confidence import confidence, evidence
from tdcore.folios.alignment.frames import Columns, describe
from tdcore.folios.alignment.levelling import line_drops
from tdcore.folios.alignment.spellings import Spelling
from tdcore.folios.lines.courses import other_courses, shorter_courses
from tdcore.folios.lines.page_ink import PageInk
from tdcore.folios.lines.strips import Strip, take_strip

TEACHING_SIGNS = 500
"""Signs of good lines, from which the hand is learnt when others are tried again."""
_POOR = 0.5  # a line of lower mean confidence may have been taken for its neighbour
_CLEARLY_BETTER = 0.2
_FEWEST_MOVED = 4  # letters; fewer would fit somewhere by chance
_LEARN_FROM = 6000  # signs aligned together; more would cost memory and teach nothing new

Trial = tuple[Spelling, Strip]


@dataclass(frozen=True)
class Placed:
    """A line's n signs, its strip, their n + 1 edges on that, and n rows of evidence."""

    spelling: Spelling
    strip: Strip
    edges: Floats
    evidence: Floats

    @cached_property
    def confidence(self) -> Floats:
        """From 0 to 1, for each sign."""
        return confidence(self.evidence)

    @cached_property
    def fit(self) -> float:
        """The mean confidence of its letters."""
        return float(self.confidence[self.spelling.letters].mean())


def batches(texts: Sequence[Spelling]) -> list[list[int]]:
    """The numbers of the lines that are to be aligned together."""
    count = min(len(texts), -(-sum(len(text.signs) for text in texts) // _LEARN_FROM))
    return [part.tolist() for part in np.array_split(np.arange(len(texts)), count)] if count else []


def _judged(
    trials: Sequence[Trial], columns: list[Columns], found: list[Alignment]
) -> list[Placed]:
    lines = [text.signs for text, _ in trials]
    rows = np.split(evidence(lines, columns, found), np.cumsum(list(map(len, lines)))[:-1])
    return [Placed(*t, at.edges, own) for t, at, own in zip(trials, found, rows, strict=True)]


def place_roughly(trials: Sequence[Trial]) -> list[Placed]:
    """A first pass alone, which is enough to tell whether texts fit their strips."""
    lines, columns = [text.signs for text, _ in trials], [describe(s.ink) for _, s in trials]
    return _judged(trials, columns, align(lines, columns))


def refine(page: PageInk, trials: Sequence[Trial], first: list[Alignment]) -> list[Placed]:
    """Level the strips by a first alignment, and improve on it."""
    texts, strips = [text for text, _ in trials], [strip for _, strip in trials]
    lines = [text.signs for text in texts]
    drops = line_drops(strips, lines, first)
    strips = [strip.lowered(page, drop) for strip, drop in zip(strips, drops, strict=True)]
    columns = [describe(strip.ink) for strip in strips]
    return _judged(list(zip(texts, strips, strict=True)), columns, realign(lines, columns, first))


def place(page: PageInk, trials: Sequence[Trial]) -> list[Placed]:
    """Place each text on its strip."""
    first = align([text.signs for text, _ in trials], [describe(s.ink) for _, s in trials])
    return refine(page, trials, first)


def _teachers(placed: Sequence[Placed]) -> list[Trial]:
    """The lines that fit best, and are enough to learn the hand from."""
    best = sorted((each for each in placed if each.fit >= _POOR), key=lambda each: -each.fit)
    before = np.cumsum([0, *(len(each.edges) for each in best)])
    return [
        (each.spelling, each.strip) for each in best[: np.count_nonzero(before < TEACHING_SIGNS)]
    ]


def _other_trials(page: PageInk, texts: Sequence[Spelling], at: Placed) -> Iterator[Trial]:
    yield from ((text, at.strip) for text in texts if text != at.spelling)
    if at.fit < _POOR and at.spelling.letters.sum() >= _FEWEST_MOVED:
        course = at.strip.course
        others = [*other_courses(page, course), *shorter_courses(course, at.spelling.units)]
        for other in others + [course.reversed()] * course.either_way:
            yield at.spelling, take_strip(page, other, at.strip.slant)


def improve(
    page: PageInk, texts: Sequence[Sequence[Spelling]], placed: Sequence[Placed]
) -> list[Placed]:
    """Try each line with its other spellings, and one that fits badly in other places.

    A loose box holds several lines of writing, or a line filler, or words that were not typed.
    """
    trials = [
        (index, trial)
        for index, at in enumerate(placed)
        for trial in _other_trials(page, texts[index], at)
    ]
    best, teaching = list(placed), _teachers(placed)
    for batch in batches([text for _, (text, _) in trials]):
        again = place(page, [*(trials[number][1] for number in batch), *teaching])
        for number, other in zip(batch, again, strict=False):
            index = trials[number][0]
            # Brackets are as likely to take room as not. Any other change needs good reason.
            margin = _CLEARLY_BETTER if len(other.edges) == len(placed[index].edges) else 0.02
            if other.fit > best[index].fit + margin:
                best[index] = other
    return best
