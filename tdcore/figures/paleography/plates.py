"""A plate: pictures in rows and columns with headings, laid out once for the page and for print."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from tdcore.arrays import Ints, Pixels
from tdcore.corpus.letters import Corpus
from tdcore.figures.origins import Origin
from tdcore.figures.paleography.names import shortened, shortened_apart
from tdcore.figures.pictures import fitted
from tdcore.figures.style import INK, MUTED, RULE, new_figure

CELL = 96
"""The usual height in pixels of a plate's pictures."""

_GAP, _TILE_GAP = 16, 4
_CAPTION = 14
_CHARACTER_WIDTH = 0.47


class Tile(NamedTuple):
    """One picture, with its origin if it is a real crop. A caption may have several lines."""

    picture: Pixels
    origin: Origin | None = None
    caption: str = ""


def crop_tile(corpus: Corpus, row: int, size: int = CELL, named: bool = False) -> Tile:
    """A crop as it was photographed; if `named`, with its document, folio and line beneath it."""
    origin = Origin.of(corpus, row)
    lines = (origin.document, origin.folio, origin.line and f"line {origin.line}") if named else ()
    return Tile(fitted(corpus.crop(row), size), origin, "\n".join(filter(None, lines)))


@dataclass(frozen=True, eq=False)
class Cell:
    """Tiles, so many `across`, in a place at least `width` by `height`. With none, a dash."""

    tiles: Sequence[Tile]
    note: str = ""
    width: int = CELL
    across: int = 8
    height: int = CELL

    def boxes(self) -> Ints:
        """Each tile's (left, top, right, bottom) within the cell."""
        boxes, x, y = [], 0, 0
        for number, tile in enumerate(self.tiles, 1):
            height, width = tile.picture.shape[:2]
            boxes.append((x, y, x + width, y + height))
            x, y = (
                (x + width + _TILE_GAP, y) if number % self.across else (0, y + height + _TILE_GAP)
            )
        return np.array(boxes, int).reshape(-1, 4)

    def size(self) -> tuple[int, int]:
        """The width and height that it needs."""
        right, bottom = self.boxes()[:, 2:].max(axis=0, initial=0)
        lines = max((len(tile.caption.splitlines()) for tile in self.tiles), default=0)
        return max(right, self.width), max(bottom + _CAPTION * lines, self.height)


class Words(NamedTuple):
    """Text of this size, with its middle at the height `y`, and its `anchor` at `x`."""

    x: float
    y: float
    text: str
    size: float
    anchor: str = "center"
    colour: str = INK


@dataclass(frozen=True, eq=False)
class Plate:
    """One picture, with `words` over it and `rules` across it. All measures are its pixels.

    `crops` has the box (left, top, right, bottom) of each real crop, and its origin.
    """

    picture: Pixels
    words: list[Words]
    rules: Ints
    crops: list[tuple[Ints, Origin]]

    def figure(self, inches: float = 7.5) -> Figure:
        """The plate for print, so many inches wide."""
        height, width = self.picture.shape[:2]
        figure = new_figure(inches, inches * height / width, layout=None)
        axes = figure.add_axes((0, 0, 1, 1))
        axes.imshow(self.picture, extent=(0, width, height, 0), interpolation="none", aspect="auto")
        axes.hlines(self.rules, 0, width, RULE, linewidth=0.7)
        for x, y, text, size, anchor, colour in self.words:
            points = size * 72 * inches / width
            axes.text(x, y, text, size=points, ha=anchor, va="center_baseline", color=colour)
        axes.set(xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        return figure


def _characters(width: float, size: float) -> int:
    return max(6, int(width / (size * _CHARACTER_WIDTH)))


def _lines(x: float, y: float, text: str, size: float, width: float, anchor: str) -> list[Words]:
    """Text wrapped to a width, in about three lines at most, centred on the height `y`."""
    characters = _characters(width, size)
    lines = textwrap.wrap(shortened(text, 3 * characters - 4), characters)
    heights = y + 1.2 * size * (np.arange(len(lines)) - (len(lines) - 1) / 2)
    return [Words(x, at, line, size, anchor) for at, line in zip(heights, lines, strict=True)]


def lay_out(
    cells: Sequence[Sequence[Cell]],
    columns: Sequence[str],
    rows: Sequence[tuple[str, str]],
    margin: int = 110,
    least_width: int = 900,
    remarks: Sequence[str] = (),
) -> Plate:
    """Set cells under `columns`. Each row has a large heading and a small one in the margin.

    A plate narrower than `least_width` pixels is padded, so that few pictures are not blown up.
    `remarks`, one for each row, go in that padding.
    """
    sizes = np.array([[cell.size() for cell in row] for row in cells]) + _GAP
    widths, heights = sizes[..., 0].max(axis=0), sizes[..., 1].max(axis=1)
    lefts = margin + np.cumsum([0, *widths])
    span = max(lefts[-1], least_width)
    size = min(span / 60, 26.0)
    rooms = [3 * _characters(width, size) - 4 for width in widths]
    names = {room: shortened_apart(columns, room) for room in set(rooms)}
    headings = [
        _lines(left + width / 2, 0, names[room][place], size, width, "center")
        for place, (left, width, room) in enumerate(zip(lefts, widths, rooms, strict=False))
    ]
    top = round((max(map(len, headings)) + 0.6) * 1.2 * size)
    rules = top + np.cumsum([0, *heights])
    words = [line._replace(y=line.y + top / 2) for heading in headings for line in heading]
    plate = Plate(np.full((rules[-1] + 2, span, 3), 255, np.uint8), words, rules, [])
    captions, larges = _short_captions(cells), shortened_apart((row[0] for row in rows), 12)
    for row, large, (_, small), y, height in zip(cells, larges, rows, rules, heights, strict=False):
        middle = y + height / 2
        fit = min(2 * size, margin / _CHARACTER_WIDTH / (len(large) + 2))
        words.append(Words(margin / 2, middle - size * bool(small), large, fit))
        words += _lines(margin / 2, middle + size, small, 0.85 * size, margin, "center")
        for cell, left, width in zip(row, lefts, widths, strict=False):
            _place(plate, cell, np.array([left, y, left + width, y + height]), size, captions)
    for remark, y, height in zip(remarks, rules, heights, strict=False):
        words += _lines(lefts[-1] + 8, y + height / 2, remark, size, span - lefts[-1], "left")
    return plate


def _short_captions(cells: Sequence[Sequence[Cell]]) -> dict[str, str]:
    """Each line of a caption, as it fits the narrowest place that has one."""
    places = [
        (tile, max(tile.picture.shape[1], cell.width // min(cell.across, len(cell.tiles))))
        for row in cells
        for cell in row
        for tile in cell.tiles
        if tile.caption
    ]
    lines = list(dict.fromkeys(line for tile, _ in places for line in tile.caption.splitlines()))
    width = min((width for _, width in places), default=CELL)
    room = int(width / (0.52 * _CAPTION))  # shelfmarks have many capitals
    return dict(zip(lines, shortened_apart(lines, room), strict=True))


def _place(plate: Plate, cell: Cell, place: Ints, size: float, captions: dict[str, str]) -> None:
    x0, y0, x1, y1 = place
    if not cell.tiles:
        plate.words.append(Words((x0 + x1) / 2, (y0 + y1) / 2, "—", size, colour=MUTED))
        return
    if cell.note:
        plate.words.append(Words(x1 - _GAP / 2, y1 - _GAP, cell.note, 0.8 * size, "right", MUTED))
    boxes = cell.boxes()
    boxes += np.tile([(x0 + x1 - boxes[:, 2].max()) // 2, y0 + _GAP // 2], 2)
    for tile, box in zip(cell.tiles, boxes, strict=True):
        left, top, right, bottom = box
        plate.picture[top:bottom, left:right] = tile.picture
        if tile.origin:
            plate.crops.append((box, tile.origin))
        for number, line in enumerate(tile.caption.splitlines()):
            at = (left + right) / 2, bottom + (number + 0.75) * _CAPTION
            plate.words.append(Words(*at, captions[line], _CAPTION, colour=MUTED))
