"""Every built-in problem and method: one small data set, one large one, and a batch."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import imlib
from benchmarks.harness import Timing, seconds


def run() -> Iterator[Timing]:
    """Time a 95% interval from raw data."""
    rng = np.random.default_rng(31415)

    def samples(draw, count):
        return lambda batch, large: draw((count, *batch, 100_000 if large else 12))

    def counts(*means):
        return lambda batch, large: [rng.poisson(m * (1e5 if large else 1), batch) for m in means]

    def channels(batch, large):
        return [rng.poisson(mean, (*batch, 100 if large else 3)) for mean in (6, 20, 30)]

    def trials(batch, large):
        n = 10**6 if large else 25
        return rng.binomial(n, 0.4, batch), n

    normal, along = partial(rng.normal, 3, 1), {"axis": -1}
    problems = [
        (imlib.normal_mean, samples(normal, 1), along, ""),
        (imlib.correlation, samples(normal, 2), along, "im fisher_z"),
        (imlib.ratio_of_means, samples(normal, 2), along, ""),
        (imlib.ratio_of_estimates, counts(10, 8), {}, ""),
        (imlib.norm_of_means, samples(normal, 1), along, "im bayes"),
        (imlib.difference_of_means, samples(normal, 2), along, "im profile_im welch r rstar"),
        (
            imlib.gamma_mean,
            samples(partial(rng.gamma, 2, 3), 1),
            along,
            "im profile_im r rstar bootstrap",
        ),
        (imlib.uniform_location, samples(rng.random, 1), along, "conditional unconditional"),
        (imlib.poisson_ratio, counts(10, 8), {}, "exact r rstar"),
        (
            imlib.poisson_signal,
            channels,
            along | {"t": 10, "u": 40},
            "auto pooled rstar r rstar_bayes bootstrap",
        ),
        (imlib.on_off, counts(10, 12), {"t": 3}, "profile_im cls r rstar"),
        (imlib.binomial_proportion, trials, {}, "exact score wald wald_plus_two r rstar"),
    ]
    for problem, draw, settings, methods in problems:
        for method in methods.split() or [""]:
            options, size = settings | ({"method": method} if method else {}), 2_000
            if method == "bootstrap":
                options, size = options | {"n_resamples": 999, "rng": 1}, 2
            inputs = draw((), False), draw((), True), draw((size,), False)
            works = [partial(_interval, problem, data, options) for data in inputs]
            small, large, batch = seconds(*works, budget=0.1)
            yield Timing(f"`{problem.__name__}` {method}".strip(), (small, large, batch / size))


def _interval(problem, data, options):
    return problem(*data, **options).interval()
