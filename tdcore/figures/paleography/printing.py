"""Plates on sheets of A4, and the comparative alphabet laid out to fill them."""

import io
import textwrap
from collections.abc import Sequence
from itertools import product

from matplotlib.backends.backend_pdf import PdfPages

from tdcore.analysis.paleography.comparison.alphabet import Alphabet, commonest_letters
from tdcore.figures.paleography.alphabets import even_shares, form_tiles
from tdcore.figures.paleography.names import shortened
from tdcore.figures.paleography.plates import CELL, Cell, Plate, lay_out
from tdcore.figures.style import MUTED

_A4 = (8.27, 11.69)
_MARGIN, _HEAD, _FOOT_LINE = 0.5, 0.9, 0.14  # inches
_SHEET_LETTERS = 26
_SHEET_SHAPE = 1.36  # the height of the room for a plate, where its width is 1
_LEAST_WIDTH = 1000  # pixels across a sheet, so that a few letters are not blown up
_ROW_HEADINGS, _COLUMN_HEADINGS, _PITCH, _GAP = 90, 60, CELL + 4, 12
_GUTTER, _COUNT = 44, 22  # between two groups, and beneath a cell for its count
_LETTERS_NAMED = 80


def plates_pdf(plates: Sequence[Plate], title: str, foot: Sequence[str]) -> bytes:
    """Each plate as large as fits an A4 sheet, between a title and some paragraphs of small print.

    A plate that is wider than it is high turns its sheet on its side.
    """
    file = io.BytesIO()
    with PdfPages(file) as pdf:
        for number, plate in enumerate(plates, 1):
            shape = plate.picture.shape[0] / plate.picture.shape[1]
            width, height = _A4 if shape > 1 else _A4[::-1]
            lines = [line for text in foot for line in textwrap.wrap(text, round(17 * width))]
            room = height - _HEAD - _MARGIN - _FOOT_LINE * len(lines)
            inches = min(width - 2 * _MARGIN, room / shape)
            figure = plate.figure(inches)
            figure.set_size_inches(width, height)
            left, top, down = _MARGIN / width, 1 - _HEAD / height, inches * shape / height
            figure.axes[0].set_position(
                ((1 - inches / width) / 2, top - down, inches / width, down)
            )
            figure.text(left, top + 0.015, title, size=16)
            if len(plates) > 1:
                count = f"{number} of {len(plates)}"
                figure.text(1 - left, top + 0.015, count, ha="right", color=MUTED)
            figure.text(left, 0.4 / height, "\n".join(lines), size=8, color=MUTED, va="bottom")
            pdf.savefig(figure)
    return file.getvalue()


def _cell_grid(letters: int, groups: int, most: int) -> tuple[int, int]:
    """The pictures across and down a cell, `most` in all, that cover the most of a sheet."""

    def covered(grid: tuple[int, int]) -> float:
        across, down = grid
        return min(across * down, most) / _sheet_width(letters, groups, across, down) ** 2

    return max(product(range(2, 9), range(1, 5)), key=covered)


def _sheet_width(letters: int, groups: int, across: int, down: int) -> int:
    width = _ROW_HEADINGS + groups * (across * _PITCH + _GUTTER)
    height = _COLUMN_HEADINGS + letters * (down * _PITCH + _GAP + _COUNT)
    return max(width, round(height / _SHEET_SHAPE), _LEAST_WIDTH)


def sheet_plate(alphabet: Alphabet, letters: Sequence[str], groups: Sequence[str]) -> Plate:
    """Part of the alphabet in the shape of a sheet, with as many examples as that has room for."""
    forms = [[alphabet.forms.get((letter, group)) for group in groups] for letter in letters]
    most = 1 + max((len(form.typical) for row in forms for form in row if form), default=0)
    across, down = _cell_grid(len(letters), len(groups), most)
    span, examples = _sheet_width(len(letters), len(groups), across, down), across * down - 1
    width = (span - _ROW_HEADINGS) // len(groups) - _GAP - 4
    height = round(span * _SHEET_SHAPE - _COLUMN_HEADINGS) // len(letters) - _GAP - 4
    cells = [
        [
            Cell(
                form_tiles(alphabet.corpus, form, min(examples, most - 1), CELL) if form else [],
                f"n = {form.count:,}" if form else "",
                width,
                across,
                height,
            )
            for form in row
        ]
        for row in forms
    ]
    return lay_out(cells, groups, [(letter, "") for letter in letters], _ROW_HEADINGS, span)


def letters_left_out(alphabet: Alphabet) -> str:
    """A sentence on the corpus's letters that the alphabet lacks; empty if it has them all."""
    others = [one for one in commonest_letters(alphabet.corpus) if one not in alphabet.letters]
    if not others:
        return ""
    listed = " ".join(others[:_LETTERS_NAMED]) + " …" * (len(others) > _LETTERS_NAMED)
    return f"Not shown: {len(others)} of {len(others) + len(alphabet.letters)} letters ({listed})."


def alphabet_pdf(alphabet: Alphabet) -> bytes:
    """The alphabet on A4 sheets, each with its headings, a key and the data's credit."""
    plates = [
        sheet_plate(alphabet, letters, groups)
        for groups in even_shares(alphabet.groups)
        for letters in even_shares(alphabet.letters, _SHEET_LETTERS)
    ]
    key = "Each cell: the centroid of n letters, then the most typical of them. A dash: none."
    title = f"Comparative alphabet: {shortened(alphabet.corpus.name, 40)}"
    return plates_pdf(plates, title, [key, letters_left_out(alphabet), alphabet.corpus.credit])
