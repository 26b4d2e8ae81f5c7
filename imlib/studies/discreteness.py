"""What counting does to calibration: the talk's binomial figure, by summing over every count.

This serves the notebook talk/8 and the scorecard.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc
from scipy.stats import binom

from imlib.core.checks import Array
from imlib.core.table import Table
from imlib.problems.binomial_proportion import binomial_proportion

METHODS = ("exact", "score", "wald", "r", "rstar", "wald_plus_two")

# The step to either side of a jump.
_HAIR = 1e-9


def coverage(
    method: str, m: int, p: ArrayLike, level: float = 0.95, of: float | None = None
) -> Array:
    """The chance that the interval from `m` trials holds `p`, or holds `of` if that is given.

    Examples
    --------
    >>> round(float(coverage("exact", 10, 0.5)), 6) == round(1 - 22 / 1024, 6)
    True
    """
    low, high = _intervals(method, m, level)
    value = p if of is None else of
    # Both ends rise with the count, so the counts that cover form a run.
    first, beyond = np.searchsorted(high, value), np.searchsorted(low, value, "right")
    return binom.cdf(beyond - 1, m, p) - binom.cdf(first - 1, m, p)


def coverage_curve(method: str, m: int, level: float = 0.95) -> tuple[Array, Array]:
    """Values of p inside (0, 1) and the coverage there, with both sides of every jump."""
    ends = np.concatenate(_intervals(method, m, level))
    p = np.union1d(np.linspace(0, 1, 1001), [ends - _HAIR, ends + _HAIR]).clip(_HAIR, 1 - _HAIR)
    return p, coverage(method, m, p, level)


def summary(m: int, level: float = 0.95) -> Table:
    """Each method's lowest and mean coverage over p, mean distance from `level` and mean length.

    Examples
    --------
    >>> summary(10).where(method="exact")["lowest"].round(3).tolist()
    [0.961]
    """
    rows = []
    for method in METHODS:
        p, covered = coverage_curve(method, m, level)
        low, high = _intervals(method, m, level)
        rows.append(
            {
                "method": method,
                "lowest": covered.min(),
                "mean": np.trapezoid(covered, p),
                "mean miss": np.trapezoid(abs(covered - level), p),
                "mean length": np.mean(high - low),
            }
        )
    return Table(rows, formats=".3f")


def limit_errors(method: str, ms: Sequence[int], level: float = 0.95) -> tuple[Array, Array]:
    """Errors in the coverage of an upper limit, where it jumps: the worse side, and midway.

    For each number of trials, p is the limit from a fifth of them succeeding. Just below that p
    the count covers, and just above it doesn't. The midway error is that of the mid-p value.
    """
    m = np.array(ms)
    k = np.round(m / 5)
    p = binomial_proportion(k, m, method=method).interval(level, "less").high
    sides = np.array([betainc(k, m - k + 1, p), betainc(k + 1, m - k, p)]) - level
    return np.abs(sides).max(axis=0), np.abs(sides.mean(axis=0))


def _intervals(method: str, m: int, level: float) -> Array:
    return np.array([*binomial_proportion(np.arange(m + 1), m, method=method).interval(level)])
