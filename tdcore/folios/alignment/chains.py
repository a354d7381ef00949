"""The chain of states that a page's text spells out, and what is expected of each beforehand."""

from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.folios.alignment.frames import BLANK, HIGH, LOW, THIN
from tdcore.folios.alignment.signs import Sign

EDGE = 2
"""States of bare ground at each end of a line."""


@dataclass(frozen=True)
class Chains:
    """The states of all lines, end to end. Each line is given a space at either end.

    `lengths` counts the states of each line, and `counts` those of each sign of each line.
    A state shares its `kind` with the same part of every sign of the same form. Its `hints` weigh
    the cues of a frame. Its `give` is the odds that it takes two frames, or none, in place of one.
    """

    lengths: Ints
    counts: list[Ints]
    kind: Ints
    hints: Floats
    give: Floats


def build_chains(lines: list[list[Sign]], widths: dict[str, float], states: int) -> Chains:
    """Chain up lines. `widths` gives each form's width, in letters of so many `states`."""
    signs = [sign for line in lines for sign in (Sign(" "), *line, Sign(" "))]
    sizes = {form: max(2, round(states * width)) for form, width in widths.items()}
    firsts = dict(zip(sizes, np.cumsum([0, *sizes.values()]).tolist(), strict=False))
    counts = np.array([sizes.get(sign.form, EDGE) for sign in signs])
    ends = np.cumsum([len(line) + 2 for line in lines])
    heads = np.concatenate([[0], ends[:-1]])
    counts[heads] = counts[ends - 1] = EDGE
    sign = np.repeat(np.arange(len(signs)), counts)
    part = np.arange(len(sign)) - (np.cumsum(counts) - counts)[sign]
    kind = np.array([firsts.get(s.form, 0) for s in signs])[sign] + part

    traits = np.array([(s.base == " ", s.is_letter, s.rises, s.falls) for s in signs])[sign]
    is_space, is_letter = traits[:, 0] > 0, traits[:, 1] > 0
    at_edge = (part == 0) | (part == counts[sign] - 1)
    hints = np.zeros((len(sign), 4), np.float32)
    hints[:, BLANK] = np.where(is_space, 1, np.where(is_letter & ~at_edge, -1, 0))
    hints[:, THIN] = at_edge & is_letter
    hints[:, HIGH] = 0.7 * traits[:, 2]
    hints[:, LOW] = 0.7 * traits[:, 3]
    give = np.where(is_letter, 0.16, 0.9)
    return Chains(np.add.reduceat(counts, heads), np.split(counts, ends[:-1]), kind, hints, give)
