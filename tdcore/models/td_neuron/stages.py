"""What TD-neurons learn at each stage, as `net` and its gradient (Sona et al., equations 1, 4, 5).

Arrays over neurons and inputs are (m, n). A `slope` is the derivative of a loss with respect to
`net`, for the first inputs only: any after those are held out.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Floats
from tdcore.imaging.filters import smooth
from tdcore.models.geometry.subspace import squared_lengths

Pullback = Callable[[Floats], Floats]
"""Turns a slope into the gradient with respect to a stage's parameters."""

NET_FLOOR = 1e-6


def without(vectors: Floats, tangents: Floats) -> Floats:
    """Each neuron's vectors (m, j, d), less their part along its tangents (m, k, d)."""
    return vectors - (vectors @ tangents.swapaxes(1, 2)) @ tangents


@dataclass(frozen=True)
class Smoothness:
    """A prior for smooth tangents: the blur, `sigma` pixels wide, through which they are learnt.

    The blur is symmetric, so it also carries a gradient back. By default it does nothing.
    """

    shape: tuple[int, ...] = ()
    sigma: float = 0.0

    def __call__(self, vectors: Floats) -> Floats:
        """Blur vectors (..., h * w) as images."""
        if not self.sigma:
            return vectors
        return smooth(vectors.reshape(-1, *self.shape), self.sigma).reshape(vectors.shape)


def _weighted_differences(weights: Floats, X: Floats, centroids: Floats) -> Floats:
    """The sum over inputs of weight times (input - centroid): (m, j, n) gives (m, j, d)."""
    models, rows, count = weights.shape
    sums = (weights.reshape(-1, count) @ X[:count]).reshape(models, rows, -1)
    return sums - weights.sum(axis=2)[:, :, None] * centroids[:, None]


@dataclass(frozen=True)
class JointStage:
    """Everything moves. The parameters are (m, 1 + k, d): each centroid, then its tangents.

    With k = 0 this is the first stage of the constructive algorithm.
    """

    X: Floats
    lengths: Floats
    """The squared length of each input."""

    @staticmethod
    def tidy(parameters: Floats) -> Floats:
        """Make the tangents orthonormal again: Gram-Schmidt, by way of a Cholesky factor."""
        tangents = parameters[:, 1:]
        factor = np.linalg.cholesky(tangents @ tangents.swapaxes(1, 2))
        return np.concatenate([parameters[:, :1], np.linalg.inv(factor) @ tangents], axis=1)

    def net(self, parameters: Floats) -> tuple[Floats, Pullback]:
        """Equation 1, with equations 4 and 5 as its pullback."""
        models, rows, size = parameters.shape
        centroids, tangents = parameters[:, 0], parameters[:, 1:]
        products = (parameters.reshape(-1, size) @ self.X.T).reshape(models, rows, -1)
        gamma = products[:, 1:] - tangents @ centroids[:, :, None]
        net = self.lengths - 2 * products[:, 0] + squared_lengths(centroids)[:, None]
        net -= np.einsum("mkn,mkn->mn", gamma, gamma)

        def pullback(slope: Floats) -> Floats:
            weights = np.empty((models, rows, slope.shape[1]), slope.dtype)
            weights[:, 0] = -2 * slope
            np.multiply(gamma[:, :, : slope.shape[1]], weights[:, :1], out=weights[:, 1:])
            gradient = _weighted_differences(weights, self.X, centroids)
            gradient[:, :1] = without(gradient[:, :1], tangents)
            return gradient

        return np.maximum(net, NET_FLOOR, out=net), pullback


@dataclass(frozen=True)
class TangentStage:
    """One new tangent a neuron moves, (m, 1, d), while the rest is frozen."""

    X: Floats
    centroids: Floats
    frozen: Floats
    frozen_net: Floats
    blur: Smoothness = Smoothness()

    def tidy(self, parameters: Floats) -> Floats:
        """Blur the new tangents, and make them unit vectors at right angles to the frozen ones."""
        free = without(without(self.blur(parameters), self.frozen), self.frozen)
        return free / np.sqrt(squared_lengths(free))[:, :, None]

    def net(self, parameters: Floats) -> tuple[Floats, Pullback]:
        """Equation 1 for the tidied parameters, which need not be tidy themselves."""
        tangent = self.tidy(parameters)
        gamma = tangent[:, 0] @ self.X.T - (tangent @ self.centroids[:, :, None])[:, 0]
        net = self.frozen_net - gamma * gamma

        def pullback(slope: Floats) -> Floats:
            weights = -2 * slope * gamma[:, : slope.shape[1]]
            gradient = _weighted_differences(weights[:, None], self.X, self.centroids)
            length = self.blur(parameters) @ tangent.swapaxes(1, 2)
            return self.blur(without(without(gradient, self.frozen), tangent)) / length

        return np.maximum(net, NET_FLOOR, out=net), pullback


Stage = JointStage | TangentStage
