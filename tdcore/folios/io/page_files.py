"""The files that pages may come from: those that were given, and those that lie next to them."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from tdcore.corpus.io.describing import TABLE
from tdcore.corpus.io.files import Entry, Listing, Source, file_entry, list_files, portable_name
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.io.volumes import leaves_of

Name = PurePosixPath

_KIND = (
    r"(im(g|ages?)|imgs|photo(graph)?s?|pictures?|scans?|facs(imiles?)?|jpe?gs?|tiff?s?|pngs?"
    r"|pages?|alto|xmls?|pagexml|txt|texts?|transcriptions?|gt|ocr)"
)
_KIND_FOLDER = re.compile(rf"{_KIND}([-_ ]{_KIND})*|ocr-d-.*", re.IGNORECASE)
_MOST_NEIGHBOURS = 200


def names_a_kind(folder: Name | Path) -> bool:
    """Whether a folder is called after a kind of file, as `images` is, and not after a book."""
    return bool(_KIND_FOLDER.fullmatch(folder.name))


def _name(path: Path) -> Name:
    return Name(portable_name(path.as_posix()))


def _children(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    return []


def _files_in(folder: Path) -> Iterator[tuple[Name, Entry]]:
    for path in _children(folder):
        with suppress(OSError):
            if path.is_file():
                yield _name(path), file_entry(path, path.stat().st_size)


@dataclass
class PageFiles:
    """Files by their whole path. A zip, a PDF and a TIFF of many pages count as folders.

    `tops` are the folders that were given, or in which a given file lies. `places` are the same
    folders on disk, for those that are there, and `loose` those from which single files were given.
    `folios` has what a PDF or TIFF calls each of its pages.
    """

    given: dict[Name, Entry] = field(default_factory=dict)
    tops: set[Name] = field(default_factory=set)
    places: set[Path] = field(default_factory=set)
    loose: set[Path] = field(default_factory=set)
    folios: dict[Name, str] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)

    def add(self, listing: Listing, top: Name) -> None:
        """Take in a listing, without the crops of any earlier harvest in it."""
        self.tops.add(top)
        self.skipped += listing.skipped
        crops = tuple(
            name.removesuffix(TABLE) + folder
            for name in listing.entries
            if Name(name).name == TABLE
            for folder in ("letters/", "untouched/")
        )
        for name, entry in listing.entries.items():
            if not name.startswith(crops):
                try:
                    self._add_file(top / name, entry)
                except InputError as error:
                    self.skipped.append(Skipped(name, str(error)))

    def _add_file(self, name: Name, entry: Entry) -> None:
        leaves = leaves_of(name, entry)
        if not leaves:
            self.given[name] = entry
        for leaf in leaves:
            self.given[name.with_suffix("") / leaf.name] = leaf.entry
            self.folios[name.with_suffix("") / leaf.name] = leaf.folio

    def short(self, name: Name) -> str:
        """A file's path from the top folder, as a message gives it."""
        top = next((folder for folder in name.parents if folder in self.tops), name.parent)
        return str(name.relative_to(top.parent if len(self.tops) > 1 else top))

    def beside_loose(self) -> dict[Name, Entry]:
        """Where the transcription of a photograph that was given alone may be."""
        folders = set(self.loose)
        for folder in self.loose:
            for holder in (folder, folder.parent) if names_a_kind(folder) else (folder,):
                folders |= {holder, *filter(names_a_kind, _children(holder))}
        return {name: entry for folder in sorted(folders) for name, entry in _files_in(folder)}

    def around(self) -> dict[Name, Entry]:
        """Where a photograph that was not given may be: in, below, above or beside the places."""
        holders = self.places | {place.parent for place in self.places}
        folders = set(holders)
        for holder in holders:
            below = sorted(_children(holder), key=lambda path: not names_a_kind(path))
            folders |= set([path for path in below if path.is_dir()][:_MOST_NEIGHBOURS])
        return {name: entry for folder in sorted(folders) for name, entry in _files_in(folder)}

    def above(self) -> dict[Name, Entry]:
        """Where a table that was not given may be: in the places, or up to two folders higher."""
        folders = {folder for place in self.places for folder in (place, *place.parents[:2])}
        return {name: entry for folder in sorted(folders) for name, entry in _files_in(folder)}


def gather_files(source: Source) -> PageFiles:
    """List a source without reading its files."""
    files = PageFiles()
    if isinstance(source, Mapping):
        listing = list_files(source)
        files.add(listing, Name(listing.name))
        return files
    for given in [source] if isinstance(source, str | Path) else source:
        listing = list_files(given)
        path = Path(os.path.normpath(Path(given).absolute()))  # links keep the names they have
        if path.is_dir() or path.suffix.lower() == ".zip":
            top = _name(path if path.is_dir() else path.with_suffix(""))
            files.add(listing, top if listing.name == top.name else top / listing.name)
            files.places.add(path if path.is_dir() else path.parent)
        else:
            files.add(listing, _name(path.parent))
            files.places.add(path.parent)
            files.loose.add(path.parent)
    return files
