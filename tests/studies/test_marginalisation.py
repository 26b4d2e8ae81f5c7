"""The box and the posterior, against SciPy's distributions and quadrature."""

import numpy as np
import pytest
from scipy import integrate, stats

from imlib.studies.marginalisation import Prior, box, box_cost

X = np.array([12.9, 9.6, 13.4, 11.3])
PRIOR = Prior(centre=9, weight=4, scale=2, df=10)


@pytest.mark.parametrize(("content", "n", "share"), [(0.95, 4, 0.5), (0.3, 2, 0.9), (0.8, 50, 0.1)])
def test_a_box_has_its_content(content, n, share):
    edge, bottom, top = box(content, n, share)
    u2 = stats.chi(n - 1, scale=(n - 1) ** -0.5)
    assert (2 * stats.norm.cdf(edge) - 1) * (u2.cdf(top) - u2.cdf(bottom)) == pytest.approx(content)
    assert u2.cdf(bottom) == pytest.approx(u2.sf(top))


@pytest.mark.parametrize("n", [2, 3, 4, 30, 5_000])
@pytest.mark.parametrize("level", [0.01, 0.5, 0.95, 1 - 1e-6])
def test_the_interval_ends_at_the_corner_of_the_box(n, level):
    tail = (1 - np.sqrt(level)) / 2
    reach = stats.norm.isf(tail) / np.sqrt(stats.chi2.ppf(tail, n - 1) / (n - 1))
    assert box_cost(n, level=level) == pytest.approx(reach / stats.t.ppf((1 + level) / 2, n - 1))


@pytest.mark.parametrize("prior", [PRIOR, Prior(0, 0, 0, -1), Prior(0, 0, 0, 0)])
def test_the_posterior_against_quadrature(prior):
    mu = 11 + np.sinh(np.linspace(-8, 8, 1601))
    sigma = np.geomspace(0.05, 1e5, 400)[:, None]
    squares = ((X[:, None] - mu) ** 2).sum(axis=0)
    squares += prior.df * prior.scale**2 + prior.weight * (mu - prior.centre) ** 2
    joint = sigma ** -(X.size + prior.df + 2) * np.exp(-squares / (2 * sigma**2))
    below = integrate.cumulative_trapezoid((joint * sigma).sum(axis=0), mu, initial=0)
    above = prior.posterior(X).significance_function(mu)
    assert above == pytest.approx(1 - below / below[-1], abs=1e-4)
