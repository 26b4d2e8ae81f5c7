"""The rats' intervals by other readings and methods, against SciPy's density and from_model."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import imlib
from imlib.studies import rats

TIMES = imlib.datasets.rats()


def ends(table):
    return table["low"].item(), table["high"].item()


def test_readings_of_the_recipe():
    table = rats.readings()
    assert_allclose(ends(table.where(reading="κ*, bound (5.7)")), (96.8465, 134.8695), atol=1e-4)
    assert_allclose(ends(table.where(reading="κ, bound (5.7)")), (97.10, 134.45), atol=0.005)
    assert_allclose(ends(table.where(reading="κ*, plain t")), (96.85, 134.66), atol=0.005)


def test_the_modified_profile_against_scipys_density():
    def modified_loglik(psi):
        fit = optimize.minimize_scalar(
            lambda a: -stats.gamma.logpdf(TIMES, a, scale=psi / a).sum(), bounds=(1, 20)
        )
        return np.log(special.polygamma(1, fit.x) - 1 / fit.x) / 2 - fit.fun

    for end in ends(rats.second_order().where(method="modified profile likelihood")):
        drop = modified_loglik(TIMES.mean()) - modified_loglik(end)
        assert 2 * drop == pytest.approx(stats.chi2.ppf(0.95, 1), abs=1e-4)


def test_a_bayesian_root_against_the_general_engine():
    expected = imlib.from_model(
        TIMES,
        lambda mean, shape: stats.gamma(shape, scale=mean / shape),
        start={"mean": 100, "shape": 5},
        bounds={"mean": (0, None), "shape": (0, None)},
        interest="mean",
        method="rstar_bayes",
        log_prior=lambda mean, shape: -np.log(shape),
    ).interval()
    found = ends(rats.second_order().where(method="Bayesian r*, flat in log shape"))
    assert_allclose(found, tuple(expected), rtol=1e-4)


def test_bartletts_factor_against_simulation():
    shape = stats.gamma.fit(TIMES, floc=0)[0]
    samples = np.random.default_rng(1).gamma(shape, 1 / shape, (100_000, TIMES.size))
    square = imlib.gamma_mean(samples, method="r", axis=-1).zscore(1) ** 2
    low, _ = ends(rats.second_order().where(method="Bartlett's correction"))
    factor = imlib.gamma_mean(TIMES, method="r").zscore(low) ** 2 / stats.chi2.ppf(0.95, 1)
    assert abs(factor - square.mean()) < 4 * stats.sem(square)
