"""Whose work this is and where it is kept: the user's own folder, or a classroom visitor's.

The server imports this before it can answer, so the corpus modules are imported only on use.
"""

import hashlib
import os
import re
import shutil
import time
import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from tdcore.errors import InputError
from tdcore.launch import CLASSROOM_MINUTES
from tdcore.limits import MAX_UPLOAD_BYTES, MAX_VISITORS, MAX_WORKSPACE_BYTES
from tdcore.paths import cache_folder, projects_folder
lazy from tdcore.corpus.datasets import DATASETS
lazy from tdcore.project.file import SUFFIX

COOKIE = "scriptorium_visitor"

_LOCAL = "local"
_MAX_NAME_BYTES = 160
_NO_FILE_NAME = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|^\.|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)
# This file's time of modification is the workspace's deadline, so a restart loses nothing.
_DEADLINE = ".expires"
_uploaded: Counter[str] = Counter()


@dataclass(frozen=True)
class Workspace:
    """One person's projects."""

    id: str
    folder: Path
    classroom: bool = False

    def projects(self) -> list[str]:
        """The names of the projects, in alphabetical order."""
        files = self.folder.glob(f"[!.]*{SUFFIX}")
        return sorted((unicodedata.normalize("NFC", file.stem) for file in files), key=str.casefold)

    def project_path(self, name: str) -> Path:
        """The file of the project with this name, which need not exist yet."""
        name = unicodedata.normalize("NFC", name.strip())
        if not name:
            raise InputError("Give the project a name.")
        if _NO_FILE_NAME.search(name) or len(name.encode()) > _MAX_NAME_BYTES:
            raise InputError(
                f"“{name}” cannot name a project. Choose a short name that could be a file's: "
                'none of < > : " / \\ | ? * and no full stop first.'
            )
        if name in DATASETS:
            raise InputError(f"“{name}” is the name of a data set. Choose another.")
        return self.folder / f"{name}{SUFFIX}"

    def files(self) -> list[Path]:
        """Everything that is kept here."""
        return [
            path for path in self.folder.rglob("*") if path.is_file() and path.name != _DEADLINE
        ]

    def bytes_used(self) -> int:
        """The size of what is kept here."""
        total = 0
        for file in self.files():
            with suppress(FileNotFoundError):  # a journal comes and goes
                total += file.stat().st_size
        return total

    def check_room(self, more: int = 0) -> None:
        """Refuse to go on if a visitor's workspace is full."""
        if self.classroom and self.bytes_used() + more > MAX_WORKSPACE_BYTES:
            raise InputError(
                f"A classroom workspace holds {MAX_WORKSPACE_BYTES // 1024**2} MB, and this would "
                "pass that. Use fewer or smaller images, or run the app on your own computer."
            )

    def admit_upload(self, size: int) -> None:
        """Count an upload against the visitor's allowance, or refuse it."""
        if not self.seconds_left():
            raise InputError("This workspace has expired. Reload the page for a new one.")
        if size > self.upload_bytes_left():
            raise InputError(f"A visitor may upload {MAX_UPLOAD_BYTES // 1024**2} MB in all.")
        self.check_room(size)
        _uploaded[self.id] += size

    def upload_bytes_left(self) -> int:
        """What remains of the visitor's allowance."""
        return MAX_UPLOAD_BYTES - _uploaded[self.id]

    def seconds_left(self) -> float:
        """How long until a visitor's workspace is deleted, if it is not used."""
        try:
            return max(0.0, (self.folder / _DEADLINE).stat().st_mtime - time.time())
        except FileNotFoundError:
            return 0.0

    def renew(self) -> None:
        """Make a visitor's workspace, or put off its expiry."""
        if not self.folder.exists():
            if len(_visitors()) >= MAX_VISITORS:
                raise InputError(f"The classroom is full: it has {MAX_VISITORS} visitors.")
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        deadline = time.time() + lifetime()
        (self.folder / _DEADLINE).touch()
        os.utime(self.folder / _DEADLINE, (deadline, deadline))


def lifetime() -> float:
    """The seconds for which an unused classroom workspace lasts; 0 outside a classroom."""
    return 60 * float(os.environ.get(CLASSROOM_MINUTES) or 0)


def is_classroom() -> bool:
    """Whether the app was started with --classroom. If so, fetch no address for a visitor."""
    return lifetime() > 0


def seconds_between_checks() -> float:
    """How often to look whether a workspace is about to expire, or has."""
    return min(30.0, lifetime() / 10 or 30.0)


def current() -> Workspace:
    """The workspace of whoever is looking at the page. Call it from a page, not from a job."""
    if not is_classroom():
        return Workspace(_LOCAL, projects_folder())
    workspace = of_visitor(st.context.cookies)
    workspace.renew()
    return workspace


def of_visitor(cookies: Mapping[str, str]) -> Workspace:
    """The workspace that a cookie opens. Its name, a hash, does not give the cookie away."""
    if not cookies.get(COOKIE):
        raise InputError(
            "The classroom needs a cookie to keep your work apart. Allow it and reload."
        )
    name = hashlib.sha256(cookies[COOKIE].encode()).hexdigest()[:32]
    return Workspace(name, cache_folder() / "classroom" / name, classroom=True)


def identity(cookies: Mapping[str, str]) -> str:
    """The id of the workspace that a request belongs to."""
    return of_visitor(cookies).id if is_classroom() else _LOCAL


def delete_expired() -> list[str]:
    """Delete each visitor's workspace that is past its deadline, and return their ids."""
    deleted = []
    for workspace in _visitors():
        # The folder's own time spares one that is being made this instant.
        with suppress(OSError):
            if not workspace.seconds_left() and time.time() - workspace.folder.stat().st_mtime > 1:
                shutil.rmtree(workspace.folder)
                del _uploaded[workspace.id]
                deleted.append(workspace.id)
    return deleted


def _visitors() -> list[Workspace]:
    folders = (cache_folder() / "classroom").glob("*")
    return [Workspace(folder.name, folder, classroom=True) for folder in folders]
