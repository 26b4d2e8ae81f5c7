import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import imlib
from imlib.studies import accuracy
from imlib.studies.exponential_rates import rate_difference
from imlib.studies.quadrature import slope


def chance_at_most(method, z, sizes, rates):
    """Condition on the second sum, where the module conditions on the total."""
    psi = rates[0] - rates[1]
    nodes, weights = np.polynomial.hermite_e.hermegauss(24)
    s2 = stats.gamma.ppf(special.ndtr(nodes).clip(max=1 - 1e-16), sizes[1]) / rates[1]

    def excess(log_s1, s2):
        return rate_difference((np.exp(log_s1), s2), sizes, method=method).zscore(psi) - z

    cuts = np.exp([optimize.brentq(excess, -15, 15, args=(s,), xtol=1e-13) for s in s2])
    return np.sum(weights * special.gammaincc(sizes[0], rates[0] * cuts)) / weights.sum()


@pytest.mark.parametrize("method", ["r", "rstar", "rstar_bayes"])
@pytest.mark.parametrize(("n", "tolerance"), [(2, 1e-6), (256, 1e-9)])
def test_coverage_matches_another_double_integral(method, n, tolerance):
    expected = 1 - chance_at_most(method, special.ndtri(0.05), (n, 4 * n), accuracy.RATES)
    assert accuracy.limit_coverage(method, (n, 4 * n)) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("rates", [(2, 1), (1, 1), (1, 30)])
def test_coverage_matches_simulation(rates):
    methods, levels = ("wald", "r", "rstar"), [0.05, 0.5, 0.95]
    study = imlib.coverage(
        lambda rng, size: (rng.gamma(4, 1 / rates[0], size), rng.gamma(9, 1 / rates[1], size)),
        {m: lambda sums, m=m: rate_difference(sums, (4, 9), method=m) for m in methods},
        truth=rates[0] - rates[1],
        levels=levels,
        n_resamples=200_000,
        rng=1,
    )
    exact = [accuracy.limit_coverage(m, (4, 9), levels, rates=rates) for m in methods]
    assert np.all(abs(study.upper - exact) < 4 * study.standard_error("upper"))


@pytest.mark.parametrize(("n", "tolerance"), [(4, 2e-7), (256, 1e-9)])
def test_the_ideal_bootstrap_uses_the_true_quantile(n, tolerance):
    sizes, rates = (n, 4 * n), (1.7, 0.9)
    quantile = accuracy._quantile_of_root(special.ndtri(0.05), sizes)(*rates)
    assert chance_at_most("r", quantile, sizes, rates) == pytest.approx(0.05, abs=tolerance)


def test_conditional_coverage_is_a_beta_tail_at_equal_rates():
    def excess(share):
        return rate_difference((share, 1 - share), (3, 12), method="r").zscore(0) + special.ndtri(
            0.95
        )

    share = optimize.brentq(excess, 0.01, 0.99)
    expected = integrate.quad(stats.beta(3, 12).pdf, 0, share)[0]
    found = accuracy.limit_coverage("r", (3, 12), rates=(1, 1), given=2)
    assert found == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("given", [None, -1])
@pytest.mark.parametrize(
    ("method", "order"), [("r", 1), ("bootstrap_at_estimate", 2), ("bootstrap", 3), ("rstar", 3)]
)
def test_orders_of_accuracy(method, order, given):
    errors = accuracy.errors(method, [512, 1024], 0.9, given=given)
    assert slope([512, 1024], errors) == pytest.approx(-order / 2, abs=0.07)


def test_bayesian_orders():
    ns = [128, 256]

    def matching(psi, rate):
        return np.log((rate + psi) ** 2 + rate**2 / 4) / 2 - 2 * np.log((rate + psi) * rate)

    errors = accuracy.errors("rstar_bayes", ns, log_prior=matching)
    assert slope(ns, errors) == pytest.approx(-1, abs=0.05)
    assert slope(ns, accuracy.laplace_errors(ns)) == pytest.approx(-1.5, abs=0.05)
