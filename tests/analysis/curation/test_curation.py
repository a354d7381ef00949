from dataclasses import replace

import numpy as np
import pytest

from tdcore.analysis.curation import census
from tdcore.analysis.curation.allographs import _best_cut, propose_splits
from tdcore.analysis.curation.labelling import read_unlabelled, train_and_store
from tdcore.analysis.curation.review import review_queue, second_opinion
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.letters import Corpus, make_table
from tdcore.errors import InputError
from tdcore.project import corrections
from tdcore.project.file import Project
from tdcore.project.importing import add_corpus


def changed(corpus, **columns):
    return replace(corpus, table=corpus.table.assign(**columns))


def plain(**columns):
    table = make_table(columns)
    images = np.random.default_rng(0).random((len(table), 8, 8), np.float32)
    return Corpus("plain", table.assign(file=table.index.astype(str)), images)


@pytest.fixture(scope="module")
def greek(data_folder):
    return load_dataset("med-char")


def test_counts_leave_out_what_models_do_not_see():
    corpus = plain(
        letter=[*"aaaaaab", ""],
        document=[*"PPPPPQQQ"],
        status=["accepted"] * 6 + ["excluded", "accepted"],
    )
    assert census.counts(corpus, "letter").to_dict("index") == {
        "P": {"(no label)": 0, "a": 5, "b": 0},
        "Q": {"(no label)": 1, "a": 1, "b": 0},
    }
    overview = census.overview(corpus, "document")
    assert overview[["letters", "thin"]].to_numpy().tolist() == [[5, False], [2, True]]
    assert corpus.column("document")[overview["typical"]].tolist() == ["P", "Q"]


def test_periods_are_in_order_and_have_no_year_zero():
    years = [26, -1, np.nan, 1, -25, 25, -26]
    periods = census.grouped(plain(date_from=years, date_to=years), "period")
    assert list(periods.categories) == [
        "50–26 BC",
        "25–1 BC",
        "1–25",
        "26–50",
        "(undated)",
    ]
    assert periods.codes.tolist() == [3, 1, 4, 2, 1, 2, 0]


def test_planted_faults_lead_the_queue(greek):
    rng = np.random.default_rng(0)
    planted = rng.choice(len(greek), 20, replace=False)
    wrong, blots = planted[:15], planted[15:]
    labels, images, classes = greek.labels.copy(), greek.images.copy(), np.unique(greek.labels)
    labels[wrong] = classes[(np.searchsorted(classes, labels[wrong]) + 7) % len(classes)]
    images[blots] = np.kron(rng.random((5, 8, 8)) > 0.5, np.ones((images.shape[1] // 8,) * 2))
    images[blots[:2]] = rng.random(images[:2].shape)
    corpus = replace(changed(greek, letter=labels), images=images)
    opinion = second_opinion(corpus)
    queue = review_queue(corpus, opinion)
    first = queue[queue["kind"] == "wrong label"].head(25)
    found = first[first["row"].isin(wrong)]
    assert len(found) >= 13
    assert (found["suggestion"] == greek.labels[found["row"]]).mean() > 0.7
    assert np.isin(blots, queue["row"][queue["kind"] == "bad crop"]).sum() >= 3

    mended = changed(corpus, letter=greek.labels, reviewed=np.isin(np.arange(len(greek)), blots))
    assert np.isin(planted, review_queue(mended, opinion)["row"]).sum() <= 2


def test_a_corpus_too_small_for_models_still_has_a_queue():
    corpus = plain(
        letter=[*"aaab"], status=["doubtful"] * 2 + ["accepted"] * 2, confidence=[0.1, 0.4, 1, 1]
    )
    corpus.images[3] = corpus.images[2]
    queue = review_queue(corpus, second_opinion(corpus))
    assert queue["row"].tolist() == [2, 3, 1, 0]
    assert queue["reason"].tolist() == ["a copy has another label"] * 2 + ["doubtful cut"] * 2


def test_the_best_cut_is_that_of_trying_every_one():
    values = np.sort(np.random.default_rng(0).gamma(2, size=40))
    within = {k: k * values[:k].var() + (40 - k) * values[k:].var() for k in range(3, 38)}
    k = min(within, key=within.get)
    gap = values[k:].mean() - values[:k].mean()
    assert _best_cut(values) == pytest.approx(
        (values[k - 1 : k + 1].mean(), gap / np.sqrt(within[k] / 40))
    )


def test_two_letters_under_one_label_are_told_apart(greek):
    proposals = propose_splits(
        changed(greek, letter=np.where(greek.labels == "χ", "ο", greek.labels))
    )
    (merged,) = (each for each in proposals if each.label == "ο")
    assert merged.clear
    assert sorted("".join(set(greek.labels[form.rows])) for form in merged.forms) == ["ο", "χ"]
    assert sum(each.clear for each in proposals) < len(proposals) / 2


def test_forms_within_a_hand_are_proposed_and_differences_of_hand_are_not(data_folder):
    papyri = load_dataset("hell-char")
    rows = [np.flatnonzero(papyri.labels == label)[:60] for label in "οχ"]
    letters = papyri.take(np.concatenate(rows))
    by_hand = changed(letters, letter="s", document=np.repeat([*"PQRS"], 30))
    assert not propose_splits(by_hand)[0].clear
    (mixed,) = propose_splits(changed(letters, letter="s", document=np.tile([*"PQ"], 60)))
    assert mixed.clear
    assert all(abs(np.mean(form.rows < 60) - 0.5) > 0.4 for form in mixed.forms)


def test_noise_and_copies_are_not_split():
    corpus = plain(letter=["a"] * 60 + ["b"] * 20)
    corpus.images[60:] = corpus.images[60]
    assert not any(each.clear for each in propose_splits(corpus))


def test_a_model_labels_new_crops_and_leaves_its_rejects_to_a_person(tmp_path):
    teaching = load_dataset("teaching")
    rows = [
        np.flatnonzero(teaching.labels == label)[:15] for label in np.unique(teaching.labels)[:3]
    ]
    letters = teaching.take(np.concatenate(rows))
    new = np.arange(len(letters)) % 3 == 0
    project = Project.create(tmp_path / "p.tdproject")
    add_corpus(project, changed(letters, letter=np.where(new, "", letters.labels)))
    train_and_store(project, "mine")
    reading = read_unlabelled(project.model_bytes("mine"), project.corpus())
    assert reading.index.tolist() == np.flatnonzero(new).tolist()
    assert (reading["predicted"] == letters.labels[new]).mean() > 0.9

    reasons = ["", "ambiguous", *[""] * 13]
    reading = reading.assign(reason=reasons, rejected=[bool(reason) for reason in reasons])
    assert corrections.apply_reading(project, reading) == (14, 1)
    corpus = project.corpus(everything=True)
    assert (corpus.table["labelled_by"] == "model").tolist() == new.tolist()
    assert not project.models()[0].is_stale(corpus)
    waiting = review_queue(corpus).query("kind == 'waiting'")
    assert waiting[["row", "reason"]].to_numpy().tolist() == [[3, "ambiguous"]]

    first = corpus.table["file"][0]
    corrections.relabel(project, {first: "q"})
    assert corrections.apply_reading(project, reading) == (0, 0)
    assert project.corpus().labels[0] == "q"
    with pytest.raises(InputError, match="different names"):
        corrections.split_label(project, "q", {"q": [first], " q": []})
