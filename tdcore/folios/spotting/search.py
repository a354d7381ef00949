"""Finding more of a letter on photographs, from two or three examples of it.

Every window of a page is described by its stroke directions, whitened so that what all writing
has in common counts for little. A linear filter picks a shortlist, and that is ranked by tangent
distance from the examples, with a penalty for being like a place that the user has refused,
and for being read as another letter than the examples.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from tdcore import linalg
from tdcore.arrays import Floats, Ints, Pixels
from tdcore.errors import InputError
from tdcore.folios.layout import Box
from tdcore.folios.lines.writing import ink_map, rescale, survey, to_grey
from tdcore.folios.spotting.readings import ReadLetters, agreed_letter
from tdcore.folios.spotting.windows import LETTER_SIZE, Window, stroke_field
from tdcore.imaging.strokes import unit_rows
from tdcore.models.geometry.subspace import squared_distances, squared_lengths
from tdcore.progress import Progress, silent

PROPOSALS = 20

_SHORTLIST = 1000  # places kept from each page, and twice as many from all pages together
_EXAMPLES = 60  # the latest accepted places that are learnt from, and as many refused
_EXAMPLE_PAGES = 6
_BACKGROUND = 10_000  # windows that show what writing in general is like
_MAX_INK_PIXELS = 12_000_000
_SHRINKAGE = 0.4
_TANGENT_FREEDOM, _EXAMPLE_FREEDOM = 3.0, 2.0  # how cheaply the model moves along each kind
_BORROWED = (5, 10)  # best matches that join the examples, at half weight, in each round
_REFUSAL_WEIGHT = 0.4
_MISREAD = 0.3  # added to the distance of a place that is not read as the examples are


class Place(NamedTuple):
    """A box on a page."""

    page: str
    box: Box


def _centres(boxes: Sequence[Box] | Floats) -> Floats:
    array = np.asarray(boxes, float).reshape(-1, 4)
    return array[:, :2] + array[:, 2:] / 2


class _Pages:
    """Pages as ink, each scaled so that the letter is about `LETTER_SIZE` pixels high."""

    def __init__(self, read: Callable[[str], Pixels], examples: Sequence[Place]) -> None:
        self._read = read
        self.grey = lru_cache(2)(lambda page: to_grey(self._read(page)))
        self._pitch = lru_cache(None)(lambda page: survey(self.grey(page))[1])
        self._first = examples[0].page
        sizes = [np.array(box[2:]) / self.enlargement(page) for page, box in examples]
        self.size = np.median(sizes, axis=0)
        self.scale = LETTER_SIZE / (self.size.max() ** 0.5 * self.size.prod() ** 0.25)
        self.ink = lru_cache(_EXAMPLE_PAGES)(self._ink)
        self.field = lru_cache(1)(lambda page: stroke_field(self.ink(page)[0]))
        self._letters = lru_cache(_EXAMPLE_PAGES)(lambda page: ReadLetters.of(self._read(page)))
        self._letter = agreed_letter(
            [self._letters(page).at(np.array([box]))[0] for page, box in sorted(examples)]
        )

    def penalties(self, page: str, boxes: Floats) -> Floats:
        """What is held against each box on a page, if the reader knows the examples' letter."""
        if not self._letter:
            return np.zeros(len(boxes))
        return _MISREAD * np.array([read != self._letter for read in self._letters(page).at(boxes)])

    def enlargement(self, page: str) -> float:
        """How much larger a page's writing is than the first example's, to judge by its lines."""
        ratio = 1.0 if page == self._first else self._pitch(page) / self._pitch(self._first)
        return 1.0 if 0.92 < ratio < 1.08 else ratio

    def _ink(self, page: str) -> tuple[Floats, Floats]:
        """The ink, and its pixels (across, down) to one of the photograph's."""
        grey = self.grey(page)
        scale = min(self.scale / self.enlargement(page), (_MAX_INK_PIXELS / grey.size) ** 0.5)
        small = rescale(grey, max(scale, 8 / min(grey.shape)))
        return ink_map(small, 0.8 * LETTER_SIZE), np.divide(small.shape, grey.shape)[::-1]

    def located(self, places: Sequence[Place]) -> Iterator[tuple[Floats, Floats]]:
        """Each place's ink and its centre there, page by page."""
        for page, box in sorted(places):
            ink, scale = self.ink(page)
            yield ink, _centres([box])[0] * scale


def _latest(places: Sequence[Place]) -> list[Place]:
    pages = list(dict.fromkeys(place.page for place in reversed(places)))[:_EXAMPLE_PAGES]
    return [place for place in places if place.page in pages][-_EXAMPLES:]


def _whitening(field: Floats, window: Window) -> tuple[Floats, Floats]:
    """The mean of windows on writing, and the matrix that gives them unit covariance."""
    edges = cv2.blur(field[:-1].sum(axis=0), (5, 5))
    y, x = np.nonzero(edges >= (edges.min() + np.percentile(edges[::3, ::3], 99)) / 2)
    drawn = np.random.default_rng(0).integers(len(y), size=_BACKGROUND)
    samples = window.read(field, y[drawn], x[drawn])
    mean = samples.mean(axis=0)
    samples -= mean
    covariance = samples.T @ samples / len(samples)
    identity = np.eye(len(covariance), dtype=np.float32)
    covariance += identity * (_SHRINKAGE * covariance.diagonal().mean() + 1e-8)
    factor = linalg.cholesky(covariance, lower=True)
    return mean, linalg.solve_triangular(factor, identity, lower=True).T


def tangent_distances(X: Floats, members: Floats, weights: Floats, tangents: Floats) -> Floats:
    """Squared distances (n,) from X to the tangent model of some weighted members.

    Its centroid is their mean. It moves along `tangents` and towards each member, at a cost of
    the squared length of the move's coefficients, so that few examples cannot explain everything.
    """
    shares = (weights / weights.sum()).astype(X.dtype)
    centroid = shares @ members
    spread = (members - centroid) * np.sqrt(shares)[:, None]
    directions = np.vstack([_TANGENT_FREEDOM * tangents, _EXAMPLE_FREEDOM * spread])
    residuals = X - centroid
    along = residuals @ directions.T
    moves = np.linalg.solve(directions @ directions.T + np.eye(len(directions)), along.T).T
    return np.asarray(squared_lengths(residuals) - (along * moves).sum(axis=1))


@dataclass(frozen=True, eq=False)
class _Model:
    """Unit-length whitened features of the accepted and refused places, and the tangents."""

    window: Window
    mean: Floats
    whitener: Floats
    accepted: Floats
    refused: Floats
    tangents: Floats

    @classmethod
    def learn(cls, pages: _Pages, examples: Sequence[Place], refused: Sequence[Place]) -> _Model:
        window = Window.around(*(pages.size * pages.scale))
        mean, whitener = _whitening(pages.field(examples[0].page), window)
        accepted, others = (
            (np.reshape([window.at(*at) for at in pages.located(places)], (-1, len(mean))) - mean)
            @ whitener
            for places in (examples, refused)
        )
        tangents = np.mean([window.tangents(*at) for at in pages.located(examples[-5:])], axis=0)
        tangents = tangents @ whitener / max(np.sqrt(squared_lengths(accepted)).mean(), 1e-6)
        accepted, others = (unit_rows(rows.astype(np.float32)) for rows in (accepted, others))
        return cls(window, mean, whitener, accepted, others, tangents.astype(np.float32))

    def distances(self, X: Floats, borrowed: Ints | None = None) -> Floats:
        members = self.accepted if borrowed is None else np.vstack([self.accepted, X[borrowed]])
        weights = np.where(np.arange(len(members)) < len(self.accepted), 1.0, 0.5)
        distances = tangent_distances(X, members, weights, self.tangents)
        return distances + _REFUSAL_WEIGHT * self._objection(X) if len(self.refused) else distances

    def _objection(self, X: Floats) -> Floats:
        """From about -1 near accepted places to 1 near refused ones, by kernel ridge regression."""
        judged = np.vstack([self.accepted, self.refused])
        verdicts = np.r_[-np.ones(len(self.accepted)), np.ones(len(self.refused))]
        gram = np.exp(-squared_distances(judged, judged)) + 0.1 * np.eye(len(judged))
        return np.asarray(np.exp(-squared_distances(X, judged)) @ np.linalg.solve(gram, verdicts))

    def shortlist(self, field: Floats, free: Callable[[Floats], Ints]) -> tuple[Floats, Floats]:
        """The centres (x, y) and features of the likeliest places among those that are free."""
        scores = self.window.correlate(field, self.whitener @ self.accepted.mean(axis=0))
        peaks = scores >= cv2.dilate(scores, np.ones((5, 3), np.uint8))
        y, x = np.nonzero(peaks & (cv2.blur(field[-1], (5, 5)) > 0.12))
        order = np.argsort(-scores[y, x])
        centres = np.c_[x, y][order] * 2.0 + 1
        kept = free(centres)[:_SHORTLIST]
        features = self.window.read(field, y[order[kept]], x[order[kept]]) - self.mean
        return centres[kept], unit_rows(features @ self.whitener)


def _outside(centres: Floats, boxes: Floats, shape: tuple[int, ...]) -> Ints:
    covered = np.zeros(shape, bool)
    for x, y, width, height in np.round(boxes).clip(0).astype(int):
        covered[y : y + height + 1, x : x + width + 1] = True
    x, y = np.minimum(centres, np.array(shape[::-1]) - 1).astype(int).T
    return np.flatnonzero(~covered[y, x])


def _best_apart(distances: Floats, found: Floats, count: int) -> Ints:
    """The nearest of rows (page, x, y, width, height), no two on the same letter."""
    kept: list[int] = []
    for index in np.argsort(distances):
        gaps = np.abs(found[kept, :3] - found[index, :3])
        if (gaps > (0, *0.7 * found[index, 3:])).any(axis=1).all():
            kept.append(index)
            if len(kept) == count:
                break
    return np.array(kept, int)


def _search(
    pages: _Pages, model: _Model, page: str, avoided: Sequence[Place]
) -> tuple[Floats, Floats]:
    """One page's shortlist: its boxes and their features."""
    ink, scale = pages.ink(page)
    boxes = np.reshape([box for on, box in avoided if on == page], (-1, 4)) * np.tile(scale, 2)
    centres, features = model.shortlist(
        pages.field(page), lambda at: _outside(at, boxes, ink.shape)
    )
    size = np.tile(pages.size * pages.enlargement(page), (len(centres), 1))
    return np.c_[centres / scale - size / 2, size], features


def _framed(pixels: Pixels, place: Floats) -> tuple[Box, Pixels]:
    """A proposal's box within its page, and a picture of it with its neighbours paler."""
    near = np.round(place[:2]).clip(0).astype(int)
    far = np.minimum(np.round(place[:2] + place[2:]).astype(int), pixels.shape[1::-1])
    margin = round(0.35 * max(place[2:]))
    left, top = np.maximum(near - margin, 0)
    around = pixels[top : far[1] + margin, left : far[0] + margin]
    picture = around // 2 + 127
    inside = np.s_[near[1] - top : far[1] - top, near[0] - left : far[0] - left]
    picture[inside] = around[inside]
    return Box(*near.tolist(), *(far - near).tolist()), picture


def find_more(
    read: Callable[[str], Pixels],
    titles: Sequence[str],
    examples: Sequence[Place],
    refused: Sequence[Place] = (),
    taken: Sequence[Place] = (),
    count: int = PROPOSALS,
    progress: Progress = silent,
) -> list[tuple[Place, Pixels]]:
    """The places on these pages most like the examples, the likeliest first, each with a picture.

    `read` gives a page's photograph. Nothing is proposed where an example, a refused place or a
    `taken` one lies. Memory does not grow with the number of pages.
    """
    if not examples:
        raise InputError("Draw a box round two or three examples of the letter first.")
    read = lru_cache(1)(read)
    progress(0, "learning the examples")
    pages = _Pages(read, _latest(examples))
    model = _Model.learn(pages, _latest(examples), _latest(refused))
    avoided = [*examples, *refused, *taken]
    found, features = np.empty((0, 5)), np.empty((0, len(model.mean)), np.float32)
    penalties = np.empty(0)
    for number, title in enumerate(titles):
        progress(0.9 * number / len(titles), title)
        boxes, more = _search(pages, model, title, avoided)
        found = np.vstack([found, np.c_[np.full(len(boxes), number), boxes]])
        features = np.vstack([features, more])
        penalties = np.r_[penalties, pages.penalties(title, boxes)]
        kept = np.argsort(model.distances(features) + penalties)[: 2 * _SHORTLIST]
        found, features, penalties = found[kept], features[kept], penalties[kept]

    distances = model.distances(features) + penalties
    for borrowed in _BORROWED:
        distances = model.distances(features, _best_apart(distances, found, borrowed)) + penalties
    best = found[_best_apart(distances, found, count)]
    proposals: dict[int, tuple[Place, Pixels]] = {}
    for rank in np.argsort(best[:, 0]):
        title = titles[int(best[rank, 0])]
        progress(0.9 + 0.1 * len(proposals) / len(best), "taking pictures")
        box, picture = _framed(read(title), best[rank, 1:])
        proposals[rank] = Place(title, box), picture
    return [proposals[rank] for rank in range(len(best))]
