import numpy as np
import pytest

from tdcore.folios.alignment.appearance import Appearance, with_ones
from tdcore.folios.alignment.trellis import Trellis

TRELLIS = Trellis(np.array([9, 41, 1, 17, 41]), half_width=4)
HALF, WIDTH = TRELLIS.half_width, TRELLIS.width


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def dense(banded):
    full = np.zeros((TRELLIS.size, TRELLIS.size + 2 * HALF))
    for frame, row in enumerate(banded):
        full[frame, frame : frame + WIDTH] = row
    return full[:, HALF:-HALF]


def naive_shares(scores, give, start, length, missing):
    """The textbook recursions over all states, with those outside the band made impossible."""
    states = np.arange(TRELLIS.size)
    moves = np.diag(give) + np.eye(len(give), k=1) + np.diag(give[1:-1], k=2)
    emit = dense(np.exp(scores))[start : start + length]
    forward = [missing ** np.maximum(states - start, 0) * emit[0]]
    backward = [missing ** np.maximum(start + length - 1 - states, 0)]
    for time in range(1, length):
        forward.append(forward[-1] @ moves * emit[time])
        backward.insert(0, moves @ (backward[0] * emit[length - time]))
    joint = np.array(forward) * backward
    return joint / joint.sum(axis=1, keepdims=True)


def test_shares_and_crossings_equal_the_textbook_recursions(rng):
    scores = rng.normal(0, 2, (TRELLIS.size, WIDTH)).astype(np.float32)
    give = rng.uniform(0.1, 1, TRELLIS.size)
    shares = TRELLIS.shares(scores, TRELLIS.moves(give, 0.3))
    for chain, (start, length) in enumerate(zip(TRELLIS.starts, TRELLIS.lengths, strict=True)):
        expected = naive_shares(scores, give, start, length, 0.3)
        np.testing.assert_allclose(dense(shares)[start : start + length], expected, atol=1e-5)
        before = [expected[:, : start + state].sum() for state in range(length)]
        found, _ = TRELLIS.crossings(shares, chain, np.arange(length))
        np.testing.assert_allclose(found, before, atol=1e-4)


def test_banded_products_and_totals_equal_dense_ones(rng):
    frames, states = rng.normal(size=(2, TRELLIS.size, 3)).astype(np.float32)
    band = dense(np.ones((TRELLIS.size, WIDTH)))
    products = TRELLIS.products(frames, states)
    np.testing.assert_allclose(dense(products), frames @ states.T * band, atol=1e-5)
    shares = rng.random((TRELLIS.size, WIDTH), np.float32)
    np.testing.assert_allclose(TRELLIS.totals(shares, frames), dense(shares).T @ frames, atol=1e-5)


def test_a_long_chain_of_extreme_scores_stays_finite(rng):
    trellis = Trellis(np.array([3000]), half_width=40)
    scores = rng.normal(0, 100, (trellis.size, trellis.width)).astype(np.float32)
    shares = trellis.shares(scores, trellis.moves(np.full(trellis.size, 0.2), 0.3))
    np.testing.assert_allclose(shares[trellis.places].sum(axis=1), 1, atol=1e-4)


def test_an_example_is_judged_by_its_fellows_and_never_by_itself(rng):
    kinds = np.r_[np.repeat(np.arange(5), 30), 5]
    samples = rng.normal(0, 4, (6, 8))[kinds] + rng.normal(size=(len(kinds), 8))
    samples = (samples - samples.mean(axis=0)).astype(np.float32)
    left, right = Appearance(samples, kinds).factors(with_ones(samples))
    ratios = left @ right.T
    assert (kinds[ratios[:-1].argmax(axis=1)] == kinds[:-1]).all()
    np.testing.assert_allclose(ratios[:, -1], 0, atol=1e-3)
