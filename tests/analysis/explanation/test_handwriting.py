import numpy as np
import pytest

from tdcore.analysis.explanation.handwriting import Pen, measure_pen, parse_strokes, render
from tdcore.errors import InputError

PEN = Pen((32, 32), 0.12, (0.8, 0.8), 0.9)
TURN = np.linspace(0, 2 * np.pi, 60)
RING = np.column_stack([np.cos(TURN), np.sin(TURN)])


def test_a_letter_is_the_same_wherever_and_however_large_it_is_written():
    np.testing.assert_allclose(
        render([10 + 8 * RING], PEN), render([33 + 30 * RING], PEN), atol=0.1
    )


def test_the_pen_that_is_measured_is_the_pen_that_wrote():
    pen = measure_pen(render([30 + 20 * RING], PEN)[None])
    assert pen.width == pytest.approx(PEN.width, rel=0.15)
    assert pen.extent == pytest.approx(PEN.extent, rel=0.1)
    assert pen.darkness == pytest.approx(PEN.darkness)


@pytest.mark.parametrize("text", ["AA", "AAAA", "AAA_", "AA_A", "AA.__"])
def test_a_dot_or_a_straight_line_leaves_ink(text):
    assert render(parse_strokes(text), PEN).max() == pytest.approx(PEN.darkness)


@pytest.mark.parametrize("text", ["A", "AA..BB", "éé", "AA\n", "AB" * 2000])
def test_a_damaged_drawing_is_refused(text):
    with pytest.raises(InputError, match="damaged"):
        parse_strokes(text)
