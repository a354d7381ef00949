import numpy as np
import pytest

from tdcore import DiaboloClassifier, HSSClassifier, TDNetworkClassifier
from tdcore.imaging.tangents import orthonormalise
from tdcore.models import diabolo, td_network
from tdcore.models.local_tangent import hull_weights


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_diabolo_s_loss_and_gradient(rng, check_gradient):
    weights, points = 0.4 * rng.standard_normal((3, 6, 12)), rng.standard_normal((9, 12))
    tangents, codes = orthonormalise(rng.standard_normal((9, 7, 12))), np.arange(9) % 3

    def naive(weights):
        total = 0
        for point, own, code in zip(points, tangents, codes, strict=True):
            drawings = [np.tanh(w[2:4] @ (point - w[0])) @ w[4:] + w[1] for w in weights]
            errors = np.linalg.lstsq(own.T, (drawings - point).T)[1]
            total += np.log((errors**-3).sum()) + 1.1 * 3 * np.log(errors[code])
        return total / len(points)

    loss, gradient = diabolo.loss_and_gradient(weights, points, tangents, codes, 3, 0.1)
    assert loss == pytest.approx(naive(weights), rel=1e-5)
    check_gradient(naive, weights, gradient)


@pytest.mark.parametrize("layer", td_network.Layers._fields)
def test_the_td_network_s_gradient(rng, check_gradient, layer):
    points, codes, model_classes = rng.standard_normal((9, 8)), np.arange(9) % 3, np.arange(6) // 2
    layers = td_network.Layers(
        *(0.5 * rng.standard_normal(s) for s in [(6, 3, 8), (5, 7), (3, 12)])
    )

    def evaluate(weights):
        moved = layers._replace(**{layer: weights})
        moved.neurons[:, 1:] = orthonormalise(moved.neurons[:, 1:])
        return td_network.loss_and_gradient(moved, points, codes, model_classes)

    point = getattr(layers, layer)
    gradient = getattr(evaluate(point)[1], layer)
    check_gradient(lambda weights: evaluate(weights)[0], point, gradient)


@pytest.mark.parametrize("model", [DiaboloClassifier(), TDNetworkClassifier()], ids=repr)
def test_training_lowers_the_loss_and_beats_one_sided_hss(digits, model):
    messages = [step.message for step in model.fit_steps(*digits[:2]) if "loss" in step.message]
    first, *_, last = (float(message.split()[-1]) for message in messages)
    assert last < first
    assert model.score(*digits[2:]) >= HSSClassifier(sides=1).fit(*digits[:2]).score(*digits[2:])


def test_the_network_s_tangents_stay_orthonormal(digits):
    tangents = TDNetworkClassifier(n_tangents=3).fit(*digits[:2]).layers_[0][:, 1:]
    assert np.allclose(tangents @ tangents.swapaxes(1, 2), np.eye(3), atol=1e-4)


def test_the_local_hull_is_a_ridge_regression_on_the_centred_neighbours(rng):
    offsets = rng.standard_normal((4, 6, 10))
    weights, distances = hull_weights(offsets, 0.5)
    for own, found, distance in zip(offsets, weights, distances, strict=True):
        mean, centred = own.mean(axis=0), own - own.mean(axis=0)
        steps = np.linalg.solve(centred @ centred.T + 0.5 * np.eye(6), -centred @ mean)
        assert np.allclose(found, steps + 1 / 6)
        assert distance == pytest.approx(
            ((mean + steps @ centred) ** 2).sum() + 0.5 * steps @ steps
        )
