from dataclasses import replace

import numpy as np
import pytest

from tdcore.analysis.paleography import queries
from tdcore.analysis.paleography.dating import date_documents, prepare_dating
from tdcore.analysis.paleography.dating.regions import region_folds, regions_held_out
from tdcore.analysis.paleography.dating.suspects import isolated_dates
from tdcore.analysis.paleography.evidence import OUT_OF_RANGE, TOO_FEW
from tdcore.corpus.datasets.joining import join_corpora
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


def test_a_book_is_dated_and_its_letters_add_up_to_the_year(dater, books):
    answer = ask(dater, books(30))
    assert answer.low <= 1295 <= answer.high
    assert answer.high - answer.low < 250
    assert answer.evidence.total == pytest.approx(answer.year, abs=0.51)
    record = answer.record()
    total = record["start"] + sum(line["contribution"] for line in record["contributions"])
    assert total == pytest.approx(answer.evidence.total)


def test_the_headline_names_the_document_and_the_span(dater, books):
    dated, declined = ask(dater, books(30)), ask(dater, books(30).take(np.arange(3)))
    assert dated.headline == (
        f"Simulated MS 30: about {dated.year} (80% interval {dated.low} to {dated.high}); "
        "judged within 902 to 1504"
    )
    assert declined.headline == (
        "Simulated MS 30: no date, too few letters; judged within 902 to 1504"
    )
    assert dated.record()["open"] is None
    assert dated.curve["year"] @ dated.curve["share"] == pytest.approx(dated.year, abs=0.51)


def test_each_part_of_a_mixed_query_gets_its_own_date(books):
    def halves(whole):
        return [
            replace(whole, name=name, rows=whole.rows[at], labels=whole.labels[at])
            for name, at in (("early", slice(60)), ("late", slice(60, None)))
        ]

    (answer,) = date_documents(books(*TEN), books(3, 30, document="Mixed"), split=halves)
    early, late = answer.record()["parts"]
    assert early["high"] < 1295
    assert late["low"] > 930
    assert answer.record()["notes"][-1] == late["headline"]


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
    stretched = changed(reference, date_from=years, date_to=years)
    dater = prepare_dating(stretched, confirmed=["Simulated MS 47"])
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


@pytest.mark.parametrize("change", ["shuffled", "renamed", "entered twice", "respelt"])
def test_order_names_duplicates_and_spelling_change_nothing(books, changed, change):
    reference, query = books(*TEN, 5, 23), books(30)
    plain = ask(prepare_dating(reference), query)
    names = np.array([name[::-1] for name in reference.column("document")])
    renamed = changed(reference, document=names, hand=[h[::-1] for h in reference.column("hand")])
    if change == "shuffled":
        rng = np.random.default_rng(0)
        reference, query = (one.take(rng.permutation(len(one))) for one in (reference, query))
    elif change == "respelt":
        query = changed(query, letter=query.table["letter"].replace({"s": "ſ", "r": "ꝛ", "u": "v"}))
        reference = changed(reference, letter=reference.table["letter"].replace("i", "j"))
    else:
        reference = renamed if change == "renamed" else join_corpora("twice", [renamed, reference])
    other = ask(prepare_dating(reference), query)
    assert (interval(other), other.letters) == (interval(plain), plain.letters)
    assert other.dater.errors == pytest.approx(plain.dater.errors, rel=1e-4)
    assert other.dater.errors["documents"] == 12


def test_withholding_a_document_by_name_withholds_its_copy(books):
    twice = join_corpora("twice", [books(*TEN, 23), books(23, document="A copy")])
    assert len(prepare_dating(twice, {"Simulated MS 23"}).reference.documents) == len(TEN)


@pytest.mark.parametrize("slip", [115, 11500, -1150])
def test_a_mistyped_date_is_named_and_set_aside_until_confirmed(books, changed, slip):
    reference = books(*TEN, 5, 18)
    years = reference.table["date_from"].mask(
        reference.table["document"] == "Simulated MS 18", slip
    )
    mistyped = changed(reference, date_from=years, date_to=years)
    (answer,), (without,) = (date_documents(r, books(30)) for r in (mistyped, books(*TEN, 5)))
    assert interval(answer) == interval(without)
    assert answer.record()["set_aside"] == ["Simulated MS 18"]
    assert "Simulated MS 18 was set aside" in answer.record()["notes"][0]
    confirmed = prepare_dating(mistyped, confirmed=["Simulated MS 18"])
    assert confirmed.suspects.empty
    assert slip in confirmed.span


def test_evenly_spread_dates_are_seldom_doubted():
    rng = np.random.default_rng(0)
    draws = [rng.uniform(800, 1500, (size, 1)).repeat(2, 1) for size in (4, 6, 12, 30) * 100]
    assert np.mean([len(isolated_dates(dates)) > 0 for dates in draws]) < 0.04


def test_no_interval_leaves_the_span_and_a_side_that_reaches_its_end_is_open(books, changed):
    reference = books(2, 17, 29, 47)
    years = np.repeat([800.0, 1150, 1500, 1950], 60)
    stretched = changed(reference, date_from=years, date_to=years)
    answers = [a for a in date_documents(stretched, books(1, 3, 16, 30, 46, 48)) if a.year]
    assert len(answers) >= 4
    for answer in answers:
        assert 800 <= answer.low <= answer.year <= answer.high <= 1950
        assert (answer.low == 800) == (answer.open in ("before", "both"))
        assert (answer.high == 1950) == (answer.open in ("after", "both"))
    late = ask(prepare_dating(books(*range(1, 46))), books(47))
    assert (late.open, late.interval_text) == ("after", f"{late.low} or later")
