"""`poisson_signal`'s default and its pooled method, against exact tests and simulation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from benchmarks.channel_coverage import UNEQUAL, Setting, length_ratios, rates
from imlib import poisson_signal
from imlib.studies.channels import TEN_CHANNELS


def test_equal_totals_in_sparse_channels_are_no_discovery():
    counts = [0, 1, 2, 1] * 75, [0, 1, 1, 2] * 75, [100] * 300
    result = poisson_signal(*counts, t=1, u=100)
    assert result.zscore(0) == 0 and result.interval().contains(result.estimate)
    assert result.method == "pooled" and "'pooled'" in result.notes[0]
    for method in ("r", "rstar", "rstar_bayes"):
        named = poisson_signal(*counts, t=1, u=100, method=method)
        assert named.method == method and "too sparse" in named.notes[0]
        assert named.guarantee == "none"


@pytest.mark.parametrize(
    "setting",
    [
        Setting(100, 1, 1, 0),
        Setting(100, 0.3, 0.5, 0.5),
        Setting(30, 3, 5, 2, 10, UNEQUAL),
        Setting(10, 3, 5, 2),
        Setting(1, 1, 5, 0.5),
        Setting(30, 1, 1, 20, 0.5, (3, 3, 6, 3)),
    ],
    ids=str,
)
def test_the_default_keeps_its_level(setting):
    # At the nominal rates, each bound is more than four standard errors away.
    upper, lower, rejected = rates(setting, 2000)
    assert min(upper, lower) >= 0.92 and rejected < 0.008


@pytest.mark.parametrize("setting", [Setting(10, 1, 5, 0), Setting(100, 1, 1, 2)], ids=str)
def test_it_does_so_without_being_wide(setting):
    assert (length_ratios(setting, 100) < 1.15).all()


def test_the_default_is_rstar_for_table_3_and_names_the_exceptions():
    counts = np.array(TEN_CHANNELS.simulate(np.random.default_rng(0), 200, 2))
    exposures = {"t": TEN_CHANNELS.t, "u": TEN_CHANNELS.u, "axis": -1}
    assert poisson_signal(*counts, **exposures).method == "rstar"
    counts[1, 7] = 0
    found, rstar, pooled = (
        poisson_signal(*counts, **exposures, method=m) for m in ("auto", "rstar", "pooled")
    )
    assert found.method == "auto" and "index 7: The counts are too sparse" in found.notes[0]
    expected = np.where(np.arange(200) == 7, pooled.zscore(2), rstar.zscore(2))
    assert_allclose(found.zscore(2), expected, atol=1e-9)


@pytest.mark.parametrize("t", [0.1, 1, 20])
def test_a_discovery_is_the_conditional_binomial_test(t):
    on, off = np.meshgrid([1, 2, 5, 30, 200], [0, 1, 4, 50])
    counts = np.array([on, off, np.full(on.shape, 7)])[:, None]
    found = poisson_signal(*counts, t=t, u=3, method="pooled").significance.zscores(np.zeros(()))[1]
    exact = stats.norm.isf(stats.binom.sf(on - 1, on + off, 1 / (1 + t)))
    assert_allclose(found[exact > -5], exact[exact > -5], atol=0.03)  # the saddlepoint's error


@pytest.mark.parametrize("psi", [-0.5, 1, 6, 30])
def test_the_tails_are_those_of_a_sum_of_gamma_variables(psi):
    counts, t, u, size = np.array([4, 3, 2]), 2, 5, 200_000
    rng, slopes = np.random.default_rng(0), np.array([1, -1 / t, -psi / u])
    total, extra = rng.gamma(counts, size=(size, 3)) @ slopes, rng.exponential(size=size)
    expected = [np.mean(total + slope * extra > 0) for slope in (slopes.max(), slopes.min())]
    result = poisson_signal(*counts, t=t, u=u, method="pooled")
    found = stats.norm.cdf(result.significance.zscores(np.array(psi, float)))
    assert_allclose(found, expected, atol=0.008)  # four standard errors, and the saddlepoint's


@pytest.mark.parametrize("off", [0, 3, 8])
def test_one_count_over_almost_no_background_is_not_overrated(off):
    exact = stats.norm.isf(stats.binom.sf(0, 1 + off, 1 / 1001))
    assert poisson_signal(1, off, 50, t=1000, u=50).zscore(0) == pytest.approx(exact, abs=0.03)


def test_a_zero_in_the_purest_channel_is_not_overrated():
    # The first channel decides the answer, and sees nothing with a chance of exp(-1.9) = 0.15.
    counts = [0, 60, 0], [440, 440_000, 1], [3000, 100, 3]
    result = poisson_signal(*counts, t=[231, 7300, 7], u=94)
    assert result.significance_function(0) > 0.1


def test_equal_channels_give_the_answer_of_their_sums():
    counts = np.array([[0, 2, 1, 3], [1, 0, 0, 2], [9, 12, 8, 10]])
    apart, summed = (
        poisson_signal(*y, t=2, u=10, method="pooled") for y in (counts, counts.sum(axis=1))
    )
    assert_allclose([*apart.interval()], [*summed.interval()], rtol=1e-9)


def test_a_clean_channel_is_not_swamped_by_a_noisy_one():
    clean = poisson_signal(6, 0, 100, t=3, u=100, method="pooled").interval()
    both = poisson_signal([6, 1000], [0, 3000], [100, 100], t=3, u=100, method="pooled").interval()
    assert_allclose([*both], [*clean], rtol=0.15)


@pytest.mark.parametrize("scale", [1e6, 1e13])
def test_huge_counts_give_the_normal_interval(scale):
    counts = np.array([5.0, 6, 8]) * scale
    result = poisson_signal(*counts, t=2, u=4, method="pooled")
    z, error = np.linspace(-5, 5, 101), np.sqrt((5 + 6 / 4 + 8 / 16) / scale) / 2
    assert_allclose(result.zscore(1 - z * error), z, atol=30 / np.sqrt(scale))


def test_w_falls_with_expected_counts():
    rng = np.random.default_rng(0)
    counts, (t, u) = 10 ** rng.uniform(-3, 1, (3, 3, 50)), 10 ** rng.uniform(-1, 2, (2, 3))
    psi = np.geomspace(1e-3, 1e4, 100)[:, None]
    assert (
        np.diff(poisson_signal(*counts, t=t, u=u).significance_function(psi), axis=0).max() < 1e-9
    )


def test_a_tiny_fraction_of_a_count_is_nearly_none():
    none, tiny = (poisson_signal(5, off, 20, t=1, u=20).interval() for off in (0, 1e-6))
    assert_allclose([*tiny], [*none], rtol=1e-3)
