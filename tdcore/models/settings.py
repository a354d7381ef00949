"""A classifier from its name in the catalogue and a user's settings."""

from tdcore.errors import InputError
from tdcore.models.base import DistanceClassifier
from tdcore.models.catalogue import MODELS


def build_classifier(name: str, seed: int = 0, **settings: object) -> DistanceClassifier:
    """An unfitted, seeded classifier, on stroke directions where it has the choice."""
    classifier = MODELS[name].build()
    known = classifier.get_params()
    unknown = sorted(settings.keys() - known.keys())
    if unknown:
        raise InputError(f"{MODELS[name].title} has no setting {unknown[0]}. Leave it out.")
    usual = {"features": "strokes", "random_state": seed}
    classifier.set_params(**({key: usual[key] for key in usual.keys() & known.keys()} | settings))
    return classifier
