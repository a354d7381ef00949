"""A corpus in memory: normalised letters, and a table that describes them."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from tdcore.arrays import Floats, Frame, Labels, Pixels

TEXT_COLUMNS = ("file", "letter", "document", "hand", "script", "region", "date", "page", "part")
"""Empty where unknown. `file` is unique. `date` is as typed. `part` is a data set's own split."""

ORIGIN_COLUMNS = ("layer", "labelled_by", "folio", "rights", "credit", "source")
"""More text: the part of the page that a letter is in, and where its library publishes the page."""

LAYERS = ("main", "gloss", "heading", "initial")
MAIN_TEXT = LAYERS[:1]

INK_LEVELS = 127
"""Steps from no ink to full ink that tell two letters apart, and in which a project keeps one."""

NUMBER_COLUMNS = (
    *("date_from", "date_to"),
    *("x", "y", "width", "height", "confidence", "line", "position"),
    *("aspect", "ground_tone", "ink_tone"),
)
"""NaN where unknown. A letter is dated only if both ends of its date are known."""


def make_table(columns: Mapping[str, Any] | pd.DataFrame) -> pd.DataFrame:
    """Complete a corpus's table. Where there is no hand, the document is the hand."""
    table = pd.DataFrame(columns).reset_index(drop=True)
    for name in (*TEXT_COLUMNS, *ORIGIN_COLUMNS):
        table[name] = table[name].fillna("").astype(str) if name in table else ""
    for name in NUMBER_COLUMNS:
        numbers = pd.to_numeric(table[name], errors="coerce") if name in table else np.nan
        table[name] = pd.Series(numbers, table.index, float)
    layers = table["layer"].str.lower()
    table["layer"] = layers.where(layers.isin(LAYERS), "main")
    table["hand"] = table["hand"].where(table["hand"] != "", table["document"])
    return table


def ink_levels(images: Floats) -> Pixels:
    """Normalised images in whole steps of ink."""
    return np.asarray(images * INK_LEVELS + 0.5, np.uint8)


@dataclass(frozen=True)
class Skipped:
    """A file that was left out, and why."""

    file: str
    reason: str


@dataclass(frozen=True, eq=False)
class Corpus:
    """Letters as the models see them, row for row with their table.

    `images` is (n, h, w), float32 in [0, 1] with ink = 1. `table` comes from `make_table`.
    `read_crop` gives the original picture for a name in the `file` column, if there is one.
    """

    name: str
    table: Frame
    images: Floats
    read_crop: Callable[[str], Pixels] | None = None
    credit: str = ""
    simulated: bool = False
    built_in: bool = False
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def labels(self) -> Labels:
        """Each letter's label, empty where it has none."""
        return self.column("letter")

    @cached_property
    def fingerprints(self) -> Labels:
        """A hash of each normalised image: equal for the same crop given twice."""
        batches = np.array_split(self.images, len(self.images) // 1024 + 1)
        levels = (image for batch in batches for image in ink_levels(batch))
        return np.array([hashlib.sha1(image.tobytes()).hexdigest()[:20] for image in levels], str)

    @cached_property
    def digest(self) -> str:
        """Changes whenever an image, a label or a description does. Key caches on it."""
        described = self.table[[*TEXT_COLUMNS, "date_from", "date_to"]]
        digest = hashlib.sha256(pd.util.hash_pandas_object(described, index=False).to_numpy().data)
        digest.update(self.fingerprints.tobytes())
        return digest.hexdigest()[:32]

    def column(self, name: str) -> Labels:
        """A text column, as an array of strings."""
        return np.asarray(self.table[name].tolist(), dtype=str)

    def crop(self, row: int) -> Pixels:
        """The letter as it was photographed, or its normalised form where that is all there is."""
        if self.read_crop is None:
            return np.round(255 * (1 - self.images[row])).astype(np.uint8)
        return self.read_crop(self.table["file"].iat[row])

    def take(self, rows: ArrayLike) -> Corpus:
        """The letters at these rows, or under this mask."""
        chosen = np.asarray(rows)
        if chosen.dtype == bool and chosen.all():
            return self
        chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(int)
        table = self.table.iloc[chosen].reset_index(drop=True)
        return replace(self, table=table, images=self.images[chosen])

    def labelled(self) -> Corpus:
        """The letters that have a label."""
        return self.take(self.labels != "")
