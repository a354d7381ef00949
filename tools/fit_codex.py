"""Fit what the search for hands needs, and write assets/data/codex.npz.

    python -m tools.fit_codex ROOT [--cache FOLDER]

ROOT holds the open manuscripts (see `tools.manuscripts`). Each is taken to be by one scribe over
its first pages, and two similar books, cut as one, stand in for two scribes. The fifth that the
reader never saw is left for `benchmarks.codex`.
"""

import argparse
from pathlib import Path

import numpy as np
from joblib import Memory, Parallel, delayed

from tdcore.analysis.paleography.codex.calibration import Calibration, Kind, calibration_file
from tdcore.analysis.paleography.codex.merging import book_scale, build_hierarchy
from tdcore.analysis.paleography.codex.passages import Passages
from tdcore.analysis.paleography.codex.profiles import Profiles, line_profiles
from tdcore.analysis.paleography.features import means_by
from tdcore.arrays import Floats, Ints
from tdcore.linalg import eigh
from tdcore.models.geometry.subspace import principal_tangents, squared_distances
from tools.codex_samples import KINDS, Sample, cut_books
from tools.manuscripts import Manuscript, open_manuscripts

FEWEST_PAGES, PAGES = 7, 4
PAIR_PAGES = 2  # from each book of a pair
LONG_BOOK, LONG_PAGES = 18, 12
SEVERAL_HANDS = ("ll-108b", "ll-125", "manuscritDuRoi", "bnf-lat-13388", "Lat7499")
"""Model-labelled as unlikely to be in one hand and one script, and left out."""
PRINCIPAL, DIMENSIONS = 128, 24
PAGE_WEIGHT = 30  # variation between pages counts this many times that between single letters
SPLIT_SHARE = 0.08  # of the books, which may be divided
THRESHOLDS = np.round(np.geomspace(1, 2.6, 11), 2)  # never below the expected distance


def _pages_to_cut(book: Manuscript) -> int:
    size = len(book.pages)
    return LONG_PAGES if size >= LONG_BOOK else PAGES if size >= FEWEST_PAGES else PAIR_PAGES


def similar_pairs(samples: list[Sample]) -> list[tuple[str, ...]]:
    """Each book with the one whose letters are, on average, most like its own."""
    means = np.array([each.features.mean(axis=0, dtype=np.float32) for each in samples])
    nearest = np.argsort(squared_distances(means, means), axis=1)[:, 1]
    pairs = (own.books + samples[at].books for own, at in zip(samples, nearest, strict=True))
    return sorted({tuple(sorted(pair)) for pair in pairs})


def _scatters(points: Floats, letters: Ints, groups: Ints) -> tuple[Floats, Floats]:
    """The covariances of a letter within a group, and of its true mean between groups."""
    cells = np.unique(groups * (letters.max() + 1) + letters, return_inverse=True)[1]
    means = means_by(cells, points)[cells]
    residuals, shifts = points - means, means - means_by(letters, points)[letters]
    within = residuals.T @ residuals / (len(points) - cells.max() - 1)
    spare = cells.max() + 1 - len(np.unique(letters))
    return within, (shifts.T @ shifts - spare * within) / len(points)


def fit_axes(samples: list[Sample], pairs: list[Sample]) -> Floats:
    """Fisher's directions between the books of a pair, against letters, pages, pens and blur."""
    some = np.vstack([each.features[:: len(each.features) // 200] for each in pairs])
    principal = principal_tangents(some - some.mean(axis=0, dtype=np.float32), PRINCIPAL).T
    within, nuisance, between = [], [], []
    for each in samples:
        changes = each.changes @ principal
        letter, page = _scatters(each.features @ principal, each.letters, each.pages)
        flat = changes.reshape(-1, PRINCIPAL)
        within.append(letter)
        nuisance.append(page + flat.T @ flat / changes.shape[1] / 4)
    for each in pairs:
        books = _scatters(each.features @ principal, each.letters, each.pages // PAIR_PAGES)[1]
        between.append(books / np.trace(books))  # or the least similar pairs would decide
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


def _axes_without(unseen: list[Sample], samples: list[Sample], pairs: list[Sample]) -> Floats:
    names = {name for each in unseen for name in each.books}
    return fit_axes(*([s for s in own if names.isdisjoint(s.books)] for own in (samples, pairs)))


def fit(samples: list[Sample], pairs: list[Sample], kind: Kind) -> Calibration:
    """The limits come from each book as it is seen on axes that were fitted without it."""
    folds = [_axes_without(samples[fold::3], samples, pairs) for fold in range(3)]
    books = [profiles_of(each, folds[at % 3], kind) for at, each in enumerate(samples)]
    steps = [np.median(np.diag(Passages.of(b, b.pages).distances(), 1)) for b in books]
    page_distance = float(np.median(steps))
    least = {
        each.books[0]: least_threshold(book, each.page_names, page_distance)
        for each, book in zip(samples, books, strict=True)
    }
    threshold = float(np.quantile(list(least.values()), 1 - SPLIT_SHARE, method="nearest"))
    print(f"{kind}: {len(samples)} books and {len(pairs)} pairs")
    print(f"  distance {page_distance:.2f}, threshold {threshold}")
    print("  divided:", ", ".join(name for name, own in least.items() if own > threshold))
    return Calibration(fit_axes(samples, pairs), page_distance, threshold)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the cut letters here")
    args = parser.parse_args()
    cut = delayed(Memory(args.cache, verbose=0).cache(cut_books))
    books = {
        book.name: book
        for book in open_manuscripts(args.root)
        if not (book.held_out or book.name.endswith(SEVERAL_HANDS))
    }
    singles = Parallel(-1)(cut((book,), _pages_to_cut(book)) for book in books.values())
    similar = similar_pairs([letters for letters, _ in singles if letters])
    pairs = Parallel(-1)(cut(tuple(map(books.get, names)), PAIR_PAGES) for names in similar)
    stored: dict[str, Floats] = {}
    for at, kind in enumerate(KINDS):
        own, paired = (
            [s for both in cuts if (s := both[at]) and len(s.page_names) >= PAGES]
            for cuts in (singles, pairs)
        )
        fitted = fit(own, paired, kind)
        stored[f"{kind}_axes"] = fitted.axes.astype(np.float16)
        stored[f"{kind}_limits"] = np.array([fitted.page_distance, fitted.threshold])
    np.savez_compressed(calibration_file(), allow_pickle=False, **stored)


if __name__ == "__main__":
    main()
