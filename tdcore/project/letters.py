"""Writing the letters of a project. Each function takes the connection of a transaction."""

import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tdcore.arrays import Pixels
from tdcore.corpus.io.tables import clean_text
from tdcore.errors import InputError
from tdcore.limits import MAX_PROJECT_LETTERS
from tdcore.project.descriptions import ensure_document
from tdcore.project.pictures import Picture, store_content, store_picture, whole_picture
from tdcore.project.rows import Row, insert_all, update


@dataclass(frozen=True, eq=False)
class NewLetter:
    """A letter to store: its columns (`file` at least), and its crop, made ready or not."""

    fields: Mapping[str, Any]
    crop: Picture | Pixels | bytes
    untouched: bytes | None = None


def check_room(db: sqlite3.Connection, more: int = 0) -> None:
    """Refuse to pass the limit of letters."""
    if db.execute("SELECT total(letters) FROM tallies").fetchone()[0] + more > MAX_PROJECT_LETTERS:
        raise InputError(f"A project holds at most {MAX_PROJECT_LETTERS:,} letters. Start another.")


def _cleaned(fields: Mapping[str, Any]) -> Row:
    return {**fields, "letter": clean_text(fields["letter"])} if "letter" in fields else {**fields}


def _stored(db: sqlite3.Connection, letter: NewLetter) -> Row:
    """Store a letter's pictures, and give the values of its row."""
    crop, negative = letter.crop, bool(letter.fields.get("negative"))
    picture = crop if isinstance(crop, Picture) else whole_picture(crop, negative)
    untouched = store_content(db, letter.untouched) if letter.untouched else ""
    pictures = {**store_picture(db, picture), "untouched": untouched, "negative": negative}
    return _cleaned(letter.fields) | pictures


def insert_letters(db: sqlite3.Connection, letters: Iterable[NewLetter]) -> int:
    """Add letters whose `file` is new, and count them. A blank crop is an InputError."""
    rows = (_stored(db, letter) for letter in letters)
    placed = (
        row if "document" in row else row | {"document": ensure_document(db, "")["id"]}
        for row in rows
    )
    count = insert_all(db, "letters", placed)
    check_room(db)
    return count


def update_letters(db: sqlite3.Connection, files: Iterable[str], **fields: Any) -> None:
    """Set columns of the letters with these names."""
    update(db, "letters", _cleaned(fields), "file", map(str, files))


def replace_crop(
    db: sqlite3.Connection, file: str, crop: Picture | Pixels | bytes, **fields: Any
) -> None:
    """Give a letter a new picture, and with it any columns, such as its box."""
    update_letters(db, [file], **_stored(db, NewLetter(fields, crop)))


def delete_letters(db: sqlite3.Connection, files: Iterable[str]) -> None:
    """Remove letters, and note those that a new cutting must not bring back."""
    names = [(str(file),) for file in files]
    db.executemany(
        "INSERT INTO deletions (page, cut) "
        "SELECT page, cut FROM letters WHERE file = ? AND page IS NOT NULL AND cut IS NOT NULL",
        names,
    )
    db.executemany("DELETE FROM letters WHERE file = ?", names)
