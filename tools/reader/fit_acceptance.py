"""Fit the rule by which read letters are accepted, in `tdcore.folios.reading.letters`.

    python -m tools.reader.fit_acceptance REPOSITORIES

It uses the last page of every third book that is not held out. A letter is right if its centre
lies in a box that the page's true text gives for the same letter.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from tdcore.arrays import Pixels
from tdcore.folios.layout import Cut
from tdcore.folios.lines.finding import find_writing
from tdcore.folios.reading.letters import cut_reading, evidence
from tdcore.folios.reading.lines import read_writing
from tools.manuscripts import open_manuscripts
from tools.reader.scoring import matches, transcribed, true_page
from tools.reader.truth import Truth

_PRECISION = 0.98  # on books that the reader has seen, so other books get somewhat less


def fit(pages: Iterable[tuple[Pixels, Truth, list[Cut]]]) -> None:
    """Print the regression, and the probability from which a letter is sure."""
    rows, verdicts, letters = [], [], 0
    for pixels, truth, true in pages:
        page = read_writing(pixels, find_writing(pixels))
        cuts = cut_reading(pixels, page)
        scored = transcribed(cuts, truth)
        rows.append(evidence(page, cuts)[scored])
        verdicts.append(matches(cuts, true)[scored].any(axis=1))
        letters += len(true)
    X, right = np.vstack(rows), np.concatenate(verdicts)
    regression = LogisticRegression(max_iter=1000).fit(X, right)
    chances = regression.predict_proba(X)[:, 1]
    sure = next(t for t in np.arange(0.5, 1, 0.01) if right[chances > t].mean() >= _PRECISION)
    print(f"_WEIGHTS = np.array({regression.coef_[0].round(2).tolist()})")
    print(f"_BIAS = {regression.intercept_[0]:.2f}\n_SURE = {sure:.2f}")
    for least in (0, 0.5, 0.6, 0.7, 0.8, 0.9):
        kept = right[chances > least]
        print(f"From {least}: {kept.mean():.1%} right, {kept.sum() / letters:.1%} of all letters")


if __name__ == "__main__":
    books = [book for book in open_manuscripts(Path(sys.argv[1])) if not book.held_out]
    fit(filter(None, (true_page(book.pages[-1]) for book in books[::3])))
