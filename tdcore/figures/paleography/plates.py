"""A plate: pictures in rows and columns with headings, drawn as one image so that it is quick."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from tdcore.arrays import Pixels
from tdcore.figures.style import INK, MUTED, RULE, new_figure

CELL = 96
"""The height in pixels of a plate's pictures."""

_GAP = 16
_POINTS_PER_CHARACTER = 0.47


@dataclass(frozen=True, eq=False)
class Cell:
    """A picture, or None for a visibly empty place, at least `width` wide, with a note."""

    picture: Pixels | None
    note: str = ""
    width: int = CELL


def shortened(text: str, length: int) -> str:
    """Text of at most this length. The end is kept, as shelfmarks differ there."""
    half = (length - 1) // 2
    return text if len(text) <= length else f"{text[:half]}…{text[-half:]}"


def _wrapped(text: str, width: int) -> str:
    return "\n".join(textwrap.wrap(shortened(text, 3 * width - 4), width))


def plate(
    cells: Sequence[Sequence[Cell]],
    columns: Sequence[str],
    rows: Sequence[tuple[str, str]],
    inches: float = 9.0,
    margin: int = 110,
    least_width: int = 900,
    remarks: Sequence[str] = (),
) -> Figure:
    """Lay out cells under `columns`. Each row has a large heading and a small one in the margin.

    A plate narrower than `least_width` pixels is padded, so that few pictures are not blown up.
    `remarks`, one for each row, go in that padding.
    """
    shapes = np.array([[_shape(cell) for cell in row] for row in cells])
    height, widths = shapes[..., 0].max() + _GAP, shapes[..., 1].max(axis=0) + _GAP
    lefts = np.concatenate([[0], np.cumsum(widths)])
    sheet = np.full((len(cells) * height, lefts[-1], 3), 255, np.uint8)
    span = max(margin + lefts[-1], least_width)
    points = 72 * inches / span
    size = min(12.0, 26 * points)
    headings = [
        _wrapped(name, max(6, int(width * points / (size * _POINTS_PER_CHARACTER))))
        for name, width in zip(columns, widths, strict=True)
    ]
    top = (max(name.count("\n") for name in headings) + 1.6) * 1.2 * size / points
    figure = new_figure(inches, inches * (top + len(sheet) + 2) / span, layout=None)
    axes = figure.add_axes((0, 0, 1, 1))
    for name, left, width in zip(headings, lefts, widths, strict=False):
        axes.text(left + width / 2, -8, name, ha="center", va="bottom", size=size)
    for number, (row, (heading, small)) in enumerate(zip(cells, rows, strict=True)):
        y, x = number * height, -margin / 2
        room = margin * points / _POINTS_PER_CHARACTER
        large = shortened(heading, 12)
        fit = min(2 * size, room / (len(large) + 2))
        axes.text(x, y + height * (0.44 if small else 0.62), large, ha="center", size=fit)
        axes.text(x, y + height * 0.62, small, ha="center", va="top", size=0.85 * size, color=INK)
        for cell, left, width in zip(row, lefts, widths, strict=False):
            if cell.picture is None:
                axes.text(left + width / 2, y + height / 2, "—", ha="center", color=MUTED)
                continue
            h, w = cell.picture.shape[:2]
            sheet[y + _GAP // 2 :, left + (width - w) // 2 :][:h, :w] = cell.picture
            if cell.note:
                corner = (left + width - _GAP / 2, y + height - _GAP / 2)
                axes.text(*corner, cell.note, ha="right", size=0.8 * size, color=MUTED)
    for number, remark in enumerate(remarks):
        axes.text(
            lefts[-1] + 8, (number + 0.5) * height, _wrapped(remark, 24), va="center", size=size
        )
    right = span - margin if remarks else lefts[-1]
    axes.imshow(sheet, extent=(0, lefts[-1], len(sheet), 0), interpolation="none", aspect="auto")
    axes.hlines(np.arange(len(cells) + 1) * height, -margin, right, RULE, linewidth=0.7)
    axes.set(xlim=(-margin, span - margin), ylim=(len(sheet) + 2, -top))
    axes.set_axis_off()
    return figure


def _shape(cell: Cell) -> tuple[int, ...]:
    height, width = (CELL, 0) if cell.picture is None else cell.picture.shape[:2]
    return height, max(width, cell.width)
