"""The Behrens–Fisher problem (Martin and Liu's §5.2.1): coverage and length without simulation.

Every method's interval is x̄ − ȳ plus or minus the estimated standard error times a multiplier,
which depends on the data only through the ratio of the two sample variances. Given that ratio,
the statistic is a scaled t on n₁ + n₂ − 2 degrees of freedom. So each quantity here is a single
integral over the log of the ratio.

Throughout, ξ is the first sample's share of the variance of x̄ − ȳ, and that variance is 1.
"""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, logit, poch, softmax, stdtr

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference
from imlib.core.student import student
from imlib.core.table import Table
from imlib.problems.difference_of_means import METHODS, Summary, summarise

Sizes: TypeAlias = tuple[int, int]

MAX_SIZE = 10_000
MAX_WEIGHTS = 1_000

# At these log odds, ξ gives the results of its limit 0 or 1 to about 1e-8.
_LIMIT = 50.0


class Performance(NamedTuple):
    """At each ξ: the coverage of the interval and of each one-sided limit, and the mean length."""

    two_sided: Array
    one_sided: Array
    length: Array


def weight(sigmas: tuple[float, float], sizes: Sizes) -> float:
    """The ξ that makes (5.6) true.

    Examples
    --------
    >>> weight((3, 1), (3, 1)), printed_weight((3, 1), (3, 1))
    (0.75, 0.0357...)
    """
    return 1 / (1 + sizes[0] * sigmas[1] ** 2 / (sizes[1] * sigmas[0] ** 2))


def printed_weight(sigmas: tuple[float, float], sizes: Sizes) -> float:
    """ξ as §5.2.1 prints it, with the two standard deviations exchanged."""
    return weight((sigmas[1], sigmas[0]), sizes)


def simulate(rng: np.random.Generator, size: int, sizes: Sizes, xi: float) -> tuple[Array, Array]:
    """Pairs of samples with ψ = 0, one pair to a row, for `imlib.coverage`."""
    x = rng.normal(0, np.sqrt(sizes[0] * xi), (size, sizes[0]))
    return x, rng.normal(0, np.sqrt(sizes[1] * (1 - xi)), (size, sizes[1]))


def with_stand_in(x: ArrayLike, y: ArrayLike, df: float) -> Inference:
    """The IM (5.2) for rows of data, with t on any `df` in the place of Hsu's bound."""
    data = summarise(x, y, axis=-1, nan_policy="raise")
    significance = student(data.estimate, data.error, checks.values("df", df, "positive"))
    return Inference(significance, target="Difference of means", method="t", guarantee="none")


def pivot_cdf(z: ArrayLike, sizes: Sizes, xi: float) -> Array:
    """The distribution function of Z₁(ξ) in (5.6).

    Examples
    --------
    At ξ = 1 it is t on n₁ − 1 degrees of freedom, here Cauchy's distribution.

    >>> pivot_cdf([0, 1], (2, 20), 1).round(6).tolist()
    [0.5, 0.75]
    """
    rule = _Quadrature(sizes, xi)
    return 1 - rule.tail(checks.values("z", z, "number")[..., None, None])[..., 0]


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
    build, _ = METHODS[checks.choice("method", method, METHODS)]
    rule, alpha = _Quadrature(sizes, xi), 1 - checks.level(level)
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


def length_ratio(sizes: Sizes, xi: ArrayLike = 0.5, level: float = 0.95) -> Array:
    """The profile IM's mean length over Hsu and Scheffé's.

    Examples
    --------
    >>> print(f"{length_ratio((2, 20)):.2f}")
    0.60
    """
    sharper, paper = (performance(method, sizes, xi, level) for method in ("profile_im", "im"))
    return sharper.length / paper.length


def lowest_coverage(method: str, pairs: Iterable[Sizes], levels: Iterable[float]) -> Table:
    """A method's lowest coverage over ξ, limits included, for each pair of sizes and level."""
    rows = []
    for sizes, level in product(pairs, levels):
        found = performance(method, sizes, weights(), level)
        lowest = {"two_sided": found.two_sided.min(), "one_sided": found.one_sided.min()}
        rows.append({"sizes": str(sizes), "level": level, **lowest})
    return Table(rows, formats={"two_sided": ".5f", "one_sided": ".5f"})


class _Quadrature:
    """The trapezoidal rule over the log odds of the estimated ξ, with one row for each true ξ.

    The nodes are shared, so a method's multiplier is needed only once at each.
    """

    def __init__(self, sizes: Sizes, xi: ArrayLike) -> None:
        pair = checks.pair("sizes", sizes, "(n1, n2)")
        df1, df2 = (checks.whole("sizes", size, 2, MAX_SIZE) - 1 for size in pair)
        xi = checks.values("xi", xi)
        checks.require_values((xi >= 0) & (xi <= 1), "xi", xi, "from 0 to 1")
        checks.require_size("xi", xi.size, MAX_WEIGHTS)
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
