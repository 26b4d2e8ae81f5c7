"""The random-effects meta-analysis, against published values, Student's t and simulation."""

import numpy as np
import pytest
from hypothesis import settings
from scipy import optimize, stats

import imlib
from imlib import datasets
from imlib.problems import meta_analysis as module
from tests.cases import cases, normal

# `--hypothesis-profile thorough` simulates more, and takes minutes.
THOROUGH = settings().max_examples > 100


def studies(rng, batch, apart=0):
    """Estimates and their errors. Set `apart`, and the variance between them is clearly not 0."""
    count = rng.choice([2, 3, 6])
    se = np.broadcast_to(rng.choice([0.3, 1.0, 1.5], count), (*batch, count)).copy()
    return normal(rng, batch, count) + apart * np.arange(count), se


CASES = [
    *cases(imlib.meta_analysis, studies, "profile_im r wald", simulated="profile_im"),
    *cases(imlib.meta_analysis, lambda rng, batch: studies(rng, batch, apart=30), "rstar"),
]


def deviances(y, v, psi):
    """Twice the fall of the profile log likelihood at ψ, from a fine grid of τ²."""
    tau2 = np.append(0, np.geomspace(v.min() / 100, 100 * (v.max() + np.ptp(y) ** 2), 400))[:, None]
    w, logs = 1 / (v + tau2), np.log(v + tau2).sum(axis=1)
    y = y - psi
    held = y**2 @ w.T + logs
    return held.min(axis=-1) - (held - (y @ w.T) ** 2 / w.sum(axis=1)).min(axis=-1)


@pytest.mark.parametrize(
    ("data", "expected", "digits"),
    [
        (datasets.albumin, (59.785, 62.366), 3),
        (datasets.eight_schools, (-0.30, 15.89), 2),
        (datasets.diuretics, (-0.98330, -0.04845), 5),
    ],
)
def test_reference_intervals_by_r(data, expected, digits):
    found = imlib.meta_analysis(*data(), method="r").interval()
    np.testing.assert_allclose([*found], expected, atol=10**-digits, rtol=0)


def test_skovgaards_rstar_is_that_of_metalik():
    result = imlib.meta_analysis(*datasets.diuretics(), method="rstar")
    assert result.zscore(0) == pytest.approx(-1.846, abs=5e-4)


def test_wald_is_the_weighted_mean_at_the_maximum():
    y, se = datasets.diuretics()
    fit = optimize.minimize(
        lambda x: -stats.norm.logpdf(y, x[0], np.hypot(se, x[1])).sum(), [0, 1], tol=1e-9
    )
    margin = stats.norm.isf(0.025) / np.sum(np.hypot(se, fit.x[1]) ** -2) ** 0.5
    found = imlib.meta_analysis(y, se, method="wald").interval()
    np.testing.assert_allclose([*found], fit.x[0] + np.array([-margin, margin]), atol=1e-6)


@pytest.mark.parametrize("count", [2, 3, 10])
def test_with_negligible_errors_it_is_the_t_interval(count):
    y = np.random.default_rng(count).normal(size=count)
    result, expected = imlib.meta_analysis(y, [1e-4] * count), imlib.normal_mean(y).interval()
    # Simulated candidates can only add to the exact limit, and add little.
    assert 1 <= np.ptp([*result.interval()]) / np.ptp([*expected]) < 1.01


def test_a_variance_estimated_as_zero_is_ordinary():
    result = imlib.meta_analysis(*datasets.albumin())
    np.testing.assert_allclose([*result.interval()], [59.12, 62.97], atol=0.02)
    assert result.guarantee == "searched"
    assert "estimated as 0" in result.notes[0] and "worst case is tau2" in result.notes[1]
    assert np.ptp([*imlib.meta_analysis([3, 3], [1, 2]).interval()]) > 2 * 1.96


def variances(count, spread):
    return {
        "equal": np.ones(count),
        "spread": np.geomspace(1e-2, 1e2, count),
        "one precise": np.append(1e-4, np.ones(count - 1)),
    }[spread]


@pytest.mark.parametrize("spread", ["equal", "spread", "one precise"])
@pytest.mark.parametrize("count", [2, 3, 5, 10])
def test_coverage_at_any_variance_between_studies(count, spread):
    v, size = variances(count, spread), 10_000 if THOROUGH else 500
    tau2 = np.array([0, 1e-3, 0.03, 0.3, 1, 3, 30, 1e4] if THOROUGH else [0, 0.1, 1, 1e4])
    normals = np.random.default_rng(count).normal(size=(tau2.size, size, count))
    result = imlib.meta_analysis(normals * np.sqrt(v + tau2[:, None, None]), np.sqrt(v), axis=-1)
    covered = np.mean(result.pvalue(0) > 0.05, axis=1)
    print(covered.round(4))  # shown by pytest -s
    # Three standard errors, of this simulation and at most the method's own.
    assert covered.min() > 0.95 - 3 * np.sqrt(0.95 * 0.05 * (1 / size + 1 / 9_999))


@pytest.mark.parametrize("spread", ["equal", "spread", "one precise"])
def test_the_interval_is_that_of_the_worst_case_of_plain_r(spread):
    v, rng = variances(4, spread), np.random.default_rng(1)
    y = rng.normal(size=4) * np.sqrt(v + 0.5)
    result = imlib.meta_analysis(y, np.sqrt(v))
    low = result.interval().low
    worst, observed = result.worst_case(low), deviances(y, v, low)
    normals = rng.normal(size=(5_000, 4))

    def tail(tau2):
        return np.mean(deviances(normals * np.sqrt(v + tau2), v, 0) >= observed) / 2

    error = np.sqrt(0.05 * 0.95 * (1 / 5_000 + 1 / 9_999)) / 2
    assert worst.tail == pytest.approx(0.025, abs=1e-4)
    assert tail(min(worst.nuisance["tau2"], 1e6)) == pytest.approx(0.025, abs=3 * error)
    assert max(map(tail, [0, 0.03, 1, 30])) < 0.025 + 3 * error


def test_with_two_studies_the_worst_case_is_far_above_both_variances():
    y, v = np.array([0.0, 1.0]), np.array([1e-4, 1.0])
    observed = deviances(y, v, imlib.meta_analysis(y, np.sqrt(v)).interval().low)
    normals = np.random.default_rng(2).normal(size=(10_000, 2))
    tails = [np.mean(deviances(normals * np.sqrt(v + t), v, 0) >= observed) for t in (50, 100, 200)]
    # Three standard errors of this simulation.
    assert max(tails) == pytest.approx(0.05, abs=0.0066)


def test_the_worst_case_need_not_be_the_limit():
    worst = imlib.meta_analysis([1, 2, 1.5, 3], [0.001, 1, 1, 2]).worst_case(0.25)
    assert worst.nuisance["tau2"] < 100
    assert worst.error == pytest.approx(np.sqrt(0.025 / 2e4), rel=0.1)


def test_a_region_spans_both_modes():
    y, v = np.array([0, 2, 2.2, 2.4]), np.array([1e-4, 1, 1, 1])
    psi = np.linspace(-5, 10, 1501)
    accepted = deviances(y, v, psi[:, None]) < stats.chi2.isf(0.2, 1)
    assert np.count_nonzero(np.diff(accepted)) == 4
    found = imlib.meta_analysis(y, np.sqrt(v), method="r").interval(0.8)
    np.testing.assert_allclose([*found], psi[accepted][[0, -1]], atol=0.01)


def test_the_answer_is_the_same_on_every_run_and_in_any_order_units_or_batch():
    y, se = datasets.diuretics()
    expected = np.array([*imlib.meta_analysis(y, se).interval()])
    module._worst_roots.cache_clear()
    assert [*imlib.meta_analysis(y, se).interval()] == expected.tolist()
    for unit in (1e-150, 3, 1e150):
        found = imlib.meta_analysis(unit * (y[::-1] + 1e6), unit * se[::-1]).interval()
        np.testing.assert_allclose(np.divide([*found], unit) - 1e6, expected, atol=1e-8)
    rows = np.array([[[np.nan, *y], [5, *y]], [[1, *se], [1, *se]]])
    batch = imlib.meta_analysis(*rows, axis=1, nan_policy="omit").interval()
    np.testing.assert_allclose([*batch.select(0)], expected)
    np.testing.assert_allclose([*batch.select(1)], [*imlib.meta_analysis(*rows[:, 1]).interval()])


def test_more_resamples_reach_higher_levels():
    with pytest.raises(ValueError, match="n_resamples"):
        imlib.meta_analysis(*datasets.albumin(), n_resamples=99).interval(0.999)
    assert imlib.meta_analysis(*datasets.albumin(), n_resamples=999).interval(0.998).low < 58


@pytest.mark.parametrize(
    ("data", "method", "message"),
    [
        (datasets.albumin(), "rstar", "τ² > 0: use method='profile_im'"),
        (([0, 2, 2.2, 2.4], [0.01, 1, 1, 1]), "rstar", "one mode"),
        (([1], [1]), "r", "at least 2"),
        (([1, 2], [1, 0]), "r", "se must be positive"),
        (([1, 2], [1, 1e7]), "r", "within a factor"),
        (([1, 1e40], [1, 1]), "r", "estimates must be within"),
        (([1, 2], [1, 1, 1]), "r", "equally long"),
        (np.ones((2, 1001)), "profile_im", "the limit is 1,000"),
    ],
)
def test_refusals(data, method, message):
    with pytest.raises(ValueError, match=message):
        imlib.meta_analysis(*data, method=method)
