"""Describe a strip column by column, and choose the columns that are aligned with its text."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from tdcore.arrays import Floats, Ints
from tdcore.folios.lines.strips import BAND, CORE, LETTER, ROWS
from tdcore.imaging.strokes import stroke_planes

_NEAR = slice(CORE.start - BAND, CORE.stop + BAND)
_LEVELS = np.array([-13.5, -9.0, -5.2, -1.8, 1.8, 5.2, 9.0, 13.5])  # rows from the middle
_LEVEL_WEIGHTS = np.array([0.5, 0.8, 1, 1, 1, 1, 0.8, 0.5])  # far rows hold other lines' strokes
_CONTEXT = np.array([-4, 0, 4])

BLANK, THIN, HIGH, LOW = range(4)
"""The cues of a column: no ink, less ink than its neighbours, an ascender, a descender."""


def _pooling() -> Floats:
    rows = np.arange(ROWS)[_NEAR] + 0.5 - ROWS / 2
    weights = np.exp(-0.5 * ((rows - _LEVELS[:, None]) / 1.9) ** 2)
    return (weights * (_LEVEL_WEIGHTS**2 / weights.sum(axis=1))[:, None]).astype(np.float32)


_POOLING = _pooling()


@dataclass(frozen=True)
class Columns:
    """For each column of a strip: its stroke directions (n, d) and its cues (n, 4)."""

    strokes: Floats
    cues: Floats

    def in_context(self, chosen: Ints) -> Floats:
        """The strokes of these columns, with those a quarter of a letter to either side."""
        around = np.clip(chosen[:, None] + _CONTEXT, 0, len(self.strokes) - 1)
        return self.strokes[around].reshape(len(chosen), -1)


def _cues(ink: Floats) -> Floats:
    core = ink[CORE.start + 1 : CORE.stop - 1]
    darkest = maximum_filter1d(core.max(axis=0), 3)
    nearby = np.maximum(maximum_filter1d(darkest, 3 * LETTER), 0.5)  # rubrics are paler
    mass = core.mean(axis=0)
    high = ink[CORE.start - 5 : CORE.start - 2].mean(axis=0)
    low = ink[CORE.stop + 2 : CORE.stop + 5].mean(axis=0)
    cues = np.empty((ink.shape[1], 4), np.float32)
    cues[:, BLANK] = np.clip((0.6 - darkest / nearby) / 0.35, 0, 1)
    cues[:, THIN] = np.clip(3 * (gaussian_filter1d(mass, 4) - mass), -1, 1)
    for cue, values in ((HIGH, high), (LOW, low)):
        cues[:, cue] = np.clip(1.5 * maximum_filter1d(values, LETTER // 2) / nearby, 0, 1)
    return cues


def describe(ink: Floats) -> Columns:
    """Describe each column of a strip's ink."""
    smooth = np.asarray(cv2.GaussianBlur(ink[_NEAR], (3, 3), 0.6), ink.dtype)
    pooled = np.matmul(_POOLING, stroke_planes(smooth, 3, 0.5 * smooth)).reshape(-1, ink.shape[1])
    strokes = cv2.GaussianBlur(pooled, (7, 1), sigmaX=1.2)
    return Columns(np.sqrt(np.maximum(strokes, 0) + np.float32(0.004)).T.copy(), _cues(ink))


def room(columns: Columns) -> Floats:
    """How much each column counts towards the line's length. Wide gaps count for little."""
    blank = columns.cues[:, BLANK] > 0.5
    deep = minimum_filter1d(blank, LETTER * 3 // 4 + 1, mode="constant", cval=1)
    return np.where(deep, 0.1, 1.0)


def spread_frames(weights: Floats, count: int) -> Floats:
    """The `count` + 1 edges, in columns, of frames that hold equal shares of the weights."""
    total = np.concatenate([[0], np.cumsum(weights)])
    return np.interp(np.linspace(0, total[-1], count + 1), total, np.arange(len(total)))
