"""Every built-in problem and method, with a way to draw data for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pytest

import imlib


@dataclass(frozen=True)
class Case:
    """One way to call a problem. Samples run along the last axis of what `draw` gives."""

    function: Callable
    draw: Callable
    options: dict = field(default_factory=dict)
    has_axis: bool = True

    def __call__(self, *data, **changes):
        axis = {"axis": -1} if self.has_axis else {}
        return self.function(*data, **{**axis, **self.options, **changes})

    def data(self, seed, batch=()):
        return self.draw(np.random.default_rng(seed), batch)

    @property
    def simulated(self):
        simulates = ("profile_im",) if self.function is imlib.meta_analysis else ("bootstrap",)
        return self.options.get("method") in simulates

    def __str__(self):
        shown = [v if k == "method" else k for k, v in self.options.items() if k not in QUICK]
        return "-".join([self.function.__name__, *shown])


QUICK = {"n_resamples": 399, "rng": 1}


def normal(rng, batch, n=None):
    n = n or rng.choice([2, 3, 5, 12, 60])
    return rng.normal(rng.normal(0, 3), np.exp(rng.normal()), (*batch, n))


def one_sample(rng, batch):
    return (normal(rng, batch),)


def two_samples(rng, batch):
    return normal(rng, batch), normal(rng, batch)


def pairs(rng, batch, least=3):
    x = normal(rng, batch, rng.choice([least, 5, 9, 60]))
    return x, rng.normal() * x + normal(rng, batch, x.shape[-1])


def estimates(rng, batch):
    return tuple(rng.normal(0, 3, (2, *batch)))


def gamma(rng, batch):
    return (rng.gamma(10 ** rng.uniform(0, 2), 3, (*batch, rng.choice([3, 5, 20]))),)


def uniform(rng, batch):
    return (rng.normal() + rng.uniform(size=(*batch, rng.integers(2, 9))),)


def two_counts(rng, batch):
    size = 10 ** rng.uniform(-0.5, 2.5)
    return tuple(np.array(rng.poisson(size * rng.uniform(0.3, 2), batch)) for _ in range(2))


def trials(rng, batch):
    n = np.array(rng.integers(1, rng.choice([4, 30, 10**5]), batch))
    return np.array(rng.binomial(n, rng.beta(0.5, 0.5))), n


def channels(rng, batch):
    shape, size = (*batch, rng.choice([1, 2, 6])), 10 ** rng.uniform(-0.3, 1.5)
    return tuple(rng.poisson(mean, shape) for mean in (size * rng.uniform(1, 3), 3 * size, 15))


def tables(rng, batch, least=0):
    """Two groups, each with at least `least` successes and as many failures."""
    n1, n2 = rng.integers(1, rng.choice([4, 16]), (2, *batch))
    k1, k2 = rng.binomial([n1, n2], rng.beta(0.5, 0.5))
    return tuple(map(np.array, (k1 + least, n1 + 2 * least, k2 + least, n2 + 2 * least)))


def studies(rng, batch, apart=0):
    """Estimates and their errors. Set `apart`, and the variance between them is clearly not 0."""
    count = rng.choice([2, 3, 6])
    se = np.broadcast_to(rng.choice([0.3, 1.0, 1.5], count), (*batch, count)).copy()
    return normal(rng, batch, count) + apart * np.arange(count), se


def cases(function, draw, methods, has_axis=True, **options):
    for method in methods.split():
        quick = QUICK if method == "bootstrap" else {}
        yield Case(function, draw, {"method": method, **options, **quick}, has_axis)


CASES = [
    Case(imlib.normal_mean, one_sample),
    Case(imlib.normal_mean, one_sample, {"sigma": 2}),
    *cases(imlib.correlation, pairs, "im"),
    *cases(imlib.correlation, lambda rng, batch: pairs(rng, batch, least=4), "fisher_z"),
    Case(imlib.ratio_of_means, two_samples),
    Case(imlib.ratio_of_means, two_samples, {"equal_var": True}),
    Case(imlib.ratio_of_means, pairs, {"paired": True}),
    Case(imlib.ratio_of_estimates, estimates, has_axis=False),
    Case(imlib.ratio_of_estimates, estimates, {"correlation": 0.6, "df": 4}, has_axis=False),
    *cases(imlib.norm_of_means, one_sample, "im bayes"),
    *cases(imlib.difference_of_means, two_samples, "im welch r rstar profile_im"),
    *cases(imlib.gamma_mean, gamma, "im r rstar bootstrap profile_im"),
    *cases(imlib.uniform_location, uniform, "conditional unconditional"),
    *cases(imlib.poisson_ratio, two_counts, "exact r rstar", False),
    *cases(imlib.poisson_signal, channels, "rstar r rstar_bayes bootstrap", t=3, u=15),
    *cases(imlib.on_off, two_counts, "profile_im cls r rstar", False, t=2),
    *cases(imlib.binomial_proportion, trials, "exact score wald wald_plus_two r rstar", False),
    *cases(imlib.two_proportions, tables, "profile_im r", False),
    *cases(imlib.two_proportions, tables, "profile_im", False, compare="ratio"),
    *cases(imlib.two_proportions, partial(tables, least=1), "rstar", False, compare="odds_ratio"),
    *cases(imlib.meta_analysis, studies, "profile_im r wald"),
    *cases(imlib.meta_analysis, lambda rng, batch: studies(rng, batch, apart=30), "rstar"),
]


def each(*functions, where=lambda case: True):
    """Run a test on every case, or on those of some problems."""
    chosen = [c for c in CASES if (not functions or c.function in functions) and where(c)]
    return pytest.mark.parametrize("case", chosen, ids=str)
