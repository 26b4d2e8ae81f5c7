"""`fit`: tables, bands, censoring, dependence and the worst case, each beside its peer."""

from functools import partial

import numpy as np
import statsmodels.api as sm
from iminuit import Minuit
from scipy import stats
from scipy.special import expit

import imlib
from benchmarks.bench_from_model import PEER, POSITIVE, design, weibull
from benchmarks.harness import compare, scaling
from imlib.models.methods.refits import simulated_roots

TABLES = {(50, 5): 4, (200, 20): 8, (2000, 20): 20, (1000, 50): 45}


def glm(family, size, count, rng):
    """A function that makes the statsmodels model afresh."""
    x = design(size, count, rng)
    eta = x @ np.linspace(-1, 1, count) / count**0.5
    y, family = {
        "logistic": (rng.binomial(1, expit(eta)), sm.families.Binomial()),
        "Poisson": (rng.poisson(np.exp(eta)), sm.families.Poisson()),
        "gamma": (rng.gamma(3, np.exp(eta)), sm.families.Gamma(sm.families.links.Log())),
    }[family]
    return partial(sm.GLM, y, x, family)


def table(model):
    return imlib.fit(model()).table()


def tables(rng):
    for (size, count), most in TABLES.items():
        for family in "logistic", "Poisson":
            model = glm(family, size, count, rng)
            assert set(table(model)["method"]) == {"rstar"}
            assert np.allclose(table(model)["estimate"], model().fit().params, atol=1e-5)
            work = f"fit, a whole r* table: {family}, {size:,} × {count}"
            peer = "statsmodels' GLM fit, with no intervals"
            yield compare(
                work, partial(table, model), peer, lambda m=model: m().fit(), target=1 / most
            )
    for family in "logistic", "gamma":
        usual, large = (partial(table, glm(family, size, 20, rng)) for size in (10**4, 10**5))
        yield scaling(f"fit, a {family} table with 20 columns, 10⁴ and 10⁵ rows", usual, large)


def bands(rng):
    dose, grid = rng.uniform(-2, 2, 60), np.linspace(-2, 2, 50)
    y = rng.binomial(1, expit(dose))

    def from_statsmodels(at):
        fit = imlib.fit(sm.Logit(y, sm.add_constant(dose)))
        return fit.infer(lambda beta: expit(beta[0] + beta[1] * at)).interval()

    def from_scipy(at):
        fit = imlib.fit(
            y, lambda a, b: stats.bernoulli(expit(a + b * dose)), start={"a": 0, "b": 0}
        )
        return fit.infer(lambda a, b: expit(a + b * at)).interval()

    for name, band in ("statsmodels", from_statsmodels), ("SciPy", from_scipy):
        work = f"fit, a band of 50 points on a logistic curve from {name}"
        yield compare(
            work, partial(band, grid), "one point of it", partial(band, 1.0), target=1 / 5
        )


def first_order(cost, start, bounds, interest):
    fit = Minuit(cost, **start)
    fit.errordef = Minuit.LIKELIHOOD
    for name, limits in bounds.items():
        fit.limits[name] = limits
    errors = fit.migrad().minos(interest, cl=0.95).merrors[interest]
    return fit.values[interest] + np.array([errors.lower, errors.upper])


def against_minos(work, data, model, cost, start, bounds, interest, target, **options):
    def ours(method="rstar"):
        fit = imlib.fit(data, model, start=start, bounds=bounds, **options)
        return np.array(fit.infer(interest, method).interval())

    peer = partial(first_order, cost, start, bounds, interest)
    assert np.abs(ours("r") - peer()).max() < 0.01 * np.ptp(peer())
    return compare(f"fit, one r* interval: {work}", ours, PEER, peer, target=target)


def censored(rng):
    times, model, start, bounds, interest = weibull(20, rng)
    y, running = np.minimum(times, 11), times > 11

    def cost(shape, scale):
        frozen = model(shape, scale)
        return -frozen.logpdf(y[~running]).sum() - frozen.logsf(y[running]).sum()

    problem = y, model, cost, start, bounds, interest
    yield against_minos("censored Weibull, n = 20", *problem, 4, right_censored=running)


def dependent():
    y = imlib.datasets.hormone()
    lags = np.abs(np.subtract.outer(np.arange(y.size), np.arange(y.size)))

    def model(mean, sd, rho):
        return stats.multivariate_normal(np.full(y.size, mean), sd**2 * rho**lags)

    def cost(mean, sd, rho):
        return -model(mean, sd, rho).logpdf(y)

    start, bounds = {"mean": 2, "sd": 1, "rho": 0.3}, {"sd": (1e-3, None), "rho": (-0.999, 0.999)}
    yield against_minos("the hormone AR(1)", y, model, cost, start, bounds, "rho", 1)


def simulations(rng):
    y, model, start, bounds, interest = weibull(20, rng)
    fit = imlib.fit(y, model, start=start, bounds=bounds)
    profile = fit.infer(interest, "r")._profile
    sets = profile.likelihood.simulate(profile.top.point[0], rng, 2000)

    @np.errstate(all="ignore")
    def refits():
        return simulated_roots(
            profile, sets, profile.anchor[[0] * len(sets)], profile.centre[0], 0.0
        )

    def loop():
        for sample in sets[:5, 0, 0]:
            for fixed in True, False:
                one = Minuit(partial(minus_loglik, model, sample), [*fit.parameters.values()])
                one.errordef, one.limits, one.fixed[1] = Minuit.LIKELIHOOD, [POSITIVE] * 2, fixed
                one.migrad()

    work, peer = "fit, 2,000 simulated Weibull samples, each fitted twice", "a loop of iminuit fits"
    yield compare(work, refits, peer, loop, target=100, peer_share=5 / 2000)

    x = rng.normal(size=20)
    three = y * np.exp(x / 2), lambda a, b, k: stats.weibull_min(k, scale=np.exp(a + b * x))
    regression = imlib.fit(*three, start={"a": 2, "b": 0, "k": 1}, bounds={"k": POSITIVE})
    for count, one, name in (2, fit, interest), (3, regression, "b"):
        ours, peer = (
            lambda method=method, one=one, name=name: one.infer(name, method, rng=1).interval()
            for method in ("profile_im", "bootstrap")
        )
        work = f"fit, one profile IM interval: Weibull, {count} parameters, n = 20"
        yield compare(work, ours, "the bootstrap's interval", peer, target=1 / 5)


def minus_loglik(model, sample, values):
    return -model(*values).logpdf(sample).sum()


def run():
    rng = np.random.default_rng(2)
    yield from tables(rng)
    yield from bands(rng)
    yield from censored(rng)
    yield from dependent()
    yield from simulations(rng)
