"""An exact IM for a gamma mean: the profile likelihood root, given the fitted shape.

Write u = log(mean/ψ), v for the dispersion, and e(u) = exp(u) - 1 - u. With ψ fixed, the model
is an exponential family whose sufficient statistic is d = v + e(u); the profile's fitted shape is
a function of d alone. Given d, the root r rises with u, and u has a density proportional to
g(d - e(u))/(d - e(u)), with the g of `imlib.special.dispersion`. No shape appears in it, so the
conditional distribution function W is exactly uniform, and the worst case over the shape costs
nothing. This is the classical similar test of an exponential family.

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

from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.special import expm1mx
from imlib.special.dispersion import kernel_table, log_kernel_ratio

_NODES = 28
# An integral stops where its integrand has fallen by exp(-_DEPTH) or more.
_DEPTH = 24.0
# From here on, the log of the tail falls by n for each unit of u, to rounding error.
_FAR = 100.0
# Rows integrated at once, so that their nodes stay in the processor's cache.
_BLOCK = 200


def conditional_score(sizes: Array) -> Callable[[Array, Array, Array], Array]:
    """Make ``score(u, dispersion, size)`` = Φ⁻¹(W), for 1-D arrays with sizes among `sizes`."""
    sizes = np.unique(np.append(sizes, 2.0) if not sizes.size else sizes)
    table = np.hstack([kernel_table(float(size)) for size in sizes])

    def score(u: Array, dispersion: Array, size: Array) -> Array:
        near, log_tail = np.minimum(u, _FAR), np.empty(u.shape)
        which = np.searchsorted(sizes, size)
        for first in range(0, u.size, _BLOCK):
            rows = slice(first, first + _BLOCK)
            log_tail[rows] = _log_tail(near[rows], dispersion[rows], size[rows], table, which[rows])
        return np.where(u < 0, 1, -1) * ndtri_exp(log_tail - size * (u - near))

    return score


def _log_tail(u: Array, v: Array, size: Array, table: Array, which: Rows) -> Array:
    """The log of the conditional probability beyond u, on the side away from 0."""
    excess, side, zero = expm1mx(u), np.where(u < 0, -1.0, 1.0), np.zeros(u.shape)
    # Three integrals at once: outwards from u, and from 0 to each side, which normalise it.
    start, sides = np.array([u, zero, zero]), np.array([side, side, -side])
    left = np.array([v, v + excess, v + excess])
    # g falls at least as fast as the power (n - 1)/2.
    reach = _step(start, sides, -left * np.expm1(-2 * _DEPTH / (size - 1)))
    nodes, weights = _rule()
    step = reach * nodes
    change = -_rise(start, step)
    density = np.exp(log_kernel_ratio(left, change, size, table, which)) / (1 + change / left)
    tail, same, other = np.abs(reach) * np.einsum("i,i...->...", weights, density)
    fall = log_kernel_ratio(v, excess, size, table, which) - np.log1p(excess / v)
    return np.log(tail / (same + other)) - fall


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
    """Gauss's rule on (0, 1), in the square root of the distance to 1, where g has a branch."""
    roots, weights = np.polynomial.legendre.leggauss(_NODES)
    root = (1 - roots) / 2
    return (1 - root**2)[:, None, None], weights * root
