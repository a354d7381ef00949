import io
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tdcore.cli import main
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.dates import Years
from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.io.tables import read_table
from tdcore.corpus.sources import open_corpus
from tdcore.errors import InputError
from tdcore.project import corrections, pictures
from tdcore.project import letters as project_letters
from tdcore.project.differences import apply_differences, summarise, table_differences
from tdcore.project.documents import edit_document, list_documents
from tdcore.project.export import export_folder, exported_files, write_zip
from tdcore.project.file import Project
from tdcore.project.importing import add_corpus
from tdcore.project.letters import delete_letters
from tdcore.project.schema import VERSION
from tests.support.projects import state

TABLE = """file,letter,document,hand,date,page,x,confidence,status,untouched
a/1.png,a,0012,,s. xii,1r,10,0.123456789,accepted,whole/1.png
A/1.png,A,0012,,s. xii,,,,,
aux/x?.png,=1+1,12.10,Hugo,AH 600,,,,doubtful,
b.png,ꝛ,12.10,Hugo,AH 600,,,,,
"""


@pytest.fixture
def source(zip_of, crop):
    images = {"a/1.png": 1, "A/1.png": 2, "aux/x?.png": 3, "whole/1.png": 5}
    return zip_of(images | {"b.png": crop(4, ink=230, ground=20), "letters.csv": TABLE})


@pytest.fixture
def project(tmp_path, source):
    project = Project.create(tmp_path / "Mes lettres #1 é%20.tdproject")
    add_corpus(project, read_corpus(source))
    return project


def zipped(project):
    write_zip(exported_files(project), file := io.BytesIO())
    return file.getvalue()


def test_a_project_holds_the_corpus_and_its_original_files(project, source, crop):
    expected, corpus = open_corpus(source), open_corpus(project.path)
    source_file = project.letters().iloc[0]
    assert corpus.digest == expected.digest
    assert np.array_equal(corpus.crop(2), expected.crop(2))
    assert project.content(source_file["crop"]) == crop(1)
    assert project.content(source_file["untouched"]) == crop(5)
    assert len(project.corpus(everything=True)) == 4
    assert [path.name for path in project.path.parent.iterdir()] == [project.path.name]


def test_every_change_can_be_undone_and_redone(project):
    def replace_and_delete():
        with project.change("Any tables") as db:
            db.execute("INSERT OR REPLACE INTO settings VALUES ('one form: a', ?)", (b"\0\1",))
            db.execute("UPDATE letters SET id = 99 WHERE file = 'A/1.png'")
            delete_letters(db, ["a/1.png"])

    states, revisions = [state(project)], {project.revision}
    for change in (
        lambda: corrections.relabel(project, {"a/1.png": "ſ", "b.png": "r"}),
        lambda: corrections.exclude(project, ["A/1.png"]),
        lambda: corrections.accept(project, ["aux/x?.png"]),
        lambda: corrections.invert(project, ["b.png"]),
        lambda: corrections.assign(project, ["b.png"], document="0012"),
        lambda: edit_document(project, "0012", hand="Otto", date="1150-75"),
        lambda: corrections.refuse_split(project, "a"),
        lambda: project.store_model("m", b"model", project.corpus()),
        replace_and_delete,
    ):
        change()
        assert state(project) != states[-1]
        states.append(state(project))
        revisions.add(project.revision)
    assert len(revisions) == len(states)
    for _ in range(2):
        for expected in states[-2::-1]:
            Project(project.path).undo()
            assert state(project) == expected
        for expected in states[1:]:
            project.redo()
            assert state(project) == expected
    assert project.redo() is None


def test_a_new_change_ends_redo_but_an_empty_one_does_not(project):
    corrections.exclude(project, ["b.png"])
    project.undo()
    corrections.exclude(project, ["absent.png"])
    assert [change.undone for change in project.history()] == [False, True]
    corrections.exclude(project, ["a/1.png"])
    assert project.redo() is None


def test_undo_does_not_take_back_another_tabs_change(project):
    seen = project.history()[-1].id
    corrections.exclude(Project(project.path), ["b.png"])
    with pytest.raises(InputError, match="another tab"):
        project.undo(seen)


def test_a_date_keeps_its_text_when_its_years_are_corrected(project):
    edit_document(project, "12.10", date="AH 600", years=Years(1203, 1204))
    corrections.assign(project, ["a/1.png"], document="12.10")
    row = project.corpus().table.iloc[0]
    assert tuple(row[["date", "date_from", "date_to", "hand"]]) == ("AH 600", 1203, 1204, "Hugo")
    with pytest.raises(InputError, match="after the last"):
        edit_document(project, "12.10", date="", years=Years(1300, 1200))


def test_adding_again_duplicates_nothing_and_keeps_corrections(project, source, zip_of, crop):
    corrections.relabel(project, {"a/1.png": "d"})
    before = state(project), project.revision
    assert add_corpus(project, read_corpus(source)).present == 4
    assert (state(project), project.revision) == before

    table = "file,letter,script\nresaved.tif,a,Uncial\nb.png,z,\n"
    more = zip_of({"resaved.tif": crop(1, "TIFF"), "b.png": 77, "letters.csv": table})
    added = add_corpus(project, read_corpus(more))
    assert (added.new, added.present, added.completed) == (1, 1, 1)
    letters = project.letters().set_index("file")
    assert tuple(letters.loc["a/1.png", ["letter", "script"]]) == ("d", "Uncial")
    assert letters.loc[["b.png", "b (2).png"], "letter"].tolist() == ["ꝛ", "z"]


def test_a_data_set_is_copied_with_its_credit(tmp_path):
    project, teaching = Project.create(tmp_path / "copy.tdproject"), load_dataset("teaching")
    for corpus in (teaching.take(range(20)), load_dataset("digits").take(range(10))) * 2:
        add_corpus(project, corpus)
    copy = project.corpus()
    assert len(copy) == 30
    assert np.array_equal(copy.images[:20], teaching.images[:20])
    assert copy.simulated
    assert copy.credit.count(teaching.credit) == copy.credit.count("Alpaydin") == 1
    assert read_corpus({"copy.zip": zipped(project)}).credit == copy.credit


def test_an_export_imports_as_the_same_corpus_on_any_file_system(project, tmp_path):
    edit_document(project, "12.10", date="AH 600", years=Years(1203, 1204))
    corrections.exclude(project, ["A/1.png"])
    (tmp_path / "out.zip").write_bytes(zipped(project))
    shutil.unpack_archive(tmp_path / "out.zip", tmp_path / "out")
    paths = [str(path.relative_to(tmp_path / "out")) for path in (tmp_path / "out").rglob("*")]
    assert len({path.lower() for path in paths}) == len(paths)
    assert not any("?" in path or path == "aux" for path in paths)
    for number, exported in enumerate((tmp_path / "out", {"out.zip": zipped(project)})):
        corpus, again = read_corpus(exported), Project.create(tmp_path / f"{number}.tdproject")
        assert corpus.skipped == ()
        add_corpus(again, corpus)
        tables = (each.letters().drop(columns="file") for each in (again, project))
        pd.testing.assert_frame_equal(*tables)
        assert np.array_equal(again.corpus().images, project.corpus().images)


def test_the_export_command_writes_a_corpus_and_overwrites_nothing(project, tmp_path, capsys):
    command = ["export", str(project.path), "-o", str(tmp_path / "new" / "out")]
    assert main(command) == 0
    corpus = open_corpus(tmp_path / "new" / "out")
    assert np.array_equal(corpus.images, project.corpus().images)
    assert not list((tmp_path / "new" / "out").glob(".*"))
    assert main(command) == 1
    assert "not an empty folder" in capsys.readouterr().err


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


def test_a_model_says_when_its_letters_have_changed(project):
    project.store_model("first", b"weights", project.corpus())
    (model,) = project.models()
    edit_document(project, "0012", date="1200")
    assert not model.is_stale(project.corpus(everything=True))
    corrections.relabel(project, {"a/1.png": "o"})
    assert model.is_stale(project.corpus())
    project.undo()
    assert not model.is_stale(project.corpus())
    assert project.model_bytes("first") == b"weights"


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(statement)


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


def test_stale_or_damaged_forms_are_made_again(project, monkeypatch):
    expected = project.corpus().images
    for harm in (
        "ink_version = -1",
        "form = zeroblob(99)",
        "form = substr(form, 1, length(form) - 2)",
    ):
        run_sql(project.path, f"UPDATE pictures SET {harm}")
        assert np.array_equal(project.corpus().images, expected)
    monkeypatch.setattr(pictures, "normalise_crop", None)
    assert np.array_equal(project.corpus().images, expected)


def test_reading_on_from_an_earlier_reading_equals_reading_afresh(project, crop):
    changes = [
        lambda: corrections.relabel(project, {"b.png": "r"}),
        lambda: corrections.exclude(project, ["A/1.png"]),
        lambda: corrections.refuse_split(project, "r"),
        lambda: [corrections.relabel(project, {name: "s"}) for name in ("b.png", "A/1.png")],
        lambda: (project.undo(), corrections.accept(project, ["b.png"])),
        lambda: add_corpus(project, read_corpus({"new.png": crop(77)})),
        project.undo,
        project.redo,
        lambda: remove("new.png"),
        lambda: remove("b.png"),
    ]

    def remove(file):
        with project.change("Delete") as db:
            delete_letters(db, [file])

    corpus = project.corpus(True)
    for change in changes:
        change()
        corpus, afresh = project.corpus(True, earlier=corpus), project.corpus(True)
        assert corpus.table.equals(afresh.table)
        assert corpus.digest == afresh.digest


def test_an_earlier_reading_lends_its_images_only_while_they_hold(project):
    earlier = project.corpus()
    corrections.relabel(project, {"b.png": "r"})
    assert project.corpus(earlier=earlier).images is earlier.images
    for change in (lambda: None, lambda: corrections.invert(project, ["b.png"])):
        change()
        assert project.corpus(earlier=earlier).digest == project.corpus().digest


def test_a_corrected_spreadsheet_shows_its_differences_to_apply_or_not(project):
    files = dict(exported_files(project))
    table = files["letters.csv"].replace(b"s. xii", b"c. 1300").replace("ꝛ".encode(), b"r")
    before = state(project)
    added = add_corpus(project, read_corpus(files | {"letters.csv": table}))
    assert (added.new, added.present, state(project)) == (0, 4, before)
    expected = [["0012", "date", "s. xii", "c. 1300", 2], ["12.10", "letter", "ꝛ", "r", 1]]
    for found in (added.differences, table_differences(project, read_table(table))):
        assert summarise(found).drop(columns="first").to_numpy().tolist() == expected
    apply_differences(project, added.differences)
    assert project.letters()["letter"].tolist() == ["a", "A", "=1+1", "r"]
    assert list_documents(project).loc[0, ["date_from", "other_dates"]].tolist() == [1290, ""]
    assert table_differences(project, read_table(table)).empty
    project.undo()
    assert state(project) == before


def test_a_table_moves_letters_and_names_the_hand_of_a_few(project):
    table = read_table(b"file;shelfmark;scribe;year\na/1.png;;Otto;\nb.png;MS 9;;1400\n")
    apply_differences(project, table_differences(project, table))
    assert project.letters()[["document", "hand", "date"]].to_numpy().tolist() == [
        ["0012", "Otto", "s. xii"],
        ["0012", "", "s. xii"],
        ["12.10", "Hugo", "AH 600"],
        ["MS 9", "Hugo", "1400"],
    ]


def test_new_crops_of_a_dated_document_take_its_one_date(project, zip_of):
    edit_document(project, "0012", date="1180")
    more = zip_of({"n.png": 9, "letters.csv": "file,letter,document,date\nn.png,n,0012,s. xii"})
    added = add_corpus(project, read_corpus(more))
    assert set(project.letters(documents=["0012"])["date"]) == {"1180"}
    assert added.differences[["was", "now"]].to_numpy().tolist() == [["1180", "s. xii"]]


def test_letters_with_no_document_share_no_date(project, zip_of):
    table = "file,letter,date\n1.png,a,1100\n2.png,a,\n3.png,a,1100"
    add_corpus(
        project, read_corpus(zip_of({f"{n}.png": 20 + n for n in (1, 2, 3)} | {"t.csv": table}))
    )
    assert project.letters(documents=[""])["date"].tolist() == ["1100", "", "1100"]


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
