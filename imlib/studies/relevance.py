"""The talk's uniform example, and what a wrong model does to coverage."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, ndtr, ndtri

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.table import Table
from imlib.problems.uniform_location import uniform_location

SAMPLE = (-0.25, 0.45)
LEVEL = 0.9
PRINTED = {
    "conditional": {"low": "-0.035", "high": "0.235", "length": "0.27"},
    "unconditional": {"low": "-0.242", "high": "0.442", "length": "0.68"},
}
"""The talk's 90% intervals for `SAMPLE`, as text so that they keep their digits."""


def uniform_example() -> Table:
    """The six numbers of the talk's uniform example, printed and recomputed.

    Examples
    --------
    >>> all(uniform_example()["agrees"])
    True
    """
    rows = []
    for method, printed in PRINTED.items():
        low, high = uniform_location(SAMPLE, method=method).interval(LEVEL)
        for (quantity, text), value in zip(printed.items(), (low, high, high - low), strict=True):
            agrees = round(value, len(text.partition(".")[2])) == float(text)
            row = {"method": method, "quantity": quantity, "printed": float(text)}
            rows.append({**row, "recomputed": value, "agrees": agrees})
    return Table(rows, formats={"recomputed": ".4f"})


def coverage_given_range(method: str, a: ArrayLike, n: int = 2, level: float = LEVEL) -> Array:
    """The exact coverage of a uniform's centre, among samples of `n` whose range is `a`."""
    a = checks.values("a", a)
    checks.require_values((a >= 0) & (a < 1), "a", a, "at least 0 and less than 1")
    sample = np.linspace(-a / 2, a / 2, checks.whole("n", n, 2, 10**4))
    # The interval is centred on T, which given A is uniform within (1 − a)/2 of θ.
    return np.minimum(uniform_location(sample, method=method).interval(level).high / (1 - a) * 2, 1)


def pairs_with_range(rng: np.random.Generator, size: int, a: float) -> Array:
    """Pairs of uniform observations centred on 0, drawn given that their range is `a`."""
    return rng.uniform(-0.5, 0.5 - a, (size, 1)) + np.array([0, a])


def gamma_coverage_of_lognormal(sigma: float, level: float = 0.95) -> float:
    """The coverage that a gamma model's interval for the mean tends to, on lognormal data.

    `sigma` is the standard deviation of the logs. The fitted shape κ matches the gap σ²/2 between
    the log of the mean and the mean of the log, and so claims a squared coefficient of variation
    of 1/κ where the truth is exp(σ²) − 1.

    Examples
    --------
    >>> round(gamma_coverage_of_lognormal(1.0), 3)
    0.839
    """
    from scipy.optimize import brentq

    if not 1e-3 <= sigma <= 10:
        raise ValueError(f"sigma must be from 0.001 to 10, but it is {sigma!r}")
    gap = sigma**2 / 2
    shape = brentq(lambda shape: np.log(shape) - digamma(shape) - gap, 0.4 / gap, 1 / gap)
    z = ndtri((1 + checks.level(level)) / 2)
    return float(2 * ndtr(z / np.sqrt(shape * np.expm1(sigma**2))) - 1)
