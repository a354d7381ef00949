"""The `teaching` corpus: letters cut from a line of each simulated book.

Their normalised forms ship in a file, so that the first launch is quick. After a change to the
scribe or to the normalisation, run `python -m tdcore.corpus.teaching.alphabet` to renew it.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tdcore.arrays import Pixels
from tdcore.corpus.letters import Corpus, make_table
from tdcore.corpus.teaching.ductus import ALPHABET
from tdcore.corpus.teaching.hands import Document, Style, documents
from tdcore.corpus.teaching.pen import Pen, Written, photograph
from tdcore.imaging.ink import normalise_crops
from tdcore.paths import assets_folder

X_HEIGHT = 26
COPIES = 3
"""How many of each letter come from one book."""

_INK_STEPS = 63
_MEASURES = ("aspect", "ground_tone", "ink_tone", "slant", "weight")


def _form(letter: str, style: Style, rng: np.random.Generator) -> str:
    chance = rng.random()
    for form, share in style.later_forms.items():
        if form[0] == letter:
            chance -= share
            if chance < 0:
                return form
    return letter


@cache
def cut_letters(document: Document) -> list[tuple[Written, Pixels]]:
    """Write the alphabet shuffled, in short words, and cut out each letter, in alphabetical order.

    The cuts are as loose as a person's, so the edges of neighbours show.
    """
    rng = np.random.default_rng([3, document.number])
    forms = []
    for letter in rng.permutation(list(ALPHABET * COPIES)).tolist():
        forms.append(_form(letter, document.style, rng))
        forms += [" "] * (rng.random() < 0.6)
    pen = Pen(document.style, X_HEIGHT, rng)
    length = sum(map(pen.advance, forms)) + 3 * X_HEIGHT
    ink = np.zeros((round(4.4 * X_HEIGHT), round(length)), np.uint8)
    written = pen.write(ink, forms, 1.5 * X_HEIGHT, 2.7 * X_HEIGHT)
    line = photograph(ink, document, X_HEIGHT, rng)
    cuts = []
    margins = rng.integers(2, 4, (len(written), 4)).tolist()
    for letter, (left, top, right, bottom) in zip(written, margins, strict=True):
        x, y, width, height = letter.box
        crop = line[max(y - top, 0) : y + height + bottom, x - left : x + width + right]
        cuts.append((letter, crop.copy()))
    return sorted(cuts, key=lambda cut: cut[0].form[0])


def _read_crop(file: str) -> Pixels:
    _, book, place = Path(file).stem.split("-")
    index = ALPHABET.index(place[0]) * COPIES + int(place[1:]) - 1
    return cut_letters(documents()[int(book) - 1])[index][1].copy()


def draw_letters(books: Sequence[Document]) -> dict[str, Any]:
    """The arrays that the shipped file holds, for these books."""
    letters, crops = zip(*(cut for book in books for cut in cut_letters(book)), strict=True)
    cuts = list(zip(letters, normalise_crops(crops), strict=True))
    measures = [[c.aspect, c.ground_tone, c.ink_tone, w.slant, w.weight] for w, c in cuts]
    return {
        "ink": np.round([crop.image * _INK_STEPS for _, crop in cuts]).astype(np.uint8),
        "forms": np.array([written.form for written, _ in cuts]),
        "measures": np.array(measures, np.float32),
    }


def shipped_file() -> Path:
    """Where the normalised letters are."""
    return assets_folder() / "data" / "teaching.npz"


def read_teaching() -> Corpus:
    """The corpus. Its table also has the truth about each letter: `form`, `slant` and `weight`."""
    rows = [
        (f"simulated-{b.number:02d}-{letter}{copy}.png", letter, b.name, b.hand, b.script, b.year)
        for b in documents()
        for letter in ALPHABET
        for copy in range(1, COPIES + 1)
    ]
    table = pd.DataFrame(rows, columns=["file", "letter", "document", "hand", "script", "date"])
    table["date_from"] = table["date_to"] = table["date"]
    with np.load(shipped_file()) as stored:
        images = stored["ink"] / np.float32(_INK_STEPS)
        table["form"] = stored["forms"]
        table[list(_MEASURES)] = stored["measures"]
    return Corpus("teaching", make_table(table), images, _read_crop, simulated=True)


def write_shipped_file() -> None:
    """Draw every book's letters afresh, and replace the shipped file."""
    np.savez_compressed(shipped_file(), **draw_letters(documents()))


if __name__ == "__main__":
    write_shipped_file()
