"""Putting a page's harvest into a project without disturbing what the user has corrected."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

from tdcore.folios.claims import OF_THE_CUT, Earlier, cut_fields, reconcile
from tdcore.folios.layout import Cut
from tdcore.imaging.ink import normalise_unless_blank
from tdcore.project.descriptions import COLUMNS
from tdcore.project.letters import NewLetter, insert_letters
from tdcore.project.pictures import cut_pictures
from tdcore.project.rows import Row, free_name, select, to_json


def cut_record(letter: Mapping[str, Any]) -> str:
    """A letter's `cut` column."""
    return to_json([letter[name] for name in OF_THE_CUT])


def _recorded(cut: str) -> Row:
    try:
        return dict(zip(OF_THE_CUT, json.loads(cut), strict=True))
    except (TypeError, ValueError) as error:
        raise sqlite3.DatabaseError("the record of a cutting is malformed") from error


def prepare_cuts(cuts: Sequence[Cut]) -> list[NewLetter]:
    """Cuts as they will be stored. This is the slow part, and needs no project."""
    forms = normalise_unless_blank(cut.crop for cut in cuts)
    inked = list(compress(cuts, forms))  # a cut with no ink in it is no letter
    letters = []
    for cut, picture in zip(inked, cut_pictures(inked, list(filter(None, forms))), strict=True):
        fields = cut_fields(cut) | {"turns": cut.turns, "doubt": "unsure cut" * cut.doubtful}
        letters.append(NewLetter(fields | {"cut": cut_record(fields)}, picture))
    return letters


def _earlier(letter: Row, as_new: Row) -> Earlier:
    now = {name: letter[name] for name in (*OF_THE_CUT, "labelled_by", *as_new)}
    was = letter["cut"] and now | _recorded(letter["cut"]) | as_new
    return Earlier(was, now, touched=bool(letter["reviewed"] or letter["negative"]))


def taken_names(db: sqlite3.Connection, title: str) -> set[str]:
    """The names of letters that begin as those cut from a page of this title do."""
    query = "SELECT file FROM letters WHERE file BETWEEN ? AND ?"
    return {file for (file,) in db.execute(query, (f"{title}#", f"{title}$"))}


def store_cuts(db: sqlite3.Connection, page: Row, cuts: Sequence[NewLetter]) -> int:
    """Replace a page's harvested letters, but for those that were corrected. Counts the new."""
    as_new = {"document": page["document"], **dict.fromkeys(COLUMNS)}
    present = select(db, "SELECT * FROM letters WHERE page = ?", page["id"])
    deleted = db.execute("SELECT cut FROM deletions WHERE page = :id", page)
    earlier = [_earlier(letter, as_new) for letter in present]
    earlier += [Earlier(_recorded(cut), None) for (cut,) in deleted]
    replaced, fresh = reconcile([cut.fields for cut in cuts], earlier)
    db.executemany("DELETE FROM letters WHERE id = :id", [present[index] for index in replaced])
    taken, letters = taken_names(db, page["title"]), []
    for index, edits in fresh.items():
        fields = cuts[index].fields
        file = free_name(f"{page['title']}#{fields['line']}.{fields['position']}", taken)
        taken.add(file)
        placed = {"file": file, "page": page["id"], "document": page["document"]}
        letters.append(NewLetter({**fields, **placed, **edits}, cuts[index].crop))
    return insert_letters(db, letters)
