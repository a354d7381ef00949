from dataclasses import replace

import numpy as np
import pytest

from tdcore.analysis.paleography.attribution import outcomes
from tdcore.analysis.paleography.attribution.answers import attribute_documents
from tdcore.analysis.paleography.attribution.distances import Profiles, hand_distances
from tdcore.analysis.paleography.features import Shapes
from tdcore.analysis.paleography.trust import library_neighbours
from tdcore.corpus.datasets import load_dataset
from tdcore.corpus.datasets.library import with_library
from tdcore.errors import InputError
from tests.support.scribes import labelled_codex

FOLIOS = ("f22v", "f23r", "f28r", "f28v", "f29v", "f30r", "f30v", "f31r")


@pytest.fixture(scope="module")
def folios(data_folder):
    """Pages of VLO 41 by name. M2 wrote to f28r, M3 to the middle of f30r, and M4 the rest."""
    home = data_folder / "codex"
    codex = labelled_codex([next(home.rglob(f"{name}.jpg")) for name in FOLIOS], home / "hands.csv")

    def take(*names):
        return codex.take(np.isin(codex.column("page"), [f"{name}.jpg" for name in names]))

    return take


def by_page(corpus):
    return replace(corpus, table=corpus.table.assign(document=corpus.table["page"].str[:4]))


def profile(rng, centres, count, spread=1.0):
    letters = np.arange(count) % len(centres)
    noise = rng.normal(size=(count, centres.shape[1])) * np.sqrt(spread / centres.shape[1])
    shapes = Shapes((centres[letters] + noise).astype("f4"), letters, 0 * letters, np.arange(count))
    maps = np.tile(np.eye(centres.shape[1], dtype="f4"), (len(centres), 1, 1))
    return Profiles.of(shapes, np.ones(count, int), 1, maps)


@pytest.mark.parametrize(("count", "spread"), [(12, 1.0), (40, 2.0), (400, 0.5)])
def test_a_distance_is_that_of_the_true_centroids_however_few_or_rough_the_letters(count, spread):
    rng = np.random.default_rng(count)
    ours, theirs = rng.normal(size=(2, 4, 50)) / 20
    found = [
        hand_distances(profile(rng, ours, count, spread), profile(rng, theirs, 80))[0]
        for _ in range(100)
    ]
    assert np.mean(found) == pytest.approx(((ours - theirs) ** 2).sum(axis=1).mean(), abs=0.025)


def test_three_scribes_are_named_from_a_page_each_and_the_letters_add_up(folios):
    known, asked = folios("f22v", "f28v", "f30v"), by_page(folios("f23r", "f29v", "f31r"))
    answers = list(attribute_documents(known, asked))
    (drifted,) = attribute_documents(known, folios("f28r"))
    assert drifted.ranking["hand"][0] == "M2"
    assert drifted.declined in (None, outcomes.UNPROVEN)
    assert [answer.match for answer in answers] == ["M2", "M3", "M4"]
    for answer in answers:
        assert sorted(answer.ranking["hand"]) == ["M2", "M3", "M4"]
        assert answer.evidence.total == pytest.approx(answer.ranking["score"][0], abs=1e-4)
        assert answer.ranking["score"][0] > answer.needed > answer.background["score"].max()
        assert answer.background["score"].mean() == pytest.approx(0, abs=0.05)


def test_an_absent_scribe_is_not_matched_to_a_colleague(folios):
    (answer,) = attribute_documents(folios("f22v", "f28r", "f28v", "f29v"), folios("f31r"))
    assert answer.declined == outcomes.NONE_OF_THESE
    assert answer.attributor.validation["held_out"] == "pages"


def test_one_known_hand_gets_a_graded_answer_that_says_what_was_tried(folios):
    other, own = attribute_documents(folios("f30v"), by_page(folios("f28r", "f31r")))
    assert (own.match, other.match) == ("M4", None)
    assert own.verdict in ("very likely the same hand as M4", "probably the same hand as M4")
    assert other.likeness.grade in (outcomes.PROBABLY_NOT, outcomes.VERY_UNLIKELY)
    assert all("pages of one book" in " ".join(one.record()["notes"]) for one in (own, other))


def test_a_leaf_and_a_book_in_one_corpus_get_the_graded_answer(folios):
    both = by_page(folios("f28r", "f30v"))
    both = replace(both, table=both.table.assign(hand=both.table["document"]))
    (answer,) = attribute_documents(both, both.take(both.column("document") == "f28r"))
    assert answer.query.withheld == {"f28r"}
    assert answer.likeness.grade in (outcomes.PROBABLY_NOT, outcomes.VERY_UNLIKELY)


@pytest.mark.parametrize("known", [("f29v", "f30v"), ("f28v", "f29v", "f30v", "f31r")])
def test_a_page_whose_hand_changes_is_answered_for_each_part(folios, known):
    (answer,) = attribute_documents(folios("f22v", *known), folios("f30r"))
    assert (answer.match, answer.declined) == (None, outcomes.SEVERAL_HANDS)
    assert [part["ranking"][0] for part in answer.record()["parts"]] == ["M3", "M4"]


def test_the_librarys_manuscripts_can_be_candidates_beside_her_own(folios):
    library, leaf = load_dataset("latin"), folios("f31r")
    (alone,) = attribute_documents(library, leaf)
    assert alone.match is None
    assert library_neighbours(alone) == list(alone.ranking["hand"][:8])
    (joined,) = attribute_documents(with_library(folios("f30v")), leaf)
    assert (joined.match, len(joined.ranking)) == ("M4", len(alone.ranking) + 1)


def test_a_known_hand_is_not_its_own_rival_in_the_library(data_folder):
    pages = sorted((data_folder / "latin-pages" / "data" / "BGO-511").glob("*.jpg"))[:2]
    book = labelled_codex(pages, data_folder / "codex" / "hands.csv")
    book = replace(book, table=book.table.assign(hand="mine", document="mine"))
    first = book.column("page") == pages[0].name
    (answer,) = attribute_documents(book.take(first), book.take(~first))
    (in_library,) = attribute_documents(load_dataset("latin"), book.take(first))
    (itself,) = in_library.query.withheld or in_library.ranking["hand"][:1]
    assert "511" in itself
    assert itself not in set(answer.background["hand"])
    assert answer.ranking["score"][0] > 2 * answer.background["score"].max()
    assert answer.declined in (None, outcomes.UNPROVEN)


def test_one_hand_of_a_script_that_the_library_lacks_is_refused(folios):
    page = folios("f30v")
    turned = replace(page, images=page.images.swapaxes(1, 2).copy())
    with pytest.raises(InputError, match="Latin book script"):
        list(attribute_documents(turned, folios("f31r")))
