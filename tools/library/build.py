"""Make the Latin library: `python -m tools.library.build ROOT CACHE`.

ROOT has each repository of `catalogue.SOURCES`, as OWNER+NAME. The cut letters are kept in CACHE.
"""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd

from tdcore.analysis.paleography.comparison.alphabet import aligned_mean
from tdcore.analysis.paleography.features import (
    Shapes,
    ShapeSpace,
    fold_letters,
    letter_centroids,
    rows_by,
)
from tdcore.analysis.paleography.novelty import Novelty
from tdcore.analysis.paleography.profiles import ProfileSpace
from tdcore.analysis.paleography.trials import FOLDS
from tdcore.arrays import Floats, Ints, Labels
from tdcore.corpus.datasets.download import file_digest
from tdcore.corpus.datasets.joining import join_corpora
from tdcore.corpus.datasets.library import PICTURE_LEVELS, Library, library_path
from tdcore.corpus.letters import Corpus
from tdcore.imaging.ink import SIDE
from tdcore.linalg import inverse_roots
from tdcore.models.geometry.subspace import principal_tangents, squared_lengths
from tools.library.catalogue import Book
from tools.library.letters import book_letters, cache_path
from tools.library.photographs import fit_nuisances

ALPHABET = np.array(list("abcdefghilmnopqrstuxyz"))
LEAST_CROPS = 5
"""No fewer are averaged, so that no figure or picture is that of a single letter."""
LEAST_IN_BOOK = 150
TANGENTS, BOXES = 2, 6

_AVERAGED = 100
_SAME_PAGES = 0.95
_DESCRIBED = ["document", "script", "date", "date_from", "date_to"]


def _usable(corpus: Corpus) -> Corpus:
    """The letters of the alphabet that the book has enough of."""
    labels = pd.Series(fold_letters(corpus.labels))
    return corpus.take(labels.isin(ALPHABET) & (labels.map(labels.value_counts()) >= LEAST_CROPS))


def _space(corpora: list[Corpus], alphabet: Labels) -> ShapeSpace:
    """Axes to which every book contributes alike."""
    sample = join_corpora("", [c.take(np.linspace(0, len(c) - 1, 38).astype(int)) for c in corpora])
    owners = pd.factorize(sample.table["document"])[0]
    space = ShapeSpace.fit(sample, np.arange(len(sample)), owners, len(alphabet))
    return replace(space, alphabet=alphabet)


def _figures(shapes: Shapes, corpus: Corpus) -> tuple[Floats, Ints, Floats, Floats, Floats]:
    """One book's centroids, counts, tangents, the scatter that they leave, and mean pictures."""
    size, dimensions = len(ALPHABET), shapes.vectors.shape[1]
    centroids, counts = np.zeros((size, dimensions), np.float32), np.zeros(size, int)
    tangents = np.zeros((size, TANGENTS, dimensions), np.float32)
    scatters, pictures = np.zeros((size, dimensions, dimensions), np.float32), []
    for letter, rows in rows_by(shapes.letters):
        centroids[letter], counts[letter] = shapes.vectors[rows].mean(axis=0), len(rows)
        residuals = (shapes.vectors[rows] - centroids[letter]) * np.float32(
            np.sqrt(len(rows) / (len(rows) - 1))
        )
        axes = principal_tangents(residuals, TANGENTS)
        along = residuals @ axes.T
        tangents[letter] = axes * along.std(axis=0)[:, None]
        scatters[letter] = (residuals - along @ axes).T @ (residuals - along @ axes)
        # The picture leaves out the least typical third, in which the miscut letters are.
        typical = rows[np.argsort(squared_lengths(residuals))][
            : max(LEAST_CROPS, 2 * len(rows) // 3)
        ]
        pictures.append(
            aligned_mean(corpus.images[shapes.rows[typical[:: 1 + len(typical) // _AVERAGED]]])
        )
    return centroids, counts, tangents, scatters, np.array(pictures)


def _pages(
    book: Book, corpus: Corpus, shapes: Shapes, centroids: Floats
) -> list[tuple[dict[str, object], Ints]]:
    """Each page's description, and the boxes of its most typical letters."""
    order = np.argsort(squared_lengths(shapes.vectors - centroids[shapes.letters]))
    table = corpus.table.iloc[shapes.rows].assign(code=shapes.letters).iloc[order]
    found = []
    for name in corpus.table["page"].unique():
        image = book.images[0].with_name(name)
        path = quote(image.relative_to(book.home).as_posix())
        page = {
            "document": corpus.name,
            "page": name,
            "address": f"https://raw.githubusercontent.com/{book.repository}/{book.commit}/{path}",
            "bytes": image.stat().st_size,
            "sha256": file_digest(image),
        }
        best = table[table["page"] == name].groupby("code").head(BOXES)
        boxes = best.sort_values("code", kind="stable")[["code", "x", "y", "width", "height"]]
        found.append((page, boxes.to_numpy(int)))
    return found


def _described(book: Book, corpus: Corpus) -> dict[str, object]:
    source = f"https://github.com/{book.repository}"
    own = {"source": source, "credit": book.credit, "unread": book.unread}
    return corpus.table[_DESCRIBED].iloc[0].to_dict() | own


def _novelty(shapes: list[Shapes]) -> Novelty:
    """Fitted to a page's worth of each book's letters."""
    rng = np.random.default_rng(0)
    parts = [own.take(rng.permutation(len(own))[:600]) for own in shapes]
    owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    letters = np.concatenate([part.letters for part in parts])
    every = Shapes(
        np.vstack([part.vectors for part in parts]), letters, owners, np.arange(len(owners))
    )
    spreads = [np.cov(every.vectors[rows].T) for _, rows in rows_by(letters)]
    whiteners = inverse_roots(np.array(spreads, np.float32))
    return Novelty.fit(every, owners % FOLDS, len(ALPHABET), whiteners)


def _distinct(shapes: list[Shapes], corpora: list[Corpus]) -> list[int]:
    """Of two books that are the same pages under different shelfmarks, the first."""
    averages = [
        letter_centroids(own, corpus, len(ALPHABET))
        for own, corpus in zip(shapes, corpora, strict=True)
    ]
    centroids, counts = map(np.concatenate, zip(*averages, strict=True))
    sphere = np.tile(np.eye(centroids.shape[2], dtype=np.float32), (len(ALPHABET), 1, 1))
    profiles = ProfileSpace.fit(centroids, counts, sphere).profiles(centroids, counts)
    return np.flatnonzero(np.tril(profiles @ profiles.T, -1).max(axis=1) < _SAME_PAGES).tolist()


def build_library(root: Path, cache: Path) -> Library:
    """The figures of these books, in order of date."""
    usable = [(book, _usable(corpus)) for book, corpus in book_letters(root, cache)]
    usable = [(book, corpus) for book, corpus in usable if len(corpus) >= LEAST_IN_BOOK]
    usable.sort(key=lambda pair: (sum(pair[0].entry.years), pair[1].name))
    space = _space([corpus for _, corpus in usable], ALPHABET)
    # Each copy is dropped once it is measured, and its stroke features with it.
    measured = [space.shapes(replace(corpus), np.arange(len(corpus))) for _, corpus in usable]
    kept = _distinct(measured, [corpus for _, corpus in usable])
    books = [(*usable[place], measured[place]) for place in kept]
    figures = [_figures(shapes, corpus) for _, corpus, shapes in books]
    centroids, counts, tangents, scatters = map(np.array, list(zip(*figures, strict=True))[:4])
    pages = [
        page for book, own in zip(books, centroids, strict=True) for page in _pages(*book, own)
    ]
    pictures = np.concatenate([one[4] for one in figures]).reshape(-1, SIDE, SIDE)
    return Library(
        "latin",
        pd.DataFrame(_described(book, corpus) for book, corpus, _ in books),
        pd.DataFrame(page for page, _ in pages),
        space.alphabet,
        space.origin,
        space.axes,
        centroids,
        counts,
        tangents,
        (scatters.sum(axis=0) / counts.sum(axis=0)[:, None, None]).astype(np.float32),
        fit_nuisances(space, [cache_path(book, cache) for book, *_ in books]),
        np.round(PICTURE_LEVELS * pictures).astype(np.uint8),
        np.vstack([np.insert(boxes, 0, place, axis=1) for place, (_, boxes) in enumerate(pages)]),
        asdict(_novelty([shapes for *_, shapes in books])),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("cache", type=Path)
    args = parser.parse_args()
    library = build_library(args.root, args.cache)
    library.save(library_path("latin"))
    print(f"{len(library.manuscripts)} manuscripts, {library.counts.sum():,} letters")
