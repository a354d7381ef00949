"""Try texts on lines of writing that may not be theirs."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from tdcore.arrays import Pixels
from tdcore.errors import InputError
from tdcore.folios.alignment.page import straighten
from tdcore.folios.alignment.placing import TEACHING_SIGNS, batches, place
from tdcore.folios.alignment.spellings import Spelling, spellings
from tdcore.folios.layout import Line
from tdcore.folios.lines.courses import Course, first_course
from tdcore.folios.lines.strips import Strip

_SPREAD = 0.15  # how much a line's length for its letters varies on a page, in log units
_MOST_STRETCH = 1.0  # in the same units


class PairTrials:
    """`fits` holds the fit of each text (column) on each line (row), and 0 until it is tried."""

    def __init__(self, pixels: Pixels, lines: Sequence[Line], texts: Sequence[str]) -> None:
        self.fits = np.zeros((len(lines), len(texts)))
        self._texts: dict[int, Spelling] = {}
        self._strips: dict[int, Strip] = {}
        courses: dict[int, Course] = {}
        for j, text in enumerate(texts):
            with suppress(InputError):
                self._texts[j] = spellings(Line(text))[0]
        for i, line in enumerate(lines):
            with suppress(InputError):
                courses[i] = first_course(line, 4, pixels.shape)
        self._stretch = np.full(self.fits.shape, np.inf)
        self._taught = False
        self._tried: set[tuple[int, int]] = set()
        if not courses or not self._texts:
            return
        lengths = np.array([course.length for course in courses.values()])
        units = np.array([text.units for text in self._texts.values()])
        pitch = max(2.0, float(np.quantile(lengths, 0.7) / np.quantile(units, 0.7)))
        self._stretch[np.ix_(list(courses), list(self._texts))] = np.log(
            lengths[:, None] / units / pitch
        )
        sized = [
            first_course(lines[i], c.length / pitch - 1e-6, pixels.shape)
            for i, c in courses.items()
        ]
        self._ink, strips = straighten(pixels, sized)
        self._strips = dict(zip(courses, strips, strict=True))

    def is_open(self, line: int, text: int) -> bool:
        """Whether a pair is worth trying, and has not been."""
        return abs(self._stretch[line, text]) < _MOST_STRETCH and (line, text) not in self._tried

    def promise(self, pairs: Sequence[tuple[int, int]]) -> float:
        """How many of some pairs have a text about as long as their line."""
        return sum(1 / (1 + (self._stretch[pair] / _SPREAD) ** 2) for pair in pairs)

    def run(self, pairs: Sequence[tuple[int, int]], sure: Sequence[tuple[int, int]]) -> None:
        """Align some pairs, with those that are `sure` to learn the hand from."""
        usable = [pair for pair in sure if np.isfinite(self._stretch[pair])]
        before = np.cumsum([0, *(len(self._texts[j].signs) for _, j in usable)])
        teaching = usable[: np.count_nonzero(before < TEACHING_SIGNS)]
        if teaching and not self._taught:  # what failed with no teacher deserves another trial
            self._taught, self._tried = True, set()
        self._tried.update(pairs)
        for batch in batches([self._texts[j] for _, j in pairs]):
            chosen = [pairs[index] for index in batch]
            placed = place(
                self._ink, [(self._texts[j], self._strips[i]) for i, j in chosen + teaching]
            )
            for pair, at in zip(chosen, placed, strict=False):
                self.fits[pair] = at.fit
