"""Files that hold a whole book: a PDF, or a TIFF of many pages."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from tdcore.corpus.io.files import Entry
from tdcore.errors import InputError
from tdcore.imaging.decode import count_pages, decode_image, encode_png
from tdcore.limits import MAX_BOOK_PAGES, MAX_FILE_BYTES
lazy from tdcore.folios.io.pdf import Pdf


class Leaf(NamedTuple):
    """One page, as if it were an image file in a folder named after the book."""

    name: str
    folio: str
    entry: Entry


def leaves_of(name: PurePosixPath, entry: Entry) -> list[Leaf]:
    """The pages of a book in one file, in order and not yet read. Any other file has none."""
    if name.suffix.lower() == ".pdf":
        pdf = Pdf(entry)
        return _leaves(name.stem, ".jpg", pdf.labels(), pdf.scan)
    if name.suffix.lower() in (".tif", ".tiff"):
        count = 1  # a damaged TIFF is named when it is read, as any other image is
        with suppress(InputError), entry.open() as stream:
            count = count_pages(stream)
        if count > 1:
            return _leaves(name.stem, ".png", [""] * count, partial(_tiff_page, entry))
    return []


def _tiff_page(entry: Entry, index: int) -> bytes:
    with entry.open() as stream:
        return encode_png(decode_image(stream, page=index))


def _leaves(stem: str, suffix: str, labels: list[str], read: Callable[[int], bytes]) -> list[Leaf]:
    if len(labels) > MAX_BOOK_PAGES:
        raise InputError(f"The book has {len(labels):,} pages. The limit is {MAX_BOOK_PAGES:,}.")

    def stream(index: int) -> io.BytesIO:
        return io.BytesIO(read(index))

    return [
        Leaf(
            f"{stem}-{index + 1:04}{suffix}",
            label or str(index + 1),
            Entry(MAX_FILE_BYTES, partial(stream, index)),
        )
        for index, label in enumerate(labels)
    ]
