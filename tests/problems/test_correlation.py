import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import imlib

METHODS = ["im", "fisher_z"]
X, Y = np.array([1.0, 2, 4, 5, 7, 11]), np.array([2.0, 1, 5, 3, 9, 8])


def with_correlation(r, n):
    """Pairs whose sample correlation is r."""
    angle = 2 * np.pi * np.arange(n) / n
    return np.cos(angle), r * np.cos(angle) + np.sqrt((1 - r) * (1 + r)) * np.sin(angle)


@pytest.mark.parametrize(
    ("n", "r", "expected"),
    [
        (4, 0.5, (-0.74113597, 0.94902267)),
        (5, 0.9, (0.08833565, 0.98634463)),
        (10, 0.6, (-0.04823366, 0.87588659)),
        (25, 0.999, (0.99760300, 0.99954264)),
        (100, 0.6, (0.45562223, 0.71059151)),
        (200, 0.3, (0.16780747, 0.42034837)),
    ],
)
def test_reference_intervals(n, r, expected):
    result = imlib.correlation(*with_correlation(r, n))
    assert tuple(result.interval()) == pytest.approx(expected, abs=6e-9)
    assert result.estimate == pytest.approx(r) and result.notes == ()


def test_smallest_sample():
    region = imlib.correlation([1, 2, 3], [1, 2, 4]).interval()
    assert tuple(region) == pytest.approx((-0.48277, 0.99907), abs=6e-6)


@pytest.mark.parametrize(("n", "r"), [(3, -0.4), (8, 0.7), (60, 0.99), (500, -0.96)])
@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
def test_pvalue_at_zero_is_pearsons(n, r, alternative):
    x, y = with_correlation(r, n)
    expected = stats.pearsonr(x, y, alternative=alternative).pvalue
    assert imlib.correlation(x, y).pvalue(0, alternative) == pytest.approx(expected, 1e-8, 0)


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
def test_fisher_z_is_scipys_interval(alternative):
    result = imlib.correlation(X, Y, method="fisher_z")
    expected = stats.pearsonr(X, Y, alternative=alternative).confidence_interval(0.9)
    assert tuple(result.interval(0.9, alternative)) == pytest.approx(tuple(expected))
    assert result.plausibility(list(result.interval())) == pytest.approx(0.05)


def test_a_huge_sample_approaches_fisher_z_and_keeps_a_finite_score():
    data = with_correlation(0.6, 10**6)
    exact, fisher = (imlib.correlation(*data, method=method) for method in METHODS)
    assert tuple(exact.interval()) == pytest.approx(tuple(fisher.interval()), abs=3e-7)
    assert exact.pvalue(0) == 0 and 600 < exact.zscore(0) < 700


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize("shift", [0, 1e6])
def test_perfect_correlation(method, sign, shift):
    result = imlib.correlation(X, shift + sign * 0.3 * X, method=method)
    assert tuple(result.interval()) == (sign, sign) and result.estimate == sign
    assert result.plausibility([sign, 0.999 * sign, 0, -sign]).tolist() == [1, 0, 0, 0]
    assert len(result.notes) == 1 and "straight line" in result.notes[0]


def test_nearly_perfect_correlation_keeps_its_pvalue():
    x, y = with_correlation(0, 5)
    expected = 2 * stats.t.sf(np.sqrt(3) * 1e7, 3)
    assert imlib.correlation(x, x + 1e-7 * y).pvalue(0) == pytest.approx(expected, 1e-6, 0)


@pytest.mark.parametrize("method", METHODS)
def test_ends_and_beyond_are_implausible(method):
    result = imlib.correlation(X, Y, method=method)
    assert not result.plausibility([-np.inf, -2, -1, 1, 2]).any()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("scale", "shift"), [(1e-8, 0), (1e200, 0), (1e-200, 0), (1, 1e9)])
def test_units_do_not_matter(method, scale, shift):
    moved = imlib.correlation(X * scale + shift, Y * scale, method=method).interval()
    assert tuple(moved) == pytest.approx(tuple(imlib.correlation(X, Y, method=method).interval()))


def test_missing_pairs_drop_together_in_each_data_set():
    x, y = np.array([X, X, X]), np.array([Y, Y, Y])
    x[0, 1] = y[0, 4] = y[2, 0] = np.nan
    batch = imlib.correlation(x, y, axis=1, nan_policy="omit").interval()
    for index, keep in enumerate(~np.isnan(x + y)):
        single = imlib.correlation(X[keep], Y[keep]).interval()
        assert (batch.low[index], batch.high[index]) == pytest.approx(tuple(single))
    column = pd.Series([1, None, 4, 5, 7, 11], dtype="Int64")
    found = imlib.correlation(column, y[0], nan_policy="omit").interval()
    assert found.low == pytest.approx(batch.low[0])


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        ([1, 2], [1, 3], {}, "at least 3"),
        ([1, 2, 3], [1, 2, 4], {"method": "fisher_z"}, "at least 4"),
        (X, Y[:5], {}, "equally long"),
        (X, [0.1] * 6, {}, "y is constant"),
        ([X, X * 0], Y, {"axis": -1}, "x is constant.*index 1"),
        ([1, 2, np.nan, 4], Y[:4], {}, "nan_policy"),
        ([1, 2, np.inf, 4], Y[:4], {}, "finite"),
        (X, Y, {"method": "spearman"}, "method must be"),
    ],
)
def test_bad_input(x, y, options, message):
    with pytest.raises(ValueError, match=message):
        imlib.correlation(x, y, **options)


@given(st.floats(-0.999, 0.999), st.integers(3, 3000), st.floats(0.01, 1 - 1e-6))
def test_limits_have_the_stated_plausibility_and_mirror(r, n, level):
    x, y = with_correlation(r, n)
    result = imlib.correlation(x, y)
    low, high = result.interval(level)
    assert result.plausibility([low, high]) == pytest.approx(1 - level, rel=1e-4)
    assert tuple(imlib.correlation(-y, x).interval(level)) == pytest.approx((-high, -low), abs=1e-9)


@pytest.mark.parametrize("n", [3, 12])
def test_coverage_is_exact_across_the_nuisance_parameters(n):
    grid = [(-0.99, (0, 0), (1, 1)), (0.2, (1e3, -5), (0.01, 40)), (0.8, (-2, 1e6), (7, 1e-3))]

    def simulate(rng, size, point):
        psi, means, deviations = point
        x, noise = rng.standard_normal((2, size, n))
        y = psi * x + np.sqrt(1 - psi**2) * noise
        return means[0] + deviations[0] * x, means[1] + deviations[1] * y

    study = imlib.coverage(
        simulate,
        lambda data: imlib.correlation(*data, axis=-1),
        truth=lambda point: point[0],
        grid=grid,
        levels=[0.5, 0.95],
        n_resamples=40_000,
        rng=n,
    )
    levels = np.array(study.levels)
    for shares in (study.two_sided, study.upper, study.lower):
        assert (abs(shares - levels) < 4 * np.sqrt(levels * (1 - levels) / 40_000)).all()
