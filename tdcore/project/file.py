"""The project file: crops, descriptions, corrections and models in one SQLite database.

Each change is one transaction and can be undone. No connection outlives a call, so any number of
tabs, threads and programs may hold the same project.
"""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote

import numpy as np
import pandas as pd

from tdcore.arrays import Pixels
from tdcore.corpus.io.reader import MEASURES, decode_crop
from tdcore.corpus.io.tables import clean_text
from tdcore.corpus.letters import Corpus, make_table
from tdcore.errors import InputError
from tdcore.progress import Progress, silent
from tdcore.project import history as project_history
from tdcore.project.forms import cache_forms, earlier_forms, make_forms, missing_crops, read_forms
from tdcore.project.history import Change
from tdcore.project.letters import (
    LetterRows,
    current_rows,
    drop_unused_contents,
    read_content,
    read_letters,
    store_content,
)
from tdcore.project.models import StoredModel, trainable, training_digest
from tdcore.project.schema import APPLICATION_ID, MIGRATIONS, expected_layout, layout, migrate

SUFFIX = ".tdproject"

_SQLITE_MARK = b"SQLite format 3\0"
_WAIT_SECONDS = 120
_UNSAVED = "The change was not saved; all that was saved before is intact."

_sound: dict[Path, tuple[int, int]] = {}
"""The size and time of each file when it was last checked, or last written by this program."""


def training_letters(corpus: Corpus) -> Corpus:
    """The letters that a stored model learns from."""
    return corpus.take(trainable(corpus))


def is_project(path: Path) -> bool:
    """Whether a file is meant as a project, by its name or its first bytes."""
    if not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as stream:
        return path.suffix.lower() == SUFFIX or stream.read(16) == _SQLITE_MARK
    return False


def _explained(error: sqlite3.DatabaseError, name: str) -> Exception:
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return InputError(f"The disk is full or cannot be written to. {_UNSAVED}")
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return InputError(f"Another tab or program is writing to {name}. Try again. {_UNSAVED}")
    if code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        return InputError(f"{name} is missing or read-only. Copy it to a folder of your own.")
    if code.startswith("SQLITE_TOOBIG"):
        return InputError(f"One of the files is too large to keep in a project. {_UNSAVED}")
    unreadable = isinstance(error, sqlite3.OperationalError) and code in ("", "SQLITE_ERROR")
    if unreadable or type(error) is sqlite3.DatabaseError:
        return InputError(f"{name} is damaged ({error}). It has been left as it is.")
    return error


class Project:
    """An existing project file. A newer or damaged one is refused untouched."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).resolve()
        self.name = self.path.stem
        if not self.path.is_file():
            raise InputError(f"There is no project file “{self.path.name}”.")
        if _sound.get(self.path) != self._stamp():
            self._check()

    @classmethod
    def create(cls, path: Path | str) -> Self:
        """Start an empty project. An existing file is never replaced."""
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("PRAGMA page_size = 32768")
            migrate(db)
            db.commit()
            return cls.from_bytes(db.serialize(), path)

    @classmethod
    def from_bytes(cls, data: bytes, path: Path | str) -> Self:
        """Save a downloaded project under a new name: whole and checked, or not at all."""
        target = Path(path)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as folder:
                draft = Path(folder, target.name)
                draft.write_bytes(data)
                _sound.pop(cls(draft).path)
                target.touch(exist_ok=False)
                draft.replace(target)
        except FileExistsError as error:
            raise InputError(f"There is already a project called “{target.stem}”.") from error
        except OSError as error:
            raise InputError(f"The project cannot be saved: {error.strerror}.") from error
        return cls(target)

    def _stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

    def _check(self) -> None:
        with self.reading() as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise InputError(f"{self.path.name} is not a Tangent Scriptorium project.")
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > len(MIGRATIONS):
                raise InputError(
                    f"{self.path.name} was saved by a newer version of Tangent Scriptorium. "
                    "Update the program to open it. The file has been left as it is."
                )
            sound = db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
            if not sound or version < 1 or layout(db) != expected_layout(version):
                raise sqlite3.DatabaseError("its tables are not as they were saved")
        if version < len(MIGRATIONS):
            with self._writing() as db:
                migrate(db)
        _sound[self.path] = self._stamp()

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        # A network path, //host/share on Windows, must follow an empty authority.
        address = f"file:///{quote(self.path.as_posix().removeprefix('/'), safe='/:')}?mode=rw"
        try:
            with closing(
                sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)
            ) as db:
                db.execute("PRAGMA trusted_schema = OFF")
                yield db
        except sqlite3.DatabaseError as error:
            raise _explained(error, self.path.name) from error
        except UnicodeDecodeError as error:
            raise _explained(
                sqlite3.DatabaseError("its text is garbled"), self.path.name
            ) from error

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection that sees the project as it is at one moment, and cannot write."""
        with self._connected() as db:
            db.execute("PRAGMA query_only = ON")
            db.execute("BEGIN")
            yield db

    @contextmanager
    def _writing(self, cascade: bool = True) -> Iterator[sqlite3.Connection]:
        with self._connected() as db:
            db.execute(f"PRAGMA foreign_keys = {int(cascade)}")
            # Without this, rows that INSERT OR REPLACE pushes out would escape the undo log.
            db.execute("PRAGMA recursive_triggers = ON")
            # Readers are shut out only once a change outgrows this cache.
            db.execute("PRAGMA cache_size = -131072")
            db.execute("BEGIN IMMEDIATE")
            was_sound = _sound.get(self.path) == self._stamp()
            try:
                yield db
                db.commit()
            finally:
                # Closing alone would leave the lock with any cursor that is still open.
                db.rollback()
            if was_sound:
                _sound[self.path] = self._stamp()

    @contextmanager
    def change(self, words: str) -> Iterator[sqlite3.Connection]:
        """A transaction over any tables, saved whole or not at all, and undone as one step."""
        with self._writing() as db:
            change = project_history.begin(db, words)
            yield db
            project_history.finish(db, change)

    @property
    def revision(self) -> str:
        """Differs after every change, undo and redo. Key caches on it."""
        with self.reading() as db:
            return project_history.read_revision(db)

    def history(self) -> list[Change]:
        """Every change, the oldest first. Those that are undone come last."""
        with self.reading() as db:
            return project_history.read_changes(db)

    def undo(self, expected: int | None = None) -> Change | None:
        """Take back the last change, if any. `expected` is its id, as the user last saw it."""
        return self._reverse(undone=False, expected=expected)

    def redo(self, expected: int | None = None) -> Change | None:
        """Make again the change that was last undone, if any."""
        return self._reverse(undone=True, expected=expected)

    def _reverse(self, undone: bool, expected: int | None) -> Change | None:
        with self._writing(cascade=False) as db:
            changes = [each for each in project_history.read_changes(db) if each.undone == undone]
            change = changes[0 if undone else -1] if changes else None
            if expected is not None and (change is None or change.id != expected):
                raise InputError("The project was changed in another tab. Look, then try again.")
            if change is not None:
                project_history.reverse(db, change.id)
            return change

    def compact(self) -> None:
        """Forget the history, and give up the room of all that only the history needed."""
        with self._connected() as db:
            # VACUUM renumbers rows, so no change may be logged until it is done.
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.execute("BEGIN IMMEDIATE")
            project_history.forget(db)
            drop_unused_contents(db)
            db.commit()
            db.execute("VACUUM")

    def letters(self, page: str | None = None) -> pd.DataFrame:
        """The rows of all letters, or of one page's, whatever their status. No pictures."""
        with self.reading() as db:
            return read_letters(db, page)

    def settings(self) -> dict[str, str]:
        """Named values, such as the `credit` for letters that were copied in."""
        with self.reading() as db:
            return dict(db.execute("SELECT name, value FROM settings"))

    def corpus(
        self, everything: bool = False, progress: Progress = silent, earlier: Corpus | None = None
    ) -> Corpus:
        """The accepted letters; with `everything`, the doubtful and excluded ones too.

        An `earlier` result lends its rows and images, so that reading after a correction is quick.
        """
        lender = None if earlier is None else earlier.read_crop
        with self.reading() as db:
            rows = current_rows(db, lender.rows if isinstance(lender, _StoredCrops) else None)
            letters = rows.frame
            if not everything:
                letters = letters[letters["status"] == "accepted"]
            forms = earlier_forms(earlier, letters) or read_forms(db, letters)
            crops = missing_crops(db, forms)
        files = letters["file"].tolist()
        made, skipped = make_forms(crops, forms, files, progress)
        if made:
            # A project on a read-only disk still opens, only more slowly.
            with suppress(InputError), self._writing() as db:
                cache_forms(db, made)
        keys = zip(letters["crop"].tolist(), letters["negative"].tolist(), strict=True)
        settings = self.settings()
        corpus = Corpus(
            self.name,
            make_table(letters.assign(**dict(zip(MEASURES, forms.measures.T, strict=True)))),
            forms.images,
            _StoredCrops(self, dict(zip(files, keys, strict=True)), rows),
            credit=settings.get("credit", ""),
            simulated="simulated" in settings,
            skipped=tuple(skipped),
        )
        if earlier is not None and corpus.images is earlier.images:
            vars(corpus)["fingerprints"] = earlier.fingerprints  # fills the cached property
        return corpus.take(~np.isnan(forms.measures[:, 0]))

    def content(self, digest: str) -> bytes:
        """The file that a letter's `crop` or a page's `photograph` names."""
        with self.reading() as db:
            return read_content(db, digest)

    def store_model(self, name: str, data: bytes, trained_on: Corpus) -> None:
        """Keep a model file under a name, in place of any that had it."""
        name = clean_text(name)
        if not name:
            raise InputError("Give the model a name.")
        digest, count = training_digest(trained_on), int(trainable(trained_on).sum())
        with self.change(f"Store the model “{name}”") as db:
            row = (name, store_content(db, data), digest, count)
            db.execute("INSERT OR REPLACE INTO models VALUES (?, ?, ?, ?)", row)

    def models(self) -> list[StoredModel]:
        """The stored models, the newest first."""
        with self.reading() as db:
            rows = db.execute(
                "SELECT name, letters_digest, letter_count FROM models ORDER BY rowid DESC"
            )
            return [StoredModel(*row) for row in rows]

    def model_bytes(self, name: str) -> bytes:
        """A stored model's file."""
        with self.reading() as db:
            row = db.execute("SELECT content FROM models WHERE name = ?", (name,)).fetchone()
            if row is None:
                raise InputError(f"The project has no model called “{name}”.")
            return read_content(db, row[0])

    def to_bytes(self) -> bytes:
        """The whole file at one moment, history and all, to be opened elsewhere."""
        with self.reading() as db:
            db.execute("SELECT 1 FROM revision").fetchall()
            return db.serialize()


@dataclass(frozen=True, eq=False)
class _StoredCrops:
    """A corpus's `read_crop`. It goes by content, so later edits do not disturb it."""

    project: Project
    keys: dict[str, tuple[str, bool]]
    rows: LetterRows

    def __call__(self, file: str) -> Pixels:
        digest, negative = self.keys[file]
        return decode_crop(self.project.content(digest), negative)
