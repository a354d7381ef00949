from dataclasses import replace

import numpy as np
import pytest

from tdcore.errors import InputError
from tdcore.folios.harvest import harvest_page
from tdcore.folios.layout import Box, Layout, text_lines
from tdcore.folios.lines import pairing
from tdcore.folios.lines.finding import find_writing
from tdcore.folios.lines.mending import draw_line, mark_column
from tdcore.folios.lines.pairing import Pair, describe_mismatch, match_lines
from tests.support.harvest_mismatches import MISMATCHES, recovered
from tests.support.harvest_page import HEIGHT, LINES, PAGE, WIDTH, clean_cuts, page_of

TEXTS = [line.text for line in LINES]
BARE = [replace(line, text="") for line in LINES]
GREEK = {ord("a") + index: 0x391 + index for index in range(17)} | {ord(" "): None}


def paired(pairs):
    return [pair for pair in pairs if None not in pair]


def test_equal_counts_pair_in_order_whatever_the_line_ends():
    assert match_lines(BARE, text_lines("\r\n\r\n".join(TEXTS))) == [(i, i) for i in range(10)]


@pytest.mark.parametrize("deleted", [0, 4, 9])
def test_lines_keep_their_texts_when_one_is_deleted_and_another_retyped(deleted):
    texts = [text.replace("e", "c", 1) if i in (3, 5) else text for i, text in enumerate(TEXTS)]
    pairs = match_lines(LINES[:deleted] + LINES[deleted + 1 :], texts)
    assert paired(pairs) == list(enumerate(j for j in range(10) if j != deleted))
    assert f"line {deleted + 1} of the text (“{TEXTS[deleted][:9]}" in describe_mismatch(
        pairs, texts
    )


def test_lines_keep_their_texts_when_they_are_found_or_drawn_again():
    lines = [replace(line, layer="gloss") for line in LINES]
    marked, _ = mark_column(PAGE.pixels, lines, [], Box(0, 0, WIDTH, HEIGHT))
    assert [line.text for line in marked] == TEXTS
    drawn = draw_line(PAGE.pixels, lines, PAGE.lines[2].baseline, replacing=2)[2]
    assert (drawn.text, drawn.layer) == (TEXTS[2], "gloss")


def test_without_the_photograph_nothing_is_guessed():
    assert not paired(match_lines(BARE, TEXTS[1:]))


@pytest.mark.parametrize("script", [{}, GREEK], ids=["Latin", "capitals without spaces"])
def test_texts_go_to_the_lines_that_they_align_with(script):
    lines, texts = [0, 1, 2, 3, 4, 5, 7, 8, 9], [1, 2, 3, 4, 5, 6, 7, 8, 9]
    typed = [TEXTS[j].translate(script) for j in texts]
    pairs = match_lines([BARE[i] for i in lines], typed, PAGE.pixels)
    assert [(lines[i], texts[j]) for i, j in paired(pairs)] == [(n, n) for n in lines[1:]]


def test_a_text_of_part_of_the_page_is_cut_and_the_rest_is_named_once():
    result = harvest_page(page_of(PAGE.pixels, text="\n".join(TEXTS[4:])))
    assert [line.text for line in result.lines] == [""] * 4 + TEXTS[4:]
    assert recovered([c for c in clean_cuts() if c.line > 4], result.cuts, np.eye(2, 3)) > 0.95
    (skipped,) = result.skipped
    assert "line 4 of the photograph has no text" in skipped.reason


def test_a_text_is_paired_with_the_lines_of_a_layout():
    result = harvest_page(page_of(PAGE.pixels, Layout((*LINES[:8], BARE[9])), "\n".join(TEXTS)))
    assert [line.text for line in result.lines] == [*TEXTS[:8], TEXTS[9]]


@pytest.mark.parametrize("can_read", [True, False])
def test_a_text_is_paired_on_a_photograph_that_lies_on_its_side(can_read, monkeypatch):
    if not can_read:  # as for another script, whose lines may be found the wrong way up
        found = find_writing(np.rot90(PAGE.pixels).copy())
        wrong = found if found.lines[0].turns == 1 else found.turned_over()
        monkeypatch.setattr(pairing, "find_writing", lambda pixels: wrong)
        monkeypatch.setattr(pairing, "read_lines", lambda pixels: wrong.lines)
    pixels, _, move = MISMATCHES["the photograph on its side"](PAGE.pixels, LINES)
    result = harvest_page(page_of(pixels, text="\n".join(TEXTS)))
    assert recovered(clean_cuts(), result.cuts, move) > 0.95


@pytest.mark.parametrize("count", [4, 5])
def test_no_letter_is_accepted_from_a_text_that_is_not_on_the_lines(count):
    text = "\n".join(TEXTS[-count:])
    result = harvest_page(page_of(PAGE.pixels, Layout(tuple(BARE[:5])), text))
    assert not result.cuts
    assert "fit" in result.skipped[0].reason
    assert len(result.lines) == 5


def test_nothing_pairs_with_nothing():
    assert match_lines([], TEXTS[:1], PAGE.pixels) == [Pair(None, 0)]
    assert match_lines(BARE[:1], [], PAGE.pixels) == [Pair(0, None)]


def test_a_whole_book_of_text_is_refused():
    with pytest.raises(InputError, match="at most 2,000 lines"):
        match_lines(BARE, ["a"] * 100_000)
