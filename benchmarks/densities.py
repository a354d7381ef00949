"""The density, neighbour and network classifiers on USPS, with their defaults.

The results are in `densities.md`.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
import psutil
from sklearn.svm import SVC

import tdcore
from benchmarks.measure import print_table, timed
from tdcore.analysis.papers.results import standard_error
from tdcore.arrays import Floats, Labels
from tdcore.corpus.datasets import load_dataset
from tdcore.imaging.ink import resize_images
from tdcore.models.band import N2, solve_band

Digits = tuple[Floats, Labels, Floats, Labels]


def usps(side: int = 16) -> Digits:
    corpus = load_dataset("usps")
    split, images = tdcore.default_split(corpus), resize_images(corpus.images, (side, side))
    labels = corpus.labels
    return images[split.train], labels[split.train], images[split.test], labels[split.test]


def error(model: Any, digits: Digits) -> float:
    return 100 * (1 - model.fit(*digits[:2]).score(*digits[2:]))


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def error_and_memory(model: Any) -> tuple[float, float, float]:
    return *timed(partial(error, model, usps())), peak_megabytes()


def rows() -> Iterator[tuple[str, str, str]]:
    digits, small = usps(), usps(8)
    flat = (digits[0].reshape(-1, 256), digits[1], digits[2].reshape(-1, 256), digits[3])
    peer_error, peer_seconds = timed(partial(error, SVC(C=10), flat), 3)

    def row(name: str, wrong: float, seconds: float) -> tuple[str, str, str]:
        spread = standard_error(wrong, len(digits[3]))
        return name, f"{wrong:.2f} ± {spread:.2f}%", f"{seconds / peer_seconds:.2f}"

    yield row("Peer: `SVC(C=10)`", peer_error, peer_seconds)
    for covariance in ("diagonal", "n1", "n2", "full", "tangent"):
        work = partial(error, tdcore.KernelDensityClassifier(covariance), small)
        yield row(f"Kernel density, 8 x 8, {covariance}", *timed(work))
    for name, model in (
        ("Mixture", tdcore.MixtureDensityClassifier("tangent", True)),
        ("Kernel density", tdcore.KernelDensityClassifier("tangent", True)),
    ):
        # A process of its own, so that the peak is this model's alone.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            wrong, seconds, megabytes = pool.submit(error_and_memory, model).result()
        yield row(f"{name}, tangent, virtual", wrong, seconds)
        yield f"{name}, 65,619 images: peak memory", f"{megabytes:,.0f} MB", ""
    for name, model, repeats in (
        ("Local tangent", tdcore.LocalTangentClassifier(), 1),
        ("Two-sided nearest neighbour", tdcore.TangentNeighborsClassifier(), 3),
        ("The same, unaligned", tdcore.TangentNeighborsClassifier(align=False), 3),
        ("One-sided HSS, 4 tangents", tdcore.HSSClassifier(4, sides=1), 1),
        ("One-sided HSS, 16 tangents", tdcore.HSSClassifier(16, sides=1), 1),
        ("Diabolo, 16 units", tdcore.DiaboloClassifier(), 1),
        ("The same, unaligned", tdcore.DiaboloClassifier(align=False), 1),
        ("TD-neuron", tdcore.TDNeuronClassifier(random_state=0), 1),
        ("TD network", tdcore.TDNetworkClassifier(), 1),
        ("The same, unaligned", tdcore.TDNetworkClassifier(align=False), 1),
    ):
        yield row(name, *timed(partial(error, model, digits), repeats))

    for floor in (0.05, 0.005):
        times = []
        for label in np.unique(digits[1]):
            sample = np.cov(flat[0][digits[1] == label].T) + floor * np.eye(256)
            solution, seconds = timed(partial(solve_band, sample, (16, 16), N2), 2)
            times.append(seconds if solution.converged else np.inf)
        name = f"Band N2 at 16 x 16, floor {floor}, to 1e-8: slowest class"
        yield name, f"{max(times):.3f} s", f"{max(times) / peer_seconds:.2f}"


if __name__ == "__main__":
    header = ("What", "Measured", "Time to fit and predict, over the peer's")
    print_table(header, rows(), "Densities, neighbours and networks on USPS")
