"""Behrens–Fisher coverage and length, without simulation. Serves `paper/6` and `sharper_intervals`.

Every method's interval is x̄ − ȳ plus or minus the estimated standard error times a multiplier,
which depends on the data only through the ratio of the two sample variances. Given that ratio,
the statistic is a scaled t on n₁ + n₂ − 2 degrees of freedom. So each quantity here is a single
integral over the log of the ratio.

Throughout, ξ is the first sample's share of the variance of x̄ − ȳ, and that variance is 1.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, logit, poch, softmax, stdtr

from imlib.core.checks import Array
from imlib.problems.difference_of_means import METHODS, Summary

Sizes: TypeAlias = tuple[int, int]

# At these log odds, ξ gives the results of its limit 0 or 1 to about 1e-8.
_LIMIT = 50.0


class Performance(NamedTuple):
    """At each ξ: the coverage of the interval and of each one-sided limit, and the mean length."""

    two_sided: Array
    one_sided: Array
    length: Array


def pivot_cdf(z: ArrayLike, sizes: Sizes, xi: float) -> Array:
    """The distribution function of Z₁(ξ) in (5.6).

    Examples
    --------
    At ξ = 1 it is t on n₁ − 1 degrees of freedom, here Cauchy's distribution.

    >>> pivot_cdf([0, 1], (2, 20), 1).round(6).tolist()
    [0.5, 0.75]
    """
    rule = _Quadrature(sizes, xi)
    return 1 - rule.tail(np.asarray(z)[..., None, None])[..., 0]


def performance(method: str, sizes: Sizes, xi: ArrayLike, level: float = 0.95) -> Performance:
    """The coverage and mean length of a method of `difference_of_means`, at each ξ from 0 to 1.

    The error in a coverage is about 1e-8 for "im" and "welch". The others' multipliers turn a
    corner where the best fit changes, which costs up to 1e-5 of the chance of a miss for
    "profile_im" and 2e-4 of it for "r". That of "rstar" jumps, which costs up to 1e-2 of it.

    Examples
    --------
    >>> print(f"{performance('welch', (2, 20), weights()).two_sided.min():.3f}")
    0.877
    """
    build, _ = METHODS[method]
    rule, alpha = _Quadrature(sizes, xi), 1 - level
    ones = np.ones(rule.log_odds.shape)
    errors = np.sqrt(expit([rule.log_odds, -rule.log_odds]))
    data = Summary(0 * ones, ones, errors[0], errors[1], sizes[0] * ones, sizes[1] * ones)
    significance = build(data)
    both, one = (np.asarray(significance.region(a, "less").high) for a in (alpha / 2, alpha))
    found = 1 - 2 * rule.tail(both), 1 - rule.tail(one), 2 * rule.mean_margin(both)
    return Performance(*(values.reshape(np.shape(xi)) for values in found))


def weights(count: int = 41) -> Array:
    """Values of ξ from 0 to 1, closer together near the ends, where coverage changes fastest."""
    return np.sin(np.linspace(0, np.pi / 2, count)) ** 2


class _Quadrature:
    """The trapezoidal rule over the log odds of the estimated ξ, with one row for each true ξ.

    The nodes are shared, so a method's multiplier is needed only once at each.
    """

    def __init__(self, sizes: Sizes, xi: ArrayLike) -> None:
        df1, df2 = sizes[0] - 1, sizes[1] - 1
        true = logit(xi).clip(-_LIMIT, _LIMIT).reshape(-1, 1)
        # The log of an F ratio has a normal centre and exponential tails.
        deviation = np.sqrt(2 / df1 + 2 / df2)
        step = min(deviation / 2, 0.02)
        below, above = (int((50 / df + 7 * np.sqrt(2 / df)) / step) + 1 for df in (df1, df2))
        reach = int(7 * deviation / step)
        nodes = np.rint(true / step).astype(int) + np.arange(-max(below, reach), max(above, reach))
        distinct, which = np.unique(nodes, return_inverse=True)
        self.log_odds, self._which = step * distinct, which.reshape(nodes.shape)
        # The first sample's share of the two χ² variables is beta, and independent of their sum.
        share = step * nodes - true + np.log(df1 / df2)
        self._mass = softmax((df1 * log_expit(share) + df2 * log_expit(-share)) / 2, axis=1)
        variance = expit(true) * expit(share) / df1 + expit(-true) * expit(-share) / df2
        self._df, self._error = df1 + df2, np.sqrt((df1 + df2) * variance)

    def tail(self, multiplier: Array) -> Array:
        """The chance that the statistic exceeds a multiplier: one per node, or a constant."""
        return np.sum(self._mass * stdtr(self._df, -self._margin(multiplier)), axis=-1)

    def mean_margin(self, multiplier: Array) -> Array:
        """The mean of the multiplier times the estimated standard error."""
        mean_root = poch(self._df / 2, 0.5) / np.sqrt(self._df / 2)
        return mean_root * np.sum(self._mass * self._margin(multiplier), axis=-1)

    def _margin(self, multiplier: Array) -> Array:
        return self._error * (multiplier[self._which] if multiplier.ndim == 1 else multiplier)
