"""Tangent distances against plain least squares, and gradients against finite differences."""

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from tdcore.imaging.tangents import orthonormalise
from tdcore.models.geometry import subspace
from tdcore.models.td_neuron.objectives import competitive_loss, paper_loss
from tdcore.models.td_neuron.stages import JointStage, Smoothness, TangentStage
from tdcore.models.training.optimisers import lbfgs

pytestmark = pytest.mark.parametrize("seed", range(5))


def problem(seed, n=9, m=3, d=14):
    rng = np.random.default_rng(seed)
    tangents = orthonormalise(rng.normal(size=(m, seed, d)))
    return rng, rng.normal(size=(n, d)), rng.normal(size=(m, d)), tangents


def least_squares(difference, directions):
    weights = np.linalg.lstsq(directions.T, difference)[0]
    return np.sum((difference - weights @ directions) ** 2)


def assert_gradient(loss, point, gradient, rng):
    for _ in range(4):
        step = 1e-6 * rng.normal(size=point.shape)
        measured = (loss(point + step) - loss(point - step)) / 2
        assert np.vdot(gradient, step) == pytest.approx(measured, rel=1e-4)


def test_one_sided_distance(seed):
    _, X, centroids, tangents = problem(seed)
    naive = [[least_squares(x - w, t) for w, t in zip(centroids, tangents, strict=True)] for x in X]
    np.testing.assert_allclose(subspace.one_sided_distances(X, centroids, tangents), naive)
    nearest = subspace.nearest_points(X[:3], centroids, tangents)
    np.testing.assert_allclose(((X[:3] - nearest) ** 2).sum(axis=1), np.diag(naive))


def test_two_sided_distance(seed):
    rng, X, centroids, tangents = problem(seed)
    own = orthonormalise(rng.normal(size=(len(X), 3, X.shape[1])))
    naive = np.array(
        [
            [
                least_squares(x - w, np.vstack([t, s]))
                for w, t in zip(centroids, tangents, strict=True)
            ]
            for x, s in zip(X, own, strict=True)
        ]
    )
    distances = subspace.two_sided_distances(X, own, centroids, tangents)
    np.testing.assert_allclose(distances, naive, rtol=3e-3)
    slid = subspace.slide_towards(X, own, centroids[0], tangents[0])
    after = subspace.one_sided_distances(slid, centroids[:1], tangents[:1])
    np.testing.assert_allclose(after[:, 0], naive[:, 0], rtol=3e-3)


@pytest.mark.parametrize("count", [4, 40])
def test_principal_tangents_are_singular_vectors(seed, count):
    rows = np.random.default_rng(seed).normal(size=(count, 12))
    rows -= rows.mean(axis=0)
    tangents = subspace.principal_tangents(rows, 5)
    rank = min(5, count - 1)
    agreement = np.abs(np.sum(tangents[:rank] * np.linalg.svd(rows).Vh[:rank], axis=1))
    np.testing.assert_allclose(agreement, 1)
    assert not tangents[rank:].any()


def test_equations_4_5_and_6(seed):
    rng, X, centroids, tangents = problem(seed)
    targets, alpha = rng.random((3, len(X))) < 0.4, rng.uniform(0.1, 1, 3)
    counted = np.ones_like(targets)

    def error(parameters, alpha):
        total = 0
        for (w, *t), a, own in zip(parameters, alpha, targets, strict=True):
            for x, target in zip(X, own, strict=True):
                net = (x - w) @ (x - w) - sum(((x - w) @ one) ** 2 for one in t)
                total += 0.5 * (target - 1 / (1 + a * net)) ** 2
        return total

    parameters = np.concatenate([centroids[:, None], tangents], axis=1)
    net, pullback = JointStage(X, (X * X).sum(axis=1)).net(parameters)
    errors, slope, d_alpha = paper_loss(net, alpha, targets, counted)
    assert errors.sum() == pytest.approx(error(parameters, alpha))
    assert_gradient(lambda moved: error(moved, alpha), parameters, pullback(slope), rng)
    assert_gradient(lambda moved: error(parameters, moved), alpha, d_alpha, rng)


@pytest.mark.parametrize("model_classes", [[0, 1, 2], [0, 0, 1]])
@pytest.mark.parametrize("blur", [Smoothness(), Smoothness((2, 7), 0.7)])
def test_competitive_gradient_of_a_new_tangent(seed, model_classes, blur):
    rng, X, centroids, frozen = problem(seed)
    own = np.array(model_classes)[:, None] == rng.integers(2, size=len(X))
    stage = TangentStage(
        X, centroids, frozen, subspace.one_sided_distances(X, centroids, frozen).T, blur
    )

    def naive(tangent):
        everything = orthonormalise(np.concatenate([frozen, blur(tangent)], axis=1))
        weights = subspace.one_sided_distances(X, centroids, everything).T ** -4.0
        mine = (weights * own).sum(axis=0)
        return np.mean(-np.log(mine / weights.sum(axis=0)) - 0.1 * np.log(mine))

    tangent = rng.normal(size=(3, 1, X.shape[1]))
    net, pullback = stage.net(tangent)
    loss, slope = competitive_loss(net, own, 4.0, 0.1)
    assert loss == pytest.approx(naive(tangent))
    assert_gradient(naive, tangent, pullback(slope), rng)


def test_lbfgs_descends_to_the_minimum(seed):
    start = np.random.default_rng(seed).uniform(0, 2, 3)
    path = list(lbfgs(lambda point: (rosen(point), rosen_der(point), None), start, 0.1))
    assert np.all(np.diff([loss for _, loss, _ in path]) < 0)
    np.testing.assert_allclose(path[-1][0], 1, atol=1e-3)
