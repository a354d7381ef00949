"""The comparative alphabet, a letter's timeline, and two groups' letters side by side."""

import io
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from tdcore.analysis.paleography.alphabet import TYPICAL, Alphabet
from tdcore.analysis.paleography.contrasts import Contrast, LetterContrast
from tdcore.figures.paleography.plates import CELL, Cell, plate, shortened
from tdcore.figures.pictures import fitted, ink_picture, mosaic, signed_picture
from tdcore.figures.style import MUTED

_CROP = 64
_A4 = (8.27, 11.69)
_PAGE_MARGIN = 0.5
_PAGE_GROUPS, _PAGE_LETTERS = 5, 18


def _alphabet_cell(alphabet: Alphabet, letter: str, group: str) -> Cell:
    width = CELL + TYPICAL * (_CROP + 2) + 4
    picture = np.full((CELL, width, 3), 255, np.uint8)
    form = alphabet.forms.get((letter, group))
    if form is None:
        return Cell(None, width=width)
    crops = mosaic([fitted(alphabet.corpus.crop(r), _CROP) for r in form.typical[:TYPICAL]], gap=2)
    picture[:, :CELL] = fitted(ink_picture(form.centroid, CELL), CELL)
    picture[4 : 4 + _CROP, CELL + 6 :][:, : crops.shape[1]] = crops
    return Cell(picture, f"n = {form.count:,}")


def _alphabet_plate(
    alphabet: Alphabet, letters: Sequence[str], groups: Sequence[str], inches: float
) -> Figure:
    cells = [[_alphabet_cell(alphabet, letter, group) for group in groups] for letter in letters]
    return plate(cells, groups, [(letter, "") for letter in letters], inches, 90, least_width=1650)


def group_sheets(alphabet: Alphabet) -> list[list[str]]:
    """The groups, in as few sheets as will let each be read."""
    return _shares(alphabet.groups, _PAGE_GROUPS)


def alphabet_figure(alphabet: Alphabet, groups: Sequence[str]) -> Figure:
    """Letters down and groups across: each centroid, with its most typical crops and its count."""
    return _alphabet_plate(alphabet, alphabet.letters, groups, 10)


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
            figure = _alphabet_plate(alphabet, letters, groups, width - 2 * _PAGE_MARGIN)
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


def timeline_figure(alphabet: Alphabet) -> Figure:
    """One letter through the periods: its centroid above, and its most typical crops beneath."""
    forms = [alphabet.forms.get((alphabet.letters[0], period)) for period in alphabet.groups]
    centroids, crops = [], []
    for form in forms:
        centroid = typical = None
        if form is not None:
            centroid = ink_picture(form.centroid, 144)
            typical = mosaic([fitted(alphabet.corpus.crop(r), 70) for r in form.typical[:4]], 2)
        centroids.append(Cell(centroid, width=144))
        crops.append(Cell(typical, width=144))
    counts = [0 if form is None else form.count for form in forms]
    columns = [
        f"{period} (n\u00a0=\u00a0{n:,})" for period, n in zip(alphabet.groups, counts, strict=True)
    ]
    rows = [(alphabet.letters[0], "centroid"), ("", "most\ntypical")]
    return plate([centroids, crops], columns, rows, 10, least_width=1250)


def contrast_figure(contrast: Contrast, letters: Sequence[LetterContrast]) -> Figure:
    """For each letter: the first's form, the steps to the second's, and their difference."""
    cells = []
    for one in letters:
        first, *between, second = (ink_picture(image, CELL) for image in one.morph(7))
        difference = signed_picture(one.difference, CELL, limit=0.8)
        cells.append([Cell(first), Cell(mosaic(between)), Cell(second), Cell(difference)])
    columns = [contrast.first, "from one to the other", contrast.second, "difference"]
    rows = [(one.letter, f"{one.accuracy:.0%} told apart") for one in letters]
    remarks = [one.words for one in letters]
    return plate(cells, columns, rows, 10, margin=170, least_width=1320, remarks=remarks)
