"""The ways in which a line's text may stand on the page."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdcore.arrays import Bools
from tdcore.errors import InputError
from tdcore.folios.alignment.signs import Sign, page_order, read_signs
from tdcore.folios.layout import Line
from tdcore.limits import MAX_LINE_SIGNS


@dataclass(frozen=True)
class Spelling:
    """Signs from left to right. `positions` count the letters among them in reading order."""

    signs: list[Sign]
    positions: list[int]

    @cached_property
    def units(self) -> float:
        """The usual length, in average letters."""
        return sum(sign.width for sign in self.signs)

    @cached_property
    def letters(self) -> Bools:
        """Which signs are letters."""
        return np.array([sign.is_letter for sign in self.signs], bool)


def spelling(signs: list[Sign], order: list[int]) -> Spelling:
    """Signs in reading order, put in another."""
    positions = np.cumsum([sign.is_letter for sign in signs])[order].tolist()
    return Spelling([signs[index] for index in order], positions)


def spellings(line: Line) -> list[Spelling]:
    """The plain reading of a line's text, and then any others that only the page can decide.

    Square brackets may hold an expansion, which takes no room, or what was lost in a hole, which
    takes its own room, or little if it is blank. A line that is marked as right to left but has no
    such letters may be a transliteration.
    """
    if len(line.text) > MAX_LINE_SIGNS:
        raise InputError(f"The line has more than {MAX_LINE_SIGNS:,} characters.")
    signs = read_signs(line.text)
    if not any(sign.is_letter for sign in signs):
        raise InputError(
            "The line's text has no letters." if line.text.strip() else "The line has no text."
        )
    readings = [signs]
    if "[" in line.text or "]" in line.text:
        readings += [read_signs(line.text, lost) for lost in (MAX_LINE_SIGNS, 1)]
    found = [spelling(each, page_order(each, line.right_to_left)) for each in readings]
    if line.right_to_left and found[0].signs == signs and any(s.base.isalpha() for s in signs):
        found.append(spelling(signs, list(range(len(signs)))[::-1]))
    return [each for index, each in enumerate(found) if each not in found[:index]]
