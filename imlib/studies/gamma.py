"""Figure 2, coverage and length for a gamma mean. Serves `paper/7` and `sharper_intervals`.

Everything is in terms of the paper's two statistics at the true mean, V₁ = log(mean/ψ) and the
dispersion V₂, written u and v. They are independent, and every method's score rises with u. So
P(score ≤ z) is a gamma probability given v, and one quadrature over v gives it with no simulation.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.core.checks import Array
from imlib.core.search import Rows, find_crossing
from imlib.likelihood.roots import rstar
from imlib.problems.gamma_mean.bound import adjusted_shape, bound_zscore, stretch
from imlib.problems.gamma_mean.conditional import conditional_zscore
from imlib.problems.gamma_mean.dispersion import (
    dispersion_range,
    dispersion_weights,
    kernel_table,
    log_density_ratio,
    quantiles,
)
from imlib.problems.gamma_mean.likelihood_root import roots, rstar_is_monotone
from imlib.problems.gamma_mean.shape import fit_shape
from imlib.special import expm1mx, gamma_zscore

ZScore: TypeAlias = Callable[[Array, Rows], Array]

SCORES = ("im", "profile_im", "r", "rstar", "pivot", "plain_pivot", "plain_im")
"""The methods, then Z₁ with κ*, Z₁ with plain κ, and the latter referred to Student's t."""

# The quadrature leaves out about exp(-_DEPTH) of the distribution of v.
_DEPTH = 36.0


def zscore(method: str, u: ArrayLike, v: ArrayLike, size: int) -> Array:
    """One of `SCORES` at the true mean. For a method it is Φ⁻¹(W), so ideally standard normal.

    Examples
    --------
    >>> zscore("profile_im", [-1.0, 0.0, 1.0], 0.3, 5).round(3).tolist()
    [-1.674, 0.117, 2.445]
    """
    u, v = np.broadcast_arrays(np.asarray(u, float), v)
    with np.errstate(all="ignore"):
        return _zscore(method, v.ravel(), size)(u.ravel(), np.arange(u.size)).reshape(u.shape)


def distribution(method: str, z: ArrayLike, size: int, shapes: ArrayLike) -> Array:
    """P(score ≤ z) by quadrature, with one row for each shape and one column for each z.

    With "pivot" these are the curves of Figure 2.

    Examples
    --------
    >>> distribution("pivot", [0.0], 2, [0.3]).round(3).tolist()
    [[0.449]]
    """
    return _tails(method, z, size, shapes)[0]


def bound(z: ArrayLike, size: int) -> Array:
    """G(z), the distribution function of the bound (5.7)."""
    n = np.array(size, float)
    return special.ndtr(bound_zscore(np.asarray(z), n, stretch(n)))


def misses(method: str, tails: ArrayLike, size: int, shapes: ArrayLike) -> tuple[Array, Array]:
    """How often the upper limit falls below the mean, and the lower limit above it.

    Each is found by quadrature, with one row for each shape and one column for each of the nominal
    `tails`. Samples that r* refuses count as misses, as in `imlib.coverage`.

    Examples
    --------
    >>> upper, lower = misses("profile_im", [0.025], 2, [1e-6, 1.0, 1e6])
    >>> upper.ravel().round(6).tolist()
    [0.025, 0.025, 0.025]
    """
    z = special.ndtri(np.ravel(tails))
    below, above = _tails(method, np.concatenate([z, -z]), size, shapes)
    return below[:, : z.size], above[:, z.size :]


@np.errstate(all="ignore")
def median_length(method: str, size: int, shape: float, level: float = 0.95) -> float:
    """The median of log(high/low) over gamma samples, with no simulation.

    The length depends on v alone, so it is found at 101 equally likely values of v.

    Examples
    --------
    >>> round(median_length("profile_im", 2, 1.0) / median_length("im", 2, 1.0), 2)
    0.3
    """
    n, true_shape = np.array(size, float), np.array(shape, float)
    log_v = np.linspace(*dispersion_range(true_shape, n, _DEPTH), 8001)
    v = np.exp(
        quantiles((np.arange(101) + 0.5) / 101, log_v, dispersion_weights(log_v, true_shape, n))
    )
    z = special.ndtri((1 - level) / 2) * np.array([1, -1])
    return float(np.median(np.diff(_crossing(_zscore(method, v, size), z, _error(v, n)))))


@np.errstate(all="ignore")
def conditional_density(u: ArrayLike, total: float, size: int) -> Array:
    """The density of u given d = v + exp(u) - 1 - u, over its value at u = 0.

    It is the same at every shape, and `profile_im` integrates it. It is 0 where v would not be
    positive.

    Examples
    --------
    >>> conditional_density([-2.0, -0.5, 0.0, 0.5], 0.5, 5).round(3).tolist()
    [0.0, 0.719, 1.0, 0.619]
    """
    n, d = np.array(size, float), np.array(total)
    v = d - expm1mx(np.asarray(u, float))
    ratio = log_density_ratio(np.where(v > 0, v, d), d, n, kernel_table(float(n)))
    return np.where(v > 0, np.exp(ratio), 0.0)


def _error(v: Array, n: Array) -> Array:
    return 1 / np.sqrt(n * fit_shape(v)[0])


def _zscore(method: str, v: Array, size: int) -> ZScore:
    """The score as a function of u and of which rows of v it goes with."""
    n = np.full(v.shape, float(size))
    if method == "profile_im":
        conditional = conditional_zscore(n)
        return lambda u, rows: conditional(u, v[rows], n[rows])
    if method == "r":
        return lambda u, rows: roots(u, v[rows], n[rows])[0]
    if method == "rstar":
        return lambda u, rows: rstar(roots, u, 0 * u, _error(v, n)[rows], (v[rows], n[rows]))
    total = size * adjusted_shape(v, n)[0 if method.startswith("plain") else 2]
    if method.endswith("pivot"):
        return lambda u, rows: gamma_zscore(u, total[rows])
    scale = stretch(np.array(size, float)) if method == "im" else np.array(1.0)
    return lambda u, rows: bound_zscore(gamma_zscore(u, total[rows]), n[rows], scale)


def _crossing(function: ZScore, z: Array, error: Array) -> Array:
    """The u at which a rising score equals each z (columns), for each v (rows)."""
    which, target = np.repeat(np.arange(error.size), z.size), np.tile(z, error.size)
    far = np.full(target.shape, 1e100)
    found = find_crossing(
        lambda u, rows: target[rows] - function(u, which[rows]), 0 * far, error[which], -far, far
    )
    return found.reshape(error.size, z.size)


@np.errstate(all="ignore")
def _tails(method: str, z: ArrayLike, size: int, shapes: ArrayLike) -> tuple[Array, Array]:
    """P(score ≤ z) and P(score > z), each accurate when it is small."""
    n, z = np.array(size, float), np.atleast_1d(np.asarray(z, float))
    shapes = np.asarray(shapes, float).reshape(-1, 1)
    low, high = dispersion_range(shapes, n, _DEPTH)
    log_v = np.arange(low.min(), high.max(), min(0.3, 0.6 / np.sqrt(size)))
    v, weights = np.exp(log_v), dispersion_weights(log_v, shapes, n)
    error = _error(v, n)
    u = _crossing(_zscore(method, v, size), z, error)
    answered = rstar_is_monotone(v, n + 0 * v, error) if method == "rstar" else v > 0
    below, above = np.empty((2, shapes.size, z.size))
    for row, (weight, shape) in enumerate(zip(weights, shapes, strict=True)):
        used = (weight > 1e-30) & answered
        given_v, refused = gamma_zscore(u[used], size * shape), weight[~answered].sum()
        below[row] = refused + weight[used] @ special.ndtr(given_v)
        above[row] = refused + weight[used] @ special.ndtr(-given_v)
    return below, above
