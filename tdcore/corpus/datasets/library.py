"""The built-in references: dated manuscripts as figures, with no crop or photograph."""

import json
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tdcore.arrays import Bools, Floats, Ints, Labels, Pixels
from tdcore.corpus.datasets.joining import join_corpora
from tdcore.corpus.letters import Corpus, make_table
from tdcore.errors import InputError
from tdcore.imaging.ink import INK_VERSION, SIDE
from tdcore.paths import assets_folder

LIBRARY_VERSION = 1
LIBRARY_CREDIT = (
    "Averages computed from the ground truth of HTRomance, HTRogène, CREMMA, Gallic(orpor)a, "
    "Fabliaux and Liber, all CC BY 4.0. The dates are theirs, and the letters are model-labelled. "
    "The photographs belong to the holding libraries."
)
PICTURE_LEVELS = 31
"""Steps from no ink to full ink in a stored mean picture."""

_TABLES = ("manuscripts", "pages")
_NOVELTY = "novelty_"


@dataclass(frozen=True, eq=False)
class Library:
    """Each manuscript's `centroids` (manuscripts, letters, d) of `counts` crops.

    They lie on `axes` (d, features) about `origin`. `tangents` (manuscripts, letters, k, d) are the
    main ways in which a manuscript varies a letter, each as long as its standard deviation, and
    `remainder` (letters, d, d) is the covariance that they leave. `nuisances` (k, letters, d) are
    the main ways in which blur, exposure and compression move all of a manuscript's centroids.
    `pictures` has the mean image for each count above zero, or is empty.

    `manuscripts` has a corpus's columns for documents. `pages` lists the photographs that were
    read, and `boxes` some letters on them as (page, letter, x, y, width, height). `novelty`
    holds the fields of the fitted novelty model, which needs crops and so cannot be fitted here.
    """

    name: str
    manuscripts: pd.DataFrame
    pages: pd.DataFrame
    alphabet: Labels
    origin: Floats
    axes: Floats
    centroids: Floats
    counts: Ints
    tangents: Floats
    remainder: Floats
    nuisances: Floats
    pictures: Pixels
    boxes: Ints
    novelty: dict[str, Any]

    def within(self, kept: Bools | None = None) -> Floats:
        """Each letter's covariance (letters, d, d) within one of these manuscripts."""
        counts = self.counts if kept is None else self.counts * kept[:, None]
        shares = (counts / np.maximum(counts.sum(axis=0), 1)).astype(np.float32)
        scaled = (self.tangents * np.sqrt(shares)[..., None, None]).swapaxes(0, 1)
        stacked = scaled.reshape(len(scaled), scaled.shape[1] * scaled.shape[2], len(self.axes))
        return stacked.swapaxes(1, 2) @ stacked + self.remainder

    def strokes(self, cells: Ints) -> Floats:
        """The mean stroke features of the rows whose `centroid` column is `cells`."""
        return self.origin + self.centroids.reshape(-1, len(self.axes))[cells] @ self.axes

    @cached_property
    def corpus(self) -> Corpus:
        """One row for each letter of each manuscript, whose image is the mean picture."""
        books, letters = np.nonzero(self.counts)
        table = self.manuscripts.iloc[books].assign(
            letter=self.alphabet[letters],
            count=self.counts[books, letters],
            library=self.name,
            centroid=np.flatnonzero(self.counts),
        )
        table["file"] = table["document"] + ", mean " + table["letter"]
        blank = np.broadcast_to(np.float32(0), (len(table), SIDE, SIDE))
        images = self.pictures / np.float32(PICTURE_LEVELS) if len(self.pictures) else blank
        return Corpus(self.name, make_table(table), images, built_in=True)

    def save(self, path: Path) -> None:
        """Write plain arrays and JSON, the larger ones at half precision."""
        stored = {field.name: getattr(self, field.name) for field in fields(self)}
        stored |= {_NOVELTY + name: value for name, value in stored.pop("novelty").items()}
        stored |= {name: stored[name].to_json(orient="records") for name in _TABLES}
        stored |= {name: stored[name].astype(np.float16) for name in ("centroids", "tangents")}
        np.savez_compressed(path, version=LIBRARY_VERSION, ink_version=INK_VERSION, **stored)

    @classmethod
    def load(cls, path: Path) -> Library:
        """Read what `save` wrote."""
        with np.load(path, allow_pickle=False) as archive:
            stored = dict(archive)
        if (stored.pop("version"), stored.pop("ink_version")) != (LIBRARY_VERSION, INK_VERSION):
            raise InputError(f"{path.name} belongs to another version. Install the program again.")
        names = [name for name in stored if name.startswith(_NOVELTY)]
        novelty = {name.removeprefix(_NOVELTY): stored.pop(name) for name in names}
        stored |= {name: pd.DataFrame(json.loads(stored[name].item())) for name in _TABLES}
        stored |= {name: stored[name].astype(np.float32) for name in ("centroids", "tangents")}
        return cls(stored.pop("name").item(), novelty=novelty, **stored)


def library_path(name: str) -> Path:
    """Where the library "latin" or "greek" is installed."""
    return assets_folder() / "data" / f"{name}-library.npz"


@cache
def open_library(name: str) -> Library:
    """The library "latin", or "greek", which has no pictures and only checks other references."""
    return Library.load(library_path(name))


def latin_library() -> Library:
    """The Latin library."""
    return open_library("latin")


def library_rows(corpus: Corpus) -> Bools:
    """Which rows are a library's centroids, and not crops."""
    if "library" not in corpus.table or "centroid" not in corpus.table:
        return np.zeros(len(corpus), bool)
    return corpus.table["library"].isin(["latin", "greek"]).to_numpy()


def library_of(corpus: Corpus) -> Library | None:
    """The library whose centroids are among the rows, if any."""
    rows = np.flatnonzero(library_rows(corpus))
    return open_library(corpus.table["library"].iat[rows[0]]) if len(rows) else None


def has_library(corpus: Corpus) -> bool:
    """Whether any row is a library's centroid."""
    return bool(library_rows(corpus).any())


def row_counts(corpus: Corpus) -> Ints:
    """How many crops each row stands for."""
    averaged = library_rows(corpus)
    return np.where(averaged, corpus.table["count"] if averaged.any() else 1, 1).astype(int)


def with_library(corpus: Corpus) -> Corpus:
    """The Latin library and these letters, as one reference."""
    library = replace(latin_library().corpus, credit=LIBRARY_CREDIT)
    return join_corpora(f"latin and {corpus.name}", [library, corpus])
