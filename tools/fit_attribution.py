"""Fit the thresholds by which hands are judged against the Latin library, and keep its trials.

    python -m tools.fit_attribution ROOT CACHE

ROOT and CACHE are those of `tools.library.build`. Run this whenever the library is rebuilt.

Each book gives two trials at each size: one of its pages is the query and another the known hand,
and then the reverse. The library has no two scribes of one book, who are more alike than two books
are. So colleagues are simulated: the books most like the query, brought half of the way nearer.
"""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from tdcore.analysis.paleography.attribution.background import RATIO_FLOOR, TRIALS_FILE
from tdcore.analysis.paleography.attribution.distances import (
    Profiles,
    effective_size,
    hand_distances,
    library_whiteners,
)
from tdcore.analysis.paleography.features import Shapes, ShapeSpace
from tdcore.arrays import Bools, Floats
from tdcore.corpus.datasets.library import latin_library, row_counts
from tdcore.corpus.letters import Corpus
from tools.library.letters import book_letters

FALSE_MATCHES = 0.05
"""The share of colleagues that may match, and of other books that may come within the limit."""

_QUERY_SIZES = (6, 15, 40, 120, 100_000)
_LEAST_PAGE = 150
_COLLEAGUE = 0.5
_NEIGHBOURS = 8
_KNOWN_COUNTS = {"alone": (1,), "several": (2, 3, 4)}
_DRAWS = 10
_RATIO_PASSED, _SURE_PASSED, _FOREIGN = 0.1, 0.01, 0.02


def _profile(shapes: Shapes) -> Profiles:
    return Profiles.of(shapes, np.ones(len(shapes), int), 1, library_whiteners())


def measure(books: Iterable[Corpus]) -> Floats:
    """(sizes, trials, columns): effective size, the own book's distance, the nearest others'."""
    library, rng = latin_library(), np.random.default_rng(0)
    space, names = ShapeSpace.of(library), library.manuscripts["document"].to_numpy()
    owners = np.nonzero(library.counts)[0]
    centroids = space.shapes(library.corpus, np.arange(len(owners)), owners)
    others = Profiles.of(centroids, row_counts(library.corpus), len(names), library_whiteners())
    trials = []
    for book in books:
        rows = book.table.groupby("page").indices.values()
        pages = [space.shapes(book, own) for own in rows if len(own) >= _LEAST_PAGE]
        if len(pages) < 2 or book.name not in names:
            continue
        (itself,) = np.flatnonzero(names == book.name)
        for asked, known in ((pages[0], _profile(pages[-1])), (pages[-1], _profile(pages[0]))):
            for size in _QUERY_SIZES:
                query = _profile(asked.take(rng.permutation(len(asked))[:size]))
                nearest = np.sort(np.delete(hand_distances(query, others), itself))[:_NEIGHBOURS]
                trials.append(
                    [effective_size(query, known), *hand_distances(query, known), *nearest]
                )
    return np.reshape(trials, (-1, len(_QUERY_SIZES), 2 + _NEIGHBOURS)).swapaxes(0, 1)


def _colleague_trials(own: Floats, nearest: Floats, counts: tuple[int, ...]) -> Floats:
    """With so many colleagues known and the true hand absent: the best distance and the rival's."""
    rng, found = np.random.default_rng(0), []
    colleagues = own[:, None] + _COLLEAGUE * (nearest - own[:, None])
    for count in counts * _DRAWS:
        known = np.sort(rng.permuted(colleagues, axis=1)[:, :count], axis=1)
        rival = np.column_stack([known[:, 1:], nearest[:, 0]]).min(axis=1)
        found.append([known[:, 0], rival])
    return np.hstack(found)


def _ratios(best: Floats, rival: Floats) -> Floats:
    return (rival + RATIO_FLOOR) / np.maximum(best + RATIO_FLOOR, 1e-6)


def _matches(best: Floats, rival: Floats, limit: float, ratio: float) -> Bools:
    return (best < np.minimum(limit, rival)) & (_ratios(best, rival) > ratio)


def thresholds(own: Floats, nearest: Floats) -> dict[str, float]:
    """The ratio that few colleagues reach, then the limits that let `FALSE_MATCHES` of them by."""
    alone, several = (_colleague_trials(own, nearest, counts) for counts in _KNOWN_COUNTS.values())
    ratio = float(np.clip(np.quantile(_ratios(*several), 1 - _RATIO_PASSED), 1, 3))
    widest = np.quantile(nearest[:, 0], FALSE_MATCHES)

    def limit(best: Floats, rival: Floats, share: float) -> float:
        passing = np.where(_matches(best, rival, np.inf, ratio), best, widest)
        return float(min(np.quantile(passing, share), widest))

    return {
        "limit_alone": limit(alone[0], alone[1], FALSE_MATCHES),
        "limit": limit(several[0], several[1], FALSE_MATCHES),
        "ratio": ratio,
        "sure": limit(alone[0], alone[1], _SURE_PASSED),
        "foreign": float(np.quantile(nearest[:, 0], 1 - _FOREIGN)),
    }


def _held_out_record(own: Floats, nearest: Floats) -> dict[str, dict[str, int]]:
    """Matches among whole pages, each half of the books under thresholds from the other half."""
    half = np.arange(len(own)) // 2 % 2 == 0
    counts = {kind: np.zeros(2, int) for kind in _KNOWN_COUNTS}
    for tested in (half, ~half):
        found = thresholds(own[~tested], nearest[~tested])
        first, second = nearest[tested, :2].T
        for kind, limit in (("alone", found["limit_alone"]), ("several", found["limit"])):
            pairs = (own[tested], first), (first, second)
            matched = [_matches(near, next_, limit, found["ratio"]).sum() for near, next_ in pairs]
            counts[kind] = counts[kind] + matched
    return {
        kind: {"trials": len(own), "right_match": int(right), "false_match": int(false)}
        for kind, (right, false) in counts.items()
    }


def fit(books: Iterable[Corpus]) -> dict[str, Any]:
    """What `background.library_trials` and `library_record` read."""
    measured = measure(books)
    own, nearest = measured[..., 1], measured[..., 2:]
    levels = list(map(thresholds, own, nearest, strict=True))
    trials: dict[str, Any] = {
        "sizes": np.median(measured[..., 0], axis=1).round().astype(int),
        **{name: [level[name] for level in levels] for name in levels[0]},
        "own": np.sort(own),
        "other": np.sort(nearest[..., 0]),
    }
    return {
        "record": _held_out_record(own[-1], nearest[-1]),
        "trials": {name: np.round(values, 3).tolist() for name, values in trials.items()},
    }


def main() -> None:
    """Fit, and write the file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("cache", type=Path)
    args = parser.parse_args()
    fitted = fit(letters for _, letters in book_letters(args.root, args.cache))
    TRIALS_FILE.write_text(json.dumps(fitted, separators=(",", ":")) + "\n", encoding="utf-8")
    print(fitted["record"])


if __name__ == "__main__":
    main()
