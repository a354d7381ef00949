"""The order of a book's pages, from their names."""

import re
from functools import lru_cache

from tdcore.corpus.io.tables import IMAGE_NAME

FolioKey = tuple[tuple[tuple[int, int, str], ...], str]

_PARTS = re.compile(r"([0-9]{1,18})|(bis|ter|quater)(?![a-qs-uw-z])|([^\W\d_]+)")


@lru_cache(maxsize=2**15)
def folio_key(name: str) -> FolioKey:
    """Sorts the names of pages as folios: 2r, 2v, 2bis r, 10r.

    Case, punctuation, leading zeros and an image's extension count only to break ties.
    """
    parts = _PARTS.findall(IMAGE_NAME.sub("", name).casefold())
    return tuple(
        (0, int(number), "")
        if number
        else (2, "btq".index(inserted[0]), "")
        if inserted
        else (1, 0, word)
        for number, inserted, word in parts
    ), name
