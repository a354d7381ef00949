from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from tdcore.imaging.tangents import simard_tangents
from tdcore.models.band import N1, N2, band_mask, solve_band
from tdcore.models.density.covariances import STRUCTURES, TANGENT_SIGMA, TangentCovariance


def sample_covariance(count, size, floor):
    rows = np.random.default_rng(count).standard_normal((count, size)).cumsum(axis=1)
    return rows.T @ rows / count + floor * np.eye(size)


@pytest.fixture(scope="module")
def threes(digits):
    images = digits[0][digits[1] == 3].astype(float)
    return (images - images.mean(axis=0)).reshape(len(images), -1), images.mean(axis=0)


@pytest.mark.parametrize(("offsets", "norm"), [(N1, 1), (N2, np.inf)])
def test_the_band_joins_neighbours_and_never_wraps_around(offsets, norm):
    places = np.array(list(product(range(3), range(5))))
    apart = np.linalg.norm(places[:, None] - places, norm, axis=2)
    assert np.array_equal(band_mask((3, 5), offsets), apart <= 1)


@pytest.mark.parametrize("offsets", [N1, N2])
@pytest.mark.parametrize("shape", [(4, 4), (3, 7), (1, 6), (1, 1), (16, 16)])
@pytest.mark.parametrize("count", [3, 500])
def test_equation_5_is_solved(offsets, shape, count):
    sample = sample_covariance(count, shape[0] * shape[1], floor=shape[0] * shape[1] / 4)
    solution, band = solve_band(sample, shape, offsets), band_mask(shape, offsets)
    inverse = np.linalg.inv(solution.matrix)
    assert solution.converged
    assert np.allclose(solution.matrix[band], sample[band], rtol=1e-10)
    assert np.abs(inverse[~band]).max(initial=0) < 1e-6 * inverse.max()


@pytest.mark.parametrize("offsets", [N1, N2])
def test_whole_colours_reach_what_one_pixel_at_a_time_does(offsets):
    sample, band = sample_covariance(40, 12, 0.5), band_mask((3, 4), offsets)
    naive = sample.copy()
    for _, pixel in product(range(300), range(12)):
        near = np.setdiff1d(np.flatnonzero(band[pixel]), pixel)
        row = naive[:, near] @ np.linalg.solve(naive[np.ix_(near, near)], sample[near, pixel])
        row[pixel] = sample[pixel, pixel]
        naive[pixel] = naive[:, pixel] = row
    assert np.allclose(solve_band(sample, (3, 4), offsets).matrix, naive, atol=1e-5)


def test_an_early_stop_says_so_and_is_still_positive_definite():
    solution = solve_band(sample_covariance(2, 64, 1e-4), (8, 8), N2, max_sweeps=2)
    assert not solution.converged
    assert np.linalg.eigvalsh(solution.matrix).min() > 0


@pytest.mark.parametrize("name", STRUCTURES)
def test_density_and_samples_follow_the_matrix(name, threes):
    residuals, centre = threes
    covariance = STRUCTURES[name].estimate(residuals, centre, 0.01)
    matrix = covariance.matrix()
    expected = multivariate_normal(cov=matrix).logpdf(residuals)
    assert np.allclose(covariance.log_density(residuals), expected)
    drawn = covariance.sample(20_000, np.random.default_rng(0))
    assert np.abs(np.cov(drawn.T) - matrix).max() < 0.06 * matrix.max()


def test_diagonal_and_full_are_the_sample_covariance_with_its_floor(threes):
    sample = np.cov(threes[0].T, bias=True) + 0.01 * np.eye(64)
    assert np.allclose(STRUCTURES["full"].estimate(*threes, 0.01).matrix(), sample)
    diagonal = STRUCTURES["diagonal"].estimate(*threes, 0.01).matrix()
    assert np.allclose(diagonal, np.diag(sample.diagonal()))


def test_each_wider_structure_has_more_parameters_and_fits_its_own_data_better(threes):
    nested = [STRUCTURES[name] for name in ("diagonal", "n1", "n2", "full")]
    assert [kind.parameters((16, 16)) for kind in nested] == [256, 736, 1186, 32_896]
    fits = [kind.estimate(*threes, 1e-3).log_density(threes[0]).mean() for kind in nested]
    assert fits == sorted(fits)


@pytest.mark.parametrize("name", STRUCTURES)
@pytest.mark.parametrize("count", [1, 2])
def test_few_examples_and_constant_pixels_are_never_singular(name, count):
    images = np.zeros((count, 6, 6), np.float32)
    images[-1, 2:4, 1:5] = count - 1
    residuals = (images - images.mean(axis=0)).reshape(count, -1)
    covariance = STRUCTURES[name].estimate(residuals, images.mean(axis=0), 1e-4)
    assert np.isfinite(covariance.log_density(np.ones((1, 36)))).all()
    assert np.linalg.eigvalsh(covariance.matrix()).min() > 0


def test_the_tangent_matrix_is_equation_10(threes):
    covariance = TangentCovariance.estimate(*threes, 0.01)
    base = covariance.diagonal.matrix()
    tangents = covariance.tangents @ np.sqrt(base)
    spread = sum(np.outer(t, t) / (t @ np.linalg.solve(base, t)) for t in tangents)
    assert np.allclose(covariance.matrix(), base + covariance.kappa * spread)
    fits = [
        replace(covariance, kappa=factor * covariance.kappa).log_density(threes[0]).mean()
        for factor in (0.9, 1, 1.1)
    ]
    assert np.argmax(fits) == 1


def test_equation_10_tends_to_the_one_sided_tangent_distance(threes):
    residuals, centre = threes
    covariance = TangentCovariance.estimate(residuals, centre, 0.01)
    scale = covariance.diagonal.variances**-0.5
    tangents = simard_tangents(centre[None], TANGENT_SIGMA)[0] * scale
    distances = np.linalg.lstsq(tangents.T, (residuals * scale).T)[1]
    gaps = []
    for kappa in (1, 1e2, 1e4, 1e6):
        precision = replace(covariance, kappa=kappa).precision()
        gaps.append(np.abs(np.sum(residuals @ precision * residuals, axis=1) - distances).max())
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[-1] < 1e-5 * distances.mean()
