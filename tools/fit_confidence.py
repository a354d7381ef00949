"""Refit the weights of `tdcore/folios/alignment/confidence.py`, and print them.

The Latin example's pages are aligned with their text spoilt on purpose: letters changed, words
added and dropped, lines and whole pages exchanged. A cut counts as right if the whole page's true
text puts the same letter there. Run as `python -m tools.fit_confidence FOLDER_OF_PAGES`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tdcore.arrays import Bools, Floats
from tdcore.folios.alignment.page import page_text
from tdcore.folios.alignment.placing import Placed, place
from tdcore.folios.alignment.spellings import Spelling, spellings
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.layout import Line, Page
from tdcore.imaging.decode import decode_image

LETTERS = list("abcdefghilmnopqrstu")
SIZES = (20, 6, 3, 2, 1, 1, 1)
"""Lines aligned together, in each trial of a page."""
SLIPS, WRONG_PAGES = 0.5, 0.15
"""The weights of a wrong letter in a page's own text, and of any in another's. Others have 1."""


def spoilt(text: str, other: str, rng: np.random.Generator) -> Spelling:
    """A line's text with the slips of a careless transcriber, some taken from an `other` line."""
    words, slip = text.split(), rng.random()
    if slip < 0.03:
        words = other.split()
    elif slip < 0.08 and len(words) > 2:
        del words[rng.integers(len(words))]
    elif slip < 0.13:
        words.insert(rng.integers(len(words)), str(rng.choice(other.split())))
    typed = ("" if rng.random() < 0.1 else " ").join(words)
    changed = (rng.choice(LETTERS) if c in LETTERS and rng.random() < 0.03 else c for c in typed)
    return spellings(Line("".join(changed)))[0]


def right(found: Placed, true: Placed) -> Bools:
    """Whether each sign covers most of a true sign of its kind, and little else."""
    middles = (found.edges[1:] + found.edges[:-1]) / 2
    under = np.searchsorted(true.edges, middles).clip(1, len(true.edges) - 1) - 1
    starts = np.sort([found.edges[:-1], true.edges[under]], axis=0)
    stops = np.sort([found.edges[1:], true.edges[under + 1]], axis=0)
    pairs = zip(found.spelling.signs, under, strict=True)
    same = [sign.base == true.spelling.signs[index].base for sign, index in pairs]
    return np.asarray(same & (stops[0] - starts[1] > 0.65 * (stops[1] - starts[0])))


def examples(page: Page, rng: np.random.Generator) -> Iterator[tuple[Floats, Bools, Floats]]:
    """The evidence, the truth and the weight of each letter in each trial of a page."""
    assert page.read_layout
    pixels = decode_image(page.read_image(), 2400)
    lines = page.read_layout().lines_on(pixels.shape[1], pixels.shape[0])[:40]
    text = page_text(pixels, lines)
    placed = place(text.ink, [(text.texts[n][0], text.strips[n]) for n in text.texts])
    true = {
        n: at for n, at in zip(text.texts, placed, strict=True) if at.spelling.letters.sum() > 9
    }
    for size in SIZES:
        numbers = rng.permutation(list(true)).tolist()
        own = [lines[number - 1].text for number in numbers]
        others = own[1:] + own[:1]
        for texts, weights in ((own, (1, SLIPS)), (others, (WRONG_PAGES, WRONG_PAGES))):
            typed = [spoilt(a, b, rng) for a, b in zip(texts[:size], others[::-1], strict=False)]
            trials = [(each, text.strips[n]) for each, n in zip(typed, numbers, strict=False)]
            for number, found in zip(numbers, place(text.ink, trials), strict=False):
                letters = found.spelling.letters
                is_right = right(found, true[number])[letters]
                yield found.evidence[letters], is_right, np.where(is_right, weights[0], weights[1])


def main() -> None:
    """Fit and print."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="the folder of the Latin example")
    rng = np.random.default_rng(0)
    pages = discover_pages(parser.parse_args().pages).pages
    found = [example for page in pages for example in examples(page, rng)]
    rows, truth, weights = map(np.concatenate, zip(*found, strict=True))
    model = LogisticRegression(alpha=1 / 30, max_iter=2000).fit(rows, truth, weights)
    area = roc_auc_score(truth, model.decision_function(rows), sample_weight=weights)
    print(f"# {len(rows):,} letters; area under the ROC curve {area:.3f}")
    print(f"_WEIGHTS = np.array({model.coef_[0].round(1).tolist()})")
    print(f"_BIAS = {model.intercept_[0]:.1f}")


if __name__ == "__main__":
    main()
