"""A maximum on a bound or at infinity, and the worst case of r."""

import math
import pickle

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from scipy.special import expit

import imlib
from tests.models.helpers import Z, ends, fit, normal

DOSES = np.arange(4.0)


def meta_analysis(y, se):
    return fit(y, lambda m, t: stats.norm(m, np.sqrt(se**2 + t)), "t", m=0, t=1)


def two_binomials(counts, sizes):
    def model(a, b):
        return stats.binom(sizes[0], a), stats.binom(sizes[1], b)

    return fit(counts, model, a=0.5, b=0.5, bounds={"a": (0, 1), "b": (0, 1)})


def dose_response(dead):
    dead = np.array(dead)
    return imlib.fit(sm.GLM(np.c_[dead, 5 - dead], sm.add_constant(DOSES), sm.families.Binomial()))


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_variance_estimated_at_zero(unit):
    found = meta_analysis(*np.multiply(imlib.datasets.albumin(), unit))
    assert found.parameters["t"] == 0 and found.infer("t", "r").interval().low == 0
    assert ends(found.infer("m", "r")) / unit == pytest.approx([59.785, 62.366], abs=1e-3)


def test_the_default_is_the_worst_case_and_says_so():
    found = meta_analysis(*imlib.datasets.albumin())
    result = found.infer("m", n_resamples=799)
    assert (result.method, result.guarantee) == ("profile_im", "searched")
    assert "t tends to 0" in result.notes[0] and "worst case is t =" in result.notes[-1]
    # The Monte Carlo error of each end is about 0.15.
    assert ends(result) == pytest.approx([59.12, 62.97], abs=0.5)
    assert result.pvalue(ends(result)) == pytest.approx(0.05, abs=1e-4)
    assert result.worst_case(63).nuisance["t"] > 1 and result.worst_case(63).error > 0
    assert pickle.loads(pickle.dumps(result)).pvalue(59) == found.infer(
        "m", n_resamples=799
    ).pvalue(59)


@pytest.mark.parametrize(
    ("counts", "sizes", "by_r", "worst"),
    [
        ((5, 0), (15, 15), [0.12, 0.58], [0.08, 0.62]),
        ((0, 0), (9, 14), [-0.13, 0.19], [-0.23, 0.34]),
    ],
)
def test_a_zero_cell(counts, sizes, by_r, worst):
    found = two_binomials(counts, sizes)
    assert ends(found.infer(lambda a, b: a - b, "r")) == pytest.approx(by_r, abs=5e-3)
    assert ends(found.infer(lambda a, b: a - b, n_resamples=1999)) == pytest.approx(worst, abs=0.03)


def test_no_events_gives_the_exact_limit():
    found = fit(0, lambda p: stats.binom(20, p), p=0.5, bounds={"p": (0, 1)})
    assert ends(found.infer("p", "r")) == pytest.approx([0, -math.expm1(-(1.959964**2) / 40)])
    assert ends(found.infer("p")) == pytest.approx([0, 0.168433], abs=0.015)


def test_a_pivot_gives_the_t_interval():
    result = normal(Z[:5]).infer("m", "profile_im", n_resamples=999)
    tails = imlib.normal_mean(Z[:5]).significance_function(ends(result, 0.9))
    assert tails == pytest.approx([0.95, 0.05], abs=4 * math.sqrt(0.05 / 1000))


def test_separated_data():
    found = dose_response([0, 0, 5, 5])
    assert found.parameters == {"const": -math.inf, "x1": math.inf}
    low, high = found.infer("x1", "r").interval()
    fall = -stats.binom.logpmf([0, 0, 5, 5], 5, expit(low * (DOSES - 1.5))).sum()
    assert high == math.inf and 2 * fall == pytest.approx(1.959964**2, abs=1e-4)
    row = found.table(method="r").rows[1]
    assert row["estimate"] == math.inf and row["standard_error"] is None


@pytest.mark.parametrize(
    "dead", [[0, 3, 5, 5], [0, 0, 0, 2], [0, 2, 2, 3], [3, 3, 3, 3], [0, 0, 0, 0]]
)
def test_the_profile_of_an_ed50(dead):
    result = dose_response(dead).infer(lambda beta: -beta[0] / beta[1], "r")
    top = dose_response(dead).loglik

    def fall(slope, psi):
        return top - stats.binom.logpmf(dead, 5, expit(slope * (DOSES - psi))).sum()

    psi = np.array([-40, -0.6, 0.7, 1.4, 2.6, 3.3, 40])
    best = [
        optimize.minimize_scalar(
            fall, args=(x,), bounds=(-9 / max(abs(x) / 4, 1), 9 / max(abs(x) / 4, 1))
        ).fun
        for x in psi
    ]
    # The bound on the slope matters only where the fall is slight.
    inside = np.array(best) < 1.959964**2 / 2
    assert list(result.interval().contains(psi)) == list(result.pvalue(psi) > 0.05) == list(inside)


def test_a_limit_where_the_profile_of_an_ed50_jumps():
    # Below 1 the fit is perfect. Above it, the second dose's 4 deaths in 5 get a chance of ½.
    found, ed50 = dose_response([0, 4, 5, 5]), lambda beta: -beta[0] / beta[1]
    assert found.infer(ed50, "r").interval(0.5).high == pytest.approx(1, abs=1e-5)
    assert 0.05 < found.infer(ed50, n_resamples=199).pvalue(1) <= 1


def test_a_level_with_no_events_leaves_the_others_as_they_were():
    rng = np.random.default_rng(0)
    x = np.c_[np.ones(30), rng.normal(size=30), np.arange(30) < 4]
    y = rng.poisson(2, 30) * (1 - x[:, 2])
    result = imlib.fit(sm.Poisson(y, x)).infer("beta", n_resamples=199)
    assert list(result.methods) == ["rstar", "rstar", "profile_im"] and result.method == "auto"
    rest = imlib.fit(sm.Poisson(y[4:], x[4:, :2])).infer("beta")
    assert ends(result)[:, :2] == pytest.approx(ends(rest), abs=1e-4)
    assert result.estimate[2] == ends(result)[0, 2] == -math.inf


def test_a_model_too_large_to_search():
    x = np.c_[np.ones(60_000), np.arange(60_000) < 10]
    found = imlib.fit(sm.Poisson(1 - x[:, 1], x))
    result = found.infer("x1")
    # No events in ten rows of rate exp(ψ) has the chance exp(−10 exp(ψ)).
    assert result.method == "likelihood_bound" and "too large" in result.notes[1]
    assert result.interval().high == pytest.approx(math.log(-math.log(0.025) / 10), abs=1e-3)
    with pytest.raises(ValueError, match="too large to search"):
        found.infer("x1", "profile_im", n_resamples=10**5)


def test_counts_with_no_overdispersion():
    y = [4, 1, 0, 3, 5, 3, 3, 2, 2, 1, 4, 2, 1, 3, 0]
    found = fit(y, lambda m, k: stats.nbinom(k, k / (k + m)), "m k", m=1, k=1)
    assert found.parameters == pytest.approx({"m": np.mean(y), "k": math.inf}, rel=1e-5)
    assert found.loglik == pytest.approx(stats.poisson.logpmf(y, np.mean(y)).sum(), abs=1e-4)
    assert found.infer("m", "r").profile_loglik(2.6) == pytest.approx(
        stats.poisson.logpmf(y, 2.6).sum(), abs=1e-4
    )


def test_a_mode_made_of_rounding_error_is_passed_over():
    # At k = e³⁸ SciPy's beta-binomial log density is wrong by thousands.
    y = np.array([3, 3, 1, 2, 2, 4])
    found = imlib.fit(
        y,
        lambda p, k: stats.betabinom(8, p * k, (1 - p) * k),
        start={"p": 0.5, "k": 2},
        bounds={"p": (0, 1), "k": (0, None)},
    )
    drop = (stats.binom.logpmf(y, 8, y.mean() / 8) - stats.binom.logpmf(y, 8, 0.3)).sum()
    expected = 2 * stats.norm.sf(math.sqrt(2 * drop))
    assert found.infer("p", "r").pvalue(0.3) == pytest.approx(expected, abs=1e-4)
