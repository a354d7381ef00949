import pickle
from difflib import SequenceMatcher

import numpy as np
import pytest

from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import write_page
from tdcore.folios.alignment.signs import read_signs
from tdcore.folios.lines.writing import rescale
from tdcore.folios.reading import UnreadablePageError, fold, read_lines, read_page
from tdcore.folios.reading.alphabet import ALPHABET, spell
from tdcore.folios.reading.network import Script, decode
from tdcore.paths import assets_folder
from tests.support.other_scripts import drawing, greek_page
from tests.support.spotting import cut_truth, read_pages


@pytest.fixture(scope="module")
def page():
    return write_page(documents()[20], lines=10)  # a book that the reader did not learn from


def scores(cuts, true):
    """The shares of accepted letters that are right, and of true (letter, box) that are found."""
    accepted = [cut for cut in cuts if not cut.doubtful]
    boxes, true_boxes = np.array([c.box for c in accepted]), np.array([box for _, box in true])
    offsets = (boxes[:, :2] + boxes[:, 2:] / 2)[:, None] - true_boxes[:, :2]
    inside = ((offsets >= 0) & (offsets <= true_boxes[:, 2:])).all(axis=2)
    letters = np.array([fold(cut.letter).lower() for cut in accepted])
    same = inside & (letters[:, None] == np.array([fold(letter).lower() for letter, _ in true]))
    return same.any(axis=1).mean(), same.any(axis=0).mean()


def letters_of(page, move=lambda box: box):
    return [(w.form[0], move(w.box)) for line in page.lines for w in line.letters]


def frames(text):
    """Logits that are sure of one character in each frame, where _ is the blank."""
    labels = [0 if character == "_" else ALPHABET.index(character) + 1 for character in text]
    return 20 * np.eye(len(ALPHABET) + 1 + len(Script))[labels].T


def test_any_transcription_is_spelt_in_the_alphabet():
    assert spell("Vox ſuper coꝛ : ēius q̄ 7") == "Uox super cor. e\u0303ius q\u0303 *"
    assert fold("ſeꝛvj") == "serui"


def test_decoding_merges_repeats_and_puts_marks_on_their_letters():
    reading = decode(frames(" \u0303_aa_ll_l\u0303_ _ m_ "), 100)
    assert reading.text == "all\u0303 m"
    assert reading.chances.min() > 0.99
    assert reading.rivals.max() < 0.01


def test_any_frames_give_a_text_with_an_edge_between_each_two_signs():
    rng = np.random.default_rng(0)
    for length in rng.integers(1, 40, 200):
        reading = decode(frames(rng.choice(list(ALPHABET + "_ " * 10), length)), 5 * length)
        assert len(read_signs(reading.text)) == len(reading.edges) - 1
        assert (np.diff(reading.edges) >= 0).all()


def test_a_bare_page_gives_sure_letters_and_a_rough_text(page):
    lines, cuts = read_page(page.pixels)
    right, found = scores(cuts, letters_of(page))
    assert right > 0.98
    assert found > 0.9
    assert {each.labelled_by for each in (*lines, *cuts)} == {"model"}
    for ours, true in zip(lines, page.lines, strict=True):
        assert SequenceMatcher(None, fold(ours.text), true.text).ratio() > 0.85


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_page_is_read_in_order_and_cut_upright(page, turns):
    lines, cuts = read_page(np.ascontiguousarray(np.rot90(page.pixels, turns)))
    assert {each.turns for each in (*lines, *cuts)} == {4 - turns}
    ours, true = (" ".join(line.text for line in each) for each in (lines, page.lines))
    assert SequenceMatcher(None, fold(ours), true, autojunk=False).ratio() > 0.9


@pytest.mark.parametrize("scale", [0.4, 3])
def test_a_grey_negative_is_read_at_any_size(page, scale):
    _, cuts = read_page(255 - rescale(page.pixels[..., 1], scale))
    right, found = scores(cuts, letters_of(page, lambda box: np.multiply(box, scale)))
    assert right > 0.97
    assert found > 0.85


def test_long_s_and_round_r_are_kept_apart():
    forms = {"s": "ſ", "s round": "s", "r": "r", "r rotunda": "ꝛ"}
    late = write_page(documents()[32])
    cuts = read_page(late.pixels)[1]
    for form, letter in forms.items():
        true = [(letter, w.box) for line in late.lines for w in line.letters if w.form == form]
        assert scores([cut for cut in cuts if cut.letter == letter], true)[1] > 0.7, form


def test_a_real_page_is_read(data_folder):
    _, transcribed = next(read_pages(data_folder / "codex"))  # this book is in no training set
    pixels, true = cut_truth(transcribed)
    right, found = scores(read_page(pixels)[1], true)
    assert right > 0.93
    assert found > 0.6


def refusal(pixels):
    with pytest.raises(UnreadablePageError) as caught:
        read_page(pixels)
    return caught.value


def test_pages_without_writing_say_what_they_are():
    grain = np.random.default_rng(0).normal(210, 5, (900, 700)).astype(np.uint8)
    assert refusal(grain).reason == "blank"
    assert refusal(drawing()).reason == "picture"


@pytest.mark.usefixtures("data_folder")
def test_greek_gets_lines_but_no_latin_letters():
    greek = greek_page("med-char")
    error = pickle.loads(pickle.dumps(refusal(greek)))  # as it leaves a worker process
    assert error.reason == "script"
    assert "transcription" in str(error)
    assert len(error.lines) == 15
    assert [line.text for line in read_lines(greek)] == [""] * 15


def test_the_weights_are_small():
    assert sum(path.stat().st_size for path in (assets_folder() / "reader").iterdir()) < 5e6
