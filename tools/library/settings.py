"""Check dating's fitted constants: `python -m tools.library.settings ROOT CACHE`.

Each is varied alone, and scored on the Latin library and on every other Hell-Char papyrus. The
limit for recognising a library's own book is refitted from one page of each against another.
"""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from tdcore.analysis.paleography import profiles, recognition
from tdcore.analysis.paleography.dating import calibration, models, prepare_dating
from tdcore.analysis.paleography.dating.dater import covered
from tdcore.analysis.paleography.features import ShapeSpace, letter_centroids
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.datasets.library import latin_library
from tools.library.letters import book_letters

TRIED = (
    (models, "SHARPNESS", (16, 24, 36)),
    (models, "KINSHIP", (15, 40)),
    (models, "WIDTHS", ((0.1, 0.3), (0.3, 0.9))),
    (models, "_RIDGE", (0.03, 0.5)),
    (models, "_GAIN", (0.1, 2)),
    (profiles, "DIMENSIONS", (32, 100)),
    (profiles, "_DAMPING", (0.2, 10)),
    (profiles, "_SATURATION", (2, 8)),
    (calibration, "_NEIGHBOURS", (3, 12)),
)


def vary_settings() -> None:
    """Print the held-out error and coverage under each value."""
    corpora = {1: load_dataset("latin"), 2: load_dataset("hell-char")}
    for module, name, values in TRIED:
        for value in values:
            with patch.object(module, name, value):
                tables = [prepare_dating(one).held_out[::step] for step, one in corpora.items()]
            misses = [(t["year"] - (t["from"] + t["to"]) / 2).abs().mean() for t in tables]
            print(name, value, np.round(misses, 1), [f"{covered(t).mean():.0%}" for t in tables])


def refit_recognition(root: Path, cache: Path) -> None:
    """Print the limit that 2% of strangers pass, and how many books pass it by another page."""
    library, pairs = latin_library(), []
    for _, corpus in book_letters(root, cache):
        pages = pd.factorize(corpus.table["page"])[0]
        if pages.max() == 1 and corpus.name in set(library.manuscripts["document"]):
            shapes = ShapeSpace.of(library).shapes(corpus, np.arange(len(corpus)), pages)
            pairs.append(letter_centroids(shapes, corpus, len(library.alphabet)))
    centroids, counts = (np.stack(arrays, axis=1) for arrays in zip(*pairs, strict=True))
    space = profiles.ProfileSpace.fit(centroids[0], counts[0], library.within(), library.nuisances)
    likeness = space.profiles(centroids[1], counts[1]) @ space.profiles(centroids[0], counts[0]).T
    second, first = np.sort(likeness - 2 * np.eye(len(likeness)), axis=1)[:, -2:].T
    limit = np.quantile(first - recognition.RIVAL_SHARE * second, 0.98)
    known = likeness.diagonal() - recognition.RIVAL_SHARE * first > limit
    print(f"SAME_BOOK {limit:.2f} recognises {known.mean():.0%} of {len(known)} books")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("cache", type=Path)
    args = parser.parse_args()
    refit_recognition(args.root, args.cache)
    vary_settings()
