"""Pairing the lines of a photograph with the lines of a text.

A line keeps the text that it has. The others are paired, in order, by how well each text aligns.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdcore.arrays import Floats, Pixels
from tdcore.errors import InputError
from tdcore.folios.alignment.fitting import CONVINCING_FIT, GOOD_FIT, LEAST_PAGE_FIT
from tdcore.folios.alignment.pair_trials import PairTrials
from tdcore.folios.layout import Line, text_lines
from tdcore.folios.lines.finding import find_writing
from tdcore.folios.reading import fold, read_lines

_MAX_LINES = 2_000
_NAMED = 4
_ALIKE = 0.6  # the share of characters that a retyped line has in common with its old text
_SLACK = 3  # lines that may be missing on each side, beyond the difference of the counts
_MOST_ROUNDS = 30

_Pairs = list[tuple[int, int]]


class Pair(NamedTuple):
    """A line of the photograph and a line of the text, counted from 0. Either may be missing."""

    line: int | None
    text: int | None


def _best_in_order(gains: Floats) -> _Pairs:
    """The (row, column) pairs, rising in both, of greatest total gain."""
    total = np.zeros(np.add(gains.shape, 1))
    for row, gain in enumerate(gains):
        total[row + 1, 1:] = np.maximum.accumulate(
            np.maximum(total[row, 1:], total[row, :-1] + gain)
        )
    pairs, (i, j) = [], gains.shape
    while i and j:
        if total[i, j] == total[i - 1, j]:
            i -= 1
        elif total[i, j] == total[i, j - 1]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]


def _gaps(pairs: _Pairs, shape: tuple[int, ...]) -> Iterator[tuple[range, range]]:
    """The lines and the texts that lie before, between and after some pairs."""
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *pairs, (shape[0], shape[1])]):
        yield range(i + 1, next_i), range(j + 1, next_j)


def _known(lines: Sequence[Line], texts: Sequence[str]) -> _Pairs:
    """The lines that have one of the texts already, or nearly."""
    had, texts = [fold(" ".join(text_lines(line.text))) for line in lines], list(map(fold, texts))
    blocks = SequenceMatcher(None, had, texts, autojunk=False).get_matching_blocks()
    pairs = [(i + k, j + k) for i, j, count in blocks for k in range(count)]
    for rows, columns in list(_gaps(pairs, (len(lines), len(texts)))):
        gains = np.zeros((len(rows), len(columns)))
        for i, j in np.ndindex(gains.shape):
            if had[rows[i]] and abs(i - j) <= min(abs(len(rows) - len(columns)), 40) + _SLACK:
                matcher = SequenceMatcher(None, had[rows[i]][:100], texts[columns[j]][:100])
                gains[i, j] = matcher.ratio() - _ALIKE
        pairs += [(rows[i], columns[j]) for i, j in _best_in_order(gains)]
    return sorted(pairs)


def _next_run(trials: PairTrials, rows: range, columns: range) -> _Pairs:
    """Of the runs of consecutive pairs in a gap that have yet to be tried, the likeliest."""
    spare = len(columns) - len(rows)
    runs = []
    for offset in range(min(0, spare) - _SLACK, max(0, spare) + _SLACK + 1):
        run = zip(rows[max(0, -offset) :], columns[max(0, offset) :], strict=False)
        runs.append([pair for pair in run if trials.is_open(*pair)])
    return max(runs, key=trials.promise)


def _aligned(trials: PairTrials, known: _Pairs) -> _Pairs:
    """Add to the known pairs. Each that aligns well teaches the hand, and narrows the search."""
    shape, sure = trials.fits.shape, known

    def at_least(fit: float) -> _Pairs:
        gains = trials.fits - fit
        gains[tuple(np.array(known, int).reshape(-1, 2).T)] = _MAX_LINES
        return _best_in_order(gains)

    for _ in range(_MOST_ROUNDS):
        pairs = [pair for gap in _gaps(sure, shape) for pair in _next_run(trials, *gap)]
        if not pairs:
            break
        trials.run(pairs, sure)
        sure = at_least(CONVINCING_FIT)
    # One or two of many pairs may fit by chance, and then vouch for no others.
    return at_least(LEAST_PAGE_FIT if known or len(sure) > 2 else GOOD_FIT)


def match_lines(
    lines: Sequence[Line], texts: Sequence[str], pixels: Pixels | None = None
) -> list[Pair]:
    """Every line and every text, in order, and paired where there is reason to.

    Without the photograph, nothing is aligned. Where as many lines as texts are left between two
    pairs, they go together in order; cutting then accepts letters only from those that fit.
    """
    return _all_pairs(_sound_pairs(lines, texts, pixels), (len(lines), len(texts)))


def pair_page(
    pixels: Pixels, lines: Sequence[Line], texts: Sequence[str]
) -> tuple[Sequence[Line], list[Pair]]:
    """A page's lines and their pairs. Given no lines, it finds them, and reads them if it can."""
    if lines:
        return lines, match_lines(lines, texts, pixels)
    found = [replace(line, labelled_by="") for line in read_lines(pixels)]
    pairs = _sound_pairs(found, texts, pixels)
    if found and not pairs and not any(line.text for line in found):
        # Only the text can say which way up a script is that the reader does not know.
        turned = list(find_writing(pixels).turned_over().lines)
        if others := _sound_pairs(turned, texts, pixels):
            found, pairs = turned, others
    return found, _all_pairs(pairs, (len(found), len(texts)))


def _sound_pairs(lines: Sequence[Line], texts: Sequence[str], pixels: Pixels | None) -> _Pairs:
    if max(len(lines), len(texts)) > _MAX_LINES:
        raise InputError(f"A page may have at most {_MAX_LINES:,} lines. Give its own text only.")
    known = _known(lines, texts)
    gaps = _gaps(known, (len(lines), len(texts)))
    if pixels is None or not any(rows and columns for rows, columns in gaps):
        return known
    return _aligned(PairTrials(pixels, lines, texts), known)


def _all_pairs(found: _Pairs, shape: tuple[int, int]) -> list[Pair]:
    pairs: list[Pair] = []
    for (rows, columns), after in zip(_gaps(found, shape), [*found, None], strict=True):
        if len(rows) == len(columns):
            pairs += map(Pair, rows, columns, strict=True)
        else:
            pairs += [Pair(i, None) for i in rows] + [Pair(None, j) for j in columns]
        pairs += [Pair(*after)] if after else []
    return pairs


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
        f"Left out: {'; '.join(faults[:_NAMED])}{more}."
    )


def with_texts(lines: Sequence[Line], texts: Sequence[str], pairs: Sequence[Pair]) -> list[Line]:
    """Every line, with its text under this pairing, or with none."""
    given = [(lines[i], "" if j is None else texts[j]) for i, j in pairs if i is not None]
    return [
        line
        if text_lines(line.text) == [text]
        else replace(line, text=text, glyphs=(), labelled_by="")
        for line, text in given
    ]
