"""The handwritten digits on which the two papers were measured."""

import gzip

import numpy as np
lazy from sklearn.datasets import load_digits

from tdcore.arrays import Floats, Ints, Labels
from tdcore.corpus.cache import Arrays, cached_arrays
from tdcore.corpus.datasets.download import RemoteFile, fetch
from tdcore.corpus.letters import Corpus, make_table
from tdcore.imaging.ink import resize_images
from tdcore.progress import Progress

_USPS_SITES = (
    "https://hastie.su.domains/ElemStatLearn/datasets/",
    (
        "https://raw.githubusercontent.com/dgkim5360/the-elements-of-statistical-learning-"
        "notebooks/2c13a4818379451bcce802bcd7917f4878e12977/data/zipcode/"
    ),
)
_MNIST_SITES = ("https://ossci-datasets.s3.amazonaws.com/mnist/",)


def _published(path: str, sites: tuple[str, ...], size: int, digest: str) -> RemoteFile:
    name = path.rpartition("/")[2]
    return RemoteFile(path, tuple(site + name for site in sites), size, digest)


USPS_FILES = (
    _published(
        "usps/zip.train.gz",
        _USPS_SITES,
        1_829_071,
        "66ebf231ab51f2cf6ac1a892d0f98ccffee1079d7a5db638c1f11f366046ca16",
    ),
    _published(
        "usps/zip.test.gz",
        _USPS_SITES,
        439_208,
        "8dacc3c6e136af6c3488de9e5113a7daf140c8c2f1f0b61c54ee02f03f1a962f",
    ),
)
MNIST_FILES = (
    _published(
        "mnist/t10k-images-idx3-ubyte.gz",
        _MNIST_SITES,
        1_648_877,
        "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
    ),
    _published(
        "mnist/t10k-labels-idx1-ubyte.gz",
        _MNIST_SITES,
        4_542,
        "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
    ),
)

NIST_TRAINING_SIZE = 3_000
NIST_GREY_LEVELS = 64


def _corpus(name: str, images: Floats, digits: Ints, parts: Labels | str = "") -> Corpus:
    files = [f"{name}-{row:05d}" for row in range(len(images))]
    table = make_table({"file": files, "letter": digits.astype(str), "part": parts})
    return Corpus(name, table, images.astype(np.float32))


def read_digits(files: tuple[RemoteFile, ...], progress: Progress) -> Corpus:
    """The 8 x 8 digits that scikit-learn ships."""
    digits = load_digits()
    return _corpus("digits", digits.images / 16, digits.target)


def read_usps(files: tuple[RemoteFile, ...], progress: Progress) -> Corpus:
    """The postal digits, with their usual split. A line is a digit and 256 greys in [-1, 1]."""

    def derive() -> Arrays:
        folder = fetch(files, progress)
        train, test = (np.loadtxt(folder / file.path, np.float32) for file in files)
        return {"train": train, "test": test}

    parts = cached_arrays("usps", derive)
    lines = np.concatenate([parts["train"], parts["test"]])
    part = np.repeat(["train", "test"], [len(parts["train"]), len(parts["test"])])
    return _corpus(
        "usps", (lines[:, 1:].reshape(-1, 16, 16) + 1) / 2, lines[:, 0].astype(int), part
    )


def read_nist(files: tuple[RemoteFile, ...], progress: Progress) -> Corpus:
    """MNIST's test digits, reduced and split as the TD-neuron paper did with NIST-3."""
    folder = fetch(files, progress)
    pixels, labels = (gzip.decompress((folder / file.path).read_bytes()) for file in files)
    large = np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 28, 28) / np.float32(255)
    steps = NIST_GREY_LEVELS - 1
    images = np.round(resize_images(large, (16, 16)) * steps) / steps
    # NumPy promises never to change RandomState's stream, so the split is the same everywhere.
    rank = np.random.RandomState(0).permutation(len(images))
    part = np.where(rank < NIST_TRAINING_SIZE, "train", "test")
    return _corpus("nist-16", images, np.frombuffer(labels, np.uint8, offset=8), part)
