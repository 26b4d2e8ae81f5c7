"""The Behrens–Fisher problem, against SciPy's Welch interval and iminuit's likelihood interval."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from iminuit import Minuit
from scipy import stats

import imlib
from benchmarks.harness import Comparison, Scaling, compare, scaling

WELCH = "ttest_ind(equal_var=False).confidence_interval()"


def ours(x, y, method="im"):
    return tuple(imlib.difference_of_means(x, y, method=method, axis=-1).interval())


def welch(x, y):
    return stats.ttest_ind(x, y, equal_var=False, axis=-1).confidence_interval()


def minos(x, y):
    """The first-order interval, from sufficient statistics with the variances profiled out."""
    first, second, first_variance, second_variance = x.mean(), y.mean(), x.var(), y.var()

    def deviance(psi, mean):
        part = x.size * np.log1p((first - mean - psi) ** 2 / first_variance)
        return part + y.size * np.log1p((second - mean) ** 2 / second_variance)

    fit = Minuit(deviance, psi=first - second, mean=second)
    error = fit.migrad().minos("psi", cl=0.95).merrors["psi"]
    return fit.values["psi"] + error.lower, fit.values["psi"] + error.upper


def run() -> Iterator[Comparison | Scaling]:
    rng = np.random.default_rng(1)

    def draw(count, sizes=(5, 11)):
        return rng.normal(1, 2, (*count, sizes[0])), rng.normal(0, 1, (*count, sizes[1]))

    one, large, batch = draw(()), draw((), (10**5, 10**5)), draw((10_000,))
    for data in (one, large, batch):
        np.testing.assert_allclose(ours(*data, "welch"), welch(*data), atol=1e-8)
    np.testing.assert_allclose(ours(*one, "r"), minos(*one), atol=0.02)

    for work, data, method, target in [
        ("one interval", one, "im", 2),
        ("one Welch interval", one, "welch", None),
        ("one profile IM interval", one, "profile_im", None),
        ("one interval from 200,000 observations", large, "im", None),
        ("10,000 intervals", batch, "im", None),
        ("10,000 profile IM intervals", batch, "profile_im", None),
    ]:
        mine, theirs = partial(ours, *data, method), partial(welch, *data)
        yield compare(f"Behrens–Fisher, {work}", mine, WELCH, theirs, target=target)

    peer, few = "iminuit's minos, r only", [column[:20] for column in batch]
    mine, theirs = partial(ours, *one, "rstar"), partial(minos, *one)
    yield compare("Behrens–Fisher, one r* interval", mine, peer, theirs)
    yield compare(
        "Behrens–Fisher, 10,000 r* intervals",
        partial(ours, *batch, "rstar"),
        peer,
        lambda: list(map(minos, *few)),
        peer_share=20 / 10_000,
    )

    larger = draw((), (10**6, 10**6))
    yield scaling("Behrens–Fisher, observations", partial(ours, *large), partial(ours, *larger))
    larger = draw((100_000,))
    for method in ("im", "profile_im", "rstar"):
        usual, big = partial(ours, *batch, method), partial(ours, *larger, method)
        yield scaling(f"Behrens–Fisher, a batch of {method} intervals", usual, big)
