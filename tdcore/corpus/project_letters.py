"""The letters of a project. Each function takes the connection of a transaction."""

# ruff: noqa: S608 (names in queries come from the schema; values are always bound)

import hashlib
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tdcore.arrays import Pixels
from tdcore.corpus.dates import Years, describe_years, parse_date
from tdcore.corpus.letters import NUMBER_COLUMNS
from tdcore.corpus.project_schema import MIGRATIONS, expected_layout
from tdcore.corpus.reader import decode_crop
from tdcore.corpus.tables import clean_text
from tdcore.errors import InputError
from tdcore.imaging.decode import encode_png
from tdcore.imaging.ink import INK_VERSION, NormalisedCrop, normalise_crop
from tdcore.limits import MAX_ROWS

LETTER_COLUMNS = expected_layout(len(MIGRATIONS))["letters"][1:]

_TEXT = ("letter", "document", "hand", "script", "region", "date")


@dataclass(frozen=True, eq=False)
class NewLetter:
    """A letter to store: its columns (`file` at least), and its crop as pixels or as a file.

    `form` saves normalising the crop again, where that has been done.
    """

    fields: Mapping[str, Any]
    crop: Pixels | bytes
    untouched: Pixels | bytes | None = None
    form: NormalisedCrop | None = None


def content_digest(data: bytes) -> str:
    """The name under which bytes are stored."""
    return hashlib.sha256(data).hexdigest()[:32]


def store_content(db: sqlite3.Connection, content: Pixels | bytes) -> str:
    """Keep a file's bytes, or pixels as a PNG, once however often they are given."""
    data = content if isinstance(content, bytes) else encode_png(content)
    digest = content_digest(data)
    db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, data))
    return digest


def read_content(db: sqlite3.Connection, digest: str) -> bytes:
    """Stored bytes, checked against their digest."""
    row = db.execute("SELECT data FROM contents WHERE digest = ?", (digest,)).fetchone()
    if row is None or not isinstance(row[0], bytes) or content_digest(row[0]) != digest:
        raise sqlite3.DatabaseError("a stored crop or model is not as it was saved")
    return row[0]


def store_form(db: sqlite3.Connection, crop: str, negative: bool, form: NormalisedCrop) -> None:
    """Cache a crop's normalised form, so that reopening decodes nothing."""
    image = np.asarray(form.image, "<f4").tobytes()
    measures = (float(form.aspect), float(form.ground_tone), float(form.ink_tone))
    db.execute(
        "INSERT OR REPLACE INTO forms VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (crop, int(negative), INK_VERSION, hashlib.sha1(image).hexdigest()[:20], *measures, image),
    )


def _values(fields: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for name, given in fields.items():
        if name not in LETTER_COLUMNS:
            raise KeyError(f"A letter has no column {name!r}.")
        value = given.item() if isinstance(given, np.generic) else given
        values[name] = clean_text(value) if name in _TEXT else value
    return values


def _stored(db: sqlite3.Connection, letter: NewLetter) -> dict[str, Any]:
    """Store a letter's pictures, and give the values of its row."""
    negative = bool(letter.fields.get("negative", False))
    if letter.form is not None:
        form = letter.form
    elif isinstance(letter.crop, bytes):
        form = normalise_crop(decode_crop(letter.crop, negative))
    else:
        form = normalise_crop(255 - letter.crop if negative else letter.crop)
    crop = store_content(db, letter.crop)
    store_form(db, crop, negative, form)
    untouched = "" if letter.untouched is None else store_content(db, letter.untouched)
    return _values({**letter.fields, "negative": negative, "crop": crop, "untouched": untouched})


def insert_letters(db: sqlite3.Connection, letters: Iterable[NewLetter]) -> int:
    """Add letters whose `file` is new, and count them. A blank crop is an InputError."""
    count = 0
    for letter in letters:
        values = _stored(db, letter)
        marks = ", ".join("?" * len(values))
        db.execute(
            f"INSERT INTO letters ({', '.join(values)}) VALUES ({marks})", [*values.values()]
        )
        count += 1
    if db.execute("SELECT count(*) FROM letters").fetchone()[0] > MAX_ROWS:
        raise InputError(f"A project holds at most {MAX_ROWS:,} letters. Start another.")
    return count


def update_letters(db: sqlite3.Connection, files: Iterable[str], **fields: Any) -> None:
    """Set columns of the letters with these names. Rows that would not differ are left alone."""
    values = _values(fields)
    settings = ", ".join(f"{name} = :{name}" for name in values)
    differs = " OR ".join(f"{name} IS NOT :{name}" for name in values)
    db.executemany(
        f"UPDATE letters SET {settings} WHERE file = :which AND ({differs})",
        (values | {"which": str(file)} for file in files),
    )


def replace_crop(
    db: sqlite3.Connection,
    file: str,
    crop: Pixels | bytes,
    untouched: Pixels | bytes | None = None,
    **fields: Any,
) -> None:
    """Give a letter new pictures, and with them any columns, such as its box."""
    update_letters(db, [file], **_stored(db, NewLetter(fields, crop, untouched)))


def delete_letters(db: sqlite3.Connection, files: Iterable[str]) -> None:
    """Remove letters. Their pictures stay in the file, for undo."""
    db.executemany("DELETE FROM letters WHERE file = ?", ((str(file),) for file in files))


def date_fields(date: str, years: Years | None = None) -> dict[str, Any]:
    """The columns for a date as typed. `years` corrects the interval that is read from it."""
    if years is not None:
        if 0 in years:
            raise InputError("There is no year 0: 1 BC is -1, and AD 1 follows it.")
        if years.first is not None and years.last is not None and years.first > years.last:
            raise InputError(f"The first year, {years.first}, is after the last, {years.last}.")
        date = date or describe_years(*years)
    first, last = years or parse_date(date) or (None, None)
    return {"date": date, "date_from": first, "date_to": last}


def describe_document(
    db: sqlite3.Connection,
    document: str,
    hand: str | None = None,
    date: str | None = None,
    script: str | None = None,
    years: Years | None = None,
) -> None:
    """Set the hand, date or script of all a document's letters. None leaves it as it is."""
    fields = {name: text for name, text in (("hand", hand), ("script", script)) if text is not None}
    if date is not None:
        fields |= date_fields(date, years)
    files = db.execute("SELECT file FROM letters WHERE document = ?", (document,)).fetchall()
    if fields:
        update_letters(db, [file for (file,) in files], **fields)


def read_letters(db: sqlite3.Connection, page: str | None = None) -> pd.DataFrame:
    """Every letter's row, or one page's, in the order in which they were added."""
    where, given = ("", ()) if page is None else ("WHERE page = ?", (page,))
    rows = db.execute(f"SELECT {', '.join(LETTER_COLUMNS)} FROM letters {where} ORDER BY id", given)
    frame = pd.DataFrame(rows.fetchall(), columns=LETTER_COLUMNS)
    kinds: dict[str, Any] = {name: float for name in NUMBER_COLUMNS if name in frame}
    try:
        return frame.astype(kinds | {"negative": bool, "reviewed": bool})
    except ValueError as error:
        raise sqlite3.DatabaseError("a letter's row is malformed") from error
