"""The two problems that take a worst case, against SciPy's exact test and the bootstrap."""

from functools import partial

import numpy as np
from scipy import stats

import imlib
from benchmarks.harness import compare, scaling
from imlib.problems import meta_analysis, two_proportions


def proportions(table, compare="difference"):
    """A result that finds nothing left over from an earlier call."""
    two_proportions._tail.cache_clear()
    return imlib.two_proportions(*table, compare)


def studies(estimates, se):
    meta_analysis._worst_roots.cache_clear()
    return imlib.meta_analysis(estimates, se).interval()


def bootstrap(estimates, se):
    return imlib.from_model(
        estimates,
        lambda mean, tau2: stats.norm(mean, np.sqrt(se**2 + tau2)),
        start={"mean": 0, "tau2": 0.2},
        bounds={"tau2": (0, None)},
        interest="mean",
        method="bootstrap",
        rng=1,
    ).interval()


def run():
    peer = "scipy.stats.boschloo_exact, one p-value"
    for table in [(5, 15, 0, 15), (15, 24, 7, 20), (30, 50, 20, 50)]:
        k1, n1, k2, n2 = table
        boschloo = partial(stats.boschloo_exact, [[k1, k2], [n1 - k1, n2 - k2]])
        name = f"two_proportions, {k1}/{n1} against {k2}/{n2}"
        work = f"{name}: one p-value"
        yield compare(work, lambda t=table: proportions(t).pvalue(0), peer, boschloo, target=2)
        for kind in ("difference", "ratio", "odds_ratio"):
            yield compare(
                f"{name}: an interval for the {kind.replace('_', ' ')}",
                lambda t=table, kind=kind: proportions(t, kind).interval(),
                peer,
                boschloo,
                target=1 / 5,
            )
    data = imlib.datasets.diuretics()
    yield compare(
        "meta_analysis, one interval from 9 studies",
        partial(studies, *data),
        "from_model's bootstrap interval",
        partial(bootstrap, *data),
        target=10,
    )
    yield scaling(
        "two_proportions, an interval from groups of 50 and of 500",
        lambda: proportions((30, 50, 20, 50)).interval(),
        lambda: proportions((300, 500, 200, 500)).interval(),
    )
    many = np.tile(data, 10)
    yield scaling(
        "meta_analysis, 9 and 90 studies", partial(studies, *data), partial(studies, *many)
    )
