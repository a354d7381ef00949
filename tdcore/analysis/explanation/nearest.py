"""Why a letter got its answer: the letter beside its nearest point on each of some models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Floats
from tdcore.models.base import DistanceClassifier


@dataclass(frozen=True, eq=False)
class Likeness:
    """The best that one class's model can do to match a letter."""

    label: str
    distance: float
    nearest: Floats
    """The model's nearest point (h, w)."""
    residual: Floats
    """The letter less that point: positive where the letter has ink that the model lacks."""


def likenesses(
    classifier: DistanceClassifier, image: Floats, labels: Sequence[str]
) -> list[Likeness]:
    """One letter (h, w) against the models of these classes."""
    distances = classifier.transform(image[None])[0, np.searchsorted(classifier.classes_, labels)]
    points = classifier.nearest_images(np.repeat(image[None], len(labels), axis=0), labels)
    return [
        Likeness(label, float(distance), point, image - np.clip(point, 0, 1))
        for label, distance, point in zip(labels, distances, points, strict=True)
    ]
