"""Pairing the lines found on a photograph with the lines of a text."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdcore.errors import InputError
from tdcore.folios.alignment.signs import read_signs
from tdcore.folios.layout import Line
from tdcore.limits import MAX_LINE_SIGNS

_SPREAD = 0.1  # how much a line's width for its letters varies on a page, in log units
_UNPAIRED = 5.0  # the cost of leaving a line out, against 0.5 for a difference of one spread
_MAX_LINES = 2_000
_NAMED = 4


class Pair(NamedTuple):
    """A line of the photograph and a line of the text, counted from 0. Either may be missing."""

    line: int | None
    text: int | None


def text_lines(text: str) -> list[str]:
    """The lines of a text that are not empty."""
    return [
        line.strip() for line in unicodedata.normalize("NFC", text).splitlines() if line.strip()
    ]


def _width(line: Line) -> float:
    return max(float(np.ptp([x for x, _ in line.baseline or line.polygon])), 1.0)


def _length(text: str) -> float:
    """About how many letters wide a line of text is when written."""
    return max(sum(sign.width for sign in read_signs(text[:MAX_LINE_SIGNS])), 1.0)


def match_lines(lines: Sequence[Line], texts: Sequence[str]) -> list[Pair]:
    """The likeliest pairing, in order, judged by long lines having long texts."""
    if max(len(lines), len(texts)) > _MAX_LINES:
        raise InputError(f"A page may have at most {_MAX_LINES:,} lines. Give its own text only.")
    widths = np.log([_width(line) for line in lines])
    lengths = np.log([_length(text) for text in texts])
    scale = np.median(widths) - np.median(lengths) if lines and texts else 0.0
    # A heavy tail, since a heading or a line with a gap in it fits its text badly.
    costs = 2 * np.log1p(((widths[:, None] - lengths - scale) / (2 * _SPREAD)) ** 2)
    slope = _UNPAIRED * np.arange(len(texts) + 1)
    total = np.tile(slope, (len(lines) + 1, 1))
    for row, cost in enumerate(costs):
        best = np.minimum(total[row] + _UNPAIRED, np.r_[np.inf, total[row, :-1] + cost])
        total[row + 1] = np.minimum.accumulate(best - slope) + slope

    pairs = []
    i, j = len(lines), len(texts)
    while i or j:
        if i and j and np.isclose(total[i, j], total[i - 1, j - 1] + costs[i - 1, j - 1]):
            i, j = i - 1, j - 1
            pairs.append(Pair(i, j))
        elif i and np.isclose(total[i, j], total[i - 1, j] + _UNPAIRED):
            i -= 1
            pairs.append(Pair(i, None))
        else:
            j -= 1
            pairs.append(Pair(None, j))
    return pairs[::-1]


def describe_mismatch(pairs: Sequence[Pair], texts: Sequence[str]) -> str:
    """Say where the photograph and the text part company. Empty if they do not."""
    faults = []
    for line, text in pairs:
        if line is None and text is not None:
            faults.append(f"line {text + 1} of the text (“{texts[text][:30]}”) was not found")
        elif text is None and line is not None:
            faults.append(f"line {line + 1} of the photograph has no text")
    if not faults:
        return ""
    found = sum(pair.line is not None for pair in pairs)
    more = f"; and {len(faults) - _NAMED} more" if len(faults) > _NAMED else ""
    return (
        f"Lines on the photograph: {found}. Lines of text: {len(texts)}. "
        f"To judge by their lengths, {'; '.join(faults[:_NAMED])}{more}."
    )


def with_texts(lines: Sequence[Line], texts: Sequence[str], pairs: Sequence[Pair]) -> list[Line]:
    """Every line, with its text under this pairing, or with none."""
    given = [(lines[i], "" if j is None else texts[j]) for i, j in pairs if i is not None]
    return [
        line if text_lines(line.text) == [text] else replace(line, text=text, glyphs=())
        for line, text in given
    ]


def pair_lines(lines: Sequence[Line], text: str) -> list[Line]:
    """Give each line its line of `text`, or refuse and say where the two differ."""
    texts = text_lines(text)
    pairs = match_lines(lines, texts)
    if mismatch := describe_mismatch(pairs, texts):
        raise InputError(f"{mismatch} Mend the text, or the lines on the Folios page.")
    return with_texts(lines, texts, pairs)
