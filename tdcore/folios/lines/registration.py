"""Where a layout's lines may lie on a photograph that was trimmed, padded, resized or turned.

The lines are drawn as bands, and slid over a map of the photograph's strokes. Each way of turning
and scaling them has its best shifts, and those that cover the most writing are offered.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
lazy from scipy import fft

from tdcore.arrays import Floats, Pixels
from tdcore.folios.layout import Line
from tdcore.folios.lines.courses import Course, usual_pitch
from tdcore.imaging.polarity import to_grey

_LETTER = 3.0  # pixels to a letter, in the maps
_LONGEST = 900
_SCALES = np.exp(np.linspace(-0.3, 0.3, 41))
_STEP = _SCALES[1] / _SCALES[0]


@dataclass(frozen=True)
class Placement:
    """Turn a layout clockwise so many quarters about its origin, then scale it, then shift it.

    It is `exact` if the layout's page has an edge, or its middle, where the photograph has.
    """

    quarters: int
    scale: tuple[float, float]
    shift: tuple[float, float]
    score: float = 0.0
    exact: bool = True

    def points(self, points: Floats) -> Floats:
        """Where (n, 2) points of the layout lie on the photograph."""
        return np.asarray(_turned(points, self.quarters) * self.scale + self.shift)

    def line(self, line: Line, turns: int) -> Line:
        """A line on the photograph, given the `turns` that bring it upright in the layout.

        Glyph outlines are dropped unless they can be trusted to the pixel.
        """
        (xx, xy), (yx, yy) = (_turned(np.eye(2), self.quarters) * self.scale).tolist()
        dx, dy = self.shift
        line = replace(line, turns=(turns + self.quarters) % 4, glyphs=line.glyphs * self.exact)
        return line.moved(lambda x, y: (x * xx + y * yx + dx, x * xy + y * yy + dy))


def _turned(points: Floats, quarters: int) -> Floats:
    return np.asarray(points @ np.linalg.matrix_power(np.array([[0, 1], [-1, 0]]), quarters))


def _band(course: Course) -> Floats:
    """The middle of a line's small letters, as points of its page."""
    depth = np.mean(course.outline[:, 1] - np.interp(course.outline[:, 0], course.u, course.v))
    lift = 0.55 * course.pitch * np.sign(depth) * course.has_baseline
    return np.column_stack(course.to_page(course.u, course.v + lift))


class _Matcher:
    """A photograph's strokes, in a small map, and the bands of a layout's page of some `size`."""

    def __init__(self, pixels: Pixels, courses: Sequence[Course], size: Floats) -> None:
        self.photograph, self.size = np.array(pixels.shape[1::-1], float), size
        self.likely_scale = float(np.sqrt(self.photograph.prod() / size.prod()))
        self.pitch = usual_pitch(list(courses))
        self.bands = [_band(course) for course in courses]
        zoom = min(_LETTER / self.pitch / self.likely_scale, _LONGEST / self.photograph.max())
        width, height = np.maximum(self.photograph * zoom, 4).astype(int).tolist()
        self.zoom = np.array([width, height]) / self.photograph
        grey = cv2.resize(to_grey(pixels), (3 * width, 3 * height), interpolation=cv2.INTER_AREA)
        edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        edges = cv2.resize(edges, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)
        edges = np.minimum(edges, np.quantile(edges, 0.95))  # the rim of a leaf is no darker
        # Writing has more edges than the page at large, and than the gaps between its lines.
        strokes = edges - 0.3 * edges.mean() - 0.7 * cv2.GaussianBlur(edges, (0, 0), 2 * _LETTER)
        self.shape = tuple(fft.next_fast_len(int(1.4 * side), True) for side in (height, width))
        self.spectrum = fft.rfft2(strokes, self.shape)

    def placements(self, quarters: int, scale: Floats, count: int) -> Iterator[Placement]:
        """The best shifts of the layout, so turned and scaled."""
        corner = _turned(self.size, quarters) * scale
        spare = self.photograph - np.abs(corner)
        centred = Placement(quarters, tuple(scale), tuple(spare / 2 - np.minimum(corner, 0)))
        drawn = np.zeros(self.shape, np.uint8)
        bands = [np.round(16 * (centred.points(b) * self.zoom - 0.5)) for b in self.bands]
        margin = (np.array(self.shape[::-1]) - self.photograph * self.zoom) // 2
        bands = [(band + 16 * margin).astype(np.int32) for band in bands]
        cv2.polylines(drawn, bands, False, (255,), 2, cv2.LINE_AA, shift=4)
        template = drawn.astype(np.float32)
        scores = fft.irfft2(self.spectrum * fft.rfft2(template).conj(), self.shape)
        scores /= max(float(template.sum()), 1)
        shifts, weights = [], []
        for axis, side in enumerate(self.shape[::-1]):
            lags = (np.arange(side) + margin[axis] + side // 2) % side - side // 2
            shifts.append(lags / self.zoom[axis])
            # A column of lines is like its neighbour, so a page pays for hanging over the edge.
            beyond = np.maximum(np.abs(shifts[-1]) - abs(spare[axis]) / 2, 0)
            weights.append(np.maximum(1 - beyond / self.photograph[axis], 0).astype(np.float32))
        scores *= np.outer(weights[1], weights[0])
        for _ in range(count):
            row, column = np.unravel_index(scores.argmax(), self.shape)
            found = np.array([shifts[0][column], shifts[1][row]])
            # Most photographs lose or gain a strip at one edge, or equally at both.
            anchors = spare * np.array([[-0.5], [0], [0.5]])
            nearest = anchors[np.abs(anchors - found).argmin(axis=0), [0, 1]]
            slack = np.array([1.5, 0.6])[:: -1 if self._upright(quarters) else 1]
            near = np.abs(nearest - found) < slack * self.pitch * scale
            shift = centred.shift + np.where(near, nearest, found)
            score = float(scores[row, column])
            yield replace(centred, shift=tuple(shift.tolist()), score=score, exact=bool(near.all()))
            across = (column + np.arange(-15, 16)) % self.shape[1]
            down = (row + np.arange(-3, 4)) % self.shape[0]
            scores[np.ix_(down, across)] = -np.inf

    def _upright(self, quarters: int) -> bool:
        """Whether the lines then run up or down the photograph."""
        width, height = np.sum([np.ptp(band, axis=0) for band in self.bands], axis=0)
        return bool(height > width) != bool(quarters % 2)

    def usual_scales(self, quarters: int) -> list[Floats]:
        """Resized to fit both ways, or to fit one way, or not resized."""
        both = self.photograph / np.abs(_turned(self.size, quarters))
        scales = [np.full(2, s) for s in (*both, 1) if 0.5 < s / self.likely_scale < 2] + [both]
        return list({tuple(scale.round(3)): scale for scale in scales}.values())

    def any_scale(self, quarters: int) -> Placement:
        """The best placement of a photograph that may have been both trimmed and resized."""

        def best(scales: Floats) -> Placement:
            found = (next(self.placements(quarters, np.full(2, s), 1)) for s in scales)
            return max(found, key=lambda each: each.score)

        rough = best(self.likely_scale * _SCALES).scale[0]
        return replace(best(rough * _STEP ** np.linspace(-0.75, 0.75, 7)), exact=False)


def placements(
    pixels: Pixels, courses: Sequence[Course], size: tuple[float, float], count: int
) -> Iterator[Placement]:
    """Likely placements of the lines of a page of this size: `count` usual ones, then others."""
    matcher = _Matcher(pixels, courses, np.array(size, float))
    found = [
        placement
        for quarters in range(4)
        for scale in matcher.usual_scales(quarters)
        for placement in matcher.placements(quarters, scale, 2)
    ]
    found.sort(key=lambda placement: -placement.score)
    yield from found[:count]
    for quarters in dict.fromkeys([0, found[0].quarters]):
        if (resized := matcher.any_scale(quarters)).score > found[0].score:
            yield resized
