"""The contests, against the studies that need no simulation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from imlib.studies import behrens_fisher, comparison, counting, gamma


def assert_misses(table, method, too_high, too_low):
    (row,) = table.where(method=method).rows
    for found, expected in [(row["too high"], too_high), (row["too low"], too_low)]:
        error = row["error"] * np.sqrt(expected * (1 - expected) / (0.025 * 0.975))
        assert abs(found - expected) < 4 * error + 1e-4
    assert "failures" not in row


def test_many_means_against_the_noncentral_chi_square():
    table, law = comparison.many_means(10, 5).run(10_000, rng=1), stats.ncx2(10, 25)
    zscores = {"r": lambda x: x - 5, "rstar": lambda x: x - 5 + 4.5 * np.log(5 / x) / (x - 5)}
    for method, zscore in zscores.items():
        low, high = (
            optimize.brentq(lambda x, z=z, f=zscore: f(x) - z, 1, 20) for z in (-1.96, 1.96)
        )
        assert_misses(table, method, law.sf(high**2), law.cdf(low**2))
    assert_misses(table, "im", 0.025, 0.025)
    assert "length" not in table.where(method="rstar").rows[0]


def test_two_samples_against_quadrature():
    table = comparison.two_samples((3, 10), 0.85).run(10_000, rng=1)
    for method in table["method"]:
        miss = (1 - behrens_fisher.performance(str(method), (3, 10), 0.85).two_sided) / 2
        assert_misses(table, method, miss, miss)
    marked = [row["method"] for row in table.rows if table.bold(row, "too low")]
    assert marked == ["welch", "r"]
    assert table["length"][0] == 1 < table["length"][1]


def test_a_gamma_sample_against_quadrature():
    table = comparison.gamma_sample(4, 1).run(4_000, rng=1)
    for method in ("im", "profile_im", "r", "rstar"):
        upper, lower = gamma.misses(method, [0.025], 4, [1])
        assert_misses(table, method, lower.item(), upper.item())
    assert_misses(table, "bootstrap", 0.025, 0.025)


def test_one_channel_against_enumeration():
    table = comparison.one_channel(2.6, 0.3, 2).run(10_000, rng=1)
    for method in table["method"]:
        exact = counting.exact_coverage(2.6, 0.3, 2, method=str(method), levels=0.975)
        assert_misses(table, method, 1 - exact.lower, 1 - exact.upper)


def test_the_exact_correlation():
    assert_misses(comparison.bivariate(5, 0.6).run(10_000, rng=1), "im", 0.025, 0.025)


def test_a_seed_fixes_the_bootstrap_too():
    first, second = (comparison.ten_channels().run(200, rng=3).rows for _ in range(2))
    assert first == second
    assert all(row["too high"] + row["too low"] < 0.3 for row in first)


def test_worst_cases():
    assert comparison.worst_two_samples("welch", (3, 10)) == pytest.approx(0.036, abs=5e-4)
    assert comparison.worst_gamma("profile_im", 2, [0.1, 10]) == pytest.approx(0.025, abs=1e-6)
    table = comparison.lowest_gamma_coverage("profile_im", [3], [0.8, 0.99])
    assert_allclose([table["two_sided"], table["one_sided"]], [[0.8, 0.99]] * 2, atol=1e-6)
    assert comparison.lowest_gamma_coverage("r", [2], [0.95])["two_sided"][0] < 0.76


def test_a_bad_size():
    with pytest.raises(ValueError, match="n_resamples must be a whole number from 1"):
        comparison.bivariate(5, 0.6).run(0)
