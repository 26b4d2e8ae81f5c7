"""The Behrens–Fisher problem, through its public function."""

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import imlib
from imlib import difference_of_means
from imlib.problems.difference_of_means import METHODS

X, Y = imlib.datasets.driving_times()
every_method = pytest.mark.parametrize("method", METHODS)


def ends(x, y, method, level=0.95, **options):
    return np.array([*difference_of_means(x, y, method=method, **options).interval(level)])


@st.composite
def samples(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    first, second = (draw(st.sampled_from([2, 3, 4, 7, 30])) for _ in range(2))
    return rng.normal(size=first), rng.normal(size=second) * np.exp(draw(st.floats(-8, 8)))


def test_driving_times():
    assert_allclose(ends(X, Y, "im"), [-0.4271, 3.3144], atol=5e-5)
    assert_allclose(ends(X, Y, "rstar"), [-0.3867, 3.2740], atol=5e-5)
    assert difference_of_means(X, Y, method="rstar").zscore(0) == pytest.approx(1.6736, abs=5e-5)


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
def test_welch_is_scipys(alternative):
    ours = difference_of_means(X, Y, method="welch")
    theirs = stats.ttest_ind(X, Y, equal_var=False, alternative=alternative)
    assert ours.pvalue(0, alternative) == pytest.approx(theirs.pvalue, rel=1e-10)
    assert_allclose([*ours.interval(0.9, alternative)], theirs.confidence_interval(0.9), rtol=1e-9)


def test_guarantees():
    found = {m: difference_of_means(X, Y, method=m).guarantee for m in METHODS}
    assert [m for m in found if found[m] == "conservative"] == ["im", "profile_im"]
    assert difference_of_means(X, Y).method == "im"


@given(samples(), st.sampled_from([0.2, 0.8, 0.95, 0.999]))
def test_profile_im_lies_between_each_samples_margin_and_the_papers(data, level):
    low, high = ends(*data, "profile_im", level)
    own = [stats.sem(v) * stats.t.ppf((1 + level) / 2, v.size - 1) for v in data]
    assert max(own) * (1 - 1e-7) <= (high - low) / 2 <= np.hypot(*own) * (1 + 1e-7)
    assert high - low <= np.ptp(ends(*data, "im", level)) * (1 + 1e-9)


@every_method
@given(samples())
def test_regions_nest_and_match_the_plausibility(method, data):
    result = difference_of_means(*data, method=method)
    levels = np.array([0.1, 0.5, 0.8, 0.9, 0.95, 0.99, 0.999, 1 - 1e-7])
    low, high = np.array([[*result.interval(level)] for level in levels]).T
    assert np.all(np.diff(low) <= 0) and np.all(np.diff(high) >= 0)
    for end in (low, high):
        inside, outside = (result.estimate + (end - result.estimate) * f for f in (0.9999, 1.0001))
        assert np.all(result.plausibility(inside) > 1 - levels)
        assert np.all(result.plausibility(outside) < 1 - levels)


@every_method
@pytest.mark.parametrize("level", [0.3, 0.5, 0.9])
def test_one_sided_limits(method, level):
    result = difference_of_means(X, Y, method=method)
    assert result.pvalue(result.interval(level, "less").high, "less") == pytest.approx(1 - level)
    low = result.interval(level, "greater").low
    assert result.pvalue(low, "greater") == pytest.approx(1 - level)


@every_method
@given(samples())
def test_order_and_sign(method, data):
    x, y = data
    expected, slack = -ends(x, y, method)[::-1], 1e-7 * np.ptp(ends(x, y, method))
    assert_allclose(ends(y[::-1], x, method), expected, atol=slack)
    assert_allclose(ends(-x, -y, method), expected, atol=slack)


@every_method
def test_other_units(method):
    expected = ends(X, Y, method)
    for unit in (1e-300, 1e-8, 1e8, 1e290):
        assert_allclose(ends(X * unit, Y * unit, method) / unit, expected, rtol=1e-9)
    assert_allclose(ends(X + 1e9, Y + 1e9, method), expected, atol=2e-6)
    assert_allclose(ends(X + 1e9, Y, method) - 1e9, expected, atol=2e-6)


@every_method
def test_a_batch_equals_its_single_calls(method):
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(4, 3, 5)), rng.normal(size=(6, 1, 5)) * np.geomspace(0.05, 20, 5)
    x[:2, 0, 1] = y[0, 0, 2] = np.nan
    x[:, 1, 3] = 2
    batch = difference_of_means(x, y, method=method, nan_policy="omit")
    psi = np.array([0.3, -4, 50])
    zscores, (low, high) = batch.zscore(psi[:, None, None]), batch.interval(0.99)
    for i, j in np.ndindex(3, 5):
        single = difference_of_means(*(v[v == v] for v in (x[:, i, j], y[:, 0, j])), method=method)
        assert_allclose(zscores[:, i, j], single.zscore(psi), rtol=1e-8)
        assert_allclose([low[i, j], high[i, j]], [*single.interval(0.99)], rtol=1e-8)


def test_one_constant_group():
    assert_allclose(ends([4, 6, 7, 9, 10, 12], [5, 5, 5], "im"), [-2.09097, 8.09097], atol=5e-6)


@pytest.mark.parametrize("method", ["profile_im", "welch", "r", "rstar"])
@pytest.mark.parametrize("count", [2, 3, 40])
def test_a_constant_group_gives_the_one_sample_answer(method, count):
    x, y, psi = np.array([4, 6, 7, 9, 10, 12]), np.full(count, 0.1), np.array([-1e30, -40, 2, 9])
    shift = (x.mean() - 0.1 - psi) / x.std()
    root = np.sign(shift) * np.sqrt(6 * np.log1p(shift**2))
    expected = {
        "r": root,
        "rstar": root + np.log(np.sqrt(6) * shift / (1 + shift**2) / root) / root,
    }.get(method, imlib.normal_mean(x - 0.1).zscore(psi))
    result = difference_of_means(x, y, method=method)
    assert_allclose(result.zscore(psi), expected, rtol=1e-9)
    assert_allclose(difference_of_means(y, x, method=method).zscore(-psi), -expected, rtol=1e-9)
    assert result.notes[0].startswith("y is constant")


@every_method
@pytest.mark.parametrize("spread", [1e-12, 1e-49, 1e-51, 1e-200])
def test_a_nearly_constant_group_is_close_to_a_constant_one(method, spread):
    for y in ([-1.0, 1.0], np.arange(20.0)):
        found = ends(X, spread * np.array(y), method)
        assert_allclose(found, ends(X, 0 * np.array(y), method), rtol=1e-7)


@every_method
def test_smooth_and_falling_through_the_estimate(method):
    result = difference_of_means(X, Y, method=method)
    steps = np.geomspace(1e-9, 0.02, 200)
    slopes = result.zscore(result.estimate - steps) / steps
    assert result.zscore(result.estimate) == 0
    assert_allclose(slopes, slopes[-1], rtol=1e-3)
    assert_allclose(result.zscore(result.estimate + steps) / steps, -slopes, rtol=1e-5)


@every_method
@pytest.mark.parametrize("sizes", [(2, 2), (2, 50), (5000, 3), (5000, 6000)])
def test_scores_stay_finite_and_fall_however_far_out(method, sizes):
    rng = np.random.default_rng(2)
    result = difference_of_means(*(rng.normal(size=n) for n in sizes), method=method)
    zscores = result.zscore(result.estimate - np.geomspace(1e-3, 1e90, 400))
    assert np.all(np.isfinite(zscores)) and np.all(np.diff(zscores) >= 0)
    assert result.plausibility([-np.inf, np.inf]).max() < 1e-30
    high = result.interval(1 - 1e-15).high
    assert result.plausibility(high) == pytest.approx(1e-15, rel=2e-3)


def test_a_far_tail_to_six_digits():
    x = np.random.default_rng(3).normal(size=(2, 300))
    t = (x[0].mean() - x[1].mean() + 13) / np.hypot(*stats.sem(x, axis=1))
    expected = float(mpmath.betainc(149.5, 0.5, 0, 299 / (299 + t * t), regularized=True))
    assert 1e-300 < expected < 1e-250
    assert difference_of_means(*x).pvalue(-13) == pytest.approx(expected, rel=1e-7, abs=0)


@every_method
def test_every_method_nears_the_z_interval(method):
    rng = np.random.default_rng(4)
    x, y = rng.normal(size=200_000), rng.normal(0, 3, 50_000)
    length = 2 * stats.norm.ppf(0.975) * np.hypot(stats.sem(x), stats.sem(y))
    assert np.ptp(ends(x, y, method)) == pytest.approx(length, rel=1e-4)


@every_method
@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, 1], [0.1, 0.1, 0.1], "both constant"),
        ([1], [1, 2], "x needs at least 2 observations"),
        ([1, 2], [1, np.nan, 3], "y must be .*nan_policy"),
        ([1, np.inf], [1, 2], r"x must be finite, but x\[1\] is inf"),
        ([1e308, 1.1e308], [-1e308, -1.1e308], "x must be at most"),
        ([[1, 2, 3], [2, 2, 4]], [[5, 5, 5], [5, 5, 6]], "both constant.*index 1"),
        (np.eye(3), np.eye(4), "shapes must match"),
    ],
)
def test_bad_data(method, x, y, message):
    with pytest.raises(ValueError, match=message):
        difference_of_means(x, y, method=method)
