"""Forward-backward for many left-to-right chains at once, in a band about the diagonal.

Each chain has as many states as frames. From one frame to the next the path stays in its state,
moves on one, or skips one. Frames and states are numbered through all the chains, with a margin of
states before and after each. Cell (t, j) of a banded array is frame t in state t + j - half_width.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from tdcore.arrays import Floats, Ints

_BLOCK = 32
_TINY = 1e-120  # keeps every path possible, and the arithmetic clear of slow subnormal numbers


class Moves(NamedTuple):
    """The odds of staying and of skipping in each cell, and of each first and last cell of a path.

    Rows are laid end to end with an impossible cell between, so that a step is a flat shift.
    """

    stays: Floats
    skips: Floats
    first: Floats
    last: Floats


@dataclass(frozen=True)
class Trellis:
    """Chains of these `lengths`, whose paths keep within `half_width` states of the diagonal."""

    lengths: Ints
    half_width: int

    @property
    def width(self) -> int:
        """Cells in a row of the band."""
        return 2 * self.half_width + 1

    @cached_property
    def starts(self) -> Ints:
        """The number of each chain's first frame, and of its first state."""
        return np.cumsum(self.lengths + self.half_width) - self.lengths

    @cached_property
    def size(self) -> int:
        """Frames in all, margins included."""
        return -(-int(self.starts[-1] + self.lengths[-1] + self.half_width) // _BLOCK) * _BLOCK

    @cached_property
    def places(self) -> Ints:
        """The numbers of the frames, or states, that belong to chains."""
        before = np.cumsum(self.lengths) - self.lengths
        return np.arange(self.lengths.sum()) + np.repeat(self.starts - before, self.lengths)

    @cached_property
    def _by_time(self) -> tuple[Ints, list[int]]:
        """Frames sorted by their time in their chain, longest chain first, and a count a time."""
        order = np.argsort(-self.lengths, kind="stable")
        times = np.arange(self.lengths.max())[:, None]
        running = times < self.lengths[order]
        return (self.starts[order] + times)[running], running.sum(axis=1).tolist()

    def with_margins(self, values: Floats, margin: float | Floats = 0.0) -> Floats:
        """Lay out values that are given for the chains' frames, or states, end to end."""
        laid = np.full((self.size, *values.shape[1:]), margin, values.dtype)
        laid[self.places] = values
        return laid

    def crossings(self, shares: Floats, chain: int, states: Ints) -> tuple[Floats, Floats]:
        """How many of a chain's frames come before each of its `states`, and how unsure that is."""
        start, length = self.starts[chain], self.lengths[chain]
        up_to = np.cumsum(shares[start : start + length], axis=1)
        offsets = np.arange(-self.half_width, self.half_width)
        frames = states[:, None] + offsets
        before = up_to[np.clip(frames, 0, length - 1), self.half_width - offsets - 1].clip(0, 1)
        before = np.where(frames < 0, 1, np.where(frames >= length, 0, before))
        return states - self.half_width + before.sum(axis=1), (before * (1 - before)).sum(axis=1)

    def _diagonals(self, blocks: Floats) -> Floats:
        outer, row, cell = blocks.strides
        return as_strided(blocks, (len(blocks), _BLOCK, self.width), (outer, row + cell, cell))

    def _windows(self, values: Floats) -> Floats:
        padded = np.pad(values, ((self.half_width, self.half_width), (0, 0)))
        return sliding_window_view(padded, _BLOCK + self.width - 1, axis=0)[::_BLOCK]

    def products(self, frames: Floats, states: Floats) -> Floats:
        """The banded dot products of (size, d) frames with (size, d) states."""
        blocks = frames.reshape(-1, _BLOCK, frames.shape[1]) @ self._windows(states)
        return self._diagonals(blocks).reshape(self.size, self.width)

    def totals(self, shares: Floats, frames: Floats) -> Floats:
        """For each state, the sum of (size, d) frames weighted by their banded shares in it."""
        padded = np.pad(shares, ((self.half_width, self.half_width), (0, 0)))
        row, cell = padded.strides
        # Cell (s, k) of this view is state s at frame s + k - half_width.
        by_state = as_strided(padded[:, -1:], shares.shape, (row, row - cell))
        blocks = np.zeros((self.size // _BLOCK, _BLOCK, _BLOCK + self.width - 1), np.float32)
        self._diagonals(blocks)[:] = by_state.reshape(-1, _BLOCK, self.width)
        return (blocks @ self._windows(frames).transpose(0, 2, 1)).reshape(self.size, -1)

    def moves(self, give: Floats, missing: float) -> Moves:
        """The odds of each step, for `shares`.

        `give` is the odds, against moving on one, of staying in each state, and also of skipping
        it. A path may begin and end in the margins, and pays the factor `missing` for each state
        that it leaves out at either end of its chain.
        """
        rows, width = self._by_time[0], self.width + 1
        stays, skips = (
            sliding_window_view(np.pad(odds, (self.half_width, self.half_width + 1)), width)[
                rows
            ].ravel()
            for odds in (give, np.roll(give, -1))
        )
        offsets = np.arange(width) - self.half_width
        first, last = missing ** np.maximum(offsets, 0), missing ** np.maximum(-offsets, 0)
        return Moves(stays, skips, first, last)

    def shares(self, scores: Floats, moves: Moves) -> Floats:
        """The banded probability of each state at each frame, from banded log likelihoods."""
        rows, counts = self._by_time
        likely = scores[rows]
        likely -= likely.max(axis=1, keepdims=True)
        emit = np.zeros((len(rows), self.width + 1))
        emit[:, :-1] = np.exp(np.maximum(likely, -30, out=likely), out=likely)
        joint = _forward_backward(emit.ravel(), moves, counts).reshape(emit.shape)
        joint *= 1 / (joint @ np.ones(self.width + 1))[:, None]
        shares = np.zeros((self.size, self.width), np.float32)
        shares[rows] = np.maximum(joint, 1e-12, out=joint)[:, :-1]
        return shares


def _forward_backward(emit: Floats, moves: Moves, counts: list[int]) -> Floats:
    """Forward times backward, up to a factor for each row. `counts` gives the rows at each time."""
    stays, skips, first, last = moves
    width = len(first)
    sizes = [count * width for count in counts]
    starts = np.cumsum([0, *sizes]).tolist()
    ones, floor = np.ones(width), np.tile([*[_TINY] * (width - 1), 0], counts[0])

    def rescale(cells: Floats) -> None:
        cells *= (1 / (cells.reshape(-1, width) @ ones)).repeat(width)
        cells += floor[: len(cells)]

    forward = np.empty_like(emit)
    forward[: sizes[0]] = np.tile(first, counts[0]) * emit[: sizes[0]]
    for time in range(1, len(counts)):
        was, now, size = starts[time - 1], starts[time], sizes[time]
        before, cells = forward[was : was + size], forward[now : now + size]
        np.multiply(before[1:], stays[was + 1 : was + size], cells[:-1])
        cells[-1] = 0
        cells += before
        cells[1:] += before[:-1] * skips[was : was + size - 1]
        cells *= emit[now : now + size]
        if time % 4 == 0:
            rescale(cells)

    backward = np.tile(last, counts[0])
    for time in range(len(counts) - 1, 0, -1):
        was, now, size = starts[time - 1], starts[time], sizes[time]
        cells = backward[:size]
        forward[now : now + size] *= cells
        cells *= emit[now : now + size]
        staying = cells[:-1] * stays[was + 1 : was + size]
        cells[:-1] += cells[1:] * skips[was : was + size - 1]
        cells[1:] += staying
        if time % 4 == 0:
            rescale(cells)
    forward[: sizes[0]] *= backward
    return forward
