"""Training letters together with distorted copies of them, as points of a feature space."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.imaging.virtual import distort
from tdcore.models.geometry.features import PixelSpace, Space

_CHUNK = 1024
_BATCH = 256
_MOST_COPIES = 30
"""Of one letter: more teach nothing new."""
_FEWEST_A_CLASS = 30
_MOST_VALUES = 50_000_000
_EPOCHS = 5
_BORROWING = (60, 250), (0.4, 0.0)
"""Letters a class, and the share of another's departure that a point then takes on."""


class Copier:
    """Makes the copies. Flat rows have no geometry to distort, and get none."""

    def __init__(
        self, space: Space, X: Floats, codes: Ints, rng: np.random.Generator, wanted: bool = True
    ) -> None:
        self._space, self._X, self._codes, self._rng = space, X, codes, rng
        self._able = wanted and X.ndim == 3
        self._on_pixels = isinstance(space, PixelSpace)

    @cached_property
    def originals(self) -> Floats:
        """The letters themselves, as points."""
        return self._space.encode(self._X)

    def sources(self, rows: Ints, total: int) -> Ints:
        """Which of these letters to copy to reach about `total` in all. Thin classes get extra."""
        if not self._able or len(rows) == 0:
            return rows[:0]
        codes = self._codes[rows]
        counts = np.bincount(codes)
        growth = np.clip(total / len(rows), 1, _MOST_COPIES)
        extra = np.maximum(np.round(counts * growth).astype(int), _FEWEST_A_CLASS) - counts
        shuffled = (self._rng.permutation(rows[codes == code]) for code in np.flatnonzero(counts))
        return np.concatenate([np.resize(own, extra[self._codes[own[0]]]) for own in shuffled])

    def points(self, sources: Ints, out: Floats | None = None) -> Floats:
        """A fresh copy of each of these letters, (len(sources), d)."""
        if out is None:
            out = np.empty((len(sources), self._space.encode(self._X[:1]).size), np.float32)
        # Stroke directions change more slowly than pixels, and so bear stronger distortion.
        strength = 0.7 if self._on_pixels else 1.3
        for at in range(0, len(sources), _CHUNK):
            images = self._X[sources[at : at + _CHUNK]]
            out[at : at + _CHUNK] = self._space.encode(distort(images, self._rng, strength))
        return out

    def _with_copies(self, rows: Ints, total: int) -> Ints:
        """These letters, and then the source of each of their copies, shuffled."""
        copied = self.sources(rows, min(total, _MOST_VALUES // self.originals.shape[1]))
        return np.concatenate([rows, self._rng.permutation(copied)])

    def sample(self, *parts: tuple[Ints, int]) -> tuple[Floats, list[Ints]]:
        """The points of several parts in one array, and each part's sources.

        A part names some letters and a total: the letters come first, then copies up to it.
        """
        sources = [self._with_copies(rows, total) for rows, total in parts]
        points, start = self.originals[np.concatenate(sources)], 0
        for (rows, _), own in zip(parts, sources, strict=True):
            self.points(own[len(rows) :], points[start + len(rows) : start + len(own)])
            start += len(own)
        return points, sources

    def batches(self) -> tuple[Iterator[tuple[Floats, Ints]], int]:
        """Endless random batches of all letters and copies, and how many are worth training on.

        The copies are made as the batches are drawn, so that training starts at once.
        """
        size = self.originals.shape[1]
        total = int(np.clip(5 * len(self._X), 16_000, 40_000) * (1 if self._on_pixels else 1.25))
        sources = self._with_copies(np.arange(len(self._X)), total)
        halved = len(sources) > len(self._X) and len(sources) * size > _MOST_VALUES // 4
        points = np.empty((len(sources), size), np.float16 if halved else np.float32)
        points[: len(self._X)] = self.originals

        # Letters of all classes vary in much the same ways, so where examples are few, each point
        # borrows part of another's departure from its class.
        sizes = np.bincount(self._codes)
        borrowed = float(np.interp(np.median(sizes), *_BORROWING)) * self._able
        classes = range(len(sizes)) if borrowed else ()
        means = np.array([self.originals[self._codes == code].mean(axis=0) for code in classes])
        codes = self._codes[sources]

        def draw() -> Iterator[tuple[Floats, Ints]]:
            made = len(self._X)
            while True:
                fresh = slice(made, made + _CHUNK // 2)
                self.points(sources[fresh], points[fresh])
                made = min(fresh.stop, len(points))
                chosen = self._rng.integers(made, size=_BATCH)
                batch = points[chosen].astype(np.float32, copy=False)
                if borrowed:
                    lenders = self._rng.integers(made, size=_BATCH)
                    batch += borrowed * (points[lenders] - means[codes[lenders]])
                yield batch, codes[chosen]

        # A model of few pixels settles before it has seen each copy often.
        enough = max(16_000, 40 * size, len(self._X)) if self._on_pixels else len(points)
        return draw(), int(np.clip(_EPOCHS * min(len(points), enough) // _BATCH, 100, 1200))
