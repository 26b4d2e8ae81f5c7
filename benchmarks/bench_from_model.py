"""`from_model`'s r* interval against iminuit's first-order one, on the same SciPy model."""

import math
from functools import partial

import numpy as np
from iminuit import Minuit
from scipy import stats
from scipy.special import expit

import imlib
from benchmarks.harness import compare, scaling

POSITIVE = (0, None)
PEER = "iminuit migrad + minos, r only"


def ours(y, model, start, bounds, interest, method="rstar"):
    result = imlib.from_model(
        y, model, start=start, bounds=bounds, interest=interest, method=method
    )
    return tuple(result.interval(0.95))


def minos(y, model, start, bounds, interest):
    """The same model and start, with `minos` run for the one parameter only."""
    labels, places = [], {}
    for name, value in start.items():
        first = len(labels)
        labels += [f"{name}[{i}]" for i in range(len(value))] if np.ndim(value) else [name]
        places[name] = slice(first, len(labels)) if np.ndim(value) else first
    method = "logpmf" if y.dtype.kind == "i" else "logpdf"

    def cost(values):
        distribution = model(**{name: values[place] for name, place in places.items()})
        return -getattr(distribution, method)(y).sum()

    fit = Minuit(cost, np.hstack(list(start.values())), name=labels)
    fit.errordef = Minuit.LIKELIHOOD
    for name, limits in bounds.items():
        fit.limits[name] = limits
    fit.migrad().minos(interest, cl=0.95)
    errors = fit.merrors[interest]
    return fit.values[interest] + errors.lower, fit.values[interest] + errors.upper


def weibull(size, rng):
    def model(shape, scale):
        return stats.weibull_min(shape, scale=scale)

    start = {"shape": 1.5, "scale": 8.0}
    return 10 * rng.weibull(2, size), model, start, dict.fromkeys(start, POSITIVE), "scale"


def design(size, count, rng):
    return np.column_stack([np.ones(size), rng.normal(size=(size, count - 1))])


def logistic(size, count, rng):
    x = design(size, count, rng)
    y = rng.binomial(1, expit(x @ np.linspace(-0.5, 0.5, count)))

    def model(beta):
        return stats.bernoulli(expit(x @ beta))

    return y, model, {"beta": np.zeros(count)}, {}, "beta[1]"


def regression(size, count, rng, errors=partial(stats.t, 5)):  # noqa: B008
    x = design(size, count - 1, rng)
    y = x @ np.linspace(-1, 1, count - 1) + rng.standard_t(5, size)

    def model(beta, sigma):
        return errors(x @ beta, sigma)

    return y, model, {"beta": np.zeros(count - 1), "sigma": 1.0}, {"sigma": POSITIVE}, "beta[1]"


def unbatchable(size, rng):
    def model(log_shape, log_scale):
        return stats.weibull_min(math.exp(log_shape), scale=math.exp(log_scale))

    return 10 * rng.weibull(2, size), model, {"log_shape": 0.4, "log_scale": 2.0}, {}, "log_scale"


def run():
    rng = np.random.default_rng(1)
    newer = regression(50, 5, rng, lambda mu, sigma: stats.Normal(mu=mu, sigma=sigma))
    problems = [
        ("Weibull, 2 parameters, n = 20", weibull(20, rng)),
        ("logistic regression, 5 parameters, n = 50", logistic(50, 5, rng)),
        ("t regression, 5 parameters, n = 50", regression(50, 5, rng)),
        ("t regression, 20 parameters, n = 100", regression(100, 20, rng)),
        ("logistic regression, 20 parameters, n = 200", logistic(200, 20, rng)),
        ("Weibull, 2 parameters, n = 6, where rival modes are sought", weibull(6, rng)),
        ("t regression, 5 parameters, n = 2,000", regression(2000, 5, rng)),
        ("regression with stats.Normal, 5 parameters, n = 50", newer),
        ("Weibull with math.exp, so one call per point", unbatchable(20, rng)),
    ]
    for name, problem in problems:
        first_order = np.array(ours(*problem, method="r"))
        assert np.abs(first_order - minos(*problem)).max() < 0.01 * np.ptp(first_order), name
        work = f"from_model, one r* interval: {name}"
        yield compare(work, partial(ours, *problem), PEER, partial(minos, *problem), target=4)
    usual, large = (partial(ours, *regression(size, 5, rng)) for size in (10**4, 10**5))
    yield scaling("from_model, t regression with 5 parameters, n = 10⁴ and 10⁵", usual, large)
