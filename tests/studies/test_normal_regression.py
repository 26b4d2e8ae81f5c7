import numpy as np
import pytest
from scipy import stats

import imlib
from imlib.studies.normal_regression import error_variance, rejection_rate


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


def test_rejection_rates_match_simulation_across_the_means():
    def infer(method):
        return lambda y: error_variance(2 * y.var(axis=-1).sum(axis=-1), 10, 5, method=method)

    methods = ("r", "rstar")
    study = imlib.coverage(
        lambda rng, size, step: rng.normal(step * np.arange(5)[:, None], 1, (size, 5, 2)),
        {method: infer(method) for method in methods},
        truth=1,
        grid=[0, 1000],
        rng=1,
    )
    exact = np.array([[rejection_rate(method, 10, 5)] for method in methods])
    assert np.all(abs(1 - study.upper - exact) < 4 * study.standard_error("upper"))
