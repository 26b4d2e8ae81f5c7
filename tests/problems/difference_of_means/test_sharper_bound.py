"""The profile IM's two optimisations, and the step of its proof that rests on a theorem."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit, ndtr, ndtri

from imlib.problems.difference_of_means.sharper_bound import least_root, margin

DFS = st.sampled_from([1.0, 2.0, 4.0, 19.0, 500.0])


def roots_by_split(gap, errors, dfs):
    log_odds = np.linspace(-25, 25, 10_001)[:, None] * [1, -1]
    return np.hypot(*stats.norm.isf(stats.t.sf(gap * expit(log_odds) / errors, dfs)).T)


@given(DFS, DFS, st.floats(0.01, 1.56), st.floats(0.01, 30))
def test_least_root_against_a_grid(df1, df2, angle, gap):
    errors, dfs = np.array([np.cos(angle), np.sin(angle)]), np.array([df1, df2])
    (found,) = least_root(np.array([gap]), errors[None], dfs[None])
    assert -1e-12 <= roots_by_split(gap, errors, dfs).min() / found - 1 < 1e-5


@pytest.mark.parametrize("errors", [(0.7, 0.71), (0.71, 0.7)])
def test_the_lower_of_two_minima(errors):
    errors, dfs = np.array(errors), np.ones(2)
    tried = roots_by_split(12, errors, dfs)
    minima = tried[1:-1][(tried[1:-1] < tried[:-2]) & (tried[1:-1] < tried[2:])]
    assert minima.size == 2 and np.ptp(minima) > 1e-3
    assert_allclose(least_root(np.array([12.0]), errors[None], dfs[None]), minima.min(), rtol=1e-6)


@pytest.mark.parametrize("z", [0.01, 0.84, 1.3, 1.5, 1.96, 2.6, 3.3, 8])
def test_the_two_searches_are_inverses(z):
    rng = np.random.default_rng(1)
    dfs = rng.choice([1.0, 2, 3, 4, 10, 50, 1e6], (5000, 2))
    errors = np.exp(rng.normal(size=(5000, 2)) * rng.choice([0, 0.01, 0.3, 1, 6], (5000, 1)))
    errors /= np.hypot(*errors.T)[:, None]
    assert_allclose(least_root(margin(ndtr(-z), errors, dfs), errors, dfs), z, rtol=3e-8)


@pytest.mark.parametrize("df", [1, 2, 10])
@pytest.mark.parametrize("z", [0.5, 1.96])
def test_the_proofs_function_is_concave(df, z):
    # P(tU − N ≤ a) is a noncentral t tail.
    a = np.linspace(-1.5, 3, 46)
    zscore = ndtri(stats.nct.sf(stats.t.ppf(ndtr(z), df), df, a))
    assert zscore[15] == pytest.approx(-z)
    assert np.all(np.diff(zscore, 2) < 0)
