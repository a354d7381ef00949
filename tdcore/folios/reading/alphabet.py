"""The characters that the reader knows, and how any transcription is spelt in them."""

import re

from tdcore.folios.alignment.signs import read_signs

UNKNOWN = "*"
"""Stands for any sign that is not in the alphabet. It takes up room, but is never cut."""

MARKS = "\u0303\u033e\u0328\u0363\u0364\u0365\u0366\u036d\u1dd1"
"""The abbreviation stroke and hook, the tail of ę, raised a, e, i, o and t, and the ur sign."""

ALPHABET = "abcdefghiklmnopqrstuwxyzABCDEFGHILMNOPQRSTU⁊&ꝑꝓꝗꝙꝯꝰꝵłđħ .;¶" + UNKNOWN + MARKS
"""The network's outputs follow this order, after CTC's blank."""

_SAME = {
    "s": "ſ",
    "r": "ꝛ",
    "d": "ꝺ",
    "u": "v",
    "i": "jıȷ",
    "U": "V",
    "I": "J",
    "⁊": "⹒\uf158",
    "ꝵ": "ꝝ",
    ".": ",:·/",
    ";": "\uf1ac⁏",
    "¶": "⁋",
    "\u0303": "\u0304\u0305",
    "\u033e": "\u035b\u0309",
    "\u0328": "\u0327",
}
_FOLDING = str.maketrans({form: usual for usual, forms in _SAME.items() for form in forms})


def fold(text: str) -> str:
    """A text in which ſ is s, ꝛ is r, v is u and j is i, so that spellings can be compared."""
    return text.translate(_FOLDING)


def spell(text: str) -> str:
    """A transcription as the reader would give it, before it tells the forms of s and r apart."""
    spelt = "".join(
        (sign.base if sign.base in ALPHABET else UNKNOWN)
        + "".join(mark for mark in fold(sign.marks) if mark in MARKS)
        for sign in read_signs(fold(text))
    )
    # Editors differ on the space before a stop.
    return re.sub(r" (?=[.;])", "", spelt)
