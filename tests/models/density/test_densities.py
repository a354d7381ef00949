import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from tdcore import KernelDensityClassifier, MixtureDensityClassifier
from tdcore.imaging.virtual import NINE_SHIFTS, shift_images
from tdcore.models.density.mixture import Mixture, expectation

FIXED = {"floor": 0.5, "width": 0.7, "align": False, "shortlist": None}


def log_densities(model, queries, means, weights):
    """Equations 2 and 4, one Gaussian at a time. `means` and `weights` are by class."""
    columns = []
    for code, (own, shares) in enumerate(zip(means, weights, strict=True)):
        matrix = model.width_ * model.pools_[code % len(model.pools_)].covariance.matrix()
        gaps = queries.reshape(len(queries), 1, -1) - own.reshape(len(own), -1)
        columns.append(logsumexp(multivariate_normal(cov=matrix).logpdf(gaps), axis=1, b=shares))
    return np.stack(columns, axis=1)


def assert_equal_but_for_a_constant(first, second):
    assert np.ptp(first - second) < 0.02


@pytest.mark.parametrize("pooling", ["class", "global"])
@pytest.mark.parametrize("covariance", ["diagonal", "n1", "n2", "full"])
def test_kernel_densities_are_equation_4(digits, covariance, pooling):
    images, labels, queries = digits[0][:150], digits[1][:150], digits[2][:20]
    model = KernelDensityClassifier(covariance, pooling=pooling, **FIXED).fit(images, labels)
    means = [images[labels == label] for label in range(10)]
    naive = log_densities(model, queries, means, [1 / len(own) for own in means])
    assert len(model.pools_) == {"class": 10, "global": 1}[pooling]
    assert_equal_but_for_a_constant(model.transform(queries) / (-2 * model.width_), naive)


def test_class_pooling_takes_each_class_s_own_variances_and_one_floor(digits):
    images, labels = digits[0].reshape(400, -1), digits[1]
    model = KernelDensityClassifier(pooling="class", **FIXED).fit(images, labels)
    variances = np.array([images[labels == label].var(axis=0) for label in range(10)])
    found = [pool.covariance.variances for pool in model.pools_]
    assert np.allclose(found, variances + 0.5 * variances[labels].mean(), atol=1e-6)


def test_virtual_data_is_nine_shifts_on_both_sides_and_the_sum_rule(digits):
    images, labels, queries = digits[0][:60], digits[1][:60], digits[2][:8]
    model = KernelDensityClassifier(virtual=True, pooling="class", **FIXED).fit(images, labels)

    def shifts(stack):
        return [shift_images(np.pad(stack, ((0, 0), (1, 1), (1, 1))), *to) for to in NINE_SHIFTS]

    means = [np.concatenate(shifts(images[labels == label])) for label in range(10)]
    weights = [1 / len(own) for own in means]
    votes = [softmax(log_densities(model, q, means, weights), axis=1) for q in shifts(queries)]
    posteriors = softmax(model.transform(queries) / (-2 * model.width_), axis=1)
    assert np.allclose(posteriors, np.mean(votes, axis=0), atol=1e-3)


def test_bagging_averages_the_posteriors_of_bootstrap_samples(digits):
    images, labels, queries = digits[0][:100], digits[1][:100], digits[2][:30]
    model = KernelDensityClassifier(bags=5, **FIXED).fit(images, labels)
    means = [images[labels == label] for label in range(10)]
    votes = []
    for bag in model.weights_.T:
        weights = [bag[np.sort(labels) == label] for label in range(10)]
        assert np.allclose([own.sum() for own in weights], 1)
        votes.append(softmax(log_densities(model, queries, means, weights), axis=1))
    assert 0.25 < (model.weights_[:, 1:] == 0).mean() < 0.45
    posteriors = softmax(model.transform(queries) / (-2 * model.width_), axis=1)
    assert np.allclose(posteriors, np.mean(votes, axis=0), atol=1e-3)


def test_a_bag_that_misses_every_shortlisted_kernel_abstains(digits):
    chosen = digits[1] < 2
    model = KernelDensityClassifier(bags=30, shortlist=1).fit(digits[0][chosen], digits[1][chosen])
    assert np.isfinite(model.transform(digits[2])).all()


@pytest.mark.parametrize("covariance", ["diagonal", "tangent"])
def test_the_shortlist_hardly_changes_the_answer(digits, covariance):
    model = KernelDensityClassifier(covariance).fit(*digits[:2])
    short = model.predict(digits[2])
    assert (short == model.set_params(shortlist=None).predict(digits[2])).mean() >= 0.99


def test_the_chosen_floor_beats_a_negligible_one_when_examples_are_few(digits):
    settings = {"covariance": "full", "pooling": "class", "align": False}
    images, labels = digits[0][:150], digits[1][:150]
    chosen = KernelDensityClassifier(**settings).fit(images, labels)
    bare = KernelDensityClassifier(floor=1e-4, **settings).fit(images, labels)
    assert chosen.score(*digits[2:]) > bare.score(*digits[2:])


def test_mixture_densities_are_equation_2(digits):
    model = MixtureDensityClassifier("n1", n_components=3, **FIXED).fit(*digits[:2])
    pool = model.pools_[0]
    means = [pool.images[pool.codes == code] for code in range(10)]
    weights = [model.weights_[pool.codes == code, 0] for code in range(10)]
    assert {len(own) for own in means} == {3}
    naive = log_densities(model, digits[2], means, weights)
    assert_equal_but_for_a_constant(model.transform(digits[2]) / (-2 * model.width_), naive)


def test_em_follows_its_formulae_and_raises_the_likelihood():
    rng = np.random.default_rng(0)
    points = rng.standard_normal((300, 2)) + rng.integers(2, size=(300, 1)) * 2.5
    means, sizes, likelihoods = points[:2], np.array([100.0, 200.0]), []
    for _ in range(5):
        joint = np.log(sizes / 300) - ((points[:, None] - means) ** 2).sum(axis=2) / 2
        likelihoods.append(logsumexp(joint, axis=1).sum())
        mixture = Mixture(points, expectation(points, means, sizes))
        shares = mixture.responsibilities.toarray().T
        assert np.allclose(shares, softmax(joint, axis=1), atol=0.011)
        means, sizes = mixture.means(), mixture.sizes
    assert likelihoods == sorted(likelihoods)
    gaps, residuals = points[:, None] - means, mixture.residuals()
    scatter = np.einsum("nm,nmi,nmj->ij", shares, gaps, gaps) / 300
    assert np.allclose(residuals.T @ residuals / len(residuals), scatter)


def test_a_component_that_no_image_wants_is_dropped():
    points = np.zeros((4, 2))
    shares = expectation(points, np.array([[50.0, 0], [0, 0]]), np.ones(2))
    assert np.array_equal(shares.toarray(), csr_array(np.ones((1, 4))).toarray())


def test_an_image_is_shared_among_only_the_likeliest_of_many_overlapping_components():
    shares = expectation(np.zeros((3, 1)), np.linspace(0, 1, 500)[:, None], np.ones(500))
    assert shares.shape == (16, 3)
    assert np.allclose(shares.toarray(), 1 / 16, atol=1e-3)


def test_splitting_finds_clusters_and_their_weights():
    rng = np.random.default_rng(0)
    centres = np.array([[0, 0], [9, 0], [0, 20], [9, 20], [40, 40]])
    members = np.repeat(range(5), [40, 80, 120, 160, 50])
    points = centres[members] + 0.5 * rng.standard_normal((450, 2))
    model = MixtureDensityClassifier("diagonal", n_components=4, floor=0.01).fit(
        points, members // 4
    )
    order = np.argsort(model.weights_[:4, 0])
    assert np.allclose(model.weights_[order, 0], [0.1, 0.2, 0.3, 0.4], atol=0.01)
    assert np.allclose(model.pools_[0].images[order], centres[:4], atol=0.3)
