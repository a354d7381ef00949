"""A photograph with some of its letters boxed."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from tdcore.arrays import Ints, Pixels
from tdcore.corpus.letters import Corpus
from tdcore.figures.paleography.plates import Plate
from tdcore.figures.style import ACCENT

_MOST_PIXELS = 1600


def rows_of_letters(corpus: Corpus, first: Sequence[str]) -> Ints:
    """All a corpus's rows, beginning with those of these letters."""
    ranks = {letter: rank for rank, letter in enumerate(first)}
    return np.argsort([ranks.get(label, len(ranks)) for label in corpus.labels], kind="stable")


def boxed_page(pixels: Pixels, letters: Corpus, line_width: int = 2) -> Plate:
    """The page, reduced if it is large, with the box of each of these letters."""
    image = Image.fromarray(pixels)
    image.thumbnail((_MOST_PIXELS, _MOST_PIXELS), Image.Resampling.BILINEAR, reducing_gap=1)
    image, scale = image.convert("RGB"), image.width / pixels.shape[1]
    pen = ImageDraw.Draw(image)
    for x, y, width, height in scale * letters.table[["x", "y", "width", "height"]].dropna().values:
        pen.rectangle((x, y, x + width, y + height), outline=ACCENT, width=line_width)
    return Plate(np.asarray(image), [], np.zeros(0, int), [])
