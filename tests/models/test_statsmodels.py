"""statsmodels models against statsmodels' own fits, and against the same models written by hand."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import expit, ndtr

import imlib
from tests.models.helpers import ends, fit

FAMILIES, LINKS = sm.families, sm.families.links
RNG = np.random.default_rng(5)
X = np.column_stack([np.ones(24), RNG.uniform(-1, 1, (24, 2))])
MEAN, WHOLE, OFFSET = np.exp(X @ [1.5, 0.4, -0.3]), RNG.integers(1, 4, 24), RNG.normal(0, 0.1, 24)
COUNTS, SPREAD = RNG.poisson(MEAN), RNG.negative_binomial(2, 2 / (2 + MEAN))
TIMES, HITS = RNG.gamma(8, MEAN / 8), RNG.binomial(6, expit(X @ [0, 1, -0.5]))
ANY, PAIRS = 1 * (HITS > 2), np.c_[HITS, 6 - HITS]
FRAME = pd.DataFrame({"y": TIMES, "k": COUNTS, "x": X[:, 1], "g": list("abc") * 8})

with warnings.catch_warnings(action="ignore"):  # statsmodels warns of this link.
    SQUARE_ROOT = sm.GLM(COUNTS, X, FAMILIES.Poisson(LINKS.Sqrt()))


def negative_binomial(mean, shape):
    return stats.nbinom(shape, shape / (shape + mean))


def gamma(mean, shape):
    return stats.gamma(shape, scale=mean / shape)


# Each has the model, then the response, its distribution given η and any dispersion, and weights.
CASES = {
    "OLS": (sm.OLS(TIMES, X), TIMES, lambda eta, s: stats.norm(eta, s)),
    "WLS": (sm.WLS(TIMES, X, WHOLE), TIMES, lambda eta, s: stats.norm(eta, s / WHOLE**0.5)),
    "Logit": (
        sm.Logit(ANY, X, offset=OFFSET),
        ANY,
        lambda eta: stats.bernoulli(expit(eta + OFFSET)),
    ),
    "Probit": (sm.Probit(ANY, X), ANY, lambda eta: stats.bernoulli(ndtr(eta))),
    "Poisson": (
        sm.Poisson(COUNTS, X, offset=OFFSET, exposure=WHOLE),
        COUNTS,
        lambda eta: stats.poisson(WHOLE * np.exp(eta + OFFSET)),
    ),
    "nb2": (
        sm.NegativeBinomial(SPREAD, X),
        SPREAD,
        lambda eta, a: negative_binomial(np.exp(eta), 1 / a),
    ),
    "nb1": (
        sm.NegativeBinomial(SPREAD, X, loglike_method="nb1"),
        SPREAD,
        lambda eta, a: negative_binomial(np.exp(eta), np.exp(eta) / a),
    ),
    "two columns": (
        sm.GLM(PAIRS, X, FAMILIES.Binomial()),
        HITS,
        lambda eta: stats.binom(6, expit(eta)),
    ),
    "proportions, cloglog": (
        sm.GLM(HITS / 6, X, FAMILIES.Binomial(LINKS.CLogLog()), var_weights=np.full(24, 6)),
        HITS,
        lambda eta: stats.binom(6, 1 - np.exp(-np.exp(eta))),
    ),
    "Poisson, square root": (
        SQUARE_ROOT,
        COUNTS,
        lambda eta: stats.poisson(eta**2),
    ),
    "Poisson, repeated": (
        sm.GLM(COUNTS, X, FAMILIES.Poisson(), freq_weights=WHOLE),
        COUNTS,
        lambda eta: stats.poisson(np.exp(eta)),
        WHOLE,
    ),
    "known shape": (
        sm.GLM(SPREAD, X, FAMILIES.NegativeBinomial(alpha=0.5)),
        SPREAD,
        lambda eta: negative_binomial(np.exp(eta), 2),
    ),
    "gamma, log": (
        sm.GLM(TIMES, X, FAMILIES.Gamma(LINKS.Log()), var_weights=WHOLE),
        TIMES,
        lambda eta, k: gamma(np.exp(eta), WHOLE * k),
    ),
    "Gaussian, log": (
        sm.GLM(TIMES, X, FAMILIES.Gaussian(LINKS.Log()), freq_weights=WHOLE),
        TIMES,
        lambda eta, s: stats.norm(np.exp(eta), s),
        WHOLE,
    ),
    "inverse Gaussian": (
        sm.GLM(TIMES, X, FAMILIES.InverseGaussian()),
        TIMES,
        lambda eta, k: stats.invgauss(eta**-0.5 / k, scale=k),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_each_family(case):
    model, y, distribution, *weights = CASES[case]
    ours = imlib.fit(model)
    theirs = (
        model.fit()
        if isinstance(model, sm.GLM | sm.WLS)
        else model.fit(method="bfgs", gtol=1e-9, disp=0, maxiter=500)
    )
    beta = theirs.params[:3]
    assert [*ours.parameters.values()][:3] == pytest.approx(beta, abs=2e-5)
    # Written with no matrix product, the model by hand takes the general route.
    extra = {"e": 1} if distribution.__code__.co_argcount > 1 else {}
    by_hand = fit(
        y,
        lambda b, **e: distribution(b[0] + b[1] * X[:, 1] + b[2] * X[:, 2], *e.values()),
        "".join(extra),
        b=beta,
        weights=weights[0] if weights else None,
        **extra,
    )
    expected = ends(by_hand.infer("b[1]", "rstar"))
    assert ends(imlib.fit(theirs).infer("x1", "rstar")) == pytest.approx(expected, abs=2e-5)


def test_the_published_airway_intervals():
    frame = pd.DataFrame(imlib.datasets.airway())
    found = imlib.fit(smf.logit("sore ~ age + sex + lubricant + duration + type", frame))
    assert ends(found.infer("type", "r")) == pytest.approx([-3.682, 0.1542], abs=6e-4)
    (row,) = found.table().where(parameter="type").rows
    assert [row["low"], row["high"]] == pytest.approx([-3.130, 0.2558], abs=6e-4)
    odds = found.infer(lambda beta: np.exp(beta[5]), name="Odds ratio", bounds=(0, None))
    assert np.log(ends(odds)) == pytest.approx([row["low"], row["high"]], abs=1e-4)
    assert odds.interval(0.95, "less").low == 0 and repr(odds).startswith("Odds ratio, by r*")


def test_a_normal_linear_model_is_exact():
    theirs = smf.wls("y ~ g + x", FRAME, weights=WHOLE).fit()
    ours = imlib.fit(theirs)
    table = ours.table(0.9).to_frame().set_index("parameter")
    assert list(table.index) == list(theirs.params.index) and set(table.method) == {"exact"}
    expected = np.column_stack([theirs.bse, theirs.conf_int(0.1), theirs.pvalues])
    found = table[["standard_error", "low", "high", "pvalue"]].to_numpy(float)
    assert found == pytest.approx(expected, rel=1e-5)
    contrast = ours.infer(lambda beta: beta[1] - 2 * beta[3])
    assert ends(contrast) == pytest.approx(theirs.t_test([0, 1, 0, -2]).conf_int()[0], rel=1e-5)
    assert ends(ours.infer("scale")) == pytest.approx(
        theirs.ssr / stats.chi2.isf([0.025, 0.975], 20), rel=1e-5
    )
    assert ours.test("g").pvalue == pytest.approx(theirs.f_test(np.eye(4)[1:3]).pvalue, rel=1e-5)
    assert ours.infer(lambda beta: beta[0] ** 2).method == "rstar"


def test_dropped_rows_and_awkward_names():
    frame = FRAME.assign(beta=X[:, 2], alpha=OFFSET, k=SPREAD, x=FRAME.x.mask(FRAME.index == 3))
    ours = imlib.fit(smf.negativebinomial("k ~ x + beta + alpha", frame))
    clean = imlib.fit(sm.NegativeBinomial(np.delete(SPREAD, 3), np.delete(np.c_[X, OFFSET], 3, 0)))
    assert list(ours.parameters) == ["Intercept", "x", "beta", "alpha", "alpha_"]
    assert ends(ours.infer("beta")) == pytest.approx(ends(clean.infer("x2")))


@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_units(unit):
    plain, scaled = (imlib.fit(sm.Poisson(COUNTS, X * [1, u, 1])).table() for u in (1, unit))
    assert scaled["high"] * [1, unit, 1] == pytest.approx(plain["high"], rel=1e-5)


def test_a_band_is_its_points():
    found, grid = imlib.fit(CASES["two columns"][0]), np.linspace(-1, 1, 5)
    band = found.infer(lambda beta: expit(beta[0] + beta[1] * grid))
    points = [ends(found.infer(lambda beta, x=x: expit(beta[0] + beta[1] * x))) for x in grid]
    assert ends(band).T == pytest.approx(np.array(points), abs=1e-5)
    assert band.pvalue(ends(band)[0]) == pytest.approx(0.05, abs=1e-4)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (lambda: sm.OLS(TIMES, X).fit(cov_type="HC3"), "cov_type='HC3'"),
        (lambda: sm.OLS(TIMES, X).fit_regularized(alpha=1), "regularized"),
        (lambda: sm.GLM(COUNTS, X, FAMILIES.Poisson()).fit(scale="X2"), "scale="),
        (lambda: sm.GLM(COUNTS, X, FAMILIES.Poisson()).fit_constrained("x1 = 0"), "constraints"),
        (lambda: sm.GLM(TIMES, X, FAMILIES.Tweedie()), "family Tweedie"),
        (lambda: sm.GLM(TIMES, X, FAMILIES.Poisson()), "endog must be counts"),
        (lambda: sm.GLM(HITS / 6, X, FAMILIES.Binomial()), "var_weights"),
        (lambda: sm.GLM(TIMES, X, freq_weights=MEAN), "weights must be a whole number"),
        (lambda: sm.QuantReg(TIMES, X), "model QuantReg"),
        (lambda: sm.GEE(COUNTS, X, WHOLE), "model GEE"),
        (lambda: sm.OLS(TIMES, np.c_[X, X[:, 1]]), "redundant parameter, among x1, x3"),
        (lambda: sm.Poisson(COUNTS, np.c_[X, 2 * X[:, 1]]), "redundant parameter, among x1, x3"),
        (lambda: sm.OLS(np.where(ANY, np.nan, TIMES), X), "endog must be finite"),
    ],
)
def test_what_would_be_ignored_is_refused(source, message):
    with pytest.raises(ValueError, match=message):
        imlib.fit(source())
