"""The classifiers that a user can choose by name, on a page or on the command line."""

from __future__ import annotations  # or a dataclass would load the lazy imports that it names

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import tdcore
lazy from tdcore.models.base import DistanceClassifier


@dataclass(frozen=True)
class ModelKind:
    """A classifier's name in words, one sentence on it, and a way to make an unfitted one."""

    title: str
    summary: str
    build: Callable[[], DistanceClassifier]
    drawn: str = ""
    """What its portraits show, where they are not the whole model."""


def _build(name: str, **settings: object) -> DistanceClassifier:
    """The class is looked up only now, so that listing the names loads no model."""
    return getattr(tdcore, name)(**settings)


def _kernel(covariance: str, words: str) -> ModelKind:
    return ModelKind(
        f"Kernel density, {words}",
        f"A Gaussian around every training letter; its covariance is {words}.",
        partial(_build, "KernelDensityClassifier", covariance=covariance),
    )


_ONE_GAUSSIAN = "The picture is its most central Gaussian, with Simard's tangents of that centre."

MODELS: dict[str, ModelKind] = {
    "td-neuron": ModelKind(
        "TD-neuron",
        "A centroid and tangents for each class, trained to tell the classes apart.",
        partial(_build, "TDNeuronClassifier"),
    ),
    "hss": ModelKind(
        "HSS",
        "A centroid and tangents for each class, fitted to that class alone.",
        partial(_build, "HSSClassifier"),
    ),
    "nearest": ModelKind(
        "Nearest neighbour",
        "The training letter that is nearest once both may shift, turn, stretch and thicken.",
        partial(_build, "TangentNeighborsClassifier"),
    ),
    "local-tangent": ModelKind(
        "Local tangent",
        "A tangent model made for each letter from its neighbours. The most accurate on digits.",
        partial(_build, "LocalTangentClassifier"),
    ),
    "kernel-diagonal": _kernel("diagonal", "diagonal"),
    "kernel-n1": _kernel("n1", "band N1"),
    "kernel-n2": _kernel("n2", "band N2"),
    "kernel-full": _kernel("full", "full"),
    "kernel-tangent": _kernel("tangent", "tangent-structured"),
    "kernel-virtual": ModelKind(
        "Kernel density, tangents and virtual data",
        "The tangent kernel density, with every letter also shifted a pixel each way.",
        partial(_build, "KernelDensityClassifier", covariance="tangent", virtual=True),
    ),
    "mixture": ModelKind(
        "Gaussian mixture, tangents",
        "Several Gaussians for each class, compared with a letter by tangent distance.",
        partial(_build, "MixtureDensityClassifier"),
        _ONE_GAUSSIAN,
    ),
    "mixture-virtual": ModelKind(
        "Gaussian mixture, tangents and virtual data",
        "The tangent mixture, with every letter also shifted a pixel each way.",
        partial(_build, "MixtureDensityClassifier", virtual=True),
        _ONE_GAUSSIAN,
    ),
    "diabolo": ModelKind(
        "Diabolo",
        "A small network for each class that redraws a letter; the best redrawing wins.",
        partial(_build, "DiaboloClassifier"),
        "The picture is its mean redrawing, and what its strongest hidden units add to that.",
    ),
    "td-network": ModelKind(
        "TD network",
        "A layer of TD-neurons, trained together with a network that reads their outputs.",
        partial(_build, "TDNetworkClassifier"),
        "The picture is a rendering of the neuron that answers for most of the class.",
    ),
}
