"""Pages from whatever a user names: files, folders, a IIIF manifest or its address."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tdcore.corpus.io.files import file_entry
from tdcore.errors import InputError
from tdcore.folios.io.discovery import Discovery, discover_pages
from tdcore.limits import MAX_MANIFEST_BYTES
lazy from tdcore.folios.io.iiif.book import open_link, open_manifest

_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_MANIFEST_SUFFIXES = (".json", ".jsonld")


def is_link(given: str | Path) -> bool:
    """Whether this is an address and not a path."""
    return isinstance(given, str) and bool(_SCHEME.match(given))


def is_manifest(name: str | Path) -> bool:
    """Whether a file is named as manifests are when they are saved."""
    path = Path(name)
    return path.suffix.lower() in _MANIFEST_SUFFIXES or path.name.lower() == "manifest"


def find_pages(given: Sequence[str | Path]) -> Discovery:
    """The pages of each thing given. No image is read or fetched yet.

    A manifest that merely lies in a folder or zip is not followed: it must be given by name.
    """
    books = [each for each in given if is_link(each) or _is_manifest_file(Path(each))]
    files = [Path(each).expanduser() for each in given if each not in books]
    return combined([*([discover_pages(files)] if files else []), *map(_open_book, books)])


def _is_manifest_file(path: Path) -> bool:
    return is_manifest(path) and path.is_file()


def _open_book(given: str | Path) -> Discovery:
    if is_link(given):
        return open_link(str(given))
    return open_manifest(file_entry(given, MAX_MANIFEST_BYTES + 1).read())


def combined(parts: Sequence[Discovery]) -> Discovery:
    """Several discoveries as one. Two books of one name are not allowed to run together."""
    whole = Discovery((), {}, {}, ())
    for part in parts:
        if twice := sorted(whole.documents.keys() & part.documents.keys()):
            raise InputError(f"Two of the books are called “{twice[0]}”. Give them one at a time.")
        whole = replace(
            whole,
            pages=whole.pages + part.pages,
            documents=whole.documents | part.documents,
            described=whole.described | part.described,
            skipped=whole.skipped + part.skipped,
            thumbnails=whole.thumbnails | part.thumbnails,
        )
    return whole
