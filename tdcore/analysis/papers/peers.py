"""Stand-ins from scikit-learn for the other groups' systems in Table 2 of Dahmen et al.

Each takes images (n, h, w) and labels, and gives a fitted estimator of flat rows.
"""

from collections.abc import Callable

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tdcore.arrays import Floats, Labels
from tdcore.imaging.virtual import with_shifts


def _tree(images: Floats, labels: Labels) -> BaseEstimator:
    tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
    return tree.fit(images.reshape(len(images), -1), labels)


def _net(images: Floats, labels: Labels) -> BaseEstimator:
    net = MLPClassifier(learning_rate_init=0.003, tol=1e-3, random_state=0)
    return net.fit(images.reshape(len(images), -1), labels)


def _support_vectors(images: Floats, labels: Labels) -> SVC:
    return SVC(C=10).fit(images.reshape(len(images), -1), labels)


def _virtual_support_vectors(images: Floats, labels: Labels) -> BaseEstimator:
    """A second machine, trained on shifted copies of the first one's support vectors."""
    support = _support_vectors(images, labels).support_
    shifted = with_shifts(images[support])
    return _support_vectors(shifted, np.repeat(labels[support], len(shifted) // len(support)))


PEERS: dict[str, Callable[[Floats, Labels], BaseEstimator]] = {
    "tree": _tree,
    "net": _net,
    "support vectors": _support_vectors,
    "virtual support vectors": _virtual_support_vectors,
}
