"""How well and how quickly a book is divided among its hands. See benchmarks/codex.md.

    python -m benchmarks.codex speed | illustrated
    python -m benchmarks.codex vlo | open ROOT

ROOT holds the open manuscripts (see `tools.manuscripts`), VLO 41 among them.
"""

import argparse
import resource
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.metrics import adjusted_rand_score

from benchmarks import codex_peer as peer
from benchmarks.codex_books import illustrated, long_project, rephotographed, spliced
from benchmarks.measure import data_folder, print_table
from tdcore.analysis.paleography.codex import corrections
from tdcore.analysis.paleography.codex.book import Book
from tdcore.analysis.paleography.codex.division import Division, divide
from tdcore.analysis.paleography.codex.mixed import split_hands
from tdcore.analysis.paleography.codex.reading import read_book
from tdcore.analysis.paleography.codex.stored import project_book, save_division
from tdcore.analysis.paleography.features import shape_features
from tdcore.arrays import Floats
from tdcore.corpus.teaching.codex import NAME
from tdcore.errors import InputError
from tdcore.folios.io.choosing import even_sample
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.layout import Page
from tdcore.models.geometry.subspace import squared_distances
from tools.codex_pages import Block, first_blocks
from tools.manuscripts import open_manuscripts

Rows = Iterator[tuple[Any, ...]]

WAYS = {"letters": True, "shapes": False}
PAGES = 4


def costed[T](work: Callable[[], T]) -> tuple[T, str]:
    """The result, and its time on the clock and on the processor."""
    clock, processor = time.perf_counter(), time.process_time()
    result = work()
    return result, f"{time.perf_counter() - clock:.1f} ({time.process_time() - processor:.1f})"


def peer_vectors(pages: Sequence[Page], book: Book) -> Floats:
    """The peer's vector for each folio. It is given our lines, and not charged for them."""
    lines = {folio.name: folio.lines for folio in book.folios}
    found = {page.name: peer.root_sift(page, lines[page.name]) for page in pages}
    return peer.vlad([found[folio.name] for folio in book.folios])


def edition(pages: Sequence[Page], book: Book) -> tuple[list[str], list[tuple[int, float]]]:
    """The edition's hand for each line that we found, and where the changes within pages lie."""
    table, starts, changes = pd.read_csv(data_folder() / "codex" / "hands.csv"), [], []
    labels = [folio.label for folio in book.folios]
    for label, line in zip(table["from_page"], table["from_line"], strict=True):
        page, y = labels.index(label), 0.0
        if line > 1:
            read = next(each for each in pages if each.name == book.folios[page].name).read_layout
            main = [each for each in read().lines if each.layer == "main"] if read else []
            y = sorted(np.mean(each.baseline, axis=0)[1] for each in main)[line - 1]
            changes.append((page, y))
        starts.append((page, y - 15))
    places = zip(book.lines["page"], book.lines["y"], strict=True)
    return [table["hand"][sum(at >= start for start in starts[1:])] for at in places], changes


def lines_out(division: Division, page: int, y: float) -> int | None:
    """How many lines the nearest change lies from the line at this height."""
    rows = division.book.rows_on(page)
    if not rows:
        return None
    row = rows[np.abs(division.book.lines["y"].to_numpy()[rows] - y).argmin()]
    return min((each.after.first - row for each in division.boundaries), key=abs, default=None)


def vlo(root: Path) -> Rows:
    given = discover_pages(root / "malamatenia+Eutyches" / "VLO41" / "GT" / "alto").pages
    bare = [replace(page, read_layout=None) for page in given]
    for way, reader in WAYS.items():
        unaided, cost = costed(lambda: divide(read_book(bare, reader)))  # noqa: B023
        book = unaided.book
        truth, changes = edition(given, book)
        by_page = pd.Series(truth).groupby(book.lines["page"]).agg(lambda own: own.mode()[0])
        told = f"{way}, told four", divide(book, count=4), ""
        for name, division, seconds in ((way, unaided, cost), told):
            named = division.hands >= 0
            pages = adjusted_rand_score(by_page, division.page_hands[by_page.index])
            lines = adjusted_rand_score(np.array(truth)[named], division.hands[named])
            out = [lines_out(division, *change) for change in changes]
            count = f"{len(division.names)} (next: {division.next_count})"
            yield name, count, pages, lines, out, seconds
    vectors, cost = costed(lambda: peer_vectors(bare, book))
    groups = peer.clustered(vectors[by_page.index], 4)
    yield "SIFT and VLAD, told four", 4, adjusted_rand_score(by_page, groups), "", "", cost


def _divided(blocks: Sequence[Block], reader: bool) -> Division | None:
    try:
        return divide(read_book([block.page("book") for block in blocks], reader))
    except InputError:
        return None


def _share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"


def _splices(books: list[list[Block]], wholes: list[Division], reader: bool) -> Iterator[bool]:
    """Each book joined to the one whose letters are most like its own."""
    samples = [whole.book.sample for whole in wholes]
    means = np.array([shape_features(s, np.arange(len(s))).mean(axis=0) for s in samples])
    nearest = np.argsort(squared_distances(means, means), axis=1)[:, 1]
    for number, (book, other) in enumerate(zip(books, nearest, strict=True)):
        block, y = spliced(book[1], books[other][1], (0.35, 0.5, 0.65)[number % 3])
        found = _divided([block], reader)
        yield bool(found and len(found.boundaries) == 1 and lines_out(found, 0, y) in (-1, 0, 1))


def open_books(root: Path, count: int | None) -> Rows:
    held_out = [b for b in open_manuscripts(root) if b.held_out and len(b.pages) >= PAGES]
    books = [
        blocks
        for book in even_sample(held_out, count)
        if len(blocks := first_blocks(book, PAGES)) == PAGES
    ]
    for way, reader in WAYS.items():
        wholes = [whole for blocks in books if (whole := _divided(blocks, reader))]
        assert len(wholes) == len(books)
        if reader:
            samples = [whole.book.sample for whole in wholes]
            pages = [
                s.take(rows) for s in samples for rows in s.table.groupby("page").indices.values()
            ]
            single = [len(split_hands(page)) > 1 for page in pages]
        else:
            single = [bool(d and d.boundaries) for d in (_divided(b[2:3], reader) for b in books)]
        changed = [_divided([*b[:2], *map(rephotographed, b[2:])], reader) for b in books[::2]]
        yield (
            way,
            _share([bool(whole.boundaries) for whole in wholes]),
            _share(single),
            _share([bool(each and each.boundaries) for each in changed]),
            _share(list(_splices(books, wholes, reader))),
        )


def herbals() -> Rows:
    for script, leaves in ((0, [0, 0, 1, 0, 1, 1, 0]), (3, [0, 1, 1, 2, 0, 2, 2, 1, 0])):
        pages, truth = list(illustrated(leaves, script)), np.repeat(leaves, 2)
        book = read_book(pages)
        vectors, count = peer_vectors(pages, book), len(set(leaves))
        known = {int(at): str(h) for h in set(leaves) for at in np.flatnonzero(truth == h)[:3]}
        alone, told = divide(book), divide(book, corrections.with_known_pages(book, known))
        others = [at for at in range(len(pages)) if at not in known]
        answers = [told.name(hand) for hand in told.page_hands], peer.named(vectors, known)
        yield (
            f"{count} scribes, {len(pages)} pages, by {book.kind}",
            len(alone.names),
            adjusted_rand_score(truth, alone.page_hands),
            adjusted_rand_score(truth, peer.clustered(vectors, count)),
            *(_share([names[at] == str(truth[at]) for at in others]) for names in answers),
        )


def speed(pages: int) -> Rows:
    with TemporaryDirectory() as folder:
        project = long_project(Path(folder) / "long.tdproject", pages)
        division, cost = costed(lambda: divide(project_book(project, NAME)))
        letters = f"{division.book.profiles.counts.sum():,.0f} letters"
        yield f"{pages} pages, {letters}: the division", cost
        boundary = division.boundaries[0]

        def correct() -> None:
            known = corrections.move_boundary(division, boundary, boundary.after.first + 2)
            save_division(project, divide(division.book, known), "Move a boundary")

        yield "A correction, divided again and saved", costed(correct)[1]
        yield "Peak memory, MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=("vlo", "open", "illustrated", "speed"))
    parser.add_argument("root", type=Path, nargs="?")
    parser.add_argument("--pages", type=int, default=600)
    parser.add_argument("--books", type=int, help="only so many of the open books")
    args = parser.parse_args()
    tables: dict[str, tuple[str, Callable[[], Rows]]] = {
        "vlo": (
            "By|Hands|ARI, pages|ARI, lines|Changes, lines out|Seconds",
            partial(vlo, args.root),
        ),
        "open": (
            "By|Books split|Pages split|Split by a new camera|Splices within a line",
            partial(open_books, args.root, args.books),
        ),
        "illustrated": ("Book|Hands|ARI|Peer, told the count|From known pages|Peer", herbals),
        "speed": ("What|Seconds (processor)", partial(speed, args.pages)),
    }
    header, rows = tables[args.table]
    with parallel_config(n_jobs=1):
        print_table(header.split("|"), rows())


if __name__ == "__main__":
    main()
