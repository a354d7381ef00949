"""Align lines with their text, learning the hand's letters from those lines alone.

A first pass starts from gaps, ascenders and descenders, with guessed widths. A second starts from
the first's result, with the hand's own widths, on lines levelled by the letters found in them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.folios.alignment.appearance import Appearance, principal_components, with_ones
from tdcore.folios.alignment.chains import Chains, build_chains
from tdcore.folios.alignment.frames import BLANK, Columns, room, spread_frames
from tdcore.folios.alignment.signs import Sign
from tdcore.folios.alignment.trellis import Trellis
from tdcore.folios.lines.strips import LETTER


class _Pass(NamedTuple):
    """States, and so frames, to an average letter, and each round's weights.

    They weigh the learnt likelihood and the hints. Frames overlap, so that a full weight would
    count the same ink several times.
    """

    states: int
    rounds: tuple[tuple[float, float], ...]


_ROUGH = _Pass(5, ((0.0, 1.0), (0.2, 1.0), (0.3, 0.8), (0.35, 0.6), (0.4, 0.5)))
_FINE = _Pass(8, ((0.2, 0.4), (0.3, 0.4)))
_FINE_HALF_WIDTH = 20  # states by which the second pass may stray from its frames' even spread
_WORST_FRAME = -12.0  # a blot can cost no more than this log likelihood
_MISSING = 0.3  # the odds that a state at the end of a line lies outside its outline
_MARGIN_HINTS = 0.6 * np.eye(4, dtype=np.float32)[BLANK]


@dataclass(frozen=True)
class Alignment:
    """A line's n signs lie between these n + 1 `edges`, in columns of its strip.

    `unsure` is how widely each edge could as well lie elsewhere, in eighths of a letter.
    """

    edges: Floats
    unsure: Floats

    def columns(self, count: int) -> Floats:
        """The middles of `count` equal parts of each sign, (n, count)."""
        parts = (np.arange(count) + 0.5) / count
        return self.edges[:-1, None] + np.diff(self.edges)[:, None] * parts


def align(lines: list[list[Sign]], columns: list[Columns]) -> list[Alignment]:
    """Align lines of signs, in page order, with their strips, knowing nothing of the hand."""
    widths = {sign.form: sign.width for line in lines for sign in line}
    chains = build_chains(lines, widths, _ROUGH.states)
    frames = list(map(spread_frames, map(room, columns), chains.lengths, strict=True))
    half_width = int(np.clip(chains.lengths.max() // 7, 5 * _ROUGH.states, 12 * _ROUGH.states))
    return _learn(Trellis(chains.lengths, half_width), chains, columns, frames, None, _ROUGH)


def realign(
    lines: list[list[Sign]], columns: list[Columns], first: list[Alignment]
) -> list[Alignment]:
    """Improve on a first alignment."""
    rooms = [room(described) for described in columns]
    chains = build_chains(lines, _widths(lines, first, rooms), _FINE.states)
    frames, held = [], []
    for found, weights, counts in zip(first, rooms, chains.counts, strict=True):
        start, stop = found.edges[0] - LETTER / 4, found.edges[-1] + LETTER / 4
        places = np.arange(len(weights))
        written = np.where((places >= start - 2) & (places <= stop + 2), 1, 0.3)
        length = int(counts.sum())
        even, numbers = spread_frames(weights * written, length), np.arange(length + 1.0)
        states = np.concatenate([[0], np.cumsum(counts)])
        starts = np.interp(numbers, states, [start, *found.edges, stop])
        # Where the first pass strayed far, the frames follow it, so that a narrow band will do.
        strayed = np.interp(starts, even, numbers) - numbers
        excess = strayed - strayed.clip(-_FINE.states, _FINE.states)
        frames.append(np.interp(numbers + excess, numbers, even))
        middles = (starts[1:] + starts[:-1]) / 2
        held.append(np.clip(np.searchsorted(frames[-1], middles) - 1, 0, length - 1))
    offsets = np.repeat(np.cumsum(chains.lengths) - chains.lengths, chains.lengths)
    trellis = Trellis(chains.lengths, _FINE_HALF_WIDTH)
    return _learn(trellis, chains, columns, frames, np.concatenate(held) + offsets, _FINE)


def _widths(
    lines: list[list[Sign]], found: list[Alignment], rooms: list[Floats]
) -> dict[str, float]:
    """Each form's mean width, with the first guess counted as two more examples."""
    seen: dict[str, list[float]] = {}
    for line, alignment, weights in zip(lines, found, rooms, strict=True):
        passed = np.concatenate([[0], np.cumsum(weights)])
        widths = np.diff(np.interp(alignment.edges, np.arange(len(passed)), passed))
        widths *= sum(sign.width for sign in line) / max(widths.sum(), 1e-6)
        for sign, width in zip(line, widths.tolist(), strict=True):
            seen.setdefault(sign.form, [sign.width] * 2).append(width)
    return {form: sum(widths) / len(widths) for form, widths in seen.items()}


def _learn(
    trellis: Trellis,
    chains: Chains,
    columns: list[Columns],
    frames: list[Floats],
    held: Ints | None,
    settings: _Pass,
) -> list[Alignment]:
    """Expectation-maximisation. `held` gives the frame that each state starts out with."""
    chosen = [
        np.minimum((e[1:] + e[:-1]) / 2, len(c.cues) - 1).astype(int)
        for e, c in zip(frames, columns, strict=True)
    ]
    samples = principal_components(
        np.concatenate(list(map(Columns.in_context, columns, chosen, strict=True)))
    )
    cues = np.concatenate([line.cues[at] for line, at in zip(columns, chosen, strict=True)])
    cues[:, BLANK] -= 0.5
    cues = trellis.with_margins(cues)
    counted = trellis.with_margins(with_ones(samples))
    moves = trellis.moves(trellis.with_margins(chains.give, 1.0), _MISSING)
    appearance = Appearance(samples, chains.kind)

    totals = None if held is None else with_ones(samples[held])
    shares = None
    for weight, hint in settings.rounds:
        if shares is not None:
            totals = trellis.totals(shares, counted)[trellis.places]
        scores = trellis.products(cues, trellis.with_margins(hint * chains.hints, _MARGIN_HINTS))
        if totals is not None:
            left, right = map(trellis.with_margins, appearance.factors(totals))
            ratios = trellis.products(left, weight * right)
            scores += np.maximum(ratios, weight * _WORST_FRAME, out=ratios)
        shares = trellis.shares(scores, moves)

    assert shares is not None
    found = []
    for line, (counts, edges) in enumerate(zip(chains.counts, frames, strict=True)):
        before, unsure = trellis.crossings(shares, line, np.cumsum(counts)[:-1])
        columns_before = np.interp(before, np.arange(len(edges)), edges)
        found.append(Alignment(np.maximum.accumulate(columns_before), unsure * 8 / settings.states))
    return found
