"""The descriptors of letters that a stored model can name.

A name stands for one function for ever. To change a descriptor, add it under the next number.
"""

from collections.abc import Callable

import numpy as np

from tdcore.arrays import Floats
from tdcore.imaging.moments import align
from tdcore.imaging.strokes import SampledStrokeGrid, StrokeGrid

Descriptor = Callable[[Floats], Floats]
"""Turns images (n, h, w) into features (n, d)."""

_ALIGNED = (21, 21)


def _two_views(images: Floats, aligned: Floats, kind: type[StrokeGrid]) -> Floats:
    """Stroke directions of each letter as it stands, and centred, upright and of one size.

    The first keeps what the crop's frame says of a letter; the second is free of a careless frame.
    Last comes the log of the width over the height of all that is inked.
    """
    inked = images > 0.002
    proportions = np.log((inked.any(axis=1).sum(axis=1) + 1) / (inked.any(axis=2).sum(axis=1) + 1))
    parts = [
        kind.across(images.shape[1:], 8, 12, fade=True).describe(images),
        0.5 * kind.across(_ALIGNED, 7, 8, fade=True).describe(aligned),
        0.5 * proportions[:, None],
    ]
    return np.hstack(parts, dtype=np.float32)


DESCRIPTORS: dict[str, Descriptor] = {
    "strokes-1": lambda X: _two_views(X, np.maximum(align(X, _ALIGNED), 0), StrokeGrid),
    "strokes-2": lambda X: _two_views(X, align(X, _ALIGNED, cubic=False), SampledStrokeGrid),
    "fine-strokes-1": StrokeGrid(sigma=0.75, step=3.0, directions=12).describe,
}
