import base64
import io
import re
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
from fontTools.ttLib import TTFont

from tdcore.analysis.paleography.attribution.answers import attribute_documents
from tdcore.analysis.paleography.comparison.alphabet import comparative_alphabet
from tdcore.analysis.paleography.grouping import group_letters
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.letters import make_table
from tdcore.figures.paleography import captions, report_frame
from tdcore.figures.paleography.exhibits import crops_plate, strokes_plate
from tdcore.figures.paleography.printing import alphabet_pdf
from tdcore.figures.paleography.report import report_html

COPTIC, GLAGOLITIC = "ⲁ", "ⰰ"


@pytest.fixture(scope="module")
def books():
    corpus = load_dataset("teaching").take(np.arange(720))
    places = {"page": "p7.jpg", "folio": "22r", "line": 4, "rights": "CC BY <4.0>"}
    table = make_table(corpus.table.assign(**places, source="https://library.example/ms"))
    return replace(corpus, table=table)


@pytest.fixture(scope="module")
def answer(books):
    asked = np.arange(len(books)) < 120
    query = books.take(asked)
    query = replace(query, table=query.table.assign(document="leaf", line=9.0))
    return next(attribute_documents(books.take(~asked), query))


def test_each_crop_has_its_folio_and_line_and_each_manuscript_its_rights(answer):
    plate = strokes_plate(answer)
    words = [word.text for word in plate.words]
    assert words.count("22r") == words.count("line 4") + words.count("line 9") == len(plate.crops)
    html = report_html([answer])
    for text in ("leaf", "22r", "CC BY &lt;4.0&gt;", "https://library.example/ms"):
        assert f"<td><bdi>{text}</bdi></td>" in html


def test_crop_by_crop_has_every_crop_and_counts_the_dissenters(answer):
    evidence = answer.evidence
    crops = evidence.by_crop().groupby("letter")["contribution"]
    letter = crops.agg(lambda pulls: min((pulls > 0).sum(), (pulls < 0).sum())).idxmax()
    pulls, runs = crops.get_group(letter), captions.crop_runs(evidence, letter, 4)
    assert re.fullmatch(r"1 to 4 of 6.*;5 to 6 of 6, \d dissenting", ";".join(runs))
    shown = [origin.file for run in runs.values() for _, origin in crops_plate(answer, run).crops]
    assert set(evidence.by_crop()["file"][pulls.index]) <= set(shown)
    counts = f"{(pulls > 0).sum()} speak for Scribe A and {(pulls < 0).sum()} against"
    assert counts in captions.crops_caption(answer, letter)


def test_a_report_carries_fonts_for_coptic_and_glagolitic():
    html = report_frame.render_report("", [report_frame.Section(COPTIC, GLAGOLITIC, [])], "", [])
    files = (base64.b64decode(text) for text in re.findall(r"font/ttf;base64,([^)]+)", html))
    signs = {sign for file in files for sign in TTFont(io.BytesIO(file)).getBestCmap()}
    assert {ord(COPTIC), ord(GLAGOLITIC), ord("T")} <= signs


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize(("letters", "groups"), [(20, 4), (5, 2)])
def test_the_printed_alphabet_fills_its_sheet_and_names_what_it_lacks(books, letters, groups):
    corpus = replace(books, table=books.table.replace({"letter": {"a": COPTIC, "x": GLAGOLITIC}}))
    hands, every = group_letters(corpus, "hand"), sorted(set(corpus.labels))
    alphabet = comparative_alphabet(corpus, hands, hands.spread(groups), every[-letters:])
    (sheet,) = pypdfium2.PdfDocument(alphabet_pdf(alphabet))
    text = sheet.get_textpage().get_text_range()
    assert ("Not shown: 15 of 20 letters (b c d" in text) == (letters < 20)
    inked = (sheet.render(scale=0.3).to_numpy().min(axis=(1, 2)) < 245).nonzero()[0]
    assert np.diff(inked).max() < 0.08 * inked[-1]
