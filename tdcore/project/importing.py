"""Adding a corpus to a project, in one transaction and without duplicating what it holds."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from tdcore.corpus.io.matching import unused_name
from tdcore.corpus.io.reader import MEASURES, ListedCrops
from tdcore.corpus.letters import Corpus, Skipped
from tdcore.errors import InputError
from tdcore.imaging.decode import encode_png
from tdcore.imaging.ink import SIDE, NormalisedCrop, normalise_crop
from tdcore.progress import Progress, silent
from tdcore.project.descriptions import COLUMNS, commonest, ensure_document, own_fields
from tdcore.project.differences import compare, stated, write_differences
from tdcore.project.file import Project
from tdcore.project.letters import NewLetter, insert_letters
from tdcore.project.loading import rows_where
from tdcore.project.pictures import Picture, content_digest, fingerprint, whole_picture
from tdcore.project.rows import Row

_COPIED = (
    *("file", "letter", "line", "position", "marks", "layer", "part", "x", "y", "width", "height"),
    *("confidence", "status", "labelled_by", "doubt", "reviewed", "negative"),
)


@dataclass
class Added:
    """What an import did. `completed` counts letters, already present, that gained a detail.

    `differences` are where the table contradicts the project, for `apply_differences`.
    """

    new: int = 0
    present: int = 0
    completed: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    differences: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __str__(self) -> str:
        words = [f"Added {self.new:,} letter{'' if self.new == 1 else 's'}."]
        if self.present:
            words.append(f"{self.present:,} were already in the project.")
        if self.completed:
            words.append(f"Empty cells were filled in for {self.completed:,} of those.")
        words += [f"Skipped {each.file}: {each.reason}" for each in self.skipped[:20]]
        return " ".join(words)


def _pictures(corpus: Corpus, row: int, letter: Row) -> tuple[Picture, bytes | None]:
    """A letter's picture with its original file, and the file of its untouched crop."""
    crops, untouched = corpus.read_crop, letter.get("untouched")
    if original := getattr(crops, "original", None):
        data = bytes(original(letter["file"]))
    else:
        data = encode_png(255 - corpus.crop(row) if letter.get("negative") else corpus.crop(row))
    measures = [letter[name] for name in MEASURES]
    if crops is not None and corpus.images.shape[1:] == (SIDE, SIDE) and None not in measures:
        form = NormalisedCrop(corpus.images[row], *measures)
    else:
        form = normalise_crop(corpus.crop(row))
    listed = isinstance(crops, ListedCrops) and untouched in crops.entries
    return whole_picture(data, form=form), original(untouched) if listed and original else None


class _Describer:
    """Gives new letters their documents, and their own hand or date where theirs differs."""

    def __init__(self, db: sqlite3.Connection, letters: list[Row]) -> None:
        self._db = db
        self._votes: dict[str, Counter[tuple[Any, ...]]] = defaultdict(Counter)
        for letter in letters:
            self._votes[letter["document"]][tuple(letter[column] for column in COLUMNS)] += 1
        self._known: dict[str, tuple[int, Row]] = {}

    def __call__(self, letter: Row) -> Row:
        name = letter["document"]
        if name not in self._known:
            common = commonest(self._votes[name] if name else {})
            document = ensure_document(self._db, name, common)
            # What most of them say is offered as a difference, if the document says otherwise.
            self._known[name] = document["id"], common | {"hand": document["hand"]}
        number, common = self._known[name]
        own = own_fields(letter, common)
        if own["hand"] == "" and not any(values[0] for values in self._votes[name]):
            own["hand"] = None
        return {"document": number, **own}


def _new_letters(
    db: sqlite3.Connection, corpus: Corpus, files: dict[int, str], added: Added, progress: Progress
) -> Iterator[NewLetter]:
    """The letters that the project lacks. `files` gets each row's name in the project."""
    table = stated(corpus.table)
    letters = table.astype(object).where(table.notna(), None).to_dict("records")
    describe, counts = _Describer(db, letters), Counter[str]()
    # Of the letters cut from pages, which may be millions, only those that could match are noted.
    names, looks = set(table["file"]), set(map(fingerprint, corpus.images))
    pictures = {
        file: (crop, form)
        for file, crop, form in db.execute("SELECT file, crop, fingerprint FROM letters")
        if crop or file in names or form in looks
    }
    taken = set(pictures)
    twins = {mark: file for file, marks in pictures.items() for mark in marks}
    for row, letter in enumerate(letters):
        if row % 200 == 0:
            progress(row / len(corpus), f"Saving letter {row + 1:,} of {len(corpus):,}")
        try:
            picture, untouched = _pictures(corpus, row, letter)
        except InputError as error:
            added.skipped.append(Skipped(letter["file"], str(error)))
            continue
        marks = content_digest(picture.file or b""), picture.fingerprint
        if twin := twins.get(marks[0]) or twins.get(marks[1]):
            added.present += 1
            namesake = set(marks) & set(pictures.get(letter["file"], ()))
            files[row] = letter["file"] if namesake else twin
            continue
        files[row] = unused_name(letter["file"], taken, counts)
        fields = {name: letter[name] for name in _COPIED if letter.get(name) is not None}
        fields |= {"file": files[row], "page_name": letter["page"], **describe(letter)}
        yield NewLetter(fields, picture, untouched)


def _keep_credit(db: sqlite3.Connection, corpus: Corpus) -> None:
    (credit,) = db.execute("SELECT value FROM settings WHERE name = 'credit'").fetchone() or [""]
    for words in (
        corpus.credit,
        *pd.unique(corpus.table[["credit", "rights"]].to_numpy().ravel())[:20],
    ):
        if words not in credit:
            credit = f"{credit} {words}".strip()
            db.execute("INSERT OR REPLACE INTO settings VALUES ('credit', ?)", (credit,))
    if corpus.simulated:
        db.execute("INSERT OR IGNORE INTO settings VALUES ('simulated', 'yes')")


def add_corpus(project: Project, corpus: Corpus, progress: Progress = silent) -> Added:
    """Store a corpus's letters with their original files. A crop is known by its picture.

    A new picture under a name that is taken gets a number after its name. Empty cells of the
    project are filled in. What it has may be a correction, so that stays, and is reported.
    """
    added, files = Added(), dict[int, str]()
    with project.change(f"Add the letters of {corpus.name}") as db:
        (last,) = db.execute("SELECT ifnull(max(id), 0) FROM letters").fetchone()
        added.new = insert_letters(db, _new_letters(db, corpus, files, added, progress))
        if added.new:
            _keep_credit(db, corpus)
        if last:
            named = "l.file IN (SELECT value FROM json_each(?))"
            stored = rows_where(db, named, json.dumps([*files.values()]))
            known = stored["file"][stored.index <= last]
            stored = stored.set_index("file", drop=False).loc[[*files.values()]]
            found = compare(db, stored, stated(corpus.table).iloc[[*files]])
            write_differences(db, empty := found[found["was"] == ""])
            added.completed = int(known.isin(empty["file"]).sum())
            added.differences = found[found["was"] != ""]
    return added
