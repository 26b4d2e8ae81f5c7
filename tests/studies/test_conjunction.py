import numpy as np
from scipy import optimize, stats

from imlib.studies.conjunction import clearance_rates


def test_rates_against_scipys_noncentral_chi_square():
    sigmas, size = np.array([2.0, 10, 40]), 20_000
    rates = clearance_rates(10, 10, sigmas, level=0.9, n_resamples=size, rng=1)
    assert (abs(rates["im"] - 0.05) < 4 * np.sqrt(0.05 * 0.95 / size)).all()
    for rate, square in zip(rates["bayes"][:2], (10 / sigmas) ** 2, strict=False):
        cleared = optimize.brentq(lambda x, s=square: stats.ncx2.cdf(s, 2, x) - 0.1, 1e-9, 100)
        expected = stats.ncx2.sf(cleared, 2, square)
        assert abs(rate - expected) < 4 * np.sqrt(expected * (1 - expected) / size)
    # No data can put the posterior probability of a collision above 1 - exp(-1/32).
    assert rates["bayes"][2] == 1
