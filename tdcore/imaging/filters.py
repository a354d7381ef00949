"""Gaussian filters for stacks of small images, as matrix products. Outside an image is ground."""

from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tdcore.arrays import Floats


@lru_cache(maxsize=64)
def blur_matrix(size: int, sigma: float, order: int, mode: str) -> Floats:
    """The (size, size) matrix of a Gaussian blur (`order` 0) or derivative (1) along one axis."""
    if order == 0:
        return gaussian_filter1d(np.eye(size), sigma, axis=0, mode=mode)
    matrix = gaussian_filter1d(np.eye(size), sigma, axis=0, order=1, mode=mode)
    # A sampled derivative narrower than a pixel under-reads slopes; give a ramp slope 1.
    ramp = gaussian_filter1d(np.arange(65.0), sigma, order=1)
    return matrix / ramp[32]


def _filter(images: Floats, sigma: float, orders: tuple[int, int], mode: str) -> Floats:
    height, width = images.shape[-2:]
    down = blur_matrix(height, sigma, orders[0], mode).astype(images.dtype)
    across = blur_matrix(width, sigma, orders[1], mode).astype(images.dtype)
    return down @ (images.reshape(-1, width) @ across.T).reshape(images.shape)


def smooth(images: Floats, sigma: float) -> Floats:
    """Blur (..., h, w) images by `sigma` pixels."""
    return _filter(images, sigma, (0, 0), "constant") if sigma > 0 else images


def gradients(images: Floats, sigma: float, mode: str = "constant") -> tuple[Floats, Floats]:
    """Gaussian derivatives of (..., h, w) images, downwards and then to the right."""
    return _filter(images, sigma, (1, 0), mode), _filter(images, sigma, (0, 1), mode)
