import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.io.tables import read_table
from tdcore.corpus.sources import open_corpus
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import alto_bytes, write_page
from tdcore.errors import InputError
from tdcore.folios.claims import overlaps
from tdcore.folios.harvest import harvest
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.layout import Box, Cut
from tdcore.folios.lines.pairing import Pair
from tdcore.imaging.decode import decode_image, encode_png
from tdcore.project import editing
from tdcore.project.collecting import add_pages, cut_again, pairing_of, set_text
from tdcore.project.export import exported_files
from tdcore.project.file import Project
from tdcore.project.letters import NewLetter, insert_letters, update_letters
from tdcore.project.schema import MIGRATIONS, expected_layout
from tdcore.project.stored_cuts import store_cuts
from tdcore.project.stored_pages import (
    describe_documents,
    list_documents,
    list_pages,
    load_page,
    remove_page,
)

TITLE = "Psalter/1r.png"
BOX = list(Box._fields)


@pytest.fixture(scope="module")
def written():
    return write_page(documents()[15], lines=8)


@pytest.fixture(scope="module")
def files(written):
    return {
        "books/Psalter/1r.png": encode_png(written.pixels),
        "books/Psalter/1r.xml": alto_bytes(written, "1r.png"),
        "books/documents.csv": b"document,hand,date\nPsalter,Anna,s. xii\n",
    }


@pytest.fixture(scope="module")
def harvested(files, tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("pages") / "first.tdproject")
    add_pages(project, files)
    return project.path


@pytest.fixture
def project(harvested, tmp_path):
    return Project(shutil.copy(harvested, tmp_path / "copy.tdproject"))


@pytest.fixture
def empty(tmp_path):
    return Project.create(tmp_path / "empty.tdproject")


def box_of(row):
    return Box(*row[BOX].astype(int))


def test_a_page_keeps_its_photograph_and_its_letters_their_places(project, files, written):
    page, letters = load_page(project, TITLE), project.letters(TITLE)
    assert project.content(page.photograph) == files["books/Psalter/1r.png"]
    assert page.text.splitlines() == [line.text for line in written.lines]
    assert "".join(letters["letter"]) == "".join(page.text.split())
    assert set(zip(letters["hand"], letters["date_from"], strict=True)) == {("Anna", 1101)}


def test_cuts_are_stored_small_and_exported_whole(project, files):
    (result,) = harvest(discover_pages(files).pages)
    exported = dict(exported_files(project))
    table = read_table(exported["letters.csv"]).frame
    for cut, row in zip(result.cuts, table.itertuples(), strict=True):
        for name, pixels in ((row.file, cut.crop), (row.untouched, cut.untouched)):
            assert exported[name].startswith(b"\x89PNG")
            np.testing.assert_array_equal(decode_image(exported[name]), pixels)
    np.testing.assert_array_equal(read_corpus(exported).images, project.corpus(True).images)
    with project.reading() as db:
        (stored,) = db.execute("SELECT sum(length(data)) FROM contents").fetchone()
    assert stored - len(files["books/Psalter/1r.png"]) < 0.4 * sum(map(len, exported.values()))


def test_a_doubtful_cut_stays_out_of_the_models_until_accepted(project, written):
    crop = written.pixels[100:160, 120:160]
    cut = Cut("a", Box(120, 100, 40, 60), 0.9, 1, 1, crop, crop)
    with project.change("Cut") as db:
        store_cuts(db, TITLE, [cut, replace(cut, letter="b", confidence=0.2, position=2)])
    assert open_corpus(project.path).labels.tolist() == ["a"]
    editing.confirm_letter(project, project.letters()["file"].iat[1])
    assert open_corpus(project.path).labels.tolist() == ["a", "b"]


def test_boxes_are_drawn_moved_deleted_and_undone(project, written):
    before = project.letters()
    editing.save_box(project, TITLE, written.pixels, "mine", Box(-10, 100, 170, 60))
    editing.confirm_letter(project, "mine", "ꝛ")
    editing.save_box(project, TITLE, written.pixels, "mine", Box(130, 100, 40, 50))
    mine = project.letters().iloc[-1]
    assert (mine["letter"], mine["hand"], box_of(mine)) == ("ꝛ", "Anna", (130, 100, 40, 50))
    editing.delete_box(project, "mine")
    assert len(project.letters()) == len(before)
    project.undo(), project.undo()
    assert box_of(project.letters().iloc[-1]) == (0, 100, 160, 60)
    project.undo(), project.undo()
    pd.testing.assert_frame_equal(project.letters(), before)
    with pytest.raises(InputError, match="too small"):
        editing.save_box(project, TITLE, written.pixels, "mine", Box(9000, 0, 50, 50))


def test_harvesting_again_keeps_every_correction(project, files, written):
    first = project.letters()
    relabelled, moved, deleted, accepted, excluded, other = (first.iloc[i] for i in range(5, 35, 5))
    editing.confirm_letter(project, relabelled["file"], "ꝯ")
    shifted = box_of(moved)._replace(x=box_of(moved).x + 4)
    editing.save_box(project, TITLE, written.pixels, moved["file"], shifted)
    editing.delete_box(project, deleted["file"])
    editing.confirm_letter(project, accepted["file"])
    describe_documents(project, {"Psalter": {"date": "1180"}})
    with project.change("Elsewhere") as db:
        update_letters(db, [excluded["file"]], status="excluded")
        update_letters(db, [other["file"]], hand="A corrector")
    corrected = project.letters().set_index("file").sort_index()
    assert len(corrected) == len(first) - 1

    for again in (
        lambda: add_pages(project, files),
        lambda: cut_again(project, load_page(project, TITLE)),
    ):
        assert again().letters == len(first) - 5
        pd.testing.assert_frame_equal(project.letters().set_index("file").sort_index(), corrected)


def test_a_text_is_cut_only_when_it_pairs_with_the_lines(empty, files, written):
    texts = [line.text for line in written.lines]
    upload = {"1r.png": files["books/Psalter/1r.png"], "1r.txt": "\n".join([*texts, "26"]).encode()}
    collected = add_pages(empty, upload, document="Psalter")
    assert collected.letters == 0
    assert "line 9 of the text (“26”) was not found" in collected.skipped[0].reason
    assert pairing_of(load_page(empty, TITLE))[-1] == Pair(None, 8)

    set_text(empty, TITLE, "\n".join(texts))
    editing.delete_line(empty, TITLE, 3)
    assert len(load_page(empty, TITLE).lines) == 7
    editing.save_line(empty, TITLE, written.pixels, written.lines[3].baseline)
    cut_again(empty, load_page(empty, TITLE))
    true = [letter.box for line in written.lines for letter in line.letters]
    assert (overlaps(empty.letters()[BOX], true).diagonal() > 0.4).mean() > 0.9
    mended = load_page(empty, TITLE)
    assert not mended.fault
    add_pages(empty, upload, document="Psalter")
    assert load_page(empty, TITLE) == mended


def test_proposals_become_letters_and_refusals_are_remembered(empty, files, written):
    add_pages(empty, {"1r.png": files["books/Psalter/1r.png"]}, document="Psalter")
    describe_documents(empty, {"Psalter": {"hand": "Anna"}})
    true = [w.box for line in written.lines for w in line.letters if w.form == "e"]
    for number, box in enumerate(true[:3]):
        editing.save_box(empty, TITLE, written.pixels, f"e{number}", Box(*box))
        editing.confirm_letter(empty, f"e{number}", "e")
    places = [place for place, _ in editing.propose(empty, "e", [TITLE])]
    editing.judge_proposals(empty, "e", places[:5], places[5:8])
    assert (overlaps(empty.letters()[BOX], true).max(axis=1) > 0.5).sum() == 8
    assert set(empty.letters()["hand"]) == {"Anna"}
    later = [place.box for place, _ in editing.propose(empty, "e", [TITLE])]
    assert overlaps(later, [place.box for place in places[:8]]).max() < 0.5


def test_bad_files_are_named_and_a_namesake_replaces_nothing(project, written):
    before = project.letters()
    upload = {"1r.png": encode_png(written.pixels[:400]), "2r.jpg": b"\xff\xd8broken"}
    collected = add_pages(project, upload, document="Psalter")
    assert [each.file for each in collected.skipped] == ["Psalter/2r.jpg"]
    assert list(list_pages(project).index) == [TITLE, f"{TITLE} (2)"]
    assert list_documents(project)["hand"].tolist() == ["Anna"]
    pd.testing.assert_frame_equal(project.letters(), before)
    with pytest.raises(InputError, match=r"2r\.jpg"):
        add_pages(project, {"2r.jpg": b""})


def test_a_removed_page_comes_back_whole(project):
    page, letters = load_page(project, TITLE), project.letters()
    remove_page(project, TITLE)
    assert project.letters().empty
    project.undo()
    assert load_page(project, TITLE) == page
    pd.testing.assert_frame_equal(project.letters(), letters)


def test_a_version_1_project_migrates_whole(empty, files, written):
    with empty.change("Add") as db:
        fields = {"file": "a/1.png", "letter": "ꝛ", "date": "1150"}
        insert_letters(db, [NewLetter(fields, written.pixels[100:160, 120:160])])
    editing.confirm_letter(empty, "a/1.png", "r")

    def dump():
        with closing(sqlite3.connect(empty.path)) as db:
            return [db.execute(f"SELECT * FROM {name}").fetchall() for name in expected_layout(1)]

    with closing(sqlite3.connect(empty.path, isolation_level=None)) as db:
        for table in expected_layout(len(MIGRATIONS)).keys() - expected_layout(1):
            db.execute(f"DROP TABLE {table}")
        db.execute("PRAGMA user_version = 1")
    before = dump()
    migrated = Project(empty.path)
    assert dump() == before
    migrated.undo()
    assert migrated.corpus().labels.tolist() == ["ꝛ"]
    assert add_pages(migrated, files).letters == len(migrated.letters()) - 1 > 200


def test_a_stored_version_2_project_opens(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "samples" / "version-2.zip", tmp_path)
    project = Project(tmp_path / "version-2.tdproject")
    page = load_page(project, TITLE)
    assert decode_image(project.content(page.photograph)).shape == (page.height, page.width, 3)
    assert [line.text for line in page.lines] == page.text.splitlines()
    letters = project.letters(TITLE)
    assert letters["letter"].iat[0] == "ꝯ"
    assert len(letters) == len("".join(page.text.split())) - 1
    project.undo()
    assert len(project.letters(TITLE)) == len(letters) + 1
    x, y, width, height = box_of(project.letters(TITLE).iloc[-1])
    *_, (_, untouched) = exported_files(project)
    photograph = decode_image(project.content(page.photograph))
    assert np.array_equal(decode_image(untouched), photograph[y : y + height, x : x + width])
    assert project.corpus(True).crop(-1).shape == (height, width, 3)


def test_forgetting_the_history_frees_its_room_and_keeps_all_else(files, written, tmp_path):
    project = Project.create(tmp_path / "compact.tdproject")
    other = {
        "books/Hours/2r.png": encode_png(255 - written.pixels),
        "books/Hours/2r.xml": alto_bytes(written, "2r.png"),
    }
    add_pages(project, files | other)
    project.store_model("mine", b"a model", project.corpus())
    remove_page(project, "Hours/2r.png")
    exported, corpus = dict(exported_files(project)), project.corpus()
    size, revision = project.path.stat().st_size, project.revision
    project.compact()
    assert project.path.stat().st_size < 0.8 * size
    assert project.history() == []
    assert project.revision != revision
    assert dict(exported_files(Project(project.path))) == exported
    assert project.model_bytes("mine") == b"a model"
    remove_page(project, TITLE)
    project.undo()
    assert project.corpus().digest == corpus.digest
