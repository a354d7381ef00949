"""Splits, rejection, the confusion matrix and the naming of tangents."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from sklearn.metrics import confusion_matrix

from tdcore import HSSClassifier, InputError, TDNeuronClassifier, default_split, open_corpus
from tdcore.analysis.comparison import evaluate_trial, run_trial, size_table
from tdcore.analysis.evaluation import evaluate
from tdcore.analysis.explanation.naming import name_change
from tdcore.analysis.recogniser import train_recogniser
from tdcore.analysis.rejection import REJECTS_PER_ERROR, UNLIKE, fit_reject_rule, margins
from tdcore.analysis.validation import folds
from tdcore.corpus.letters import Corpus, make_table
from tdcore.imaging.ink import normalise_crop
from tdcore.models.catalogue import MODELS
from tdcore.models.settings import build_classifier


def random_corpus(seed, documents):
    rng = np.random.default_rng(seed)
    images = rng.random((200, 4, 4), np.float32)
    images[190:] = images[rng.integers(190, size=10)]
    table = {"letter": rng.choice(list("abcd"), 200), "document": rng.choice(documents, 200)}
    return Corpus("random", make_table(table), images)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("documents", [[""], ["one"], [str(number) for number in range(40)]])
def test_no_document_or_crop_is_on_both_sides(seed, documents):
    corpus = random_corpus(seed, documents)
    splits = folds(corpus, 5, seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(200))
    for split in splits:
        assert ("whole documents" in split.description) == (len(documents) > 1)
        for column in [corpus.fingerprints, corpus.column("document")][: 1 + (len(documents) > 1)]:
            assert not set(column[split.train]) & set(column[split.test])


def test_one_example_a_class_cannot_be_split():
    corpus = Corpus("tiny", make_table({"letter": ["a", "b"]}), np.eye(2).reshape(2, 1, 2))
    with pytest.raises(InputError, match="too few letters"):
        default_split(corpus)


@pytest.mark.parametrize("seed", range(4))
def test_the_margin_threshold_is_the_cheapest(seed):
    rng = np.random.default_rng(seed)
    codes, costs = rng.integers(4, size=300), rng.normal(size=(300, 4))
    costs[np.arange(300), codes] -= 1.2
    gaps, wrong = margins(costs), costs.argmin(axis=1) != codes

    def cost(threshold):
        return (gaps < threshold).sum() + REJECTS_PER_ERROR * wrong[gaps >= threshold].sum()

    assert cost(fit_reject_rule(costs, codes).margin) == min(map(cost, gaps))


def test_a_class_whose_costs_range_widely_is_not_rejected_for_it():
    rng = np.random.default_rng(0)
    codes = np.arange(8000) % 4
    costs = np.full((8000, 4), 50.0)
    costs[np.arange(8000), codes] = rng.normal(size=8000) * np.where(codes == 0, 4, 1)
    unlike = fit_reject_rule(costs[:4000], codes[:4000]).reasons(costs[4000:]) == UNLIKE
    assert all(0.002 < unlike[codes[4000:] == code].mean() < 0.025 for code in range(4))


@pytest.fixture(scope="module")
def digits():
    return open_corpus("digits")


@pytest.fixture(scope="module")
def evaluation(digits):
    return evaluate(digits, TDNeuronClassifier(1, random_state=0))


def test_a_trial_is_evaluated_as_if_trained_afresh(digits, evaluation):
    trial = run_trial(TDNeuronClassifier(1, random_state=0), digits, evaluation.split)
    outcome = evaluate_trial(trial, digits, evaluation.split).outcome()
    np.testing.assert_array_equal(outcome.confusion(), evaluation.outcome().confusion())
    assert trial.error == outcome.error()


def test_table_2_adds_up(evaluation):
    outcome = evaluation.outcome(evaluation.rule_rejecting(10, 2))
    kept = outcome.reasons == ""
    expected = confusion_matrix(outcome.truth[kept], outcome.predicted[kept])
    np.testing.assert_array_equal(outcome.confusion()[:, :-1], expected)
    rates = outcome.rates()
    assert rates["correct"] + rates["rejected"] + rates["wrong"] == pytest.approx(100)
    assert rates["unlike"] == pytest.approx(2, abs=0.3)
    assert rates["wrong"] < outcome.error() / 2
    np.testing.assert_allclose(outcome.table().iloc[:, -3:].sum(axis=1), 100, atol=0.02)


def test_moved_thresholds_stay_on_the_curve(evaluation):
    for share in (0, 5, 30):
        rule = evaluation.rule_rejecting(share, None)
        curve, rates = evaluation.reject_curve(rule), evaluation.outcome(rule).rates()
        on_curve = np.interp(rates["rejected"], curve["rejected"], curve["wrong"])
        assert on_curve == pytest.approx(rates["wrong"])


def test_noise_is_unlike_any_class(evaluation, digits):
    noise = np.random.default_rng(0).random(digits.images.shape, np.float32)
    answers = evaluation.recogniser.read(replace(digits, images=noise))
    assert (answers["reason"] == UNLIKE).mean() > 0.95


def test_a_tangle_of_strokes_is_not_named():
    teaching = open_corpus("teaching")
    recogniser = train_recogniser(
        teaching.take(np.arange(0, 2880, 7)), HSSClassifier(8, 1, "strokes")
    )
    noise = np.random.default_rng(0).integers(256, size=(100, 40, 40), dtype=np.uint8)
    tangles = replace(
        teaching.take(range(100)), images=np.array([normalise_crop(one).image for one in noise])
    )
    assert recogniser.read(tangles)["rejected"].mean() > 0.8
    assert recogniser.read(teaching.take(np.arange(3, 2880, 7)))["rejected"].mean() < 0.1


@pytest.mark.parametrize("name", MODELS)
def test_every_model_rejects_few_ordinary_letters(name, digits):
    some = digits.take(np.isin(digits.labels, list("01467")))
    classifier = build_classifier(name, **({"features": "pixels"} if name == "td-neuron" else {}))
    assert evaluate(some, classifier).outcome().rates()["rejected"] < 8


def test_table_1_has_a_row_for_each_size(digits):
    split, hss = default_split(digits), HSSClassifier(2, sides=1)
    neuron = run_trial(TDNeuronClassifier(2, random_state=0), digits, split).classifier
    table = size_table(neuron, hss, digits, split)
    assert list(table["Tangents"]) == [0, 1, 2]
    hss.fit(digits.images[split.train], digits.labels[split.train])
    score = hss.score(digits.images[split.test], digits.labels[split.test])
    assert table["HSS % correct"].iloc[2] == pytest.approx(100 * score, abs=0.01)
    np.testing.assert_allclose(table.iloc[:, 3:6].sum(axis=1), 100, atol=0.02)


def letter_h(slant=0.0, weight=2.0, width=7.0):
    y, x = np.indices((32, 32)) - 15.5
    x = x + slant * y
    to_stem = np.hypot(np.abs(x) - width, np.maximum(np.abs(y) - 10, 0))
    to_bar = np.hypot(y, np.maximum(np.abs(x) - width, 0))
    return ndimage.gaussian_filter(np.clip(weight - np.minimum(to_stem, to_bar), 0, 1), 0.7)


@pytest.mark.parametrize(
    ("changed", "name", "words"),
    [
        (letter_h(slant=0.06), "slant", "leans further right"),
        (letter_h(slant=-0.06), "slant", "leans further left"),
        (letter_h(weight=2.4), "weight", "is heavier"),
        (letter_h(width=6.5), "width", "is narrower"),
    ],
)
def test_a_known_change_is_named(changed, name, words):
    change = name_change(letter_h(), changed - letter_h())
    assert (change.name, change.in_words()[0]) == (name, words)
    assert sum(change.shares.values()) == pytest.approx(1)


def test_a_new_stroke_is_a_change_of_form():
    stroke = np.zeros((32, 32))
    stroke[3:5, 12:20] = 1
    assert str(name_change(letter_h(), stroke)) == "a change of form"
