"""Cut the letters that were read, and judge how likely each is to be right."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from tdcore.arrays import Floats, Pixels
from tdcore.folios.cutting.page import cut_strips
from tdcore.folios.layout import Cut, Line
from tdcore.folios.reading.lines import PageReading, read_photograph
from tdcore.folios.reading.network import Script

# A logistic regression on the columns of `evidence`: see `tools.reader.fit_acceptance`.
_WEIGHTS = np.array([0.4, 0.0, 0.3, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0])
_BIAS = 0.0
_SURE = 0.7


def _odds(chances: Floats) -> Floats:
    return np.asarray(logit(np.clip(chances, 0.002, 0.998)))


def cut_reading(pixels: Pixels, page: PageReading) -> list[Cut]:
    """Every letter that was read, with the confidence of the alignment alone."""
    edges = [reading.edges for reading in page.readings]
    return cut_strips(pixels, page.ink, page.lines, page.strips, edges)


def evidence(page: PageReading, cuts: list[Cut]) -> Floats:
    """What the reader and the alignment say of each cut: a row for each."""
    rows = []
    whole = np.concatenate([reading.chances for reading in page.readings]).mean()
    for reading, strip in zip(page.readings, page.strips, strict=True):
        chances = np.pad(reading.chances, 1, constant_values=1)
        columns = np.broadcast_arrays(
            _odds(reading.chances),
            _odds(reading.rivals),
            np.minimum(chances[:-2], chances[2:]),
            chances.mean(),
            whole,
            reading.scripts[Script.LATIN],
            [sign.base.islower() for sign in reading.signs],
            *strip.to_page(reading.columns, np.full(len(reading.signs), len(strip.ink) / 2)),
            *strip.course.direction,
            strip.course.pitch,
        )
        rows.append(np.column_stack(columns)[np.array([s.is_letter for s in reading.signs], bool)])
    table = np.array([rows[cut.line - 1][cut.position - 1] for cut in cuts])
    seen, direction, pitch = table[:, -5:-3], table[:, -3:-1], table[:, -1]
    boxes = np.array([cut.box for cut in cuts])
    offset = ((boxes[:, :2] + boxes[:, 2:] / 2 - seen) * direction).sum(axis=1) / pitch
    _, letters = np.unique([cut.letter for cut in cuts], return_inverse=True)
    usual = np.array([np.median(offset[letters == each]) for each in range(letters.max() + 1)])
    aligned = np.array([cut.confidence for cut in cuts])
    strayed = np.minimum(np.abs(offset - usual[letters]), 1)
    return np.column_stack([table[:, :-5], _odds(aligned), aligned, strayed, strayed**2])


def read_page(pixels: Pixels) -> tuple[list[Line], list[Cut]]:
    """The lines of a bare photograph with their rough text, and its letters in reading order.

    Letters that are not sure are `doubtful`. A page that has no writing in Latin script raises
    `UnreadablePageError`.
    """
    page = read_photograph(pixels)
    cuts = cut_reading(pixels, page)
    if not cuts:
        return page.lines, []
    # The odds are shifted so that a letter that is just sure has a confidence of one half.
    confidence = expit(evidence(page, cuts) @ _WEIGHTS + _BIAS - logit(_SURE)).round(3).tolist()
    judged = [replace(cut, confidence=own) for cut, own in zip(cuts, confidence, strict=True)]
    return page.lines, judged
