import re

import numpy as np
import pytest

from tdcore.analysis.paleography.comparison.alphabet import Form, aligned_mean, comparative_alphabet
from tdcore.analysis.paleography.comparison.centuries import library_centuries
from tdcore.analysis.paleography.comparison.contrasts import (
    LetterContrast,
    contrast_groups,
    held_out_margins,
)
from tdcore.analysis.paleography.comparison.kinship import document_kinship, supported_tree
from tdcore.analysis.paleography.grouping import group_letters, possible_groupings
from tdcore.corpus.datasets import load_dataset
from tdcore.figures.paleography.alphabets import alphabet_plate
from tdcore.figures.paleography.centuries import library_timeline
from tdcore.figures.paleography.printing import alphabet_pdf
from tdcore.imaging.filters import smooth
from tdcore.imaging.virtual import shift_images, warp


def ring():
    y, x = np.indices((32, 32)) - 15.5
    return smooth((np.abs(np.hypot(y, 1.3 * x) - 8) < 1.6).astype(np.float32)[None], 0.8)


def test_periods_run_in_order_and_keep_documents_whole(teaching):
    periods = group_letters(teaching, "period", 4)
    assert [len(rows) for rows in periods.rows.values()] == [720] * 4
    assert next(iter(periods.rows)) == "902 to 1067"
    assert list(group_letters(teaching, "script").rows)[::3] == ["Caroline", "Humanistic"]


def test_only_groupings_that_divide_the_corpus_are_offered(books):
    assert possible_groupings(books(1, 2, date_from=np.nan)) == ["document"]
    assert possible_groupings(books(1)) == []


def test_shifted_copies_give_a_crisp_centroid():
    copies = np.concatenate(
        [shift_images(ring(), dy, dx) for dy in (-2, 0, 2) for dx in (-1, 1, 0)]
    )
    assert aligned_mean(copies).max() > 1.15 * copies.mean(axis=0).max()


def test_a_missing_letter_stays_empty_on_screen_and_in_print(books):
    corpus = books(*range(1, 22, 3))
    corpus = corpus.take((corpus.labels != "g") | (corpus.column("hand") != "Scribe B"))
    hands = group_letters(corpus, "hand")
    alphabet = comparative_alphabet(corpus, hands, list(hands.rows), ["a", "g"])
    assert alphabet.counts().loc["g"].tolist() == [3, 0, 3, 3, 3, 3, 3]
    assert set(corpus.labels[alphabet.forms["g", "Scribe A"].typical]) == {"g"}
    assert [
        text.get_text()
        for text in alphabet_plate(alphabet, alphabet.letters, alphabet.groups)
        .figure()
        .axes[0]
        .texts
    ].count("—") == 1
    assert len(re.findall(rb"/Type /Page\b", alphabet_pdf(alphabet))) == 2


def test_held_out_margins_match_a_naive_loop():
    rng = np.random.default_rng(0)
    features, units = rng.normal(size=(30, 6)), np.arange(30) // 5
    second = units >= 2
    noise = sum(features[side].var(axis=0).sum() * side.sum() for side in (second, ~second)) / 28
    expected = []
    for crop, unit in zip(features, units, strict=True):
        sides = [features[side & (units != unit)] for side in (~second, second)]
        far = [((crop - side.mean(axis=0)) ** 2).sum() - noise / len(side) for side in sides]
        expected.append(far[0] - far[1])
    np.testing.assert_allclose(held_out_margins(features, second, units), expected, atol=1e-5)


def test_the_one_letter_that_differs_heads_the_ranking(books, changed):
    corpus = books(1, 2, 3)
    corpus = changed(corpus, hand=np.tile(["first", "second"], 90))
    bent = (corpus.labels == "n") & (corpus.column("hand") == "second")
    corpus.images[bent] = warp(corpus.images[bent], np.array([[1, -0.5], [0, 1]]), np.zeros(2))
    contrast = contrast_groups(corpus, group_letters(corpus, "hand"), "first", "second")
    assert contrast.held_out == "documents"
    assert (contrast.letters[0].letter, contrast.letters[0].accuracy) == ("n", 1)
    assert "leans further right" in contrast.letters[0].words
    assert 0.3 < np.mean([one.accuracy for one in contrast.letters[1:]]) < 0.65


def test_single_documents_are_said_to_be_tested_on_letters(books):
    corpus = books(1, 30)
    hands = group_letters(corpus, "hand")
    assert contrast_groups(corpus, hands, *hands.rows).held_out == "letters"


def test_a_morph_moves_strokes_instead_of_fading_them():
    start, end = ring()[0], shift_images(ring(), 0, 4)[0]
    forms = [Form(image, 1, np.zeros(1, int)) for image in (start, end)]
    first, middle, last = LetterContrast("o", *forms, 1, 1).morph(3)
    np.testing.assert_allclose([first, last], [start, end], atol=1e-5)
    halfway = shift_images(ring(), 0, 2)[0]
    assert np.abs(middle - halfway).sum() < 0.5 * np.abs((start + end) / 2 - halfway).sum()


def test_real_clusters_have_support_and_noise_has_little():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(8, 20, 10))
    tree, support = supported_tree(noise + np.repeat(rng.normal(size=(2, 20, 10)), 4, axis=0))
    assert support[tree[:, 3] == 4].tolist() == [1, 1]
    assert supported_tree(noise)[1][:-1].mean() < 0.6


@pytest.mark.parametrize("by", ["hand", "script"])
def test_the_map_has_every_document_and_the_tree_those_chosen(teaching, by):
    grouping = group_letters(teaching, by)
    chosen = grouping.spread(2)
    kinship = document_kinship(teaching, grouping, chosen)
    assert len(kinship.places) == 48
    assert set(kinship.leaves["group"]) == set(chosen)
    assert len(kinship.tree) == len(kinship.leaves) - 1


def test_a_library_manuscripts_form_counts_its_crops():
    library = load_dataset("latin")
    books = group_letters(library, "document")
    name = next(iter(books.rows))
    (row,) = np.flatnonzero((library.column("document") == name) & (library.labels == "a"))
    form = comparative_alphabet(library, books, [name], ["a"]).forms["a", name]
    assert (form.count, len(form.typical)) == (library.table["count"][row], 0)


def test_the_librarys_timeline_has_real_manuscripts_of_each_century():
    centuries = library_centuries("adgs", examples=2)
    assert {*range(9, 17)} <= set(centuries.books)
    for (letter, century), rows in centuries.typical.items():
        table = centuries.corpus.table.iloc[rows]
        assert set(table["letter"]) == {letter}
        assert (
            (table["date_from"] <= 100 * century) & (table["date_to"] > 100 * century - 100)
        ).all()
    plate = library_timeline()
    assert len(plate.crops) == len(centuries.typical) >= 30
