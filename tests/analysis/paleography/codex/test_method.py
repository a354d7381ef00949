"""The mathematics, on letters drawn from Gaussians whose hands, pages and drift are known."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from tdcore.analysis.paleography.codex.calibration import Calibration
from tdcore.analysis.paleography.codex.decoding import decode, line_scores, posteriors, viterbi
from tdcore.analysis.paleography.codex.merging import (
    book_scale,
    build_hierarchy,
    with_a_stint_apart,
)
from tdcore.analysis.paleography.codex.passages import Passages
from tdcore.analysis.paleography.codex.profiles import line_profiles

LETTERS, DIMENSIONS, LINES, PER_LINE = 12, 10, 12, 30
CALIBRATION = Calibration(np.empty(0), page_distance=0.6, threshold=1.3)


def drawn(hands, seed, drift=0.0, sides=0.0):
    """Profiles of lines by these hands, LINES to a page. Distances are given as squared ones."""
    rng = np.random.default_rng(seed)

    def habits(count, distance):
        return rng.normal(0, np.sqrt(distance / 2 / DIMENSIONS), (count, LETTERS, DIMENSIONS))

    pages = np.arange(len(hands)) // LINES
    means = habits(max(hands) + 1, 5)[hands] + habits(pages[-1] + 1, 0.6)[pages]
    means += habits(1, 2 * drift) * np.linspace(0, 1, len(hands))[:, None, None]
    means += habits(2, sides)[(pages + 1) // 2 % 2]
    lines = np.repeat(np.arange(len(hands)), PER_LINE)
    letters = rng.integers(LETTERS, size=len(lines))
    vectors = means[lines, letters] + rng.normal(size=(len(lines), DIMENSIONS))
    return line_profiles(vectors.astype(np.float32), letters, lines, pages)


def divided(profiles):
    names = [f"{page // 2 + 1}{'rv'[page % 2]}.jpg" for page in range(profiles.pages[-1] + 1)]
    hierarchy = build_hierarchy(profiles, book_scale(profiles, names, CALIBRATION))
    start, free = hierarchy.line_groups(hierarchy.count), np.zeros(len(profiles), bool)
    return hierarchy, *decode(profiles, start, free, hierarchy.count, hierarchy.scale.page_distance)


@pytest.mark.parametrize("seed", range(4))
def test_changes_within_pages_and_a_returning_scribe_are_found_to_the_line(seed):
    truth = np.repeat([0, 1, 2, 0], [41, 31, 28, 44])
    hierarchy, hands, confidence = divided(drawn(truth, seed))
    assert hierarchy.count == 3
    assert hands[0] == hands[-1]
    assert np.abs(np.flatnonzero(np.diff(hands)) - np.flatnonzero(np.diff(truth))).max() <= 1
    assert np.median(confidence) > 0.99


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("nuisance", [{}, {"drift": 10}, {"sides": 2}])
def test_one_scribe_stays_one_through_drift_and_the_sides_of_the_skin(nuisance, seed):
    hierarchy, _, _ = divided(drawn(np.zeros(30 * LINES, int), seed, **nuisance))
    assert (hierarchy.count, hierarchy.runner_up()) == (1, 2)


def test_scribes_who_take_turns_by_the_leaf_are_two():
    truth = np.tile(np.repeat([0, 1], 2 * LINES), 6)
    hierarchy, hands, _ = divided(drawn(truth, 0))
    assert hierarchy.count == 2
    assert ((hands == hands[0]) == (truth == 0)).mean() > 0.99


@pytest.mark.parametrize(("last", "count"), [(2, 3), (0, None)])
def test_a_scribe_comes_back_only_if_the_stint_is_like_the_rest(last, count):
    hierarchy = divided(drawn(np.repeat([0, 1, last], 4 * LINES), 0))[0]
    stints = hierarchy.passages.pages // 4
    finer = with_a_stint_apart(replace(hierarchy, groups={2: stints % 2}, weakest={2: 1.5}))
    assert (finer and finer.count) == count
    assert not finer or len(set(zip(stints, finer.groups[3], strict=True))) == 3


def test_a_few_odd_lines_are_not_a_hand():
    assert divided(drawn(np.repeat([0, 1, 0], [50, 3, 67]), 0))[0].count == 1


def test_products_leave_out_each_line_with_itself():
    profiles = drawn(np.zeros(2 * LINES, int), 0)
    sums, n = profiles.sums.astype(float), profiles.counts
    for first, second in product(range(2), repeat=2):
        ours, theirs = (np.flatnonzero(profiles.pages == page) for page in (first, second))
        pairs = [(i, j) for i in ours for j in theirs if i != j]
        naive = sum(sums[i] @ sums[j] for i, j in pairs) / sum(n[i] * n[j] for i, j in pairs)
        found = Passages.of(profiles, profiles.pages).products[first, second]
        assert found == pytest.approx(naive, abs=1e-4)


def test_a_line_is_scored_without_itself():
    labels = np.repeat([0, 1], [17, 19])
    profiles = drawn(labels, 0)
    without = np.where(np.arange(len(labels)) == 20, -1, labels)
    np.testing.assert_allclose(
        line_scores(profiles, labels, 2, 0.6)[20],
        line_scores(profiles, without, 2, 0.6)[20],
        rtol=1e-3,
    )


@pytest.mark.parametrize("seed", range(5))
def test_decoding_agrees_with_trying_every_path(seed):
    rng = np.random.default_rng(seed)
    evidence, prices = rng.normal(0, 2, (6, 3)), rng.uniform(0.5, 3, 6)
    paths = np.array(list(product(range(3), repeat=6)))
    totals = evidence[np.arange(6), paths].sum(axis=1) - (np.diff(paths) != 0) @ prices[1:]
    assert viterbi(evidence, prices).tolist() == paths[totals.argmax()].tolist()
    weights = np.exp(totals) / np.exp(totals).sum()
    naive = np.einsum("p,pnk->nk", weights, paths[..., None] == np.arange(3))
    np.testing.assert_allclose(posteriors(evidence, prices), naive, atol=1e-9)
