"""Finding labels that hold two forms, such as long and round s.

Any cloud of letters can be cut in two. A split is proposed only if letters that had no part in
choosing the cut also fall into two heaps along it, and only if some hands use both forms: two hands
that each have their own form are a difference of hand.
"""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from tdcore.analysis.curation.census import status
from tdcore.analysis.curation.review import stroke_points
from tdcore.arrays import Bools, Floats, Ints, Labels
from tdcore.corpus.letters import Corpus
from tdcore.models.geometry.subspace import principal_tangents
from tdcore.progress import Progress, part, silent

FEWEST = 16
"""Examples of a label below which no split is sought."""

_CLEAR, _UNMISTAKABLE = 3.6, 7.0
_SMALLEST_SHARE, _SMALLEST_FORM = 0.05, 3
_DOCUMENTS_TRIED, _AGREEMENT = 8, 0.4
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
    clear: bool
    """Whether the split is proposed: the forms lie apart, and not merely hand from hand."""


def _is_distinct(separation: float, count: int) -> bool:
    """Whether a gap is wider than one form of so many letters gives when it is cut in two."""
    return bool(separation >= _CLEAR + 4 / np.sqrt(count))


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


def _using_both(second: Bools, documents: Labels) -> int:
    names, codes = np.unique(documents, return_inverse=True)
    share = np.bincount(codes, second) / np.bincount(codes)
    return int(np.sum((np.minimum(share, 1 - share) >= _SMALLEST_SHARE) & (names != "")))


def _within_documents(
    points: Floats, documents: Labels, rng: np.random.Generator
) -> tuple[Bools, float] | None:
    """A split found inside the largest documents and carried over to the rest, if there is one.

    Among a few unlike hands, the widest gap in all the letters lies between hands and hides it.
    """
    names, sizes = np.unique(documents, return_counts=True)
    found = []
    for name in names[np.argsort(-sizes)[: min(_DOCUMENTS_TRIED, np.sum(sizes >= FEWEST))]]:
        rows = np.flatnonzero(documents == name)
        side, separation = two_forms(points[rows], rng)
        if side.any() and _is_distinct(separation, len(rows)):
            step = points[rows[side]].mean(axis=0) - points[rows[~side]].mean(axis=0)
            found.append((rows, side, step / np.linalg.norm(step), separation))
    if not found:
        return None
    steps, gaps = (np.array([each[at] for each in found]) for at in (2, 3))
    agree = np.abs(steps @ steps.T) > _AGREEMENT
    leading = int((agree @ gaps).argmax())
    # With several documents to try, one of them parts by chance or by its bad cuts.
    if agree[leading].sum() < 2 and gaps[leading] < _UNMISTAKABLE:
        return None
    known = np.zeros(len(points), int)
    for rows, side, step, _ in compress(found, agree[leading]):
        known[rows] = np.where(side, 1, -1) * np.sign(step @ steps[leading])
    first, second = points[known < 0].mean(axis=0), points[known > 0].mean(axis=0)
    side = np.where(known, known > 0, (points - (first + second) / 2) @ (second - first) > 0)
    return (side if side.mean() < 0.5 else ~side), float(gaps[agree[leading]].max())


def _split(points: Floats, documents: Labels) -> tuple[Bools, float, bool]:
    """Which letters are of the rarer form, the separation, and whether to propose it."""
    rng = np.random.default_rng(0)
    side, separation = two_forms(points, rng)
    distinct = _is_distinct(separation, len(points))
    sizes = np.unique(documents, return_counts=True)[1]
    if len(sizes) == 1:
        return side, separation, distinct
    within = _within_documents(points, documents, rng)
    if within is not None:
        return *within, True
    # Where the documents are large enough to show two forms and none does, the gap is of hands.
    small = sizes[sizes < FEWEST].sum() > len(points) / 2
    return side, separation, bool(distinct and small and _using_both(side, documents))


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
        rarer, separation, clear = _split(points[rows], documents[rows])
        if not rarer.any():
            continue
        first, second = (_form(corpus, each, points[each]) for each in (rows[~rarer], rows[rarer]))
        spread = len(set(documents[rows]) - {""}), _using_both(rarer, documents[rows])
        proposals.append(Proposal(label, (first, second), separation, *spread, clear))
    return sorted(proposals, key=lambda each: (not each.clear, -each.separation))
