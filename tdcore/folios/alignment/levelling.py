"""Level lines by their letters: each should stand at the height where its fellows do."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from tdcore.arrays import Floats
from tdcore.folios.alignment.aligning import Alignment
from tdcore.folios.alignment.signs import Sign, form_numbers
from tdcore.folios.lines.strips import CORE, Strip

_PARTS = 6
_REACH = 4  # rows that a letter may be out
_TOP, _BOTTOM = CORE.start - 4, CORE.stop + 4


def line_drops(
    strips: list[Strip], lines: list[list[Sign]], found: list[Alignment]
) -> list[Floats]:
    """For each column of each strip, how many rows too low its writing lies."""
    patches = []
    for strip, alignment in zip(strips, found, strict=True):
        ink = cv2.GaussianBlur(strip.ink, (5, 3), 0)
        columns = np.minimum(alignment.columns(_PARTS).astype(int), ink.shape[1] - 1)
        patches.append(ink.T[columns])
    letters = np.concatenate(patches)
    forms = form_numbers(lines)
    sums = np.zeros((forms.max() + 1, *letters.shape[1:]), np.float32)
    for form in range(len(sums)):
        sums[form] = letters[forms == form].sum(axis=0)
    others = np.bincount(forms)[forms] - 1
    fellows = ((sums[forms] - letters) / np.maximum(others, 1)[:, None, None]).astype(np.float32)
    fellows = fellows[:, :, _TOP:_BOTTOM] - fellows[:, :, _TOP:_BOTTOM].mean(
        axis=(1, 2), keepdims=True
    )

    shifts = np.arange(-_REACH, _REACH + 1)
    match = np.column_stack(
        [np.einsum("npr,npr->n", fellows, letters[:, :, _TOP + s : _BOTTOM + s]) for s in shifts]
    )
    is_letter = np.array([sign.is_letter for line in lines for sign in line])
    match *= (is_letter * others / (others + 2))[:, None]

    drops = []
    ends = np.cumsum([len(line) for line in lines])[:-1]
    for strip, alignment, own in zip(strips, found, np.split(match, ends), strict=True):
        votes = gaussian_filter1d(own, 1.5, axis=0, mode="constant")
        odds = np.exp(4 * (votes - votes.max(axis=1, keepdims=True)) - 0.3 * shifts**2)
        drop = gaussian_filter1d(odds @ shifts / odds.sum(axis=1), 1.0, mode="nearest")
        drops.append(np.interp(np.arange(strip.ink.shape[1]), alignment.columns(1)[:, 0], drop))
    return drops
