import numpy as np
import pytest

from tdcore import TangentNeighborsClassifier
from tdcore.corpus.datasets import load_dataset
from tdcore.imaging.moments import align, unalign
from tdcore.imaging.tangents import simard_tangents
from tdcore.imaging.virtual import warp
from tdcore.models.density.covariances import TANGENT_SIGMA, DiagonalCovariance
from tdcore.models.geometry.references import References
from tdcore.models.geometry.shortlist import Shortlister, smallest


@pytest.mark.parametrize(("columns", "count"), [(5, 5), (100, 7), (1003, 7), (20_011, 30)])
def test_smallest_agrees_with_sorting(columns, count):
    values = np.random.default_rng(columns).random((9, columns))
    values[0, -1] = -1
    assert np.array_equal(np.sort(smallest(values, count)), np.sort(values.argsort()[:, :count]))


def test_a_shortlist_holds_each_class_and_the_nearest_overall_once_each():
    rng = np.random.default_rng(0)
    codes = np.sort(rng.integers(6, size=500))
    references, queries = rng.random((500, 4)) + codes[:, None], rng.random((20, 4))
    for query, rows in zip(
        queries, Shortlister(references, codes).nearest(queries, 10), strict=True
    ):
        order = np.linalg.norm(references - query, axis=1).argsort()
        firsts = order[np.unique(codes[order], return_index=True)[1]]
        assert len(set(rows)) == 16
        assert set(rows) >= {*order[:10], *firsts}


@pytest.mark.parametrize("sides", [0, 1, 2])
def test_distances_are_those_of_least_squares(digits, sides):
    images, queries = digits[0][:12], digits[2][:5]
    variances = np.random.default_rng(0).uniform(0.5, 2, 64)
    references = References(images, np.zeros(12, int), DiagonalCovariance(variances), sides)
    _, distances = references.search(queries, None)
    for i, j in np.ndindex(distances.shape):
        pair = np.stack([images[j], queries[i]]).astype(float)
        tangents = simard_tangents(pair, TANGENT_SIGMA)[:sides].reshape(-1, 64) / variances**0.5
        gap = (pair[1] - pair[0]).ravel() / variances**0.5
        left = gap - np.linalg.lstsq(tangents.T, gap)[0] @ tangents
        assert distances[i, j] == pytest.approx(left @ left, rel=0.02 if sides == 2 else 1e-4)


def test_the_nearest_image_lies_at_the_one_sided_distance(digits):
    images, labels, queries, _ = digits
    model = TangentNeighborsClassifier(1, align=False).fit(images, labels)
    gaps = model.nearest_images(queries, np.full(len(queries), 4)) - model.view_.apply(queries)
    assert np.allclose((gaps**2).sum(axis=(1, 2)), model.transform(queries)[:, 4], rtol=1e-3)


@pytest.mark.parametrize("sides", [1, 2])
def test_the_shortlist_gives_the_exhaustive_answer_on_usps(data_folder, sides):
    corpus = load_dataset("usps")
    images, labels, queries = corpus.images[:2500], corpus.labels[:2500], corpus.images[3000:3200]
    model = TangentNeighborsClassifier(sides).fit(images, labels)
    short = model.transform(queries)
    exact = model.set_params(shortlist=None).transform(queries)
    assert (short >= exact - 1e-3).all()
    assert np.isclose(short.min(axis=1), exact.min(axis=1), atol=1e-3).mean() > 0.9
    assert (short.argmin(axis=1) == exact.argmin(axis=1)).mean() >= 0.99


def test_aligning_undoes_a_shift_a_slant_and_a_change_of_size():
    y, x = np.mgrid[-16:16, -16:16] + 0.5
    ring = np.exp(-((np.hypot(1.4 * x, y) - 7) ** 2) / 6).astype(np.float32)[None]
    moved = warp(ring, np.array([[1.2, 0.3], [0, 1.2]]), np.array([0.06, -0.04]))
    aligned = align(moved, (32, 32))
    assert np.abs(moved - ring).max() > 0.8
    assert np.abs(aligned - align(ring, (32, 32))).max() < 0.1
    assert np.abs(unalign(aligned, moved) - moved).mean() < 0.02


def test_letters_are_aligned_only_where_that_helps():
    rng = np.random.default_rng(0)
    labels = np.arange(200) % 2
    by_place, by_form = rng.uniform(0, 0.002, (2, 200, 16, 16))
    for index, label in enumerate(labels):
        by_place[index, 5:10, 2 + 8 * label : 5 + 8 * label] = 1
        top, left = rng.integers(10, size=2)
        by_form[index, top : top + 6, left : left + 6] = 1
        by_form[index, top + 2 : top + 4, left + 2 : left + 4] = label
    assert not TangentNeighborsClassifier().fit(by_place, labels).view_.aligned
    assert TangentNeighborsClassifier().fit(by_form, labels).view_.aligned
