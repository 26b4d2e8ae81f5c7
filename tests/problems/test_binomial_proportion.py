import mpmath
import numpy as np
import pytest
from scipy import stats

from imlib import binomial_proportion


@pytest.mark.parametrize(("method", "peer"), [("exact", "exact"), ("score", "wilson")])
@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
@pytest.mark.parametrize(("k", "n"), [(0, 20), (1, 1), (3, 10), (20, 20), (1000, 10**6)])
def test_agrees_with_scipy(method, peer, alternative, k, n):
    expected = stats.binomtest(k, n, alternative=alternative).proportion_ci(0.9, peer)
    found = binomial_proportion(k, n, method=method).interval(0.9, alternative)
    assert tuple(found) == pytest.approx(tuple(expected), abs=1e-10)


def test_no_events():
    assert binomial_proportion(0, 20).interval().high == pytest.approx(1 - 0.025**0.05)
    assert binomial_proportion(0, 1000).interval(1 - 1e-7).high == pytest.approx(
        0.01667072, abs=5e-9
    )
    assert "one point" in binomial_proportion(0, 20, method="wald").notes[0]
    assert "r is used" in binomial_proportion(0, 20, method="rstar").notes[0]


def test_huge_counts_give_the_poisson_limits():
    low, high = binomial_proportion(1000, 1e15).interval()
    expected = stats.gamma.ppf(0.025, 1000), stats.gamma.isf(0.025, 1001)
    assert (low * 1e15, high * 1e15) == pytest.approx(expected, rel=1e-9)


def test_far_tail():
    assert binomial_proportion(990, 990).pvalue(0.5, "greater") == pytest.approx(
        0.5**990, rel=1e-9, abs=0
    )
    assert 100 < binomial_proportion(10**4, 10**4).zscore(0.5) < 120


def test_exact_never_under_covers():
    p = np.linspace(0, 1, 801)[:, None]
    for n in (1, 10, 37):
        k = np.arange(n + 1)
        for alternative in ("two-sided", "less", "greater"):
            covered = binomial_proportion(k, n).interval(0.9, alternative).contains(p)
            assert (stats.binom.pmf(k, n, p) * covered).sum(1).min() >= 0.9 - 1e-12


@pytest.mark.parametrize("p", [1e-300, 0.05, 0.3 - 1e-9, 0.299, 0.31, 0.99])
def test_rstar_against_mpmath(p):
    with mpmath.workdps(60):
        x = mpmath.mpf(p)
        first, second = mpmath.log(3 / (10 * x)), mpmath.log(7 / (10 * (1 - x)))
        r = mpmath.sign(first) * mpmath.sqrt(6 * first + 14 * second)
        expected = r + mpmath.log((first - second) * mpmath.sqrt(mpmath.mpf(21) / 10) / r) / r
    found = binomial_proportion(3, 10, method="rstar").zscore(p)
    assert found == pytest.approx(float(expected), abs=1e-8)


@pytest.mark.parametrize("k", [0, 1e-9, 0.01, 0.1, 0.3, 0.5, 0.7, 12.4, 20])
def test_rstar_is_monotone_at_fractional_counts(k):
    p = np.geomspace(1e-30, 0.999, 3000)
    assert np.all(np.diff(binomial_proportion(k, 20, method="rstar").zscore(p)) < 0)


@pytest.mark.parametrize(
    ("k", "n", "message"),
    [
        (11, 10, "k must be at most n, but it is 11"),
        (-1, 10, "k must be a whole number from 0"),
        (1.5, 10, "k must be a whole number"),
        (0, 0, "n must be positive"),
        ([1, 2], [3, 4, 5], "k has shape"),
    ],
)
def test_impossible_counts(k, n, message):
    with pytest.raises(ValueError, match=message):
        binomial_proportion(k, n)


def test_a_count_that_misses_a_whole_number_by_rounding():
    expected = binomial_proportion([7, 29, 7], [100, 100, 7]).interval()
    assert (
        binomial_proportion([0.07 * 100, 0.29 * 100, 0.07 * 100], [100, 100, 7]).interval()
        == expected
    )
    with pytest.raises(ValueError, match=r"whole number.*7\.0000001"):
        binomial_proportion(7.0000001, 100)
