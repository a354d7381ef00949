"""Every format that was released opens whole. The samples hold simulated pages."""

import hashlib
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tdcore.errors import InputError
from tdcore.imaging.decode import decode_image
from tdcore.project.collecting import add_pages, cut_again
from tdcore.project.documents import edit_document, list_documents
from tdcore.project.export import exported_files
from tdcore.project.file import Project
from tdcore.project.stored_pages import list_pages, load_page
from tests.support.projects import state

SAMPLES = Path(__file__).parent / "samples"
TITLE = "Psalter/1r.png"


def unpacked(name, folder):
    shutil.unpack_archive(SAMPLES / f"{name}.zip", folder)
    return next(folder.glob("*.tdproject"))


def test_version_1(tmp_path, files):
    project = Project(shutil.copy(SAMPLES / "version-1.tdproject", tmp_path))
    corpus = project.corpus(everything=True)
    assert corpus.labels.tolist() == ["ſ", "A", "=1+1", "ꝛ"]
    assert corpus.table["date_to"][0] == 1200
    assert corpus.crop(3)[0, 0] == 235
    assert project.model_bytes("first") == b"weights"
    assert [project.undo().words for _ in range(2)] == [
        "Relabel 1 letter as ſ",
        "Store the model “first”",
    ]
    assert project.corpus().labels[0] == "a"
    assert add_pages(project, files).letters == len(project.letters()) - 4 > 200


def test_version_2(tmp_path):
    project = Project(unpacked("version-2", tmp_path))
    page = load_page(project, TITLE)
    photograph = decode_image(project.content(page.photograph))
    assert photograph.shape == (page.height, page.width, 3)
    assert [line.text for line in page.lines] == page.text.splitlines()
    letters = project.letters(TITLE)
    assert letters["letter"].iat[0] == "ꝯ"
    assert len(letters) == len("".join(page.text.split())) - 1
    project.undo()
    assert len(project.letters(TITLE)) == len(letters) + 1
    x, y, width, height = project.letters(TITLE).iloc[-1][["x", "y", "width", "height"]].astype(int)
    *_, (_, untouched) = exported_files(project)
    assert np.array_equal(decode_image(untouched), photograph[y : y + height, x : x + width])
    assert project.corpus(True).crop(-1).shape == (height, width, 3)


def test_version_2_is_at_each_step_of_its_history_as_it_was(tmp_path):
    project = Project(unpacked("version-2-history", tmp_path))
    seen = json.loads((tmp_path / "states.json").read_bytes())  # as version 0.1.0 showed them
    last = len(seen["states"]) - 1
    assert not project.models()[0].is_stale(project.corpus())
    at, visited = last - 2, {}
    for step in [1] * 2 + [-1] * last + [1] * last:
        (project.redo if step > 0 else project.undo)()
        at += step
        assert {
            "letters": json.loads(project.letters()[seen["columns"]].to_json(orient="values")),
            "pages": {
                title: len(load_page(project, title).lines) for title in list_pages(project).index
            },
            "models": len(project.models()),
        } == seen["states"][at]
        assert visited.setdefault(at, state(project)) == state(project)


def test_version_2_keeps_each_date_and_every_correction(tmp_path):
    project = Project(unpacked("version-2-history", tmp_path))
    documents = list_documents(project).set_index("document")
    assert documents.loc["A", ["date", "other_dates"]].tolist() == ["s. xii", "1250"]
    assert documents.loc["B", ["date", "date_from", "other_dates"]].tolist() == [
        "AH 600",
        1203,
        "1400",
    ]
    edit_document(project, "A", date="1200")
    assert set(project.letters(documents=["A"])["date"]) == {"1200"}
    assert list_documents(project)["other_dates"][0] == ""

    def letters():
        rows = project.letters("A/1r.jpg")[["letter", "document", "hand", "negative"]]
        return sorted(rows.to_numpy().tolist())

    before = letters()
    assert cut_again(project, load_page(project, "A/1r.jpg")).letters > 10
    assert letters() == before


def test_an_old_project_that_cannot_be_written_or_upgraded_is_left_as_it_is(tmp_path, monkeypatch):
    path = unpacked("version-2", tmp_path)
    before = path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda where, _: tmp_path not in (where, Path(where).parent))
        assert Project(path).corpus(True).labels[0] == "ꝯ"
    assert path.read_bytes() == before
    with closing(sqlite3.connect(path)) as db:
        db.executescript("UPDATE changed_rows SET before = '[' WHERE before IS NOT NULL")
    before = path.read_bytes()
    with pytest.raises(InputError, match="damaged"):
        Project(path)
    assert path.read_bytes() == before


def test_version_3(tmp_path):
    project = Project(unpacked("version-3", tmp_path))
    corpus = project.corpus(True)
    crops = (decode_image(corpus.read_crop.original(file)) for file in corpus.table["file"])
    assert (
        hashlib.sha256(b"".join(map(np.ndarray.tobytes, crops))).hexdigest()[:16]
        == "96ee343ea9488eed"
    )
    assert (corpus.labels[0], corpus.fingerprints[0]) == ("ꝯ", "ff971def3f3a266288b4")
    assert corpus.crop(0).mean() == pytest.approx(181.8, abs=0.5)
    described = corpus.table[["line", "hand", "date_to", "rights"]].drop_duplicates()
    assert described.to_numpy().tolist() == [[1, "Anna", 1200, "CC0"], [2, "Otto", 1200, "CC0"]]
    assert load_page(project, TITLE).source.region == (0, 0, 10, 20)
    project.undo()
    assert project.letter_count() == len(corpus) + 1
