import shutil

import pytest

from tdcore.folios.io.discovery import discover_pages


def xml(image="", text="abc"):
    return (
        f'<PcGts><Page imageFilename="{image}"><TextLine><TextEquiv><Unicode>{text}</Unicode>'
        "</TextEquiv></TextLine></Page></PcGts>"
    )


@pytest.fixture
def make(tmp_path):
    """Writes files; one given no content holds its own name, so that it can be recognised."""

    def write(*entries):
        for entry in entries:
            name, content = (entry, entry) if isinstance(entry, str) else entry
            path = tmp_path / "top" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode())
        return tmp_path / "top"

    return write


def pairs(found):
    def text(page):
        if page.read_layout:
            return page.read_layout().lines[0].text
        return page.read_text() if page.read_text else None

    return {page.title: (page.read_image().decode(), text(page)) for page in found.pages}


BOOKS = (
    "A/f1r.jpg",
    ("A/f1r.xml", xml("f1r.jpg", "a")),
    ("A/f1r.txt", "ignored"),
    "B/f1r.JPG",
    ("B/f1r.txt", "b"),
    ("B/mets.xml", "<mets/>"),
    "B/._f1r.jpg",
    ("books.csv", "Shelfmark;Scribe;Year\nA;Ann;s. xii\nB;;1250\n"),
)


@pytest.mark.parametrize("given", ["folder", "folders", "zip", "uploads", "images", "texts", "all"])
def test_every_way_of_giving_pages_finds_the_same(make, tmp_path, given):
    top = make(*BOOKS)
    files = [path for path in top.glob("*/*") if not path.name.startswith(".")]
    source = {
        "folder": top,
        "folders": [top / "A", top / "B"],
        "zip": shutil.make_archive(str(tmp_path / "pages"), "zip", tmp_path, "top"),
        "uploads": {p.relative_to(top).as_posix(): p.read_bytes() for p in top.rglob("*.*")},
        "images": [top / "A/f1r.jpg", top / "B/f1r.JPG"],
        "texts": [top / "A/f1r.xml", top / "B/f1r.txt"],
        "all": files,
    }[given]
    found = discover_pages(source)
    assert pairs(found) == {"A/f1r.jpg": ("A/f1r.jpg", "a"), "B/f1r.JPG": ("B/f1r.JPG", "b")}
    assert found.documents == {"A": {"hand": "Ann", "date": "s. xii"}, "B": {"date": "1250"}}
    assert not found.skipped


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize(
    ("image", "transcription", "stated"),
    [
        ("A/images/f1.jpg", "A/alto/f1.xml", "f1.jpg"),
        ("A/f1.jpg", "A/page/0001.xml", "C:\\scans\\f1.tif"),
        ("A/OCR-D-IMG/f1.jpg", "A/seg.xml", "OCR-D-IMG/f1.jpg"),
        ("A/f1.jpg", "A/f1.xml", "the old name.jpg"),
        ("A/f1.jpg", "export/f1.xml", ""),
    ],
)
def test_an_image_in_another_folder_is_found(make, whole, image, transcription, stated):
    top = make(image, (transcription, xml(stated)))
    assert pairs(discover_pages(top if whole else top / transcription)) == {
        "A/f1.jpg": (image, "abc")
    }


def test_parallel_trees_keep_their_books_apart(make):
    top = make(*(e for b in "AB" for e in (f"img/{b}/f.jpg", (f"xml/{b}/f.xml", xml("f.jpg", b)))))
    assert pairs(discover_pages(top)) == {f"{b}/f.jpg": (f"img/{b}/f.jpg", b) for b in "AB"}


def test_two_files_for_one_image_give_one_page(make):
    top = make("f.jpg", ("f.clean.xml", xml("f.jpg", "second")), ("f.xml", xml("f.jpg", "first")))
    found = discover_pages(top)
    assert pairs(found) == {"top/f.jpg": ("f.jpg", "first")}
    assert [each.file for each in found.skipped] == ["f.clean.xml"]


def test_a_missing_image_is_never_borrowed_from_another_book(make):
    top = make("A/f2.jpg", ("A/f1.xml", xml("f1.jpg")), "B/f1.jpg", ("B/f9.xml", "<alto"))
    found = discover_pages(top)
    assert {text for _, text in pairs(found).values()} == {None}
    reasons = {each.file: each.reason for each in found.skipped}
    assert "not found" in reasons["A/f1.xml"]
    assert "cannot be read" in reasons["B/f9.xml"]


def test_books_of_one_name_stay_apart(make):
    found = discover_pages(make("Paris/12/f.jpg", "Rome/12/f.jpg"))
    assert list(found.documents) == ["Paris/12", "Rome/12"]


def test_a_table_may_name_folders_and_give_two_years(make):
    table = "Shelfmark,Folder,notBefore,notAfter\nMS 1,data/0012,1100,1199\nMS 2,data/x,1,2\n"
    found = discover_pages(make("data/0012/f.jpg", ("registry.csv", table)) / "data/0012")
    assert found.documents == {"0012": {"date": "1100 to 1199"}}


def test_a_table_may_describe_each_page(make):
    table = "file,document,hand,date\n1.jpg,A,Ann,1200\n2.jpg,A,Bob,1200\n3.jpg,B,,1300\n"
    found = discover_pages(make("1.jpg", "2.jpg", "3.jpg", ("pages.csv", table)))
    assert found.documents == {"A": {"date": "1200"}, "B": {"date": "1300"}}
    assert found.described["A/2.jpg"] == {"hand": "Bob", "date": "1200"}


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("document,date\nA,1200\nA,1300\n", "neither is used"),
        ("document,date\nZ,1200\n", "None of its rows"),
        ("colour,date\nA,1200\n", "no column"),
    ],
)
def test_a_table_that_cannot_be_used_is_named(make, table, words):
    found = discover_pages(make("A/f.jpg", ("t.csv", table)))
    assert found.documents == {"A": {}}
    assert [(each.file, words in each.reason) for each in found.skipped] == [("t.csv", True)]


def test_the_latin_example_is_eight_dated_books(data_folder):
    found = discover_pages(data_folder / "latin-pages")
    assert (len(found.pages), len(found.documents)) == (17, 8)
    assert found.documents["UBL758"]["date"] == "1320 to 1340"
    assert all(page.read_layout for page in found.pages)
