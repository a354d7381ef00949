import numpy as np
import pytest

from tdcore.analysis.paleography.dating import models
from tdcore.analysis.paleography.dating.models import YearModel, year_shares
from tdcore.analysis.paleography.profiles import DIMENSIONS, ProfileSpace
from tdcore.imaging.strokes import unit_rows


def documents(seed):
    rng = np.random.default_rng(seed)
    dates = np.sort(rng.uniform(1100, 1500, (12, 1)) + rng.uniform(0, 60, (12, 2)), axis=1)
    profiles = unit_rows(rng.normal(size=(13, 30)))
    return profiles[1:] @ profiles[1:].T, profiles[:1] @ profiles[1:].T, dates


@pytest.mark.parametrize("seed", range(3))
def test_holding_documents_out_in_closed_form_is_a_regression_without_them(seed):
    likeness, asked, dates = documents(seed)
    model, absent = YearModel.fit(likeness, dates), np.isin(np.arange(12), [seed, 7, 8])
    system = np.linalg.inv(model.inverse)
    targets = system @ model.coefficients.reshape(12, -1)
    naive = np.linalg.solve(system[np.ix_(~absent, ~absent)], targets[~absent])
    expected = (models.kernel(asked[:, ~absent]) + models._LEVEL) @ naive
    np.testing.assert_allclose(model.support(asked, absent[None]).ravel(), expected[0], atol=1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_slopes_account_for_the_whole_move_from_no_evidence(seed):
    likeness, asked, dates = documents(seed)
    model, blend = YearModel.fit(likeness, dates), np.random.default_rng(seed).dirichlet([1] * 4)
    start, slopes = model.slopes(asked[0], blend)
    assert start == pytest.approx(blend @ model.readings(0 * asked)[0] @ model.years)
    year = blend @ model.readings(asked)[0] @ model.years
    assert start + slopes @ asked[0] == pytest.approx(year, abs=0.01)


def test_a_range_is_shared_evenly_among_its_years():
    years = np.linspace(1000, 1400, 41)
    shares = year_shares(np.array([[1101, 1200], [1400, 1400]]), years)
    np.testing.assert_allclose(shares[0, 11:20], 0.1)
    np.testing.assert_allclose(shares @ years, [1150.5, 1400])


def test_samples_from_centroids_scatter_as_real_samples_of_crops_do():
    rng = np.random.default_rng(0)
    spread = rng.uniform(0.2, 2, DIMENSIONS).astype(np.float32)
    centres = rng.normal(0, 0.4, (200, 3, 1, DIMENSIONS))
    crops = (centres + spread * rng.normal(size=(200, 3, 40, DIMENSIONS))).astype(np.float32)
    centroids, counts = crops.mean(axis=2), np.full((200, 3), 40)
    space = ProfileSpace.fit(centroids, counts, np.tile(np.diag(spread**2), (3, 1, 1)))
    whole = space.profiles(centroids, counts)
    real = space.profiles(crops[:, :, :8].mean(axis=2), counts // 5)
    drawn = space.samples(centroids, counts, 24, rng)
    assert (drawn * whole).sum(1).mean() == pytest.approx((real * whole).sum(1).mean(), abs=0.02)
