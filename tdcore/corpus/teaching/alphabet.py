"""The `teaching` corpus: letters cut from a line of each simulated book."""

from dataclasses import dataclass

import numpy as np

from tdcore.arrays import Pixels
from tdcore.corpus.letters import Corpus, make_table
from tdcore.corpus.teaching.ductus import ALPHABET
from tdcore.corpus.teaching.hands import Document, Style, documents
from tdcore.corpus.teaching.pen import Pen, Written, photograph
from tdcore.imaging.ink import normalise_crop
from tdcore.progress import Progress, silent

X_HEIGHT = 22
COPIES = 3
"""How many of each letter come from one book."""


def _form(letter: str, style: Style, rng: np.random.Generator) -> str:
    chance = rng.random()
    for form, share in style.later_forms.items():
        if form[0] == letter:
            chance -= share
            if chance < 0:
                return form
    return letter


def cut_letters(document: Document, copies: int = COPIES) -> list[tuple[Written, Pixels]]:
    """Write the alphabet shuffled, in short words, and cut out each letter, in alphabetical order.

    The cuts are as loose as a person's, so the edges of neighbours show.
    """
    rng = np.random.default_rng([3, document.number])
    forms = []
    for letter in rng.permutation(list(ALPHABET * copies)).tolist():
        forms.append(_form(letter, document.style, rng))
        forms += [" "] * (rng.random() < 0.6)
    pen = Pen(document.style, X_HEIGHT, rng)
    length = sum(map(pen.advance, forms)) + 3 * X_HEIGHT
    ink = np.zeros((round(4.4 * X_HEIGHT), round(length)), np.uint8)
    written = pen.write(ink, forms, 1.5 * X_HEIGHT, 2.7 * X_HEIGHT)
    line = photograph(ink, document, X_HEIGHT, rng)
    cuts = []
    margins = rng.integers(1, 4, (len(written), 4)).tolist()
    for letter, (left, top, right, bottom) in zip(written, margins, strict=True):
        x, y, width, height = letter.box
        crop = line[max(y - top, 0) : y + height + bottom, x - left : x + width + right]
        cuts.append((letter, crop.copy()))
    return sorted(cuts, key=lambda cut: cut[0].form[0])


@dataclass(frozen=True, eq=False)
class _Crops:
    crops: dict[str, Pixels]

    def __call__(self, file: str) -> Pixels:
        return self.crops[file]


def draw_alphabet(progress: Progress = silent) -> Corpus:
    """The corpus. Its table also has the truth about each letter: `form`, `slant` and `weight`."""
    rows, images, crops = [], [], {}
    for index, document in enumerate(documents()):
        progress(index / len(documents()), f"Writing {document.name}")
        for number, (written, pixels) in enumerate(cut_letters(document)):
            letter, crop = written.form[0], normalise_crop(pixels)
            file = f"simulated-{document.number:02d}-{letter}{number % COPIES + 1}.png"
            crops[file] = pixels
            images.append(crop.image)
            rows.append(
                {
                    "file": file,
                    "letter": letter,
                    "document": document.name,
                    "hand": document.hand,
                    "script": document.script,
                    "date": str(document.year),
                    "date_from": document.year,
                    "date_to": document.year,
                    "aspect": crop.aspect,
                    "ground_tone": crop.ground_tone,
                    "ink_tone": crop.ink_tone,
                    "form": written.form,
                    "slant": written.slant,
                    "weight": written.weight,
                }
            )
    table = make_table({name: [row[name] for row in rows] for name in rows[0]})
    return Corpus("teaching", table, np.array(images), _Crops(crops), simulated=True)
