"""The fit at a fixed difference of means, its roots, and the monotone r*."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit, ndtri

import imlib
from imlib.problems.difference_of_means import constrained_fit as two_normals
from imlib.problems.difference_of_means.constrained_fit import Pair
from imlib.problems.difference_of_means.monotone_rstar import find_dips, monotone_rstar, plain_rstar

SIZES = st.sampled_from([2, 3, 4, 5, 8, 20, 200, 10**5])


@pytest.fixture(autouse=True)
def _as_inside_a_zscore():
    with np.errstate(all="ignore"):
        yield


def pairs(size1, size2, ratio, count):
    """Copies of the pair with this ratio of scales and a standard error of 1."""
    error = np.hypot(ratio / np.sqrt(size1 - 1), 1 / np.sqrt(size2 - 1))
    return Pair(*np.outer([size1, ratio / error, size2, 1 / error], np.ones(count)))


@settings(max_examples=60)
@given(SIZES, SIZES, st.floats(-12, 12))
def test_the_fit_is_the_best_split(size1, size2, log_ratio):
    gap = np.geomspace(1e-6, 1e12, 40)
    pair, log_odds = pairs(size1, size2, np.exp(log_ratio), 40), np.linspace(-90, 90, 3601)[:, None]
    tried = gap * expit(log_odds) / pair.scale1, gap * expit(-log_odds) / pair.scale2
    shift1, shift2 = two_normals.fit(gap, pair)
    assert_allclose(pair.scale1 * shift1 + pair.scale2 * shift2, gap, rtol=1e-12)
    best = two_normals.deviance(*tried, pair).min(axis=0)
    assert np.all(two_normals.deviance(shift1, shift2, pair) <= best * (1 + 1e-12))


@pytest.mark.parametrize("psi", [-30, -1, 0.5, 1.4, 4])
@pytest.mark.parametrize("rows", [slice(None), slice(2, 4)])
def test_rstar_against_its_determinants(psi, rows):
    x, y = imlib.datasets.driving_times()
    y = 3 * y[rows] - 12

    def loglik(psi, mean, first, second):
        parts = (x, mean + psi, first), (y, mean, second)
        return -sum(sum(mpmath.log(v) + (o - m) ** 2 / v for o in s) for s, m, v in parts) / 2

    def phi(psi, mean, first, second):
        return [(mean + psi) / first, 1 / first, mean / second, 1 / second]

    def at_mean(mean):
        return psi, mean, x.var() + (x.mean() - mean - psi) ** 2, y.var() + (y.mean() - mean) ** 2

    def derivative(function, point, *axes):
        return mpmath.diff(function, point, tuple(axes.count(k) for k in range(4)))

    def information(point, axes):
        return mpmath.det([[-derivative(loglik, point, i, j) for i in axes] for j in axes])

    def tangents(point, axes):
        return [[derivative(lambda *p, k=k: phi(*p)[k], point, i) for k in range(4)] for i in axes]

    with mpmath.workdps(30):
        start = max(np.linspace(y.mean(), x.mean() - psi, 200), key=lambda m: loglik(*at_mean(m)))
        tilde = at_mean(
            mpmath.findroot(lambda m: derivative(loglik, at_mean(m), 1), (start, start + 1e-4))
        )
        hat = x.mean() - y.mean(), y.mean(), x.var(), y.var()
        change = [a - b for a, b in zip(phi(*hat), phi(*tilde), strict=True)]
        q = mpmath.det([change, *tangents(tilde, [1, 2, 3])]) / mpmath.det(tangents(hat, range(4)))
        q *= mpmath.sqrt(information(hat, range(4)) / information(tilde, [1, 2, 3]))
        root = np.sign(hat[0] - psi) * mpmath.sqrt(2 * (loglik(*hat) - loglik(*tilde)))
        expected = float(root), float(root + mpmath.log(abs(q / root)) / root)
    found = [imlib.difference_of_means(x, y, method=m).zscore(psi) for m in ("r", "rstar")]
    assert_allclose(found, expected, rtol=1e-7)


@settings(max_examples=300)
@given(SIZES, SIZES, st.floats(-1, 1), st.sampled_from([0, 0.02, 0.5, 3, 30]), st.booleans())
def test_monotone_rstar_is_the_least_value_further_out(size1, size2, where, width, stiff):
    # Modes split where the samples are about equally stiff, or have similar standard errors.
    ratio = np.exp(where * width) * (size1 / size2) ** (1 if stiff else 0.5)
    one = pairs(size1, size2, ratio, 1)
    close = np.geomspace(0.1, 30 * (one.scale1[0] + one.scale2[0]), 4000)
    gap = np.union1d(close, np.geomspace(1e-4, 1e99, 1000))
    plain = plain_rstar(gap, pairs(size1, size2, ratio, gap.size))
    found = monotone_rstar(gap, pairs(size1, size2, ratio, gap.size), *find_dips(one))
    assert np.all(np.diff(found) > -1e-9)
    # It leaves r* only to stay level, at a height to which r* returns.
    lowered = np.flatnonzero(found < plain - 1e-9)
    assert np.all(found <= plain + 1e-9) and np.unique(found[lowered]).size <= 3
    for i in lowered[np.unique(found[lowered], return_index=True)[1]]:
        last = np.flatnonzero(found == found[i])[-1]
        near = np.geomspace(gap[last], gap[last + 1], 2000)
        lowest = plain_rstar(near, pairs(size1, size2, ratio, near.size)).min()
        assert found[i] == pytest.approx(lowest, rel=1e-3)


def test_a_region_reaches_past_the_spike():
    # With equal sizes and spreads the mode splits at a gap of two deviations, where q is infinite.
    x = np.array([-1.0, 0.0, 1.0])
    result, error = imlib.difference_of_means(x, x, method="rstar"), np.sqrt(2 / 3)
    gap = np.linspace(0.01, 8, 40_001)
    plain = plain_rstar(gap, pairs(3, 3, 1, gap.size))
    accepted = plain < ndtri(0.975)
    assert np.count_nonzero(np.diff(accepted)) == 3
    assert result.interval().high / error == pytest.approx(gap[accepted].max(), abs=3e-4)
    assert 0.05 < result.plausibility(2 * error) < 0.2
