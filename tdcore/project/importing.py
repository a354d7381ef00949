"""Adding a corpus to a project, in one transaction and without duplicating what it holds."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tdcore.arrays import Pixels
from tdcore.corpus.io.matching import unused_name
from tdcore.corpus.io.reader import MEASURES, ListedCrops
from tdcore.corpus.letters import Corpus, Skipped
from tdcore.errors import InputError
from tdcore.imaging.decode import encode_png
from tdcore.imaging.ink import SIDE, NormalisedCrop, normalise_crop
from tdcore.progress import Progress, silent
from tdcore.project.file import Project
from tdcore.project.letters import (
    LETTER_COLUMNS,
    NewLetter,
    content_digest,
    insert_letters,
    read_letters,
    update_letters,
)

_FILLED_IN = ("letter", "document", "hand", "script", "region", "page", "date")

_Row = dict[str, Any]


@dataclass
class Added:
    """What an import did. `completed` counts letters, already present, that gained a detail."""

    new: int = 0
    present: int = 0
    completed: int = 0
    skipped: list[Skipped] = field(default_factory=list)

    def __str__(self) -> str:
        words = [f"Added {self.new:,} letter{'' if self.new == 1 else 's'}."]
        if self.present:
            words.append(f"{self.present:,} were already in the project.")
        if self.completed:
            words.append(f"Empty cells were filled in for {self.completed:,} of those.")
        words += [f"Skipped {each.file}: {each.reason}" for each in self.skipped[:20]]
        return " ".join(words)


def _rows(corpus: Corpus) -> Iterator[_Row]:
    table = corpus.table
    # A hand that merely repeats the document is no statement, and should follow it if it changes.
    table = table.assign(hand=table["hand"].where(table["hand"] != table["document"], ""))
    columns = [name for name in LETTER_COLUMNS if name in table and name != "crop"]
    for values in zip(*(table[name].tolist() for name in columns), strict=True):
        yield dict(zip(columns, values, strict=True))


def _original(corpus: Corpus, row: int, fields: _Row) -> bytes:
    if original := getattr(corpus.read_crop, "original", None):
        return bytes(original(fields["file"]))
    pixels: Pixels = corpus.crop(row)
    return encode_png(255 - pixels if fields.get("negative") else pixels)


def _untouched(corpus: Corpus, name: str) -> bytes | None:
    crops = corpus.read_crop
    return (
        crops.original(name) if isinstance(crops, ListedCrops) and name in crops.entries else None
    )


def _complete(db: sqlite3.Connection, stored: _Row, given: _Row) -> bool:
    """Fill in what a stored letter lacks. What it has may be a correction, so that stays."""
    fields = {name: given[name] for name in _FILLED_IN if given[name] and not stored[name]}
    if "date" in fields:
        fields |= {name: given[name] for name in ("date_from", "date_to")}
    if fields:
        update_letters(db, [stored["file"]], **fields)
        stored.update(fields)
    return bool(fields)


def _new_letters(
    db: sqlite3.Connection, corpus: Corpus, added: Added, progress: Progress
) -> Iterator[NewLetter]:
    stored = {row["file"]: row for row in read_letters(db).to_dict("records")}
    by_content = {row["crop"]: row for row in stored.values()}
    forms = "SELECT fingerprint, file FROM letters JOIN forms USING (crop, negative)"
    by_form = {fingerprint: stored[file] for fingerprint, file in db.execute(forms).fetchall()}
    taken, counts = set(stored), Counter[str]()
    measures = corpus.table[list(MEASURES)].to_numpy()
    normalised = corpus.read_crop is not None and corpus.images.shape[1:] == (SIDE, SIDE)
    for row, fields in enumerate(_rows(corpus)):
        if row % 200 == 0:
            progress(row / len(corpus), f"Saving letter {row + 1:,} of {len(corpus):,}")
        try:
            data = _original(corpus, row, fields)
            untouched = _untouched(corpus, fields.pop("untouched", ""))
            if normalised and np.isfinite(measures[row]).all():
                form = NormalisedCrop(corpus.images[row], *measures[row])
            else:
                form = normalise_crop(corpus.crop(row))
        except InputError as error:
            added.skipped.append(Skipped(fields["file"], str(error)))
            continue
        twin = by_content.get(content_digest(data)) or by_form.get(corpus.fingerprints[row])
        if twin is None:
            fields["file"] = unused_name(fields["file"], taken, counts)
            yield NewLetter(fields, data, untouched, form)
            continue
        namesake = stored.get(fields["file"])
        added.present += 1
        same = namesake is not None and namesake["crop"] == twin["crop"]
        added.completed += _complete(db, namesake if namesake and same else twin, fields)


def add_corpus(project: Project, corpus: Corpus, progress: Progress = silent) -> Added:
    """Store a corpus's letters with their original files. A crop is known by its picture.

    A new picture under a name that is taken gets a number after its name.
    """
    added = Added()
    with project.change(f"Add the letters of {corpus.name}") as db:
        added.new = insert_letters(db, _new_letters(db, corpus, added, progress))
        credit = db.execute("SELECT value FROM settings WHERE name = 'credit'").fetchone() or [""]
        settings = {}
        if corpus.credit not in credit[0]:
            settings["credit"] = f"{credit[0]} {corpus.credit}".strip()
        if corpus.simulated:
            settings["simulated"] = "yes"
        if added.new:
            db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings.items())
    return added
