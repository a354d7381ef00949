"""What each kind of thing looks like on one page, always judged without the example in hand.

Kinds are Gaussians with one shared covariance, and their means are themselves drawn from a Gaussian
(probabilistic linear discriminant analysis: Ioffe, 2006). A rare kind therefore expects little,
and one seen only once expects what the page shows on average.
"""

import numpy as np
from scipy import sparse

from tdcore.arrays import Floats, Ints
from tdcore.linalg import eigh

_COMPONENTS = 40
_DISCRIMINANTS = 24
_RIDGE = 0.01
_SAMPLE = 3000


def principal_components(features: Floats) -> Floats:
    """(n, d) features, centred, on their leading principal axes."""
    centred = features - features.mean(axis=0)
    sample = centred[:: max(1, len(centred) // _SAMPLE)]
    size = features.shape[1]
    _, axes = eigh(sample.T @ sample, subset_by_index=(max(0, size - _COMPONENTS), size - 1))
    return np.asarray(centred @ axes, np.float32)


def with_ones(samples: Floats) -> Floats:
    """Add a column of ones, so that a sum of rows also counts them."""
    return np.column_stack([samples, np.ones(len(samples), samples.dtype)])


class Appearance:
    """Scores centred (n, d) `samples` against m examples, each of one of the `kinds`."""

    def __init__(self, samples: Floats, kinds: Ints) -> None:
        self._samples, self._kinds = samples, kinds
        covariance = (samples.T @ samples).astype(float) / len(samples)
        ridge = _RIDGE * covariance.diagonal().mean() + 1e-6
        self._covariance = covariance + ridge * np.eye(len(covariance))
        entries = np.ones(len(kinds), np.float32), (kinds, np.arange(len(kinds)))
        self._pool = sparse.csr_array(entries)

    def factors(self, totals: Floats) -> tuple[Floats, Floats]:
        """Two matrices, (n, k) and (m, k), whose rows multiply to log likelihood ratios.

        `totals` (m, d + 1) sums the samples, `with_ones`, that each example now holds. The ratio
        sets what the other examples of its kind predict against what the whole page does.
        """
        pooled = self._pool @ totals
        sums, counts = pooled[:, :-1], pooled[:, -1:]
        between = ((sums / (counts + 2)).T @ sums).astype(float) / len(self._samples)
        # Each axis's share of variance between kinds; scaled so that the rest, within them, is 1.
        share, axes = eigh(between, self._covariance)
        share = np.clip(share[-_DISCRIMINANTS:], 1e-3, 0.98).astype(np.float32)
        spread = share / (1 - share)
        axes = axes[:, -_DISCRIMINANTS:].astype(np.float32) / np.sqrt(1 - share)

        others = pooled[self._kinds] - totals
        unsure = spread / (spread * np.maximum(others[:, -1:], 0) + 1)
        mean = (others[:, :-1] @ axes) * unsure
        precision = 1 / (1 + unsure)
        pull = mean * precision
        constant = 0.5 * (np.log(precision * (1 + spread)) - mean * pull).sum(axis=1)
        scores = self._samples @ axes
        return (
            with_ones(np.hstack([scores, scores * scores])),
            np.column_stack([pull, 0.5 * (1 / (1 + spread) - precision), constant]),
        )
