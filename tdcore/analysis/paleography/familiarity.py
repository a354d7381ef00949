"""Whether a query's letters are of a kind that the reference knows at all."""

from dataclasses import dataclass

import numpy as np

from tdcore.analysis.paleography.shapes import Shapes, letter_means, rows_by
from tdcore.analysis.paleography.trials import (
    at_size,
    draw_trials,
    prediction_spread,
    query_weights,
    trial_sizes,
)
from tdcore.arrays import Floats, Ints
from tdcore.models.subspace import squared_lengths

FOREIGN = 3.0
"""Standard errors of strangeness past which a query is outside the reference's range."""
UNUSUAL = 2.0
"""The same, past which an answer comes with a caution."""

_DIMENSIONS = 40  # later axes tell more of a photograph's sharpness than of form
_DRAWS = 4


def _log_distances(shapes: Shapes, means: Floats) -> Floats:
    return np.log(squared_lengths(shapes.vectors[:, :_DIMENSIONS] - means[shapes.letters]) + 1e-4)


@dataclass(frozen=True, eq=False)
class Familiarity:
    """How far the reference's own documents, held out, lie from its letters' centroids.

    `usual` is each letter's mean log distance. `centres` and `spreads` describe a document's mean
    excess over that, at each of the trial `sizes`.
    """

    means: Floats
    usual: Floats
    sizes: Ints
    centres: Floats
    spreads: Floats

    @classmethod
    def fit(cls, shapes: Shapes, folds: Ints, size: int) -> "Familiarity":
        """Fit to `size` letters, given each crop's fold."""
        shapes = shapes.leading(_DIMENSIONS)
        distances = np.empty(len(shapes))
        for fold, rows in rows_by(folds):
            means = letter_means(shapes.take(folds != fold), size)
            distances[rows] = _log_distances(shapes.take(rows), means)
        counts = np.bincount(shapes.letters, minlength=size)
        usual = (np.bincount(shapes.letters, distances, size) + distances.mean()) / (counts + 1)
        sizes = trial_sizes(shapes.owners)
        trials = draw_trials(shapes, sizes, _DRAWS, np.random.default_rng(0))
        excess = trials.weights @ (distances - usual[shapes.letters])
        levels = [excess[rows] for _, rows in rows_by(trials.levels)]
        owners = len(np.unique(shapes.owners))
        centres = np.array([level.mean() for level in levels])
        spreads = np.array([prediction_spread(level, owners) for level in levels])
        return cls(letter_means(shapes, size), usual, sizes, centres, spreads)

    def strangeness(self, query: Shapes) -> float:
        """By how many standard errors a query lies further out than a held-out document does."""
        excess = _log_distances(query, self.means) - self.usual[query.letters]
        centre = at_size(len(query), self.sizes, self.centres)
        spread = at_size(len(query), self.sizes, self.spreads)
        return float(query_weights(query.letters) @ excess - centre) / spread
