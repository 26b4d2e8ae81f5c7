import numpy as np
import pytest
from scipy import optimize, stats

from imlib.studies.curved_family import conditional_errors
from imlib.studies.quadrature import slope


def roots(s1, s2, n1=2, n2=8):
    """r and r* at θ = 1, from the two sums and the tangent model's φ = θs₁ − s₂/θ."""
    best = (n1 - n2 + np.sqrt((n1 - n2) ** 2 + 4 * s1 * s2)) / (2 * s1)
    drop = (n1 - n2) * np.log(best) - (best - 1) * s1 - (1 / best - 1) * s2
    r = np.sign(best - 1) * np.sqrt(2 * abs(drop))
    information = (n1 - n2) / best**2 + 2 * s2 / best**3
    q = ((best - 1) * s1 - (1 / best - 1) * s2) / (s1 + s2 / best**2) * np.sqrt(information)
    return r, r + np.log(q / r) / r


def test_conditional_errors_match_scipys_distribution_given_the_ancillary():
    rng = np.random.default_rng(1)
    cut = np.quantile(roots(rng.gamma(2, size=10**6), rng.gamma(8, size=10**6))[0], 0.05)
    a = 4 * np.exp(-2 * np.sqrt(1 / 2 + 1 / 8) / 2)

    def error(which, z):
        pivot = optimize.brentq(lambda x: roots(a * x, a / x)[which] - z, 0.3, 30)
        return stats.geninvgauss(-6, 2 * a).cdf(pivot) - 0.95

    errors, z = conditional_errors([2], given=-2), stats.norm.ppf(0.05)
    assert errors["r"][0] == pytest.approx(error(0, z), abs=1e-6)
    assert errors["rstar"][0] == pytest.approx(error(1, z), abs=1e-6)
    # The simulated cut has a standard error of 0.0002.
    assert errors["bootstrap"][0] == pytest.approx(error(0, cut), abs=9e-4)
    assert abs(errors["bootstrap"][0]) > 3e-3


def test_orders():
    errors = conditional_errors([256, 512], 0.9, given=-1)
    slopes = [slope([256, 512], errors[method]) for method in ("r", "bootstrap", "rstar")]
    assert slopes == pytest.approx([-0.5, -1, -1.5], abs=0.06)
