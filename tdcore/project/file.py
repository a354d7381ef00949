"""The project file: manuscripts, their letters, corrections and models in one SQLite database.

Each change is one transaction and can be undone. No connection outlives a call, so any number of
tabs, threads and programs may hold the same project.
"""

import os
import sqlite3
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from shutil import copyfile
from typing import Self
from urllib.parse import quote

lazy import pandas as pd

from tdcore.corpus.io.tables import clean_text
from tdcore.corpus.letters import MAIN_TEXT, Corpus
from tdcore.errors import InputError
from tdcore.limits import MAX_ROWS
from tdcore.paths import cache_folder
from tdcore.progress import Progress, silent
from tdcore.project import history as project_history
from tdcore.project import schema
from tdcore.project.history import Change
from tdcore.project.loading import Selection, load_corpus, read_letters
from tdcore.project.migration import earlier_layout, upgrade
from tdcore.project.models import StoredModel, trainable, training_digest
from tdcore.project.pictures import content_digest, drop_unused, read_content, store_content

SUFFIX = ".tdproject"

_SQLITE_MARK = b"SQLite format 3\0"
_WAIT_SECONDS = 120
_CHECKED_WHOLE = 64 * 1024**2  # a larger file is checked whole only when it is brought in
_UNSAVED = "The change was not saved; all that was saved before is intact."

_sound: dict[Path, tuple[int, int]] = {}
"""The size and time of each file when it was last checked, or last written by this program."""
_making = threading.Lock()
_holders_of_new: Counter[Path] = Counter()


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
            if self._checked_version(self._stamp()[0] < _CHECKED_WHOLE) < schema.VERSION:
                self._upgrade()
            _sound[self.path] = self._stamp()

    @classmethod
    def create(cls, path: Path | str) -> Self:
        """Start an empty project. An existing file is never replaced."""
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("PRAGMA page_size = 32768")
            schema.create(db, schema.SINCE_VERSION_1 + schema.SINCE_VERSION_3)
            db.commit()
            return cls.from_bytes(db.serialize(), path)

    @classmethod
    def from_bytes(cls, data: bytes, path: Path | str) -> Self:
        """Save a downloaded project under a new name: whole and checked, or not at all."""
        return cls._saved(lambda draft: draft.write_bytes(data), Path(path))

    @classmethod
    def from_file(cls, source: Path, path: Path | str) -> Self:
        """As `from_bytes`, for a project of any size."""
        if not source.is_file():
            raise InputError(f"There is no project file “{source}”.")
        return cls._saved(partial(copyfile, source), Path(path))

    @classmethod
    def _saved(cls, write: Callable[[Path], object], target: Path) -> Self:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as folder:
                draft = Path(folder, target.name)
                write(draft)
                cls(draft)._checked_version(whole=True)
                del _sound[draft.resolve()]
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

    def _checked_version(self, whole: bool) -> int:
        with self.reading() as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
                raise InputError(f"{self.path.name} is not a Tangent Scriptorium project.")
            version: int = db.execute("PRAGMA user_version").fetchone()[0]
            if version > schema.VERSION:
                raise InputError(
                    f"{self.path.name} was saved by a newer version of Tangent Scriptorium. "
                    "Update the program to open it. The file has been left as it is."
                )
            current = version == schema.VERSION
            expected = schema.expected_layout() if current else earlier_layout(version)
            sound = (current and not whole) or db.execute("PRAGMA quick_check(1)").fetchone() == (
                "ok",
            )
            if not sound or schema.layout(db) != expected:
                raise sqlite3.DatabaseError("its tables are not as they were saved")
        return version

    def _upgrade(self) -> None:
        if not (os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)):
            # It is read from an upgraded copy, which takes no changes either.
            name = content_digest(repr((self.path, self._stamp())).encode())
            copy = cache_folder() / "upgraded" / name / self.path.name
            self.path = (
                Project(copy) if copy.exists() else Project.from_file(self.path, copy)
            ).path
            self.path.chmod(0o400)
            return
        with self.writing() as db:
            if db.execute("PRAGMA user_version").fetchone()[0] < schema.VERSION:
                upgrade(db)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        # A network path, //host/share on Windows, must follow an empty authority.
        address = f"file:///{quote(self.path.as_posix().removeprefix('/'), safe='/:')}?mode=rw"
        try:
            with closing(
                sqlite3.connect(address, timeout=_WAIT_SECONDS, isolation_level=None, uri=True)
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
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction outside the history, for what can be worked out again."""
        with self._connected() as db:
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

    def change(self, words: str) -> AbstractContextManager[sqlite3.Connection]:
        """A transaction over any tables, saved whole or not at all, and undone as one step."""
        return self.long_change(words)()

    def long_change(self, words: str) -> Callable[[], AbstractContextManager[sqlite3.Connection]]:
        """Opens transactions that are each saved at once, and are undone together."""
        change = None

        @contextmanager
        def transaction() -> Iterator[sqlite3.Connection]:
            nonlocal change
            with self.writing() as db:
                schema.keep_tallies(db)
                change = project_history.begin(db, words, change)
                yield db
                project_history.finish(db, change)

        return transaction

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
        with self.writing() as db:
            schema.keep_tallies(db)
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
            drop_unused(db)
            db.commit()
            db.execute("VACUUM")

    def letters(
        self, page: str | None = None, documents: Collection[str] | None = None
    ) -> pd.DataFrame:
        """The rows of all letters, or of a page by its title, or of documents. No pictures."""
        with self.reading() as db:
            return read_letters(db, Selection(documents, None if page is None else [page]))

    def letter_count(self) -> int:
        """How many letters there are, whatever their status."""
        with self.reading() as db:
            return int(db.execute("SELECT total(letters) FROM tallies").fetchone()[0])

    def settings(self) -> dict[str, str]:
        """Named values, such as the `credit` for letters that were copied in."""
        with self.reading() as db:
            return dict(db.execute("SELECT name, value FROM settings"))

    def corpus(
        self,
        everything: bool = False,
        progress: Progress = silent,
        earlier: Corpus | None = None,
        *,
        documents: Collection[str] | None = None,
        pages: Collection[str] | None = None,
        layers: Collection[str] = MAIN_TEXT,
        most: int = MAX_ROWS,
    ) -> Corpus:
        """The accepted letters in these layers; with `everything`, those of any status or layer.

        Only the `documents` or `pages` (by title) that are named are read. Past `most` letters, the
        largest documents are sampled evenly. An `earlier` result lends its rows and images, so
        that reading after a correction is quick.
        """
        selection = Selection(documents, pages, None if everything else layers, most)
        return load_corpus(self, selection, progress, earlier)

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

    def copy_to(self, path: Path) -> None:
        """As `to_bytes`, but into a new file, so a project may be of any size."""
        with self.reading() as db:
            db.execute("SELECT 1 FROM revision").fetchall()
            with closing(sqlite3.connect(path)) as copy:
                db.backup(copy)


@contextmanager
def opened_or_new(path: Path) -> Iterator[Project]:
    """The project at a path, made if need be. One made in vain is removed by its last holder."""
    with _making:
        is_new = not path.exists() or _holders_of_new[path] > 0
        if not path.exists():
            Project.create(path)
        _holders_of_new[path] += is_new
    try:
        yield Project(path)
    finally:
        with _making:
            _holders_of_new[path] -= is_new
            if is_new and not _holders_of_new[path] and not Project(path).history():
                path.unlink()
