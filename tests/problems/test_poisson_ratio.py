import numpy as np
import pytest
from scipy import stats

from imlib import poisson_ratio


def test_roots():
    assert poisson_ratio(7, 3, method="r").zscore(1) == pytest.approx(1.2828, abs=5e-5)
    assert poisson_ratio(7, 3, method="rstar").zscore(1) == pytest.approx(1.2487, abs=5e-5)


def test_exact_is_the_binomial_interval_for_the_odds():
    ends = np.array(stats.binomtest(7, 10).proportion_ci())
    found = poisson_ratio(7, 3, exposure=(2, 5)).interval()
    assert tuple(found) == pytest.approx(ends / (1 - ends) * 2.5)


def test_exact_never_under_covers_whatever_the_rate():
    y1, y2 = np.mgrid[:90, :60]
    region = poisson_ratio(y1, y2, exposure=(2, 1)).interval(0.9)
    for psi in (0, 0.1, 1):
        for rate in (0.01, 1, 5, 20):
            chance = stats.poisson.pmf(y1, 2 * psi * rate) * stats.poisson.pmf(y2, rate)
            assert chance[region.contains(psi)].sum() >= 0.9


@pytest.mark.parametrize("method", ["exact", "r", "rstar"])
def test_a_count_of_zero_gives_a_one_sided_region(method):
    none, every = poisson_ratio(0, 5, method=method), poisson_ratio(5, 0, method=method)
    assert (none.interval().low, every.interval().high, every.estimate) == (0, np.inf, np.inf)
    assert none.interval().high == pytest.approx(1 / every.interval().low)
    assert "unbounded" in every.notes[-1]
    assert tuple(poisson_ratio(0, 0, method=method).interval()) == (0, np.inf)


def test_only_the_roots_take_fractional_counts():
    low, high = poisson_ratio(12.4, 3, method="rstar").interval()
    assert low < 12.4 / 3 < high
    with pytest.raises(ValueError, match="y1 must be a whole number"):
        poisson_ratio(12.4, 3)
    with pytest.raises(ValueError, match=r"exposure\[1\] must be positive"):
        poisson_ratio(1, 3, exposure=(1, 0))


@pytest.mark.parametrize("exposure", [(1e-50, 1e50), (1e50, 1e-50), (1e-97, 1e3)])
def test_exposures_at_the_stated_limit(exposure):
    expected = np.array(poisson_ratio(7, 3).interval()) * exposure[1] / exposure[0]
    found = poisson_ratio(7, 3, exposure=exposure).interval()
    np.testing.assert_allclose(found, expected, rtol=1e-9)
