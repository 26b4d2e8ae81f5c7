"""Tests of several parameters at once, against the F test and against r*."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import imlib
from tests.models.helpers import fit

RNG = np.random.default_rng(3)
X = np.column_stack([np.ones(14), RNG.normal(size=(14, 5))])
Y = X[:, 3] / 2 + RNG.normal(size=14)
NULL = {"b[3]": 0, "b[4]": 0, "b[5]": 0}
NORMAL = fit(Y, lambda b, s: stats.norm(X @ b, s), "s", b=np.zeros(6), s=1)
OLS = sm.OLS(Y, X).fit()
F = OLS.f_test(np.eye(6)[3:])


def test_each_method_beside_the_f_test():
    assert NORMAL.test(NULL).method == "rstar" and NORMAL.test(NULL).df == 3
    assert NORMAL.test(NULL).pvalue == pytest.approx(F.pvalue, rel=0.15)
    assert NORMAL.test(NULL, "r").statistic == pytest.approx(14 * np.log1p(3 * F.fvalue / 8))
    assert NORMAL.test(NULL, "wald").statistic == pytest.approx(3 * F.fvalue * 14 / 8, rel=1e-4)
    for method in "bootstrap", "profile_im":
        found = NORMAL.test(NULL, method, n_resamples=499).pvalue
        assert found == pytest.approx(F.pvalue, abs=4 * np.sqrt(F.pvalue / 500))


def test_one_restriction_is_rstar():
    found = imlib.fit(sm.GLM(np.exp(Y), X[:, :4], sm.families.Gamma(sm.families.links.Log())))
    expected = found.infer("x3").zscore(-0.2) ** 2
    assert found.test({"x3": -0.2}).statistic == pytest.approx(expected, rel=1e-3)


def test_every_parameter_at_once():
    found = fit([3, 9], lambda m: stats.poisson(m), "m", m=np.ones(2)).test({"m": [5, 4]}, "r")
    drop = stats.poisson.logpmf([3, 9], [3, 9]) - stats.poisson.logpmf([3, 9], [5, 4])
    assert found.statistic == pytest.approx(2 * drop.sum())


def test_a_level_with_no_events():
    counts = np.array([0, 3, 5])
    found = imlib.fit(sm.Poisson(counts, np.c_[np.ones(3), np.eye(3)[:, 1:]]))
    result = found.test(["x1", "x2"], n_resamples=999)
    assert result.method == "profile_im"
    assert result.statistic == pytest.approx(
        stats.power_divergence(counts, lambda_=0).statistic, abs=1e-4
    )
    assert result.pvalue > found.test(["x1", "x2"], "r").pvalue
    with pytest.raises(imlib.DataError, match="regular maximum"):
        found.test(["x1", "x2"], "rstar")


@pytest.mark.parametrize(
    ("null", "message"),
    [
        ({}, "null must be a dict"),
        ("c", "each name in null must be one of"),
        ({"s": -1}, "within its bounds"),
        ({"b": [0, 0]}, r"shape \(6,\)"),
    ],
)
def test_bad_input(null, message):
    with pytest.raises(ValueError, match=message):
        NORMAL.test(null)
