"""The geometry of tangent models: a centroid with orthonormal tangents.

Shapes: n inputs of d values, m models of k tangents, l tangents to an input. Any tangent may be
zero, which stands for no tangent. Every distance is squared.
"""

import numpy as np

from tdcore.arrays import Floats
from tdcore.imaging.tangents import orthonormalise
from tdcore.linalg import eigh


def squared_lengths(vectors: Floats) -> Floats:
    """The squared length along the last axis."""
    return np.einsum("...i,...i->...", vectors, vectors)


def squared_distances(X: Floats, centroids: Floats) -> Floats:
    """Euclidean distances (n, m) from X (n, d) to centroids (m, d)."""
    distances = X @ (-2 * centroids.T)
    distances += squared_lengths(X)[:, None]
    distances += squared_lengths(centroids)
    return np.maximum(distances, 0, out=distances)


def coordinates(X: Floats, centroids: Floats, tangents: Floats) -> Floats:
    """Where each input falls along each tangent, (n, m, k): gamma in Sona et al."""
    models, k, size = tangents.shape
    along = (X @ tangents.reshape(models * k, size).T).reshape(len(X), models, k)
    along -= np.einsum("mkd,md->mk", tangents, centroids)
    return along


def one_sided_distances(X: Floats, centroids: Floats, tangents: Floats) -> Floats:
    """Distances (n, m) from points to tangent models: `net`, equation 1 of Sona et al."""
    net = squared_distances(X, centroids) - squared_lengths(coordinates(X, centroids, tangents))
    return np.maximum(net, 0, out=net)


def solve_sliding(overlap: Floats, pull: Floats) -> Floats:
    """How far an input slides along its own tangents to come nearest to a model, (..., l).

    `overlap` (..., l, k) holds the products of the input's tangents with the model's, and `pull`
    (..., l) those with the one-sided residual. The slide lowers the distance by `pull . slide`.
    """
    # The ridge keeps the system regular where the two sides share a direction.
    gram = np.eye(overlap.shape[-2], dtype=pull.dtype) * (1 + 1e-4)
    gram = gram - overlap @ overlap.swapaxes(-1, -2)
    return np.linalg.solve(gram, pull[..., None])[..., 0]


def _slides(X: Floats, own: Floats, centroids: Floats, tangents: Floats) -> tuple[Floats, Floats]:
    count, own_k, size = own.shape
    models, k, _ = tangents.shape
    planes = np.concatenate([centroids[:, None], tangents], axis=1).reshape(-1, size)
    products = (own.reshape(-1, size) @ planes.T).reshape(count, own_k, models, 1 + k)
    overlap = products[..., 1:].transpose(0, 2, 1, 3)
    pull = own @ X[:, :, None] - products[..., 0]
    along = coordinates(X, centroids, tangents)
    pull = pull.transpose(0, 2, 1) - (overlap @ along[..., None])[..., 0]
    return solve_sliding(overlap, pull), pull


def two_sided_distances(X: Floats, own: Floats, centroids: Floats, tangents: Floats) -> Floats:
    """Distances (n, m) between the inputs' own tangent planes, `own` (n, l, d), and the models."""
    slides, pull = _slides(X, own, centroids, tangents)
    net = one_sided_distances(X, centroids, tangents) - (slides * pull).sum(axis=-1)
    return np.maximum(net, 0, out=net)


def slide_towards(X: Floats, own: Floats, centroid: Floats, tangents: Floats) -> Floats:
    """Each input moved along its own tangents to the point nearest one model, (n, d)."""
    slides, _ = _slides(X, own, centroid[None], tangents[None])
    return X - (slides @ own)[:, 0]


def nearest_points(X: Floats, centroids: Floats, tangents: Floats) -> Floats:
    """The point nearest to `X[i]` on its own model `centroids[i]`, `tangents[i]`, (n, d)."""
    along = np.einsum("nkd,nd->nk", tangents, X - centroids)
    return centroids + np.einsum("nk,nkd->nd", along, tangents)


def principal_tangents(residuals: Floats, k: int) -> Floats:
    """The k leading directions (k, d) of centred rows; zero past the rank of the rows."""
    count, size = residuals.shape
    tangents = np.zeros((k, size), residuals.dtype)
    rank = min(k, count, size)
    if rank == 0:
        return tangents
    wide = count < size
    gram = residuals @ residuals.T if wide else residuals.T @ residuals
    values, vectors = eigh(gram, subset_by_index=(len(gram) - rank, len(gram) - 1))
    leading = vectors.T[::-1][values[::-1] > max(1e-5 * values[-1], 1e-10)]
    tangents[: len(leading)] = leading @ residuals if wide else leading
    return orthonormalise(tangents)
