"""Tell the main text from glosses and headings, by each line's look, size and place."""

import numpy as np

from tdcore.arrays import Bools, Floats
from tdcore.folios.layout import Layer
from tdcore.folios.lines.maps import Map
from tdcore.folios.lines.ridges import Ridge

_LONG = 0.6  # of the usual length
_SMALL, _LARGE = 0.8, 1.35  # of the usual height
_BETWEEN = 0.68  # of the usual distance from one line to the next
_FEWEST_IN_COLUMN = 5
_LOOKS_SO = 0.35


def _usual(values: Floats, weights: Floats) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _distances(ridges: list[Ridge]) -> Floats:
    """How far the middle of each ridge is above or below each other, or infinity if neither."""
    x, y = np.array([(ridge.x.mean(), np.median(ridge.y)) for ridge in ridges]).T
    rows = np.array([np.interp(x, ridge.x, ridge.y, np.inf, np.inf) for ridge in ridges]).T
    np.fill_diagonal(rows, np.inf)
    return np.asarray(np.abs(rows - y[:, None]))


def _glosses(ridges: list[Ridge], lengths: Floats, sizes: Floats) -> Bools:
    """Lines between two others, small ones, and those that stand beside the columns."""
    distances = _distances(ridges)
    full = (lengths > _LONG * _usual(lengths, lengths)) & (sizes > _SMALL)
    if not full.any():
        return np.zeros(len(ridges), bool)
    pitch = np.median(distances[full][:, full].min(axis=1))
    longer = np.where(full & (lengths > 1.2 * lengths[:, None]), distances, np.inf)
    between = (longer.min(axis=1) < _BETWEEN * pitch) & np.isfinite(pitch)
    outside = ~full & np.isinf(longer).all(axis=1)
    few = np.isfinite(distances).sum(axis=1) < _FEWEST_IN_COLUMN
    looks = np.array([ridge.mean(Map.GLOSS) for ridge in ridges])
    marginal = outside & (few | (looks > _LOOKS_SO / 2))
    return np.asarray(between | marginal | ((sizes < 0.9) & (looks > _LOOKS_SO)) | (sizes < _SMALL))


def layers(ridges: list[Ridge]) -> list[Layer]:
    """Each line's layer. The usual size is that of the lines that cover most of the page."""
    lengths, heights = np.array([(ridge.length, ridge.height) for ridge in ridges]).T
    sizes = heights / _usual(heights, lengths * heights**2)
    looks = np.array([ridge.mean(Map.HEADING) for ridge in ridges])
    headings = (sizes > _LARGE) | (looks > max(_LOOKS_SO, 2 * _usual(looks, lengths)))
    return [
        "heading" if heading else "gloss" if gloss else "main"
        for heading, gloss in zip(headings, _glosses(ridges, lengths, sizes), strict=True)
    ]
