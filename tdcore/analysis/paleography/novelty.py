"""Whether a query's letters are of a kind that the reference knows at all."""

from dataclasses import dataclass, replace

import numpy as np

from tdcore.analysis.paleography.features import Shapes, letter_means, rows_by
from tdcore.analysis.paleography.trials import (
    at_size,
    draw_trials,
    prediction_spread,
    query_weights,
    trial_sizes,
)
from tdcore.arrays import Floats, Ints
from tdcore.corpus.datasets.library import Library
from tdcore.models.geometry.subspace import squared_distances, squared_lengths

UNUSUAL = 1.5
"""Standard errors of strangeness past which an answer comes with a caution."""

_LIMIT_RANGE = 2.0, 3.0
_DIMENSIONS = 40  # later axes tell more of a photograph's sharpness than of form
_DRAWS = 4
_PRIOR = 3


def log_distances(vectors: Floats, means: Floats, whiteners: Floats | None = None) -> Floats:
    """From each crop to every letter's centroid, (n, letters). `whiteners` damp tangents."""
    vectors = vectors[:, : means.shape[1]]
    if whiteners is None:
        return np.log(squared_distances(vectors, means) + 1e-4)
    pairs = zip(means, whiteners, strict=True)
    return np.log([squared_lengths((vectors - mean) @ root.T) + 1e-4 for mean, root in pairs]).T


def _excesses(distances: Floats, letters: Ints, usual: Floats) -> Floats:
    """How much further than usual each crop is from its letter, and from the nearest: (n, 2)."""
    excess = distances - usual
    return np.column_stack([excess[np.arange(len(letters)), letters], excess.min(axis=1)])


@dataclass(frozen=True, eq=False)
class Novelty:
    """How far the reference's own documents, held out, lie from its letters' centroids.

    `usual` is each letter's mean log distance. `centres` and `spreads` (sizes, 2) describe a
    document's mean excess over that, by its labels and by whichever letters are nearest.

    A query whose strangeness passes `limit` is outside the reference's range. That is the
    strangeness of the reference's own strangest document, kept between 2 and 3. Only a library
    has letters enough for `whiteners`, which damp the ways in which each letter varies.
    """

    means: Floats
    usual: Floats
    sizes: Ints
    centres: Floats
    spreads: Floats
    limit: float
    whiteners: Floats | None = None

    @classmethod
    def fit(
        cls, shapes: Shapes, folds: Ints, size: int, whiteners: Floats | None = None
    ) -> Novelty:
        """Fit to `size` letters, given each crop's fold."""
        shapes = shapes.leading(_DIMENSIONS) if whiteners is None else shapes
        distances = np.empty((len(shapes), size), np.float32)
        for fold, rows in rows_by(folds):
            means = letter_means(shapes.take(folds != fold), size)
            distances[rows] = log_distances(shapes.vectors[rows], means, whiteners)
        own = distances[np.arange(len(shapes)), shapes.letters]
        counts = np.bincount(shapes.letters, minlength=size)
        usual = (np.bincount(shapes.letters, own, size) + _PRIOR * own.mean()) / (counts + _PRIOR)
        usual = usual.astype(np.float32)
        sizes, owners = trial_sizes(shapes.owners), len(np.unique(shapes.owners))
        trials = draw_trials(shapes, sizes, _DRAWS, np.random.default_rng(0))
        excess = trials.weights @ _excesses(distances, shapes.letters, usual)
        levels = [excess[rows] for _, rows in rows_by(trials.levels)]
        centres = np.array([level.mean(axis=0) for level in levels])
        spreads = np.array([[prediction_spread(way, owners) for way in one.T] for one in levels])
        strangest = (levels[-1][:, 0].max() - centres[-1, 0]) / spreads[-1, 0]
        limit = float(np.clip(strangest, *_LIMIT_RANGE))
        return cls(letter_means(shapes, size), usual, sizes, centres, spreads, limit, whiteners)

    @classmethod
    def of(cls, library: Library) -> Novelty:
        """The model that was fitted to a library's crops when it was made."""
        return replace(cls(**library.novelty), limit=float(library.novelty["limit"]))

    def strangeness(self, query: Shapes, model_labelled: bool = False) -> float:
        """By how many standard errors a query lies further out than a held-out document does.

        A model gives each crop the label that it looks like, which would hide a foreign script.
        Such a query is measured from the nearest letters, as the reference is for comparison.
        """
        way = int(model_labelled)
        distances = log_distances(query.vectors, self.means, self.whiteners)
        excess = _excesses(distances, query.letters, self.usual)[:, way]
        centre = at_size(len(query), self.sizes, self.centres[:, way])
        spread = at_size(len(query), self.sizes, self.spreads[:, way])
        return float(query_weights(query.letters) @ excess - centre) / spread
