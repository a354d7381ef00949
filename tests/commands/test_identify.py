"""`tdcore identify` gives what harvesting and then dating against the library gives."""

import json

import numpy as np
import pytest
from PIL import Image

from tdcore.cli import main
from tdcore.corpus.datasets.leaf import leaf_file


def printed(capsys, *arguments):
    capsys.readouterr()
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_pdf_and_its_project_get_the_date_that_the_library_gives(data_folder, tmp_path, capsys):
    pdf, project, report = (tmp_path / name for name in ("MS.pdf", "a.tdproject", "report.html"))
    Image.open(data_folder / leaf_file().path).save(pdf, resolution=300)
    (answer,) = printed(capsys, "identify", pdf, "--report", report)
    assert answer["document"] == "MS"
    assert answer["low"] < 1330 < answer["high"]
    (itself,) = answer["withheld"]
    assert "758" in itself
    assert itself not in answer["nearest"]
    assert answer["headline"] in report.read_text("utf-8")

    assert main(["harvest", str(pdf), "-o", str(project)]) == 0
    (stored,) = printed(capsys, "identify", project)
    assert [stored] == printed(capsys, "date", "latin", project)
    assert stored["year"] == pytest.approx(answer["year"], abs=3)


def test_a_blank_leaf_is_declined_and_a_damaged_file_is_an_error(tmp_path, capsys):
    Image.fromarray(np.full((900, 600), 220, np.uint8)).save(tmp_path / "blank.png")
    report = tmp_path / "report.html"
    (answer,) = printed(capsys, "identify", tmp_path / "blank.png", "--report", report)
    assert (answer["year"], answer["low"], answer["high"], answer["open"]) == (None,) * 4
    assert answer["advice"]
    assert "no date" in report.read_text("utf-8")

    (tmp_path / "damaged.jpg").write_bytes(b"not a picture")
    assert main(["identify", str(tmp_path / "damaged.jpg")]) == 1
    assert "not an image" in capsys.readouterr().err


def test_the_library_dates_letters_but_trains_no_model(tmp_path, capsys):
    assert main(["train", "latin", "-o", str(tmp_path / "a.tdmodel")]) == 1
    assert "averages" in capsys.readouterr().err
