"""What the reader makes of the places that a search proposes.

By shape alone an i is any minim of an m, n or u. The reader sees the whole word.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.errors import InputError
from tdcore.folios.lines.strips import ROWS
from tdcore.folios.reading import fold
from tdcore.folios.reading.lines import read_photograph

_AGREEING = 0.6  # the share of the examples that must be read as one letter


@dataclass(frozen=True, eq=False)
class ReadLetters:
    """The signs read on a page, folded, and the middle (x, y) of each. Another script has none."""

    letters: list[str]
    centres: Floats

    @classmethod
    def of(cls, pixels: Pixels) -> ReadLetters:
        """Read a photograph."""
        try:
            page = read_photograph(pixels)
        except InputError:
            return cls([], np.empty((0, 2)))
        letters = [fold(sign.base) for reading in page.readings for sign in reading.signs]
        centres = [
            np.column_stack(strip.to_page(reading.columns, np.full_like(reading.columns, ROWS / 2)))
            for strip, reading in zip(page.strips, page.readings, strict=True)
        ]
        return cls(letters, np.vstack(centres))

    def at(self, boxes: Floats) -> list[str]:
        """For each (x, y, width, height), the sign nearest its middle, or "" if none is inside."""
        if not self.letters:
            return [""] * len(boxes)
        halves = boxes[:, None, 2:] / 2
        away = np.abs((self.centres - boxes[:, None, :2] - halves) / halves).max(axis=2)
        nearest = zip(away.argmin(axis=1), away.min(axis=1), strict=True)
        return [self.letters[index] if distance < 1 else "" for index, distance in nearest]


def agreed_letter(read: Sequence[str]) -> str:
    """The letter that most examples were read as, or "" if there is none."""
    letter, count = Counter(read).most_common(1)[0]
    return letter.strip() if count >= _AGREEING * len(read) else ""
