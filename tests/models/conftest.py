import pytest
from sklearn.datasets import load_digits


@pytest.fixture(scope="session")
def digits():
    """Real 8 x 8 digits: training images and labels, then test images and labels."""
    data = load_digits()
    images, labels = data.images / 16, data.target
    return images[:700], labels[:700], images[700:1200], labels[700:1200]
