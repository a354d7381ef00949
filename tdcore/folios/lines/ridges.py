"""From the line finder's maps to lines: trace the ridges, join their pieces, and order them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from tdcore.arrays import Floats, Ints
from tdcore.folios.lines.maps import BEST_HEIGHT, Map

_FAINTEST, _SURE = 0.25, 0.5  # of the band's map: anywhere on a ridge, and on average
# In heights of the small letters:
_SHORTEST = 1.5
_WIDEST_GAP = 5
_LARGEST_STEP = 0.6


@dataclass(frozen=True, eq=False)
class Ridge:
    """The middle of a line's small letters, and the maps' `values` (len(Map), n) along it."""

    x: Floats
    y: Floats
    values: Floats

    @cached_property
    def height(self) -> float:
        """Of the small letters, in cells."""
        return float(BEST_HEIGHT / 2 * np.exp(np.median(self.values[Map.HEIGHT])))

    @property
    def length(self) -> float:
        """In cells."""
        return float(self.x[-1] - self.x[0] + 1)

    def mean(self, kind: Map) -> float:
        """A map's mean along the ridge."""
        return float(self.values[kind].mean())

    def part(self, chosen: slice | Ints) -> Ridge:
        """Some of its points."""
        return Ridge(self.x[chosen], self.y[chosen], self.values[:, chosen])

    def joined(self, other: Ridge) -> Ridge:
        """This ridge and one to its right."""
        rest = other.part(np.flatnonzero(other.x > self.x[-1]))
        return Ridge(np.r_[self.x, rest.x], np.r_[self.y, rest.y], np.c_[self.values, rest.values])

    def smoothed(self) -> Ridge:
        """With a point in each column, and without the wobble of single letters."""
        x = np.arange(self.x[0], self.x[-1] + 0.5)
        y = np.interp(x, self.x, self.y)
        trend = np.polyval(np.polyfit(x, y, 1), x)
        y = trend + gaussian_filter1d(y - trend, 1.5 * self.height, mode="reflect")
        return Ridge(x, y, self.values)


def _pieces(maps: Floats) -> list[Ridge]:
    """Unbroken stretches of the band's crest, placed between cells by a parabola."""
    band = np.pad(cv2.blur(maps[Map.BAND], (3, 1)), ((1, 1), (0, 0)))
    above, middle, below = band[:-2], band[1:-1], band[2:]
    crest = (middle > above) & (middle >= below) & (middle > _FAINTEST)
    _, names = cv2.connectedComponents(crest.astype(np.uint8))
    rows, columns = np.nonzero(crest)
    order = np.lexsort((-middle[rows, columns], columns, names[rows, columns]))
    rows, columns = rows[order], columns[order]
    up, top, down = (each[rows, columns] for each in (above, middle, below))
    y = rows + 0.5 + (down - up) / (2 * (2 * top - up - down))
    everything = Ridge(columns + 0.5, y, maps[:, rows, columns])
    groups = np.split(np.arange(len(y)), np.flatnonzero(np.diff(names[rows, columns])) + 1)
    return [
        everything.part(group[np.unique(columns[group], return_index=True)[1]])
        for group in groups
        if len(group) > 2
    ]


def _split(piece: Ridge) -> list[Ridge]:
    """Break a piece that runs across a narrow gutter, where it sags between two ends of lines."""
    ends = (piece.values[Map.END] > 0.4) & (piece.values[Map.BAND] < 0.6)
    margin = round(3 * piece.height)
    ends[:margin] = ends[-margin:] = False
    if not ends.any():
        return [piece]
    at = int(np.where(ends, piece.values[Map.BAND], 1).argmin())
    return [*_split(piece.part(slice(at))), *_split(piece.part(slice(at + 1, None)))]


def _join(pieces: list[Ridge]) -> list[Ridge]:
    """Put together pieces that continue each other, unless a line ends between them."""
    ridges: list[Ridge] = []
    tails = np.empty((len(pieces), 3))
    for piece in sorted(pieces, key=lambda piece: piece.x[0]):
        x, y, end = tails[: len(ridges)].T
        gap, step = (piece.x[0] - x) / piece.height, abs(piece.y[:4].mean() - y) / piece.height
        closed = (end + piece.values[Map.END, :4].max()) / 2 > 0.4
        fits = (gap > -1) & (gap < _WIDEST_GAP) & (step < _LARGEST_STEP) & ~closed
        if fits.any():
            index = int(np.where(fits, gap + 4 * step, np.inf).argmin())
            ridges[index] = ridges[index].joined(piece)
        else:
            index = len(ridges)
            ridges.append(piece)
        whole = ridges[index]
        tails[index] = whole.x[-1], whole.y[-4:].mean(), whole.values[Map.END, -4:].max()
    return ridges


def trace(maps: Floats) -> list[Ridge]:
    """The lines on the maps, in no order. Those that lie in pictures are left out."""
    ridges = _join([part for piece in _pieces(maps) for part in _split(piece)])
    return [
        ridge.smoothed()
        for ridge in ridges
        if ridge.length > _SHORTEST * ridge.height
        and ridge.mean(Map.BAND) > max(_SURE, 2 * ridge.mean(Map.PICTURE))
    ]


def _columns(spans: Floats) -> Ints:
    """The column of each (left, right). Gutters are where few lines pass between two blocks."""
    x = np.arange(spans.min(), spans.max())
    crossing = ((spans[:, :1] <= x) & (x <= spans[:, 1:])).sum(axis=0)
    sides = np.minimum(np.maximum.accumulate(crossing), np.maximum.accumulate(crossing[::-1])[::-1])
    gutter = int(np.argmin((crossing + 0.01) / sides.clip(1)))
    right = spans.mean(axis=1) > x[gutter]
    if (
        crossing[gutter] > 0.2 * sides[gutter]
        or sides[gutter] < 2
        or right.all()
        or not right.any()
    ):
        return np.zeros(len(spans), int)
    columns = np.empty(len(spans), int)
    columns[~right] = _columns(spans[~right])
    columns[right] = _columns(spans[right]) + columns[~right].max() + 1
    return columns


def reading_order(chords: Floats, heights: Floats, one_column: bool = False) -> Ints:
    """The order of lines with these (n, 2, 2) ends: column by column from the left, and down each.

    Pieces of one row are read from the left.
    """
    dx, dy = (chords[:, 1] - chords[:, 0]).sum(axis=0)
    level = chords @ np.array([[dx, -dy], [dy, dx]]) / np.hypot(dx, dy)
    columns = np.zeros(len(level), int) if one_column else _columns(level[..., 0])
    x, y = level.mean(axis=1).T
    order = np.lexsort((y, columns))
    apart = (np.diff(y[order]) > 0.6 * np.median(heights)) | (np.diff(columns[order]) != 0)
    return np.asarray(order[np.lexsort((x[order], np.r_[0, np.cumsum(apart)]))])
