import contextlib
import io
from dataclasses import astuple, replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import write_page
from tdcore.errors import InputError
from tdcore.folios.alignment.fitting import align_page
from tdcore.folios.cutting.crops import crop_box
from tdcore.folios.cutting.page import cut_page, cut_strips
from tdcore.folios.harvest import harvest
from tdcore.folios.io.transcriptions import read_layout
from tdcore.folios.layout import Box, Glyph, Layout, Line, Page, rectangle
from tdcore.imaging.decode import decode_image
from tdcore.limits import MAX_LINE_SIGNS, MAX_PAGE_SIGNS
from tests.support.harvest_page import HEIGHT, LINES, PAGE, WIDTH, assert_same_letters, clean_cuts
from tests.support.harvest_scores import (
    agreeing,
    centred_in_outlines,
    centres,
    line_boxes,
    simulated_truth,
    spelt,
)
from tests.support.harvest_trials import TRIALS


@pytest.fixture(scope="module")
def cuts():
    return clean_cuts()


@pytest.mark.parametrize(("book", "x_height"), [(0, 12), (18, 24), (33, 40), (47, 18)])
def test_simulated_words_are_spelt_from_line_boxes(book, x_height):
    page = write_page(documents()[book], lines=10, x_height=x_height)
    lines, words = simulated_truth(page)
    cuts, skipped = cut_page(page.pixels, lines)
    assert not skipped
    assert spelt(cuts, words).mean() >= 0.96
    assert np.mean([cut.doubtful for cut in cuts]) < 0.05


def test_the_kant_page_with_and_without_its_outlines(data_folder):
    pixels = decode_image(data_folder / "kant/OCR-D-IMG/INPUT_0017.tif")
    lines = read_layout(next((data_folder / "kant").glob("*.xml")).read_bytes()).lines
    assert centred_in_outlines(cut_page(pixels, line_boxes(lines))[0], lines).mean() >= 0.97
    outlined, _ = cut_page(pixels, lines)
    assert centred_in_outlines(outlined, lines).all()
    assert {cut.confidence for cut in outlined} == {1.0, 0.6}


def test_crops_are_the_box_with_only_the_neighbours_faded(cuts):
    boxes = [letter.box for line in PAGE.lines for letter in line.letters]
    lost = []
    for cut in cuts:
        x, y, width, height = cut.box
        assert np.array_equal(cut.untouched, PAGE.pixels[y : y + height, x : x + width])
        ink = [crop[..., 1] < PAGE.pixels[..., 1].mean() - 50 for crop in (cut.crop, cut.untouched)]
        lost.append(1 - ink[0].sum() / ink[1].sum())
    assert len(cuts) <= len(boxes)
    assert 0.02 < np.mean(lost) < 0.3


def test_a_negative_gives_the_same_dark_letters(cuts):
    found, _ = cut_page(255 - PAGE.pixels, LINES)
    assert_same_letters(found, cuts)
    assert abs(found[0].crop.mean() - cuts[0].crop.mean()) < 10


@pytest.mark.parametrize(
    "trial", ["pale rubrics", "a negative on a white mount", "only the first words typed"]
)
def test_words_stay_in_place_on_a_real_page_made_harder(data_folder, trial):
    folder = data_folder / "latin-pages/data/UBL758"
    pixels = decode_image(folder / "UBL_Ms758_024v.jpg", 1920)
    layout = read_layout((folder / "UBL_Ms758_024v.xml").read_bytes())
    lines = list(layout.lines_on(*pixels.shape[1::-1])[:14])
    harder, boxes, move = TRIALS[trial](pixels, lines)
    found, _ = cut_page(harder, boxes)
    assert np.mean(agreeing(cut_page(pixels, lines)[0], found, lines, boxes, move)) > 0.96


def test_baselines_alone_serve_even_on_a_turned_page(cuts):
    turn = cv2.getRotationMatrix2D((HEIGHT / 2, HEIGHT / 2), 90, 1)
    turn[1, 2] += WIDTH - HEIGHT
    lines = [
        Line(line.text, baseline=line.baseline).moved(lambda x, y: tuple(turn @ (x, y, 1)))
        for line in PAGE.lines
    ]
    found, _ = cut_page(np.ascontiguousarray(np.rot90(PAGE.pixels)), lines)
    assert_same_letters(found, cuts, (centres(found) - turn[:, 2]) @ turn[:, :2])


def test_a_box_centred_on_the_next_line_still_finds_its_own(cuts):
    x, y, width, height = PAGE.lines[3].box
    spacing = PAGE.lines[4].baseline[0][1] - PAGE.lines[3].baseline[0][1]
    loose = Line(LINES[3].text, rectangle(x, y, width, height + 1.8 * spacing))
    assert_same_letters(cut_page(PAGE.pixels, [*LINES[:3], loose, *LINES[4:]])[0], cuts)


def test_right_to_left_text_is_aligned_from_the_right(cuts):
    alphabet = sorted({cut.letter for cut in cuts})
    hebrew = {ord(old): 0x5D0 + index % 27 for index, old in enumerate(alphabet)}
    lines = [
        Line(line.text.translate(hebrew), line.polygon).moved(lambda x, y: (WIDTH - x, y))
        for line in LINES
    ]
    found, _ = cut_page(np.ascontiguousarray(PAGE.pixels[:, ::-1]), lines)
    expected = [replace(cut, letter=cut.letter.translate(hebrew)) for cut in cuts]
    assert_same_letters(found, expected, centres(found) * (-1, 1) + (WIDTH, 0))


def with_glyphs(place):
    return [
        replace(
            line,
            glyphs=tuple(map(Glyph, line.text.replace(" ", ""), map(place, boxes), strict=True)),
        )
        for line, written in zip(LINES, PAGE.lines, strict=True)
        for boxes in [[letter.box for letter in written.letters]]
    ]


def test_true_glyph_boxes_are_used():
    found, _ = cut_page(PAGE.pixels, with_glyphs(lambda box: rectangle(*box)))
    x, y, width, height = PAGE.lines[0].letters[0].box
    assert {cut.confidence for cut in found} == {1.0}
    np.testing.assert_allclose(centres(found)[0], (x + width / 2, y + height / 2), atol=1)


@pytest.mark.parametrize(
    "place",
    [lambda box: rectangle(box[0], box[1], 2, box[3]), lambda box: rectangle(99, box[1], 20, 20)],
)
def test_guessed_glyph_boxes_are_not_trusted(cuts, place):
    assert [cut.box for cut in cut_page(PAGE.pixels, with_glyphs(place))[0]] == [
        c.box for c in cuts
    ]


def test_glyph_boxes_that_share_a_line_out_equally_are_not_trusted(cuts):
    lines = []
    for line in LINES:
        (left, top), (right, bottom) = np.min(line.polygon, axis=0), np.max(line.polygon, axis=0)
        width = (right - left) / len(line.text)
        boxes = (rectangle(left + at * width, top, width, bottom - top) for at in range(999))
        lines.append(replace(line, glyphs=tuple(map(Glyph, line.text, boxes, strict=False))))
    assert [cut.box for cut in cut_page(PAGE.pixels, lines)[0]] == [cut.box for cut in cuts]


def test_expansions_in_square_brackets_take_no_room(cuts):
    lines = [replace(line, text=line.text.replace("e", "e[rum]")) for line in LINES]
    assert_same_letters(cut_page(PAGE.pixels, lines)[0], cuts)


@pytest.mark.parametrize("tone", [40, 250])
def test_letters_restored_in_a_hole_take_room_and_are_not_cut(cuts, tone):
    pixels, lines, kept = PAGE.pixels.copy(), [], []
    for number, line in enumerate(LINES, 1):
        own = [cut for cut in cuts if cut.line == number]
        lost = slice(number + 2, number + 8)
        places = [at for at, character in enumerate(line.text) if character.isalpha()][lost]
        text, start, stop = line.text, places[0], places[-1] + 1
        lines.append(replace(line, text=f"{text[:start]}[{text[start:stop]}]{text[stop:]}"))
        first, *_, last = (cut.box for cut in own[lost])
        _, top, _, height = map(int, PAGE.lines[number - 1].box)
        pixels[top : top + height, first.x + 3 : last.x + last.width - 3] = tone
        kept += own[: lost.start] + own[lost.stop :]
    assert_same_letters(cut_page(pixels, lines)[0], kept)


def test_a_letter_keeps_the_dots_that_are_part_of_it(cuts):
    pixels, places = PAGE.pixels.copy(), []
    for cut in (cut for cut in cuts if cut.letter == "u"):
        places.append((cut.box.x + cut.box.width // 2, cut.box.y - 5))
        cv2.circle(pixels, places[-1], 3, (30, 30, 30), -1)
    lines = [replace(line, text=line.text.replace("u", "й")) for line in LINES]
    found = [cut for cut in cut_page(pixels, lines)[0] if cut.letter == "й"]
    whole = [
        y > cut.box.y and cut.crop[y - cut.box.y, x - cut.box.x].max() < 60
        for cut, (x, y) in zip(found, places, strict=True)
    ]
    assert np.mean(whole) > 0.9


def test_one_line_may_be_upside_down_among_the_others(cuts):
    x, y, width, height = map(int, PAGE.lines[4].box)
    pixels = PAGE.pixels.copy()
    pixels[y : y + height, x : x + width] = PAGE.pixels[y : y + height, x : x + width][::-1, ::-1]
    line = replace(LINES[4], baseline=PAGE.lines[4].baseline)
    turned = line.moved(lambda a, b: (2 * x + width - a, 2 * y + height - b))
    found, _ = cut_page(pixels, [*LINES[:4], turned, *LINES[5:]])
    assert {(cut.line == 5, cut.turns) for cut in found} == {(False, 0), (True, 2)}
    assert np.mean([cut.doubtful for cut in found if cut.line == 5]) < 0.1


def test_known_edges_spare_the_first_pass(cuts):
    page = align_page(PAGE.pixels, LINES)
    strips, edges = zip(*((at.strip, at.edges + 2) for at in page.placed.values()), strict=True)
    assert_same_letters(cut_strips(PAGE.pixels, page.text.ink, LINES, strips, edges), cuts)


def test_exported_letters_are_taken_as_they_are(cuts):
    glyphs = [Glyph(cut.letter, rectangle(*cut.box), 0.7) for cut in cuts[:3]]
    glyphs[1] = Glyph("ct", rectangle(60, 40, 30, 25), 0.2)
    lines = [replace(line, glyphs=(Glyph("", (), 0),)) for line in LINES]
    found, skipped = cut_page(PAGE.pixels, [replace(lines[0], glyphs=tuple(glyphs)), *lines[1:]])
    assert [(c.letter, rectangle(*c.box), c.confidence) for c in found] == list(
        map(astuple, glyphs)
    )
    assert np.array_equal(found[0].crop, cuts[0].crop)
    assert not skipped


def test_bad_lines_are_named_and_stop_nothing(cuts):
    bad = {
        "only one point": Line("abc", ((5, 5),), ((5, 5),)),
        "no text": Line(" ", LINES[0].polygon),
        "no letters": Line(". :", LINES[0].polygon),
        "off the photograph": Line("abc", rectangle(-500, -500, 200, 30)),
        "too short": Line("a" * 50, rectangle(5, 5, 20, 20)),
        "characters": Line("a" * (MAX_LINE_SIGNS + 1), LINES[0].polygon),
    }
    found, skipped = cut_page(PAGE.pixels, [*LINES, *bad.values()], "f1r")
    assert_same_letters(found, cuts)
    assert [each.file for each in skipped] == [f"f1r, line {number}" for number in range(11, 17)]
    assert all(words in each.reason for words, each in zip(bad, skipped, strict=True))


def test_a_hopeless_page_is_refused():
    with pytest.raises(InputError, match="no ink"):
        cut_page(np.full_like(PAGE.pixels, 200), LINES)
    with pytest.raises(InputError, match="characters"):
        cut_page(PAGE.pixels, [Line("a" * 1000)] * (MAX_PAGE_SIGNS // 1000 + 1))


POINTS = st.lists(st.tuples(st.floats(-50, WIDTH + 50), st.floats(-50, HEIGHT + 50)), max_size=5)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.lists(
        st.builds(
            Line, st.text("ams .ꝰא\u0303", max_size=30), POINTS.map(tuple), POINTS.map(tuple)
        ),
        max_size=3,
    )
)
def test_any_lines_give_boxes_on_the_page_or_an_input_error(lines):
    with contextlib.suppress(InputError):
        for cut in cut_page(PAGE.pixels, lines)[0]:
            assert min(cut.box) >= 0
            assert cut.crop.shape == cut.untouched.shape
            assert np.rot90(cut.crop, -cut.turns).shape == (cut.box.height, cut.box.width, 3)
            assert 0 <= cut.confidence <= 1


@pytest.mark.parametrize("obeyed", [True, False])
@pytest.mark.parametrize(("orientation", "turns"), [(6, 1), (8, -1)])
def test_boxes_stay_on_their_letters_under_exif_orientation(cuts, obeyed, orientation, turns):
    stream, exif = io.BytesIO(), Image.Exif()
    exif[274] = orientation
    Image.fromarray(np.rot90(PAGE.pixels, turns)).save(stream, "JPEG", quality=95, exif=exif)
    stored = (lambda x, y: (y, WIDTH - x)) if turns == 1 else (lambda x, y: (HEIGHT - y, x))
    layout = Layout(tuple(LINES), (WIDTH, HEIGHT))
    if not obeyed:
        layout = Layout(tuple(line.moved(stored) for line in LINES), (HEIGHT, WIDTH))
    (result,) = harvest([Page("f1r.jpg", "A", stream.getvalue, lambda: layout)])
    assert_same_letters(result.cuts, cuts)


def test_a_drawn_box_has_strokes_from_outside_faded():
    pixels = np.full((60, 60), 220, np.uint8)
    pixels[10:50, 27:33] = pixels[20:40, :14] = 20
    faded, untouched = crop_box(pixels, Box(10, 10, 40, 40))
    assert (untouched[20, 1], faded[20, 20]) == (20, 20)
    assert faded[20, 1] > 190
    with pytest.raises(InputError):
        crop_box(pixels, Box(70, 0, 10, 10))
