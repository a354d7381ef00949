from types import SimpleNamespace

import numpy as np
import pandas as pd
import pypdfium2
import pytest

from tdcore.analysis.explanation.structures import ERROR, EXAMPLES
from tdcore.analysis.papers.results import Result, Row
from tdcore.analysis.papers.td_neuron import published_outcome
from tdcore.figures.census import evidence_chart
from tdcore.figures.confusion import confusion_chart
from tdcore.figures.covariances import learning_chart
from tdcore.figures.curves import reject_chart, training_chart
from tdcore.figures.export import figure_bytes
from tdcore.figures.papers import reproduction_chart
from tdcore.figures.printing import chart_figure

STEPS = [
    SimpleNamespace(accuracy=0.5 + n / 50, loss=2 / (n + 1), stage="tangent", settled=n % 5 == 4)
    for n in range(20)
]
RATES = {"rejected": 5.0, "wrong": 2.0}
LEARNING = pd.DataFrame({EXAMPLES: [5, 150] * 2, "Structure": list("AABB"), ERROR: [9, 4, 7, 5]})
CHARTS = {
    "confusion": (confusion_chart(published_outcome(), (1, 2)), ["842", "Read as", "?"]),
    "training": (training_chart(STEPS), ["Loss", "Step of the optimiser"]),
    "rejects": (reject_chart(pd.DataFrame([RATES]), RATES, RATES), ["Fitted in training"]),
    "learning": (learning_chart(LEARNING, ERROR, 5), ["150", "B"]),
    "papers": (reproduction_chart(Result([Row("HSS", 3, 4, 99), Row("TD", 2)])), ["HSS", "TD"]),
    "census": (evidence_chart(pd.DataFrame({"<b>": [37], "$ꝛ$": [0]})), ["<b>", "$ꝛ$", "37"]),
}


@pytest.mark.parametrize("name", CHARTS)
def test_a_chart_is_printed_with_its_words_as_text(name):
    chart, words = CHARTS[name]
    with pypdfium2.PdfDocument(figure_bytes(chart_figure(chart), "pdf")) as document:
        text = document[0].get_textpage().get_text_bounded()
    assert [word for word in words if word not in text] == []


def test_the_printed_chart_has_the_same_points_and_scales():
    (axes,) = chart_figure(CHARTS["learning"][0]).axes
    np.testing.assert_array_equal(axes.lines[1].get_xydata(), [[5, 7], [150, 5]])
    assert (axes.get_xscale(), axes.get_ylim()[0]) == ("log", 0)
