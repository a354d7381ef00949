from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import alto_bytes, write_page
from tdcore.folios.io.transcriptions import read_layout
from tdcore.folios.layout import Line
from tdcore.folios.shapes.clustering import ShapeModels
from tdcore.folios.shapes.cutting import cut_shapes, own_ink


@pytest.fixture(scope="module")
def written():
    page = write_page(documents()[1], lines=14, x_height=14)
    return page, [replace(line, text="") for line in read_layout(alto_bytes(page, "")).lines]


def test_recurring_shapes_follow_the_letters_that_were_never_read(written):
    page, lines = written
    cuts = cut_shapes(page.pixels, lines)
    cuts = ShapeModels.fit([cuts]).label(cuts)
    letters = []
    for cut in cuts:
        line, middle = page.lines[cut.line - 1], cut.box.x + cut.box.width / 2
        middles = np.array([each.box[0] + each.box[2] / 2 for each in line.letters])
        letters.append(line.text.replace(" ", "")[np.abs(middles - middle).argmin()])
    counts = pd.crosstab(np.array([cut.letter for cut in cuts]), np.array(letters))
    assert counts.max(axis=1).sum() > 2.5 * counts.sum().max()  # against always the commonest


def test_a_gloss_between_the_lines_is_left_out():
    ink = np.zeros((52, 40), np.float32)
    ink[10:32, 5:8] = 1  # an ascender
    ink[8:14, 20:30] = 1  # a gloss
    assert own_ink(ink).sum(axis=0).nonzero()[0].tolist() == [5, 6, 7]


def test_bare_ground_and_broken_lines_give_no_shapes(written):
    page, lines = written
    assert cut_shapes(np.full_like(page.pixels, 230), lines) == []
    assert cut_shapes(page.pixels, [Line(), Line(baseline=((5, 5),))]) == []
