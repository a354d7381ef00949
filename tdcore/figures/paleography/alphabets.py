"""The comparative alphabet, a letter's timeline, and two groups' letters side by side."""

from collections.abc import Sequence

import numpy as np

from tdcore.analysis.paleography.comparison.alphabet import TYPICAL, Alphabet, Form
from tdcore.analysis.paleography.comparison.contrasts import Contrast, LetterContrast
from tdcore.corpus.letters import Corpus
from tdcore.figures.paleography.plates import CELL, Cell, Plate, Tile, crop_tile, lay_out
from tdcore.figures.pictures import fitted, ink_picture, signed_picture

SHEET_GROUPS = 5
"""More groups than this, side by side, cannot be read."""

_CROP = 64


def form_tiles(corpus: Corpus, form: Form, examples: int, size: int = _CROP) -> list[Tile]:
    """A centroid and so many of its most typical crops, with blanks where there are fewer."""
    centroid = Tile(fitted(ink_picture(form.centroid, CELL), CELL))
    crops = [crop_tile(corpus, row, size) for row in form.typical[:examples]]
    blanks = [Tile(np.full((size, size, 3), 255, np.uint8))] * (examples - len(crops))
    return [centroid, *crops, *blanks]


def _alphabet_cell(alphabet: Alphabet, letter: str, group: str) -> Cell:
    form = alphabet.forms.get((letter, group))
    if form is None:
        return Cell([], width=CELL + TYPICAL * (_CROP + 4))
    return Cell(form_tiles(alphabet.corpus, form, TYPICAL), f"n = {form.count:,}")


def alphabet_plate(alphabet: Alphabet, letters: Sequence[str], groups: Sequence[str]) -> Plate:
    """Letters down and groups across: each centroid, with its most typical crops and its count."""
    cells = [[_alphabet_cell(alphabet, letter, group) for group in groups] for letter in letters]
    return lay_out(cells, groups, [(letter, "") for letter in letters], 90, least_width=1670)


def even_shares(names: Sequence[str], most: int = SHEET_GROUPS) -> list[list[str]]:
    """The names in as few runs as have at most so many each, and of about equal length."""
    return [part.tolist() for part in np.array_split(np.array(names), -(-len(names) // most))]


def timeline_plate(alphabet: Alphabet) -> Plate:
    """One letter through the periods: its centroid above, and its most typical crops beneath."""
    forms = [alphabet.forms.get((alphabet.letters[0], period)) for period in alphabet.groups]
    centroids, crops = [], []
    for form in forms:
        typical: list[int] = form.typical[:4].tolist() if form else []
        centroids.append(Cell([Tile(ink_picture(form.centroid, 144))] if form else [], width=144))
        crops.append(Cell([crop_tile(alphabet.corpus, row, 70) for row in typical], across=2))
    counts = [0 if form is None else form.count for form in forms]
    columns = [
        f"{period} (n\u00a0=\u00a0{n:,})" for period, n in zip(alphabet.groups, counts, strict=True)
    ]
    rows = [(alphabet.letters[0], "centroid"), ("", "most typical")]
    return lay_out([centroids, crops], columns, rows, least_width=1250)


def contrast_plate(contrast: Contrast, letters: Sequence[LetterContrast]) -> Plate:
    """For each letter: real examples and the centroid of each side, a morph, and the difference."""
    cells = []
    for one in letters:
        first, *between, second = (Tile(ink_picture(image, CELL)) for image in one.morph(4))
        ours, theirs = (
            [crop_tile(contrast.corpus, row) for row in form.typical[:TYPICAL]]
            for form in (one.first, one.second)
        )
        difference = Tile(signed_picture(one.difference, CELL, limit=0.8))
        morph = Cell([first, *between, second])
        cells.append([Cell(ours), morph, Cell(theirs), Cell([difference], width=120)])
    columns = [contrast.first, "from one centroid to the other", contrast.second, "difference"]
    rows = [
        (one.letter, f"{one.accuracy:.0%} of {one.first.count + one.second.count:,}")
        for one in letters
    ]
    remarks = [one.words for one in letters]
    return lay_out(cells, columns, rows, margin=170, least_width=1580, remarks=remarks)
