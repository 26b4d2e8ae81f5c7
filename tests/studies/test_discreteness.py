import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import imlib
from imlib.studies import discreteness


def test_summary_matches_reference_values():
    table = discreteness.summary(10)
    assert table["lowest"] == pytest.approx([0.961, 0.835, 0, 0.835, 0.835, 0.890], abs=5e-4)
    assert table["mean"] == pytest.approx([0.984, 0.954, 0.769, 0.946, 0.947, 0.962], abs=5e-4)


@pytest.mark.parametrize(("method", "theirs"), [("exact", "exact"), ("score", "wilson")])
def test_coverage_matches_scipy(method, theirs):
    p = np.linspace(0.003, 0.99, 50)
    ends = [stats.binomtest(k, 17).proportion_ci(0.9, theirs) for k in range(18)]
    chances = [stats.binom.pmf(k, 17, p) for k in range(18)]
    pairs = list(zip(chances, ends, strict=True))
    covered = sum(chance * (low <= p) * (p <= high) for chance, (low, high) in pairs)
    kept = sum(chance * (low <= 0.2 <= high) for chance, (low, high) in pairs)
    np.testing.assert_allclose(discreteness.coverage(method, 17, p, 0.9), covered)
    np.testing.assert_allclose(discreteness.coverage(method, 17, p, 0.9, of=0.2), kept)


@given(st.integers(1, 60), st.floats(0.5, 0.999))
def test_exact_never_falls_short(m, level):
    assert discreteness.coverage_curve("exact", m, level)[1].min() >= level


def test_means_match_a_fine_grid():
    p = (np.arange(100_000) + 0.5) / 100_000
    for row in discreteness.summary(7).rows:
        covered = discreteness.coverage(row["method"], 7, p)
        assert row["mean"] == pytest.approx(covered.mean(), abs=1e-4)
        assert row["mean miss"] == pytest.approx(abs(covered - 0.95).mean(), abs=1e-4)


def test_limit_errors_of_the_exact_method_are_its_jump():
    p = stats.beta.ppf(0.95, 5, 16)
    jump = stats.binom.pmf(4, 20, p)
    worse, midway = discreteness.limit_errors("exact", [20])
    assert (worse[0], midway[0]) == pytest.approx((jump, jump / 2))


@given(st.sampled_from(discreteness.METHODS), st.integers(1, 40), st.floats(0.5, 0.9999))
def test_coverage_matches_the_sum_over_every_count(method, m, level):
    k, p = np.arange(m + 1), np.linspace(0.003, 0.99, 20)[:, None]
    covers = imlib.binomial_proportion(k, m, method=method).interval(level).contains(p)
    expected = np.sum(stats.binom.pmf(k, m, p) * covers, axis=1)
    assert discreteness.coverage(method, m, p.ravel(), level) == pytest.approx(expected)
