"""The likelihood roots for a gamma mean, and their simulation.

They depend on the data through u = log(mean/ψ), the dispersion v and the size n. At a fixed ψ the
shape is fitted from the dispersion about ψ, which is v + exp(u) - 1 - u.
"""

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import never_rises
from imlib.likelihood.roots import rstar, signed_root
from imlib.problems.gamma_mean.dispersion import (
    dispersion_range,
    dispersion_weights,
    log_gamma_range,
    quantiles,
)
from imlib.problems.gamma_mean.shape import fit_shape
from imlib.special import expm1mx

# exp(u) would soon overflow; from here the profile log likelihood is linear in u, and q constant.
_FAR = 600.0
# r* first turns back when the dispersion passes 27 n (at n = 2) to 36 n, and does so near u = 0.
_SAFE_DISPERSION = 25.0
_TURNING_GRID = np.linspace(-0.5, 0.5, 51)
_LEAST_SLOPE = 1e-3
# A simulated variable is drawn from a grid that leaves out about exp(-_DEPTH) of each tail.
_DEPTH, _GRID = 20.0, 2001


def roots(u: Array, dispersion: Array, size: Array) -> tuple[Array, Array]:
    """r and log|q|, as in Fraser, Reid and Wong (1997)."""
    near = np.minimum(u, _FAR)
    excess = expm1mx(near)
    both = np.array([dispersion, dispersion + excess])
    shape, information, remainder = fit_shape(both)
    growth = np.log1p(excess / dispersion)
    drop = (growth + np.log1p(excess / (1 + dispersion))) / 2 + (remainder[0] - remainder[1])
    # Next to the estimate that difference cancels, so integrate the profile's slope instead.
    slope = shape * both
    drop = np.where(growth < 1e-4, growth * (slope[0] + slope[1]) / 2, drop)
    q = np.sqrt(size / shape[0] * information[0] / information[1]) * (shape[1] * np.expm1(near))
    return signed_root(u, size * (drop + (u - near))), np.log(np.abs(q))


@np.errstate(all="ignore")
def rstar_is_monotone(dispersion: Array, size: Array, error: Array) -> Mask:
    """Whether r* rises with u throughout; `error` is the standard error of u."""
    monotone = np.asarray(dispersion < _SAFE_DISPERSION * size)
    if not monotone.all():
        doubtful = ~monotone
        v, n, error = (a[doubtful] for a in (dispersion, size, error))
        curve = [rstar(roots, np.full(v.shape, u), 0 * v, error, (v, n)) for u in _TURNING_GRID]
        monotone[doubtful] = never_rises(_LEAST_SLOPE * _TURNING_GRID[:, None] - curve)
    return monotone


def simulate_roots(
    u: Array, rng: np.random.Generator, count: int, dispersion: Array, size: Array
) -> Array:
    """r for `count` samples from the fit at one ψ.

    The two statistics are independent and are drawn directly, by inversion. So the cost doesn't
    grow with n, the draws move smoothly with ψ, and no observation can underflow.
    """
    shape = fit_shape(dispersion + expm1mx(np.minimum(u, _FAR)))[0]
    first, second, third = rng.random((3, count))
    grid = np.linspace(*dispersion_range(shape, size, _DEPTH), _GRID)
    v = np.exp(quantiles(first, grid, dispersion_weights(grid, shape, size)))
    # Gamma(k) is Gamma(k + 1) times a power of a uniform, which a grid can't resolve at small k.
    total = size * shape
    grid = np.linspace(*log_gamma_range(total + 1, _DEPTH), _GRID)
    u = quantiles(second, grid, np.exp(-(total + 1) * expm1mx(grid)))
    return roots(u + np.log1p(1 / total) + np.log1p(-third) / total, v, size)[0]
