"""Opening, copying and refusing a project file."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Barrier

import numpy as np
import pytest

from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.sources import open_corpus
from tdcore.errors import InputError
from tdcore.project import corrections
from tdcore.project.file import Project, opened_or_new
from tdcore.project.importing import add_corpus
from tdcore.project.schema import VERSION
from tests.support.projects import run_sql, state


def test_a_download_opens_elsewhere_and_never_replaces_a_project(project, tmp_path):
    corrections.exclude(project, ["b.png"])
    copy = Project.from_bytes(project.to_bytes(), tmp_path / "elsewhere" / "copy.tdproject")
    assert state(copy) == state(project)
    assert copy.undo().words == "Exclude 1 letter"
    project.copy_to(tmp_path / "streamed")
    assert state(Project.from_file(tmp_path / "streamed", tmp_path / "s.tdproject")) == state(
        project
    )
    for make in (Project.create, lambda path: Project.from_bytes(project.to_bytes(), path)):
        with pytest.raises(InputError, match="already a project"):
            make(copy.path)
    with pytest.raises(InputError, match="damaged"):
        Project.from_bytes(project.to_bytes()[:100_000], copy.path.with_stem("cut"))
    assert list(copy.path.parent.iterdir()) == [copy.path]


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda path: run_sql(path, f"PRAGMA user_version = {VERSION + 1}"), "newer"),
        (lambda path: run_sql(path, "PRAGMA application_id = 7"), "not a Tangent Scriptorium"),
        (lambda path: run_sql(path, "DROP TABLE models"), "damaged"),
        (
            lambda path: run_sql(
                path, "CREATE TRIGGER t AFTER UPDATE ON letters BEGIN SELECT 1; END"
            ),
            "damaged",
        ),
        (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
        (
            lambda path: path.write_bytes(path.read_bytes()[:70_000].ljust(path.stat().st_size)),
            "damaged",
        ),
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
        (lambda path: path.write_bytes(b""), "not a Tangent Scriptorium"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_untouched(project, harm, words):
    path = Path(shutil.copy(project.path, project.path.with_stem("harmed")))
    harm(path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=words):
        open_corpus(path)
    assert path.read_bytes() == before


def test_randomly_damaged_files_give_letters_or_a_message(project, tmp_path):
    sound, rng = np.frombuffer(project.to_bytes(), np.uint8), np.random.default_rng(0)
    outcomes = set()
    for number in range(120):
        data, path = sound.copy(), tmp_path / f"{number}.tdproject"
        data[rng.choice(np.flatnonzero(sound), 4)] = rng.integers(0, 256, 4)
        path.write_bytes(data.tobytes())
        try:
            corpus = open_corpus(path)
            outcomes.add(
                bool(np.isfinite(corpus.images).all() and corpus.crop(0).size and corpus.digest)
            )
            Project(path).undo()
        except InputError:
            outcomes.add("refused")
        path.unlink()
    assert outcomes == {True, "refused"}


def test_two_tabs_writing_lose_nothing(project, zip_of):
    batches = [read_corpus(zip_of({"same.png": 50, "own.png": 60 + n})) for n in range(12)]

    def tab(number):
        add_corpus(Project(project.path), batches[number])
        corrections.refuse_split(Project(project.path), str(number))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(tab, range(12)))
    assert len(project.letters()) == 4 + 1 + 12
    assert len(corrections.refused_splits(project)) == 12
    assert len(project.history()) == 1 + 24


def test_many_who_open_a_new_project_at_once_share_it(tmp_path, source):
    path, corpus, together = tmp_path / "new.tdproject", read_corpus(source), Barrier(4)

    def add(_):
        together.wait()
        with opened_or_new(path) as project:
            return add_corpus(project, corpus).new

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(add, range(4))) == len(Project(path).letters()) == 4


@pytest.mark.parametrize("used", [True, False])
def test_a_new_project_outlives_its_maker_while_another_holds_it(tmp_path, source, used):
    path = tmp_path / "new.tdproject"
    with ExitStack() as maker:
        maker.enter_context(opened_or_new(path))
        with opened_or_new(path) as project:
            maker.close()
            assert path.exists()
            if used:
                add_corpus(project, read_corpus(source))
    assert path.exists() == used
