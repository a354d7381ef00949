import json

import pytest

from tdcore.cli import main


def hands(capsys, *arguments):
    assert main(["hands", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_known_pages_name_the_hands_of_a_project_and_the_report_keeps_names_as_text(
    cut_codex, tmp_path, capsys
):
    known, report = tmp_path / "known.csv", tmp_path / "report.html"
    known.write_text("Image;Scribe\n1r.jpg;<b>Anna\n2v;0012\n", encoding="utf-8-sig")
    found = hands(capsys, cut_codex.path, "--known", known, "--report", report)
    assert found["hands"] == ["<b>Anna", "0012", "Hand 1"]
    assert found["pages"][5] == {"page": "3v.jpg", "hand": None, "lines": []}
    change, lines = found["changes"][0], found["pages"][2]["lines"]
    assert [change[key] for key in ("page", "line", "from", "to")] == [
        *("2r.jpg", 7),
        *("<b>Anna", "0012"),
    ]
    assert (lines[6]["y"], lines[6]["hand"], lines[5]["hand"]) == (change["y"], "0012", "<b>Anna")
    html = report.read_text(encoding="utf-8")
    assert "2r line 7: &lt;b&gt;Anna to 0012" in html
    assert "<b>" not in html


def test_glosses_are_divided_apart_from_the_main_text(project, capsys):
    of_b = "SELECT id FROM pages WHERE name IN ('2v.jpg', '3r.jpg')"
    with project.change("Make glosses of the second scribe's whole pages") as db:
        for table in ("lines", "letters"):
            db.execute(f"UPDATE {table} SET layer = 'gloss' WHERE page IN ({of_b})")
    for layer in ("main", "gloss"):
        found = hands(capsys, project.path, "--layer", layer)
        written = {page["page"] for page in found["pages"] if page["lines"]}
        assert (written & {"2v.jpg", "3r.jpg"}) == (written if layer == "gloss" else set())
    assert (len(written), found["hands"]) == (2, ["Hand 1"])


@pytest.mark.parametrize("options", [[], ["--no-reader"]])
def test_bare_photographs_are_divided_in_folio_order(codex_folder, tmp_path, capsys, options):
    for source, name in (("1v", "f9v"), ("2r", "f10r"), ("2v", "f10v"), ("3v", "f11r")):
        (tmp_path / f"{name}.jpg").write_bytes((codex_folder / f"{source}.jpg").read_bytes())
    (tmp_path / "f12r.jpg").write_bytes(b"not a photograph")
    found = hands(capsys, tmp_path, *options)
    by_page = {page["page"]: page["hand"] for page in found["pages"]}
    assert list(by_page.items())[:4] == [
        ("f9v.jpg", "Hand 1"),
        ("f10r.jpg", "Hand 2"),
        ("f10v.jpg", "Hand 2"),
        ("f11r.jpg", None),
    ]
    assert [(change["page"], change["line"]) for change in found["changes"]] == [("f10r.jpg", 7)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,hand\n9r.jpg,A\n", "row 2: “9r.jpg” is not among the pages"),
        ("file,hand\n1r.jpg,A\n1r.jpg,B\n", "given to two hands"),
        ("file,letter\n1r.jpg,A\n", "needs the columns file and hand"),
    ],
)
def test_a_faulty_table_is_refused_before_any_cutting(
    codex_folder, tmp_path, capsys, table, message
):
    (tmp_path / "known.csv").write_text(table, encoding="utf-8")
    assert main(["hands", str(codex_folder), "--known", str(tmp_path / "known.csv")]) == 1
    assert message in capsys.readouterr().err


def test_a_blank_page_alone_is_refused_in_words(codex_folder, capsys):
    assert main(["hands", str(codex_folder / "3v.jpg")]) == 1
    assert "Too little writing" in capsys.readouterr().err
