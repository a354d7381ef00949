import base64
import json
import re

import pytest
from PIL import Image

HOSTILE = "=1+1 <b>$x$ ꝛ"


def write_folder(corpus, folder, columns):
    folder.mkdir()
    for row, file in enumerate(corpus.table["file"]):
        Image.fromarray(corpus.crop(row)).save(folder / file)
    corpus.table[["file", *columns]].to_csv(folder / "letters.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def reference(books, tmp_path_factory):
    corpus = books(2, 8, 14, 20, 26, 29, 35, 41)
    folder = tmp_path_factory.mktemp("corpora") / "reference"
    return write_folder(corpus, folder, ["letter", "document", "hand", "date"])


def test_date_prints_the_promised_json(run_cli, reference, books, tmp_path):
    query = books(17, 30).take([0, 1, *range(60, 120)])
    folder = write_folder(query, tmp_path / "query", ["letter", "document"])
    scrap, book = json.loads(run_cli("date", reference, folder, "--json").stdout)
    assert [scrap[key] for key in ("year", "low", "high")] == [None] * 3
    assert scrap["declined"] == "too few letters"
    assert book["document"] == "Simulated MS 30"
    assert book["low"] < book["year"] < book["high"]
    assert abs(book["year"] - 1295) < 100


def test_attribute_takes_a_query_with_no_document(run_cli, reference, books, tmp_path):
    folder = write_folder(books(30), tmp_path / "fragment", ["letter"])
    (answer,) = json.loads(run_cli("attribute", reference, folder, "--json").stdout)
    assert (answer["document"], answer["ranking"][0]) == ("fragment", "Scribe J")
    assert answer["match"] in (None, "Scribe J")


def test_a_table_and_a_report_keep_users_text_as_text(run_cli, reference, books, tmp_path):
    folder = write_folder(books(30, document=HOSTILE), tmp_path / "query", ["letter", "document"])
    report = tmp_path / "report.html"
    result = run_cli("date", reference, folder, "--leave-out", "g", "--report", report)
    assert re.search(re.escape(HOSTILE) + r" +57 +\d{4} +\d{3,4} +\d{4}", result.stdout)
    assert "guessing the median" in result.stderr
    html = report.read_text(encoding="utf-8")
    assert "<b>" not in html
    assert "=1+1 &lt;b&gt;$x$ ꝛ" in html
    assert not re.search(r'(src|href)="(?!data:)|url\((?!data:)', html)
    for heading in ("Evidence", "How far to trust it", "Settings", "Methods, to cite", "Data"):
        assert f"<h2>{heading}</h2>" in html
    files = dict(re.findall(r'download="([^"]+)" href="data:[^,]+,([^"]+)"', html))
    assert base64.b64decode(files["deciding-strokes.pdf"]).startswith(b"%PDF")
    assert len(base64.b64decode(files["contributions-by-crop.csv"]).splitlines()) == 58


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("date", "digits", "teaching", "--document", "Simulated MS 01"), "dated documents"),
        (("attribute", "teaching", "teaching", "--document", "MS 99"), "no document MS 99"),
        (("date", "teaching", "teaching", "--leave-out", "a,g"), "no letter “a,g”"),
        (("date", "teaching", "teaching", "--report", "letters.csv"), ".html"),
    ],
)
def test_a_mistake_gets_one_clear_message(run_cli, arguments, words):
    result = run_cli(*arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert words in result.stderr
