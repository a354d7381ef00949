"""Which cuts of a new harvest are letters that the user has already seen to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tdcore.arrays import Floats
from tdcore.folios.layout import Cut

_SAME_PLACE = 0.5  # the overlap at which two boxes are on one letter, whatever their labels
_SAME_LETTER = 0.2  # the overlap that suffices when the labels agree


class Claim(NamedTuple):
    """A letter that was drawn, corrected or deleted, and its box (x, y, width, height).

    The place that a letter was moved from is not `held`, and stays free for any other letter.
    """

    letter: str
    box: Sequence[float]
    held: bool


def overlaps(boxes: ArrayLike, others: ArrayLike) -> Floats:
    """Intersection over union (n, m) of two lists of boxes (x, y, width, height)."""
    a = np.asarray(boxes, np.float32).reshape(-1, 1, 4)
    b = np.asarray(others, np.float32).reshape(1, -1, 4)
    shared = np.ones((a.shape[0], b.shape[1]), np.float32)
    for axis in (0, 1):
        far = np.minimum(a[..., axis] + a[..., axis + 2], b[..., axis] + b[..., axis + 2])
        shared *= np.maximum(far - np.maximum(a[..., axis], b[..., axis]), 0)
    return shared / np.maximum(a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - shared, 1)


def unclaimed(cuts: Sequence[Cut], claims: Sequence[Claim]) -> list[Cut]:
    """The cuts that no claim stands for."""
    if not claims or not cuts:
        return list(cuts)
    letters, boxes, held = map(np.array, zip(*claims, strict=True))
    overlap = overlaps([cut.box for cut in cuts], boxes)
    alike = np.array([cut.letter for cut in cuts])[:, None] == letters
    claimed = (held & (overlap > _SAME_PLACE)) | (alike & (overlap > _SAME_LETTER))
    return [cut for cut, lost in zip(cuts, claimed.any(axis=1), strict=True) if not lost]


def predecessors(cuts: Sequence[Cut], boxes: ArrayLike) -> list[int | None]:
    """For each cut, which of some earlier boxes it takes the place of, if any."""
    overlap = overlaps([cut.box for cut in cuts], boxes)
    return [int(row.argmax()) if row.max(initial=0) > _SAME_LETTER else None for row in overlap]
