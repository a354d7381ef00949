from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from tdcore.analysis.paleography import queries
from tdcore.analysis.paleography.dating import models as date_models
from tdcore.analysis.paleography.dating.answers import date_documents, prepare_dating
from tdcore.analysis.paleography.dating.models import DocumentModels, PeriodModels
from tdcore.analysis.paleography.dating.regions import region_folds, regions_held_out
from tdcore.analysis.paleography.evidence import OUT_OF_RANGE, TOO_FEW
from tdcore.analysis.paleography.features import Shapes
from tdcore.analysis.paleography.years import span_text, whole_year
from tdcore.corpus.datasets import load_dataset
from tdcore.errors import InputError

TEN = (2, 8, 14, 17, 20, 26, 29, 35, 41, 47)


@pytest.fixture(scope="module")
def dater(books):
    return prepare_dating(books(*range(1, 30), *range(31, 49)))


def ask(dater, query, leave_out=()):
    (document,) = queries.split_queries(dater.reference.corpus, query, for_dating=True)
    return dater.date(document, leave_out)


def interval(answer):
    return answer.year, answer.low, answer.high


def random_shapes(seed):
    rng = np.random.default_rng(seed)
    dates = np.sort(rng.uniform(1100, 1500, (9, 1)) + rng.uniform(0, 60, (9, 2)), axis=1)
    vectors = rng.normal(size=(300, 100)).astype(np.float32)
    return Shapes(vectors, rng.integers(0, 3, 300), rng.integers(0, 9, 300), np.arange(300)), dates


def test_support_is_a_difference_of_log_distances_and_volumes():
    shapes, dates = random_shapes(0)
    models = PeriodModels.fit(shapes, dates, 3)
    crop, letter = shapes.vectors[0, : date_models.DIMENSIONS], shapes.letters[0]
    costs = []
    for centroid, root in zip(models.centroids[letter], models.whiteners[letter], strict=True):
        covariance = np.linalg.inv(root.T.astype(float) @ root)
        distance = (crop - centroid) @ np.linalg.solve(covariance, crop - centroid)
        costs.append(np.log(distance) + np.linalg.slogdet(covariance)[1] / len(crop))
    costs = np.reshape(costs, (len(date_models.WIDTHS), -1))
    expected = costs.mean(axis=1, keepdims=True) - costs
    np.testing.assert_allclose(models.support(shapes)[0], expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_slopes_account_for_the_whole_move_from_no_evidence(seed):
    shapes, dates = random_shapes(seed)
    vote, documents = PeriodModels.fit(shapes, dates, 3).vote, DocumentModels.fit(shapes, dates, 3)
    support = np.random.default_rng(seed).normal(0, 0.1, (2, date_models.PERIODS))
    moved = vote.read(support)[0] - vote.years.mean()
    np.testing.assert_allclose((vote.slopes(support) * support[:, None]).sum(-1), moved, atol=0.01)

    query, weights = shapes.take(np.arange(20)), csr_array(np.full((1, 20), 0.05))
    departures = query.vectors - documents.means[query.letters]
    pulls = np.einsum("rnd,nd->r", documents.slopes(query, weights)[:, query.letters], departures)
    years, _ = documents.read(documents.likeness(query, weights))
    np.testing.assert_allclose(documents.origins + pulls / 20, years[0], atol=0.01)


def test_a_book_is_dated_and_its_letters_add_up_to_the_year(dater, books):
    answer = ask(dater, books(30))
    assert answer.low <= 1295 <= answer.high
    assert answer.high - answer.low < 250
    assert answer.evidence.total == pytest.approx(answer.year, abs=0.51)
    record = answer.record()
    total = record["start"] + sum(line["contribution"] for line in record["contributions"])
    assert total == pytest.approx(answer.evidence.total)


def test_the_letters_beat_both_controls(dater):
    errors = dater.errors
    assert errors["mean_error"] < 0.5 * min(errors["median_guess_error"], errors["tone_error"])
    assert errors["groups"] == 16, "a scribe's books are held out together"


def test_leaving_a_letter_out_is_as_if_it_had_not_been_cut(dater, books):
    query = books(30)
    without = ask(dater, query, ["g", "a"])
    assert without.letters == 54
    uncut = ask(dater, query.take(~np.isin(query.labels, ["g", "a"])))
    assert without.evidence.total == pytest.approx(uncut.evidence.total)
    assert without.evidence.total != pytest.approx(ask(dater, query).evidence.total, abs=0.01)


def test_marks_fall_where_a_crop_was_changed(dater, books):
    evidence = ask(dater, books(30)).evidence
    usual = evidence.reference.shapes.vectors[0]
    space = evidence.reference.space
    top = np.zeros(space.axes.shape[1], np.float32)
    top[: len(top) // 4] = 1
    on_top = replace(evidence, worth=lambda crops: (crops.vectors - usual) @ space.axes @ top)
    marks = np.abs(on_top.exhibit(0).marks)
    assert marks[:10].mean() > 2 * marks[16:].mean()


def test_marks_point_the_way_that_their_crop_pulls(dater, books):
    evidence = ask(dater, books(30)).evidence
    marked = [evidence.exhibit(place).marks.sum() for place in range(len(evidence.shapes))]
    assert np.corrcoef(marked, evidence.contributions)[0, 1] > 0.5


@pytest.mark.parametrize("disguise", ["none", "renamed", "noisy", "same name, other crops"])
def test_a_query_is_never_its_own_evidence(books, disguise):
    reference, query = books(*TEN, 23), books(23)
    if disguise in ("renamed", "noisy"):
        query = books(23, document="unknown", file=np.arange(60).astype(str))
    if disguise == "noisy":
        noise = np.random.default_rng(0).normal(0, 0.005, query.images.shape).astype(np.float32)
        query = replace(query, images=np.clip(query.images * (1 + noise), 0, 1))
    if disguise.startswith("same name"):
        reference = reference.take(~np.isin(reference.column("file"), query.column("file")[::2]))
        query = query.take(np.arange(0, 60, 2))
    (inside,), (outside,) = date_documents(reference, query), date_documents(books(*TEN), query)
    assert inside.query.withheld == {"Simulated MS 23"}
    assert interval(inside) == interval(outside)
    assert inside.dater.errors == pytest.approx(outside.dater.errors, rel=1e-4)


def test_many_documents_of_the_reference_are_withheld_in_batches(books, monkeypatch):
    monkeypatch.setattr(queries, "MOST_REFITS", 2)
    answers = list(date_documents(books(*TEN), books(*TEN[:4], 30)))
    assert len(answers) == 5
    assert len({answer.dater for answer in answers}) == 3
    assert all(answer.query.name not in answer.reference.documents for answer in answers)


def test_tone_is_no_evidence_but_the_control_sees_it(books, changed):
    reference = books(*TEN)
    shade = reference.table["date_from"] / 2000
    telling = changed(reference, ground_tone=shade, ink_tone=shade / 2)
    (plain,), (toned,) = date_documents(reference, books(30)), date_documents(telling, books(30))
    assert interval(plain) == interval(toned)
    assert toned.dater.errors["tone_error"] < 0.6 * plain.dater.errors["tone_error"]


def test_dates_known_only_to_the_century_give_no_false_precision(books, changed):
    reference = books(*range(1, 49, 2))
    century = reference.table["date_from"] // 100 * 100
    (answer,) = date_documents(
        changed(reference, date_from=century, date_to=century + 99), books(30)
    )
    assert answer.high - answer.low >= 80
    assert answer.low <= 1295 <= answer.high


def test_the_interval_reaches_a_script_that_one_reference_shows(books, changed):
    reference = books(*range(1, 13), *range(16, 25), 47)
    late = reference.column("document") == "Simulated MS 47"
    years = np.where(late, 2400.0, reference.table["date_from"])
    dater = prepare_dating(changed(reference, date_from=years, date_to=years))
    rare, usual = ask(dater, books(46)), ask(dater, books(13))
    assert rare.low <= 2400 <= rare.high
    assert usual.high - usual.low < 400


def test_refusals_say_what_would_help(dater, books):
    few = ask(dater, books(30).take(np.arange(3)))
    assert (few.year, few.declined) == (None, TOO_FEW)
    assert "Cut twenty or more" in few.advice
    assert "labelled Alpha" in ask(dater, books(30, letter="Alpha")).advice
    query = books(30)
    turned = ask(dater, replace(query, images=query.images.swapaxes(1, 2).copy()))
    assert (interval(turned), turned.declined) == ((None, None, None), OUT_OF_RANGE)


def test_unlabelled_letters_are_labelled_by_a_model_and_said_to_be(books, changed):
    reference, query = books(*TEN), books(30)
    reference, query = (one.take(one.labels < "h") for one in (reference, query))
    (answer,) = date_documents(reference, changed(query, letter="", document="", hand=""))
    assert answer.query.name == "teaching"
    assert (answer.query.labels == query.labels).mean() > 0.9
    assert "Model-labelled" in answer.query.notes[0]
    assert answer.low <= 1295 <= answer.high


@pytest.mark.parametrize(
    ("numbers", "columns", "words"),
    [
        (TEN[:3], {}, "at least 4 dated documents"),
        (TEN, {"date_to": np.nan}, "has 0"),
        (TEN, {"date_from": 1200, "date_to": 1200}, "same date"),
        (TEN, {"letter": lambda table: table["document"]}, "letter in common"),
    ],
)
def test_a_reference_that_cannot_date_says_why(books, numbers, columns, words):
    with pytest.raises(InputError, match=words):
        prepare_dating(books(*numbers, **columns))


def test_too_many_documents_are_refused(teaching, changed):
    with pytest.raises(InputError, match="limit is 2,000"):
        prepare_dating(changed(teaching, document=teaching.column("file")))


def test_regions_are_held_out_whole(books):
    assert region_folds(np.array(["A", "B", "A?", "", "A or B", "?"])) == [[0, 2, 4], [1]]
    assert regions_held_out(books(*TEN)).empty
    table = regions_held_out(books(*TEN, region=np.repeat(["North", "South"] * 5, 60)))
    assert sorted(table["region"]) == ["North"] * 5 + ["South"] * 5
    assert table["error"].mean() < table["median error"].mean()


def test_there_is_no_year_zero():
    assert [whole_year(year) for year in (-0.3, 0.3, -196.6)] == [-1, 1, -197]
    assert span_text(-210, -150) == "210 to 150 BC"
    assert span_text(-20, 30) == "20 BC to AD 30"


@pytest.mark.usefixtures("data_folder")
def test_papyri_are_dated_and_medieval_books_declined():
    dater = prepare_dating(load_dataset("hell-char"))
    assert dater.errors["mean_error"] <= 23
    assert 0.72 <= dater.errors["coverage"] <= 0.9
    assert dater.errors["median_width"] <= 80
    later = queries.split_queries(dater.reference.corpus, load_dataset("med-char"), for_dating=True)
    assert sum(dater.date(query).year is None for query in later) >= 21


@pytest.mark.usefixtures("data_folder")
def test_a_small_reference_declines_another_script_and_dates_its_own():
    papyri, books = load_dataset("hell-char"), load_dataset("med-char")
    names = np.unique(papyri.column("document"))
    ten, others = (papyri.take(np.isin(papyri.column("document"), names[n::15])) for n in (0, 1))
    assert np.mean([answer.year is None for answer in date_documents(ten, books)]) > 0.85
    assert np.mean([answer.year is None for answer in date_documents(books, others)]) > 0.7
    assert all(answer.year for answer in date_documents(ten, others))
