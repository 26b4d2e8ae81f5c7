"""Ratios, a normal mean and from_association, against their SciPy and statsmodels counterparts."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import optimize, stats
from scipy.optimize import elementwise
from statsmodels.stats.weightstats import DescrStatsW

import imlib
from benchmarks.harness import Comparison, Scaling, compare, scaling

WELCH = "ttest_ind(equal_var=False).confidence_interval(), a difference"
PAIRED = "ttest_rel().confidence_interval(), a difference"


def ratio(x, y, paired=False):
    return tuple(imlib.ratio_of_means(x, y, paired=paired, axis=-1).interval())


def difference(x, y, paired=False):
    """Neither peer has Fieller's region, so the interval for a difference is the yardstick."""
    test = stats.ttest_rel if paired else partial(stats.ttest_ind, equal_var=False)
    return test(x, y, axis=-1).confidence_interval()


def inverted_t_test(x, y):
    """Fieller's interval by search, which works only when it is bounded."""
    estimate = x.mean() / y.mean()

    def excess(psi):
        return stats.ttest_1samp(x - psi * y, 0).pvalue - 0.05

    return [optimize.brentq(excess, estimate, estimate + step, xtol=1e-9) for step in (-5, 5)]


def summaries(a, b):
    return tuple(imlib.ratio_of_estimates(a, b).interval())


def delta_method(a, b):
    return stats.norm.interval(0.95, a / b, np.hypot(1, a / b) / np.abs(b))


def mean(x):
    return tuple(imlib.normal_mean(x, axis=-1).interval())


def scipy_mean(x):
    return stats.ttest_1samp(x, 0, axis=-1).confidence_interval()


def statsmodels_mean(x):
    return DescrStatsW(x.T).tconfint_mean()


def variance(x):
    """A normal variance, as a pivot that the caller does not invert by hand."""
    df, estimate = x.shape[-1] - 1, x.var(axis=-1, ddof=1)
    result = imlib.from_association(
        lambda psi: df * estimate / psi, stats.chi2(df), start=estimate, bounds=(0, None)
    )
    return tuple(result.interval())


def scipy_variance(x):
    """The same by root finding, with a bracket supplied and no check that the pivot is monotone."""
    df, estimate = x.shape[-1] - 1, x.var(axis=-1, ddof=1)
    law, bracket = stats.chi2(df), (estimate / 10, estimate * 10)

    def excess(psi, estimate, quantile):
        return df * estimate / psi - quantile

    quantiles = law.ppf([0.975, 0.025])
    if x.ndim == 1:
        return [optimize.brentq(excess, *bracket, args=(estimate, q)) for q in quantiles]
    return elementwise.find_root(excess, bracket, args=(estimate, quantiles[:, None])).x


def run() -> Iterator[Comparison | Scaling]:
    rng = np.random.default_rng(1)

    def draw(*shape):
        y = rng.normal(5, 1, shape)
        return y + rng.normal(3, 1, shape), y

    one, large, batch = draw(12), draw(10**5), draw(10_000, 12)
    sizes = {"one interval": one, "10⁵ observations": large, "10,000 intervals": batch}
    np.testing.assert_allclose(ratio(*one, True), inverted_t_test(*one), atol=1e-8)
    mine, theirs = partial(ratio, *one, True), partial(inverted_t_test, *one)
    yield compare("Paired ratio, one interval", mine, "brentq on ttest_1samp", theirs)
    for work, data in sizes.items():
        for name, paired, peer in [
            ("Ratio of means", False, WELCH),
            ("Paired ratio", True, PAIRED),
        ]:
            mine, theirs = partial(ratio, *data, paired), partial(difference, *data, paired)
            yield compare(f"{name}, {work}", mine, peer, theirs)
    for work, data in [("one interval", (3.0, 5.0)), ("10,000 intervals", draw(10_000))]:
        mine, theirs = partial(summaries, *data), partial(delta_method, *data)
        yield compare(f"Ratio of estimates, {work}", mine, "norm.interval, delta method", theirs)

    for name, ours, peer_name, peer in [
        ("Normal mean", mean, "ttest_1samp().confidence_interval()", scipy_mean),
        ("Normal mean", mean, "statsmodels' tconfint_mean", statsmodels_mean),
        ("from_association", variance, "SciPy's root finders, given a bracket", scipy_variance),
    ]:
        for work, (x, _) in sizes.items():
            np.testing.assert_allclose(ours(x), peer(x), rtol=1e-8)
            yield compare(f"{name}, {work}", partial(ours, x), peer_name, partial(peer, x))

    grown = [("observations", large, draw(10**6)), ("a batch", batch, draw(100_000, 12))]
    for name, ours in [
        ("Ratio of means", ratio),
        ("Paired ratio", partial(ratio, paired=True)),
        ("Normal mean", lambda x, _: mean(x)),
        ("from_association", lambda x, _: variance(x)),
    ]:
        for what, usual, big in grown:
            yield scaling(f"{name}, {what}", partial(ours, *usual), partial(ours, *big))
