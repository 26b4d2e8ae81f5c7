"""Differences of elementary functions that cancel when written plainly, and array helpers."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]

# Past this size the plain difference loses less than two digits.
_SERIES_RADIUS = 0.03
_EXP_COEFFICIENTS = [1 / math.factorial(k) for k in range(8, 1, -1)]


def as_floats(*values: ArrayLike) -> tuple[Floats, ...]:
    """Return the values as float arrays of one shape."""
    arrays = tuple(np.asarray(value, dtype=float) for value in values)
    return arrays if len({a.shape for a in arrays}) == 1 else np.broadcast_arrays(*arrays)


def in_groups(chosen: NDArray[np.bool_]) -> list[NDArray[np.intp]]:
    """Return the chosen positions, in groups whose quadrature nodes fit the processor's cache."""
    (rows,) = chosen.nonzero()
    return [rows[first : first + 800] for first in range(0, rows.size, 800)]


def expm1mx(x: ArrayLike) -> Floats:
    """Return exp(x) - 1 - x, to full relative accuracy near 0.

    Examples
    --------
    >>> print(f"{expm1mx(1e-20):.6e}")
    5.000000e-41
    """
    x = np.asarray(x, dtype=float)
    value = np.asarray(special.expm1(x) - np.minimum(x, 1e3))
    near = np.abs(x) < _SERIES_RADIUS
    if np.count_nonzero(near):
        small = x[near] if x.size > 1 else x.item()
        series = 0.0 * small
        for coefficient in _EXP_COEFFICIENTS:
            series = series * small + coefficient
        value[near] = series * small * small
    return value[()]


def log_ratio(x: Floats, y: Floats) -> Floats:
    """Return log(x / y), whether the two are close or their ratio overflows."""
    excess = (x - y) / y
    return np.where(np.abs(excess) < 0.5, np.log1p(excess), np.log(x) - np.log(y))


def half_deviance(count: ArrayLike, mean: ArrayLike) -> Floats:
    """Return count log(count / mean) - count + mean, accurately when the two are close.

    This is the drop in a Poisson log likelihood from its maximum. A count of 0 gives the mean.

    Examples
    --------
    >>> half_deviance([0, 1e15], [2.5, 1e15 + 1e8]).round(5).tolist()
    [2.5, 5.0]
    """
    count, mean = np.asarray(count, dtype=float), np.asarray(mean, dtype=float)
    with np.errstate(all="ignore"):
        excess = (mean - count) / count
        value = np.asarray(count * expm1mx(np.log1p(excess)))
        apart = ~((excess > -0.99) & (excess < 1e6))
        if np.count_nonzero(apart):
            direct = count * (np.log(count) - np.log(mean) - 1) + mean
            direct = np.where((count == 0) | (mean == np.inf), mean, direct)
            value = np.where(apart, direct, value)
    return value[()]


def stirling_error(a: ArrayLike) -> NDArray[Any]:
    """Return log Γ(a) less Stirling's (a - ½) log a - a + ½ log 2π, for positive or complex a."""
    a = np.asarray(a)
    near = np.abs(a) < 20
    inverse, small = 1 / np.where(near, 20, a), a[near]
    series = inverse * np.polyval([1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12], inverse**2)
    error = np.asarray(series)
    direct = special.loggamma(small) - (small - 0.5) * np.log(small) + small
    error[near] = direct - 0.5 * math.log(2 * math.pi)
    return error
