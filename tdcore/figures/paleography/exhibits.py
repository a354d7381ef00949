"""The strokes behind an answer, beside the models and real letters that they were set against."""

import numpy as np

from tdcore.analysis.paleography.dating.answers import DateAnswer
from tdcore.analysis.paleography.evidence import Evidence
from tdcore.analysis.paleography.trust import Answer
from tdcore.arrays import Floats, Pixels
from tdcore.figures.paleography.captions import signed
from tdcore.figures.paleography.plates import CELL, Cell, Plate, Tile, crop_tile, lay_out
from tdcore.figures.pictures import ink_picture, signed_picture

_EXHIBITS = 6


def marked_picture(image: Floats, marks: Floats, size: int = CELL) -> Pixels:
    """A letter in grey, its strokes tinted red where `marks` is positive and blue where not."""
    strength = marks / max(float(np.abs(marks).max()), 1e-9)
    tint = signed_picture(1.4 * strength * (0.2 + 0.8 * image), size, limit=1).astype(float)
    grey = ink_picture(0.5 * image * (1 - np.abs(strength)), size)
    return (tint * grey / 255).round().astype(np.uint8)


def strokes_plate(answer: Answer) -> Plate:
    """The deciding letters: a crop, its marked strokes, the model, examples and a rival."""
    evidence = answer.evidence
    assert evidence is not None
    letters, totals = evidence.deciding_letters(_EXHIBITS), evidence.by_letter.set_index("letter")
    dated = isinstance(answer, DateAnswer)
    pulls = [totals.loc[letter, "contribution"] for letter in letters]
    words = [f"{signed(pull, 1)} years" if dated else signed(pull, 2) for pull in pulls]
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
    return [
        Cell([crop_tile(query, exhibit.row, named=True)], width=130),
        Cell([Tile(marked_picture(query.images[exhibit.row], exhibit.marks))], width=170),
        Cell(model, width=160),
        Cell([crop_tile(evidence.reference.corpus, row, named=True) for row in exhibit.nearest]),
        Cell(rival, width=230),
    ]
