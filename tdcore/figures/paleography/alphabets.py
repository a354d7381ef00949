"""The comparative alphabet, a letter's timeline, and two groups' letters side by side."""

import io
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.backends.backend_pdf import PdfPages

from tdcore.analysis.paleography.comparison.alphabet import TYPICAL, Alphabet
from tdcore.analysis.paleography.comparison.contrasts import Contrast, LetterContrast
from tdcore.figures.paleography.plates import CELL, Cell, Plate, Tile, crop_tile, lay_out, shortened
from tdcore.figures.pictures import fitted, ink_picture, signed_picture
from tdcore.figures.style import MUTED

_CROP = 64
_A4 = (8.27, 11.69)
_PAGE_MARGIN = 0.5
_PAGE_GROUPS, _PAGE_LETTERS = 5, 18


def _alphabet_cell(alphabet: Alphabet, letter: str, group: str) -> Cell:
    width, form = CELL + TYPICAL * (_CROP + 4), alphabet.forms.get((letter, group))
    if form is None:
        return Cell([], width=width)
    centroid = Tile(fitted(ink_picture(form.centroid, CELL), CELL))
    crops = [crop_tile(alphabet.corpus, row, _CROP) for row in form.typical[:TYPICAL]]
    blanks = [Tile(np.full((_CROP, _CROP, 3), 255, np.uint8))] * (TYPICAL - len(crops))
    return Cell([centroid, *crops, *blanks], f"n = {form.count:,}")


def alphabet_plate(alphabet: Alphabet, letters: Sequence[str], groups: Sequence[str]) -> Plate:
    """Letters down and groups across: each centroid, with its most typical crops and its count."""
    cells = [[_alphabet_cell(alphabet, letter, group) for group in groups] for letter in letters]
    return lay_out(cells, groups, [(letter, "") for letter in letters], 90, least_width=1670)


def group_sheets(alphabet: Alphabet) -> list[list[str]]:
    """The groups, in as few sheets as will let each be read."""
    return _shares(alphabet.groups, _PAGE_GROUPS)


def _shares(names: list[str], most: int) -> list[list[str]]:
    return [part.tolist() for part in np.array_split(np.array(names), -(-len(names) // most))]


def alphabet_pdf(alphabet: Alphabet) -> bytes:
    """The alphabet on A4 pages, each with its headings, a key and the data's credit."""
    pages = [
        (letters, groups)
        for groups in group_sheets(alphabet)
        for letters in _shares(alphabet.letters, _PAGE_LETTERS)
    ]
    key = "Each cell: the centroid of n letters, then the most typical of them. A dash: none."
    foot = f"{key}\n{textwrap.fill(alphabet.corpus.credit, 140)}"
    (width, height), file = _A4, io.BytesIO()
    with PdfPages(file) as pdf:
        for number, (letters, groups) in enumerate(pages, 1):
            figure = alphabet_plate(alphabet, letters, groups).figure(width - 2 * _PAGE_MARGIN)
            across, down = figure.get_size_inches() / _A4
            figure.set_size_inches(width, height)
            left, top = _PAGE_MARGIN / width, 1 - 1 / height
            figure.axes[0].set_position((left, top - down, across, down))
            title = f"Comparative alphabet: {shortened(alphabet.corpus.name, 40)}"
            figure.text(left, top + 0.015, title, size=16)
            figure.text(1 - left, top + 0.015, f"{number} of {len(pages)}", ha="right", color=MUTED)
            figure.text(left, 0.04, foot, size=8, color=MUTED, va="bottom")
            pdf.savefig(figure)
    return file.getvalue()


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
    """For each letter: the first's form, the steps to the second's, and their difference."""
    cells = []
    for one in letters:
        first, *between, second = (Tile(ink_picture(image, CELL)) for image in one.morph(7))
        difference = Tile(signed_picture(one.difference, CELL, limit=0.8))
        cells.append([Cell([first]), Cell(between), Cell([second]), Cell([difference])])
    columns = [contrast.first, "from one to the other", contrast.second, "difference"]
    rows = [(one.letter, f"{one.accuracy:.0%} told apart") for one in letters]
    remarks = [one.words for one in letters]
    return lay_out(cells, columns, rows, margin=170, least_width=1320, remarks=remarks)
