"""Probabilities under a one-peaked density, for studies that need errors far below a simulation's.

An error of order n^(−3/2) soon falls under 10⁻⁶, which 10¹⁰ simulated data sets could not see.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, ndtri_exp

from imlib.core.checks import Array
from imlib.core.search import Rows, find_crossing

# Nodes are even in asinh of the distance from the peak, which reaches 45 widths: far enough for
# the exponential tail of the log of a gamma variable.
_REACH = 4.5


def log_integral(
    log_density: Callable[[Array], Array],
    centre: Array,
    width: Array,
    *,
    start: Array | None = None,
    stop: Array | None = None,
) -> Array:
    """The log of the integral of a density over the line, above `start`, or below `stop`.

    `centre` and `width` locate the peak, one for each of a batch of densities. `log_density`
    takes points with the nodes on a new first axis.
    """
    low, high = np.full(np.shape(centre), -_REACH), np.full(np.shape(centre), _REACH)
    if start is not None:
        low = np.arcsinh((start - centre) / width)
        high = np.maximum(high, low + 1)
    if stop is not None:
        high = np.arcsinh((stop - centre) / width)
        low = np.minimum(low, high - 1)
    nodes, weights = _rule()
    v = low + np.multiply.outer(nodes, high - low)
    heights = log_density(centre + width * np.sinh(v))
    peak = heights.max(axis=0)
    total = np.einsum("i,i...->...", weights, np.exp(heights - peak) * np.cosh(v))
    return np.where(peak > -np.inf, peak + np.log(total * width * (high - low)), -np.inf)


def zscore_above(
    log_density: Callable[[Array], Array], centre: Array, width: Array, point: Array
) -> Array:
    """Φ⁻¹ of the probability above `point`, for a density known up to a constant."""
    log_odds = log_integral(log_density, centre, width, start=point)
    log_odds -= log_integral(log_density, centre, width, stop=point)
    return np.copysign(ndtri_exp(-np.logaddexp(0, np.abs(log_odds))), log_odds)


def chance_at_most(
    statistic: Callable[..., Array],
    z: ArrayLike,
    log_density: Callable[..., Array],
    centre: Array,
    width: Array,
    *columns: ArrayLike,
) -> tuple[Array, Array]:
    """P{statistic(U) ≤ z} for each of a batch of densities of U, and the log of each one's mass.

    The statistic falls in U, about as a z-score does. Both functions take U, then `columns`.
    """
    z, centre, width, *rest = np.broadcast_arrays(z, centre, width, *columns)
    flat = [array.ravel() for array in (z, *rest)]

    def excess(u: Array, rows: Rows) -> Array:
        return statistic(u, *[array[rows] for array in flat[1:]]) - flat[0][rows]

    ends = [centre + side * np.sinh(_REACH) * width for side in (-1, 1)]
    search = [array.ravel() for array in (centre - z * width, width, *ends)]
    point = find_crossing(excess, *search).reshape(z.shape).clip(*ends)
    above = log_integral(lambda u: log_density(u, *rest), centre, width, start=point)
    below = log_integral(lambda u: log_density(u, *rest), centre, width, stop=point)
    return expit(above - below), np.logaddexp(above, below)


def average(chances: Array, log_mass: Array) -> Array:
    """Undo the conditioning, along a last axis of evenly spaced values of the condition."""
    weights = np.exp(log_mass - log_mass.max(axis=-1, keepdims=True))
    return np.sum(weights * chances, axis=-1) / weights.sum(axis=-1)


def slope(sizes: ArrayLike, errors: ArrayLike) -> float:
    """The log-log slope of an error between the two largest sizes: its order of accuracy.

    Examples
    --------
    >>> round(slope([1, 4, 16], [3, 1 / 8, 1 / 64]), 6)
    -1.5
    """
    rise, run = (np.diff(np.log(np.abs(values)))[-1] for values in (errors, sizes))
    return float(rise / run)


@cache
def _rule() -> tuple[Array, Array]:
    """Gauss and Legendre's nodes and weights on (0, 1)."""
    nodes, weights = np.polynomial.legendre.leggauss(64)
    return (nodes + 1) / 2, weights / 2
