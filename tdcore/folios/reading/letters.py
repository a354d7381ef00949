"""Cut the letters that were read, and judge how likely each is to be right."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy.special import expit, logit

from tdcore.arrays import Floats, Pixels
from tdcore.folios.cutting.page import cut_strips
from tdcore.folios.layout import DOUBTFUL_BELOW, Cut, Line
from tdcore.folios.lines.strips import ROWS, Strip
from tdcore.folios.reading.lines import PageReading, UnreadablePageError, read_photograph
from tdcore.folios.reading.network import Reading, Script

# A logistic regression on the columns of `evidence`: see `tools.reader.fit_acceptance`.
_WEIGHTS = np.array([0.78, -0.03, 0.02, -1.88, -0.64, -0.3, 0.02, -0.15, 0.53, -2.07, 0.25, -2.39])
_BIAS = 2.84
_SURE = 0.80


def _odds(chances: Floats) -> Floats:
    return np.asarray(logit(np.clip(chances, 0.002, 0.998)))


def cut_reading(pixels: Pixels, page: PageReading) -> list[Cut]:
    """Every letter that was read, with the confidence of the alignment alone."""
    edges = [reading.edges for reading in page.readings]
    return cut_strips(pixels, page.ink, page.lines, page.strips, edges)


def _read_evidence(reading: Reading) -> Floats:
    """A row for each sign: its probability, its rivals', its neighbours', its line's, its kind."""
    chances = np.pad(reading.chances, 1, constant_values=1)
    bases = np.array([sign.base for sign in reading.signs], str)
    columns = np.broadcast_arrays(
        _odds(reading.chances),
        _odds(reading.rivals),
        np.minimum(chances[:-2], chances[2:]),
        chances.mean(),
        np.strings.islower(bases),
        *(np.isin(bases, list(group)) for group in ("i", "mnu", "ct")),
    )
    return np.column_stack(columns)


def _strayed(cuts: list[Cut], columns: Floats, strip: Strip) -> Floats:
    """How far the middle of each cut is from the column where it was read, in letters."""
    boxes = np.array([cut.box for cut in cuts])
    read = np.column_stack(strip.to_page(columns, np.full_like(columns, ROWS / 2)))
    along = (boxes[:, :2] + boxes[:, 2:] / 2 - read) @ strip.course.direction
    return np.asarray(np.minimum(np.abs(along) / strip.course.pitch, 1))


def evidence(page: PageReading, cuts: list[Cut]) -> Floats:
    """What the reader and the alignment say of each cut, in reading order: a row for each."""
    rows = []
    for number, group in groupby(cuts, lambda cut: cut.line):
        own, reading = list(group), page.readings[number - 1]
        letters = np.flatnonzero([sign.is_letter for sign in reading.signs])
        signs = letters[[cut.position - 1 for cut in own]]
        aligned = np.array([cut.confidence for cut in own])
        strayed = _strayed(own, reading.columns[signs], page.strips[number - 1])
        read = _read_evidence(reading)[signs]
        rows.append(np.column_stack([read, _odds(aligned), aligned, strayed, strayed**2]))
    return np.vstack(rows)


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
    chances = expit(evidence(page, cuts) @ _WEIGHTS + _BIAS - logit(_SURE))
    # A line in another script may stand on a Latin page.
    latin = np.array([page.readings[cut.line - 1].scripts[Script.LATIN] for cut in cuts])
    confidence = np.where(latin < DOUBTFUL_BELOW, latin * chances, chances).round(3).tolist()
    judged = [replace(cut, confidence=own) for cut, own in zip(cuts, confidence, strict=True)]
    return page.lines, judged


def no_surer_than_read(pixels: Pixels, lines: Sequence[Line], cuts: list[Cut]) -> list[Cut]:
    """Cuts that were aligned afresh, where lines still hold the rough reading.

    Alignment trusts its text, and so would accept misread letters that the reader had doubted.
    """
    rough = {n for n, line in enumerate(lines, 1) if line.labelled_by and not line.glyphs}
    if not any(cut.line in rough for cut in cuts):
        return cuts
    chances = {}
    with suppress(UnreadablePageError):
        read, found = read_page(pixels)
        chances = {(read[cut.line - 1].text, cut.position): cut.confidence for cut in found}

    def checked(cut: Cut) -> Cut:
        chance = chances.get((lines[cut.line - 1].text, cut.position), 0.0)
        return replace(cut, confidence=min(cut.confidence, chance))

    return [checked(cut) if cut.line in rough else cut for cut in cuts]
