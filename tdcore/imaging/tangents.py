"""Simard's seven tangents: what small transformations do to an image (Simard et al., 1993)."""

import numpy as np

from tdcore.arrays import Floats
from tdcore.imaging.filters import gradients

TANGENT_NAMES = (
    "horizontal shift",
    "vertical shift",
    "rotation",
    "scale",
    "stretch",
    "diagonal stretch",
    "weight",
)


def centred_grid(height: int, width: int, dtype: np.dtype) -> tuple[Floats, Floats]:
    """Each pixel's offset from the image's centre: (h, 1) downwards and (w,) to the right."""
    y = np.arange(height, dtype=dtype)[:, None] - dtype.type((height - 1) / 2)
    x = np.arange(width, dtype=dtype) - dtype.type((width - 1) / 2)
    return y, x


def simard_tangents(images: Floats, sigma: float = 0.75) -> Floats:
    """The tangents of (n, h, w) images, as (n, 7, h * w) in the order of `TANGENT_NAMES`.

    Derivatives are Gaussian, `sigma` pixels wide, and transformations act about the centre.
    """
    count, height, width = images.shape
    dy, dx = gradients(images, sigma)
    y, x = centred_grid(height, width, images.dtype)
    x_dx, y_dy, y_dx, x_dy = x * dx, y * dy, y * dx, x * dy
    weight = np.sqrt(dx * dx + dy * dy)
    tangents = [dx, dy, y_dx - x_dy, x_dx + y_dy, x_dx - y_dy, y_dx + x_dy, weight]
    return np.stack(tangents, axis=1).reshape(count, 7, height * width)


def orthonormalise(vectors: Floats) -> Floats:
    """Gram-Schmidt on the rows of each (k, d) matrix in (..., k, d), keeping order and sign.

    A row that adds nothing to those before it, as on a blank image, becomes zero.
    """
    basis = np.array(vectors)
    if basis.size == 0:
        return basis
    scale = np.linalg.norm(basis, axis=-1).max(axis=-1)[..., None, None]
    floor = np.sqrt(np.finfo(basis.dtype).eps) * scale
    for index in range(basis.shape[-2]):
        done, row = basis[..., :index, :], basis[..., index : index + 1, :]
        row -= (row @ done.swapaxes(-1, -2)) @ done
        length = np.sqrt(row @ row.swapaxes(-1, -2))
        row /= np.where(length > floor, length, np.inf)
    return basis


def orthonormal_tangents(images: Floats, sigma: float = 0.75) -> Floats:
    """An orthonormal basis (n, 7, h * w) of each image's tangents; unused rows are zero."""
    basis = np.empty((len(images), 7, images.shape[1] * images.shape[2]), images.dtype)
    for start in range(0, len(images), 128):
        batch = slice(start, start + 128)
        basis[batch] = orthonormalise(simard_tangents(images[batch], sigma))
    return basis
