"""Keeping the user's corrections when a page is cut again, in a project or in a folder."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tdcore.arrays import Bools, Floats
from tdcore.folios.layout import Box, Cut

Row = Mapping[str, Any]

OF_THE_CUT = ("letter", "status", *Box._fields)
"""A letter that differs in one of these from how it was cut has been corrected, and stays."""

_SAME_PLACE = 0.5  # the overlap at which two boxes are on one letter, whatever their labels
_SAME_LETTER = 0.2  # the overlap that suffices when the labels agree


class Earlier(NamedTuple):
    """A letter as it `was` cut (None if it was drawn), and as it is `now` (None if deleted).

    It is `touched` if it was corrected in some way that its row does not show.
    """

    was: Row | None
    now: Row | None
    touched: bool = False

    @property
    def corrected(self) -> bool:
        """Whether the user has seen to the letter itself, and not only to what is said of it."""
        was, now = self.was, self.now
        return (
            not was or not now or self.touched or any(was.get(k) != now.get(k) for k in OF_THE_CUT)
        )

    @property
    def edits(self) -> dict[str, Any]:
        """The cells that the user has changed or added."""
        was, now = self.was or {}, self.now or {}
        return {k: now.get(k, "") for k in {*was, *now} if now.get(k, "") != was.get(k, "")}


def cut_fields(cut: Cut) -> dict[str, Any]:
    """A cut as a row of a table."""
    return {
        "letter": cut.letter,
        **dict(zip(Box._fields, map(int, cut.box), strict=True)),
        "confidence": round(float(cut.confidence), 3),
        "status": "doubtful" if cut.doubtful else "accepted",
        "line": int(cut.line),
        "position": int(cut.position),
        **{name: getattr(cut, name) for name in ("marks", "layer", "labelled_by")},
    }


def overlaps(boxes: ArrayLike, others: ArrayLike) -> Floats:
    """Intersection over union (n, m) of two lists of boxes (x, y, width, height)."""
    a = np.asarray(boxes, np.float32).reshape(-1, 1, 4)
    b = np.asarray(others, np.float32).reshape(1, -1, 4)
    shared = np.ones((a.shape[0], b.shape[1]), np.float32)
    for axis in (0, 1):
        far = np.minimum(a[..., axis] + a[..., axis + 2], b[..., axis] + b[..., axis + 2])
        shared *= np.maximum(far - np.maximum(a[..., axis], b[..., axis]), 0)
    return shared / np.maximum(a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - shared, 1)


def _box(row: Row) -> list[float]:
    try:
        return [float(str(row[side]).replace(",", ".")) for side in Box._fields]
    except KeyError, ValueError:
        return [0, 0, 0, 0]


def _claimed(cuts: Sequence[Row], standing: Sequence[Earlier]) -> Bools:
    """Which cuts are letters that stand. A place that one was moved from is free for any other."""
    held = [each.now or each.was or {} for each in standing]
    if not held:
        return np.zeros(len(cuts), bool)
    rows = held + [each.was for each in standing if each.was and each.now]
    overlap = overlaps(list(map(_box, cuts)), list(map(_box, rows)))
    labels, known = (
        np.array([row.get("letter", "") for row in each], str) for each in (cuts, rows)
    )
    alike = (labels[:, None] == known) & (overlap > _SAME_LETTER)
    return np.asarray(alike.any(axis=1) | (overlap[:, : len(held)] > _SAME_PLACE).any(axis=1))


def reconcile(
    cuts: Sequence[Row], earlier: Sequence[Earlier]
) -> tuple[list[int], dict[int, dict[str, Any]]]:
    """Which of a page's earlier letters give way to a new cutting, and which cuts are then added.

    Each of those cuts comes with the edits of the letter that it replaces, such as another hand,
    or else with those made to the whole page. A corrected letter never gives way, and neither does
    one cut from a typed text to a cutting that was only read.
    """
    read = all(cut.get("labelled_by") for cut in cuts)
    stands = [e.corrected or (read and not (e.was or {}).get("labelled_by")) for e in earlier]
    replaced = [index for index, stays in enumerate(stands) if not stays]
    claimed = _claimed(cuts, [each for each, stays in zip(earlier, stands, strict=True) if stays])
    fresh = np.flatnonzero(~claimed).tolist()
    edits = [earlier[index].edits for index in replaced]
    if not any(edits):
        return replaced, {index: {} for index in fresh}
    everywhere = dict(set.intersection(*(set(each.items()) for each in edits)))
    places = [_box(earlier[index].was or {}) for index in replaced]
    overlap = overlaps([_box(cuts[index]) for index in fresh], places)
    carried = [edits[row.argmax()] if row.max() > _SAME_LETTER else everywhere for row in overlap]
    return replaced, dict(zip(fresh, carried, strict=True))
