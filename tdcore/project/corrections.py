"""What a person does to a project's letters. Each function is one change that can be undone."""

import json
from collections.abc import Mapping, Sequence

import pandas as pd

from tdcore.corpus.io.tables import clean_text
from tdcore.errors import InputError
from tdcore.project.documents import move_letters
from tdcore.project.file import Project
from tdcore.project.letters import update_letters
from tdcore.project.loading import rows_where
from tdcore.project.pictures import Originals, fingerprint, packed_form
from tdcore.project.rows import insert, select

_SETTLED = {"status": "accepted", "doubt": "", "reviewed": True}
_REFUSED = "one form: "


def _count(files: Sequence[object] | pd.DataFrame) -> str:
    return f"{len(files):,} letter{'' if len(files) == 1 else 's'}"


def _label(text: str) -> str:
    if not clean_text(text):
        raise InputError("Type the label first.")
    return clean_text(text)


def relabel(project: Project, labels: Mapping[str, str]) -> None:
    """Give each file its label, and accept it."""
    wanted: dict[str, list[str]] = {}
    for file, label in labels.items():
        wanted.setdefault(_label(label), []).append(file)
    names = f" as {' and '.join(wanted)}" if len(wanted) < 3 else ""
    with project.change(f"Relabel {_count(list(labels))}{names}") as db:
        for label, files in wanted.items():
            update_letters(db, files, letter=label, labelled_by="", **_SETTLED)


def accept(project: Project, files: Sequence[str]) -> None:
    """Confirm letters as they are labelled: models see them, and review passes them over."""
    with project.change(f"Accept {_count(files)}") as db:
        update_letters(db, files, labelled_by="", **_SETTLED)


def exclude(project: Project, files: Sequence[str]) -> None:
    """Keep letters from every model and figure. They stay in the project."""
    with project.change(f"Exclude {_count(files)}") as db:
        update_letters(db, files, status="excluded")


def invert(project: Project, files: Sequence[str]) -> None:
    """Swap ink and ground, for a negative that was taken for a positive or the other way round."""
    with project.change(f"Invert {_count(files)}") as db:
        originals, named = Originals(), "l.file IN (SELECT value FROM json_each(?))"
        for letter in rows_where(db, named, json.dumps([*map(str, files)])).to_dict("records"):
            letter["negative"] = not letter["negative"]
            form = originals.form(db, letter)
            query = "SELECT preview, mask, light_ink FROM pictures WHERE id = ?"
            (kept,) = select(db, query, letter["picture"])
            picture = insert(db, "pictures", kept | packed_form(form, compact=not letter["crop"]))
            looks = {"picture": picture, "fingerprint": fingerprint(form.image)}
            update_letters(db, [letter["file"]], negative=letter["negative"], **looks)


def assign(project: Project, files: Sequence[str], document: str = "", hand: str = "") -> None:
    """Move letters to a document, a hand or both. They take on the date of a known document."""
    document, hand = clean_text(document), clean_text(hand)
    if not (document or hand):
        raise InputError("Type a document or a hand first.")
    with project.change(
        f"Give {_count(files)} to {' and '.join(filter(None, (document, hand)))}"
    ) as db:
        if document:
            move_letters(db, files, document)
        if hand:
            update_letters(db, files, hand=hand)


def apply_reading(project: Project, reading: pd.DataFrame) -> tuple[int, int]:
    """Label letters that still have no label with a model's reading (`Recogniser.read`).

    They are marked as model-labelled. Those that it rejected are doubtful, and wait for a person.
    Returns how many were labelled, and how many wait.
    """
    with project.change(f"Label {_count(reading)} with a model") as db:
        query = "SELECT file FROM letters WHERE letter = '' AND status = 'accepted'"
        reading = reading[reading["file"].isin([file for (file,) in db.execute(query)])]
        for (label, reason), files in reading.groupby(["predicted", "reason"])["file"]:
            update_letters(
                db,
                files,
                letter=str(label),
                labelled_by="model",
                status="doubtful" if reason else "accepted",
                doubt=reason,
                reviewed=False,
                position=None,
            )
    waiting = int(reading["rejected"].sum())
    return len(reading) - waiting, waiting


def split_label(project: Project, label: str, forms: Mapping[str, Sequence[str]]) -> None:
    """Give each allograph of a label its own name."""
    if len({_label(name) for name in forms}) < 2:
        raise InputError("Give the two forms different names.")
    with project.change(f"Split {label} into {' and '.join(forms)}") as db:
        for name, files in forms.items():
            update_letters(db, files, letter=name)


def refuse_split(project: Project, label: str) -> None:
    """Record that a label is one form, so that its split is not proposed again."""
    with project.change(f"Keep {label} as one form") as db:
        db.execute("INSERT OR IGNORE INTO settings VALUES (?, '')", (_REFUSED + label,))


def refused_splits(project: Project) -> set[str]:
    """The labels whose split has been refused."""
    return {name.removeprefix(_REFUSED) for name in project.settings() if name.startswith(_REFUSED)}
