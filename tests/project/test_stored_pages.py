from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.io.tables import read_table
from tdcore.corpus.letters import ink_levels
from tdcore.corpus.sources import accepted, open_corpus
from tdcore.corpus.teaching.pages import alto_bytes
from tdcore.errors import InputError
from tdcore.folios.claims import overlaps
from tdcore.folios.cutting.crops import masked, piece
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.io.transcriptions import read_layout
from tdcore.folios.layout import Box, Cut, Layout, Page, Source
from tdcore.folios.lines.pairing import Pair
from tdcore.imaging.decode import decode_image, encode_png
from tdcore.project import arrivals, corrections, editing
from tdcore.project import letters as project_letters
from tdcore.project.collecting import add_pages, cut_again, replace_cuts
from tdcore.project.documents import edit_document, list_documents
from tdcore.project.export import exported_files
from tdcore.project.file import Project
from tdcore.project.importing import add_corpus
from tdcore.project.letters import update_letters
from tdcore.project.models import trainable
from tdcore.project.stored_pages import list_pages, load_page, project_pages, remove_page
from tdcore.project.transcribing import pairing_of, set_text
from tests.support.projects import state

TITLE = "Psalter/1r.png"
BOX = list(Box._fields)


def box_of(row):
    return Box(*row[BOX].astype(int))


def test_a_page_keeps_its_photograph_and_its_letters_their_places(project, files, written):
    page, letters = load_page(project, TITLE), project.letters(TITLE)
    assert project.content(page.photograph) == files["books/Psalter/1r.png"]
    assert page.text.splitlines() == [line.text for line in written.lines]
    assert "".join(letters["letter"]) == "".join(page.text.split())
    assert set(zip(letters["hand"], letters["date_from"], strict=True)) == {("Anna", 1101)}


def test_cuts_are_stored_small_and_exported_whole(project, cuts):
    exported = dict(exported_files(project))
    table = read_table(exported["letters.csv"]).frame
    for cut, row in zip(cuts, table.itertuples(), strict=True):
        for name, pixels in ((row.file, cut.crop), (row.untouched, cut.untouched)):
            assert exported[name].startswith(b"\x89PNG")
            np.testing.assert_array_equal(decode_image(exported[name]), pixels)
    corpus = project.corpus(True)
    np.testing.assert_array_equal(
        ink_levels(read_corpus(exported).images), ink_levels(corpus.images)
    )
    assert np.abs(corpus.crop(0).astype(int) - cuts[0].crop).mean() < 6
    with project.reading() as db:
        assert db.execute("SELECT count(*) FROM contents").fetchone() == (1,)


def test_a_doubtful_cut_stays_out_of_the_models_until_accepted(project, written):
    crop = written.pixels[100:160, 120:160]
    cut = Cut("a", Box(120, 100, 40, 60), 0.9, 1, 1, crop, crop)
    replace_cuts(
        project, {TITLE: [cut, replace(cut, letter="b", confidence=0.2, position=2)]}, "Cut"
    )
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
    relabelled, moved, deleted, confirmed, excluded, other = (
        first.iloc[i] for i in range(5, 35, 5)
    )
    editing.confirm_letter(project, relabelled["file"], "ꝯ")
    shifted = box_of(moved)._replace(x=box_of(moved).x + 4)
    editing.save_box(project, TITLE, written.pixels, moved["file"], shifted)
    editing.delete_box(project, deleted["file"])
    editing.confirm_letter(project, confirmed["file"])
    edit_document(project, "Psalter", date="1180")
    with project.change("Elsewhere") as db:
        update_letters(db, [excluded["file"]], status="excluded")
        update_letters(db, [other["file"]], hand="A corrector")

    def letters():
        return project.letters().drop(columns="picture").set_index("file").sort_index()

    corrected = letters()
    assert len(corrected) == len(first) - 1

    before = state(project)
    assert (add_pages(project, files).present, state(project)) == (1, before)
    xml = files["books/Psalter/1r.xml"].replace(b"1r.png", b"1r.tif")  # a new file, to be cut again
    for again in (
        lambda: add_pages(project, files | {"books/Psalter/1r.xml": xml}),
        lambda: cut_again(project, load_page(project, TITLE)),
    ):
        assert again().letters == len(first) - 5
        pd.testing.assert_frame_equal(letters(), corrected)


def test_a_text_is_cut_where_it_pairs_and_mended_lines_stay(empty, files, written):
    texts = [line.text for line in written.lines]
    upload = {"1r.png": files["books/Psalter/1r.png"], "1r.txt": "\n".join([*texts, "26"]).encode()}
    collected = add_pages(empty, upload, document="Psalter")
    assert collected.letters == len("".join(texts).replace(" ", ""))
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
    with empty.change("Forget what was read") as db:
        db.execute("DELETE FROM letters")
    edit_document(empty, "Psalter", hand="Anna")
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
    upload = {"1r.png": encode_png(written.pixels[:60]), "2r.jpg": b"\xff\xd8broken"}
    collected = add_pages(project, upload, document="Psalter")
    assert [each.file for each in collected.skipped] == [f"{TITLE} (2)", "Psalter/2r.jpg"]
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


def test_an_inversion_outlives_a_new_cutting(project):
    file, before = project.letters()["file"].iat[3], project.corpus(True)
    corrections.invert(project, [file])
    inverted = project.corpus(True)
    np.testing.assert_array_equal(inverted.crop(3), 255 - before.crop(3))
    assert not np.array_equal(inverted.images[3], before.images[3])
    cut_again(project, load_page(project, TITLE))
    after = project.corpus(True)
    assert after.table.query("negative")["file"].tolist() == [file]
    assert sorted(after.fingerprints) == sorted(inverted.fingerprints)


def test_a_reading_serves_training_but_never_displaces_a_typed_text(project, empty, files, cuts):
    read = [replace(cut, letter="r", labelled_by="model") for cut in cuts]
    typed = project.letters()
    assert replace_cuts(project, {TITLE: read}, "Read") == 0
    pd.testing.assert_frame_equal(project.letters(), typed)

    add_pages(empty, {"Psalter/1r.png": files["books/Psalter/1r.png"]}, document="Psalter")
    replace_cuts(empty, {TITLE: read}, "Read")
    assert trainable(empty.corpus()).sum() == (typed["status"] == "accepted").sum()
    editing.confirm_letter(empty, empty.letters()["file"].iat[0], "ꝯ")
    add_pages(empty, files)
    assert empty.letters()["letter"].tolist() == ["ꝯ", *typed["letter"][1:]]
    assert set(empty.letters()["labelled_by"]) == {""}


def test_the_main_text_is_the_default_and_other_layers_can_be_chosen(project, cuts):
    glossed = [replace(c, layer="gloss" if c.line == 2 else "main", confidence=1) for c in cuts]
    replace_cuts(project, {TITLE: glossed}, "Cut")
    exported = read_corpus(dict(exported_files(project)))
    for main, gloss in (
        (project.corpus(), project.corpus(layers=["gloss"])),
        (open_corpus(project.path), open_corpus(project.path, layers=["gloss"])),
        (accepted(exported), accepted(exported, ["gloss"])),
    ):
        assert set(gloss.table["line"]) == {2}
        assert set(main.table["line"]) == {1, *range(3, 9)}


def test_a_turned_negative_is_cut_again_exactly(empty, written):
    pixels = np.ascontiguousarray(np.rot90(255 - written.pixels[:300], -1))
    box, mask = Box(150, 120, 50, 40), np.tile(np.uint8([0, 2, 4, 4, 4]), (50, 8))
    untouched = np.ascontiguousarray(np.rot90(piece(pixels, box)))
    crop = masked(untouched, mask, True)
    cut = Cut("a", box, 1, 1, 1, crop, untouched, turns=1, mask=mask, negative=True)
    add_pages(empty, {"1r.png": encode_png(pixels)}, document="Psalter")
    replace_cuts(empty, {TITLE: [cut]}, "Cut")
    *_, (_, faded), (_, whole) = exported_files(empty)
    np.testing.assert_array_equal(decode_image(faded), crop)
    np.testing.assert_array_equal(decode_image(whole), untouched)


def library_pages(written, fetched):
    def fetch(number):
        fetched.append(number)
        return encode_png(written.pixels[: 260 + number])

    layout = Layout(read_layout(alto_bytes(written, "")).lines[:2])
    source = partial(Source, "https://library.example/m", rights="CC BY", credit="A library")
    return [
        Page(
            f"{n}r.png",
            "Hours",
            partial(fetch, n),
            lambda: layout,
            source=source(f"f. {n}r", canvas=f"c{n}"),
        )
        for n in (10, 2, 1)
    ]


def test_adding_saves_page_by_page_and_resumes_without_fetching_again(empty, written):
    pages, seen = library_pages(written, fetched := []), []

    def cancel(fraction, words):
        seen.append(len(list_pages(Project(empty.path))))  # a reader is not locked out
        if seen[-1] == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        add_pages(empty, pages, cancel)
    assert seen == [0, 1, 2]
    assert [change.words for change in empty.history()] == ["Add pages"]
    fetched.clear()
    assert add_pages(empty, pages).present == 2
    assert fetched == [1]

    given = project_pages(empty)
    assert [(page.name, page.source) for page in given] == [(p.name, p.source) for p in pages[::-1]]
    assert given[0].read_image() == pages[2].read_image()
    assert [line.text for line in given[0].read_layout().lines] == [
        w.text for w in written.lines[:2]
    ]
    row = empty.corpus(pages=[given[1].title]).table[
        ["page", "folio", "rights", "credit", "source"]
    ]
    assert row.drop_duplicates().to_numpy().tolist() == [
        ["2r.png", "f. 2r", "CC BY", "A library", "https://library.example/m"]
    ]
    empty.undo(), empty.undo()
    assert (empty.letter_count(), len(list_pages(empty))) == (0, 0)


@pytest.mark.parametrize(
    ("module", "limit"),
    [(arrivals, "MAX_PROJECT_PAGES"), (project_letters, "MAX_PROJECT_LETTERS")],
)
def test_limits_are_checked_before_the_work(empty, written, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match="holds at most 2"):
        add_pages(empty, library_pages(written, fetched := []))
    assert fetched == []


def test_only_the_documents_asked_for_are_read_and_a_large_one_is_sampled(project, written):
    add_pages(project, library_pages(written, []))
    whole = project.corpus(True)
    for name in ("Hours", "Psalter"):
        expected = whole.take(whole.column("document") == name)
        assert project.corpus(True, documents=[name]).digest == expected.digest
    sample = project.corpus(True, most=100)
    assert 70 < len(sample) <= 102
    assert set(sample.table["page"]) == set(whole.table["page"])
    assert "taken evenly" in sample.notes[0]
    with pytest.raises(InputError, match="no letters of a document “Missal”"):
        open_corpus(project.path, documents=["Missal"])


def test_an_export_brought_back_adds_nothing(project):
    before = state(project)
    added = add_corpus(project, read_corpus(dict(exported_files(project))))
    assert (added.new, len(added.differences), state(project)) == (0, 0, before)


def test_a_real_page_takes_under_1500_bytes_a_letter(empty, data_folder):
    size = empty.path.stat().st_size
    page = discover_pages(data_folder / "codex").pages[3]
    letters = add_pages(empty, [page]).letters
    assert letters > 1000
    assert empty.path.stat().st_size - size - len(page.read_image()) < 1500 * letters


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
