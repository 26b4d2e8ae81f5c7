"""`poisson_signal` against published roots, a direct matrix calculation and exact sums."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats
from scipy.special import xlogy

import imlib
from imlib import poisson_signal
from imlib.studies.channels import TEN_CHANNELS

ROOTS = ("r", "rstar", "rstar_bayes")
MODIFIED = ROOTS[1:]
ONE = (1, 8, 14), {"t": 27, "u": 80}
TEN = (
    (
        (1, 1, 2, 2, 1, 1, 2, 3, 2, 1),
        (7, 5, 4, 7, 9, 3, 10, 6, 9, 13),
        (5, 12, 2, 9, 6, 5, 10, 12, 7, 13),
    ),
    {"t": TEN_CHANNELS.t, "u": TEN_CHANNELS.u},
)
ZEROS = ((0, 3, 2), (4, 0, 9), (11, 14, 17)), {"t": (15, 17, 19), "u": (50, 55, 60)}
WELL_KNOWN = 1e9


def infer(case, method="rstar", **options):
    return poisson_signal(*case[0], **case[1], method=method, **options)


def efficient(on, off, t, method="rstar", **options):
    """One channel of efficiency 1, for a batch of counts."""
    counts = np.array(np.broadcast_arrays(on, off, WELL_KNOWN))[:, None]
    return poisson_signal(*counts, t=t, u=WELL_KNOWN, method=method, **options)


@pytest.mark.parametrize(
    ("case", "psi", "expected", "tolerance"),
    [
        (ONE, 0, (0.983521, 1.139711, 1.247572), 1e-6),
        (ONE, 10, (-0.778276, -0.636934, -0.666892), 1e-6),
        (ONE, -1, (1.423345, 1.538262, 1.786983), 1e-6),
        (TEN, 0, (4.983421, 4.805767, 5.331709), 1e-6),
        (TEN, 20, (-1.829834, -1.782421, -1.806920), 1e-6),
        # These references put 1e-12 for each zero, which our rule does not.
        (ZEROS, 2, (1.817153, 1.860171, 1.933255), 0.05),
        (ZEROS, 15, (-2.037906, -1.991616, -1.994181), 0.005),
    ],
)
def test_reference_roots(case, psi, expected, tolerance):
    found = [infer(case, method).zscore(psi) for method in ROOTS]
    assert found[0] == pytest.approx(expected[0], abs=1e-6)
    assert_allclose(found, expected, rtol=0, atol=tolerance)


def test_reference_intervals():
    found = [[*infer(ONE, method, nonnegative=False).interval(0.98)] for method in ROOTS]
    assert_allclose(found, [(-2.644, 33.835), (-2.603, 36.518), (-1.820, 35.094)], atol=5e-4)
    assert infer(ONE).interval(0.98).low == 0


def channel_drop(psi, on, off, calibration, t, u):
    """A channel's profile from its dual: a concave search over one Lagrange multiplier."""
    slopes, counts = np.array([1, -1 / t, -psi / u]), np.array([on, off, calibration])
    low, high = (-1 / slopes[slopes > 0]).max(), (-1 / slopes[slopes < 0]).min()

    def minus_dual(multiplier):
        return -xlogy(counts, np.maximum(1 + multiplier * slopes, 1e-300)).sum()

    best = optimize.minimize_scalar(minus_dual, bounds=(low, high), options={"xatol": 1e-12})
    return -min(best.fun, minus_dual(low), minus_dual(high))


def profile_drop(psi, counts, t, u):
    return sum(channel_drop(psi, *channel) for channel in zip(*counts, t, u, strict=True))


@pytest.mark.parametrize("seed", range(4))
def test_rstar_is_the_general_formula_with_full_matrices(seed):
    rng = np.random.default_rng(seed)
    y, t, u = rng.uniform(5, 60, (3, 3)), rng.uniform(3, 9, 3), rng.uniform(20, 60, 3)
    y[0] = y[1] / t + 12 * y[2] / u + rng.normal(size=3)
    result, counts = poisson_signal(*y, t=t, u=u), y.ravel()

    def means(theta):
        psi, beta, gamma = theta[0], theta[1:4], theta[4:]
        return np.concatenate([gamma * psi + beta, beta * t, gamma * u])

    def jacobian(function, theta):
        steps = 1e-30j * np.eye(7)
        return np.transpose([function(theta + step).imag * 1e30 for step in steps])

    def zscore(theta):
        psi, gamma = theta[0], theta[4:]
        a, b, c = (counts / means(theta) - 1).reshape(3, 3)
        return np.concatenate([[gamma @ a], a + t * b, psi * a + u * c])

    start = np.concatenate([y[1] / t, y[2] / u])
    hat = optimize.fsolve(zscore, np.append(12, start), xtol=1e-12)
    assert result.estimate == pytest.approx(hat[0], rel=1e-9)

    def phi(theta):
        return np.log(means(theta)) @ jacobian(means, hat)

    for psi in (6, 20):
        fitted = optimize.fsolve(
            lambda x, psi=psi: zscore(np.append(psi, x))[1:], start, xtol=1e-12
        )
        tilde, det = np.append(psi, fitted), np.linalg.det
        drop = counts @ np.log(means(hat) / means(tilde)) - (means(hat) - means(tilde)).sum()
        r = np.copysign(np.sqrt(2 * drop), hat[0] - psi)
        moved = np.column_stack([phi(hat) - phi(tilde), jacobian(phi, tilde)[:, 1:]])
        ratio = det(-jacobian(zscore, hat)) / det(-jacobian(zscore, tilde)[1:, 1:])
        q = det(moved) / det(jacobian(phi, hat)) * np.sqrt(ratio)
        assert result.zscore(psi) == pytest.approx(r + np.log(q / r) / r, abs=1e-7)


@pytest.mark.parametrize(
    ("counts", "t", "u"),
    [
        (((8, 1), (0, 1), (3, 7)), (0.56, 0.63), (2.4, 2.8)),
        (((0, 0, 1), (6, 30, 4), (9, 10, 1)), (20, 20, 20), (30, 30, 30)),
        (((2, 0, 0), (0, 40, 3), (1, 4, 30)), (2, 5, 9), (3, 9, 30)),
        (((300, 2), (1, 1), (1, 2)), (10, 10), (1, 2)),
        (((0, 4), (0, 9), (20, 3)), (1, 3), (5, 9)),
    ],
)
def test_r_comes_from_the_highest_mode(counts, t, u):
    result = poisson_signal(*counts, t=t, u=u, method="r", nonnegative=False)
    sizes = np.geomspace(0.01, 1000, 40)
    drops = [profile_drop(psi, counts, t, u) for psi in (*sizes, *-sizes)]
    least = profile_drop(result.estimate, counts, t, u)
    assert least <= min(drops) + 1e-7
    assert result.zscore(1000) == pytest.approx(-np.sqrt(2 * (drops[39] - least)), abs=1e-4)


def test_a_region_spans_both_modes():
    counts, t, u = ((8, 1), (0, 1), (3, 7)), (0.561, 0.628), (2.371, 2.766)
    result = poisson_signal(*counts, t=t, u=u, method="r", nonnegative=False)
    grid = np.linspace(0.2, 6, 59)
    drops = np.array([profile_drop(psi, counts, t, u) for psi in grid])
    assert (np.diff(drops) < -1e-3).any()
    lowest_beyond = np.minimum.accumulate(drops[::-1])[::-1]
    root = -np.sqrt(2 * (lowest_beyond - profile_drop(result.estimate, counts, t, u)))
    assert_allclose(stats.norm.ppf(result.significance_function(grid)), root, atol=0.01)


@pytest.mark.parametrize("method", [*ROOTS, "auto", "pooled"])
@pytest.mark.parametrize("width", [1, 2, 5])
def test_w_falls_in_sparse_data(method, width):
    rng, size = np.random.default_rng(width), 60
    t, u, beta, psi = 10 ** rng.uniform([-1, 0, -1.5, -1], [1.5, 3, 1, 1.5], (size, 4)).T
    gamma = rng.uniform(0.3, 2, (width, size))
    counts = [rng.poisson(mean, gamma.shape) for mean in (gamma * psi + beta, beta * t, gamma * u)]
    assert all((y == 0).any() for y in counts)
    result = poisson_signal(*counts, t=t[None], u=u[None], method=method)
    sizes = np.geomspace(1e-7, 1e4, 200)
    grid, each = np.concatenate([-sizes[::-1], [0], sizes]), np.arange(size)

    def tail(which, psi):
        return stats.norm.cdf(result.significance.zscores(psi)[which])

    for which in (0, 1):
        steps = np.diff(tail(which, grid[:, None]), axis=0)
        assert steps.max() < 1e-9
        if width > 1 and method in MODIFIED:  # These jump where q changes sign.
            continue
        steps[:200] = 0  # With no signal counts, W steps down to their exact chance at 0.
        # A jump would survive any magnification of the steepest step.
        psi, steepest = np.tile(grid[:, None], size), steps.argmin(axis=0)
        for _ in range(8):
            psi = np.linspace(psi[steepest, each], psi[steepest + 1, each], 11)
            steps = np.diff(tail(which, psi), axis=0)
            steepest = steps.argmin(axis=0)
        assert steps.min() > -1e-3


@pytest.mark.parametrize("method", ROOTS)
@pytest.mark.parametrize("case", [ONE, TEN, ZEROS])
def test_smooth_through_the_estimate(case, method):
    result = infer(case, method)
    for step in (1e-9, 1e-5, 0.01):
        zscores = result.significance.zscores(result.estimate + step * np.arange(-30, 31))[0]
        assert_allclose(np.diff(zscores), np.diff(zscores).mean(), rtol=0.1)
        assert zscores[0] > zscores[-1]


@pytest.mark.parametrize("t", [0.01, 0.3, 1, 10])
def test_the_default_upper_limit_in_one_channel_covers_at_least_90_percent(t):
    on, off = np.arange(70)[:, None], np.arange(int(20 * t) + 25)
    limits = efficient(on, off, t, "auto").interval(0.95, "less").high
    # Coverage is least just beyond a limit.
    psi = np.append(np.unique(limits[:9, :8]) + 1e-9, np.linspace(0.1, 20, 40))[:, None]
    for beta in (0, 0.02, 0.1, 0.4, 1, 3, 10):
        chances = stats.poisson.pmf(on.T, psi + beta), stats.poisson.pmf(off, beta * t)
        assert np.einsum("pi,j,pij->p", *chances, limits >= psi[..., None]).min() >= 0.90


@pytest.mark.parametrize("method", ["auto", "pooled", *MODIFIED, "bootstrap"])
def test_zero_counts(method):
    none = efficient(0, 0, 1, method, rng=1)
    assert none.interval(0.95, "less").high == pytest.approx(-np.log(0.05), abs=0.01)
    assert none.pvalue(0, "greater") == pytest.approx(1) and none.zscore(0) == 0
    deficit = efficient(0, 100, 10, method, rng=1, n_resamples=999)
    assert deficit.interval().high == 0 and "'cls'" in " ".join(deficit.notes)


@pytest.mark.parametrize("method", ["auto", "rstar"])
def test_no_background_counts_give_no_more_evidence_than_the_mid_p(method):
    assert 1.8 < efficient(5, 0, 1, method).zscore(0) <= stats.norm.isf(2.0**-6)


def test_splitting_a_channel_with_no_background_counts_adds_no_evidence():
    split = poisson_signal([1] * 5, [0] * 5, [1e6] * 5, t=1, u=5e6)
    assert 1 < split.zscore(0) <= stats.norm.isf(2.0**-6)


def test_with_no_signal_counts_w_is_the_conditional_chance_of_none():
    result = poisson_signal([0, 0], [2, 5], [4, 1], t=[3, 9], u=[6, 2])
    psi = np.array([0, 1, 30.0])
    expected = (3 / 4) ** 2 * (9 / 10) ** 5 * (6 / (6 + psi)) ** 4 * 2 / (2 + psi)
    assert_allclose(result.significance_function(psi)[:2], expected[:2], rtol=1e-9)
    assert result.significance_function(30) >= expected[2] * (1 - 1e-9)


@pytest.mark.parametrize("method", [*ROOTS, "auto", "bootstrap"])
@pytest.mark.parametrize("on", [0, 9, (0, 9)])
def test_no_efficiency_counts_leave_no_upper_limit(method, on):
    off, calibration = np.full(np.shape(on), 6), np.zeros(np.shape(on))
    result = poisson_signal(on, off, calibration, t=3, u=5, method=method, n_resamples=199, rng=1)
    assert result.interval(0.9, "less").high == np.inf
    assert "no upper limit" in result.notes[0]


def test_one_efficiency_count_rules_out_an_efficiency_of_zero():
    # With no background, the on count given the total is binomial, with odds ψ/u.
    limit = poisson_signal(6, 0, 1, t=1e6, u=2).interval(0.95, "less").high
    chance = limit / (limit + 2)
    assert stats.binom.cdf(6, 7, chance) == pytest.approx(0.05, abs=0.002)


@pytest.mark.parametrize("scale", [1e6, 1e9, 1e13])
@pytest.mark.parametrize("method", ROOTS)
def test_huge_counts_give_the_normal_interval(scale, method):
    beta, gamma, t, u = (
        getattr(TEN_CHANNELS, name) for name in ("background", "efficiency", *"tu")
    )
    means = np.array([2 * gamma + beta, beta * t, gamma * u]) * scale
    counts = means + np.sqrt(means) * np.random.default_rng(0).normal(size=means.shape)
    result = poisson_signal(*counts, t=t, u=u, method=method)
    error = (scale * np.sum(gamma**2 / (2 * gamma + beta + beta / t + 4 * gamma / u))) ** -0.5
    z = np.linspace(-5, 5, 1001)
    assert_allclose(result.zscore(result.estimate - z * error), z, atol=10 / np.sqrt(scale))


@given(st.floats(-8, 8), st.permutations(range(3)), st.sampled_from([*ROOTS, "pooled"]))
def test_units_and_order_of_channels(log_unit, order, method):
    counts, unit = np.array(ZEROS[0])[:, order], 10**log_unit
    t, u = (np.array(ZEROS[1][name])[order] for name in "tu")
    moved = poisson_signal(*counts, t=t, u=u * unit, method=method).interval()
    assert_allclose([*moved], np.multiply([*infer(ZEROS, method).interval()], unit), rtol=1e-7)


@pytest.mark.parametrize("method", [*ROOTS, "pooled"])
def test_missing_and_empty_channels_drop_out(method):
    (on, off, calibration), settings = ZEROS
    for extra, exposure in (((np.nan, 3, 4), 2), ((np.nan, 3, 4), np.nan), ((0, 0, 0), 2)):
        counts = (*on, extra[0]), (*off, extra[1]), (*calibration, extra[2])
        more = {name: (*value, exposure) for name, value in settings.items()}
        found = poisson_signal(*counts, **more, method=method, nan_policy="omit").interval()
        assert_allclose([*found], [*infer(ZEROS, method).interval()], rtol=1e-9)


def test_exposures_follow_the_axis():
    counts = np.array(TEN_CHANNELS.simulate(np.random.default_rng(1), 10, 2))
    t, u = np.outer(np.arange(1, 11), TEN_CHANNELS.t), TEN_CHANNELS.u
    rows = poisson_signal(*counts, t=t, u=u, axis=-1).zscore(2)
    assert_allclose(poisson_signal(*counts.swapaxes(1, 2), t=t.T, u=u).zscore(2), rows)
    assert poisson_signal(*counts[:, 3], t=t[3], u=u).zscore(2) == pytest.approx(rows[3])


def test_the_bootstrap_matches_an_exact_sum():
    psi, t = 9.0, 2.0
    on, off = np.arange(60)[:, None], np.arange(50)
    roots = imlib.on_off(on, off, t=t, method="r").zscore(psi)
    beta = optimize.brentq(lambda b: 7 / (psi + b) + 6 / b - 1 - t, 0.1, 10)
    chances = stats.poisson.pmf(on, psi + beta) * stats.poisson.pmf(off, beta * t)
    exact = chances[roots < roots[7, 6]].sum() + chances[7, 6] / 2  # the efficiency breaks ties
    found = efficient(7, 6, t, "bootstrap", n_resamples=50_000, rng=1).significance_function(psi)
    assert abs(found - exact) < 4 * np.sqrt(exact / 50_000)


def test_the_bootstrap_is_near_rstar_in_ten_channels():
    found = infer(TEN, "bootstrap", rng=1).pvalue([6, 18])
    assert_allclose(found, infer(TEN).pvalue([6, 18]), atol=0.025)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"t": 0}, "t must be positive"),
        ({"t": [1, np.nan], "nan_policy": "omit"}, r"t\[1\] is missing"),
        ({"u": 1e20}, "u must be from 1e-15 to 1e15"),
        ({"t": [1, 2, 3]}, "t must be one number, one for each of the 2 channels"),
        ({"off": [1, 2, 3]}, "equally long"),
        ({"on": [1, -1]}, r"on\[1\] is -1"),
        ({"off": [1.5, 2], "method": "bootstrap"}, "off must be a whole number"),
        ({"nonnegative": "no"}, "nonnegative must be True or False"),
        (dict.fromkeys(["on", "off", "calibration"], np.ones(10**5 + 1)), "limit is 100,000"),
    ],
)
def test_bad_input(change, message):
    arguments = {"on": [1, 2], "off": [3, 4], "calibration": [5, 6], "t": 2, "u": 3}
    with pytest.raises(ValueError, match=message):
        poisson_signal(**arguments | change)
