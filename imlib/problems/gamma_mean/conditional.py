"""An exact IM for a gamma mean: the profile likelihood root, given the fitted shape.

Write u = log(mean/ψ), v for the dispersion, and e(u) = exp(u) - 1 - u. With ψ fixed, the model
is an exponential family whose sufficient statistic is d = v + e(u); the profile's fitted shape is
a function of d alone. Given d, the root r rises with u, and u has a density proportional to
g(d - e(u))/(d - e(u)), with the g of `dispersion.py`. No shape appears in it, so the
conditional distribution function W is exactly uniform. This is the classical similar test of an
exponential family (Lehmann and Scheffé; Jensen 1986). It works by conditioning, not by profiling.

W falls strictly as ψ rises, so its regions are intervals. Proof: in the variable v' = d - e(t),
the tail beyond u is A/N(d), with A the integral over v' < v of g(v')/(v' |exp(t) - 1|). Moving
u away from 0 raises d and each |t|, so A falls. N has the Laplace transform a^(-n/2) exp(n S(a)),
up to constants, where Stirling's error S is completely monotone by Binet's formula. For n ≥ 2,
a times that transform is then completely monotone too, so N never falls.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import ndtri_exp

from imlib.core.blocks import blocks
from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.problems.gamma_mean.dispersion import kernel_table, log_density_ratio
from imlib.special import expm1mx

_NODES = 40
# An integral stops where its integrand has fallen by about exp(-_DEPTH).
_DEPTH = 28.0
_BEND = 8.0
# From here on, the log of the tail falls by n for each unit of u, to rounding error.
_FAR = 100.0


def conditional_zscore(sizes: Array) -> Callable[[Array, Array, Array], Array]:
    """Make ``zscore(u, dispersion, size)`` = Φ⁻¹(W), for 1-D arrays with sizes among `sizes`."""
    sizes = np.unique(np.append(sizes, 2.0) if not sizes.size else sizes)
    table = np.hstack([kernel_table(float(size)) for size in sizes])

    def zscore(u: Array, dispersion: Array, size: Array) -> Array:
        near, log_tail = np.minimum(u, _FAR), np.empty(u.shape)
        which = np.searchsorted(sizes, size)
        for rows in blocks(u.size, 3 * _NODES):
            log_tail[rows] = _log_tail(near[rows], dispersion[rows], size[rows], table, which[rows])
        return np.where(u < 0, 1, -1) * ndtri_exp(log_tail - size * (u - near))

    return zscore


def _log_tail(u: Array, v: Array, size: Array, table: Array, which: Rows) -> Array:
    """The log of the conditional probability beyond u, on the side away from 0."""
    total, side, zero = v + expm1mx(u), np.where(u < 0, -1.0, 1.0), np.zeros(u.shape)
    # Three integrals at once: outwards from u, and from 0 to each side, which normalise it.
    start, sides = np.array([u, zero, zero]), np.array([side, side, -side])
    first = np.array([v, total, total])
    last, span = _negligible(first, size)
    reach = _step(start, sides, span)
    # At a tiny shape the reach is vast, but e still bends within the first few units. So the
    # nodes thin out like a sinh, as far as that first stretch has any weight.
    unit = _BEND + 1e-4 * np.abs(reach)
    (gaps, weights), angle = _rule(), np.arcsinh(reach / unit)
    half = angle * gaps / 2
    remaining = 2 * unit * np.cosh(angle - half) * np.sinh(half)
    step = reach - remaining
    # Counting back from the far end keeps v' accurate where it nears 0.
    inner = last + _rise(start + step, remaining)
    density = np.exp(log_density_ratio(inner, first, size, table, which))
    density *= np.sqrt(unit**2 + step**2)
    tail, same, other = np.abs(angle) * np.einsum("i,i...->...", weights, density)
    return np.log(tail / (same + other)) + log_density_ratio(v, total, size, table, which)


def _negligible(v: Array, size: Array) -> tuple[Array, Array]:
    """The v' at which g, roughly (v(1 + v))^((n - 1)/2), has become negligible; and v - v'."""
    product, log_share = 2 * v * (1 + v), -2 * _DEPTH / (size - 1)
    rest = product * np.exp(log_share)
    root = np.sqrt(1 + 2 * rest)
    return rest / (1 + root), -np.expm1(log_share) * product / (1 + 2 * v + root)


def _rise(start: Array, step: Array) -> Array:
    """e(start + step) - e(start), as two terms of one sign."""
    return np.expm1(start) * step + np.exp(start) * expm1mx(step)


def _step(start: Array, side: Array, rise: Array) -> Array:
    """How far from `start`, towards `side`, e has risen by `rise`."""
    # Each guess overshoots, so Newton's method converges steadily: the function is convex.
    scaled = rise * np.exp(-start)
    step = np.sqrt(2 * scaled) + scaled
    step = np.where(side > 0, np.log1p(step), np.minimum(step, rise + 1))
    step = side * np.fmin(step, rise / np.abs(np.expm1(start)))
    for _ in range(5):
        step -= (_rise(start, step) - rise) / np.expm1(start + step)
    return step


@cache
def _rule() -> tuple[Array, Array]:
    """Gauss's rule on (0, 1), crowded towards 0: the far end, where g has a branch point."""
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    s = (1 - nodes) / 2
    root, slope = s * s * (2 - s), s * (4 - 3 * s)
    return (root**2)[:, None, None], weights * root * slope
