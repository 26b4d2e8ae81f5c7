"""Measure the error rates of `fit` by simulation: ``python -m benchmarks.calibration [words]``.

Each line gives the shares of data sets in which the truth is rejected at 5%: two-sided, by the
upper limit and by the lower limit. The settings whose names hold any of the words are run.
"""

import sys
from collections import Counter
from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit

import imlib

POSITIVE = (0, None)
RESAMPLES = 199  # (k + 1)/(B + 1) is valid for any B, and this keeps the study to minutes.


def fit(data, model, positive="", bounds=None, **start):
    options = {key: start.pop(key) for key in ["right_censored"] if key in start}
    bounds = dict.fromkeys(positive.split(), POSITIVE) | (bounds or {})
    return imlib.fit(data, model, start=start, bounds=bounds, **options)


def covariates(size, count):
    return np.column_stack([np.ones(size), np.random.default_rng(0).normal(size=(size, count - 1))])


# Each model takes a generator and its setting, and gives a fit, the interest and the true value.


def censored_quantile(rng, stop):
    times = 10 * rng.weibull(1.5, 20)
    model = lambda k, s: stats.weibull_min(k, scale=s)  # noqa: E731
    found = fit(times.clip(max=stop), model, "k s", k=1, s=5, right_censored=times > stop)
    return found, lambda k, s: s * 0.2 ** (1 / k), 10 * 0.2 ** (1 / 1.5)


def autoregression(rng, rho):
    lags = np.abs(np.subtract.outer(np.arange(30), np.arange(30)))

    def model(mean, sd, rho):
        return stats.multivariate_normal(np.full(30, mean), sd**2 * rho**lags)

    y = np.linalg.cholesky(rho**lags) @ rng.normal(size=30)
    return fit(y, model, "sd", {"rho": (-1, 1)}, mean=0, sd=1, rho=0.2), "rho", rho


def gamma_glm(rng, size, count=4):
    x, family = covariates(size, count), sm.families.Gamma(sm.families.links.Log())
    y = rng.gamma(2, np.exp(x[:, :3] @ [1, 0.5, -0.5]) / 2)
    return imlib.fit(sm.GLM(y, x, family)), "x1", 0.5


def normal_regression(rng, size, count=6):
    x = covariates(size, count)
    y = x[:, 1] + rng.normal(size=size)
    return fit(y, lambda b, s: stats.norm(x @ b, s), "s", b=np.zeros(count), s=1), "b[1]", 1


def meta_analysis(rng, setting):
    count, between = setting
    within = np.resize([0.02, 0.09, 0.05, 0.2, 0.01], count)
    y = rng.normal(0, np.sqrt(within + between))
    return fit(y, lambda m, t: stats.norm(m, np.sqrt(within + t)), "t", m=0, t=0.1), "m", 0


def negative_binomial(rng, setting):
    mean, size = setting
    y = rng.negative_binomial(size, size / (size + mean), 15)
    return fit(y, lambda m, k: stats.nbinom(k, k / (k + m)), "m k", m=1, k=1), "m", mean


def dose_response(rng, setting):
    interest, centre, slope = setting
    dose = np.arange(4.0)
    dead = rng.binomial(5, expit(slope * (dose - centre)))
    found = imlib.fit(sm.GLM(np.c_[dead, 5 - dead], sm.add_constant(dose), sm.families.Binomial()))
    if interest == "slope":
        return found, "x1", slope
    return found, lambda beta: -beta[0] / beta[1], centre


def logistic(rng, setting):
    x, beta = covariates(20, 3), np.array(setting)
    return imlib.fit(sm.Logit(rng.binomial(1, expit(x @ beta)), x)), "x1", beta[1]


def gumbel_scale(rng, size):
    return fit(rng.gumbel(size=size), lambda m, s: stats.gumbel_r(m, s), "s", m=0, s=1), "s", 1


def inverse_gaussian_mean(rng, shape):
    y = rng.wald(1, shape, 5)
    return fit(y, lambda m, k: stats.invgauss(m / k, scale=k), "m k", m=1, k=1), "m", 1


def lognormal_mean(rng, sd):
    found = fit(rng.lognormal(0, sd, 4), lambda m, s: stats.lognorm(s, 0, np.exp(m)), "s", m=0, s=1)
    return found, lambda m, s: m + s * s / 2, sd * sd / 2


def poisson_difference(rng, rate):
    def model(a, b):
        return stats.poisson(a), stats.poisson(3 * b)

    counts = rng.poisson(rate + 0.5), rng.poisson(3 * rate)
    return fit(counts, model, "a b", a=1, b=1), lambda a, b: a - b, 0.5


def beta_binomial(rng, spread):
    y = rng.binomial(8, rng.beta(0.3 / spread, 0.7 / spread, 6))
    model = lambda p, k: stats.betabinom(8, p * k, (1 - p) * k)  # noqa: E731
    return fit(y, model, "k", {"p": (0, 1)}, p=0.5, k=2), "p", 0.3


def three_variances(rng, sd):
    def model(a, s, t, u):
        return stats.norm(a, s), stats.norm(a, t), stats.norm(a, u)

    data = tuple(rng.normal(0, scale, size) for scale, size in [(1, 3), (sd, 4), (sd, 6)])
    return fit(data, model, "s t u", a=0, s=1, t=1, u=1), "a", 0


def random_intercepts(rng, between):
    same = np.kron(np.eye(3), np.ones((2, 2)))

    def model(m, t, s):
        return stats.multivariate_normal(np.full(6, m), t * same + s * np.eye(6))

    y = rng.normal(0, between**0.5, 3).repeat(2) + rng.normal(size=6)
    return fit(y, model, "t s", m=0, t=1, s=1), "m", 0


def censored_lognormal(rng, stop):
    times = rng.lognormal(size=10)
    model = lambda m, s: stats.lognorm(s, 0, np.exp(m))  # noqa: E731
    return fit(times.clip(max=stop), model, "s", m=0, s=1, right_censored=times > stop), "m", 0


def rare_group(rng, expected):
    """Too large to search, with a level of a factor that often has no events."""
    x = np.column_stack([covariates(10_000, 14), np.arange(10_000) < 20])
    rate = np.log(expected / 20)
    return imlib.fit(sm.Poisson(rng.poisson(np.exp(rate * x[:, -1])), x)), "x14", rate


def rates(model, setting, count, method):
    options = {} if model is rare_group else {"n_resamples": RESAMPLES}
    rejected, used = np.zeros(3), Counter()
    for index in range(count):
        try:
            found, interest, truth = model(np.random.default_rng([1, index]), setting)
            result = found.infer(interest, method, rng=index, **options)
            tails = [result.pvalue(truth, side) for side in ("two-sided", "less", "greater")]
            rejected += np.less_equal(tails, 0.05)
            used[result.method] += 1
        except imlib.DataError:
            rejected += 1
            used["refused"] += 1
    return rejected / count, used


def sizes(model, null, count):
    tests = [model(np.random.default_rng([1, i]), 14, 6)[0].test(null) for i in range(count)]
    return [np.mean([test.pvalue <= 0.05 for test in tests])], Counter(t.method for t in tests)


def studies():
    regular = (censored_quantile, 10), (autoregression, 0.5), (gamma_glm, 15)
    for model, setting in regular:
        yield f"regular {model.__name__} {setting}", partial(rates, model, setting, 3000, "auto")
    for model, names in (normal_regression, "b[3] b[4] b[5]"), (gamma_glm, "x3 x4 x5"):
        yield f"joint {model.__name__}", partial(sizes, model, names.split(), 3000)
    boundary = {
        meta_analysis: [(k, t) for k in (3, 5, 10) for t in (0, 0.05, 0.3, 10)],
        negative_binomial: [(1, 1), (3, 3), (5, 20), (2, 1e6), (10, 0.5)],
        dose_response: [(name, *at) for name in ("slope", "ED50") for at in DOSES],
        logistic: [(0, 2.5, 2.5), (1, 3, -1.5), (0, 0, 4)],
        rare_group: [1, 2.5, 3.5],
    }
    held_out = {
        gumbel_scale: [4],
        inverse_gaussian_mean: [0.3, 30],
        lognormal_mean: [0.1, 3],
        poisson_difference: [0, 0.5, 8],
        beta_binomial: [1e-6, 0.5],
        three_variances: [0.01, 1, 100],
        random_intercepts: [0, 100],
        censored_lognormal: [1, 100],
    }
    for method, models in ("auto", boundary), ("profile_im", held_out):
        for model, settings in models.items():
            for setting in settings:
                name = f"{method} {model.__name__} {setting}"
                yield name, partial(rates, model, setting, 400 if method == "auto" else 200, method)


DOSES = [(1.5, 1), (1.5, 2), (1, 3), (2.5, 1.5), (1.5, 0.4)]

if __name__ == "__main__":
    for name, study in studies():
        if any(word in name for word in sys.argv[1:] or [""]):
            shares, used = study()
            print(
                f"{name}: {' '.join(f'{share:.3f}' for share in shares)}  {dict(used)}", flush=True
            )
