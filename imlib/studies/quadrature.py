"""Probabilities under a one-peaked density, for studies that need errors far below a simulation's.

An error of order n^(−3/2) soon falls under 10⁻⁶, which 10¹⁰ simulated data sets could not see.
This serves the exact calculations of the notebooks talk/3 to talk/6.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, ndtri, ndtri_exp, roots_sh_legendre, softmax

from imlib.core.checks import Array
from imlib.core.search import Rows, find_crossing

# Nodes are even in asinh of the distance from the peak, which reaches 45 widths: far enough for
# the exponential tail of the log of a gamma variable.
_REACH = 4.5
_NODES, _WEIGHTS = roots_sh_legendre(64)


def _log_halves(
    log_density: Callable[..., Array], centre: Array, width: Array, point: Array
) -> list[Array]:
    """The logs of the integrals of a density below and above `point`.

    `centre` and `width` locate the peak, one for each of a batch of densities. `log_density`
    takes points with the nodes on a new first axis.
    """
    start, halves = np.arcsinh((point - centre) / width), []
    for side in (-1, 1):
        # From a point that is already far out, go on for one more unit.
        span = np.maximum(_REACH - side * start, 1)
        v = start + side * np.multiply.outer(_NODES, span)
        heights = log_density(centre + width * np.sinh(v))
        peak = heights.max(axis=0)
        total = np.tensordot(_WEIGHTS, np.exp(heights - peak) * np.cosh(v), 1)
        halves.append(peak + np.log(total * width * span))
    return halves


def zscore_above(
    log_density: Callable[..., Array], centre: Array, width: Array, point: Array
) -> Array:
    """Φ⁻¹ of the probability above `point`, for a density known up to a constant."""
    below, above = _log_halves(log_density, centre, width, point)
    return np.copysign(ndtri_exp(-np.logaddexp(0, abs(above - below))), above - below)


def chance_at_most(
    statistic: Callable[..., Array],
    z: ArrayLike,
    log_density: Callable[..., Array],
    *settings: ArrayLike,
) -> Array:
    """P{statistic ≤ z}, by integrating over U given a condition, and then over the condition.

    `settings` are the centre and the width of U's peak, then the further arguments that both
    functions take after U. Their last axis runs over evenly spaced values of the condition, and
    `log_density` is the joint one. The statistic falls in U, about as a z-score does.
    """
    z, centre, width, *columns = np.broadcast_arrays(z, *settings)

    def excess(u: Array, rows: Rows) -> Array:
        return statistic(u, *[column.flat[rows] for column in columns]) - z.flat[rows]

    ends = [centre + side * np.sinh(_REACH) * width for side in (-1, 1)]
    search = map(np.ravel, (centre - z * width, width, *ends))
    point = find_crossing(excess, *search).reshape(z.shape).clip(*ends)
    below, above = _log_halves(lambda u: log_density(u, *columns), centre, width, point)
    return np.sum(expit(above - below) * softmax(np.logaddexp(above, below), -1), -1)


def quantile(distribution: Callable[..., Array], z: Array) -> Array:
    """The Φ(z) quantiles of nearly standard normal variables, from ``distribution(x, rows)``."""
    return find_crossing(
        lambda x, rows: z[rows] - ndtri(distribution(x, rows)), z, np.ones_like(z), z - 2, z + 2
    )


def slope(sizes: ArrayLike, errors: ArrayLike) -> float:
    """The log-log slope of an error between the two largest sizes: its order of accuracy.

    Examples
    --------
    >>> round(slope([1, 4, 16], [3, 1 / 8, 1 / 64]), 6)
    -1.5
    """
    rise, run = (np.diff(np.log(np.abs(values)))[-1] for values in (errors, sizes))
    return float(rise / run)
