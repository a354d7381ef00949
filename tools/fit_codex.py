"""Fit what the search for hands needs, and write assets/data/codex.npz.

    python -m tools.fit_codex ROOT [--cache FOLDER]

ROOT holds the open manuscripts (see `tools.manuscripts`). Each is taken to be by one scribe over
its first pages. The fifth that the reader never saw is left for `benchmarks.codex`.
"""

import argparse
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory, parallel_config
from scipy.ndimage import gaussian_filter

from tdcore.analysis.paleography.codex.calibration import Calibration, Kind, calibration_file
from tdcore.analysis.paleography.codex.merging import book_scale, build_hierarchy
from tdcore.analysis.paleography.codex.passages import Passages
from tdcore.analysis.paleography.codex.profiles import Profiles, line_profiles
from tdcore.analysis.paleography.features import shape_features, sums_by
from tdcore.arrays import Floats, Ints
from tdcore.corpus.letters import Corpus
from tdcore.folios.harvest import harvest, harvest_corpus
from tdcore.folios.layout import Layout, PageHarvest
from tdcore.folios.shapes import harvest_shapes
from tdcore.linalg import eigh
from tdcore.models.geometry.subspace import principal_tangents, squared_distances
from tools.codex_pages import first_blocks
from tools.manuscripts import Manuscript, open_manuscripts

KINDS: tuple[Kind, ...] = ("letters", "shapes")
FEWEST_PAGES, PAGES = 7, 4
LONG_BOOK, LONG_PAGES = 18, 12
SEVERAL_HANDS = ("ll-108b", "ll-125", "manuscritDuRoi", "bnf-lat-13388", "Lat7499")
"""Model-labelled as unlikely to be in one hand and one script, and left out."""
PRINCIPAL, DIMENSIONS = 128, 24
PAGE_WEIGHT = 30  # variation between pages counts this many times that between single letters
SPLIT_SHARE = 0.08  # of the books, which may be divided
THRESHOLDS = np.round(np.geomspace(1, 2.6, 11), 2)  # never below the expected distance


@dataclass(frozen=True, eq=False)
class Sample:
    """A book's crops. `changes` (kinds, letters, features) is what a wider pen and a blurred
    photograph do to each letter."""

    name: str
    page_names: list[str]
    features: Floats
    letters: Ints
    pages: Ints
    lines: Ints
    changes: Floats


def _means(codes: Ints, values: Floats) -> Floats:
    sizes = np.bincount(codes)
    return np.asarray(
        sums_by(codes, values, len(sizes)) / np.maximum(sizes, 1)[:, None], np.float32
    )


def _changes(corpus: Corpus, letters: Ints) -> Floats:
    rows = np.flatnonzero(np.bincount(letters)[letters] >= 0.03 * len(letters))[::8]
    some, codes = corpus.take(rows), np.unique(letters[rows], return_inverse=True)[1]
    blurred = gaussian_filter(some.images, (0, 0.9, 0.9))
    wide, narrow = (np.clip(0.5 + 2 * (blurred - level), 0, 1) for level in (0.35, 0.65))
    wide, narrow, blurred, plain = (
        shape_features(replace(some, images=images), np.arange(len(rows)))
        for images in (wide, narrow, blurred, some.images)
    )
    return np.array([_means(codes, wide - narrow), _means(codes, blurred - plain)])


def _sample(name: str, harvests: list[PageHarvest]) -> Sample | None:
    corpus = harvest_corpus(harvests)
    corpus = corpus.take((corpus.table["status"] == "accepted") & (corpus.table["layer"] == "main"))
    pages, names = pd.factorize(corpus.table["page"])
    if len(names) < 4:
        return None
    letters, lines = pd.factorize(corpus.labels)[0], corpus.table["line"].to_numpy(int)
    features = shape_features(corpus, np.arange(len(corpus))).astype(np.float16)
    return Sample(name, list(names), features, letters, pages, lines, _changes(corpus, letters))


def cut_book(book: Manuscript) -> list[Sample | None]:
    """A book's first pages as bare photographs, in each of KINDS. A long book gives more pages."""
    blocks = first_blocks(book, LONG_PAGES if len(book.pages) >= LONG_BOOK else PAGES)
    read = list(harvest([block.page(book.name) for block in blocks]))
    lined = [replace(each.page, read_layout=partial(Layout, each.lines)) for each in read]
    return [_sample(book.name, read), _sample(book.name, list(harvest_shapes(lined)))]


def _scatters(points: Floats, letters: Ints, groups: Ints) -> tuple[Floats, Floats]:
    """The covariances of a letter within a group, and of its true mean between groups."""
    cells = np.unique(groups * (letters.max() + 1) + letters, return_inverse=True)[1]
    means = _means(cells, points)[cells]
    residuals, shifts = points - means, means - _means(letters, points)[letters]
    within = residuals.T @ residuals / (len(points) - cells.max() - 1)
    spare = cells.max() + 1 - len(np.unique(letters))
    return within, (shifts.T @ shifts - spare * within) / len(points)


def _differences(first: Floats, second: Floats, weights: Floats) -> Floats:
    """The covariance of the gaps between each letter's mean and its match in another book."""
    gaps = first - second[squared_distances(first, second).argmin(axis=1)]
    return np.asarray((gaps.T * weights) @ gaps / weights.sum())


def fit_axes(samples: list[Sample]) -> Floats:
    """Fisher's directions between similar books, against letters, pages, pens and blur."""
    some = np.vstack([each.features[:: len(each.features) // 400] for each in samples])
    principal = principal_tangents(some - some.mean(axis=0, dtype=np.float32), PRINCIPAL).T
    within, nuisance, means, weights = [], [], [], []
    for each in samples:
        points, changes = each.features @ principal, each.changes @ principal
        letter, page = _scatters(points, each.letters, each.pages)
        flat, sizes = changes.reshape(-1, PRINCIPAL), np.bincount(each.letters)
        within.append(letter)
        nuisance.append(page + flat.T @ flat / changes.shape[1] / 4)
        means.append(_means(each.letters, points)[sizes >= 30])
        weights.append(sizes[sizes >= 30].astype(float))
    between = []
    for own, shares in zip(means, weights, strict=True):
        others = [_differences(own, other, shares) for other in means if other is not own]
        between += sorted(others, key=np.trace)[: len(others) // 4]
    letters = np.mean(within, axis=0)
    noise = letters + PAGE_WEIGHT * np.mean(nuisance, axis=0)
    axes = eigh(np.mean(between, axis=0), noise)[1][:, -DIMENSIONS:]
    whitening = np.linalg.inv(np.linalg.cholesky(axes.T @ letters @ axes)).T
    return np.asarray(principal @ axes @ whitening, np.float32)


def profiles_of(sample: Sample, axes: Floats, kind: Kind) -> Profiles:
    """The profiles of a sample's lines."""
    lines, rows = np.unique(np.c_[sample.pages, sample.lines], axis=0, return_inverse=True)
    return line_profiles(
        sample.features @ axes, sample.letters, rows, lines[:, 0], kind == "shapes"
    )


def least_threshold(profiles: Profiles, names: list[str], page_distance: float) -> float:
    """The lowest threshold from which on a book is left whole."""
    for lower, threshold in zip(THRESHOLDS[-2::-1], THRESHOLDS[::-1], strict=False):
        scale = book_scale(profiles, names, Calibration(np.empty(0), page_distance, lower))
        if build_hierarchy(profiles, scale).count > 1:
            return float(threshold)
    return float(THRESHOLDS[0])


def fit(samples: list[Sample], kind: Kind) -> Calibration:
    """The limits come from each book as it is seen on axes that were fitted without it."""
    folds = [fit_axes([s for at, s in enumerate(samples) if at % 3 != fold]) for fold in range(3)]
    books = [profiles_of(each, folds[at % 3], kind) for at, each in enumerate(samples)]
    steps = [np.median(np.diag(Passages.of(b, b.pages).distances(), 1)) for b in books]
    page_distance = float(np.median(steps))
    least = {
        each.name: least_threshold(book, each.page_names, page_distance)
        for each, book in zip(samples, books, strict=True)
    }
    threshold = float(np.quantile(list(least.values()), 1 - SPLIT_SHARE, method="nearest"))
    print(f"{kind}: {len(samples)} books, distance {page_distance:.2f}, threshold {threshold}")
    print("  divided:", ", ".join(name for name, own in least.items() if own > threshold))
    return Calibration(fit_axes(samples), page_distance, threshold)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the cut letters here")
    args = parser.parse_args()
    cut = Memory(args.cache, verbose=0).cache(cut_book)
    books = [b for b in open_manuscripts(args.root) if len(b.pages) >= FEWEST_PAGES]
    books = [book for book in books if not book.name.endswith(SEVERAL_HANDS)]
    stored: dict[str, Floats] = {}
    with parallel_config(n_jobs=1):
        samples = [cut(book) for book in books if not book.held_out]

    for kind, own in zip(KINDS, zip(*samples, strict=True), strict=True):
        fitted = fit(list(filter(None, own)), kind)
        stored[f"{kind}_axes"] = fitted.axes.astype(np.float16)
        stored[f"{kind}_limits"] = np.array([fitted.page_distance, fitted.threshold])
    np.savez_compressed(calibration_file(), allow_pickle=False, **stored)


if __name__ == "__main__":
    main()
