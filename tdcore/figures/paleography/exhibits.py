"""The strokes behind an answer, beside the models and real letters that they were set against."""

import numpy as np

from tdcore.analysis.paleography.dating import DateAnswer
from tdcore.analysis.paleography.evidence import Evidence
from tdcore.analysis.paleography.trust import Answer
from tdcore.arrays import Floats, Ints, Pixels
from tdcore.figures.paleography.captions import signed
from tdcore.figures.paleography.plates import CELL, Cell, Plate, Tile, crop_tile, lay_out
from tdcore.figures.pictures import ink_picture, signed_picture

_EXHIBITS = 6
_CROPS_ACROSS = 4


def marked_picture(image: Floats, marks: Floats, size: int = CELL) -> Pixels:
    """A letter in grey, its strokes tinted red where `marks` is positive and blue where not."""
    strength = marks / max(float(np.abs(marks).max()), 1e-9)
    tint = signed_picture(1.4 * strength * (0.2 + 0.8 * image), size, limit=1).astype(float)
    grey = ink_picture(0.5 * image * (1 - np.abs(strength)), size)
    return (tint * grey / 255).round().astype(np.uint8)


def _pull(answer: Answer, contribution: float, more_digits: int = 0) -> str:
    if isinstance(answer, DateAnswer):
        return f"{signed(contribution, 1 + more_digits)} years"
    return signed(contribution, 2 + more_digits + answer.attributor.uses_library)


def crops_plate(answer: Answer, places: Ints) -> Plate:
    """These crops of the query: each with its marked strokes, its pull and its nearest example."""
    evidence = answer.evidence
    assert evidence is not None
    query, cells = evidence.query.corpus, []
    for exhibit in (evidence.exhibit(place, 1) for place in places):
        marked = marked_picture(query.images[exhibit.row], exhibit.marks)
        tiles = [
            crop_tile(query, exhibit.row, named=True),
            Tile(marked, caption=_pull(answer, exhibit.contribution, 1)),
            *(crop_tile(evidence.reference.corpus, row, named=True) for row in exhibit.nearest),
        ]
        cells.append(Cell(tiles, width=3 * CELL + 30))
    across = min(_CROPS_ACROSS, len(cells))
    cells += [Cell([])] * (-len(cells) % across)
    rows = [cells[first : first + across] for first in range(0, len(cells), across)]
    return lay_out(
        rows, ["crop, strokes, nearest example"] * across, [("", "")] * len(rows), 4, 1340
    )


def strokes_plate(answer: Answer) -> Plate:
    """The deciding letters: a crop, its marked strokes, the model, examples and a rival."""
    evidence = answer.evidence
    assert evidence is not None
    letters, totals = evidence.deciding_letters(_EXHIBITS), evidence.by_letter.set_index("letter")
    pulls = [totals.loc[letter, "contribution"] for letter in letters]
    words = [_pull(answer, pull) for pull in pulls]
    columns = [
        "the query",
        "deciding strokes",
        evidence.model_name,
        f"nearest examples, {evidence.model_name}",
        f"compare {evidence.rival_name}",
    ]
    cells = [_exhibit_cells(evidence, letter) for letter in letters]
    return lay_out(cells, columns, list(zip(letters, words, strict=True)), 150, least_width=1250)


def _exhibit_cells(evidence: Evidence, letter: str) -> list[Cell]:
    exhibit, query = evidence.exhibit(evidence.places(letter)[0], 4), evidence.query.corpus
    model, rival = (
        [] if image is None else [Tile(ink_picture(image, CELL))]
        for image in (exhibit.model, exhibit.rival)
    )
    nearest = [crop_tile(evidence.reference.corpus, row, named=True) for row in exhibit.nearest]
    return [
        Cell([crop_tile(query, exhibit.row, named=True)], width=130),
        Cell([Tile(marked_picture(query.images[exhibit.row], exhibit.marks))], width=170),
        Cell(model, width=160),
        Cell(nearest, width=4 * CELL + 16),
        Cell(rival, width=230),
    ]
