"""How likely each cut is to hold its letter, whole and alone."""

import numpy as np
from scipy.special import expit, logsumexp

from tdcore.arrays import Floats
from tdcore.folios.alignment.aligning import Alignment
from tdcore.folios.alignment.appearance import Appearance, principal_components, with_ones
from tdcore.folios.alignment.frames import BLANK, HIGH, LOW, Columns
from tdcore.folios.alignment.signs import Sign, form_numbers
from tdcore.folios.lines.strips import LETTER

_PARTS = 4

_FEW = 100  # signs at which a page is half way to teaching its own letters

# A logistic regression on the columns of `evidence`, from `tools/fit_confidence.py`.
_WEIGHTS = np.array(
    [1.6, -0.2, -0.6, 0.2, 2.2, -2.1, -3.6, -3.6, -4.2, 11.5, -5.5, -4.6, -20.5, 6.0, 14.8]
)
_BIAS = 1.8


def _agreement(signs: list[Sign], cues: Floats) -> tuple[float, float]:
    """How well a line's spaces fall on gaps, and its tall and long letters on such strokes.

    `cues` is (signs, parts, 4). Either is 0 for a script that has no such things.
    """
    spaces = np.array([sign.base == " " for sign in signs])
    gaps = (cues[spaces, :, BLANK].max(axis=1) - 0.5).sum() / (spaces.sum() + 2)
    expected = np.array([(sign.rises, sign.falls) for sign in signs], float)
    seen = cues[:, :, [HIGH, LOW]].mean(axis=1)
    return float(gaps), float(((expected - expected.mean(axis=0)) * seen).sum() / (len(signs) + 5))


def evidence(lines: list[list[Sign]], columns: list[Columns], found: list[Alignment]) -> Floats:
    """What speaks for and against each sign's cut: a row for each sign of the lines, end to end.

    A few letters can be made to resemble each other under any text. The fewer there are, the more
    the gaps, ascenders and widths of the line must speak for it.
    """
    looks, cues = [], []
    for described, alignment in zip(columns, found, strict=True):
        at = np.minimum(alignment.columns(_PARTS).astype(int), len(described.strokes) - 1)
        looks.append(described.strokes[at].reshape(len(at), -1))
        cues.append(described.cues[at])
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
    shapes = np.array(list(map(_agreement, lines, cues, strict=True)))[line]
    of_line = [
        (np.bincount(line, values) / np.bincount(line))[line]
        for values in (likeness, np.abs(widths - guess), np.log1p(unsure))
    ]
    scarce = _FEW / (_FEW + len(forms))
    return np.column_stack(
        [
            *(lead, likeness, known, np.concatenate(beside), of_line[0]),
            np.maximum(widths - usual, 0),
            np.maximum(usual - widths, 0),
            np.log1p(unsure),
            np.maximum(np.concatenate(cues)[:, :, BLANK].mean(axis=1) - 0.5, 0),
            scarce * np.column_stack([np.ones(len(forms)), *of_line, shapes]),
        ]
    )


def confidence(rows: Floats) -> Floats:
    """From 0 to 1, for each row of `evidence`."""
    return np.asarray(expit(rows @ _WEIGHTS + _BIAS))
