import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import tdcore
from tdcore import InputError
from tdcore.models import checks, serialization
from tdcore.models.catalogue import MODELS

NAMES = [name for name in MODELS if name not in ("td-neuron", "hss")]
WORDS = np.array(["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"])


@pytest.fixture(scope="module", params=NAMES)
def fitted(request, digits):
    model = MODELS[request.param].build()
    fractions = [step.fraction for step in model.fit_steps(digits[0], WORDS[digits[1]])]
    assert fractions == sorted(fractions)
    assert (fractions[0] >= 0, fractions[-1]) == (True, 1)
    return model


def test_it_reads_digits(fitted, digits):
    assert fitted.score(digits[2], WORDS[digits[3]]) > 0.93


def test_a_letter_s_answer_does_not_depend_on_its_company(fitted, digits):
    together = fitted.transform(digits[2][:20])
    assert np.allclose(fitted.transform(digits[2][7:8]), together[7], rtol=2e-3)


def test_a_saved_model_gives_the_same_distances(fitted, digits):
    expected = fitted.transform(digits[2][:20])
    for copy in (
        serialization.from_bytes(serialization.to_bytes(fitted)),
        pickle.loads(pickle.dumps(fitted)),
    ):
        assert copy.get_params() == fitted.get_params()
        assert np.allclose(copy.transform(digits[2][:20]), expected, rtol=1e-4)


def test_models_stored_in_the_first_format_still_give_their_answers():
    sample = serialization.from_bytes((Path(__file__).parent / "format-1.tdmodel").read_bytes())
    assert set(sample["models"]) == set(sample["distances"]) <= set(NAMES)
    for name, model in sample["models"].items():
        assert np.allclose(model.transform(sample["images"]), sample["distances"][name], rtol=0.02)


def test_the_nearest_picture_of_the_true_class_is_most_like_the_letter(fitted, digits):
    images, labels = digits[2][:40], digits[3][:40]
    right, wrong = (
        ((fitted.nearest_images(images, WORDS[codes]) - images) ** 2).mean(axis=(1, 2))
        for codes in (labels, (labels + 1) % 10)
    )
    assert (right < wrong).mean() > 0.85


def test_a_class_s_portrait_is_most_like_its_own_letters(fitted, digits):
    drawn = [fitted.portraits(word) for word in WORDS]
    assert bool(drawn[0]) == any(
        kind.drawn for kind in MODELS.values() if type(kind.build()) is type(fitted)
    )
    seen = fitted.view_.apply(digits[0].astype(np.float32)) if drawn[0] else None
    for digit, own in enumerate(drawn):
        for portrait in own:
            gaps = ((seen - portrait[0]) ** 2).sum(axis=(1, 2))
            assert digits[1][gaps.argmin()] == digit
            assert np.abs(portrait[1:]).max(axis=(1, 2)).min() > 0


def test_noise_is_further_from_every_class_than_digits_are(fitted, digits):
    noise = np.random.default_rng(0).integers(2, size=(20, 8, 8))
    far, near = (fitted.costs(images).min(axis=1) for images in (noise, digits[2][:40]))
    assert np.median(far) > np.quantile(near, 0.9)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("each", [1, 2])
@pytest.mark.filterwarnings("ignore:Only one example")
def test_one_or_two_large_examples_a_class_are_enough(name, each):
    images = np.zeros((3 * each, 48, 36))
    labels = np.arange(3 * each) % 3
    images[labels == 0, 6:42, 15:21] = images[labels != 0, 20:27, 4:32] = 1
    images[labels == 2, 6:42, 4:10] = 1
    images[3:] = np.roll(images[3:], 1, axis=1)
    model = MODELS[name].build().fit(images, labels)
    assert np.array_equal(model.predict(images), labels)
    assert np.isfinite(model.costs(np.stack([np.zeros((48, 36)), np.ones((48, 36))]))).all()
    assert model.nearest_images(images, labels).shape == images.shape


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(5, 5), (1, 3)])
@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Only one example")
def test_identical_blank_images_and_a_lone_example_give_no_nan(name, shape):
    labels = np.append(np.arange(70) % 2, 2)
    model = MODELS[name].build().fit(np.zeros((71, *shape)), labels)
    assert np.isfinite(model.costs(np.random.default_rng(0).random((3, *shape)))).all()


@pytest.mark.parametrize(
    ("name", "setting", "values"),
    [
        ("nearest", "sides", [1, 2]),
        ("local-tangent", "n_neighbors", [1, 10]),
        ("kernel-diagonal", "covariance", ["diagonal", "n1"]),
        ("mixture", "n_components", [1, 4]),
        ("diabolo", "n_hidden", [1, 6]),
        ("td-network", "n_tangents", [0, 4]),
    ],
)
def test_grid_search_over_a_pipeline(digits, name, setting, values):
    unflatten = FunctionTransformer(lambda rows: rows.reshape(-1, 8, 8))
    pipeline = make_pipeline(unflatten, MODELS[name].build())
    grid = {f"{pipeline.steps[1][0]}__{setting}": values}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise")
    search.fit(digits[0][:120].reshape(120, 64), digits[1][:120])
    assert search.best_score_ > 0.8
    queries = digits[2][:5].reshape(5, 64)
    twin = clone(search.best_estimator_).fit(digits[0][:120].reshape(120, 64), digits[1][:120])
    assert np.array_equal(twin.transform(queries), search.transform(queries))


@pytest.mark.parametrize(
    "model",
    [
        tdcore.KernelDensityClassifier(),
        tdcore.KernelDensityClassifier("full"),
        tdcore.MixtureDensityClassifier("diagonal"),
        tdcore.TDNetworkClassifier(),
    ],
    ids=repr,
)
def test_models_without_geometry_take_flat_rows(digits, model):
    pipeline = make_pipeline(StandardScaler(with_std=False), model)
    pipeline.fit(digits[0].reshape(400, 64), digits[1])
    assert pipeline.score(digits[2].reshape(200, 64), digits[3]) > 0.92


@pytest.mark.parametrize("name", ["nearest", "local-tangent", "kernel-n1", "mixture", "diabolo"])
def test_models_with_geometry_ask_for_images(digits, name):
    with pytest.raises(InputError, match=r"\(n, h, w\)"):
        MODELS[name].build().fit(digits[0].reshape(400, 64), digits[1])


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("nearest", "sides", 3),
        ("nearest", "shortlist", 0),
        ("nearest", "align", "yes"),
        ("local-tangent", "ridge", 0),
        ("kernel-full", "covariance", "banded"),
        ("kernel-full", "floor", -1),
        ("kernel-full", "width", float("nan")),
        ("kernel-full", "bags", 1.5),
        ("mixture", "pooling", "none"),
        ("diabolo", "n_hidden", 0),
        ("td-network", "features", "edges"),
    ],
)
def test_a_bad_setting_is_named(digits, name, setting, value):
    with pytest.raises(InputError, match=setting):
        MODELS[name].build().set_params(**{setting: value}).fit(*digits[:2])


@pytest.mark.parametrize("name", ["nearest", "kernel-virtual", "mixture", "diabolo"])
def test_a_model_past_the_memory_limit_is_refused_before_its_first_step(digits, name, monkeypatch):
    monkeypatch.setattr(checks, "MAX_MODEL_BYTES", 100_000)
    with pytest.raises(InputError, match="the limit is"):
        next(MODELS[name].build().fit_steps(*digits[:2]))


def test_a_full_matrix_of_very_long_rows_is_refused():
    with pytest.raises(InputError, match="GB of memory"):
        tdcore.KernelDensityClassifier("full").fit(np.eye(2, 50_000), [0, 1])
