"""What a person does to a project's letters. Each function is one change that can be undone."""

from collections.abc import Mapping, Sequence

import pandas as pd

from tdcore.corpus.dates import Years
from tdcore.corpus.io.tables import clean_text
from tdcore.errors import InputError
from tdcore.project.file import Project
from tdcore.project.letters import describe_document, update_letters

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
        query = "UPDATE letters SET negative = NOT negative WHERE file = ?"
        db.executemany(query, ((str(file),) for file in files))


def assign(project: Project, files: Sequence[str], document: str = "", hand: str = "") -> None:
    """Move letters to a document, a hand or both. They take on the date of a known document."""
    fields = {name: clean_text(text) for name, text in (("document", document), ("hand", hand))}
    given: dict[str, object] = {name: text for name, text in fields.items() if text}
    if not given:
        raise InputError("Type a document or a hand first.")
    with project.change(f"Give {_count(files)} to {' and '.join(map(str, given.values()))}") as db:
        columns = ("hand", "script", "region", "date", "date_from", "date_to")
        query = "SELECT DISTINCT hand, script, region, date, date_from, date_to FROM letters "
        known = db.execute(query + "WHERE document = ?", (given.get("document"),)).fetchall()
        update_letters(
            db,
            files,
            **(dict(zip(columns, known[0], strict=True)) if len(known) == 1 else {}) | given,
        )


def edit_document(
    project: Project,
    document: str,
    hand: str | None = None,
    date: str | None = None,
    script: str | None = None,
    years: Years | None = None,
) -> None:
    """Set a document's hand, date or script. `years` corrects the interval read from `date`."""
    with project.change(f"Describe {document or 'the letters with no document'}") as db:
        describe_document(db, document, hand, date, script, years)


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
