"""Training letters together with distorted copies of them, as points of a feature space."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tdcore.arrays import Floats, Ints
from tdcore.imaging.virtual import distort
from tdcore.models.features import PixelSpace, Space

_CHUNK = 1024
_BATCH = 256
_MOST_COPIES = 30
"""Of one letter: more teach nothing new."""
_FEWEST_A_CLASS = 30
_MOST_VALUES = 50_000_000
_EPOCHS = 5


class Copier:
    """Makes the copies. Flat rows have no geometry to distort, and get none."""

    def __init__(
        self, space: Space, X: Floats, codes: Ints, rng: np.random.Generator, wanted: bool = True
    ) -> None:
        self._space, self._X, self._codes, self._rng = space, X, codes, rng
        self._able = wanted and X.ndim == 3
        self._on_pixels = isinstance(space, PixelSpace)

    @cached_property
    def _originals(self) -> Floats:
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

    def _room(self, rows: Ints, total: int, thrifty: bool = False) -> tuple[Floats, Ints]:
        """An array of these letters with room for their copies, and each row's source.

        If `thrifty`, a large one is kept at half precision.
        """
        size = self._originals.shape[1]
        copied = self.sources(rows, min(total, _MOST_VALUES // size))
        sources = np.concatenate([rows, self._rng.permutation(copied)])
        halved = thrifty and len(copied) > 0 and len(sources) * size > _MOST_VALUES // 4
        points = np.empty((len(sources), size), np.float16 if halved else np.float32)
        for at in range(0, len(rows), _CHUNK):
            chunk = rows[at : at + _CHUNK]
            points[at : at + len(chunk)] = self._originals[chunk]
        return points, sources

    def sample(self, rows: Ints, total: int) -> tuple[Floats, Ints]:
        """These letters and then their copies, about `total` points, and the source of each."""
        points, sources = self._room(rows, total)
        self.points(sources[len(rows) :], points[len(rows) :])
        return points, sources

    def batches(self) -> tuple[Iterator[tuple[Floats, Ints]], int]:
        """Endless random batches of all letters and copies, and how many are worth training on.

        The copies are made as the batches are drawn, so that training starts at once.
        """
        size = self._originals.shape[1]
        # More pixels need more copies; stroke directions gain from copies for much longer.
        on_pixels = max(16_000, min(40 * size, 5 * len(self._X), 40_000))
        total = on_pixels if self._on_pixels else 100_000
        points, sources = self._room(np.arange(len(self._X)), total, thrifty=True)

        def draw() -> Iterator[tuple[Floats, Ints]]:
            made = len(self._X)
            while True:
                fresh = slice(made, made + _CHUNK // 2)
                self.points(sources[fresh], points[fresh])
                made = min(fresh.stop, len(points))
                chosen = self._rng.integers(made, size=_BATCH)
                yield points[chosen].astype(np.float32, copy=False), self._codes[sources[chosen]]

        return draw(), int(np.clip(_EPOCHS * len(points) // _BATCH, 100, 1200))
