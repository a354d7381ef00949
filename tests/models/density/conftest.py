import numpy as np
import pytest
from sklearn.datasets import load_digits


@pytest.fixture(scope="session")
def digits():
    """Training images and labels, then test images and labels, at 8 x 8."""
    data = load_digits()
    order = np.random.default_rng(0).permutation(len(data.target))
    images, labels = (data.images[order] / 16).astype(np.float32), data.target[order]
    return images[:400], labels[:400], images[400:600], labels[400:600]


@pytest.fixture(scope="session")
def check_gradient():
    """Compare a gradient with central differences of `loss`, along random directions."""

    def check(loss, point, gradient):
        rng = np.random.default_rng(1)
        for _ in range(4):
            step = 1e-6 * rng.standard_normal(point.shape)
            change = (loss(point + step) - loss(point - step)) / 2
            assert np.vdot(gradient, step) == pytest.approx(change, rel=1e-4)

    return check
