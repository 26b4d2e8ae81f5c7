"""Ratios of means, against t tests, high-precision roots and simulation."""

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import imlib
from imlib import ratio_of_estimates, ratio_of_means
from imlib.special import t_quantile

INF = np.inf
X, Y = np.array([4.1, 5.3, 4.8, 5.9, 5.2]), np.array([2.0, 2.9, 2.3, 3.1, 2.4])
Q = float(-t_quantile((1 - 0.95) / 2, INF))


def finite_ends(result, level=0.95):
    ends = np.ravel(result.interval(level).pieces)
    return ends[np.isfinite(ends)]


@pytest.mark.parametrize(
    ("data", "se", "pieces"),
    [
        ((1, 1), (1, 1), [(-INF, INF)]),
        ((3, 1), (1, 1), [(-INF, -2.76757), (0.65598, INF)]),
        ((3, 5), (1, 1), [(0.20023, 1.21764)]),
        ((4.5, 5.4), (1.45, 2.9), [(-INF, -15.691), (0.24654, INF)]),
        ((3, 2), (1, 0), [((3 - Q) / 2, (3 + Q) / 2)]),
        ((3, 5), (0, 1), [(3 / (5 + Q), 3 / (5 - Q))]),
        ((3, 0), (1, 1), [(-INF, -np.sqrt(9 / Q**2 - 1)), (np.sqrt(9 / Q**2 - 1), INF)]),
        ((0, 0), (1, 1), [(-INF, INF)]),
        ((3, Q), (1, 1), [((9 - Q**2) / (6 * Q), INF)]),
        ((3, -Q), (1, 1), [(-INF, (Q**2 - 9) / (6 * Q))]),
        ((0, Q), (1, 1), [(-INF, INF)]),
    ],
)
def test_every_shape_of_region(data, se, pieces):
    result = ratio_of_estimates(*data, se=se)
    assert_allclose(result.interval().pieces, pieces, rtol=3e-5)
    assert bool(result.notes) == np.isinf(pieces).any()


@pytest.mark.parametrize("b", [1e-200, 1, Q - 1e-12, Q + 1e-12, 7, 1e9])
@pytest.mark.parametrize(("a", "rho"), [(3, 0), (-40, 0.7), (1e9, -1), (5, 1 - 1e-12)])
def test_ends_against_mpmath(a, b, rho):
    found = finite_ends(ratio_of_estimates(a, b, correlation=rho))
    with mpmath.workdps(80):
        a, b, rho, q = map(mpmath.mpf, (a, b, rho, Q))
        square, linear = b**2 - q**2, a * b - rho * q**2
        root = mpmath.sqrt(linear**2 - square * (a**2 - q**2))
        expected = sorted(float((linear + sign * root) / square) for sign in (-1, 1))
    assert_allclose(found, expected, rtol=1e-13)


@pytest.mark.parametrize("psi", [-50, -1, 0, 1.9, 2.5, 1e6])
def test_plausibility_is_the_pvalue_of_a_t_test(psi):
    paired = stats.ttest_1samp(X - psi * Y, 0).pvalue
    assert_allclose(ratio_of_means(X, Y, paired=True).plausibility(psi), paired, rtol=1e-10)
    y = Y[:3]
    t = (X.mean() - psi * y.mean()) / np.hypot(stats.sem(X), psi * stats.sem(y))
    assert_allclose(ratio_of_means(X, y).plausibility(psi), 2 * stats.t.sf(abs(t), 2))
    pooled = (4 * X.var(ddof=1) + 2 * y.var(ddof=1)) / 6
    t = (X.mean() - psi * y.mean()) / np.sqrt(pooled * (1 / 5 + psi**2 / 3))
    found = ratio_of_means(X, y, equal_var=True).plausibility(psi)
    assert_allclose(found, 2 * stats.t.sf(abs(t), 6))


@given(st.floats(-6, 6), st.floats(-6, 6), st.floats(-0.9, 0.9), st.floats(-5, 5))
def test_suprema_against_a_grid(a, b, rho, psi):
    result = ratio_of_estimates(a, b, correlation=rho)
    for high, found in [
        (psi + 3, result.plausibility_of((psi, psi + 3))),
        (INF, result.pvalue(psi, "less")),
    ]:
        grid = np.tan(np.linspace(np.arctan(psi), np.arctan(high), 4001))
        assert found == pytest.approx(result.plausibility(grid).max(), abs=0.01)
    mirrored = ratio_of_estimates(-a, b, correlation=-rho)
    assert mirrored.pvalue(-psi, "greater") == pytest.approx(result.pvalue(psi, "less"))


@pytest.mark.parametrize("data", [(3, 1), (3, 5), (3, 0)])
def test_belief_in_a_region_is_its_level(data):
    result = ratio_of_estimates(*data)
    assert result.belief_in(result.interval(0.9)) == pytest.approx(0.9)


@pytest.mark.parametrize(("top", "bottom"), [(1e-290, 1e-290), (1e290, 1e290), (1e140, 1e-140)])
def test_each_mean_has_its_own_units(top, bottom):
    for infer in (
        lambda s, t: ratio_of_estimates(3 * s, t, se=(s, t), correlation=0.3),
        lambda s, t: ratio_of_means(X * s, Y * t),
        lambda s, t: ratio_of_means(X * s, Y * t, paired=True),
    ):
        usual, scaled, unit = infer(1, 1), infer(top, bottom), top / bottom
        assert_allclose(finite_ends(scaled), finite_ends(usual) * unit, rtol=1e-12)
        assert_allclose(scaled.plausibility(2 * unit), usual.plausibility(2))


def test_far_tails():
    assert_allclose(ratio_of_estimates(37, 5).pvalue(0), 2 * stats.norm.sf(37), rtol=1e-10)
    assert ratio_of_estimates(1e4, 5).zscore(0) == pytest.approx(1e4)
    assert ratio_of_estimates(3, 5, df=1e-3).interval().pieces == ((-INF, INF),)


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("wobble", [0, 1e-13])
def test_a_constant_denominator_leaves_a_t_interval(paired, wobble):
    found = ratio_of_means(X, 2 + wobble * Y, paired=paired).interval()
    assert_allclose([*found], [*imlib.normal_mean(X / 2).interval()], rtol=1e-11)


@pytest.mark.parametrize("factor", [0, 2, -0.1, 1 / 3])
def test_proportional_pairs_leave_one_point(factor):
    result = ratio_of_means(factor * Y, Y, paired=True)
    assert_allclose([*result.interval()], factor, rtol=1e-14)
    assert result.estimate in result.interval()
    assert result.plausibility(result.estimate) == 1
    assert "exact multiple" in result.notes[0]


def test_nearly_proportional_pairs_keep_their_width():
    x = 2 * Y + 1e-9 * X
    found = np.array([*ratio_of_means(x, Y, paired=True).interval()])
    assert_allclose((found - 2) * 1e9, [*ratio_of_means(X, Y, paired=True).interval()], rtol=1e-5)


def test_each_data_set_has_its_own_degrees_of_freedom():
    x = np.array([X, [*X[:3], np.nan, np.nan]])
    batch = ratio_of_means(x, Y, paired=True, axis=-1, nan_policy="omit").interval()
    assert_allclose([*batch.select(1)], [*ratio_of_means(X[:3], Y[:3], paired=True).interval()])
    assert ratio_of_estimates(3, 5, df=[4, INF]).interval().high[1] == pytest.approx(1.21764, 1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ratio_of_estimates(1, 2, se=1), "se must be a pair"),
        (lambda: ratio_of_estimates(1, 2, se=(1, -1)), r"se\[1\] must be .* -1"),
        (lambda: ratio_of_estimates(1, 2, se=(0, 0)), "both are 0"),
        (lambda: ratio_of_estimates(1, 0, se=(1, 0)), "no ratio"),
        (lambda: ratio_of_estimates(1, 2, correlation=1.5), "correlation must be .* 1.5"),
        (lambda: ratio_of_estimates(1, 2, df=0), "df must be positive"),
        (lambda: ratio_of_estimates([1, 2], [1, 2, 3]), "shapes must match"),
        (lambda: ratio_of_estimates(1e200, 1e-200, se=(1, 1e-201)), "1e300"),
        (lambda: ratio_of_means([X, X * 0], [Y, Y * 0 + 1], axis=1), "constant.*index 1"),
        (lambda: ratio_of_means(X, 0 * Y), "all zeros"),
        (lambda: ratio_of_means(X, [1]), "at least 2"),
        (lambda: ratio_of_means(X, Y[:3], paired=True), "equally long"),
        (lambda: ratio_of_means(X, Y, paired=True, equal_var=True), "equal_var must be False"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("options", "sizes", "spread"),
    [
        (None, (1, 1), 1),
        ({"paired": True}, (2, 2), 3),
        ({"paired": True}, (6, 6), 0.2),
        ({"equal_var": True}, (2, 5), 1),
        *(({}, sizes, spread) for sizes in [(2, 9), (6, 3)] for spread in (0.01, 1, 100)),
    ],
)
def test_coverage_across_the_denominator(options, sizes, spread):
    def simulate(rng, size, mean):
        first, second = (rng.normal(size=(size, n)) for n in sizes)
        if options and "paired" in options:
            first = first + 2 * second
        return -1.5 * mean + spread * first, mean + second

    def infer(data):
        if options is None:
            return ratio_of_estimates(*(part[:, 0] for part in data))
        return ratio_of_means(*data, axis=-1, **options)

    study = imlib.coverage(simulate, infer, truth=-1.5, grid=[0.01, 1, 30], levels=0.9, rng=1)
    allowed = 4 * np.sqrt(0.9 * 0.1 / study.n_resamples)
    assert np.all(np.array([study.two_sided, study.upper, study.lower]) > 0.9 - allowed)
    if options != {}:
        assert np.all(study.two_sided < 0.9 + allowed)


@pytest.mark.parametrize("factor", [0.5, 0.1, 3, -1 / 7])
def test_proportional_pairs_give_the_whole_line_or_one_point(factor):
    """Away from the factor, T is y's own t statistic: 3.46 and 12.1 here, against 4.30."""
    weak, strong = np.array([2, 4, 6]), np.array([12, 14, 16])
    region = imlib.ratio_of_means(factor * weak, weak, paired=True).interval()
    assert region.pieces == ((-np.inf, np.inf),)
    low, high = imlib.ratio_of_means(factor * strong, strong, paired=True).interval()
    assert low == high == pytest.approx(factor)
