"""The open manuscripts from which the reader and the Latin library are made.

Check each repository out at its commit, into one folder, under the name `OWNER+NAME`.
"""

import re
import unicodedata
import zlib
from dataclasses import dataclass
from pathlib import Path

from tdcore.folios.io.choosing import even_sample


@dataclass(frozen=True)
class Repository:
    """Ground truth on GitHub. `books` is a pattern for the folders that each hold one book."""

    name: str
    commit: str
    licence: str = "CC BY 4.0"
    books: str = "data/*"

    def under(self, root: Path) -> Path:
        """Where it is checked out."""
        return root / self.name.replace("/", "+")


REPOSITORIES = (
    Repository("HTRomance-Project/medieval-french", "678864c"),
    Repository("HTRomance-Project/medieval-latin", "fe25eb9"),
    Repository("HTRomance-Project/medieval-italian", "af3644d"),
    Repository("HTRomance-Project/middle-ages-in-spain", "6a5f7d0"),
    Repository("HTRogene/latin", "726f7be"),
    Repository("HTRogene/occitan", "645014f"),
    Repository("HTRogene/spanish", "69b90c8"),
    Repository("HTR-United/CREMMA-Medieval-LAT", "9439fe3"),
    Repository("HTR-United/cremma-medieval", "bc4a105"),
    Repository("Gallicorpora/HTR-MSS-15e-Siecle", "707a106"),
    Repository("CIHAM-HTR/Fabliaux", "8df34b4"),
    # Its third book, VLO 41, is left out: the search for scribes is tested on it.
    Repository("malamatenia/Eutyches", "ec1b738", "Apache-2.0", "Lat*/GT/alto"),
)


@dataclass(frozen=True)
class TranscribedPage:
    """A photograph and its ALTO file."""

    image: Path
    alto: Path


@dataclass(frozen=True)
class Manuscript:
    """One book, named after its folder in the first repository that has it."""

    name: str
    repository: Repository
    folder: Path
    pages: tuple[TranscribedPage, ...]

    @property
    def held_out(self) -> bool:
        """Whether it is among the fifth of the books that the reader never learns from."""
        return zlib.crc32(self.name.encode()) % 5 == 0

    def spread(self, count: int) -> tuple[TranscribedPage, ...]:
        """At most `count` pages, evenly spaced through the book."""
        return tuple(even_sample(self.pages, count))


def _pages(folder: Path) -> tuple[TranscribedPage, ...]:
    images = (p for p in folder.glob("*") if p.suffix.lower() in (".jpg", ".jpeg", ".png", ".tif"))
    pages = (TranscribedPage(image, image.with_suffix(".xml")) for image in sorted(images))
    return tuple(page for page in pages if page.alto.exists())


def _identifiers(name: str, pages: tuple[TranscribedPage, ...]) -> set[str]:
    """What two copies of a book would share: Gallica's number for it, or a BnF shelfmark."""
    names = " ".join([name, *(page.image.name for page in pages)])
    shelfmark = re.search(r"(fr|lat|esp|it)[a-z]*[-_]?(\d+)", name.lower())
    return {
        *re.findall(r"btv1b\w{8}", names),
        *(["".join(shelfmark.groups())] if shelfmark else []),
    }


def open_manuscripts(root: Path) -> list[Manuscript]:
    """The books that have transcribed photographs. One that is in two repositories counts once."""
    books: list[Manuscript] = []
    seen: set[str] = set()
    for repository in REPOSITORIES:
        home = repository.under(root)
        for folder in sorted(home.glob(repository.books)):
            parts = folder.relative_to(home).parts
            name = unicodedata.normalize("NFC", parts[parts[0] == "data"])
            pages = _pages(folder)
            identifiers = _identifiers(name, pages)
            if pages and not identifiers & seen:
                books.append(Manuscript(name, repository, folder, pages))
                seen |= identifiers
    return books
