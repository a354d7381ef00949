"""From a mock library into a project, and out again as annotations, TEI and ALTO."""

import json
import xml.etree.ElementTree as ET

import pandas as pd
import pytest

from tdcore.cli import main
from tdcore.corpus.teaching.hands import documents
from tdcore.corpus.teaching.pages import write_page
from tdcore.folios.io.discovery import discover_pages
from tdcore.folios.io.sources import find_pages
from tdcore.folios.layout import Box
from tdcore.imaging.decode import decode_image, encode_png
from tdcore.project import corrections, editing
from tdcore.project.collecting import add_pages
from tdcore.project.file import Project
from tdcore.project.hands import HandRange, set_hand_ranges
from tdcore.project.stored_pages import list_pages, load_page
from tests.support.library import serve_library
from tests.support.material import write_pages

BOOK = "MS <b>&</b> ../1"
PLACE = ["page", "x", "y", "width", "height", "letter"]


def export(project, option, target):
    assert main(["export", str(project.path), option, str(target)]) == 0
    return target


@pytest.fixture(scope="module")
def pixels():
    return [write_page(documents()[30], folio=folio).pixels for folio in range(3)]


@pytest.fixture(scope="module")
def fetched(pixels, tmp_path_factory):
    """Three folios of four from a library, since one fails."""
    project = Project.create(tmp_path_factory.mktemp("fetched") / "book.tdproject")
    folios = [*zip(["f. 9v", "f. 10r", "f. 10v"], map(encode_png, pixels), strict=True)]
    with serve_library() as library:
        link = library.publish(BOOK, [folios[0], ("lost", (404, {}, b"")), *folios[1:]], b"")
        collected = add_pages(project, find_pages([link]))
        assert [each.file for each in collected.skipped if "404" in each.reason] == [
            f"{BOOK}/0002_lost.jpg"
        ]
        library.asked.clear()
        add_pages(project, find_pages([link]))
        assert library.asked == ["/manifest", "/1.jpg"]
    return project


def test_annotations_are_in_the_coordinates_of_the_canvas(fetched, pixels, tmp_path):
    title, (height, width) = list_pages(fetched).index[1], pixels[1].shape[:2]
    editing.save_box(fetched, title, pixels[1], "drawn", Box(100, 50, 30, 40))
    editing.confirm_letter(fetched, "drawn", '"ꝛ"')
    page = json.loads(export(fetched, "--annotations", tmp_path / "a.json").read_bytes())
    assert page["type"] == "AnnotationPage"
    accepted = (fetched.letters()["status"] == "accepted").sum()
    assert len({item["id"] for item in page["items"]}) == len(page["items"]) == accepted
    (drawn,) = (item for item in page["items"] if item["body"]["value"] == '"ꝛ"')
    canvas, box = drawn["target"].split("#xywh=")
    assert canvas.endswith("/canvas/2")
    expected = [100 * 2000 / width, 50 * 3000 / height, 30 * 2000 / width, 40 * 3000 / height]
    assert list(map(int, box.split(","))) == pytest.approx(expected, abs=0.5)
    assert "creator" not in drawn


def test_hands_become_loci_with_overlaps_settled(fetched, tmp_path):
    first, second, third = list_pages(fetched)["name"]
    ranges = [
        HandRange("Bob & Co", second, second, 3),
        HandRange("A", first, third, None, None, "model"),
    ]
    set_hand_ranges(fetched, BOOK, ranges)
    root = ET.parse(export(fetched, "--tei", tmp_path / "hands.xml"))
    assert root.findtext(".//{*}msName") == BOOK
    assert root.find(".//{*}handDesc").get("hands") == "2"
    assert [
        (note.findtext("{*}name"), note.get("resp"), [x.text for x in note.iterfind("{*}locus")])
        for note in root.iterfind(".//{*}handNote")
    ] == [
        ("A", "#software", ["f. 9v to f. 10r line 2", "f. 10v"]),
        ("Bob & Co", None, ["f. 10r line 3 to f. 10r"]),
    ]
    assert root.find(".//{*}locus").attrib == {"from": "f.9v", "to": "f.10r"}


def test_alto_reads_back_to_the_same_letters_with_their_corrections(tmp_path):
    project = Project.create(tmp_path / "a.tdproject")
    add_pages(project, write_pages(tmp_path / "pages", 1))
    (title,), files = list_pages(project).index, project.letters()["file"].tolist()
    pixels = decode_image(project.content(load_page(project, title).photograph))
    corrections.relabel(project, {files[3]: "ꝛ", files[4]: "<st>"})
    corrections.exclude(project, files[7:9])
    editing.save_box(project, title, pixels, "drawn", Box(10, 10, 30, 40))
    editing.confirm_letter(project, "drawn", "Q")

    again = Project.create(tmp_path / "b.tdproject")
    add_pages(again, discover_pages(export(project, "--alto", tmp_path / "alto")))

    def letters(source):
        table = source.letters().query("status != 'excluded'")
        return table[[*PLACE, "status", "layer"]].sort_values(PLACE, ignore_index=True)

    pd.testing.assert_frame_equal(letters(again), letters(project))
    texts = [[line.text for line in load_page(each, title).lines] for each in (project, again)]
    assert texts[1] == texts[0]


def test_an_export_never_replaces_a_project(fetched, capsys):
    assert main(["export", str(fetched.path), "--tei", str(fetched.path)]) == 1
    assert "not a project's" in capsys.readouterr().err
    assert len(list_pages(fetched)) == 3
