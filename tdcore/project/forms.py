"""A project's letters as the models see them, from its cache of normalised forms."""

# ruff: noqa: S608 (names in queries come from the schema; values are always bound)

import sqlite3
import zlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdcore.arrays import Floats
from tdcore.corpus.io.reader import MEASURES, decode_crop
from tdcore.corpus.letters import Corpus, Skipped
from tdcore.errors import InputError
from tdcore.imaging.ink import INK_VERSION, SIDE, NormalisedCrop, normalise_crop
from tdcore.progress import Progress
from tdcore.project.letters import read_content, store_form

_Key = tuple[str, bool]


@dataclass
class Forms:
    """Images and measures, row for row with the letters, and the rows that still lack them."""

    images: Floats
    measures: Floats
    missing: dict[_Key, list[int]]


def earlier_forms(earlier: Corpus | None, letters: pd.DataFrame) -> Forms | None:
    """The forms of an earlier reading of the project, if no picture has changed since."""
    keys = ["crop", "negative"]
    if earlier is None or not earlier.table[keys].equals(letters[keys].reset_index(drop=True)):
        return None
    return Forms(earlier.images, earlier.table[list(MEASURES)].to_numpy(), {})


def _unpacked(packed: bytes) -> Floats | None:
    """A cached image, unless it fails zlib's checksum or is of another size."""
    stream = zlib.decompressobj()
    with suppress(zlib.error, ValueError):
        image = np.frombuffer(stream.decompress(packed, 4 * SIDE**2), "<f4").reshape(SIDE, SIDE)
        return image if stream.eof else None
    return None


def read_forms(db: sqlite3.Connection, letters: pd.DataFrame) -> Forms:
    """Fill in what the cache holds, if this version of normalisation made it and it is intact."""
    wanted: dict[_Key, list[int]] = defaultdict(list)
    for row, key in enumerate(
        zip(letters["crop"].tolist(), letters["negative"].tolist(), strict=True)
    ):
        wanted[key].append(row)
    images = np.zeros((len(letters), SIDE, SIDE), np.float32)
    measures = np.full((len(letters), len(MEASURES)), np.nan)
    cached = db.execute(
        f"SELECT crop, negative, image, {', '.join(MEASURES)} FROM forms "
        "WHERE ink_version = ? AND typeof(image) = 'blob'",
        (INK_VERSION,),
    )
    for crop, negative, packed, *measured in cached:
        key = (crop, bool(negative))
        if key in wanted and (image := _unpacked(packed)) is not None:
            for row in wanted.pop(key):
                images[row], measures[row] = image, measured
    return Forms(images, measures, dict(wanted))


def make_forms(
    crops: dict[_Key, bytes], forms: Forms, files: list[str], progress: Progress
) -> tuple[dict[_Key, NormalisedCrop], list[Skipped]]:
    """Normalise the crops that the cache lacked. Any that cannot be is named."""
    made, skipped = {}, []
    for count, (key, data) in enumerate(crops.items()):
        if count % 100 == 0:
            progress(count / len(crops), f"Preparing letter {count + 1:,} of {len(crops):,}")
        rows = forms.missing[key]
        try:
            form = normalise_crop(decode_crop(data, key[1]))
        except InputError as error:
            skipped += [Skipped(files[row], str(error)) for row in rows]
            continue
        forms.images[rows] = form.image
        forms.measures[rows] = [getattr(form, name) for name in MEASURES]
        made[key] = NormalisedCrop(forms.images[rows[0]], *forms.measures[rows[0]])
    return made, skipped


def missing_crops(db: sqlite3.Connection, forms: Forms) -> dict[_Key, bytes]:
    """The files of the letters whose forms are not cached."""
    return {key: read_content(db, key[0]) for key in forms.missing}


def cache_forms(db: sqlite3.Connection, made: dict[_Key, NormalisedCrop]) -> None:
    """Keep forms for the next opening."""
    for (crop, negative), form in made.items():
        store_form(db, crop, negative, form)
