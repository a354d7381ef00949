"""Finding labels that hold two forms, such as long and round s.

Any cloud of letters can be cut in two. A split is proposed only if letters that had no part in
choosing the cut also fall into two heaps along it.
"""

from dataclasses import dataclass

import numpy as np

from tdcore.analysis.census import status
from tdcore.analysis.review import stroke_points
from tdcore.arrays import Bools, Floats, Ints
from tdcore.corpus.letters import Corpus
from tdcore.models.subspace import principal_tangents
from tdcore.progress import Progress, part, silent

FEWEST = 16
"""Examples of a label below which no split is sought."""

_CLEAR = 3.6
_SMALLEST_SHARE, _SMALLEST_FORM = 0.05, 3
_SAMPLE, _STARTS, _HALVINGS = 1200, 4, 2


@dataclass(frozen=True, eq=False)
class Form:
    """One allograph: its rows, the most typical first, and its tangent model on pixels."""

    rows: Ints
    centroid: Floats
    tangent: Floats
    """Scaled to one standard deviation."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """The best way to split a label, the commoner form first."""

    label: str
    forms: tuple[Form, Form]
    separation: float
    """The gap between the forms' held-out letters, in standard deviations within a form."""
    documents: int
    documents_with_both: int

    @property
    def clear(self) -> bool:
        """Whether the gap is wider than one form gives when it is cut in two."""
        return self.separation >= _CLEAR + 4 / np.sqrt(sum(len(form.rows) for form in self.forms))


def _best_cut(values: Floats) -> tuple[float, float]:
    """Where to cut values in two with the least spread within, and the separation that gives."""
    ordered = np.sort(values.astype(float))
    count = len(ordered)
    least = min(max(_SMALLEST_FORM, round(_SMALLEST_SHARE * count)), count // 2)
    below = np.arange(least, count - least + 1)
    sums = np.cumsum(ordered)[below - 1]
    gaps = (ordered.sum() - sums) / (count - below) - sums / below
    between = gaps**2 * below * (count - below) / count**2
    best = between.argmax()
    within = max(ordered.var() - between[best], 1e-12)
    return ordered[below[best] - 1 : below[best] + 1].mean(), float(gaps[best] / np.sqrt(within))


def _axis(points: Floats) -> Floats:
    """The direction along which points part most clearly: two-means from each leading axis."""
    centred = points - points.mean(axis=0)
    best, best_separation = centred[0], -1.0
    for axis in principal_tangents(centred, _STARTS):
        along = centred @ axis
        for _ in range(8):
            side = along > _best_cut(along)[0]
            if side.all() or not side.any():
                break
            axis = centred[side].mean(axis=0) - centred[~side].mean(axis=0)  # noqa: PLW2901
            along = centred @ axis
        separation = _best_cut(along)[1]
        if separation > best_separation:
            best, best_separation = axis, separation
    return np.asarray(best / (np.linalg.norm(best) + 1e-12))


def two_forms(points: Floats, rng: np.random.Generator) -> tuple[Bools, float]:
    """Which of a label's points (n, d) are of the second form, and the held-out separation."""
    sample = points[rng.permutation(len(points))[:_SAMPLE]]
    separations = []
    for _ in range(_HALVINGS):
        halves = np.array_split(rng.permutation(sample), 2)
        for chosen, held in (halves, halves[::-1]):
            separations.append(_best_cut(held @ _axis(chosen))[1])
    along = points @ _axis(sample)
    side = along > _best_cut(along)[0]
    return (side if side.mean() < 0.5 else ~side), float(np.median(separations))


def _form(corpus: Corpus, rows: Ints, points: Floats) -> Form:
    order = np.argsort(np.linalg.norm(points - points.mean(axis=0), axis=1), kind="stable")
    images = corpus.images[rows[:: len(rows) // _SAMPLE + 1]]
    centroid = images.mean(axis=0)
    residuals = (images - centroid).reshape(len(images), -1)
    tangent = principal_tangents(residuals, 1)[0]
    return Form(
        rows[order], centroid, (tangent * (residuals @ tangent).std()).reshape(centroid.shape)
    )


def propose_splits(corpus: Corpus, progress: Progress = silent) -> list[Proposal]:
    """The best split of each label that has enough accepted letters, the clearest first."""
    usable = np.where(status(corpus) == "accepted", corpus.labels, "")
    labels, sizes = np.unique(usable, return_counts=True)
    labels = labels[(sizes >= FEWEST) & (labels != "")]
    if len(labels) == 0:
        return []
    points = stroke_points(corpus.images, part(progress, 0, 0.5))
    documents = corpus.column("document")
    proposals = []
    for number, label in enumerate(labels.tolist()):
        progress(0.5 + 0.5 * number / len(labels), f"Looking for two forms of {label}")
        rows = np.flatnonzero(usable == label)
        rarer, separation = two_forms(points[rows], np.random.default_rng(0))
        if not rarer.any():
            continue
        first, second = (_form(corpus, each, points[each]) for each in (rows[~rarer], rows[rarer]))
        both = set(documents[first.rows]) & set(documents[second.rows])
        spread = len(set(documents[rows]) - {""}), len(both - {""})
        proposals.append(Proposal(label, (first, second), separation, *spread))
    return sorted(proposals, key=lambda each: (not each.clear, -each.separation))
