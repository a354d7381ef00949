"""Hell-Char, PaLit-Char and Med-Char: dated Greek letters, which come in one archive."""

import hashlib
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tdcore.arrays import Ints, Pixels
from tdcore.corpus.cache import Arrays, cached_arrays
from tdcore.corpus.datasets.download import RemoteFile, fetch
from tdcore.corpus.datasets.joining import join_corpora
from tdcore.corpus.letters import Corpus, make_table
from tdcore.imaging.decode import decode_image
from tdcore.imaging.ink import normalise_crops
from tdcore.progress import Progress, part

_COMMIT = "bd6335df39cc2cf8f2cae32abd2c47ea12f0a8fb"
_USED = re.compile(r"[^/]+/data/((?:hell|palit|med)char/.+)")

_NAMES = (
    "Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda Mu "
    "Nu Xi Omicron Pi Rho Sigma Tau Upsilon Phi Chi Psi Omega"
)
# One of PaLit-Char's file names, which are its only labels, has "Lamba".
_LETTERS = dict(zip(_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True)) | {"Lamba": "λ"}


def _members(archive: zipfile.ZipFile) -> dict[str, str]:
    """The full name of each member of the three sets, by its path below `data/`."""
    found = filter(None, map(_USED.fullmatch, archive.namelist()))
    return {match[1]: match[0] for match in found}


def members_digest(path: Path) -> str:
    """A SHA-256 of the tables and the crops that they list, or "" for a damaged archive.

    GitHub builds the archive on demand, so its own bytes may change while these do not.
    """
    digest = hashlib.sha256()
    try:
        with zipfile.ZipFile(path) as archive:
            members = _members(archive)
            for folder in ("hellchar", "palitchar", "medchar"):
                digest.update(archive.read(members[f"{folder}/{folder}.csv"]))
                for file in _read_table(archive, members, folder)["filename"]:
                    digest.update(archive.read(members[f"{folder}/cliplets/{file}"]))
    except zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, OSError, RuntimeError:
        return ""
    return digest.hexdigest()


GREEK_FILES = (
    RemoteFile(
        "greek-letterforms.zip",
        (f"https://codeload.github.com/ipavlopoulos/diachronic-greek-letterforms/zip/{_COMMIT}",),
        35_083_466,
        "e0097511999315e56787cf4d9c336c0e4ca9d7c4edeb2b809714db8a9e2c4377",
        members_digest,
    ),
)


def _read_table(archive: zipfile.ZipFile, members: dict[str, str], folder: str) -> pd.DataFrame:
    with archive.open(members[f"{folder}/{folder}.csv"]) as stream:
        return pd.read_csv(stream, encoding="utf-8")


def _describe(name: str, source: pd.DataFrame) -> pd.DataFrame:
    """The makers' table in our columns, without the letters that they could not read.

    A papyrus goes by its Trismegistos number, which means the same in every set.
    """
    if name == "hell-char":
        letter, first, last = source["letter"], source["year"], source["year"]
        document = "TM " + source["TM"].astype(str)
    elif name == "palit-char":
        letter = source["filename"].str.partition("_")[0]
        first, last = source["year_post_quem"], source["year_ante_quem"]
        document = "TM " + source["tm"].astype(str)
    else:
        letter, first, last = source["letter"], source["year"], source["year"]
        document = "Med-Char " + source["ID"].astype(str)
    table = pd.DataFrame(
        {
            "file": source["filename"],
            "letter": letter.map(_LETTERS),
            "document": document,
            "region": source["region"].replace("?", "") if "region" in source else "",
            "date": [_date_text(*years) for years in zip(first, last, strict=True)],
            "date_from": first,
            "date_to": last,
        }
    )
    return table.dropna(subset="letter").sort_values(["date_from", "document", "file"])


def _date_text(first: int, last: int) -> str:
    years = f"{abs(first)}" if first == last else f"{abs(first)}-{abs(last)}"
    return f"{years} BC" if last < 0 else f"AD {years}"


def _derive(name: str, path: Path, progress: Progress) -> Arrays:
    folder = name.replace("-", "")
    with zipfile.ZipFile(path) as archive:
        members = _members(archive)
        table = _describe(name, _read_table(archive, members, folder))
        encoded = [archive.read(members[f"{folder}/cliplets/{file}"]) for file in table["file"]]

    def decoded(row: int) -> Pixels:
        progress(row / len(table), f"Preparing letter {row + 1:,} of {len(table):,}")
        return decode_image(encoded[row])

    crops = normalise_crops(map(decoded, range(len(table))))
    arrays = {str(column): np.array(values.tolist()) for column, values in table.items()}
    for field in ("image", "aspect", "ground_tone", "ink_tone"):
        arrays[field] = np.array([getattr(crop, field) for crop in crops])
    arrays["encoded"] = np.frombuffer(b"".join(encoded), np.uint8)
    arrays["offsets"] = np.cumsum([0, *map(len, encoded)])
    return arrays


@dataclass(frozen=True, eq=False)
class _PackedCrops:
    """The makers' image files end to end in memory, so that no archive stays open."""

    rows: dict[str, int]
    encoded: Pixels
    offsets: Ints

    def __call__(self, file: str) -> Pixels:
        return decode_image(self.original(file))

    def original(self, file: str) -> bytes:
        """The image file as the makers published it."""
        row = self.rows[file]
        return self.encoded[self.offsets[row] : self.offsets[row + 1]].tobytes()


def read_greek(name: str, files: tuple[RemoteFile, ...], progress: Progress) -> Corpus:
    """One of the three sets, in order of date."""

    def derive() -> Arrays:
        folder = fetch(files, part(progress, 0.0, 0.5))
        return _derive(name, folder / files[0].path, part(progress, 0.5, 1.0))

    arrays = cached_arrays(name, derive)
    images = arrays.pop("image")
    rows = {file: row for row, file in enumerate(arrays["file"].tolist())}
    crops = _PackedCrops(rows, arrays.pop("encoded"), arrays.pop("offsets"))
    return Corpus(name, make_table(arrays), images, crops)


def read_all_greek(files: tuple[RemoteFile, ...], progress: Progress) -> Corpus:
    """The three sets as one, in order of date."""
    shares = {"hell-char": (0.0, 0.9), "palit-char": (0.9, 0.95), "med-char": (0.95, 1.0)}
    sets = [read_greek(name, files, part(progress, *share)) for name, share in shares.items()]
    return join_corpora("greek", sets)
