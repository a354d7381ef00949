import json
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tdcore.analysis.validation import folds
from tdcore.corpus.io import describing, files
from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.sources import open_corpus
from tdcore.errors import InputError


def rows(corpus, *columns):
    return sorted(corpus.table[["file", *columns]].itertuples(index=False, name=None))


def reasons(corpus):
    return {each.file: each.reason for each in corpus.skipped}


@pytest.mark.parametrize("packed", [False, True])
def test_clutter_and_a_wrapping_folder_are_ignored(packed, folder_of, zip_of):
    clutter = ["__MACOSX/mine/a/._1.png", "mine/a/._1.png", ".DS_Store", "mine/b/Thumbs.db"]
    content = {"mine/a/1.png": 1, "mine/b/1.JPG": 2, "mine/~$letters.xlsx": "lock"}
    corpus = open_corpus((zip_of if packed else folder_of)(content | dict.fromkeys(clutter, "x")))
    assert rows(corpus, "letter", "document") == [("a/1.png", "a", ""), ("b/1.JPG", "b", "")]
    assert corpus.skipped == ()


def test_names_that_the_system_could_not_decode_stay_apart():
    names = ["\udcce\udcb1/1.png", "\udce9/1.png", "\udce8/1.png"]
    assert list(map(files.portable_name, names)) == ["α/1.png", "%e9/1.png", "%e8/1.png"]


def test_case_keeps_classes_apart(zip_of):
    assert rows(open_corpus(zip_of({"a/1.png": 1, "A/1.png": 2})), "letter") == [
        ("A/1.png", "A"),
        ("a/1.png", "a"),
    ]


@pytest.mark.parametrize("pattern", ["{document}/{letter}/f1r.jpg", "{letter}/{document}/f1r.jpg"])
def test_two_levels_of_folders_give_document_and_letter(pattern, zip_of):
    wanted = [(letter, document) for letter in "ab" for document in ("MS 1", "MS 2")]
    names = [pattern.format(letter=letter, document=document) for letter, document in wanted]
    table = "Shelfmark;Scribe;Date\nMS 1;Hugo;s. xii\n"
    corpus = open_corpus(zip_of(dict(zip(names, range(4), strict=True)) | {"mss.csv": table}))
    assert sorted(row[1:] for row in rows(corpus, "letter", "document")) == wanted
    assert {row[1:] for row in rows(corpus, "document", "hand", "date")} == {
        ("MS 1", "Hugo", "s. xii"),
        ("MS 2", "MS 2", ""),
    }


def test_loose_images_have_no_labels(folder_of, zip_of, crop):
    folder = folder_of({"1.png": 1, "2.png": 2})
    for source in (
        folder,
        [folder / "1.png", folder / "2.png"],
        zip_of({"new/1.png": 1, "new/2.png": 2}, "new.zip"),
        {"chosen/1.png": crop(1), "chosen/2.png": crop(2)},
    ):
        assert rows(read_corpus(source), "letter") == [("1.png", ""), ("2.png", "")]
    assert len(open_corpus(folder / "1.png")) == 1


@pytest.mark.parametrize(
    "spelling",
    [
        "{}/f1r.jpg",
        "{}\\f1r.jpg",
        "./{}/f1r.jpg",
        "C:\\Scans\\crops\\{}\\f1r.jpg",
        "{}/F1R.JPG",
        "{}/f1r",
        "f1r.jpg",
    ],
)
def test_a_row_finds_its_image_however_it_is_spelt(spelling, folder_of):
    table = "".join(
        f"{spelling.format(ms)},{letter},{ms}\n" for ms, letter in (("é", "a"), ("B", "b"))
    )
    content = {"crops/e\u0301/f1r.jpg": 1, "crops/B/f1r.jpg": 2}
    corpus = open_corpus(folder_of(content | {"t.csv": "file,letter,document\n" + table}))
    assert rows(corpus, "letter") == [("crops/B/f1r.jpg", "b"), ("crops/é/f1r.jpg", "a")]
    assert corpus.skipped == ()


def test_a_row_never_takes_another_image_or_a_file_outside(folder_of):
    outside = folder_of({"secret.png": 9}) / "secret.png"
    table = (
        f"file,letter\nms3/1.png,a\n2.png,b\n3.png,c\n3.png,d\n4.png,e\n4.png,e\n,f\n{outside},g\n"
        f"../{outside.parent.name}/secret.png,h\n"
    )
    images = ["ms1/1.png", "ms1/2.png", "ms2/2.png", "3.png", "4.png"]
    corpus = open_corpus(folder_of(dict(zip(images, range(5), strict=True)) | {"t.csv": table}))
    assert rows(corpus, "letter") == [("4.png", "e")]
    why = reasons(corpus)
    assert "no such file" in why["ms3/1.png"]
    assert "not listed" in why["ms1/1.png"]
    assert "ms1/2.png or ms2/2.png" in why["2.png"]
    assert "listed twice" in why["3.png"]
    assert "names no file" in why["t.csv row 8"]


def test_a_table_with_only_some_columns(folder_of):
    by_letter = {"a/1.png": 1, "b/2.png": 2, "t.csv": "file,year\n1.png,1200\n2.png,1300"}
    assert open_corpus(folder_of(by_letter)).labels.tolist() == ["a", "b"]
    by_document = {"p/1.png": 1, "q/2.png": 2, "t.csv": "file,document\n1.png,P\n2.png,Q"}
    assert open_corpus(folder_of(by_document)).labels.tolist() == ["", ""]


def test_a_table_in_each_folder(folder_of):
    tables = {f"{ms}/letters.csv": f"file,letter\n1.png,{ms}" for ms in "pq"}
    folder = folder_of({"p/1.png": 1, "q/1.png": 2, "p/old.csv": "file,letter\n1.png,z"} | tables)
    assert rows(open_corpus(folder), "letter") == [("p/1.png", "p"), ("q/1.png", "q")]


def test_excels_tab_separated_text_is_a_table_but_notes_are_not(folder_of):
    table = "File\tLabel\r\n1.png\tα\r\n".encode("utf-16")
    corpus = open_corpus(folder_of({"1.png": 1, "list.txt": table, "notes.txt": "See 1.png"}))
    assert rows(corpus, "letter") == [("1.png", "α")]
    assert list(reasons(corpus)) == ["notes.txt"]


def test_a_broken_table_is_never_passed_over_in_silence(folder_of):
    with pytest.raises(InputError, match=r"t\.csv: No column of file names"):
        open_corpus(folder_of({"crops/1.png": 1, "t.csv": "id,letter\n1,a"}))
    assert "t.xlsx" in reasons(open_corpus(folder_of({"a/1.png": 1, "b/1.png": 2, "t.xlsx": ""})))


def test_bad_images_are_skipped_and_the_rest_stay_with_their_rows(folder_of, crop):
    bad = {"a/1.png": b"", "a/3.png": crop(3)[:90], "a/5.png": crop(5, ink=220), "a/7.txt": "notes"}
    good = {"a/2.png": 2, "a/4.png": 4, "b/6.png": 6}
    corpus, clean = open_corpus(folder_of(bad | good)), open_corpus(folder_of(good))
    assert np.array_equal(corpus.images, clean.images)
    assert corpus.digest == clean.digest
    for name, word in zip(bad, ("empty", "truncated", "blank", "not an image"), strict=True):
        assert word in reasons(corpus)[name]
    with pytest.raises(InputError, match=r"no usable letter.*a/1\.png: The file is empty"):
        open_corpus(folder_of(bad))


@pytest.mark.parametrize("inverted", [{0}, set(range(6))])
def test_negatives_give_the_same_letters_and_are_named(inverted, folder_of, crop):
    clean = {f"a/{seed}.png": seed for seed in range(6)}
    mixed = clean | {f"a/{seed}.png": crop(seed, ink=215, ground=35) for seed in inverted}
    corpus, expected = open_corpus(folder_of(mixed)), open_corpus(folder_of(clean))
    assert np.array_equal(corpus.images, expected.images)
    assert np.array_equal(corpus.crop(0), expected.crop(0))
    assert "light ink on a dark ground" in corpus.notes[0]
    assert "a/0.png" in corpus.notes[0]


def test_duplicates_and_lone_examples_are_kept_and_reported(folder_of, crop):
    content = {f"{letter}/{n}.png": 10 * n + k for k, letter in enumerate("ab") for n in range(5)}
    corpus = open_corpus(folder_of(content | {"a/copy.tif": crop(0, "TIFF"), "z/1.png": 99}))
    assert len(corpus) == 12
    assert "a/0.png = a/copy.tif" in corpus.notes[0]
    assert "only one example of z" in corpus.notes[1]
    for split in folds(corpus):
        assert not set(corpus.fingerprints[split.train]) & set(corpus.fingerprints[split.test])


def test_members_that_point_outside_are_refused(zip_of):
    outside = ["../up.png", "/root.png", "C:\\drive.png", "a/..\\..\\back.png"]
    path = zip_of({"a/1.png": 1} | dict.fromkeys(outside, 2))
    with zipfile.ZipFile(path, "a") as archive:
        link = zipfile.ZipInfo("a/link.png")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, "../../elsewhere")
    corpus = open_corpus(path)
    assert len(corpus) == 1
    assert ["outside" in why for why in reasons(corpus).values()] == [True] * 5


def test_zip_names_from_macos_and_a_damaged_zip(zip_of):
    path = zip_of({"XX/1.png": 1, "b/1.png": 2})
    path.write_bytes(path.read_bytes().replace(b"XX/", "α/".encode()))
    assert open_corpus(path).labels.tolist() == ["b", "α"]
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="not a whole zip"):
        open_corpus(path)


@pytest.mark.parametrize(
    ("module", "limit", "words"),
    [
        (files, "MAX_ARCHIVE_BYTES", "unpacks past the limit"),
        (files, "MAX_FILES", "too many files"),
        (files, "MAX_FILE_BYTES", "too large"),
        (describing, "MAX_ROWS", "3 letters"),
    ],
)
def test_limits_refuse_before_anything_is_unpacked(module, limit, words, zip_of, monkeypatch):
    path = zip_of({"a/1.png": 1, "a/2.png": 2, "b/3.png": 3})
    monkeypatch.setattr(module, limit, 2)
    monkeypatch.setattr(files.Entry, "open", None)
    with pytest.raises(InputError, match=words):
        open_corpus(path)


HARVEST = {
    **{
        f"{kind}/{n}.png": 10 * k + n
        for k, kind in enumerate(("letters", "untouched"))
        for n in (1, 2)
    },
    "letters.csv": "file,letter,document,date,page,x,y,width,height,confidence,status,untouched\n"
    "letters/1.png,a,MS,II BC,1r.jpg,1,2,3,4,0.9,accepted,untouched/1.png\n"
    "letters/2.png,b,MS,II BC,1r.jpg,5,6,7,8,0.1,doubtful,untouched/2.png\n",
}


def test_doubtful_cuts_are_read_but_kept_from_models(folder_of):
    folder = folder_of(HARVEST)
    assert rows(read_corpus(folder), "status")[1] == ("letters/2.png", "doubtful")
    corpus = open_corpus(folder)
    assert rows(corpus, "x", "height", "confidence") == [("letters/1.png", 1, 4, 0.9)]
    assert corpus.skipped == ()


def test_inspect(folder_of, run_cli):
    table = HARVEST["letters.csv"] + "3.png,NA,0012,AH 600\n4.png,c\n"
    folder = folder_of(HARVEST | {"letters.csv": table, "3.png": 3, "4.png": b""})
    result = run_cli("inspect", folder, "--json")
    assert json.loads(result.stdout) == {
        "letters": [
            {"file": "letters/1.png", "letter": "a", "document": "MS", "date": [-200, -101]},
            {"file": "3.png", "letter": "NA", "document": "0012", "date": None},
        ],
        "skipped": [
            {"file": "4.png", "reason": "The file is empty."},
            {"file": "letters/2.png", "reason": "It is doubtful, and waits for review."},
        ],
    }
    assert "“AH 600” (letters.csv row 4, 3.png)" in result.stderr
    assert "200 BC to 101 BC" in run_cli("inspect", folder).stdout
    missing = run_cli("inspect", folder / "absent")
    assert missing.returncode != 0
    assert "no file, folder or data set" in missing.stderr


HEADERS = st.sampled_from(
    [
        "file",
        "letter",
        "document",
        "folder",
        "date",
        "from",
        "x",
        "status",
        "negative",
        "untouched",
        "?",
    ]
)
CELLS = st.sampled_from(
    ["", "1.png", "a/1.png", "a", "..", "/", "2", "inf", "yes", "s. xii", '"', "doubtful"]
)


@settings(max_examples=80, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(HEADERS, max_size=4), st.lists(st.lists(CELLS, max_size=4), max_size=4))
def test_with_any_table_each_image_is_read_or_named(crop, header, body):
    images = {"a/1.png": crop(1), "b/1.png": crop(2), "2.png": crop(3)}
    table = "\n".join(map(",".join, [header, *body])).encode()
    try:
        corpus = read_corpus(images | {"t.csv": table})
    except InputError:
        return
    assert np.isfinite(corpus.images).all()
    assert "untouched" in header or set(images) <= {*corpus.table["file"], *reasons(corpus)}


def test_a_misspelt_status_or_an_ambiguous_number_is_named_and_not_guessed(folder_of):
    table = "file;letter;status;x\n1.png;a;exclude;1,200\n2.png;a;;12,5\n"
    corpus = read_corpus(folder_of({"1.png": 1, "2.png": 2, "letters.csv": table}))
    assert corpus.table["status"].tolist() == ["doubtful", "accepted"]
    assert corpus.table["x"].fillna(-1).tolist() == [-1, 12.5]
    assert all(any(cell in note for note in corpus.notes) for cell in ("“exclude”", "“1,200”"))
    theirs = read_corpus(folder_of({"1.png": 1, "list.csv": "file,status\n1.png,Microfilm\n"}))
    assert theirs.table["status"].tolist() == ["accepted"]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("file;letter\nP1/1.png;α\nP2/2.png;β".encode("cp1253"), "CSV UTF-8"),
        ("file,letter\nP1/1.png,a,b,c\nP2/2.png,b", "more cells than the header"),
    ],
)
def test_folders_do_not_become_labels_when_their_table_cannot_be_read(folder_of, table, words):
    with pytest.raises(InputError, match=words):
        open_corpus(folder_of({"P1/1.png": 1, "P2/2.png": 2, "my table.csv": table}))
