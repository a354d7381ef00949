import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tdcore.analysis.paleography.attribution import outcomes as attribution
from tdcore.analysis.paleography.attribution.answers import (
    attribute_documents,
    attribution_queries,
    prepare_attribution,
)
from tdcore.analysis.paleography.dating import date_documents
from tdcore.analysis.paleography.evidence import OUT_OF_RANGE, TOO_FEW
from tdcore.analysis.paleography.queries import keep_out
from tdcore.analysis.paleography.trust import trust_in
from tdcore.corpus.datasets import load_dataset
from tdcore.errors import InputError

ONE_EACH = range(1, 49, 3)


def test_a_scribe_is_named_from_other_books_and_the_letters_add_up(books):
    thirds = range(3, 49, 3)
    answers = list(attribute_documents(books(*set(range(1, 49)) - set(thirds)), books(*thirds)))
    truth = [f"Scribe {name}" for name in "ABCDEFGHIJKLMNOP"]
    assert [answer.ranking["hand"][0] for answer in answers] == truth
    assert sum(answer.match is not None for answer in answers) >= 5
    for answer in answers:
        best = answer.ranking["score"][0]
        assert answer.evidence.by_letter["contribution"].sum() == pytest.approx(best, abs=1e-4)
        assert answer.needed is None or (best > answer.needed) == (answer.match is not None)
    assert sum(answer.declined == attribution.NONE_OF_THESE for answer in answers) <= 3
    found = answers[0].attributor.validation
    assert found["held_out"] == "documents"
    assert found["right_first"] > 0.8 > 0.3 > found["tone_first"]


def test_absent_scribes_are_seldom_matched(books):
    absent = [*range(4, 7), *range(16, 19), *range(28, 31), *range(40, 43)]
    answers = list(attribute_documents(books(*set(range(1, 49)) - set(absent)), books(*absent)))
    assert sum(answer.match is not None for answer in answers) <= 1
    assert attribution.NONE_OF_THESE in {answer.declined for answer in answers}


@pytest.mark.parametrize("name", ["Simulated MS 28", "a fragment"])
def test_letters_kept_out_name_their_document_whatever_they_are_called(books, changed, name):
    reference, query = keep_out(books(*ONE_EACH), "Simulated MS 28", 20)
    (answer,) = attribute_documents(reference, changed(query, document=name))
    assert not answer.query.withheld
    assert answer.ranking["hand"][0] == "Scribe J"


def test_crops_that_are_in_the_reference_cannot_name_it(books):
    (answer,) = attribute_documents(books(*ONE_EACH), books(28, document="x").take(np.arange(10)))
    assert answer.query.withheld == {"Simulated MS 28"}
    assert "Scribe J" not in answer.record()["ranking"]


def test_a_stray_copy_is_dropped_from_the_query(books, teaching, changed):
    rows = np.flatnonzero(teaching.column("document") == "Simulated MS 29")
    query = changed(teaching.take([0, *rows]), document="x")
    (answer,) = attribute_documents(books(*ONE_EACH), query)
    assert (answer.letters, answer.query.withheld) == (60, frozenset())
    assert "also in the reference: 1 of the crops" in answer.query.notes[0]


def test_a_single_look_alike_still_counts(books):
    reference, query = keep_out(books(*ONE_EACH), "Simulated MS 28", 10)
    query.images[0] = 0.999 * reference.images[0]
    (answer,) = attribute_documents(reference, query)
    assert answer.letters == 10


def test_one_scribe_under_two_names_is_said_to_fit_twice(books, changed):
    reference = books(*(number for number in range(1, 49) if number != 17))
    hands = reference.table["hand"].mask(reference.table["hand"] == "Scribe F", "twin")
    hands = hands.mask((hands == "twin") & (hands.index % 2 == 0), "other twin")
    (answer,) = attribute_documents(changed(reference, hand=hands), books(17))
    assert set(answer.ranking["hand"][:2]) == {"twin", "other twin"}
    assert answer.match is None


def test_a_hand_with_few_examples_is_not_lost_to_a_fuller_neighbour(books):
    reference = books(*(number for number in range(1, 49) if number % 3))
    thin = np.isin(reference.column("hand"), [f"Scribe {name}" for name in "BDFHJLNP"])
    reference = reference.take(~thin | (np.arange(len(reference)) % 3 == 0))
    answers = attribute_documents(reference, books(*range(6, 49, 6)))
    firsts = [answer.ranking["hand"][0][-1] for answer in answers]
    assert sum(np.array(firsts) == list("BDFHJLNP")) >= 7


def test_refusals_keep_the_ranking(books):
    reference, query = books(*ONE_EACH), books(29)
    turned = replace(query, images=query.images.swapaxes(1, 2).copy())
    cases = [
        (reference, query.take(np.arange(3)), TOO_FEW),
        (reference, turned, OUT_OF_RANGE),
        (books(1, 28), query, attribution.TOO_FEW_HANDS),
    ]
    for known, asked, reason in cases:
        (answer,) = attribute_documents(known, asked)
        assert (answer.match, answer.declined) == (None, reason)
        assert answer.advice
        assert len(answer.ranking) == len(set(known.column("hand")))


def test_a_reference_needs_two_hands(books):
    with pytest.raises(InputError, match="from 2 to"):
        prepare_attribution(books(1, 2, 3))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(12))
def test_any_scrap_of_a_corpus_gives_an_answer_or_a_clear_error(teaching, seed):
    rng = np.random.default_rng(seed)
    documents = rng.permutation(np.unique(teaching.column("document")))[: rng.integers(2, 9)]
    rows = np.flatnonzero(np.isin(teaching.column("document"), documents))
    reference = teaching.take(rng.permutation(rows)[: rng.choice([6, 15, 40, 150])])
    query = teaching.take(np.arange(rng.integers(1, 60)) + 60 * rng.integers(48))
    for judge in (attribute_documents, date_documents):
        try:
            (answer,) = judge(reference, query)
        except InputError:
            continue
        assert answer.record()["declined"] or np.isfinite(answer.evidence.total)
        assert answer.evidence is None or np.isfinite(answer.evidence.exhibit(0).marks).all()


@pytest.mark.usefixtures("data_folder")
def test_ten_letters_name_a_papyrus_better_than_its_tone():
    found = prepare_attribution(load_dataset("hell-char")).validation
    assert found["held_out"] == "letters"
    assert found["right_first"] >= 0.75 > found["tone_first"] > 0.4
    assert found["false_match"] <= 0.1


@pytest.mark.usefixtures("data_folder")
def test_among_few_hands_the_true_one_is_seldom_ruled_out():
    papyri, rng = load_dataset("hell-char"), np.random.default_rng(0)
    ample = [rows for rows in papyri.table.groupby("document").indices.values() if len(rows) >= 70]
    reasons = []
    for start in range(0, 24, 3):
        three = [rng.permutation(rows) for rows in ample[start : start + 3]]
        query, reference = (
            papyri.take(np.concatenate([rows[part] for rows in three]))
            for part in (slice(30), slice(30, None))
        )
        reasons += [answer.declined for answer in attribute_documents(reference, query)]
    assert reasons.count(None) >= 12
    assert reasons.count(attribution.NONE_OF_THESE) <= 1


def test_shuffling_renaming_or_entering_twice_changes_no_figure(books, changed):
    reference, query = books(*ONE_EACH[:10]), books(29)
    reference = changed(reference, hand=reference.table["document"])
    rows = np.random.default_rng(0).permutation(np.tile(np.arange(len(reference)), 2))
    again = pd.Series(rows).duplicated().map({False: "", True: " again"})
    names = reference.table["document"].map(lambda name: name[::-1])[rows].to_numpy() + again
    messy = changed(reference.take(rows), document=names, hand=names)
    clean, other = (next(attribute_documents(one, query)) for one in (reference, messy))
    assert [name[::-1] for name in other.ranking["hand"]] == list(clean.ranking["hand"])
    np.testing.assert_allclose(other.ranking["score"], clean.ranking["score"], rtol=1e-4)
    assert other.needed == pytest.approx(clean.needed, rel=1e-4)
    ours, theirs = (answer.attributor.validation for answer in (clean, other))
    assert theirs == {**ours, "shortfall": pytest.approx(ours["shortfall"], rel=1e-4)}


def test_a_hand_may_be_the_scribe_only_if_its_score_and_most_letters_say_so(books):
    attributor, said = prepare_attribution(books(*ONE_EACH[:6])), set()
    for query in attribution_queries(books(*ONE_EACH[:6]), books(*range(2, 49, 3))):
        answer = attributor.attribute(
            replace(query, rows=query.rows[::5], labels=query.labels[::5])
        )
        pulls = answer.evidence.by_letter["contribution"]
        if answer.declined == attribution.UNPROVEN:
            favoured = answer.ranking["score"][0] > 0 and (pulls > 0).mean() > 0.5
            assert ("may be the scribe" in answer.advice) == favoured
            count = (pulls > 0).sum() if favoured else (pulls <= 0).sum()
            assert f"{count} of the {len(pulls)}" in answer.advice
            said.add(favoured)
    assert said == {True, False}


def test_every_rate_is_given_with_its_count(books):
    (answer,) = attribute_documents(books(*ONE_EACH[:6]), books(2))
    summary = trust_in(answer).summary
    assert summary.count("%") == len(re.findall(r"\d+ of \d+ \(\d+%\)", summary)) == 4
