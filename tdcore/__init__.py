"""Tangent Scriptorium: letterforms as a centroid image plus tangent images."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Imported on first use, so that `tdcore --help` does not wait for scikit-learn.
_HOMES = {
    "TDNeuronClassifier": "models.td_neuron.classifier",
    "HSSClassifier": "models.hss",
    "TangentNeighborsClassifier": "models.neighbors",
    "KernelDensityClassifier": "models.density.kernel",
    "MixtureDensityClassifier": "models.density.mixture",
    "LocalTangentClassifier": "models.local_tangent",
    "DiaboloClassifier": "models.diabolo",
    "TDNetworkClassifier": "models.td_network",
    "Corpus": "corpus.letters",
    "open_corpus": "corpus.sources",
    "default_split": "analysis.validation",
    "Recogniser": "analysis.recogniser",
    "train_recogniser": "analysis.recogniser",
    "InputError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tdcore' has no attribute {name!r}")
    return getattr(import_module(f"tdcore.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__])
