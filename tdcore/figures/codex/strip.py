"""The whole book at a glance: a bar for each folio, coloured line by line by its hand."""

from itertools import groupby
from math import ceil

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import ImageColor

from tdcore.analysis.paleography.codex.division import SURE, Division
from tdcore.figures.style import MUTED, RULE, SERIES, new_figure

NO_HAND = "#ffffff"

_DOUBT = 0.4  # the strength of a doubtful line's colour
_FURTHER = ("#7a9a2e", "#5b3f94", "#e08a7a", "#0f4d45")
_MOST_ROWS, _FEWEST_ACROSS, _MOST_ACROSS, _LABELS = 20, 12, 64, 16


def hand_colour(hand: int, sure: bool = True) -> str:
    """The colour of a hand, paler where it is in doubt."""
    if hand < 0:
        return NO_HAND
    colours = (*SERIES, *_FURTHER)
    full, strength = (
        np.array(ImageColor.getrgb(colours[hand % len(colours)])),
        1 if sure else _DOUBT,
    )
    return "#" + bytes(np.round(255 - strength * (255 - full)).astype(np.uint8)).hex()


def folio_bands(division: Division) -> list[list[tuple[str, int]]]:
    """For each folio, its runs of lines of one colour: the colour, and how many lines."""
    keys = list(zip(division.hands.tolist(), (division.confidence >= SURE).tolist(), strict=True))
    colours = {key: hand_colour(*key) for key in set(keys)}
    pages = map(division.book.rows_on, range(len(division.book.folios)))
    return [
        [(colour, len(list(run))) for colour, run in groupby(colours[keys[row]] for row in rows)]
        for rows in pages
    ]


def strip_figure(division: Division) -> Figure:
    """The strip for print, in as many rows as it needs."""
    bands, folios = folio_bands(division), division.book.folios
    across = max(min(max(len(bands), _FEWEST_ACROSS), _MOST_ACROSS), ceil(len(bands) / _MOST_ROWS))
    rows = ceil(len(bands) / across)
    figure = new_figure(7.5, 0.4 + max(1.1, 0.45 * rows))
    axes, bars = figure.add_subplot(), []
    for page, folio in enumerate(bands):
        row, column = divmod(page, across)
        sizes = np.array([lines for _, lines in folio] or [1])
        tops = 1.5 * row + np.cumsum([0, *sizes]) / sizes.sum()
        colours = [colour for colour, _ in folio] or [NO_HAND]
        bars += [(column, *bar) for bar in zip(np.diff(tops), tops, colours, strict=False)]
        if column % ceil(across / _LABELS) == 0:
            name = folios[page].label[-7:]
            axes.text(column, 1.5 * row + 1.06, name, size=8, ha="center", va="top", color=MUTED)
    columns, heights, starts, fills = zip(*bars, strict=True)
    edges = [RULE if fill == NO_HAND else fill for fill in fills]
    axes.bar(columns, heights, 0.82, starts, color=fills, edgecolor=edges, linewidth=0.3)
    axes.set(xlim=(-0.6, across - 0.4), ylim=(1.5 * rows - 0.2, -0.02))
    axes.set_axis_off()
    patches = [Patch(color=hand_colour(hand)) for hand in range(len(division.names))]
    names = [f" {name[:24]}" for name in division.names]  # Matplotlib hides a name such as _a
    figure.legend(patches, names, loc="outside upper left", ncols=5, fontsize=10)
    return figure
