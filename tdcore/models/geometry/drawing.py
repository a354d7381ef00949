"""Pictures of tangent models, (1 + k, h * w): the centroid, then one spread along each tangent."""

import numpy as np

from tdcore.arrays import Floats
from tdcore.models.geometry.subspace import squared_lengths

MOST_DRAWN_FROM = 600
"""A picture needs no more of a model's own letters than this."""


def spreads(points: Floats, tangents: Floats) -> Floats:
    """The standard deviation (k,) of a model's own points (n, d) along its tangents (k, d)."""
    return (points @ tangents.T).std(axis=0)


def pixel_pictures(centroid: Floats, tangents: Floats, spread: Floats) -> Floats:
    """A model on pixels is its own picture."""
    return np.concatenate([centroid[None], tangents * spread[:, None]])


def render(centroid: Floats, tangents: Floats, points: Floats, images: Floats) -> Floats:
    """Pictures of a model that does not live on pixels, from its own letters.

    The centroid is drawn as a mean that favours the letters nearest to it, and each tangent as
    the regression of the letters' pixels on their place along it.
    """
    pixels = images.reshape(len(images), -1)
    distances = squared_lengths(points - centroid)
    weights = np.exp((distances.min() - distances) / max(float(distances.std()), 1e-6))
    along = (points - points.mean(axis=0)) @ tangents.T
    along /= len(points) * np.maximum(along.std(axis=0), 1e-6)
    return np.column_stack([weights / weights.sum(), along]).T @ pixels


def portrait(pictures: Floats, shape: tuple[int, ...], most: int = 8) -> Floats:
    """Pictures as (1 + k, h, w) to keep in a model, with only the `most` strongest directions."""
    strongest = 1 + np.argsort(-squared_lengths(pictures[1:]), kind="stable")[:most]
    return pictures[[0, *strongest]].reshape(-1, *shape).astype(np.float16)
