import numpy as np
import pytest
from scipy import special, stats

import imlib
from imlib.studies import bivariate_normal


def test_the_full_posterior_is_the_fiducial_distribution():
    x, y = [1, 2, 4, 5, 7], [20, 10, 50, 30, 90]
    draws = bivariate_normal.posterior_draws(x, y, 50_000, rng=1)
    uniform = imlib.correlation(x, y).significance_function(draws)
    assert stats.kstest(uniform, "uniform").pvalue > 1e-3


@pytest.mark.parametrize(("r", "n"), [(-0.9, 4), (0.5, 3), (0.8, 20)])
def test_implied_prior_is_a_ratio_of_hypergeometric_functions(r, n):
    psi = np.array([0, -0.95, 0.3, 0.95])
    x = (1 + r * psi) / 2
    ratio = special.hyp2f1(1.5, -0.5, n - 0.5, x) / special.hyp2f1(0.5, 0.5, n - 0.5, x)
    assert bivariate_normal.implied_prior(r, n, psi) == pytest.approx(ratio / ratio[0], rel=1e-6)


def test_fishers_limits_are_lopsided_and_the_ims_are_not():
    study = bivariate_normal.coverage_study(6, [0.9], 40_000, rng=1)
    error = np.sqrt(0.05 * 0.95 / 40_000)
    assert abs(study["im"].upper - study["im"].lower) < 6 * error
    assert study["fisher_z"].upper - study["fisher_z"].lower > 15 * error
