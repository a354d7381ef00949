import cv2
import numpy as np
import pytest

from tdcore.errors import InputError
from tdcore.folios.layout import Box, Line, rectangle
from tdcore.folios.lines.finding import find_lines, line_along
from tdcore.folios.lines.mending import draw_line, foot, mark_column
from tests.support.other_scripts import drawing

WORDS = "anima mea ne quoniam in furore tuo arguas domine miserere sum sana ossa"
PITCH = 44


def write(columns=1, rows=12, angle=0.0, border=False):
    """A page of printed words, and the two ends of each baseline."""
    rng = np.random.default_rng(3)
    page = np.full((rows * PITCH + 400, columns * 560 + 340), 215, np.uint8)
    ends = []
    for column in range(columns):
        for row in range(rows):
            text = " ".join(rng.choice(WORDS.split(), 12))[:29].strip()
            x, y = 200 + 560 * column, 220 + PITCH * row
            cv2.putText(page, text, (x, y), cv2.FONT_HERSHEY_COMPLEX, 0.85, 50, 2, cv2.LINE_AA)
            right = np.flatnonzero(page[y - 14 : y].min(axis=0) < 120).max()
            ends.append([(x, y), (right, y)])
    if border:
        page = np.pad(page[70:-70, 70:-70], 70, constant_values=12)
    turn = cv2.getRotationMatrix2D((page.shape[1] / 2, page.shape[0] / 2), angle, 1)
    page = cv2.warpAffine(page, turn, page.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    page = np.clip(page + rng.normal(0, 4, page.shape), 0, 255).astype(np.uint8)
    return page, np.array(ends) @ turn[:, :2].T + turn[:, 2]


def assert_on(lines, ends):
    assert len(lines) == len(ends)
    found = np.array([(line.baseline[0], line.baseline[-1]) for line in lines])
    assert np.abs(found - ends)[..., 0].max() < 0.5 * PITCH
    assert np.abs(found - ends)[..., 1].max() < 0.2 * PITCH


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"angle": 6},
        {"angle": -20},
        {"columns": 2},
        {"border": True},
        {"rows": 3},
        {"rows": 1},
        {"columns": 2, "angle": -9, "border": True},
    ],
    ids=str,
)
def test_lines_are_found_in_reading_order(options):
    page, ends = write(**options)
    assert_on(find_lines(page), ends)


def test_a_negative_gives_the_same_lines():
    page, ends = write(border=True)
    assert_on(find_lines(255 - page), ends)


def test_a_blank_page_has_no_lines():
    assert find_lines(np.full((600, 400, 3), 230, np.uint8)) == []


def test_any_picture_gives_lines_or_a_message():
    rng = np.random.default_rng(0)
    for _ in range(25):
        height, width = np.exp(rng.uniform(1, 6.3, 2)).astype(int)
        noise = rng.integers(0, 256, rng.integers(1, 60, 2), dtype=np.uint8)
        try:
            lines = find_lines(cv2.resize(noise, (width, height)))
        except InputError:
            assert min(height, width) < 16
        else:
            assert all(np.isfinite(line.polygon).all() for line in lines)


def test_marked_columns_are_read_in_the_order_of_marking():
    page, ends = write(columns=2)
    left, right = Box(170, 170, 540, 580), Box(730, 170, 540, 580)
    lines, columns = mark_column(page, find_lines(page), [], right)
    assert_on(lines, ends[12:])
    lines, columns = mark_column(page, lines, columns, left)
    assert_on(lines, np.r_[ends[12:], ends[:12]])
    lines, columns = mark_column(page, lines, columns, right._replace(height=4 * PITCH + 20))
    assert_on(lines, np.r_[ends[12:16], ends[:12]])
    with pytest.raises(InputError, match="too small"):
        mark_column(page, lines, columns, Box(-50, -50, 20, 20))


@pytest.mark.parametrize("missing", [0, 5, 11, 12, 23])
def test_a_drawn_line_takes_its_place_in_the_order(missing):
    page, ends = write(columns=2)
    lines = [line_along(pair, PITCH) for pair in np.delete(ends, missing, axis=0)]
    assert_on(draw_line(page, lines, ends[missing]), ends)


def test_a_line_without_a_baseline_has_a_foot():
    assert foot(Line(polygon=rectangle(10, 20, 100, 40))) == ((10, 50), (110, 50))


def test_glosses_between_the_lines_and_in_the_margin_come_last():
    page, font = np.full((1100, 1300), 215, np.uint8), cv2.FONT_HERSHEY_COMPLEX
    for row in range(10):
        cv2.putText(
            page, WORDS[row : row + 40], (100, 150 + 90 * row), font, 1.1, 50, 2, cv2.LINE_AA
        )
    for place in ((300, 370), (1040, 600)):
        cv2.putText(page, "id est anima mea", place, font, 0.7, 50, 2, cv2.LINE_AA)
    assert [line.layer for line in find_lines(page)] == ["main"] * 10 + ["gloss"] * 2


def test_no_line_is_found_in_a_picture():
    page, ends = write()
    picture = cv2.cvtColor(drawing()[100:800], cv2.COLOR_RGB2GRAY)
    assert_on(find_lines(np.vstack([page, picture])), ends)
