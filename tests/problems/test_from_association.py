"""`from_association` against closed forms, on awkward pivots, and in coverage studies."""

import math
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.stats.contingency import odds_ratio

import imlib
from imlib import from_association

X = np.array([4.1, 5.3, 4.8, 5.9, 5.2])
MEAN, ERROR = X.mean(), stats.sem(X)
T4 = stats.t(4)
T_INTERVAL = T4.interval(0.95) * np.array(ERROR) + MEAN
POSITIVE = (0, None)


def ends(result, *args):
    return np.array(tuple(result.interval(*args)))


@pytest.mark.parametrize(
    "pivot",
    [
        lambda psi: (MEAN - psi) / ERROR,
        lambda psi: (psi - MEAN) / ERROR,
        lambda psi: math.fsum(v - psi for v in X) / 5 / ERROR,
        lambda psi: np.mean(X - psi) / ERROR,
        lambda psi: (pd.Series(X) - psi).mean() / ERROR,
        lambda psi: (MEAN - psi) / ERROR if psi > 0 else (MEAN + abs(psi)) / ERROR,
        lambda psi: stats.ttest_1samp(X, psi).statistic,
    ],
)
def test_any_way_of_writing_the_t_pivot(pivot):
    result = from_association(pivot, T4, start=4)
    assert_allclose(ends(result), T_INTERVAL, rtol=1e-11)
    assert result.estimate == pytest.approx(MEAN, rel=1e-11)
    assert result.guarantee == "none"
    psi = np.linspace(4, 6, X.size)
    for side in "less", "greater", "two-sided":
        expected = [stats.ttest_1samp(X, p, alternative=side).pvalue for p in psi]
        assert_allclose(result.pvalue(psi, side), expected, rtol=1e-10)


@pytest.mark.parametrize("n", range(1, 6))
def test_a_pivot_that_would_pair_values_of_psi_with_observations(n):
    x = X[:n]
    result = from_association(lambda psi: np.sum(x - psi) / n**0.5 + 0 * psi, stats.norm(), start=1)
    assert_allclose(ends(result), ends(imlib.normal_mean(x, sigma=1)), rtol=1e-11)


@pytest.mark.parametrize("unit", [1e-200, 1e-8, 1, 1e8, 1e200])
@pytest.mark.parametrize("start", [1, 1e-3, 5e3, 1e-20])
def test_units_and_poor_starts(unit, start):
    for guess in start, start * unit:
        mean = from_association(lambda psi: (MEAN * unit - psi) / (ERROR * unit), T4, start=-guess)
        assert_allclose(ends(mean), T_INTERVAL * unit, rtol=1e-10)
        scale = from_association(lambda s: unit / s, stats.chi2(4), start=guess, bounds=POSITIVE)
        assert_allclose(ends(scale), unit / stats.chi2.ppf([0.975, 0.025], 4), rtol=1e-10)


@pytest.mark.parametrize("bounds", [None, POSITIVE, (-1e12, 1e12), (None, 1e15)])
@pytest.mark.parametrize(("shift", "unit"), [(1e9, 1), (0, 1e-8)])
def test_distant_bounds_cost_no_digits(bounds, shift, unit):
    result = from_association(
        lambda psi: (MEAN - (psi - shift) / unit) / ERROR, T4, start=1, bounds=bounds
    )
    assert_allclose((ends(result) - shift) / unit, T_INTERVAL, atol=1e-6 if shift else 1e-9)


def test_newer_distribution_objects():
    expected = 3 + np.array([-2, 2]) * stats.norm.ppf(0.975)
    fixed = from_association(lambda psi: (3 - psi) / 2, stats.Normal(), start=0)
    moving = from_association(lambda psi: 3, lambda psi: stats.Normal(mu=psi, sigma=2), start=0)
    assert_allclose([ends(fixed), ends(moving)], [expected] * 2, rtol=1e-11)
    assert moving.pvalue(-57, "greater") == pytest.approx(stats.norm.sf(30), rel=1e-9, abs=0)


BINOMIALS = [lambda p: stats.binom(20, p)]
if hasattr(stats, "Binomial"):
    BINOMIALS.append(lambda p: stats.Binomial(n=20, p=p))


@pytest.mark.parametrize("binomial", BINOMIALS)
@pytest.mark.parametrize("k", [0, 1, 7, 20])
def test_counts_give_clopper_and_pearson(binomial, k):
    result = from_association(lambda p: k, binomial, start=k / 20, bounds=(0, 1))
    assert_allclose(ends(result), stats.binomtest(k, 20).proportion_ci(), atol=1e-10)
    for side in "less", "greater":
        expected = stats.binomtest(k, 20, 0.3, alternative=side).pvalue
        assert result.pvalue(0.3, side) == pytest.approx(expected, rel=1e-10, abs=0)
    assert result.plausibility(result.estimate) == 1


def test_a_count_whose_distribution_falls_with_psi():
    result = from_association(lambda p: 6, lambda p: stats.geom(p), start=0.9, bounds=(0, 1))
    assert_allclose(ends(result), [1 - 0.975 ** (1 / 6), 1 - 0.025 ** (1 / 5)], rtol=1e-10)


@pytest.mark.parametrize("start", [-1000, 100, 130])
def test_the_sign_test_gives_order_statistics(start):
    x = np.sort(imlib.datasets.rats())
    result = from_association(lambda m: np.sum(x > m), stats.binom(20, 0.5), start=start)
    assert_allclose(ends(result), x[[5, 14]], rtol=1e-12)
    assert result.estimate == pytest.approx(np.median(x))


def test_noncentral_families():
    def length(square, n):
        return from_association(
            lambda psi: square, lambda psi: stats.ncx2(n, psi**2), start=1, bounds=POSITIVE
        )

    assert_allclose(ends(length(3, 2)), [0, 3.48608465], atol=1e-8)
    assert_allclose(ends(length(2550, 50)), [48.04016430, 51.97926428], atol=1e-8)
    conflict = length(2, 10)
    assert tuple(conflict.interval()) == (0, 0)
    assert "conflict" in conflict.notes[0]
    effect = from_association(lambda psi: 2.5, lambda psi: stats.nct(9, psi), start=0)
    assert_allclose(stats.nct.cdf(2.5, 9, ends(effect)), [0.975, 0.025], rtol=1e-9)
    assert effect.plausibility_of((-math.inf, 0)) == pytest.approx(2 * stats.t.sf(2.5, 9))


@pytest.mark.parametrize("x", [-50, -3, -1, 0, 1, 3])
def test_bounds_stretch_the_random_set(x):
    result = from_association(lambda psi: x - psi, stats.norm(), start=1, bounds=POSITIVE)
    expected = np.maximum(x + np.array([-1, 1]) * stats.norm.ppf(0.975), 0)
    assert_allclose(ends(result), expected, atol=1e-10)
    assert result.estimate == pytest.approx(max(x, 0), abs=1e-10)
    assert result.plausibility(-0.1) == 0
    assert result.plausibility(0) == pytest.approx(min(2 * stats.norm.sf(x), 1))


def test_a_formula_that_fails_at_its_bound():
    result = from_association(
        lambda psi: math.log(7) - math.log(psi), stats.norm(), start=0, bounds=POSITIVE
    )
    assert_allclose(ends(result), stats.lognorm(1, scale=7).interval(0.95), rtol=1e-10)
    assert result.plausibility(0) == 0
    assert result.belief_in((0, math.inf)) == 1


def test_limits_however_far_out():
    result = from_association(lambda s: 1 / s, stats.gamma(0.01), start=1, bounds=POSITIVE)
    assert_allclose(ends(result), 1 / stats.gamma.ppf([0.975, 0.025], 0.01), rtol=1e-8)
    assert result.interval(0.99999).high == math.inf
    cauchy = from_association(lambda psi: -psi, stats.cauchy(), start=1)
    assert cauchy.interval(1 - 2**-30).high == pytest.approx(2**31 / math.pi, rel=1e-6)


def test_a_bounded_pivot_gives_an_unbounded_region():
    result = from_association(
        lambda psi: (3 - psi) / np.sqrt(1 + psi**2), stats.norm(), start=1, bounds=POSITIVE
    )
    assert_allclose(ends(result), [0.65598, math.inf], rtol=1e-5)
    assert result.plausibility(1e250) == pytest.approx(2 * stats.norm.sf(1))
    assert "unbounded" in result.notes[0]


def test_far_tails():
    normal = from_association(lambda psi: -psi, stats.norm(), start=1)
    assert_allclose(normal.pvalue([-37, -10], "greater"), stats.norm.sf([37, 10]), rtol=1e-9)
    assert_allclose(normal.zscore([-40, 40, 1e3]), [40, -40, -1e3], rtol=1e-5)
    student = from_association(lambda psi: -psi, stats.t(1000), start=1)
    assert student.zscore(-100) == pytest.approx(imlib.special.t_zscore(100, 1000), rel=1e-5)
    count = from_association(lambda m: 400, lambda m: stats.poisson(m), start=1, bounds=POSITIVE)
    assert count.zscore(1) == pytest.approx(
        -imlib.special.gamma_zscore(-np.log(400), 400), rel=1e-5
    )


@pytest.mark.parametrize("start", [-10, 0, 0.6, 50])
@pytest.mark.parametrize(
    "pivot",
    [
        lambda psi: (3 - psi) / np.hypot(1, psi),
        lambda psi: (3 - 5 * psi) / np.hypot(1, psi),
        lambda psi: (500 - psi) / np.hypot(1, psi),
        lambda psi: 2 / np.hypot(1, psi),
        lambda psi: psi**2 - 4,
        lambda psi: psi**3 - 30 * psi,
        lambda psi: psi + 2 * np.sin(psi),
        lambda psi: 3 / (psi - 1) - 3,
        lambda psi: np.cos(psi),
    ],
)
def test_a_pivot_that_turns_is_refused(pivot, start):
    for guess in start, [start, start], np.full(101, start):
        with pytest.raises(ValueError, match="not monotone"):
            from_association(pivot, stats.norm(), start=guess)


def test_a_distribution_that_turns_is_refused():
    with pytest.raises(ValueError, match=r"not monotone.*bounds"):
        from_association(lambda psi: 9, lambda psi: stats.ncx2(2, psi**2), start=3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pivot": 3}, "pivot must be a function"),
        ({"pivot": lambda psi: X - psi}, r"pivot has shape \(5,\)"),
        ({"pivot": lambda psi: math.nan}, "pivot at start.*NaN"),
        ({"pivot": lambda psi: "3"}, "pivot at start.*text"),
        ({"pivot": lambda psi: 1.0}, "depends on psi"),
        ({"pivot": lambda psi: np.sqrt(psi) - 1}, "not defined.*bounds"),
        ({"auxiliary": stats.t}, "auxiliary must be"),
        ({"auxiliary": stats.Normal}, "auxiliary must be"),
        ({"auxiliary": "norm"}, "auxiliary must be"),
        ({"auxiliary": lambda psi: psi}, "auxiliary must be"),
        ({"auxiliary": stats.t(-1)}, "auxiliary is not defined"),
        ({"auxiliary": stats.t([3, 4])}, r"auxiliary has shape \(2,\)"),
        ({"pivot": lambda m: 2.5, "auxiliary": lambda m: stats.poisson(m)}, "whole number.*2.5"),
        ({"start": math.inf}, "start must be finite"),
        ({"bounds": (2, 3)}, "start must be within bounds"),
        ({"bounds": (3, 2)}, "low < high"),
        ({"bounds": 0}, "bounds must be a pair"),
        ({"guarantee": "proved"}, "guarantee must be one of"),
    ],
)
def test_bad_input(change, message):
    arguments = {"pivot": lambda psi: 2 - psi, "auxiliary": stats.norm(), "start": 1} | change
    with pytest.raises(ValueError, match=message):
        from_association(**arguments)


def test_a_bug_in_the_pivot_is_shown_as_it_is():
    with pytest.raises(AttributeError, match="men"):
        from_association(lambda psi: X.men() - psi, T4, start=1)


def test_a_batch_gets_one_psi_per_data_set():
    x = np.random.default_rng(1).normal(size=(2, 3, 6))
    flips, df = np.array([1, -1, 1]), np.array([[5], [5]])
    result = from_association(
        lambda psi: flips * (x - psi[..., None]).mean(-1) / stats.sem(x, -1),
        stats.t(df),
        start=np.ones((2, 3)),
    )
    direct = imlib.normal_mean(x, axis=-1)
    assert_allclose(ends(result), ends(direct), rtol=1e-9)
    psi = np.linspace(-1, 1, 4)[:, None, None]
    assert_allclose(result.pvalue(psi, "less"), direct.pvalue(psi, "less"), rtol=1e-10)


def test_a_bad_data_set_is_named():
    bend = np.array([0, 0, 1, 0])
    with pytest.raises(imlib.DataError, match=r"not monotone.*index 2"):
        from_association(lambda psi: psi - bend * psi**2, stats.norm(), start=np.zeros(4))


def test_coverage_is_exact_across_the_nuisance_parameter():
    def infer(x):
        squares = 2 * x.var(axis=1, ddof=1)
        return from_association(
            lambda v: squares / v, stats.chi2(2), start=squares, bounds=POSITIVE
        )

    study = imlib.coverage(
        lambda rng, size, mean: rng.normal(mean, 2, (size, 3)),
        infer, truth=4, grid=[0, 1e3], levels=0.9, n_resamples=5000, rng=1,
    )  # fmt: skip
    assert_allclose([study.two_sided, study.upper, study.lower], 0.9, atol=0.017)


def test_coverage_for_counts_is_conservative():
    counts = np.arange(60)
    result = from_association(
        lambda m: counts, lambda m: stats.poisson(m), start=counts, bounds=POSITIVE
    )
    assert_allclose(result.interval().high, stats.gamma.ppf(0.975, counts + 1), rtol=1e-10)
    means = np.linspace(0, 20, 101)[:, None]
    covered = (result.interval().contains(means) * stats.poisson.pmf(counts, means)).sum(axis=1)
    assert covered.min() >= 0.95


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e3), st.floats(-1e6, 1e6), st.floats(0.01, 0.999))
def test_any_location_scale_and_start(centre, scale, start, level):
    result = from_association(lambda psi: (psi - centre) / scale, stats.logistic(), start=start)
    expected = stats.logistic(centre, scale).interval(level)
    assert_allclose(ends(result, level), expected, rtol=1e-13, atol=1e-9 * scale)


def test_an_empty_start_is_refused():
    with pytest.raises(ValueError, match="start must hold a guess"):
        from_association(lambda psi: -psi, stats.norm(), start=[])


@pytest.mark.parametrize("k", [0, 3, 5])
@pytest.mark.parametrize(("odds", "bounds"), [(abs, POSITIVE), (np.exp, None)])
def test_a_family_that_aborts_at_vast_odds(k, odds, bounds):
    def family(psi):
        assert np.all(odds(psi) < 1e100)
        return stats.nchypergeom_fisher(30, 15, 5, odds(psi))

    result = from_association(lambda psi: k, family, start=1, bounds=bounds)
    expected = odds_ratio([[k, 5 - k], [15 - k, 10 + k]]).confidence_interval()
    assert_allclose(odds(ends(result)), expected, rtol=1e-6)
    assert result.plausibility(math.inf) == pytest.approx(float(k == 5), abs=1e-12)
    assert "95%" in repr(result)


def test_a_result_refuses_a_pivot_that_has_changed():
    x, df = X.copy(), np.array(4.0)
    for changing in x, df:
        result = from_association(lambda psi: x.mean() - psi, stats.t(df), start=0)
        result.interval()
        changing += 0.001
        for question in result.interval, lambda r=result: r.pvalue(5), lambda r=result: r.zscore(5):
            with pytest.raises(ValueError, match="has changed since"):
                question()


def test_the_warning_filters_are_left_alone():
    filters = warnings.filters

    def pivot(psi):
        seen.append(warnings.filters is filters)
        return 3 - psi

    seen = []
    from_association(pivot, T4, start=0).interval()
    assert all(seen)


@pytest.mark.parametrize(("level", "rank"), [(0.95, 25), (0.9, 50), (0.998, 1)])
def test_a_simulator_gives_the_order_statistics_of_its_draws(level, rank):
    draws = np.sort(np.random.default_rng(1).standard_t(4, 999))
    result = from_association(
        lambda psi: (MEAN - psi) / ERROR,
        simulate=lambda rng, size: rng.standard_t(4, size),
        start=0,
        n_resamples=999,
        rng=1,
    )
    assert_allclose(ends(result, level), MEAN - ERROR * draws[[-rank, rank - 1]], atol=1e-5)
    assert result.pvalue(-1e9, "greater") == pytest.approx(1 / 1000)
    with pytest.raises(ValueError, match="n_resamples of at least"):
        result.interval(0.999)


def test_simulated_ties_belong_to_both_tails():
    result = from_association(
        lambda m: np.sum(X > m), simulate=lambda rng, size: np.arange(size), start=5, n_resamples=9
    )
    assert [result.pvalue(5, "less"), result.pvalue(5, "greater")] == pytest.approx([0.5, 0.7])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either auxiliary or simulate"),
        ({"auxiliary": T4, "simulate": abs}, "either auxiliary or simulate"),
        ({"simulate": T4}, "simulate must be a function"),
        ({"simulate": lambda rng, size: rng.normal()}, "must return 9,999 numbers"),
        ({"simulate": lambda rng, size: np.full(size, np.nan)}, "simulate.*NaN"),
    ],
)
def test_a_bad_simulator(options, message):
    with pytest.raises(ValueError, match=message):
        from_association(lambda psi: -psi, start=0, **options)


def test_a_distant_start_for_a_formula_that_overflows():
    result = from_association(lambda psi: math.log(math.exp(psi / 1e9)) - 3, stats.norm(), start=1)
    assert_allclose(ends(result), np.array(stats.norm(3).interval(0.95)) * 1e9)
