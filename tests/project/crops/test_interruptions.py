"""Kills, cancels and a full disk."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tdcore.corpus.io.reader import read_corpus
from tdcore.errors import InputError
from tdcore.project import corrections
from tdcore.project import letters as project_letters
from tdcore.project.export import export_folder, exported_files
from tdcore.project.file import Project
from tdcore.project.importing import add_corpus
from tests.support.projects import state


@pytest.mark.parametrize("stage", ["replace", "rename"])
def test_a_killed_export_is_no_corpus_and_resumes(project, tmp_path, monkeypatch, stage):
    out, move, calls = tmp_path / "out", getattr(Path, stage), []

    def dying(path, target):
        calls.append(target)
        if len(calls) == 3:
            raise KeyboardInterrupt  # nothing tidies up after it, so it is as a kill
        return move(path, target)

    monkeypatch.setattr(Path, stage, dying)
    with pytest.raises(KeyboardInterrupt):
        export_folder(project, out)
    assert (out / "letters.csv").exists() or not list(out.glob("[!.]*"))
    export_folder(project, out)
    assert len(calls) == len(set(calls)) + 1
    written = {p.relative_to(out).as_posix(): p.read_bytes() for p in out.rglob("*") if p.is_file()}
    assert written == dict(exported_files(project))


KILLED = """
import os, sys
import numpy as np
from tdcore.project.file import Project
from tdcore.project.letters import NewLetter, insert_letters

with Project(sys.argv[1]).change("Import") as db:
    db.execute("PRAGMA cache_size = 1")
    db.execute("UPDATE letters SET letter = 'lost'")
    noise = np.random.default_rng(0).integers(0, 255, (200, 40, 40), np.uint8)
    insert_letters(db, (NewLetter({"file": str(n)}, crop) for n, crop in enumerate(noise)))
    print("halfway", flush=True)
    sys.stdin.read()
"""


def test_a_kill_in_mid_import_loses_nothing(project):
    before, size = state(project), project.path.stat().st_size
    command = [sys.executable, "-c", KILLED, str(project.path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"halfway"
        process.kill()
    assert project.path.stat().st_size > size
    assert state(Project(project.path)) == before
    corrections.exclude(project, ["b.png"])
    assert len(project.corpus()) == 2


def test_a_full_disk_or_a_cancel_loses_nothing(project, zip_of, monkeypatch):
    before, many = state(project), read_corpus(zip_of({f"z/{n}.png": 100 + n for n in range(210)}))

    def cancel(fraction, words):
        if fraction > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        add_corpus(project, many, cancel)
    connected = Project._connected

    @contextmanager
    def cramped(self):
        with connected(self) as db:
            db.execute("PRAGMA max_page_count = 1")  # SQLite then fails as it does on a full disk.
            yield db

    with monkeypatch.context() as patch:
        patch.setattr(Project, "_connected", cramped)
        with pytest.raises(InputError, match="disk is full"):
            add_corpus(project, many)
    with monkeypatch.context() as patch:
        patch.setattr(project_letters, "MAX_PROJECT_LETTERS", 100)
        with pytest.raises(InputError, match="at most 100"):
            add_corpus(project, many)
    assert state(project) == before
    assert add_corpus(project, many).new == 210
