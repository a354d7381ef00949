"""The space in which a tangent model lives, and the way back from it to pictures."""

from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Floats
from tdcore.errors import InputError
from tdcore.imaging.descriptors import DESCRIPTORS
from tdcore.imaging.filters import smooth
from tdcore.imaging.tangents import orthonormal_tangents, orthonormalise
from tdcore.imaging.virtual import distort, warp
from tdcore.models.geometry import drawing
from tdcore.models.geometry.subspace import principal_tangents
from tdcore.models.serialization import storable

_BATCH = 256
DESCRIPTOR = "strokes-2"
# A letter's copies that vote with it: each turned, scaled and shifted a little, in its own way.
_VOTES = np.array(
    [
        [[size, -size * turn, across / 32], [size * turn, size, down / 32]]
        for size, turn, across, down in (
            (1.08, 0.1, 1, 1),
            (0.92, 0.1, -1, -1),
            (1.08, -0.1, -1, 1),
            (0.92, -0.1, 1, -1),
        )
    ]
)
STROKE_DIMENSIONS = 256


@storable("pixel-space", "smoothing")
@dataclass(frozen=True, eq=False)
class PixelSpace:
    """The pixels themselves, blurred by `smoothing`. A model here is its own picture."""

    smoothing: float = 0.0

    def encode(self, X: Floats) -> Floats:
        """Points (n, d) for images (n, h, w) or rows (n, d)."""
        return (smooth(X, self.smoothing) if X.ndim == 3 else X).reshape(len(X), -1)

    def views(self, X: Floats) -> list[Floats]:
        """The versions of the images that vote on their class."""
        return [X]

    def own_tangents(self, images: Floats) -> Floats:
        """An orthonormal basis (n, 7, d) of Simard's tangents at each image."""
        sigma = max(1.0, max(images.shape[1:]) / 24)
        return orthonormal_tangents(images, sigma)

    def draw(self, points: Floats) -> Floats:
        """The pixels (..., h * w) of points (..., d)."""
        return points

    def portray(self, centroid: Floats, tangents: Floats, points: Floats, images: Floats) -> Floats:
        """A model's pictures (1 + k, h * w), given its own letters as points and as images."""
        return drawing.pixel_pictures(centroid, tangents, drawing.spreads(points, tangents))


@storable("stroke-space", "descriptor mean axes mean_image renderer votes")
@dataclass(frozen=True, eq=False)
class StrokeSpace:
    """Stroke directions on their principal axes. Pictures are renderings, by linear regression."""

    descriptor: str
    mean: Floats
    axes: Floats
    mean_image: Floats
    renderer: Floats
    votes: Floats
    """The affine maps (v, 2, 3) that make the voting copies, with shifts in sides."""

    def encode(self, X: Floats) -> Floats:
        """Points (n, d) for images (n, h, w)."""
        describe, points = DESCRIPTORS[self.descriptor], np.empty((len(X), len(self.axes)), X.dtype)
        for at in range(0, len(X), _BATCH):
            features = describe(X[at : at + _BATCH])
            features -= self.mean
            np.matmul(features, self.axes.T, out=points[at : at + _BATCH])
        return points

    def views(self, X: Floats) -> list[Floats]:
        """The versions of the images that vote on their class: as given, and slightly moved."""
        return [X, *(warp(X, vote[:, :2], vote[:, 2]) for vote in np.array(self.votes, float))]

    def own_tangents(self, images: Floats) -> Floats:
        """Simard's tangents carried into this space by finite differences, (n, 7, d)."""
        steps = PixelSpace().own_tangents(images).reshape(len(images), 7, *images.shape[1:])
        steps *= 0.2 * np.linalg.norm(images, axis=(1, 2))[:, None, None, None]
        changes = [
            self.encode(images + step) - self.encode(images - step) for step in steps.swapaxes(0, 1)
        ]
        return orthonormalise(np.stack(changes, axis=1))

    def draw(self, points: Floats) -> Floats:
        """The pixels (..., h * w) of points (..., d)."""
        return self.mean_image + points @ self.renderer

    def portray(self, centroid: Floats, tangents: Floats, points: Floats, images: Floats) -> Floats:
        """A model's renderings (1 + k, h * w), given its own letters as points and as images."""
        return drawing.render(centroid, tangents, points, images)


Space = PixelSpace | StrokeSpace


def fit_space(features: str, X: Floats, smoothing: float, rng: np.random.Generator) -> Space:
    """The space called `features`, fitted to a sample of the images and of distorted copies."""
    if features == "pixels":
        return PixelSpace(smoothing)
    if features != "strokes":
        raise InputError(f'features must be "pixels" or "strokes", not {features!r}.')
    count = int(np.clip(len(X), 1500, 4000))
    copies = distort(X[rng.integers(len(X), size=count)], rng)
    sample = np.concatenate([X[rng.permutation(len(X))[:count]], copies])
    strokes, pixels = DESCRIPTORS[DESCRIPTOR](sample), sample.reshape(len(sample), -1)
    mean, mean_image = strokes.mean(axis=0), pixels.mean(axis=0)
    strokes -= mean
    axes = principal_tangents(strokes, min(STROKE_DIMENSIONS, strokes.shape[1]))
    points = strokes @ axes.T
    # The axes are uncorrelated, so the regression is one division an axis.
    power = (points * points).sum(axis=0)
    renderer = points.T @ (pixels - mean_image) / (power + 0.01 * power.mean() + 1e-9)[:, None]
    return StrokeSpace(DESCRIPTOR, mean, axes, mean_image, renderer, _VOTES)
