"""Simulated pages and letters for timing, on folios and at a size that nothing was tuned on."""

import io
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from tdcore.corpus.io.tables import csv_bytes
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import SimulatedPage, alto_bytes, write_page


@cache
def _page(book: int) -> SimulatedPage:
    return write_page(documents()[book], folio=77, lines=10, x_height=29)


def write_pages(folder: Path, count: int) -> Path:
    """So many photographs, up to 48, each of another book and with its ALTO."""
    for book in np.linspace(0, len(documents()) - 1, count, dtype=int).tolist():
        image = folder / f"book-{book}" / "77r.jpg"
        image.parent.mkdir(parents=True)
        Image.fromarray(_page(book).pixels).save(image, quality=85)
        image.with_suffix(".xml").write_bytes(alto_bytes(_page(book), image.name))
    return folder


def write_letters(path: Path, count: int, books: range) -> Path:
    """A zip of crops from these books. Each has margins of its own, so that few are alike."""
    rng, rows = np.random.default_rng(count), []
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(count):
            page = _page(books[number % len(books)])
            letters = page.lines[rng.integers(len(page.lines))].letters
            letter = letters[rng.integers(len(letters))]
            x, y, width, height = letter.box
            left, top, right, bottom = rng.integers(1, 6, size=4)
            crop = page.pixels[y - top : y + height + bottom, x - left : x + width + right]
            file = io.BytesIO()
            Image.fromarray(crop).save(file, "JPEG", quality=90)
            archive.writestr(f"{number}.jpg", file.getvalue())
            book = page.document
            rows.append((f"{number}.jpg", letter.form[0], book.name, book.hand, book.year))
        table = pd.DataFrame(rows, columns=["file", "letter", "document", "hand", "date"])
        archive.writestr("letters.csv", csv_bytes(table))
    return path
