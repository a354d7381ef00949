"""A photograph with some of its letters boxed."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tdcore.arrays import Ints, Pixels
from tdcore.corpus.letters import Corpus
from tdcore.figures.style import ACCENT, new_figure

_MOST_PIXELS = 1600


def rows_of_letters(corpus: Corpus, first: Sequence[str]) -> Ints:
    """All a corpus's rows, beginning with those of these letters."""
    ranks = {letter: rank for rank, letter in enumerate(first)}
    return np.argsort([ranks.get(label, len(ranks)) for label in corpus.labels], kind="stable")


def boxed_page(pixels: Pixels, letters: Corpus) -> Figure:
    """The page, with the box of each of these letters."""
    (height, width), step = pixels.shape[:2], 1 + max(pixels.shape) // _MOST_PIXELS
    figure = new_figure(6, 6 * height / width, layout=None)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.imshow(pixels[::step, ::step], "gray", extent=(0, width, height, 0))
    boxes = letters.table[["x", "y", "width", "height"]].to_numpy()
    rectangles = [Rectangle((x, y), across, down) for x, y, across, down in boxes]
    axes.add_collection(PatchCollection(rectangles, facecolor="none", edgecolor=ACCENT))
    axes.set_axis_off()
    return figure
