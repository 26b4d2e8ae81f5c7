"""A joint normal, and a log likelihood of the user's own."""

import numpy as np
import pytest
from scipy import linalg, stats

import imlib
from tests.models.helpers import POSITIVE, Z, ends, fit, normal

HORMONE = imlib.datasets.hormone()
LAGS = linalg.toeplitz(np.arange(48))
AR1 = {"start": {"m": 2, "s": 1, "rho": 0.3}, "bounds": {"s": POSITIVE, "rho": (-1, 1)}}


def ar1(m, s, rho):
    return stats.multivariate_normal(np.full(48, m), s**2 * rho**LAGS)


def ar1_loglik(y, m, s, rho):
    e, innovation = y - m, s**2 * (1 - rho**2)
    squares = e[0] ** 2 / s**2 + np.sum((e[1:] - rho * e[:-1]) ** 2) / innovation
    return -np.log(s) - 47 / 2 * np.log(innovation) - squares / 2


def ar1_simulate(rng, m, s, rho):
    return m + s * np.linalg.cholesky(rho**LAGS) @ rng.normal(size=48)


@pytest.mark.parametrize(
    "model",
    [
        ar1,
        lambda m, s, rho: stats.multivariate_normal(
            m * np.ones(48), s**2 * linalg.toeplitz(rho ** np.arange(48))
        ),
    ],
)
def test_the_published_hormone_intervals(model):
    found = imlib.fit(HORMONE, model, **AR1)
    r, rstar = found.infer("rho", "r"), found.infer("rho")
    assert [*ends(r), r.zscore(0.765)] == pytest.approx([0.33977, 0.80228, -1.64272], abs=3e-5)
    # The published values rest on simulated covariances, where ours are exact.
    assert ends(rstar) == pytest.approx([0.372, 0.873], abs=2e-3)
    assert rstar.zscore(0.765) == pytest.approx(-1.155, abs=0.01)
    assert found.loglik == pytest.approx(model(**found.parameters).logpdf(HORMONE))
    assert found._likelihood.function.route == "rearrange"


def test_the_published_diuretics_values():
    y, se = imlib.datasets.diuretics()

    def model(m, t):
        return stats.multivariate_normal(m * np.ones(9), np.diag(se**2 + t))

    found = fit(y, model, "t", m=0, t=1)
    assert ends(found.infer("m", "r")) == pytest.approx([-0.98330, -0.04845], abs=1e-4)
    assert found.infer("m").zscore(0) == pytest.approx(-1.846, abs=5e-3)


def test_rows_of_draws_and_missing_values():
    def model(m, s, size):
        return stats.multivariate_normal(np.full(size, m), s**2 * np.eye(size))

    rows = fit(Z.reshape(10, 2), lambda m, s: model(m, s, 2), "s", m=1, s=1)
    holed = fit(
        np.insert(Z, 3, np.nan), lambda m, s: model(m, s, 21), "s", m=1, s=1, nan_policy="omit"
    )
    for found in rows, holed:
        assert ends(found.infer("s")) == pytest.approx(ends(normal(Z).infer("s")), abs=1e-5)


def test_a_variance_component_of_zero_is_tested_like_the_f_ratio():
    same, y = np.kron(np.eye(3), np.ones((2, 2))), np.array([0.1, 0.9, 1.6, 2.3, 0.8, 2.0])

    def model(m, t, s):
        return stats.multivariate_normal(np.full(6, m), t * same + s * np.eye(6))

    expected = stats.f_oneway(*y.reshape(3, 2)).pvalue
    found = fit(y, model, "t s", m=0, t=1, s=1).test({"t": 0}, "bootstrap", n_resamples=399)
    assert found.pvalue == pytest.approx(expected, abs=4 * np.sqrt(expected / 400))


def test_skovgaards_rstar_by_simulation_matches_the_traces():
    own = imlib.fit(HORMONE, loglik=ar1_loglik, simulate=ar1_simulate, **AR1).infer("rho")
    exact = imlib.fit(HORMONE, ar1, **AR1).infer("rho")
    assert own.method == "rstar"
    assert own.zscore([0.4, 0.765]) == pytest.approx(exact.zscore([0.4, 0.765]), abs=0.03)


def test_without_a_simulator():
    def loglik(y, m, s):
        return stats.norm.logpdf(y, m, s).sum()

    found = imlib.fit(Z, loglik=loglik, start={"m": 1, "s": 1}, bounds={"s": POSITIVE})
    result = found.infer("m")
    assert result.method == "r" and "needs simulate" in result.notes[0]
    assert ends(result) == pytest.approx(ends(normal(Z).infer("m", "r")), abs=1e-5)
    with pytest.raises(ValueError, match="'rstar' needs simulate"):
        found.infer("m", "rstar")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"simulate": lambda rng, m, s, rho: np.zeros(3)}, r"one data set of shape \(48,\)"),
        ({"simulate": lambda rng, m, s, rho: ar1_simulate(rng, m, 2 * s, rho)}, "the same model"),
        ({"simulate": lambda m, s, rho: 0}, r"function of \(rng, m, s, rho\)"),
        ({"loglik": lambda m, s, rho: 0}, r"function of \(data, m, s, rho\)"),
        ({"loglik": lambda y, m, s, rho: ar1_loglik(y, m, s * (1 + rho), 0)}, "redundant"),
        ({"model": ar1}, "model can't be given with loglik"),
        ({"weights": np.ones(48)}, "weights can't be given with loglik"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        imlib.fit(HORMONE, **{"loglik": ar1_loglik, **AR1, **change}).infer("rho")
