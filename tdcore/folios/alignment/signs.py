"""A line's text as the signs that take up room on the page, from left to right."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

import numpy as np

from tdcore.arrays import Ints

LOST = "\ufffc"
"""Stands for a letter that the page has lost: it takes room, and is not cut."""

# First guesses only, in widths of an average letter: each page then teaches its own.
_WIDTHS = {
    " ": 0.55,
    LOST: 1.0,
    **dict.fromkeys("ijıȷlιיוןا", 0.58),
    **dict.fromkeys("ſfłIJ", 0.75),
    **dict.fromkeys("certsꝛ", 0.85),
    **dict.fromkeys("mwæœ&ω", 1.65),
    **dict.fromkeys("MW", 2.0),
}
_RISING = frozenset("bfhklſłħđþß")
_FALLING = frozenset("gpqyꝑꝓꝗꝙþ")
_SHORT = frozenset("aceimnoruı")

_LETTER_LIKE = frozenset("⁊&÷∻⹒")  # Unicode calls them punctuation, but they stand for words

# An editor's additions: letters supplied within a word, as in d(omi)n(u)s, or where the scribe left
# them out, the brackets round a deletion, and the dotted circle that carries a lone mark.
_EDITORIAL = re.compile(r"(?<=[\w\u0300-\u036f])\(\w+\)|\(\w+\)(?=\w)|⟨[^⟨⟩]*⟩|\[\[|\]\]|[⟦⟧◌]")
# What is in square brackets is not on the page. A loss may run on from line to line.
_BRACKETED = re.compile(r"\[([^\[\]]*)(?:\]|$)|^([^\[\]]*)\]")

# The Medieval Unicode Font Initiative keeps marks and stops in the private use area.
_MUFI_MARKS = (range(0xF00A, 0xF040), range(0xF130, 0xF140), range(0xF1C0, 0xF1CD))
_MUFI_STOPS = (range(0xF160, 0xF162), range(0xF1E0, 0xF1FC))


@dataclass(frozen=True)
class Sign:
    """A character with the combining marks on it. A space between words is a sign too."""

    base: str
    marks: str = ""
    ends_word: bool = False

    @cached_property
    def is_letter(self) -> bool:
        """Letters, digits and abbreviation signs are cut. Stops and spaces are only aligned."""
        return _is_letter(self.base)

    @cached_property
    def is_raised(self) -> bool:
        """Whether the sign is written above the line, as ꝰ is."""
        return unicodedata.category(self.base) == "Lm"

    @cached_property
    def form(self) -> str:
        """Signs of one form are expected to look alike. Most hands keep a round s for word ends."""
        return "s " if self.base == "s" and self.ends_word else self.base

    @cached_property
    def width(self) -> float:
        """The usual width, where an average letter has 1."""
        if self.base in _WIDTHS:
            return _WIDTHS[self.base]
        if not self.is_letter or self.is_raised:
            return 0.6
        return 1.5 if self.base.isupper() else 1.12

    @cached_property
    def rises(self) -> int:
        """1 if the sign has an ascender in nearly every hand, -1 if in nearly none, else 0."""
        if self.base in _RISING or self.form == "s":
            return 1
        return -1 if not self.marks and (self.base in _SHORT or self.base in "pqg") else 0

    @cached_property
    def falls(self) -> int:
        """The same for a descender."""
        return 1 if self.base in _FALLING else -1 if self.base in _SHORT | set("bdlt") else 0

    @cached_property
    def is_dotted(self) -> bool:
        """Whether parts of the letter itself may stand clear of it, as in й and ب."""
        has_parts = len(unicodedata.normalize("NFD", self.base)) > 1
        return has_parts or unicodedata.bidirectional(self.base) == "AL" or self.base in "іјґ"


_sign = lru_cache(maxsize=4096)(Sign)


@lru_cache(maxsize=4096)
def _is_letter(character: str) -> bool:
    category = unicodedata.category(character)
    if category == "Co":
        return not any(ord(character) in block for block in _MUFI_STOPS)
    return category[0] in "LN" or character in _LETTER_LIKE


@lru_cache(maxsize=4096)
def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M" or any(
        ord(character) in block for block in _MUFI_MARKS
    )


@lru_cache(maxsize=4096)
def _parts(character: str) -> str:
    """A character as its base and its marks, unless its alphabet counts it a letter of its own."""
    parts = unicodedata.normalize("NFD", character)
    base, marks = parts[0], parts[1:]
    alphabet = unicodedata.name(base, "").partition(" ")[0]
    own = alphabet in ("CYRILLIC", "ARABIC", "HIRAGANA", "KATAKANA") and "\u0300" not in marks
    return character if own or character in "åÅ" or not all(map(_is_mark, marks)) else parts


def read_signs(text: str, lost: int = 0) -> list[Sign]:
    """The signs of a text in reading order. An accented letter is its base letter with a mark.

    A passage in square brackets takes the room of its letters, up to `lost` of them.
    """
    written = _BRACKETED.sub(
        lambda found: LOST * min(lost, max(1, len(found[1] or found[2] or ""))),
        _EDITORIAL.sub("", unicodedata.normalize("NFC", text)),
    )
    bases: list[str] = []
    marks: list[str] = []
    for character in "".join(map(_parts, " ".join(written.split()))):
        after_sign = bool(bases) and bases[-1] != " "
        if _is_mark(character):
            if after_sign:
                marks[-1] += character
        elif unicodedata.category(character) in ("Cf", "Cc", "Cs"):
            continue
        elif character != " " or after_sign:
            bases.append(character)
            marks.append("")
    if bases and bases[-1] == " ":
        bases.pop()
    ends = [not _is_letter(after) for after in [*bases[1:], " "]]
    return list(map(_sign, bases, marks, ends, strict=False))


def page_order(signs: list[Sign], right_to_left: bool = False) -> list[int]:
    """Indices of the signs as they stand on the page, from left to right.

    A line runs the way most of its letters do. Within it, numbers and words in a script of the
    other direction keep their own order. `right_to_left` settles a line that has both, or whose
    characters, being of private use, have no direction.
    """
    kinds = [unicodedata.bidirectional(sign.base) for sign in signs]
    leftward = [kind in ("R", "AL") for kind in kinds]
    if not any(leftward):
        private = any(unicodedata.category(sign.base) == "Co" for sign in signs)
        latin = any(sign.base.isalnum() for sign in signs)
        return list(range(len(signs)))[:: -1 if right_to_left and private and not latin else 1]
    from_right = right_to_left or sum(leftward) >= kinds.count("L")
    strong = [i for i, kind in enumerate(kinds) if kind in ("R", "AL", "L", "EN", "AN")]
    against = [False] * len(signs)
    for index, following in zip(strong, [*strong[1:], strong[-1]], strict=True):
        if leftward[index] != from_right:
            stop = following if leftward[following] != from_right else index
            against[index : stop + 1] = [True] * (stop + 1 - index)
    order: list[int] = []
    for reverse, run in groupby(range(len(signs)), against.__getitem__):
        order += list(run)[:: -1 if reverse else 1]
    return order[::-1] if from_right else order


def form_numbers(lines: list[list[Sign]]) -> Ints:
    """A number for each sign of these lines, end to end, that is equal for signs of one form."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(s.form, len(numbers)) for line in lines for s in line])
