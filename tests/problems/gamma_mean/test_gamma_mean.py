"""The gamma mean, against published values, SciPy's density, mpmath and simulation."""

import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import imlib
from imlib import gamma_mean
from imlib.problems.gamma_mean import statistics
from imlib.problems.gamma_mean.bound import adjusted_shape, stretch

RATS = imlib.datasets.rats()
WIDE = [0.1, 0.2, 0.5, 0.8, 100, 2000, 9000, 20000, 40000, 100000]
SMOOTH = ["im", "r", "rstar", "profile_im"]
METHODS = [*SMOOTH, "bootstrap"]


def ends(x, method, level=0.95, **options):
    return tuple(gamma_mean(x, method=method, rng=1, **options).interval(level))


def exact_roots(x, psi):
    """r and r* from their definitions, in high precision."""
    with mpmath.workdps(80):
        x, psi = [mpmath.mpf(float(value)) for value in x], mpmath.mpf(float(psi))
        n, mean = len(x), sum(x) / len(x)

        def fit(at):
            d = sum(value / at - 1 - mpmath.log(value / at) for value in x) / n
            scaled = mpmath.findroot(
                lambda s: (mpmath.log(s / d) - mpmath.digamma(s / d)) / d - 1, (0.6, 0.7)
            )
            a = scaled / d
            loglik = n * (a * mpmath.log(a) - a - mpmath.loggamma(a) - a * d)
            return a, loglik, mpmath.polygamma(1, a) - 1 / a

        (shape, top, information), (_, profile, constrained) = fit(mean), fit(psi)
        r = mpmath.sign(mean - psi) * mpmath.sqrt(2 * (top - profile))
        q = (mean / psi - 1) * mpmath.sqrt(n * shape * information / constrained)
        return float(r), float(r + mpmath.log(q / r) / r)


@pytest.mark.parametrize(
    ("x", "method", "expected", "digits"),
    [
        (RATS, "im", (96.8465, 134.8695), 4),
        (RATS, "rstar", (97.1726, 134.2534), 4),
        (RATS, "r", (97.5556, 132.9931), 4),
        (WIDE, "r", (4652.9, 165954), (1, 0)),
        (WIDE, "rstar", (5124.0, 386795), (1, 0)),
    ],
)
def test_reference_intervals(x, method, expected, digits):
    error = np.abs(np.subtract(ends(x, method), expected))
    assert (error < 0.5 * 10.0 ** -np.array(digits)).all()


def test_the_ingredients_of_the_im_for_the_rats():
    _, dispersion, size = statistics(RATS)
    found = [*adjusted_shape(dispersion, size), stretch(size)]
    assert_allclose(found, [8.375239, 19.39644, 8.089203, 1.008860], rtol=5e-7)


@pytest.mark.parametrize("x", [RATS, WIDE, [1, 2], [0.001, 0.3, 2]])
def test_the_im_is_the_recipe_written_with_scipy(x):
    n, mean = len(x), np.mean(x)
    v = np.log(mean) - np.log(x).mean()
    kappa = optimize.brentq(
        lambda a: special.digamma(n * a) - special.digamma(a) - np.log(n) - v, 1e-3, 1e3, xtol=1e-15
    )
    shape = stats.chi2.median(2 * n * kappa * v) / (2 * v)
    t = stats.t.ppf(0.8, n - 1)
    z = np.array([t, -t * np.sqrt((2 * n - 2) / stats.chi2.median(2 * n - 2))])
    expected = mean * shape / stats.gamma.ppf(stats.norm.cdf(z), shape)
    assert_allclose(ends(x, "im", 0.6), expected, rtol=1e-9)


@pytest.mark.parametrize("x", [RATS, WIDE, [1, 2], [1e-9, 1], 1e6 + np.array([-0.01, 0, 0.013])])
def test_roots_match_high_precision_from_the_centre_to_the_largest_floats(x):
    result = gamma_mean(x, method="r")
    steps = float(result.significance.spread) * np.array([-9, -2, -0.03, 0.03, 1, 4])
    psi = np.append(result.estimate * np.exp(steps), [1e-300, 1e-30, 1e40, 1e300])
    found = [gamma_mean(x, method=method).zscore(psi) for method in ("r", "rstar")]
    assert_allclose(np.transpose(found), [exact_roots(x, at) for at in psi], rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("method", SMOOTH)
@pytest.mark.parametrize("x", [RATS, [1, 2], np.random.default_rng(1).gamma(3, 1, 100_000)])
def test_smooth_and_falling_through_the_estimate(x, method):
    result = gamma_mean(x, method=method)
    offsets = np.array([-0.03, -0.019, -1e-3, -1e-6, 0, 1e-6, 1e-3, 0.021, 0.03])
    z = result.zscore(result.estimate * (1 + offsets * result.significance.spread))
    slopes = np.diff(z) / np.diff(offsets)
    assert (slopes < 0).all()
    assert_allclose(slopes, slopes.mean(), rtol=0.03)


def test_rstar_has_its_limit_at_the_estimate():
    z = gamma_mean(RATS, method="rstar").zscore(RATS.mean() + np.array([-1e-9, 0, 1e-9]))
    assert_allclose(z, 1 / (3 * np.sqrt(20 * stats.gamma.fit(RATS, floc=0)[0])), rtol=1e-5)
    assert z[0] > z[1] > z[2]


def test_rstar_refuses_absurd_spread_and_names_the_data_set():
    with pytest.raises(imlib.DataError, match=r"isn't monotone.*method='im'.*index 1"):
        gamma_mean([[1, 2], [1e-60, 1]], method="rstar", axis=-1)
    for method in ("im", "profile_im"):
        result = gamma_mean([1e-60, 1], method=method)
        low, high = result.interval()
        assert result.plausibility(low) == pytest.approx(0.05) and high == math.inf
        assert any("shape is so small" in note for note in result.notes)


@pytest.mark.parametrize("size", [2, 3, 10])
def test_rstar_is_monotone_whenever_it_answers_and_refuses_no_sooner(size):
    def sample(decades):
        return [10.0**-decades] * (size - 1) + [1]

    def refused(decades):
        try:
            gamma_mean(sample(decades), method="rstar")
        except imlib.DataError:
            return True
        return False

    first = next(decades for decades in range(40, 300) if refused(decades))
    last = gamma_mean(sample(first - 1), method="rstar")
    psi = last.estimate * np.exp(np.sinh(np.linspace(-7, 7, 4001)))
    assert (np.diff(last.zscore(psi)) < 0).all()
    turning = [exact_roots(sample(first + 1), np.exp(u) / size)[1] for u in (-0.25, -0.1, 0.1)]
    assert np.diff(turning).max() > 0


def test_tiny_spread_gives_the_normal_mean():
    x = 1e6 + 0.01 * np.array([-1, 0.3, 1, 0.4, -0.2])
    n, centre, error = x.size, x.mean(), stats.sem(x)
    t = stats.t.ppf(0.975, n - 1)
    by_r = np.sqrt((n - 1) * np.expm1(stats.chi2.ppf(0.95, 1) / n))
    widened = t * np.sqrt((n - 1) / stats.chi2.median(n - 1))
    for method, expected, tolerance in [
        ("profile_im", [-t, t], 1e-5),
        ("r", [-by_r, by_r], 1e-5),
        ("im", [-widened, widened * stretch(np.array(n))], 1e-5),
        ("rstar", [-t, t], 0.03),
        ("bootstrap", [-t, t], 0.06),
    ]:
        assert_allclose((np.array(ends(x, method)) - centre) / error, expected, rtol=tolerance)


@pytest.mark.parametrize("method", SMOOTH)
@pytest.mark.parametrize("x", [[1, 2], [1, 1.001], [1, 50], [1, 2, 5], [1e-4, 1, 30]])
@pytest.mark.parametrize("level", [0.95, 0.999, 1 - 1e-7])
def test_small_samples_end_at_a_true_root_or_past_the_floats(x, method, level):
    result = gamma_mean(x, method=method)
    for end in result.interval(level):
        if 0 < end < math.inf:
            assert result.plausibility(end) == pytest.approx(1 - level, rel=1e-6)
        else:
            assert result.plausibility(np.clip(end, 1e-307, 1e308)) > 1 - level


@pytest.mark.parametrize("method", METHODS)
def test_impossible_data(method):
    for x, message in [
        ([0.1, 0.1, 0.1], "constant"),
        ([1, 0, 2], r"positive.*x\[1\] is 0"),
        ([1, -1], "positive"),
        ([3], "at least 2"),
        ([1e-320, 3e-320], "units"),
    ]:
        with pytest.raises(ValueError, match=message):
            gamma_mean(x, method=method)


@pytest.mark.parametrize("method", SMOOTH)
def test_a_ragged_batch_equals_its_single_calls(method):
    x = np.random.default_rng(2).gamma(0.7, 2, (12, 40))
    x[np.arange(40) >= np.array([2, 40, 3, 7, 2, 11, 39, 5, 3, 25, 4, 16])[:, None]] = np.nan
    singles = [ends(row[row > 0], method) for row in x]
    assert_allclose(np.transpose(ends(x, method, axis=-1, nan_policy="omit")), singles, rtol=1e-8)


def test_a_million_observations_leave_nothing_between_the_methods():
    x = np.random.default_rng(3).gamma(0.2, 1, 10**6)
    psi = x.mean() * (1 + np.array([-30, -2, 0, 0.5, 30]) / np.sqrt(0.2e6))
    z = {method: gamma_mean(x, method=method).zscore(psi) for method in SMOOTH}
    assert_allclose(z["profile_im"], z["rstar"], atol=1e-6)
    assert_allclose(z["im"], z["rstar"], rtol=1e-3)


@pytest.mark.parametrize(("x", "psi"), [([1, 2], 9.0), ([0.01, 0.4, 3], 0.6), (RATS, 125.0)])
def test_the_bootstrap_matches_resampling_whole_samples(x, psi):
    def minus_loglik(log_shape):
        return -stats.gamma.logpdf(x, np.exp(log_shape), scale=psi / np.exp(log_shape)).sum()

    shape, count = np.exp(optimize.minimize_scalar(minus_loglik).x), 100_000
    samples = np.random.default_rng(4).gamma(shape, psi / shape, (count, len(x)))
    simulated = gamma_mean(samples, method="r", axis=-1).zscore(psi)
    share = np.mean(simulated <= gamma_mean(x, method="r").zscore(psi))
    found = gamma_mean(x, method="bootstrap", n_resamples=count, rng=5).significance_function(psi)
    assert abs(found - share) < 4 * np.sqrt(2 * share * (1 - share) / count)


@pytest.mark.parametrize("x", [RATS, [1, 2], [1e-60, 1]])
def test_the_bootstrap_falls_with_the_mean(x):
    result = gamma_mean(x, method="bootstrap", n_resamples=1999, rng=6)
    steps = np.sinh(np.linspace(-4, 4, 40)) * result.significance.spread
    assert (np.diff(result.significance_function(result.estimate * np.exp(steps))) <= 0).all()


@pytest.mark.parametrize("size", [2, 3, 6])
def test_coverage_across_the_shape(size):
    levels, count = np.array([0.8, 0.95, 0.999]), 20_000
    study = imlib.coverage(
        lambda rng, count, shape: rng.gamma(shape, 1 / shape, (count, size)),
        {m: lambda x, m=m: gamma_mean(x, method=m, axis=-1) for m in ("im", "profile_im")},
        truth=1,
        grid=[0.07, 0.6, 9, 1e5],
        levels=levels,
        n_resamples=count,
        rng=size,
    )
    tolerance = 4.5 * np.sqrt(levels * (1 - levels) / count)
    assert not np.any(study.failures)
    for side in ("two_sided", "upper", "lower"):
        assert (getattr(study["im"], side) > levels - tolerance).all()
        assert (np.abs(getattr(study["profile_im"], side) - levels) < tolerance).all()


@given(
    st.lists(st.floats(-15, 15), min_size=2, max_size=8).filter(lambda logs: np.ptp(logs) > 1e-6),
    st.sampled_from(SMOOTH),
)
def test_scores_are_finite_and_fall_across_all_floats(logs, method):
    result = gamma_mean(np.exp(logs), method=method)
    z = result.zscore(result.estimate * np.exp(np.sinh(np.linspace(-7.2, 7.2, 101))))
    assert np.isfinite(z).all() and (np.diff(z) < 0).all()
