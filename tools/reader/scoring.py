"""Score what is found on a bare photograph against the page's transcription."""

from collections.abc import Sequence

import cv2
import numpy as np

from tdcore.arrays import Bools, Floats, Pixels
from tdcore.folios.cutting.page import cut_page
from tdcore.folios.layout import Cut, Line
from tdcore.folios.reading import fold
from tdcore.imaging.decode import decode_image
from tools.manuscripts import TranscribedPage
from tools.reader.truth import Truth, read_truth


def true_page(page: TranscribedPage) -> tuple[Pixels, Truth, list[Cut]] | None:
    """A photograph, its truth, and the letters that are cut with its true text, doubtful or not."""
    pixels = decode_image(page.image)
    truth = read_truth(page.alto.read_bytes(), pixels.shape[1], pixels.shape[0])
    if truth is None or sum(len(line.text) for line in truth.lines) < 100:
        return None
    return pixels, truth, cut_page(pixels, truth.lines)[0]


def _centres(cuts: Sequence[Cut]) -> Floats:
    boxes = np.reshape([cut.box for cut in cuts], (-1, 4))
    return boxes[:, :2] + boxes[:, 2:] / 2


def matches(cuts: Sequence[Cut], true: Sequence[Cut]) -> Bools:
    """Whether each cut's centre lies in each true box, and has its letter: (cuts, true)."""
    sizes = np.reshape([cut.box[2:] for cut in true], (-1, 2))
    read, right = (np.array([fold(cut.letter).lower() for cut in c]) for c in (cuts, true))
    same = read[:, None] == right if len(read) else np.zeros((0, len(right)), bool)
    i, j = np.nonzero(same)
    same[i, j] = (np.abs(_centres(cuts)[i] - _centres(true)[j]) <= sizes[j] / 2).all(axis=1)
    return same


def within(points: Floats, outlines: Sequence[Floats]) -> Bools:
    """Which of (n, 2) points lie inside any of these outlines."""
    inside = np.zeros(len(points), bool)
    for outline in outlines:
        near = ((points >= outline.min(axis=0)) & (points <= outline.max(axis=0))).all(axis=1)
        contour = outline.astype(np.float32)
        for index in np.flatnonzero(near & ~inside):
            inside[index] = cv2.pointPolygonTest(contour, points[index].tolist(), False) >= 0
    return inside


def transcribed(cuts: Sequence[Cut], truth: Truth) -> Bools:
    """Which cuts can be scored: those on a transcribed line, or in a picture."""
    outlines = [np.array(line.polygon) for line in truth.lines if line.text and line.polygon]
    return within(_centres(cuts), outlines + truth.pictures)


def points_along(line: Line, count: int = 20) -> Floats:
    """Points evenly spaced along a baseline, (count, 2)."""
    points = np.array(line.baseline)
    passed = np.r_[0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
    at = (np.arange(count) + 0.5) / count * passed[-1]
    return np.column_stack([np.interp(at, passed, axis) for axis in points.T])
