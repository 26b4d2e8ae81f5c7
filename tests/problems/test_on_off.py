"""`on_off` against exact tests, brute-force profiles and sums over all counts."""

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats

from imlib import on_off, poisson_signal
from imlib.problems.on_off import exact_tails
from imlib.studies.counting import exact_coverage

METHODS = ("profile_im", "cls", "r", "rstar")
LEVELS = np.array([0.8, 0.9, 0.95, 0.99, 0.999])
counts = st.one_of(st.integers(0, 12), st.integers(0, 10**7))
exposures = st.floats(-3, 3).map(lambda power: 10**power)


@pytest.mark.parametrize("t", [0.013, 0.21, 1, 1.7, 4.6, 33])
def test_profile_im_never_under_covers(t):
    signals = np.array([0, 0.07, 0.6, 1.61, 2.31, 3.0, 4.7, 9.3, 27])[:, None]
    backgrounds = np.append(0, np.geomspace(0.002, min(80, 200 / t), 60))
    for share in exact_coverage(signals, backgrounds, t, levels=LEVELS):
        assert (share >= LEVELS - 1e-12).all()


@pytest.mark.parametrize("t", [0.4, 3])
def test_cls_never_under_covers(t):
    signals, backgrounds = np.array([0, 0.9, 3.01, 8])[:, None], np.linspace(0, 20, 41)
    for share in exact_coverage(signals, backgrounds, t, method="cls", levels=LEVELS):
        assert (share >= LEVELS - 1e-12).all()


@pytest.mark.parametrize("method", ["r", "rstar"])
def test_the_roots_can_under_cover(method):
    signals = np.linspace(1, 6, 26)
    assert exact_coverage(signals, 0.1, 3, method=method).upper.min() < 0.93


@pytest.mark.parametrize(
    ("psi", "beta", "t"),
    [
        (3e3, 1e6, 1),
        (1e6, 2e4, 0.03),
        (50, 1e4, 40),
        (1e5, 3e5, 1e-4),
        (2e3, 30, 500),
        (1, 1e6, 0.2),
    ],
)
def test_coverage_with_large_counts(psi, beta, t):
    """For each off count the misses are a ray of on counts, whose end bisection finds."""
    off = np.arange(*stats.poisson.ppf([1e-12, 1 - 1e-12], beta * t))
    weights, mean = stats.poisson.pmf(off, beta * t), psi + beta
    for tail, z in ((0, stats.norm.ppf(0.1)), (0, -3.3), (1, 1.96), (1, 3.3)):
        low, high = (np.full(off.shape, np.floor(mean + k * mean**0.5)) for k in (-8, 8))
        while (high - low > 1).any():
            middle = (low + high) // 2
            above = on_off(middle, off, t=t).significance.zscores(np.array(psi))[tail] > z
            low, high = np.where(above, low, middle), np.where(above, middle, high)
        missed = weights @ (stats.poisson.sf if tail else stats.poisson.cdf)(low, mean)
        assert 0.5 < missed / stats.norm.sf(abs(z)) <= 1


@pytest.mark.parametrize("t", [0.2, 1, 6])
@pytest.mark.parametrize("psi", [0, 2.5])
def test_evidence_for_a_signal_holds_at_5_sigma_and_far_beyond(t, psi):
    on, off = np.arange(900)[:, None], np.arange(120)
    zscores = on_off(on, off, t=t).zscore(psi)
    for beta in (0.01, 0.5, 3):
        chances = stats.poisson.pmf(on, psi + beta) * stats.poisson.pmf(off, beta * t)
        for z in (3, 5, 10, 16):
            assert chances[zscores >= z].sum() <= stats.norm.sf(z)


@given(counts, counts, exposures)
def test_a_discovery_is_never_stronger_than_the_exact_conditional_test(on, off, t):
    exact = stats.binom.sf(on - 1, on + off, 1 / (1 + t))
    found = on_off(on, off, t=t).pvalue(0, "greater")
    assert found >= exact * (1 - 1e-6)
    if 1e-100 < exact < 0.5:
        assert stats.norm.isf(found) > stats.norm.isf(exact) - 0.1


def zscore(chance):
    """A normal score for a small chance, from its log."""
    return float(mpmath.findroot(lambda z: mpmath.log(mpmath.ncdf(z) / chance), -3))


@pytest.mark.parametrize(
    ("on", "off", "t", "psi"),
    [
        (14, 18, 4, 19),
        (0, 3, 0.5, 2),
        (1, 1, 0.01, 5),
        (2, 50, 90, 9),
        (3, 2, 1, 600),
        (40, 1, 0.1, 50),
    ],
)
def test_the_statistic_is_the_least_sum_of_squared_scores(on, off, t, psi):
    def squares(log_beta):
        beta = np.exp(log_beta)
        first = stats.norm.ppf(stats.poisson.cdf(on, psi + beta))
        return first**2 + stats.norm.ppf(stats.poisson.sf(off - 1, beta * t)) ** 2

    grid = np.linspace(-12, 7, 400)
    start = grid[squares(grid).argmin()]
    least = optimize.minimize_scalar(squares, (start - 0.05, start + 0.05), tol=1e-12).fun
    assert on_off(on, off, t=t).zscore(psi) == pytest.approx(-np.sqrt(least), rel=1e-9)


@pytest.mark.parametrize(("on", "background"), [(0, 0), (3, 0), (9, 1.3), (10**6, 9.9e5)])
def test_a_known_background_gives_the_exact_poisson_limits(on, background):
    low = stats.gamma.ppf(0.025, on) if on else 0
    expected = np.array([low, stats.gamma.isf(0.025, on + 1)]) - background
    assert_allclose([*on_off(on, background=background).interval()], expected, rtol=1e-8)
    nearly = on_off(on, round(background * 1e8), t=1e8)
    assert_allclose([*nearly.interval()], expected, rtol=1e-6, atol=1e-6)


def test_far_tails():
    for on in (40, 160):
        exact = float(mpmath.gammainc(on, 0, 1, regularized=True))
        assert on_off(on, background=1).pvalue(0, "greater") == pytest.approx(
            exact, rel=1e-8, abs=0
        )
    exact = -zscore(mpmath.gammainc(1000, 0, 1, regularized=True))
    assert on_off(1000, background=1).zscore(0) == pytest.approx(exact, rel=1e-9)
    exact = -zscore(mpmath.mpf(2) ** -5000)
    assert exact - 0.1 < on_off(5000, 0, t=1).zscore(0) <= exact * (1 + 1e-9)


@pytest.mark.parametrize("t", [0.3, 1, 10])
def test_profile_im_nears_rstar(t):
    size = 10.0 ** np.arange(2, 13, 2)
    on, off = size + 5 * np.sqrt(size), np.rint(size * t)
    ours, theirs = (np.array([*on_off(on, off, t=t, method=m).interval()]) for m in METHODS[::3])
    # The ends stay within the two half counts of continuity, while the interval grows.
    assert np.abs(ours - theirs).max() < 0.6 * (1 + 1 / t)
    assert (ours[0] <= theirs[0]).all() and (ours[1] >= theirs[1]).all()


def test_cls():
    psi = np.array([0, 1, 4, 30])
    expected = stats.poisson.cdf(3, psi + 5.5) / stats.poisson.cdf(3, 5.5)
    assert_allclose(on_off(3, background=5.5, method="cls").significance_function(psi), expected)
    deficit = on_off(0, 100, t=10)
    assert deficit.interval(0.95, "less").high == 0 and "'cls'" in deficit.notes[0]
    for background in ({"off": 100, "t": 10}, {"background": 1e6}, {"off": 10**7, "t": 2}):
        limit = on_off(0, **background, method="cls").interval(0.95, "less").high
        assert limit == pytest.approx(-np.log(0.05), abs=0.02)
    with pytest.raises(ValueError, match="too far below the background"):
        on_off(0, background=1e14, method="cls").interval()


@pytest.mark.parametrize("method", ["profile_im", "cls", "rstar"])
def test_zero_counts(method):
    for background in ({"off": 0, "t": 1}, {"background": 0}):
        result = on_off(0, **background, method=method)
        assert result.interval(0.95, "less").high == pytest.approx(-np.log(0.05))
    assert 1.8 < on_off(5, 0, t=1, method=method).zscore(0) <= stats.norm.isf(2.0**-6)


@pytest.mark.parametrize("method", ["r", "rstar"])
def test_the_roots_are_those_of_one_channel(method):
    on, off = np.meshgrid([0, 0.3, 1, 4, 12.4, 300], [0.5, 1, 7.5, 900])
    psi = np.array([0, 0.5, 3, 20, 400])[:, None, None]
    channel = poisson_signal(
        on[None], off[None], [np.full(on.shape, 1e14)], t=2.5, u=1e14, method=method
    )
    expected = channel.significance.pvalues(psi)
    assert_allclose(
        on_off(on, off, t=2.5, method=method).significance.pvalues(psi), expected, rtol=1e-5
    )
    known = on_off(on, background=off + 1, method=method).zscore(psi)
    assert_allclose(
        known, on_off(on, (off + 1) * 1e12, t=1e12, method=method).zscore(psi), atol=1e-5
    )


@given(counts, counts, exposures, st.sampled_from(METHODS))
def test_both_tails_fall(on, off, t, method):
    off = min(off, round(1e6 * t))
    result = on_off(on, off, t=t, method=method)
    near = result.estimate + result.significance.spread * np.linspace(-6, 6, 200)
    psi = np.unique(np.append(near.clip(0), np.geomspace(1e-6, 1e9, 100)))
    at_most, below = np.clip(result.significance.zscores(psi), -1e9, 30)
    assert np.diff([at_most, below]).max() < 1e-9
    assert (below <= at_most).all()


def test_a_search_that_has_not_converged_is_refused(monkeypatch):
    monkeypatch.setattr(exact_tails, "_MAX_STEPS", 1)
    with pytest.raises(ValueError, match="did not converge"):
        on_off(1, 1, t=0.01).zscore(50)


def test_the_search_converges_over_the_whole_range():
    rng, size = np.random.default_rng(0), 5000
    on, off = np.floor(10 ** rng.uniform(-1, rng.choice([2, 15], size), (2, size)))
    t = 10 ** (rng.uniform(-9, 15, size) * rng.choice([0.2, 1], size))
    result = on_off(on, off, t=t)
    assert np.isfinite(result.zscore(10 ** rng.uniform(-6, 20, size))).all()
    region = result.interval(0.999)
    assert (region.low <= region.high).all()


def test_a_batch_computes_each_pair_once(monkeypatch):
    on, off = np.random.default_rng(0).integers(0, 4, (2, 5000))
    table = on_off(*np.indices((4, 4)), t=2).pvalue(1.5)
    sizes, original = [], exact_tails._least_root

    def counted(psi, *rest):
        sizes.append(psi.size)
        return original(psi, *rest)

    monkeypatch.setattr(exact_tails, "_least_root", counted)
    assert_allclose(on_off(on, off, t=2).pvalue(1.5), table[on, off], rtol=1e-12)
    assert sizes == [2 * 16]  # two tails for each pair


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either both off and t, or else background"),
        ({"off": 3}, "either both off and t, or else background"),
        ({"t": 3, "background": 1}, "either both off and t, or else background"),
        ({"off": 3, "t": 1, "background": 1}, "either both off and t, or else background"),
        ({"off": 12.4, "t": 1}, "off must be a whole number for method 'profile_im'.*12.4"),
        ({"off": 3, "t": 0}, "t must be positive"),
        ({"background": -1}, "background must be .* but it is -1"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        on_off(5, **arguments)
