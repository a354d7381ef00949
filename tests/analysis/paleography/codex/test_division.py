"""The simulated codex: divided, corrected and saved."""

from dataclasses import replace

import pytest

from tdcore.analysis.paleography.codex import corrections
from tdcore.analysis.paleography.codex.division import divide
from tdcore.analysis.paleography.codex.evidence import boundary_contrast, hands_alphabet
from tdcore.analysis.paleography.codex.mixed import split_hands
from tdcore.analysis.paleography.codex.stored import (
    is_saved,
    keep_shapes,
    known_hands,
    name_shape,
    project_book,
    save_division,
)
from tdcore.corpus.teaching.codex import NAME
from tdcore.errors import InputError
from tdcore.project.collecting import add_pages
from tdcore.project.file import Project
from tdcore.project.hands import HandRange, hand_ranges, set_hand_ranges


@pytest.fixture(scope="module")
def division(book):
    return divide(book)


def ends(division):
    return [" ".join(map(str, row)) for row in division.ranges().iloc[:, :5].to_numpy()]


def test_three_scribes_are_found_and_a_new_pen_is_not_a_fourth(division, truth):
    assert division.headline == "Three hands"
    assert division.hands.tolist() == truth.tolist()
    assert ends(division) == [
        "Hand 1 1r 1 2r 6",
        "Hand 2 2r 7 3r 14",
        "Hand 3 4r 1 4v 9",
        "Hand 1 4v 10 5v 14",
    ]
    assert division.page_hands[5] == -1
    assert {each.firmness for each in division.boundaries} <= {"firm", "likely"}


def test_a_count_is_kept_and_a_false_boundary_is_shown_as_doubtful(book):
    four = divide(book, count=4)
    assert (len(four.names), four.next_count) == (4, 3)
    assert divide(book, count=1).headline == "One hand"
    steps = [each.step for each in divide(book, count=6).boundaries if each.firmness == "doubtful"]
    assert min(steps) < 1
    with pytest.raises(InputError, match="too little"):
        divide(book, count=99)


def test_the_rest_follows_from_known_pages(book, truth):
    known = corrections.with_known_pages(book, {0: "Anna", 4: "Bede"})
    division = divide(book, known)
    assert division.names == ("Anna", "Bede", "Hand 1")
    assert division.hands.tolist() == truth.tolist()
    assert divide(book, known, 2).names == ("Anna", "Bede")
    with pytest.raises(InputError, match="2 hands are known"):
        divide(book, known, 1)
    with pytest.raises(InputError, match="No writing"):
        corrections.with_known_pages(book, {5: "Nobody"})


def test_each_correction_rules_and_leaves_the_rest(book, division, truth):
    named = divide(book, corrections.rename_hand(division, 1, "Bede"))
    assert named.names == ("Hand 1", "Bede", "Hand 3")
    assert named.hands.tolist() == truth.tolist()

    moved = divide(book, corrections.move_boundary(named, named.boundaries[0], 20))
    assert ends(moved) == ["Hand 1 1r 1 1v 6", "Bede 1v 7 3r 14", *ends(division)[2:]]
    assert moved.boundaries[0].firmness == "given"
    with pytest.raises(InputError, match="Merge them"):
        corrections.move_boundary(named, named.boundaries[0], 0)

    merged = divide(book, corrections.merge_hands(named, 2, 1))
    assert ends(merged) == ["Hand 1 1r 1 2r 6", "Bede 2r 7 4v 9", "Hand 1 4v 10 5v 14"]

    split = divide(book, corrections.split_stint(named, 56, "Cuthbert"))
    assert ends(split)[1:] == ["Bede 2r 7 2v 14", "Cuthbert 3r 1 3r 14", *ends(division)[2:]]


def test_a_correction_is_saved_for_other_pages_and_undone(project, book, division):
    assert not is_saved(project, division)
    named = divide(book, corrections.rename_hand(division, 1, "Bede"))
    save_division(project, named, "Name a hand")
    assert is_saved(project, named)
    assert known_hands(project, book).tolist() == named.known.tolist()
    letters = project.corpus().table
    on_2r = letters[letters["page"] == "2r.jpg"].groupby("line")["hand"].first()
    assert on_2r.tolist() == [f"{NAME}: Hand 1"] * 6 + ["Bede"] * 8
    project.undo()
    assert hand_ranges(project, NAME) == []


def test_her_range_on_a_page_without_lines_outlasts_saving(project, division):
    hers = HandRange("The painter", "3v.jpg", "3v.jpg")
    set_hand_ranges(project, NAME, [hers])
    save_division(project, division, "Save")
    assert hers in hand_ranges(project, NAME)


def test_the_evidence_comes_from_either_side(division):
    contrast = boundary_contrast(division, division.boundaries[0])
    best, pages = contrast.letters[0], contrast.corpus.table["page"]
    assert best.accuracy > 0.9
    assert set(pages[best.second.typical]) <= {"2r.jpg", "2v.jpg", "3r.jpg"}
    assert not set(pages[best.first.typical]) & {"2v.jpg", "3r.jpg"}
    assert (hands_alphabet(division).counts().loc["e"] > 30).all()


def test_a_mixed_query_is_parted(cut_codex):
    letters = cut_codex.corpus()
    mixed = letters.take(letters.table["page"].isin(["2r.jpg", "2v.jpg"]))
    first, second = split_hands(mixed)
    assert (first.label, second.label) == ("2r lines 1 to 6", "2r line 7 to 2v")
    assert mixed.table["line"][first.rows].max() == 6
    glossed = replace(mixed, table=mixed.table.assign(line=2 * mixed.table["line"]))
    assert [part.label for part in split_hands(glossed)] == [first.label, second.label]
    assert len(split_hands(letters.take(letters.table["page"] == "1r.jpg"))) == 1


def test_shapes_never_replace_transcribed_letters(project):
    with pytest.raises(InputError, match="is transcribed"):
        keep_shapes(project, NAME)


def test_the_shapes_of_bare_pages_can_be_kept_and_named(codex_folder, tmp_path):
    project = Project.create(tmp_path / "bare.tdproject")
    names = "1r.jpg", "1v.jpg", "2v.jpg", "3r.jpg"
    add_pages(project, {f"{NAME}/{name}": (codex_folder / name).read_bytes() for name in names})
    keep_shapes(project, NAME)
    name_shape(project, NAME, "shape 1", "minim")
    book = project_book(project, NAME)
    assert (book.kind, book.stored) == ("shapes", True)
    assert "minim" in book.sample.labels
    assert divide(book).page_hands.tolist() == [0, 0, 1, 1]
