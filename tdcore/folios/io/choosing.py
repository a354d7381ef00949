"""Choosing some of a book's pages: by folio, or as a sample through it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath

from tdcore.arrays import Pixels
from tdcore.errors import InputError
from tdcore.folios.io.discovery import Discovery
from tdcore.folios.layout import Page
from tdcore.imaging.decode import decode_image

_THUMBNAIL_SIDE = 240


def folio_of(page: Page) -> str:
    """What the library calls a page, or else its file's name."""
    return page.source.folio or PurePosixPath(page.name).stem


def _plain(folio: str) -> str:
    """`f. 022 r`, `Fol. 22r` and `22r` are one folio."""
    return re.sub(r"^(f(ol(io)?)?|p(age)?)?0*(?=\d)", "", re.sub(r"[\s._]", "", folio.casefold()))


def _places(names: Sequence[str], wanted: str) -> list[int]:
    """The pages of this name; failing that, a bare number counts pages from the first."""
    key = _plain(wanted)
    named = [index for index, name in enumerate(names) if name == key]
    if not named and key.isdecimal() and len(key) < 9 and 0 < int(key) <= len(names):
        return [int(key) - 1]
    return named


def _stretch(names: Sequence[str], wanted: str) -> Sequence[int]:
    if single := _places(names, wanted):
        return single
    for dash in re.finditer(r"[-–]| to ", wanted):
        first, last = _places(names, wanted[: dash.start()]), _places(names, wanted[dash.end() :])
        if first and last and first[0] <= last[-1]:
            return range(first[0], last[-1] + 1)
    raise InputError(
        f"There are no folios “{wanted.strip()}” in a book of {len(names):,} pages. "
        "Name folios as the library does, or count pages from 1, as in: 2r, 10r-12v"
    )


def _chosen(book: Sequence[Page], folios: str, sample: int | None) -> Sequence[Page]:
    if folios.strip():
        names = [_plain(folio_of(page)) for page in book]
        wanted = filter(str.strip, re.split("[,;]", folios))
        book = [book[i] for i in sorted({i for each in wanted for i in _stretch(names, each)})]
    return even_sample(book, sample)


def even_sample[T](pages: Sequence[T], count: int | None) -> Sequence[T]:
    """At most `count` pages: the middle of each stretch, since a book starts with its binding."""
    if count is None or count >= len(pages):
        return pages
    return [pages[(2 * step + 1) * len(pages) // (2 * count)] for step in range(count)]


def choose_pages(found: Discovery, folios: str = "", sample: int | None = None) -> Discovery:
    """Of each book, the `folios`, such as "2r, 10r-12v", and of those an even `sample`."""
    if sample is not None and sample < 1:
        raise InputError("A sample needs at least one page.")
    books = (list(pages) for _, pages in groupby(found.pages, lambda page: page.document))
    return replace(found, pages=tuple(p for book in books for p in _chosen(book, folios, sample)))


def thumbnail(found: Discovery, page: Page) -> Pixels:
    """A small picture of a page. A library is never asked for the whole image to make one."""
    read = found.thumbnails.get(page.title, page.read_image)
    return decode_image(read(), longest=_THUMBNAIL_SIDE)
