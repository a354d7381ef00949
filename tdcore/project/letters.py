"""The letters of a project. Each function takes the connection of a transaction."""

# ruff: noqa: S608 (names in queries come from the schema; values are always bound)

import hashlib
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from tdcore.arrays import Pixels
from tdcore.corpus.dates import Years, describe_years, parse_date
from tdcore.corpus.io.reader import decode_crop
from tdcore.corpus.io.tables import clean_text
from tdcore.corpus.letters import NUMBER_COLUMNS, ink_levels
from tdcore.errors import InputError
from tdcore.imaging.decode import decode_image, encode_compactly
from tdcore.imaging.ink import INK_VERSION, NormalisedCrop, normalise_crop
from tdcore.limits import MAX_ROWS
from tdcore.project.history import follows, read_revision
from tdcore.project.schema import MIGRATIONS, expected_layout

LETTER_COLUMNS = expected_layout(len(MIGRATIONS))["letters"][1:]

_TEXT = ("letter", "document", "hand", "script", "region", "date")
_REGION = re.compile(r"(\w+)#xywh=(\d+),(\d+),(\d+),(\d+)")


@dataclass(frozen=True, eq=False)
class NewLetter:
    """A letter to store: its columns (`file` at least), and its crop as pixels or as a file.

    `untouched` may be the name from `region_name`. `form` saves normalising the crop again.
    """

    fields: Mapping[str, Any]
    crop: Pixels | bytes
    untouched: Pixels | bytes | str | None = None
    form: NormalisedCrop | None = None


def content_digest(data: bytes) -> str:
    """The name under which bytes are stored."""
    return hashlib.sha256(data).hexdigest()[:32]


def store_content(db: sqlite3.Connection, content: Pixels | bytes) -> str:
    """Keep a file's bytes, or pixels without loss, once however often they are given."""
    data = content if isinstance(content, bytes) else encode_compactly(content)
    digest = content_digest(data)
    db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, data))
    return digest


def read_content(db: sqlite3.Connection, digest: str) -> bytes:
    """Stored bytes, checked against their digest."""
    row = db.execute("SELECT data FROM contents WHERE digest = ?", (digest,)).fetchone()
    if row is None or not isinstance(row[0], bytes) or content_digest(row[0]) != digest:
        raise sqlite3.DatabaseError("a stored crop or model is not as it was saved")
    return row[0]


def drop_unused_contents(db: sqlite3.Connection) -> None:
    """Delete the stored files and forms that no letter, page or model names. Undo may need them."""
    db.execute(
        "DELETE FROM contents WHERE digest NOT IN (SELECT crop FROM letters "
        "UNION SELECT substr(untouched, 1, instr(untouched || '#', '#') - 1) FROM letters "
        "UNION SELECT photograph FROM pages UNION SELECT content FROM models)"
    )
    db.execute("DELETE FROM forms WHERE crop NOT IN (SELECT digest FROM contents)")


def region_name(photograph: str, box: Sequence[int]) -> str:
    """Names a box (x, y, width, height) of a stored photograph, which then needs no copy."""
    return f"{photograph}#xywh={','.join(map(str, box))}"


def picture_reader(db: sqlite3.Connection) -> Callable[[str], Pixels | bytes]:
    """Gives the file under a digest, or the pixels of a region. It keeps one photograph open."""

    @lru_cache(maxsize=1)
    def photograph(digest: str) -> Pixels:
        return decode_image(read_content(db, digest))

    def read(name: str) -> Pixels | bytes:
        region = _REGION.fullmatch(name)
        if region is None:
            return read_content(db, name)
        x, y, width, height = map(int, region.groups()[1:])
        pixels = photograph(region[1])[y : y + height, x : x + width]
        if not pixels.size:
            raise sqlite3.DatabaseError("a letter lies off its photograph")
        return pixels

    return read


def store_form(db: sqlite3.Connection, crop: str, negative: bool, form: NormalisedCrop) -> None:
    """Cache a crop's normalised form, so that reopening decodes nothing."""
    image = np.asarray(form.image, "<f4").tobytes()
    measures = (float(form.aspect), float(form.ground_tone), float(form.ink_tone))
    fingerprint = hashlib.sha1(ink_levels(form.image).tobytes()).hexdigest()[:20]
    db.execute(
        "INSERT OR REPLACE INTO forms VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (crop, int(negative), INK_VERSION, fingerprint, *measures, zlib.compress(image, 1)),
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
    untouched = "" if letter.untouched is None else letter.untouched
    if not isinstance(untouched, str):
        untouched = store_content(db, untouched)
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


def _select(db: sqlite3.Connection, where: str = "", *given: object) -> pd.DataFrame:
    rows = db.execute(
        f"SELECT id, {', '.join(LETTER_COLUMNS)} FROM letters {where} ORDER BY id", given
    )
    frame = pd.DataFrame(rows.fetchall(), columns=["id", *LETTER_COLUMNS]).set_index("id")
    kinds: dict[str, Any] = {name: float for name in NUMBER_COLUMNS if name in frame}
    try:
        return frame.astype(kinds | {"negative": bool, "reviewed": bool})
    except ValueError as error:
        raise sqlite3.DatabaseError("a letter's row is malformed") from error


def read_letters(db: sqlite3.Connection, page: str | None = None) -> pd.DataFrame:
    """Every letter's row, or one page's, in the order in which they were added."""
    rows = _select(db) if page is None else _select(db, "WHERE page = ?", page)
    return rows.reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class LetterRows:
    """Every letter's row, by its id, at one revision of a project."""

    frame: pd.DataFrame
    revision: str


def current_rows(db: sqlite3.Connection, earlier: LetterRows | None) -> LetterRows:
    """Every letter's row. One change after an `earlier` reading, only its rows are read."""
    revision = read_revision(db)
    if earlier is None or earlier.frame.empty or not follows(revision, earlier.revision):
        return LetterRows(_select(db), revision)
    touched = (
        "SELECT row_id FROM changed_rows "
        "WHERE table_name = 'letters' AND change = (SELECT max(id) FROM changes)"
    )
    kept = earlier.frame.drop([row for (row,) in db.execute(touched)], errors="ignore")
    changed = _select(db, f"WHERE id IN ({touched})")
    return LetterRows(pd.concat([kept, changed]).sort_index() if len(changed) else kept, revision)
