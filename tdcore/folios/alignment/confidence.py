"""How likely each cut is to hold its letter, whole and alone."""

import numpy as np
from scipy.special import expit, logsumexp

from tdcore.arrays import Floats
from tdcore.folios.alignment.aligning import Alignment
from tdcore.folios.alignment.appearance import Appearance, principal_components, with_ones
from tdcore.folios.alignment.frames import BLANK, Columns
from tdcore.folios.alignment.signs import Sign, form_numbers
from tdcore.folios.lines.strips import LETTER

_PARTS = 4

# A logistic regression on the columns of `evidence`, fitted on real pages whose text was spoilt on
# purpose: letters changed, words added and dropped, lines and whole pages exchanged.
_WEIGHTS = np.array([0.4, 0.5, 1.1, 0.9, 1.9, -4.6, -6.6, -2.6, -0.4])
_BIAS = -0.9


def evidence(lines: list[list[Sign]], columns: list[Columns], found: list[Alignment]) -> Floats:
    """What speaks for and against each sign's cut: a row for each sign of the lines, end to end."""
    looks, blank = [], []
    for described, alignment in zip(columns, found, strict=True):
        at = np.minimum(alignment.columns(_PARTS).astype(int), len(described.strokes) - 1)
        looks.append(described.strokes[at].reshape(len(at), -1))
        blank.append(described.cues[at, BLANK].mean(axis=1))
    forms = form_numbers(lines)
    samples = principal_components(np.concatenate(looks))
    left, right = Appearance(samples, forms).factors(with_ones(samples))
    own = np.einsum("nk,nk->n", left, right)
    rivals = left @ right[np.unique(forms, return_index=True)[1]].T
    rivals[np.arange(len(forms)), forms] = 0  # stands for a form that the page does not have
    fellows = np.bincount(forms)[forms] - 1
    known = fellows / (fellows + 3)
    lead = np.arcsinh((own - logsumexp(rivals, axis=1)) / 3) * known
    likeness = np.arcsinh(own / 3)

    widths = np.log(np.concatenate([np.diff(alignment.edges) for alignment in found]) + 1)
    guess = np.log([LETTER * sign.width + 1 for line in lines for sign in line])
    usual = (np.bincount(forms, widths)[forms] - widths + guess) / (fellows + 1)
    unsure = np.concatenate([alignment.unsure[1:] + alignment.unsure[:-1] for alignment in found])
    by_line = np.split(likeness, np.cumsum([len(line) for line in lines])[:-1])
    beside = [np.convolve(values, [1, 2, 0, 2, 1])[2:-2] / 6 for values in by_line]
    line = np.repeat(np.arange(len(lines)), list(map(len, lines)))
    return np.column_stack(
        [
            lead,
            likeness,
            known,
            np.concatenate(beside),
            (np.bincount(line, likeness) / np.bincount(line))[line],
            np.maximum(widths - usual, 0),
            np.maximum(usual - widths, 0),
            np.log1p(unsure),
            np.maximum(np.concatenate(blank) - 0.5, 0),
        ]
    )


def confidences(
    lines: list[list[Sign]], columns: list[Columns], found: list[Alignment]
) -> list[Floats]:
    """From 0 to 1, for each sign of each line."""
    chances = expit(evidence(lines, columns, found) @ _WEIGHTS + _BIAS)
    return np.split(chances, np.cumsum([len(line) for line in lines])[:-1])
