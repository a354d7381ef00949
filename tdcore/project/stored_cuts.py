"""Putting a page's harvest into a project without disturbing what the user has corrected."""

# ruff: noqa: S608 (names in queries are written here; values are always bound)

import sqlite3
from collections.abc import Container, Sequence
from contextlib import suppress
from itertools import count

from tdcore.errors import InputError
from tdcore.folios.claims import Claim, predecessors, unclaimed
from tdcore.folios.layout import Cut
from tdcore.imaging.ink import normalise_crop
from tdcore.project.letters import NewLetter, delete_letters, insert_letters, region_name
from tdcore.project.stored_pages import DESCRIPTION, page_description

_PLACE = "file, letter, x, y, width, height"


def free_name(name: str, taken: Container[str]) -> str:
    """The name, numbered if it is taken."""
    numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(each for each in numbered if each not in taken)


def _clear_uncorrected(db: sqlite3.Connection, title: str) -> None:
    files = db.execute(
        f"SELECT file FROM cuts JOIN letters USING ({_PLACE}, page, status) "
        "WHERE page = ? AND NOT reviewed",
        (title,),
    ).fetchall()
    delete_letters(db, [file for (file,) in files])
    db.executemany("DELETE FROM cuts WHERE file = ?", files)


def _claims(db: sqlite3.Connection, title: str) -> list[Claim]:
    rows = db.execute(
        f"SELECT 1, {_PLACE} FROM letters WHERE page = :page AND x IS NOT NULL UNION ALL "
        f"SELECT file NOT IN (SELECT file FROM letters WHERE page = :page), {_PLACE} "
        "FROM cuts WHERE page = :page",
        {"page": title},
    ).fetchall()
    return [Claim(letter, box, bool(held)) for held, _, letter, *box in rows]


def store_cuts(db: sqlite3.Connection, title: str, cuts: Sequence[Cut]) -> int:
    """Replace a page's harvested letters, but for those that were corrected. Counts the new."""
    described = page_description(db, title)
    # Letters may have been given another hand or date than the rest of their page.
    rows = db.execute(
        f"SELECT x, y, width, height, {', '.join(DESCRIPTION)} FROM letters "
        "WHERE page = ? AND x IS NOT NULL",
        (title,),
    )
    apart = [row for row in rows if row[4:] != tuple(map(described.get, DESCRIPTION))]
    _clear_uncorrected(db, title)
    cuts = unclaimed(cuts, _claims(db, title))
    taken = {
        file
        for table in ("letters", "cuts")
        for (file,) in db.execute(
            f"SELECT file FROM {table} WHERE file BETWEEN ? AND ?", (f"{title}#", f"{title}$")
        )
    }
    (photograph,) = db.execute("SELECT photograph FROM pages WHERE title = ?", (title,)).fetchone()
    letters = []
    for cut, was in zip(cuts, predecessors(cuts, [row[:4] for row in apart]), strict=True):
        fields = {
            **described,
            **cut.box._asdict(),
            "file": free_name(f"{title}#{cut.line}.{cut.position}", taken),
            "page": title,
            "letter": cut.letter,
            "confidence": cut.confidence,
            "status": "doubtful" if cut.doubtful else "accepted",
            "doubt": "unsure cut" if cut.doubtful else "",
        }
        if was is not None:
            fields.update(zip(DESCRIPTION, apart[was][4:], strict=True))
        taken.add(fields["file"])
        untouched = region_name(photograph, cut.box)
        with suppress(InputError):  # a cut with no ink in it is no letter
            letters.append(NewLetter(fields, cut.crop, untouched, normalise_crop(cut.crop)))
    insert_letters(db, letters)
    db.executemany(
        f"INSERT INTO cuts ({_PLACE}, page, status) "
        f"SELECT {_PLACE}, page, status FROM letters WHERE file = ?",
        [(letter.fields["file"],) for letter in letters],
    )
    return len(letters)
