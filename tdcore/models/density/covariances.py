"""The five covariance structures of Dahmen et al. (2000), behind one interface.

Each is estimated from residuals (n, d) about a centre, which is an (h, w) image or a flat (d,)
row. The floor is added to every variance, so no estimate is ever singular.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from tdcore.arrays import Floats
from tdcore.imaging.tangents import orthonormalise, simard_tangents
from tdcore.linalg import cholesky, solve_triangular
from tdcore.models.band import N1, N2, Offsets, band_mask, solve_band
from tdcore.models.geometry.subspace import squared_lengths
from tdcore.models.serialization import storable

TANGENT_SIGMA = 0.6
"""The width in pixels of the derivative from which the densities take Simard's tangents."""


def _sample_covariance(residuals: Floats, floor: float) -> Floats:
    exact = residuals.astype(np.float64)
    return exact.T @ exact / len(exact) + floor * np.eye(exact.shape[1])


class Covariance(ABC):
    """A positive definite matrix, held as the linear map that whitens it."""

    title: ClassVar[str]
    assumption: ClassVar[str]
    needs_geometry: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def estimate(cls, residuals: Floats, centre: Floats, floor: float) -> Self:
        """The most likely matrix of this structure, with `floor` added to the variances."""

    @classmethod
    @abstractmethod
    def parameters(cls, shape: tuple[int, ...]) -> int:
        """How many numbers are estimated for images of this shape."""

    @abstractmethod
    def whiten(self, X: Floats) -> Floats:
        """Map rows (..., d) so that Mahalanobis distance becomes Euclidean."""

    @property
    @abstractmethod
    def log_determinant(self) -> float:
        """The log of the matrix's determinant."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of pixels, d."""

    def precision(self) -> Floats:
        """The inverse matrix, (d, d)."""
        whitener = self.whiten(np.eye(self.size))
        return whitener @ whitener.T

    def matrix(self) -> Floats:
        """The matrix itself, (d, d)."""
        return np.linalg.inv(self.precision())

    def log_density(self, residuals: Floats) -> Floats:
        """The log of the zero-mean Gaussian density at each row of (n, d)."""
        constant = self.log_determinant + self.size * np.log(2 * np.pi)
        return -0.5 * (squared_lengths(self.whiten(residuals)) + constant)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Residuals (count, d) drawn from the zero-mean Gaussian."""
        return rng.standard_normal((count, self.size)) @ cholesky(self.matrix())


@storable("diagonal-covariance", "variances")
@dataclass(frozen=True, eq=False)
class DiagonalCovariance(Covariance):
    """A variance for each pixel."""

    title = "Diagonal"
    assumption = "Every pixel varies on its own."

    variances: Floats

    @classmethod
    def estimate(cls, residuals: Floats, centre: Floats, floor: float) -> Self:
        return cls(squared_lengths(residuals.T) / len(residuals) + floor)

    @classmethod
    def parameters(cls, shape: tuple[int, ...]) -> int:
        return int(np.prod(shape))

    def whiten(self, X: Floats) -> Floats:
        return X * self.variances.astype(X.dtype) ** -0.5

    @property
    def log_determinant(self) -> float:
        return float(np.log(self.variances, dtype=np.float64).sum())

    @property
    def size(self) -> int:
        return len(self.variances)


@storable("full-covariance", "whitener")
@dataclass(frozen=True, eq=False)
class FullCovariance(Covariance):
    """The sample covariance, held as the inverse of its Cholesky factor."""

    title = "Full"
    assumption = "Any two pixels may vary together."

    whitener: Floats

    @classmethod
    def _of(cls, matrix: Floats, dtype: np.dtype) -> Self:
        return cls(solve_triangular(cholesky(matrix), np.eye(len(matrix))).astype(dtype))

    @classmethod
    def estimate(cls, residuals: Floats, centre: Floats, floor: float) -> Self:
        return cls._of(_sample_covariance(residuals, floor), residuals.dtype)

    @classmethod
    def parameters(cls, shape: tuple[int, ...]) -> int:
        size = int(np.prod(shape))
        return size * (size + 1) // 2

    def whiten(self, X: Floats) -> Floats:
        return X @ self.whitener

    @property
    def log_determinant(self) -> float:
        return float(-2 * np.log(self.whitener.diagonal(), dtype=np.float64).sum())

    @property
    def size(self) -> int:
        return len(self.whitener)


class BandCovariance(FullCovariance):
    """Equation 5: the inverse is zero except between a pixel and its neighbours at `offsets`."""

    needs_geometry = True
    offsets: ClassVar[Offsets]

    @classmethod
    def estimate(
        cls, residuals: Floats, centre: Floats, floor: float, tolerance: float = 1e-6
    ) -> Self:
        sample = _sample_covariance(residuals, floor)
        solution = solve_band(sample, centre.shape, cls.offsets, tolerance)
        return cls._of(solution.matrix, residuals.dtype)

    @classmethod
    def parameters(cls, shape: tuple[int, ...]) -> int:
        return int(np.triu(band_mask(shape, cls.offsets)).sum())


@storable("n1-covariance")
class N1Covariance(BandCovariance):
    """The four nearest pixels are neighbours."""

    title = "Band N1"
    assumption = "A pixel depends on its four neighbours."
    offsets = N1


@storable("n2-covariance")
class N2Covariance(BandCovariance):
    """The eight nearest pixels are neighbours."""

    title = "Band N2"
    assumption = "A pixel depends on its eight neighbours."
    offsets = N2


@storable("tangent-covariance", "diagonal tangents")
@dataclass(frozen=True, eq=False)
class TangentCovariance(Covariance):
    """Equation 10: a diagonal matrix, widened by `kappa` along the centre's seven tangents.

    `tangents` (7, d) are orthonormal after whitening by `diagonal`. As `kappa` grows, the
    Mahalanobis distance tends to the one-sided tangent distance.
    """

    title = "Tangent"
    assumption = "The letter may shift, turn, stretch and thicken."
    needs_geometry = True

    diagonal: DiagonalCovariance
    tangents: Floats
    kappa: float

    @classmethod
    def estimate(cls, residuals: Floats, centre: Floats, floor: float) -> Self:
        diagonal = DiagonalCovariance.estimate(residuals, centre, floor)
        tangents = orthonormalise(diagonal.whiten(simard_tangents(centre[None], TANGENT_SIGMA)[0]))
        along = diagonal.whiten(residuals) @ tangents.T
        spread = squared_lengths(along).mean() / max(1, int(tangents.any(axis=1).sum()))
        return cls(diagonal, tangents, max(float(spread) - 1, 0))

    @classmethod
    def parameters(cls, shape: tuple[int, ...]) -> int:
        return DiagonalCovariance.parameters(shape) + 1

    def whiten(self, X: Floats) -> Floats:
        white = self.diagonal.whiten(X)
        return white - (1 - (1 + self.kappa) ** -0.5) * (white @ self.tangents.T) @ self.tangents

    @property
    def log_determinant(self) -> float:
        rank = self.tangents.any(axis=1).sum()
        return self.diagonal.log_determinant + float(rank * np.log1p(self.kappa))

    @property
    def size(self) -> int:
        return self.diagonal.size


STRUCTURES: dict[str, type[Covariance]] = {
    "diagonal": DiagonalCovariance,
    "n1": N1Covariance,
    "n2": N2Covariance,
    "full": FullCovariance,
    "tangent": TangentCovariance,
}
