"""The TD-neuron and HSS as scikit-learn estimators."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tdcore import HSSClassifier, InputError, TDNeuronClassifier, open_corpus
from tdcore.limits import MAX_CLASSES
from tdcore.models import serialization
from tdcore.models.geometry.subspace import one_sided_distances, slide_towards
from tdcore.models.td_neuron.construction import PATIENCE

EACH = [
    TDNeuronClassifier(4, random_state=0),
    TDNeuronClassifier(4, features="strokes", random_state=0, polish=False),
    TDNeuronClassifier(4, "paper", random_state=0),
    TDNeuronClassifier(4, "paper", random_state=0, algorithm="joint", n_neurons=2),
    TDNeuronClassifier(3, random_state=0, algorithm="joint", n_neurons=2),
    HSSClassifier(sides=1),
    HSSClassifier(),
    HSSClassifier(features="strokes"),
]
BOTH = [TDNeuronClassifier(2, random_state=0), HSSClassifier()]


@pytest.mark.parametrize("model", EACH, ids=repr)
def test_learns_digits_and_survives_its_file(model, digits):
    X, y, test_X, test_y = digits
    model = clone(model).fit(X, [f"d{label}" for label in y])
    assert model.score(test_X, [f"d{label}" for label in test_y]) > 0.87
    models, k, _ = model.tangents_.shape
    products = model.tangents_ @ model.tangents_.swapaxes(1, 2)
    np.testing.assert_allclose(products, np.tile(np.eye(k), (models, 1, 1)), atol=1e-3)
    assert model.pictures().shape == (models, k + 1, 8, 8)
    assert model.nearest_images(test_X[:2], ["d1", "d7"]).shape == (2, 8, 8)
    reopened = serialization.from_bytes(serialization.to_bytes(model))
    np.testing.assert_array_equal(reopened.transform(test_X), model.transform(test_X))


def test_a_pixel_neuron_is_equation_1(digits):
    X, y, test_X, _ = digits
    model = TDNeuronClassifier(3, random_state=0).fit(X, y)
    net = one_sided_distances(test_X.reshape(-1, 64), model.centroids_, model.tangents_)
    np.testing.assert_allclose(model.transform(test_X), net, atol=1e-3)


def test_one_run_gives_a_nested_family_with_frozen_parts(digits):
    X, y, test_X, test_y = digits
    model = TDNeuronClassifier(4, random_state=0, polish=False)
    settled = [snapshot for snapshot in model.fit_steps(X, y) if snapshot.settled]
    assert [snapshot.n_tangents for snapshot in settled] == [0, 1, 2, 3, 4]
    assert np.all(np.diff([snapshot.loss for snapshot in settled]) < 0)
    for snapshot, member in zip(settled, model.family(), strict=True):
        np.testing.assert_array_equal(snapshot.centroids, model.centroids_)
        np.testing.assert_array_equal(snapshot.tangents, model.tangents_[:, : snapshot.n_tangents])
        np.testing.assert_array_equal(member.tangents_, snapshot.tangents)
    assert model.family()[4].score(test_X, test_y) > model.family()[0].score(test_X, test_y)


def test_stops_when_held_out_accuracy_stops_rising(digits):
    model = TDNeuronClassifier(random_state=0).fit(*digits[:2])
    size = model.tangents_.shape[1]
    assert size == np.argmax(model.held_out_accuracy_) > 0
    assert len(model.held_out_accuracy_) == size + 1 + PATIENCE
    assert "did not raise held-out accuracy" in model.stop_reason_
    np.testing.assert_array_equal(clone(model).fit(*digits[:2]).tangents_, model.tangents_)


def test_tangents_on_papyri_are_as_smooth_as_hss_s(data_folder):
    corpus = open_corpus("hell-char")
    corpus = corpus.take(np.arange(0, len(corpus), 4))
    roughness = []
    for model in (TDNeuronClassifier(4, random_state=0), HSSClassifier(4, sides=1)):
        tangents = model.fit(corpus.images, corpus.labels).tangents_.reshape(-1, 32, 32)
        roughness.append(sum((np.diff(tangents, axis=axis) ** 2).sum() for axis in (1, 2)))
    assert roughness[0] < roughness[1]


def test_one_sided_hss_is_pca_of_each_class(digits):
    X, y = digits[0].reshape(-1, 64), digits[1]
    model = HSSClassifier(3, sides=1).fit(X, y)
    for label in range(10):
        pca = PCA(3, svd_solver="full").fit(X[y == label])
        np.testing.assert_allclose(model.centroids_[label], pca.mean_, atol=1e-5)
        agreement = np.abs((model.tangents_[label] * pca.components_).sum(axis=1))
        np.testing.assert_allclose(agreement, 1, atol=1e-3)


def test_two_sided_hss_ends_on_the_principal_axes_of_its_slid_letters(digits):
    X, y = digits[0].astype(np.float32), digits[1]
    model = HSSClassifier(3).fit(X, y)
    for label, plane in enumerate(zip(model.centroids_, model.tangents_, strict=True)):
        own = X[y == label]
        slid = slide_towards(model.space_.encode(own), model.space_.own_tangents(own), *plane)
        best = PCA(svd_solver="full").fit(slid).singular_values_[3:] ** 2
        assert model.transform(own)[:, label].sum() < 1.01 * best.sum()


@pytest.mark.parametrize("model", [TDNeuronClassifier(random_state=0), HSSClassifier(sides=1)])
def test_grid_search_over_a_pipeline_of_flat_rows(model, digits):
    pipeline = make_pipeline(FunctionTransformer(lambda X: X.reshape(len(X), -1)), model)
    setting = f"{pipeline.steps[1][0]}__n_tangents"
    search = GridSearchCV(pipeline, {setting: [0, 5]}, cv=2, error_score="raise").fit(*digits[:2])
    assert search.best_params_ == {setting: 5}


@pytest.mark.parametrize("model", BOTH, ids=repr)
def test_bad_input_is_named(model, digits):
    X, y = digits[0][:60], digits[1][:60]
    holed = X.copy()
    holed[7, 2, 2] = np.nan
    many = np.zeros((MAX_CLASSES + 1, 2, 2)), np.arange(MAX_CLASSES + 1)
    for message, data in {
        "empty": (X[:0], y[:0]),
        "Image 7 holds NaN": (holed, y),
        "only one class": (X, 0 * y),
        "60 images but 59 labels": (X, y[1:]),
        "all of one size": ([X[0], X[1][:5]], y[:2]),
        "label is missing": (X, [None, *y[1:]]),
        "classes; the limit is": many,
        "values; the limit is": (np.zeros((2, 300, 300)), [0, 1]),
    }.items():
        with pytest.raises(InputError, match=message):
            clone(model).fit(*data)
    with pytest.raises(InputError, match="n_tangents must be"):
        clone(model).set_params(n_tangents=-1).fit(X, y)
    with pytest.raises(InputError, match="size 7 x 8, but the model was trained on 8 x 8"):
        clone(model).fit(X, y).predict(X[:, 1:])


@pytest.mark.parametrize("model", BOTH, ids=repr)
def test_a_class_of_one_is_kept_and_costs_the_others_nothing(model, digits):
    X, y, test_X, test_y = digits
    keep = (y != 0) | (np.arange(len(y)) == 0)
    with pytest.warns(UserWarning, match="Only one example of class 0"):
        model = clone(model).fit(X[keep], y[keep])
    assert model.predict(X[:1]) == [0]
    assert model.score(test_X[test_y != 0], test_y[test_y != 0]) > 0.85


@pytest.mark.parametrize("model", EACH, ids=repr)
@pytest.mark.parametrize("ink", [0, 1])
def test_blank_and_repeated_images_give_no_nan(model, ink, digits):
    X = np.repeat(ink * digits[0][:2], 2, axis=0)
    model = clone(model).fit(X, [0, 0, 1, 1])
    assert np.isfinite(model.costs(digits[2][:5])).all()
    assert np.isfinite(model.pictures()).all()
    assert list(model.predict(X)) == [0, 0, 1, 1] or not ink


def test_few_flat_examples_cap_the_tangents(digits):
    X, y = digits[0][:30].reshape(30, -1), digits[1][:30]
    assert TDNeuronClassifier(8).fit(X, y).tangents_.shape == (10, 2, 64)
    assert HSSClassifier(8, sides=1).fit(X, y).tangents_.shape == (10, 2, 64)
