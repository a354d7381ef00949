"""The letters of the library's books, read from bare photographs as a query's are."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from tdcore.corpus.datasets.latin import latin_files
from tdcore.corpus.letters import Corpus, make_table
from tdcore.folios.harvest import harvest_page
from tdcore.folios.harvested import harvest_corpus
from tdcore.folios.layout import Page
from tools.library.catalogue import Book, dated_books
from tools.library.photographs import altered_sample

PAGES, TRIES = 2, 4
LEAST_ON_PAGE, MOST_ON_PAGE = 100, 1400

_BOX = ["x", "y", "width", "height"]
_KEPT = ("letter", "page", "line", "position", "aspect", "ground_tone", "ink_tone", "confidence")


def read_page(image: bytes, name: str, document: str) -> Corpus:
    """The accepted letters of one photograph, or an even sample of a crowded one."""
    harvest = harvest_page(Page(name, document, lambda: image))
    cuts = [cut for cut in harvest.cuts if not cut.doubtful and cut.layer == "main"]
    return harvest_corpus([replace(harvest, cuts=tuple(cuts[:: 1 + len(cuts) // MOST_ON_PAGE]))])


def _page_order(book: Book) -> list[Path]:
    """An example page first, as it is at hand offline; then from a third and two thirds in."""
    count, examples = len(book.images), {Path(file.path).parts[-2:] for file in latin_files()}
    first = [image for image in book.images if image.parts[-2:] in examples][:1]
    spread = [book.images[place] for place in (count // 3, 2 * count // 3, *range(count))]
    return list(dict.fromkeys([*first, *spread]))[:TRIES]


def cache_path(book: Book, cache: Path) -> Path:
    """Where the book's letters are kept, with a sample of them photographed in other ways."""
    return cache / f"{book.home.name}@{book.images[0].parent.name}.npz"


def _cut(book: Book, saved: Path) -> None:
    name = book.entry.shelfmark
    read = (read_page(path.read_bytes(), path.name, name) for path in _page_order(book))
    pages = list(islice((page for page in read if len(page) >= LEAST_ON_PAGE), PAGES))
    if not pages:
        np.savez(saved)
        return
    table, images = pd.concat(p.table for p in pages), np.concatenate([p.images for p in pages])
    arrays = {name: np.array(table[name].tolist()) for name in _KEPT} | altered_sample(pages[0])
    arrays |= {"images": np.round(255 * images).astype(np.uint8), "box": table[_BOX].to_numpy(int)}
    np.savez(saved, allow_pickle=False, **arrays)


def book_letters(root: Path, cache: Path) -> Iterator[tuple[Book, Corpus]]:
    """Each book that could be read, with its letters. Each is cut once, and kept in `cache`."""
    cache.mkdir(parents=True, exist_ok=True)
    for book in dated_books(root):
        path = cache_path(book, cache)
        if not path.exists():
            _cut(book, path)
        with np.load(path) as stored:
            if "images" not in stored:
                continue
            table = pd.DataFrame({name: stored[name] for name in _KEPT})
            table[_BOX], images = stored["box"], stored["images"] / np.float32(255)
        name, (first, last) = book.entry.shelfmark, book.entry.years
        table = table.assign(
            file=name + "/" + table.index.astype(str),
            document=name,
            script=book.entry.script,
            date=book.entry.date,
            date_from=first,
            date_to=last,
            labelled_by="model",
        )
        yield book, Corpus(name, make_table(table), images)
