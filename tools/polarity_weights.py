"""Refit `imaging.polarity.WEIGHTS`: `python -m tools.polarity_weights PAGES`.

They come from a logistic regression on half the papyri of Hell-Char, and on the tightly cut
letters of the first page of each manuscript in the folder PAGES, which needs transcriptions.
Every tenth crop is inverted. The other papyri then test the shipped weights and the refitted ones.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from tdcore.arrays import Bools, Floats, Pixels
from tdcore.corpus.datasets import load_dataset
from tdcore.folios.harvest import harvest_page
from tdcore.folios.io.discovery import discover_pages
from tdcore.imaging.polarity import WEIGHTS, thumbnail, weigh_crops

Crops = list[tuple[str, Pixels]]
"""Each crop, after its document's name."""


def latin_crops(folder: Path) -> Crops:
    firsts = {page.document: page for page in reversed(discover_pages(folder).pages)}
    return [(name, cut.crop) for name, page in firsts.items() for cut in harvest_page(page).cuts]


def examples(crops: Crops) -> tuple[Floats, Bools]:
    """The evidence against each crop, and whether it was inverted."""
    small = np.array([thumbnail(pixels) for _, pixels in crops])
    inverted = np.random.default_rng(0).random(len(small)) < 0.1
    small[inverted] = 255 - small[inverted]
    return weigh_crops(small, np.array([name for name, _ in crops]))[2], inverted


def main(folder: Path) -> None:
    greek = load_dataset("hell-char")
    documents = greek.column("document")
    fitting = np.isin(documents, np.unique(documents)[::2])
    kept, held = (
        [(documents[row], greek.crop(row)) for row in np.flatnonzero(half).tolist()]
        for half in (fitting, ~fitting)
    )
    evidence, inverted = zip(examples(kept), examples(latin_crops(folder)), strict=True)
    regression = LogisticRegression(alpha=0.01, fit_intercept=False)
    fitted = regression.fit(np.vstack(evidence), np.concatenate(inverted)).coef_[0]
    tested, truth = examples(held)
    for name, weights in (("Shipped", np.array(WEIGHTS)), ("Refitted", fitted)):
        precision = average_precision_score(truth, tested @ weights)
        print(f"{name}: {weights.round(1)}, held-out average precision {precision:.5f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
