import numpy as np
import pytest

from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import write_page
from tdcore.errors import InputError
from tdcore.folios.layout import Box
from tdcore.folios.lines.writing import rescale
from tdcore.folios.spotting.search import Place, find_more, tangent_distances
from tdcore.folios.spotting.windows import PLANES, Window, stroke_field
from tests.support.spotting import cut_truth, read_pages, right, search, simulated_truth


@pytest.fixture(scope="module")
def truth():
    return simulated_truth(15)


def boxes_of(letters, wanted):
    return [box for letter, box in letters if letter == wanted]


def hits(proposals, boxes):
    found = np.array([place.box for place, _ in proposals])
    return right(found[:, :2] + found[:, 2:] / 2, np.array(boxes))


def test_tangent_distance_is_the_least_penalised_residual():
    rng = np.random.default_rng(0)
    X, members, tangents = (rng.normal(size=(n, 12)) for n in (5, 3, 2))
    centroid = members.mean(axis=0)
    directions = np.vstack([3 * tangents, 2 * (members - centroid) / np.sqrt(3)])
    system = np.vstack([directions.T, np.eye(5)])
    naive = [np.linalg.lstsq(system, np.r_[x - centroid, np.zeros(5)])[1][0] for x in X]
    np.testing.assert_allclose(tangent_distances(X, members, np.ones(3), tangents), naive)


def test_the_three_ways_of_reading_a_window_agree():
    rng = np.random.default_rng(1)
    ink, window = rng.random((190, 120), np.float32), Window(5, 4)
    field, weights = stroke_field(ink), rng.normal(size=20 * PLANES)
    y, x = np.array([0, 64, 94]), np.array([3, 30, 59])
    read = window.read(field, y, x)
    np.testing.assert_allclose(window.correlate(field, weights)[y, x], read @ weights, atol=1e-3)
    np.testing.assert_allclose(window.at(ink, np.array([61, 129])), read[1], atol=1e-4)


def test_three_examples_find_a_letter_on_a_page_photographed_at_another_size(truth):
    other = write_page(documents()[15], folio=2)
    pages = {"first": truth[0], "second": 255 - rescale(other.pixels, 1.5)}
    examples = [Place("first", box) for box in boxes_of(truth[1], "e")[:3]]
    proposals = find_more(pages.get, ["second"], examples)
    true = [w.box for line in other.lines for w in line.letters if w.form == "e"]
    assert {place.page for place, _ in proposals} == {"second"}
    assert hits(proposals, 1.5 * np.array(true)).sum() >= 18


def test_the_printed_page_meets_the_target(data_folder):
    ((_, page),) = read_pages(data_folder / "kant")
    pixels, letters = cut_truth(page)
    for letter in "en":
        boxes = boxes_of(letters, letter)
        assert right(search(pixels, boxes[20:23]), np.array(boxes)).sum() >= 18


def test_refusals_teach_and_nothing_judged_comes_back(truth):
    pixels, letters = truth
    true, wrong = boxes_of(letters, "u"), boxes_of(letters, "n")
    # With an n among the examples the search is in two minds, until other n's are refused.
    examples = [Place("p", box) for box in true[:2] + wrong[:2]]
    judged = [Place("p", box) for box in wrong[2:10]]
    before = find_more(lambda _: pixels, ["p"], examples, taken=judged)
    after = find_more(lambda _: pixels, ["p"], examples, refused=judged)
    assert hits(after, true).sum() > hits(before, true).sum()
    assert not hits(before + after, true[:2] + wrong[:10]).any()


def test_odd_boxes_and_blank_pages_give_proposals_inside_their_pages(truth):
    pages = {"text": truth[0][:300, :400], "blank": np.full((40, 900), 200, np.uint8)}
    for box in (Box(0, 0, 400, 300), Box(100, 130, 290, 4), Box(130, 140, 9, 9)):
        for place, picture in find_more(pages.get, list(pages), [Place("text", box)]):
            x, y, width, height = place.box
            assert picture.size
            assert pages[place.page][y : y + height, x : x + width].shape[:2] == (height, width)
    with pytest.raises(InputError, match="two or three examples"):
        find_more(pages.get, ["text"], [])


def test_an_i_is_told_from_the_minims_of_m_n_and_u(data_folder):
    _, page = next(read_pages(data_folder / "codex"))
    pixels, letters = cut_truth(page)
    boxes = boxes_of(letters, "i")
    assert right(search(pixels, boxes[20:23]), np.array(boxes)).sum() >= 17
