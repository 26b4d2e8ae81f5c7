import numpy as np
import pytest
from scipy import stats

import imlib
from imlib.studies.normal_regression import error_variance, rejection_rate, wilks_rejection_rate


@pytest.mark.parametrize("method", ["r", "rstar"])
def test_roots_match_numerical_derivatives(method):
    rng = np.random.default_rng(1)
    design, y = rng.normal(size=(12, 3)), rng.normal(size=12)
    general = imlib.from_model(
        y,
        lambda beta, variance: stats.norm(design @ beta, np.sqrt(variance)),
        start={"beta": np.zeros(3), "variance": 1},
        bounds={"variance": (0, None)},
        interest="variance",
        method=method,
    )
    ours = error_variance(np.linalg.lstsq(design, y)[1][0], 12, 3, method=method)
    variances = [0.2, ours.estimate, 1, 4]
    np.testing.assert_allclose(ours.zscore(variances), general.zscore(variances), atol=1e-4)


def test_exact_is_the_chi_squared_interval():
    expected = 7 / stats.chi2.ppf([0.975, 0.025], 4)
    assert list(error_variance(7, 9, 5, method="exact").interval()) == pytest.approx(expected)
    assert rejection_rate("exact", [2, 100, 10**6], [1, 90, 10]) == pytest.approx(0.05)


def test_rejection_rates_match_simulation_across_the_means():
    def infer(method):
        return lambda y: error_variance(2 * y.var(axis=-1).sum(axis=-1), 10, 5, method=method)

    methods = ("exact", "r", "rstar")
    study = imlib.coverage(
        lambda rng, size, step: rng.normal(step * np.arange(5)[:, None], 1, (size, 5, 2)),
        {method: infer(method) for method in methods},
        truth=1,
        grid=[0, 1000],
        rng=1,
    )
    exact = np.array([[rejection_rate(method, 10, 5)] for method in methods])
    assert np.all(abs(1 - study.upper - exact) < 4 * study.standard_error("upper"))


def test_wilks_matches_least_squares():
    rng = np.random.default_rng(1)
    design, y = rng.normal(size=(10, 5)), rng.normal(size=(10, 40_000))
    y += design[:, :2].sum(axis=1, keepdims=True)
    w = 10 * np.log(np.linalg.lstsq(design[:, :2], y)[1] / np.linalg.lstsq(design, y)[1])
    share = np.mean(w > stats.chi2.isf(0.05, 3))
    assert share == pytest.approx(wilks_rejection_rate(10, 5, 3), abs=4 * np.sqrt(0.2 / 40_000))


def test_bad_input():
    with pytest.raises(ValueError, match="less than n"):
        error_variance(1, 5, 5)
    with pytest.raises(ValueError, match="tested"):
        wilks_rejection_rate(10, 2, 3)
