"""The experiments of §3, against SciPy's distributions, quadrature and simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import imlib
from imlib.studies import marginalisation
from imlib.studies.marginalisation import Prior, box, box_cost, joint_im, shadow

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
def test_the_joint_interval_ends_at_the_corner_of_the_box(n, level):
    x = np.random.default_rng(n).normal(5, 3, n)
    tail = (1 - np.sqrt(level)) / 2
    reach = stats.norm.isf(tail) / np.sqrt(stats.chi2.ppf(tail, n - 1) / (n - 1))
    low, high = joint_im(x).interval(level)
    assert [x.mean() - low, high - x.mean()] == pytest.approx([reach * stats.sem(x)] * 2, rel=1e-6)
    assert box_cost(n, level=level) == pytest.approx(reach / stats.t.ppf((1 + level) / 2, n - 1))


@pytest.mark.parametrize("n", [2, 4, 100])
def test_the_shadow_holds_w_as_often_as_it_says_and_is_valid(n):
    w = np.linspace(0, 1, 41)
    chance = shadow(n).containment(w)
    assert shadow(n).draw(20_000, rng=1).plausibility(w) == pytest.approx(chance, abs=0.018)
    assert np.all(chance >= 1 - np.abs(2 * w - 1) - 1e-12)


@given(st.floats(-1e200, 1e200))
def test_predicting_both_never_sharpens(mu):
    assert imlib.normal_mean(X).plausibility(mu) - 1e-12 <= joint_im(X).plausibility(mu) <= 1


def test_coverage_over_the_nuisance_parameter():
    study = marginalisation.sigma_study(4, [1e-8, 1, 1e8], 10_000, rng=2)
    t = stats.t(3)
    reaches = {"im": t.ppf(0.975), "box": t.ppf(0.975) * box_cost(4), "plug-in": 1.959964}
    for method, reach in reaches.items():
        exact = 2 * t.cdf(reach) - 1
        error = np.sqrt(exact * (1 - exact) / 10_000)
        assert study[method].two_sided == pytest.approx([exact] * 3, abs=4.5 * error)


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


def test_conditioning_the_prior_gives_the_posterior():
    kept = marginalisation.conditioned_means(PRIOR, X, 1_000_000, rng=3)
    assert kept.size > 1_000
    assert stats.kstest(PRIOR.posterior(X).significance_function(kept), "uniform").pvalue > 1e-4


def test_the_posterior_covers_on_average_but_not_everywhere():
    averaged = marginalisation.prior_study(PRIOR, 4, None, 20_000, rng=4)
    assert averaged.two_sided == pytest.approx([0.95, 0.95], abs=0.007)
    fixed = marginalisation.prior_study(PRIOR, 4, [9, 15], 5_000, rng=5)
    assert fixed["im"].two_sided == pytest.approx([0.95, 0.95], abs=0.014)
    assert fixed["bayes"].two_sided[0] > 0.99 and fixed["bayes"].two_sided[1] < 0.25


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: box(95, 4), "content must be from 0"),
        (lambda: box(0.5, 1), "n must be at least 2"),
        (lambda: box(0.5, 4, share=1), "share must be strictly between"),
        (lambda: shadow(2.5), "n must be a whole number"),
        (lambda: joint_im([1, 1, 1]), "x is constant"),
        (lambda: marginalisation.plug_in([1]), "at least 2 observations"),
        (lambda: Prior(0, -1, 1, 1), "weight must be finite and not negative"),
        (lambda: Prior(0, 1, 1, -1), "df must be at least 0"),
        (lambda: Prior(0, 0, 0, -1).draw(5), "must be positive to draw"),
        (lambda: marginalisation.conditioned_means(PRIOR, [X, X], 10), "x must be one sample"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
