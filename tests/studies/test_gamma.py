"""The quadratures behind Figure 2 against simulation, and the guarantee that they establish."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import imlib
from imlib.studies import gamma
from tests.simulators import gamma_statistics


@pytest.mark.parametrize("method", gamma.SCORES)
def test_quadrature_agrees_with_simulation(method):
    z, count = np.array([-2, -0.5, 0, 1.5]), 20_000
    for size, shape in [(2, 0.3), (5, 4.0)]:
        zscores = gamma.zscore(method, *gamma_statistics(1, count, size, shape), size)
        (exact,) = gamma.distribution(method, z, size, [shape])
        error = np.sqrt(exact * (1 - exact) / count)
        assert (np.abs((zscores[:, None] <= z).mean(axis=0) - exact) < 4 * error).all()


@pytest.mark.parametrize("method", ["im", "profile_im", "r", "rstar"])
def test_scores_and_lengths_are_those_of_gamma_mean(method):
    x = np.random.default_rng(2).gamma(2, 0.5, (3000, 4))
    result, u = imlib.gamma_mean(x, method=method, axis=-1), np.log(x.mean(axis=-1))
    assert_allclose(gamma.zscore(method, u, u - np.log(x).mean(-1), 4), result.zscore(1), atol=1e-7)
    low, high = result.interval(0.9)
    shorter = np.mean(np.log(high / low) < gamma.median_length(method, 4, 2, 0.9))
    assert abs(shorter - 0.5) < 4 * 0.5 / np.sqrt(3000)


def test_samples_that_rstar_refuses_are_misses():
    upper, lower = gamma.misses("rstar", [0.025], 2, [0.01])
    refused = np.mean(gamma_statistics(3, 20_000, 2, 0.01)[1] > 54.6)
    assert_allclose([upper.item(), lower.item()], refused, atol=0.07)


@pytest.mark.parametrize("size", [2, 5, 30])
def test_the_plain_pivot_tends_to_students_t(size):
    z = np.array([-4, -1, 0.3, 2])
    found = gamma.distribution("plain_pivot", z, size, [1e12])[0]
    assert_allclose(found, stats.t.cdf(z, size - 1), atol=1e-5)


def test_the_bound_is_two_halves_of_t():
    stretch = np.sqrt(8 / stats.chi2.median(8))
    assert_allclose(gamma.bound([-2, 0, 2], 5), stats.t.cdf([-2 / stretch, 0, 2], 4))


def test_the_stated_guarantee_of_the_papers_im():
    tails, found = np.linspace(0.01, 0.5, 50), []
    for size in (2, 3, 5, 12, 100, 3000):
        shapes = np.concatenate([[1e-9], np.geomspace(1e-2 / size, 1e3, 24), [1e9]])
        found.append(gamma.misses("im", tails, size, shapes))
    upper, lower = np.swapaxes(found, 0, 1)
    for missed, allowed, holds_from, worst in [
        (upper + lower, 2 * tails, 0.3, 0.001),
        (upper, tails, 0.92, 0.0012),
        (lower, tails, 0.75, 0.053),
    ]:
        shortfall = (missed - allowed).max(axis=(0, 1))
        assert (shortfall[1 - allowed > holds_from - 1e-12] <= 1e-10).all()
        assert worst / 3 < shortfall.max() < worst


@pytest.mark.parametrize("size", [2, 3, 20])
def test_the_bound_holds_far_into_the_tails(size):
    tails = np.array([1e-12, 1e-6, 1e-3])
    for missed in gamma.misses("im", tails, size, np.geomspace(1e-9, 1e9, 19)):
        assert (missed < tails).all()


def test_the_conditional_density_integrates_to_the_significance_function():
    u, total = np.linspace(-3, 2, 50_001), 0.8
    density = gamma.conditional_density(u, total, 6)
    z = gamma.zscore("profile_im", 0.5, total - (np.exp(0.5) - 1.5), 6)
    assert density[u < 0.5].sum() / density.sum() == pytest.approx(special.ndtr(z), abs=1e-4)
