"""The gamma mean, against iminuit's first-order likelihood interval."""

import math
from collections.abc import Iterator
from functools import partial

import numba
import numpy as np
from iminuit import Minuit
from scipy import stats

import imlib
from benchmarks.harness import Comparison, Scaling, compare, scaling

COMPILED, SCIPY = "iminuit's minos, numba, r only", "iminuit on SciPy's density, r only"


def ours(x, method="rstar", **options):
    return tuple(imlib.gamma_mean(x, method=method, axis=-1, rng=1, **options).interval())


@numba.njit
def compiled_deviance(mean, shape, size, total, log_total):
    constant = shape * math.log(shape / mean) - math.lgamma(shape)
    return -2 * (size * constant + (shape - 1) * log_total - shape * total / mean)


def minos(deviance, x):
    """Start from the moment estimates, and ask for the one interval."""
    mean = x.mean()
    fit = Minuit(deviance, mean=mean, shape=mean**2 / x.var())
    fit.limits, fit.strategy = (1e-9, None), 0
    error = fit.migrad().minos("mean", cl=0.95).merrors["mean"]
    return fit.values["mean"] + error.lower, fit.values["mean"] + error.upper


def with_numba(x):
    """The peer gets the sufficient statistics, as imlib does."""
    size, total, log_total = x.size, x.sum(), np.log(x).sum()
    return minos(lambda mean, shape: compiled_deviance(mean, shape, size, total, log_total), x)


def with_scipy(x):
    return minos(lambda mean, shape: -2 * stats.gamma.logpdf(x, shape, scale=mean / shape).sum(), x)


def run() -> Iterator[Comparison | Scaling]:
    rng = np.random.default_rng(1)

    def draw(*shape):
        return rng.gamma(3, 2, shape)

    one, large, batch = draw(20), draw(10**5), draw(10_000, 20)
    few = batch[:100]

    def peer_batch():
        return [with_numba(x) for x in few]

    np.testing.assert_allclose(np.transpose(ours(few, "r")), peer_batch(), rtol=5e-3)
    np.testing.assert_allclose(ours(one, "r"), with_scipy(one), rtol=5e-3)
    np.testing.assert_allclose(ours(large, "r"), with_numba(large), rtol=1e-4)

    for name, method, target in [("r*", "rstar", 10), ("IM", "im", None)]:
        work, mine = f"gamma mean, 10,000 {name} intervals", partial(ours, batch, method)
        yield compare(work, mine, COMPILED, peer_batch, target=target, peer_share=0.01)
    work, mine = "gamma mean, 10,000 profile IM intervals", partial(ours, batch, "profile_im")
    yield compare(work, mine, COMPILED, peer_batch, peer_share=0.01)

    for name, method, target in [
        ("r*", "rstar", 10),
        ("IM", "im", None),
        ("profile IM", "profile_im", None),
    ]:
        work, mine = f"gamma mean, one {name} interval", partial(ours, one, method)
        yield compare(work, mine, SCIPY, partial(with_scipy, one), target=target)
    work = "gamma mean, one r* interval from 100,000 observations"
    yield compare(work, partial(ours, large), SCIPY, partial(with_scipy, large))

    yield scaling("gamma mean, observations", partial(ours, large), partial(ours, draw(10**6)))
    yield scaling("gamma mean, batch", partial(ours, batch), partial(ours, draw(10**5, 20)))
    usual, many = (partial(ours, one, "bootstrap", n_resamples=b) for b in (9_999, 99_999))
    yield scaling("gamma mean, bootstrap resamples", usual, many)
