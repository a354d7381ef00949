"""Band covariances: equation 5 of Dahmen et al. (2000), solved by Gauss-Seidel.

The estimate agrees with the sample covariance between neighbouring pixels, and its inverse is
zero between all others. A step regresses a pixel on its neighbours and rewrites its row.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tdcore.arrays import Bools, Floats, Ints

Offsets = tuple[tuple[int, int], ...]
N1: Offsets = ((-1, 0), (0, -1), (0, 1), (1, 0))
N2: Offsets = (*N1, (-1, -1), (-1, 1), (1, -1), (1, 1))

_RELAXATION = 1.8
"""Each step overshoots by this factor. Any below 2 keeps the matrix positive definite."""


@dataclass(frozen=True, eq=False)
class BandSolution:
    """The covariance (d, d), the sweeps that it took, and whether they met the tolerance."""

    matrix: Floats
    sweeps: int
    converged: bool


def _neighbours(shape: tuple[int, ...], offsets: Offsets) -> Ints:
    """Each pixel's neighbours (d, len(offsets)), with -1 past the border: no wrap-around."""
    height, width = shape
    numbers = np.pad(np.arange(height * width).reshape(shape), 1, constant_values=-1)
    moved = [numbers[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width] for dy, dx in offsets]
    return np.stack(moved, axis=-1).reshape(height * width, -1)


def band_mask(shape: tuple[int, ...], offsets: Offsets) -> Bools:
    """Where the inverse covariance may be non-zero, (d, d): the paper's Figure 2."""
    neighbours = _neighbours(shape, offsets)
    mask = np.eye(len(neighbours), dtype=bool)
    pixels, slots = np.nonzero(neighbours >= 0)
    mask[pixels, neighbours[pixels, slots]] = True
    return mask


def _colours(shape: tuple[int, ...], offsets: Offsets) -> list[Ints]:
    """Sets of pixels in which no two are neighbours."""
    row, column = np.indices(shape).reshape(2, -1)
    colour = (row + column) % 2 if offsets == N1 else 2 * (row % 2) + column % 2
    return [np.flatnonzero(colour == value) for value in np.unique(colour)]


class _Colour:
    """Pixels whose rows are rewritten together.

    None enters another's regression, so this equals taking them one after another.
    """

    def __init__(self, sample: Floats, pixels: Ints, near: Ints) -> None:
        inside = near >= 0
        sources = np.column_stack([np.where(inside, near, pixels[:, None]), pixels])
        self.pixels, self.variances = pixels, sample[pixels, pixels]
        self.towards = (sample[pixels[:, None], near] * inside)[..., None]
        self.among = sources[:, :-1, None] * len(sample) + sources[:, None, :-1]
        self.real = inside[:, :, None] & inside[:, None, :]
        self.identity = np.eye(near.shape[1])
        starts = np.arange(len(pixels) + 1) * sources.shape[1]
        shape = (len(pixels), len(sample))
        self.mixing = csr_array((np.zeros(sources.size), sources.ravel(), starts), shape)

    def update(self, matrix: Floats) -> float:
        """Rewrite the rows and columns, and return the largest change."""
        pixels, weights = self.pixels, self.mixing.data.reshape(len(self.pixels), -1)
        among = np.where(self.real, matrix.take(self.among), self.identity)
        weights[:, :-1] = _RELAXATION * np.linalg.solve(among, self.towards)[..., 0]
        weights[:, -1] = 1 - _RELAXATION
        rows = self.mixing @ matrix
        block = self.mixing @ rows.T
        # Overshooting would amplify any asymmetry that rounding leaves.
        block = (block + block.T) / 2
        np.fill_diagonal(block, self.variances)
        rows[:, pixels] = block
        change = np.abs(rows - matrix[pixels]).max()
        matrix[pixels] = rows
        matrix[:, pixels] = rows.T
        return float(change)


def solve_band(
    sample: Floats,
    shape: tuple[int, ...],
    offsets: Offsets,
    tolerance: float = 1e-8,
    max_sweeps: int = 300,
) -> BandSolution:
    """The most likely band covariance, given a positive definite sample covariance (d, d).

    Every iterate is positive definite and exact on the band, so an early stop is still usable.
    `tolerance` bounds a sweep's largest change, as a share of the largest variance.
    """
    matrix = np.array(sample, dtype=np.float64)
    neighbours = _neighbours(shape, offsets)
    colours = [_Colour(sample, pixels, neighbours[pixels]) for pixels in _colours(shape, offsets)]
    enough = tolerance * sample.diagonal().max()
    for sweep in range(1, max_sweeps + 1):
        if max(colour.update(matrix) for colour in colours) <= enough:
            return BandSolution(matrix, sweep, converged=True)
    return BandSolution(matrix, max_sweeps, converged=False)
