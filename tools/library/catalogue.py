"""The books of the Latin library, each with the shelfmark and the date that its source gives."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import pandas as pd

from tools.manuscripts import Repository, open_manuscripts

_HTROMANCE, _HTROGENE = "HTRomance: {}, Chagué and Clérice", "HTRogène: {}, Chagué and Clérice"
SOURCES = {
    ("HTRomance-Project/medieval-french", "678864ca014eb89a360c0329d5ce5dc816b55b37"): (
        _HTROMANCE.format("Leroy, Pinche, Camps")
    ),
    ("HTRomance-Project/medieval-latin", "fe25eb9ffaa37a32333fe0e3f4093ff4dd8186db"): (
        _HTROMANCE.format("Glaise, Boschetti, Fischer")
    ),
    ("HTRomance-Project/medieval-italian", "af3644de3abf2aae544766675e15311aac1963c7"): (
        _HTROMANCE.format("Alba, Rubin, Boschetti, Fischer")
    ),
    ("HTRomance-Project/middle-ages-in-spain", "6a5f7d0a7b549e5afa458c8949b1e052e863e50d"): (
        _HTROMANCE.format("Bordier, Gille Levenson, Brisville-Fertin")
    ),
    ("HTRogene/latin", "726f7bed4a2ff042452c81cae826b17f5f359ecd"): (
        _HTROGENE.format("Hermand, Brootcorne, Vlachou-Efstathiou, Boschetti, Fischer")
    ),
    ("HTRogene/occitan", "645014f04ae76dc4df18c801d3ddfdcab7922d4c"): (
        _HTROGENE.format("Wiedner, Gilles")
    ),
    ("HTRogene/spanish", "69b90c896bd03e758eb8d89047680ac7bfb47f48"): "HTRogène, Spanish corpus",
    ("HTRogene/italian", "617dd9f2c653795545ac735a755aa63f151ce24d"): (
        _HTROGENE.format("Rubin, Boschetti, Fischer")
    ),
    ("HTR-United/CREMMA-Medieval-LAT", "9439fe33a07eeb2814fa4b94b65c280f20aa6ec1"): (
        "CREMMA Medii Aevi: Clérice, Chagué and Vlachou-Efstathiou"
    ),
    ("HTR-United/cremma-medieval", "bc4a105f6e8316a9b30d9ce5d98dda2ba947d7d4"): (
        "CREMMA Medieval: Pinche"
    ),
    ("Gallicorpora/HTR-MSS-15e-Siecle", "707a106f7dfa12c463ef40ec5cb53eae5e1b5e63"): (
        "Gallic(orpor)a: Pinche, Gabay, Leroy and Christensen"
    ),
    ("CIHAM-HTR/Fabliaux", "8df34b4f12ea7d872a82d5ff588a5f6120c0883c"): (
        "Fabliaux: Pinche and Pierreville"
    ),
    ("CIHAM-HTR/Liber", "c4d4d3e388f96639c44e9776674e279cc17e26fb"): (
        "Liber: Aruta, Lenzi, Le Huërou, Possamaï and Pinche"
    ),
}
"""Each repository at its commit, with its makers. All state CC BY 4.0."""

_IMAGES = (".jpg", ".jpeg", ".png", ".tif")


@dataclass(frozen=True)
class Entry:
    """A line of a source's own list of manuscripts. `folder` is empty if it names none."""

    shelfmark: str
    date: str
    years: tuple[int, int]
    folder: str = ""
    script: str = ""


@dataclass(frozen=True)
class Book:
    """A dated manuscript with its photographs. `unread` if the reader never learnt from it."""

    entry: Entry
    repository: str
    commit: str
    credit: str
    home: Path
    images: tuple[Path, ...]
    unread: bool


def _century(shelfmark: str, number: int, folder: str) -> Entry:
    return Entry(shelfmark, f"{number}th century", (100 * number - 99, 100 * number), folder)


def _readme_entries(home: Path) -> Iterator[Entry]:
    column = None
    for line in (home / "README.md").read_text(encoding="utf-8").splitlines():
        cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
        if heads := [place for place, cell in enumerate(cells) if cell in ("Century", "Date")]:
            column = heads[0]
        elif column and len(cells) > column and cells[column].removesuffix("th").isdigit():
            link = re.search(r"\(data/([^)]+)\)", line)
            shelfmark = re.sub(r"\[(.*)\]\(.*\)", r"\1", cells[0])
            yield _century(shelfmark, int(cells[column][:2]), link[1] if link else "")


def _registry_entries(home: Path) -> Iterator[Entry]:
    for row in pd.read_csv(home / "data-registry.csv").to_dict("records"):
        years = int(row["notBefore"]), int(row["notAfter"])
        date = "-".join(map(str, dict.fromkeys(years)))
        yield Entry(row["Longer Shelfmark"], date, years, Path(row["Folder"]).name, row["Script"])


def _tei_entries(home: Path) -> Iterator[Entry]:
    for path in sorted(home.glob("data/*.xml")):
        text = path.read_text(encoding="utf-8")
        date = re.search(r"<date>((\d{4})-(\d{4}))</date>", text)
        shelfmark = re.search(r"<idno>Bibliothèque nationale de France\. (.*)</idno>", text)
        if date and shelfmark:
            name = re.sub(r"Département des .anuscrits\. ", "", shelfmark[1])
            yield Entry(f"BnF, {name}", date[1], (int(date[2]), int(date[3])), path.stem)


def _entries(home: Path) -> list[Entry]:
    if (home / "data-registry.csv").exists():
        return list(_registry_entries(home))
    return list(_tei_entries(home)) or list(_readme_entries(home))


def _numbers(name: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", name)]


def _entry_for(folder: str, entries: list[Entry]) -> Entry | None:
    """The entry that links to the folder, or else the likest of those with the same numbers."""
    folder = unicodedata.normalize("NFC", folder)
    found = [e for e in entries if unicodedata.normalize("NFC", e.folder) == folder] or [
        e for e in entries if not e.folder and _numbers(e.shelfmark) == _numbers(folder)
    ]
    return max(
        found,
        key=lambda e: SequenceMatcher(None, e.shelfmark.lower(), folder.lower()).ratio(),
        default=None,
    )


def _call_number(shelfmark: str) -> str:
    """What two spellings of a French manuscript's shelfmark share."""
    found = re.search(r"BnF.*\b(?:fr|Français)\W+(\d+)", shelfmark)
    return found[1] if found else shelfmark


def dated_books(root: Path) -> list[Book]:
    """The books under `root` that have photographs and a date. Each shelfmark counts once."""
    learnt = {book.folder for book in open_manuscripts(root) if not book.held_out}
    books: dict[str, Book] = {}
    for (name, commit), makers in SOURCES.items():
        home = Repository(name, commit).under(root)
        entries = _entries(home)
        for folder in sorted(path for path in home.glob("data/*") if path.is_dir()):
            images = tuple(sorted(p for p in folder.iterdir() if p.suffix.lower() in _IMAGES))
            if images and (entry := _entry_for(folder.name, entries)):
                credit = f"{makers}. CC BY 4.0."
                book = Book(entry, name, commit, credit, home, images, folder not in learnt)
                books.setdefault(_call_number(entry.shelfmark), book)
    return list(books.values())
