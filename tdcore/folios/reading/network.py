"""Run the reader's network on strips, and turn its frames into signs."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
from scipy.special import softmax

from tdcore.arrays import Floats
from tdcore.folios.alignment.signs import Sign
from tdcore.folios.lines.strips import LETTER
from tdcore.folios.networks import run_network
from tdcore.folios.reading.alphabet import ALPHABET, MARKS

FIRST_ROW, LAST_ROW = 3, 46
"""The rows of a strip that are read."""
INPUT_ROWS = 32
SHRINK = 0.75
"""The network's columns to one of the strip's."""
STRIDE = 4
"""The network's columns to a frame of its output."""
_GAP = 4  # empty frames between lines that are read together
_TOGETHER = 1500  # frames; more would not stay in the processor's cache


class Script(IntEnum):
    """What a frame looks like. These outputs follow those for the alphabet."""

    LATIN = 0
    UPSIDE_DOWN = 1
    OTHER = 2


@dataclass(frozen=True, eq=False)
class Reading:
    """The n signs read on a strip, and the column of the strip at the middle of each.

    `chances` is each sign's probability, and `rivals` that of other signs at the same place.
    `scripts` is the line's mean probability for each `Script`.
    """

    signs: list[Sign]
    columns: Floats
    chances: Floats
    rivals: Floats
    scripts: Floats

    @property
    def text(self) -> str:
        """The signs as a line of text."""
        return "".join(sign.base + sign.marks for sign in self.signs)

    @property
    def edges(self) -> Floats:
        """The n + 1 columns between which the signs probably lie."""
        if not self.signs:
            return np.zeros(1)
        halves = np.array([sign.width for sign in self.signs]) * LETTER / 2
        shares = halves[:-1] / (halves[:-1] + halves[1:])
        inner = self.columns[:-1] + shares * np.diff(self.columns)
        return np.r_[max(self.columns[0] - halves[0], 0), inner, self.columns[-1] + halves[-1]]


def network_input(ink: Floats) -> Floats:
    """A strip as the network takes it, with a whole number of frames."""
    width = max(1, round(ink.shape[1] * SHRINK / STRIDE)) * STRIDE
    return np.asarray(cv2.resize(ink[FIRST_ROW:LAST_ROW], (width, INPUT_ROWS)), np.float32)


def decode(logits: Floats, width: int) -> Reading:
    """The likeliest sign of each frame, with repeats merged, on a strip `width` columns wide."""
    chances = softmax(logits[: -len(Script)], axis=0)
    best = chances.argmax(axis=0)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    stops = np.r_[starts[1:], len(best)]
    signs: list[Sign] = []
    kept = []
    for run, label in enumerate(best[starts].tolist()):
        character = ALPHABET[label - 1] if label else ""
        after_sign = bool(signs) and signs[-1].base != " "
        if character and character in MARKS:
            if after_sign:
                signs[-1] = Sign(signs[-1].base, signs[-1].marks + character)
        elif character and (character != " " or after_sign):
            signs.append(Sign(character))
            kept.append(run)
    if signs and signs[-1].base == " ":
        del signs[-1], kept[-1]

    # A sign's probability is often shared between neighbouring frames.
    labels, frames = best[starts[kept]], np.arange(len(best))
    first, last = np.maximum(starts[kept] - 1, 0), np.minimum(stops[kept] + 1, len(best))
    near = (frames >= first[:, None]) & (frames < last[:, None])
    own = chances[labels] * near
    middles = own @ (frames + 0.5) / own.sum(axis=1)
    others = np.where(best > 0, 1 - chances[0] - chances.max(axis=0), 1 - chances[0])
    rivals = near @ others - (own * (best != labels[:, None])).sum(axis=1)
    scripts = softmax(logits[-len(Script) :], axis=0).mean(axis=1)
    # The network names a wide sign early, before it has reached the middle.
    early = 0.4 * LETTER * np.maximum(np.array([sign.width for sign in signs]) - 0.7, 0)
    columns = np.maximum.accumulate(np.minimum(middles * width / len(best) + early, width))
    return Reading(signs, columns, own.max(axis=1), rivals.clip(0), scripts)


def read_strips(inks: Sequence[Floats]) -> list[Reading]:
    """Read each strip's ink. The forms of s and r are not yet told apart."""
    images = [np.pad(network_input(ink), ((0, 0), (0, _GAP * STRIDE))) for ink in inks]
    frames = np.array([image.shape[1] // STRIDE for image in images], int)
    batches = np.cumsum(frames) // _TOGETHER
    readings = []
    for batch in np.unique(batches):
        chosen = np.flatnonzero(batches == batch).tolist()
        logits = run_network("reader", np.hstack([images[index] for index in chosen])[None])[:, 0]
        parts = np.split(logits, np.cumsum(frames[chosen])[:-1], axis=1)
        for index, part in zip(chosen, parts, strict=True):
            readings.append(decode(part[:, :-_GAP], inks[index].shape[1]))
    return readings
