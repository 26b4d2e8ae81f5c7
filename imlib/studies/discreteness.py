"""What counting does to calibration: the talk's binomial figure, by summing over every count."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, gammaln, xlog1py, xlogy

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.table import Table
from imlib.problems.binomial_proportion import binomial_proportion

PANELS = (
    {"exact": "-", "score": ":", "wald": "--"},
    {"r": "-", "rstar": ":", "wald_plus_two": "--"},
)
"""The methods in the left and right panels of the talk's figure, with their line styles."""

METHODS = (*PANELS[0], *PANELS[1])
MAX_TRIALS = 1_000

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
    p, k = checks.values("p", p)[..., None], np.arange(low.size)
    checks.require_values((p >= 0) & (p <= 1), "p", p, "from 0 to 1")
    checks.require_size("p with m", p.size * k.size, 10**8)
    log_choose = gammaln(m + 1) - gammaln(k + 1) - gammaln(m - k + 1)
    chances = np.exp(log_choose + xlogy(k, p) + xlog1py(m - k, -p))
    value = p if of is None else of
    return np.sum(chances * ((low <= value) & (value <= high)), axis=-1)


def coverage_curve(method: str, m: int, level: float = 0.95) -> tuple[Array, Array]:
    """Values of p inside (0, 1) and the coverage there, with both sides of every jump."""
    ends = np.concatenate(_intervals(method, m, level))
    p = np.unique(np.concatenate([np.linspace(0, 1, 1001)[1:-1], ends - _HAIR, ends + _HAIR]))
    p = np.union1d(p[(p > 0) & (p < 1)], [_HAIR, 1 - _HAIR])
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
        (low, high), (p, covered) = _intervals(method, m, level), coverage_curve(method, m, level)
        # With p uniform, every count is equally likely and p given the count is beta.
        k = np.arange(m + 1)
        held = betainc(k + 1, m - k + 1, high) - betainc(k + 1, m - k + 1, low)
        rows.append(
            {
                "method": method,
                "lowest": float(covered.min()),
                "mean": float(held.mean()),
                "mean miss": float(np.trapezoid(np.abs(covered - level), p)),
                "mean length": float(np.mean(high - low)),
            }
        )
    return Table(rows, formats=".3f", caption=f"{level:.0%} intervals from {m} trials, over all p")


def limit_errors(method: str, ms: Sequence[int], level: float = 0.95) -> tuple[Array, Array]:
    """Errors in the coverage of an upper limit, where it jumps: the worse side, and midway.

    For each number of trials, p is the limit from a fifth of them succeeding. Just below that p
    the count covers, and just above it doesn't. The midway error is that of the mid-p value.
    """
    m = checks.values("ms", ms, "whole")
    checks.require_values(m >= 5, "ms", m, "at least 5")
    k = np.round(m / 5)
    p = binomial_proportion(k, m, method=method).interval(level, "less").high
    sides = np.array([betainc(k, m - k + 1, p), betainc(k + 1, m - k, p)]) - level
    return np.abs(sides).max(axis=0), np.abs(sides.mean(axis=0))


def _intervals(method: str, m: int, level: float) -> tuple[Array, Array]:
    counts = np.arange(checks.whole("m", m, 1, MAX_TRIALS) + 1)
    low, high = binomial_proportion(counts, m, method=method).interval(level)
    return low, high
