import numpy as np
import pytest
from scipy import stats

import imlib
from imlib.studies.curved_family import conditional_errors, reciprocal_rates
from imlib.studies.quadrature import slope

THETA = np.array([0.4, 0.9, 1.162, 2.0, 3.5])


@pytest.mark.parametrize("method", ["r", "rstar"])
def test_roots_match_numerical_derivatives(method):
    general = imlib.from_model(
        np.array([1.5, 12]),
        lambda theta: stats.gamma([3, 12], scale=np.array([1 / theta, theta])),
        start={"theta": 1},
        bounds={"theta": (0, None)},
        interest="theta",
        method=method,
    )
    ours = reciprocal_rates((1.5, 12), (3, 12), method=method)
    np.testing.assert_allclose(ours.zscore(THETA), general.zscore(THETA), atol=1e-4)


def test_exact_is_a_generalised_inverse_gaussian_tail():
    expected = stats.geninvgauss(-9, 2 * np.sqrt(18)).sf(THETA * np.sqrt(1.5 / 12))
    result = reciprocal_rates((1.5, 12), (3, 12), method="exact")
    np.testing.assert_allclose(result.significance_function(THETA), expected, atol=1e-7)


def test_exact_covers():
    study = imlib.coverage(
        lambda rng, size, theta: (rng.gamma(2, 1 / theta, size), rng.gamma(5, theta, size)),
        lambda sums: reciprocal_rates(sums, (2, 5), method="exact"),
        truth=lambda theta: theta,
        levels=[0.1, 0.95],
        grid=[1e-3, 1e3],
        rng=1,
    )
    assert np.all(abs(study.upper - study.levels) < 4 * study.standard_error("upper"))


def test_conditional_errors_match_simulation():
    rng, size = np.random.default_rng(1), 10**6
    anywhere = rng.gamma(2, size=size), rng.gamma(8, size=size)
    cut = np.quantile(reciprocal_rates(anywhere, (2, 8), method="r").zscore(1), 0.05)
    a = 4 * np.exp(-2 * np.sqrt(1 / 2 + 1 / 8) / 2)
    pivot = stats.geninvgauss(-6, 2 * a).rvs(size, random_state=rng)
    roots = reciprocal_rates((a * pivot, a / pivot), (2, 8), method="r").zscore(1)
    errors = conditional_errors([2], given=-2)
    # The standard error is 0.0002, and 0.0003 with the simulated cut.
    assert np.mean(roots > stats.norm.ppf(0.05)) - 0.95 == pytest.approx(errors["r"][0], abs=9e-4)
    assert np.mean(roots > cut) - 0.95 == pytest.approx(errors["bootstrap"][0], abs=1.3e-3)
    assert abs(errors["bootstrap"][0]) > 3e-3


def test_orders():
    errors = conditional_errors([256, 512], 0.9, given=-1)
    slopes = [slope([256, 512], errors[method]) for method in ("r", "bootstrap", "rstar")]
    assert slopes == pytest.approx([-0.5, -1, -1.5], abs=0.06)
