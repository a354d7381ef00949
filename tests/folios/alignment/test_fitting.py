from dataclasses import replace

import numpy as np
import pytest

from tdcore.folios.alignment.fitting import MisfitError
from tdcore.folios.cutting.page import cut_page
from tdcore.folios.harvest import harvest_page
from tdcore.folios.io.transcriptions import read_layout
from tdcore.folios.layout import Glyph, Layout, Line, rectangle
from tdcore.imaging.decode import decode_image
from tdcore.imaging.ink import normalise_crop
from tests.support.harvest_mismatches import MISMATCHES, recovered, with_other_texts
from tests.support.harvest_page import LINES, PAGE, clean_cuts, page_of

WITH_BASELINES = [replace(a, baseline=b.baseline) for a, b in zip(LINES, PAGE.lines, strict=True)]


@pytest.mark.parametrize("mismatch", MISMATCHES)
def test_a_layout_finds_its_place_on_a_changed_photograph(mismatch):
    pixels, layout, move = MISMATCHES[mismatch](PAGE.pixels, WITH_BASELINES)
    assert recovered(clean_cuts(), harvest_page(page_of(pixels, layout)).cuts, move) > 0.95


def test_a_real_page_that_was_trimmed_or_given_other_texts(data_folder):
    path = data_folder / "latin-pages/data/UBL758/UBL_Ms758_024v"
    pixels = decode_image(path.with_suffix(".jpg"), 1600)
    lines = read_layout(path.with_suffix(".xml").read_bytes()).lines_on(*pixels.shape[1::-1])[-10:]
    trimmed, layout, move = MISMATCHES["trimmed at the head and left"](pixels, lines)
    found = harvest_page(page_of(trimmed, layout)).cuts
    assert recovered(cut_page(pixels, lines)[0], found, move) > 0.95
    with pytest.raises(MisfitError):
        cut_page(pixels, with_other_texts(lines))


@pytest.mark.parametrize("turns", [1, 3])
def test_boxes_on_their_side_give_upright_crops_and_lines_that_can_be_cut_again(turns):
    pixels, layout = PAGE.pixels, Layout(tuple(LINES))
    for _ in range(turns):
        width, pixels = pixels.shape[1], np.rot90(pixels).copy()
        layout = Layout(
            tuple(each.moved(lambda x, y, w=width: (y, w - x)) for each in layout.lines)
        )
    again = cut_page(pixels, harvest_page(page_of(pixels, layout)).lines)[0]
    assert [cut.letter for cut in again] == [cut.letter for cut in clean_cuts()]
    a, b = ([normalise_crop(cut.crop).image for cut in cuts] for cuts in (again, clean_cuts()))
    assert np.corrcoef(np.ravel(a), np.ravel(b))[0, 1] > 0.85


def test_glyph_outlines_move_with_a_trimmed_page():
    lines = [
        replace(line, glyphs=tuple(map(Glyph, line.text.replace(" ", ""), outlines, strict=True)))
        for line, written in zip(LINES, PAGE.lines, strict=True)
        for outlines in [[rectangle(*letter.box) for letter in written.letters]]
    ]
    pixels, layout, _ = MISMATCHES["5% trimmed from the foot"](PAGE.pixels, lines)
    found = harvest_page(page_of(pixels, layout)).cuts
    assert [cut.box for cut in found] == [cut.box for cut in cut_page(PAGE.pixels, lines)[0]]


def test_a_picture_gives_no_letters_and_is_named():
    noise = np.random.default_rng(0).integers(0, 256, (len(PAGE.pixels) // 6, 200), np.uint8)
    picture = noise.repeat(6, axis=0).repeat(6, axis=1)
    result = harvest_page(page_of(picture, Layout(tuple(LINES))))
    assert not result.cuts
    assert [(each.file, "does not fit" in each.reason) for each in result.skipped] == [
        ("A/f1r.png", True)
    ]


def test_a_line_with_the_wrong_text_is_named_and_none_of_it_is_accepted():
    lines = [*LINES[:5], replace(LINES[5], text=LINES[8].text[::-1]), *LINES[6:]]
    found, skipped = cut_page(PAGE.pixels, lines)
    assert all(cut.doubtful for cut in found if cut.line == 6)
    assert np.mean([cut.doubtful for cut in found if cut.line != 6]) < 0.05
    assert [each.file for each in skipped] == ["line 6"]


def test_a_single_line_is_judged_too():
    own, other = (Line(text, LINES[0].polygon) for text in (LINES[0].text, LINES[3].text))
    assert np.mean([cut.doubtful for cut in cut_page(PAGE.pixels, [own])[0]]) < 0.1
    assert all(cut.doubtful for cut in cut_page(PAGE.pixels, [other])[0])
