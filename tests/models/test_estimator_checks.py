"""scikit-learn's own checks of an estimator, and its scorers."""

import numpy as np
import pytest
from sklearn.metrics import get_scorer
from sklearn.utils.estimator_checks import check_estimator

import tdcore
from tdcore.models.checks import check_images


class TakesRows:
    """The checks give only flat rows. A model that needs images takes each as a line of pixels."""

    def fit_steps(self, X, y, groups=None):
        return super().fit_steps(check_images(X)[:, None], y, groups)


class NeighborsOnRows(TakesRows, tdcore.TangentNeighborsClassifier): ...


class LocalTangentOnRows(TakesRows, tdcore.LocalTangentClassifier): ...


class DiaboloOnRows(TakesRows, tdcore.DiaboloClassifier): ...


ROUNDING = "Distances are float32, and their last digits depend on the batch."
SPANNED = "The check's rows have two or three values, which a letter's own seven tangents span."
CANNOT_APPLY = {
    tdcore.TDNeuronClassifier(random_state=0): {},
    tdcore.KernelDensityClassifier(): {},
    tdcore.MixtureDensityClassifier("diagonal"): {},
    tdcore.HSSClassifier(sides=1): {
        "check_classifiers_train": "In a plane each class's model is a line, and the lines cross.",
        "check_methods_subset_invariance": ROUNDING,
    },
    tdcore.TDNetworkClassifier(): {"check_methods_subset_invariance": ROUNDING},
    LocalTangentOnRows(align=False): {"check_methods_sample_order_invariance": ROUNDING},
    NeighborsOnRows(): {"check_classifiers_train": SPANNED},
    DiaboloOnRows(align=False): {
        "check_classifiers_train": SPANNED,
        "check_classifiers_classes": SPANNED,
        "check_methods_subset_invariance": SPANNED,
    },
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", CANNOT_APPLY, ids=lambda model: type(model).__name__)
def test_scikit_learn_s_checks(model):
    results = check_estimator(model, expected_failed_checks=CANNOT_APPLY[model], on_skip=None)
    assert sum(result["status"] == "passed" for result in results) >= 50


def test_scorers_that_rank_classes_work(digits):
    X, y, test_X, test_y = digits
    model = tdcore.HSSClassifier(sides=1)
    np.testing.assert_array_equal(model.fit_transform(X, y), model.transform(X))
    assert get_scorer("top_k_accuracy")(model, test_X, test_y) > model.score(test_X, test_y) > 0.9
    leads = model.decision_function(test_X)
    np.testing.assert_array_equal(leads > 0, model.classes_ == model.predict(test_X)[:, None])
    assert get_scorer("roc_auc")(model.fit(X, y == 3), test_X, test_y == 3) > 0.95


def test_a_continuous_target_is_refused(digits):
    with pytest.raises(tdcore.InputError, match="continuous"):
        tdcore.HSSClassifier().fit(digits[0], digits[1] + 0.5)
