"""A binomial proportion, a ratio of Poisson rates and the centre of a uniform."""

from collections.abc import Iterator

import numpy as np
from scipy import stats
from statsmodels.stats import proportion, rates

import imlib
from benchmarks.harness import Comparison, Scaling, compare, scaling


def run() -> Iterator[Comparison | Scaling]:
    """Time each problem, after checking that the peer gives the same interval."""
    rng = np.random.default_rng(2718)
    n = rng.integers(10, 2000, 100_000)
    k = rng.binomial(n, rng.uniform(0.05, 0.95, n.size))
    cases = [
        (
            f"exact binomial, one interval, n = {size:,}",
            lambda size=size: imlib.binomial_proportion(size // 3, size).interval(),
            "`binomtest(...).proportion_ci()`",
            lambda size=size: stats.binomtest(size // 3, size).proportion_ci(),
            2,
        )
        for size in (40, 10**6)
    ]
    cases += [
        (
            f"{method} binomial, 10,000 intervals",
            lambda m=method: imlib.binomial_proportion(k[:10_000], n[:10_000], method=m).interval(),
            "statsmodels' `proportion_confint`",
            lambda peer=peer: proportion.proportion_confint(k[:10_000], n[:10_000], method=peer),
            None,
        )
        for method, peer in [("exact", "beta"), ("score", "wilson")]
    ]
    for work, ours, peer_name, peer, target in cases:
        np.testing.assert_allclose([*ours()], [*peer()], atol=1e-9)
        yield compare(work, ours, peer_name, peer, target=target)

    def exact() -> float:
        return imlib.poisson_ratio(41, 28, exposure=(3, 4)).pvalue(1, "greater")

    def peer_exact() -> float:
        options = {"method": "exact-cond", "alternative": "larger"}
        return rates.test_poisson_2indep(41, 3, 28, 4, **options).pvalue

    np.testing.assert_allclose(exact(), peer_exact())
    name = "statsmodels' `test_poisson_2indep`"
    yield compare("exact Poisson ratio, one p-value", exact, name, peer_exact)
    yield compare(
        "exact Poisson ratio, one interval",
        lambda: imlib.poisson_ratio(41, 28, exposure=(3, 4)).interval(),
        "statsmodels' `confint_poisson_2indep`, score (approximate)",
        lambda: rates.confint_poisson_2indep(41, 3, 28, 4, method="score"),
    )
    yield scaling(
        "r* binomial, from 10,000 intervals",
        lambda: imlib.binomial_proportion(k[:10_000], n[:10_000], method="rstar").interval(),
        lambda: imlib.binomial_proportion(k, n, method="rstar").interval(),
    )
    x = rng.uniform(size=10**6)
    yield scaling(
        "centre of a uniform, from 100,000 observations",
        lambda: imlib.uniform_location(x[:100_000]).interval(),
        lambda: imlib.uniform_location(x).interval(),
    )
