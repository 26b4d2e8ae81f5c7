"""The distribution function of a normal sample's correlation, as a z-score.

With z = atanh r and ζ = atanh ρ, Hotelling's form of the density of z is

    C sech(z - ζ)^(n - 3/2) (cosh z / cosh ζ)^½ ₂F₁(½, ½; n - ½; (1 + ρr) / 2).

Its smaller tail is integrated directly, so nothing cancels and the cost doesn't depend on n.
"""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.special.elementary import Floats, as_floats, in_groups, stirling_error

# The integral stops where the log density has fallen this far.
_DROP = 28.0
# Nodes are spread evenly in exp(-z / _STRETCH), to follow the long tails of small samples.
_STRETCH = 4.0
_DEGREE = 14


def correlation_zscore(z: ArrayLike, n: ArrayLike, zeta: ArrayLike) -> Floats:
    """Return the z-score of P(R ≤ tanh z), for n pairs whose true correlation is tanh ζ.

    It takes Fisher's transforms, which keep their digits next to ±1. They may be infinite, or up
    to 100 in size, and n may run from 3 to 1e9.

    Examples
    --------
    >>> correlation_zscore(np.arctanh(0.6), [10, 10**7], 0).round(3).tolist()
    [1.834, 2112.551]
    """
    arrays = as_floats(z, n, zeta)
    z, n, zeta = (array.ravel() for array in arrays)
    with np.errstate(invalid="ignore"):
        zscore = z - zeta
    finite = np.isfinite(zscore)
    for size in n[:1] if (n == n[:1]).all() else np.unique(n):
        for rows in in_groups(finite & (n == size)):
            side = np.copysign(1, zscore[rows])
            log_tail = _log_upper_tail(side * zscore[rows], float(size), side * zeta[rows])
            zscore[rows] = -side * special.ndtri_exp(log_tail)
    return zscore.reshape(arrays[0].shape)[()]


def _log_upper_tail(gap: Floats, n: float, zeta: Floats) -> Floats:
    """Return log P(atanh R > ζ + gap), for gap ≥ 0."""
    nodes, weights = _legendre_rule(36 if n < 5 else 22)
    end = np.arccosh(np.cosh(gap) * math.exp(_DROP / (n - 2)))
    span = np.expm1((gap - end) / _STRETCH)
    shrink = nodes * span
    u = gap - _STRETCH * np.log1p(shrink)
    sinh_squared, ratio = np.sinh(u) ** 2, np.cosh(u + zeta)
    log_start = np.log1p(np.sinh(gap) ** 2)
    power, cosh_zeta = 0.75 - n / 2, np.cosh(zeta)
    density = np.exp(power * (np.log1p(sinh_squared) - log_start)) * np.sqrt(ratio) / (1 + shrink)
    # This is 2s - 1, with s² = (1 - ρr) / 2.
    argument = np.sqrt(np.sqrt(1 + sinh_squared) / ratio * (2 / cosh_zeta)) - 1
    leading, *others = _hypergeometric_polynomial(n)
    factor = np.full_like(argument, leading)
    for coefficient in others:
        factor *= argument
        factor += coefficient
    integral = -_STRETCH * span * np.einsum("k,ki,ki->i", weights, density, factor)
    return power * log_start + np.log(integral / np.sqrt(cosh_zeta))


@lru_cache(maxsize=1024)
def _hypergeometric_polynomial(n: float) -> list[float]:
    """Return C ₂F₁(½, ½; n - ½; 1 - s²) as a polynomial in 2s - 1, highest power first.

    The function has a branch point at s² = 0, but in s it is analytic well beyond [0, 1].
    """
    points = np.polynomial.chebyshev.chebpts1(_DEGREE + 1)
    x = 1 - (points + 1) ** 2 / 4
    if n < 30:
        values = special.hyp2f1(0.5, 0.5, n - 0.5, x)
    else:
        k = np.arange(30)[:, None]
        values = 1 + np.cumprod((k + 0.5) ** 2 / ((k + 1) * (k + n - 0.5)) * x, axis=0).sum(axis=0)
    below, above = stirling_error(np.array([n - 1, n - 0.5]))
    log_ratio = 0.5 - (n - 1) * math.log1p(0.5 / (n - 1)) + below - above
    constant = (n - 2) / math.sqrt(2 * math.pi * (n - 1)) * math.exp(log_ratio)
    # Fitting only the small part keeps its digits.
    return (constant * np.polyadd(np.linalg.solve(np.vander(points), values - 1), [1])).tolist()


@cache
def _legendre_rule(count: int) -> tuple[Floats, Floats]:
    """Return Gauss's nodes on [0, 1], as a column, and their weights."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes[:, None] + 1) / 2, weights / 2
