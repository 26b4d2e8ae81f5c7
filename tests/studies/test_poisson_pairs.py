import numpy as np
import pytest
from scipy import integrate, optimize, stats

import imlib
from imlib.studies import poisson_pairs


def test_conditioning_on_one_group_is_the_poisson_ratio():
    ours = poisson_pairs.common_ratio(([[7]], [[3]]), [2], pairs=4)
    theirs = imlib.poisson_ratio(7, 3, exposure=(2, 1), method="r")
    assert list(ours.interval().select(0)) == pytest.approx(list(theirs.interval()))


def test_marginal_root_matches_integration_pair_by_pair():
    treated, control = np.array([[1, 0], [9, 14]]), np.array([[8, 3], [6, 12]])
    exposure = np.array([0.25, 2])
    rates = np.linspace(0, 80, 2001)[:, None, None]

    def deviance(psi):
        chances = stats.poisson.pmf(treated, psi * rates * exposure[:, None])
        chances *= stats.poisson.pmf(control, rates) * stats.gamma.pdf(rates, 2, scale=5)
        return -2 * np.log(integrate.trapezoid(chances, axis=0)).sum()

    best = optimize.minimize_scalar(deviance, (0.3, 0.8))
    result = poisson_pairs.common_ratio(([treated.sum(1)], [control.sum(1)]), exposure, 2, (2, 10))
    assert result.estimate == pytest.approx(best.x, rel=1e-5)
    assert result.zscore(1.5) == pytest.approx(-np.sqrt(deviance(1.5) - best.fun), rel=1e-5)


def estimates(means):
    rng, exposure = np.random.default_rng(1), [0.25, 2]
    rates = rng.gamma(2000 * 2, np.divide(means, 2), (40_000, 2))
    counts = rng.poisson(0.5 * rates * exposure), rng.poisson(rates)
    priors = None, (2, 10)
    return [poisson_pairs.common_ratio(counts, exposure, 2000, p).estimate for p in priors]


def test_information_matches_the_spread_of_estimates():
    conditional, marginal = estimates(10)
    kept = poisson_pairs.information_kept(0.5, [0.25, 2], 2, 10)
    error = 2 * kept * np.sqrt((1 - kept) / marginal.size)
    assert marginal.var() / conditional.var() == pytest.approx(kept, abs=4 * error)


def test_limit_matches_large_studies():
    conditional, marginal = estimates([16, 4])
    limit = poisson_pairs.limiting_estimate(0.5, [0.25, 2], [16, 4], (2, 10))
    assert (conditional.mean(), marginal.mean()) == pytest.approx((0.5, limit), abs=2e-4)
