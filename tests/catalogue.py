"""Every problem and method, with a way to draw data for it.

A new problem needs no edit here: it lists its own `CASES` in its file under tests/problems.
"""

import importlib
from pathlib import Path

import numpy as np
import pytest

import imlib
from tests.cases import Case, cases, normal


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


def channels(rng, batch, sparsest=-0.3):
    shape, size = (*batch, rng.choice([1, 2, 6])), 10 ** rng.uniform(sparsest, 1.5)
    return tuple(rng.poisson(mean, shape) for mean in (size * rng.uniform(1, 3), 3 * size, 15))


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
    *cases(imlib.poisson_signal, channels, "auto pooled rstar r rstar_bayes", t=3, u=15),
    # Sparse resamples each need a scan, which is slow. test_poisson_signal.py has some.
    *cases(imlib.poisson_signal, lambda *draw: channels(*draw, 0.8), "bootstrap", t=3, u=15),
    *cases(imlib.on_off, two_counts, "profile_im cls r rstar", False, t=2),
    *cases(imlib.binomial_proportion, trials, "exact score wald wald_plus_two r rstar", False),
]
for path in sorted(Path(__file__).with_name("problems").rglob("test_*.py")):
    if "\nCASES = " in path.read_text(encoding="utf-8"):
        parts = path.relative_to(Path(__file__).parents[1]).with_suffix("").parts
        CASES += importlib.import_module(".".join(parts)).CASES


def each(*functions, where=lambda case: True, extra=()):
    """Run a test on every case, or on those of some problems."""
    chosen = [
        c for c in [*CASES, *extra] if (not functions or c.function in functions) and where(c)
    ]
    return pytest.mark.parametrize("case", chosen, ids=str)
