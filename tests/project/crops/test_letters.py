import io
import shutil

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
from tdcore.project.differences import apply_differences, summarise, table_differences
from tdcore.project.documents import edit_document, list_documents
from tdcore.project.export import exported_files, write_zip
from tdcore.project.file import Project
from tdcore.project.importing import add_corpus
from tdcore.project.letters import delete_letters
from tests.support.projects import run_sql, state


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
