import json
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageFilter

from tdcore.analysis.paleography.dating import date_documents, prepare_dating
from tdcore.analysis.paleography.dating.dater import covered
from tdcore.analysis.paleography.evidence import OUT_OF_RANGE
from tdcore.analysis.paleography.queries import split_queries
from tdcore.analysis.paleography.recognition import same_page
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.datasets.joining import join_corpora
from tdcore.corpus.datasets.library import Library, latin_library, library_path, with_library
from tdcore.corpus.sources import accepted
from tdcore.errors import InputError
from tdcore.folios.harvest import harvest_page
from tdcore.folios.harvested import harvest_corpus
from tdcore.folios.io.transcriptions import read_layout
from tdcore.folios.layout import Page

HUMANIST, NAME = "latin-pages/data/Latin8236/f145.jpeg", "Paris. BnF, Latin 8236"
LATE = (
    "LaurentianusPluteus53.09/Plut._53.09_0395.jpg",
    "BGO-511/SBB_PK_Mgo511_026r.jpg",
    "SBB_PK_Hdschr25/SBB_PK_Hdschr25_022r.jpg",
)


def cut(path, alter=None, quality=95, document="Leaf"):
    data = path.read_bytes()
    if alter:
        alter(Image.open(path)).save(saved := BytesIO(), "jpeg", quality=quality)
        data = saved.getvalue()
    layout = read_layout(path.with_suffix(".xml").read_bytes())
    page = Page("leaf.jpg", document, lambda: data, lambda: layout)
    return accepted(harvest_corpus([harvest_page(page)]))


@pytest.fixture(scope="module")
def latin():
    return load_dataset("latin")


@pytest.fixture(scope="module")
def leaf(data_folder):
    return cut(data_folder / HUMANIST)


@pytest.fixture(scope="module")
def caroline(data_folder):
    return cut(data_folder / "codex/VLO41/GT/alto/f23r.jpg", document="VLO 41")


def test_the_library_is_small_credited_and_holds_no_single_letter():
    library = latin_library()
    books = library.manuscripts
    assert library_path("latin").stat().st_size < 15e6
    assert library.counts[library.counts > 0].min() >= 5
    assert len(library.pictures) == np.count_nonzero(library.counts)
    assert len(books) >= 140
    assert books["document"].is_unique
    assert books["credit"].str.contains("CC BY").all()
    assert not books["document"].str.contains("VLO").any()
    assert set(library.pages["document"]) == set(books["document"])
    assert books.set_index("document").loc[NAME, "date"] == "1471-1499"


def test_a_library_is_read_as_it_was_saved_and_another_version_is_refused(tmp_path):
    library, path = latin_library(), tmp_path / "library.npz"
    replace(library, pictures=library.pictures[:3]).save(path)
    again = Library.load(path)
    assert again.manuscripts.equals(library.manuscripts)
    assert np.array_equal(again.centroids, library.centroids)
    with np.load(path) as stored:
        np.savez(tmp_path / "later.npz", **dict(stored) | {"version": 2})
    with pytest.raises(InputError, match="another version"):
        Library.load(tmp_path / "later.npz")


def test_its_manuscripts_are_dated_when_held_out(latin):
    dater = prepare_dating(latin)
    assert dater.errors["mean_error"] <= 42 < dater.errors["median_guess_error"] / 2
    table = dater.held_out.query("`from` >= 1100 and to <= 1500")
    assert 0.72 <= covered(table).mean() <= 0.9
    assert (table["high"] - table["low"]).median() <= 150
    middles = (table["from"] + table["to"]) / 2
    assert (table["year"] - middles).groupby(middles // 100).mean().abs().max() <= 25


def test_a_page_of_the_library_is_recognised_and_is_not_its_own_evidence(latin, leaf):
    (answer,) = date_documents(latin, leaf)
    (without,) = date_documents(latin.take(latin.column("document") != NAME), leaf)
    assert answer.query.withheld == {NAME}
    assert (answer.year, answer.low, answer.high) == (without.year, without.low, without.high)
    assert answer.low <= 1485 <= answer.high
    assert answer.evidence.total == pytest.approx(answer.year, abs=0.51)
    assert answer.evidence.exhibit(0).model.shape == (32, 32)
    assert split_queries(latin, leaf, for_dating=False)[0].withheld == {NAME}


def test_a_page_is_known_by_its_boxes_at_another_size_and_another_page_is_not():
    boxes = latin_library().boxes
    first, second = (boxes[boxes[:, 0] == page, 1:] for page in (40, 41))
    assert same_page(first, first * [1, 0.37, 0.37, 0.37, 0.37] + [0, 55, -20, 0, 0])
    assert not same_page(first, second.astype(float))


def test_a_stranger_is_dated_with_nothing_withheld_whether_labelled_or_not(
    latin, caroline, changed
):
    for query in (caroline, changed(caroline, letter="")):
        (answer,) = date_documents(latin, query)
        assert not answer.query.withheld
        assert answer.year < 1100


def test_the_interval_holds_for_most_scribes_of_a_ninth_century_book(latin, caroline, data_folder):
    others = (cut(data_folder / f"codex/VLO41/GT/alto/f{n}.jpg") for n in ("21r", "29r", "31r"))
    answers = [next(date_documents(latin, page)) for page in (caroline, *others)]
    assert not any(answer.query.withheld for answer in answers)
    assert sum(answer.low <= 888 <= answer.high < 1250 for answer in answers) >= 3


@pytest.mark.parametrize(
    ("alter", "quality"),
    [
        (lambda image: image.convert("L").point(lambda grey: 40 + 0.7 * grey), 95),
        (lambda image: image.reduce(2), 95),
        (lambda image: image, 20),
        (lambda image: image.convert("L").filter(ImageFilter.MinFilter(3)), 95),
    ],
    ids=["greys", "resolution", "JPEG quality", "heavy microfilm"],
)
def test_the_photograph_does_not_move_the_date(latin, data_folder, alter, quality, request):
    path = data_folder / "latin-pages/data/LaurentianusPluteus33.31/40v.jpg"
    (plain,) = date_documents(latin, request.getfixturevalue("gothic"))
    (altered,) = date_documents(latin, cut(path, alter, quality))
    assert altered.query.withheld == plain.query.withheld
    assert abs(altered.year - plain.year) <= 15


@pytest.fixture(scope="module")
def gothic(data_folder):
    return cut(data_folder / "latin-pages/data/LaurentianusPluteus33.31/40v.jpg")


@pytest.mark.usefixtures("data_folder")
def test_another_alphabet_is_declined_even_with_no_labels(latin, changed):
    books = load_dataset("med-char")
    (answer,) = date_documents(latin, changed(books, letter="", document="Greek"))
    assert (answer.year, answer.declined) == (None, OUT_OF_RANGE)


def test_the_users_manuscripts_count_beside_the_library(latin, caroline, changed):
    own = changed(caroline.take(np.arange(0, len(caroline), 2)), date_from=875, date_to=900)
    query = changed(caroline.take(np.arange(1, len(caroline), 2)), document="Fragment")
    (alone,), (joined,) = (date_documents(one, query) for one in (latin, with_library(own)))
    assert joined.nearest["document"][0] == "VLO 41"
    assert joined.dater.errors["documents"] == alone.dater.errors["documents"] + 1
    assert abs(joined.year - 888) < abs(alone.year - 888)


def test_late_pages_get_no_closed_interval_from_an_early_reference(
    data_folder, leaf, caroline, changed
):
    folder = data_folder / "latin-pages/data"
    early = cut(folder / "Egerton821/56r.jpg")
    parts = [
        changed(
            page.take(np.arange(n, len(page), 2)),
            document=f"{year}",
            hand="",
            date_from=year,
            date_to=year,
        )
        for page, years in ((caroline, (880, 895)), (early, (1150, 1190)))
        for n, year in enumerate(years)
    ]
    late = join_corpora("late", [leaf, *(cut(folder / name, document=name) for name in LATE)])
    answers = list(date_documents(join_corpora("early", parts), late))
    assert [(answer.wider, answer.open) for answer in answers] == [("latin", "after")] * 4


def test_the_command_dates_against_the_library(run_cli):
    result = run_cli("date", "latin", "latin", "--document", NAME, "--json")
    (record,) = json.loads(result.stdout)
    assert record["low"] <= 1485 <= record["high"]
    assert (record["withheld"], record["span"]) == ([NAME], [801, 1600])
    assert record["letters"] == sum(line["crops"] for line in record["contributions"]) > 500
