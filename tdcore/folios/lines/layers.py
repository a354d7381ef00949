"""Tell the main text from glosses and headings, by each line's look, size and place."""

import numpy as np

from tdcore.arrays import Floats
from tdcore.folios.layout import Layer
from tdcore.folios.lines.maps import Map
from tdcore.folios.lines.ridges import Ridge

_SHORT, _LONG = 0.35, 0.6  # of the usual length
_TINY, _SMALL, _LARGE = 0.68, 0.8, 1.35  # of the usual height
_BETWEEN, _ALONE = 0.68, 3.0  # of the usual distance from one line to the next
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


def layers(ridges: list[Ridge]) -> list[Layer]:
    """Each line's layer. Sizes are relative to those of the lines that cover most of the page.

    A gloss lies between two full lines, or beside the columns, or is small, or stands alone, as a
    catchword or a library's caption does. A heading is large, or stands above the text.
    """
    lengths, heights = np.array([(ridge.length, ridge.height) for ridge in ridges]).T
    rows = np.array([np.median(ridge.y) for ridge in ridges])
    like_gloss, like_heading = np.array(
        [(ridge.mean(Map.GLOSS), ridge.mean(Map.HEADING)) for ridge in ridges]
    ).T
    sizes = heights / _usual(heights, lengths * heights**2)
    lengths /= _usual(lengths, lengths * (sizes > _SMALL))
    full = (lengths > _LONG) & (sizes > _TINY)
    distances = _distances(ridges)
    pitch = np.median(distances[full][:, full].min(axis=1))
    nearest = np.where(full & (lengths > 1.2 * lengths[:, None]), distances, np.inf).min(axis=1)

    between = (nearest < _BETWEEN * pitch) & np.isfinite(pitch)
    few = np.isfinite(distances).sum(axis=1) < _FEWEST_IN_COLUMN
    beside = ~full & np.isinf(nearest) & (few | (lengths < _SHORT) | (like_gloss > _LOOKS_SO / 2))
    small = (
        ((sizes < _SMALL) & ~full) | (sizes < _TINY) | ((sizes < 0.9) & (like_gloss > _LOOKS_SO))
    )
    alone = distances.min(axis=1) > _ALONE * pitch
    text = full & ~alone
    above = ~text & (rows < rows[text].min(initial=np.inf) - 1.6 * pitch) & text.any()
    headings = (sizes > _LARGE) | (like_heading > max(_LOOKS_SO, 2 * _usual(like_heading, lengths)))
    return [
        "gloss" if gloss else "heading" if heading else "main"
        for gloss, heading in zip(
            between | beside | small | (alone & ~above), headings | above, strict=True
        )
    ]
