"""The letters and shapes of open manuscripts, measured as `tools.fit_codex` needs them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from joblib import parallel_config
from scipy.ndimage import gaussian_filter

from tdcore.analysis.paleography.codex.calibration import Kind
from tdcore.analysis.paleography.features import means_by, shape_features
from tdcore.arrays import Floats, Ints
from tdcore.corpus.letters import Corpus
from tdcore.folios.harvest import harvest, harvest_corpus
from tdcore.folios.layout import Layout, PageHarvest
from tdcore.folios.shapes import harvest_shapes
from tools.codex_pages import first_blocks
from tools.manuscripts import Manuscript

KINDS: tuple[Kind, ...] = ("letters", "shapes")


@dataclass(frozen=True, eq=False)
class Sample:
    """Some books' crops. `changes` (kinds, letters, features) is what a wider pen and a blurred
    photograph do to each letter."""

    books: tuple[str, ...]
    page_names: list[str]
    features: Floats
    letters: Ints
    pages: Ints
    lines: Ints
    changes: Floats


def _changes(corpus: Corpus, letters: Ints) -> Floats:
    rows = np.flatnonzero(np.bincount(letters)[letters] >= 0.03 * len(letters))[::8]
    some, codes = corpus.take(rows), np.unique(letters[rows], return_inverse=True)[1]
    blurred = gaussian_filter(some.images, (0, 0.9, 0.9))
    wide, narrow = (np.clip(0.5 + 2 * (blurred - level), 0, 1) for level in (0.35, 0.65))
    wide, narrow, blurred, plain = (
        shape_features(replace(some, images=images), np.arange(len(rows)))
        for images in (wide, narrow, blurred, some.images)
    )
    return np.array([means_by(codes, wide - narrow), means_by(codes, blurred - plain)])


def _sample(books: tuple[str, ...], harvests: list[PageHarvest]) -> Sample | None:
    corpus = harvest_corpus(harvests)
    corpus = corpus.take((corpus.table["status"] == "accepted") & (corpus.table["layer"] == "main"))
    pages, names = pd.factorize(corpus.table["page"])
    if len(names) < 2:
        return None
    letters, lines = pd.factorize(corpus.labels)[0], corpus.table["line"].to_numpy(int)
    features = shape_features(corpus, np.arange(len(corpus))).astype(np.float16)
    return Sample(books, list(names), features, letters, pages, lines, _changes(corpus, letters))


def cut_books(books: tuple[Manuscript, ...], pages: int) -> list[Sample | None]:
    """The first pages of these books as the bare photographs of one, in each of KINDS."""
    blocks = [
        replace(block, name=f"{number} {block.name}").page("book")
        for number, book in enumerate(books)
        for block in first_blocks(book, pages)
    ]
    names = tuple(book.name for book in books)
    with parallel_config(n_jobs=1):
        read = list(harvest(blocks))
        lined = [replace(each.page, read_layout=partial(Layout, each.lines)) for each in read]
        return [_sample(names, read), _sample(names, list(harvest_shapes(lined)))]
