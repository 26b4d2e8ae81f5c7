"""The distribution of V = log(arithmetic mean / geometric mean) in a gamma sample.

For n observations of shape a, log V has a density proportional to exp(-n a v) g(v), where g
depends on n alone. So one table serves every shape. The Laplace transform of g(v)/v, in nv, is
a multiple of Γ(a)ⁿ nⁿᵃ / Γ(na), and is inverted numerically.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.problems.gamma_mean.shape import mean_dispersion, moment_shape
from imlib.special.elementary import Floats, stirling_error
from imlib.special.tabulated import NODES, look_up, tabulate

_CONTOUR = (np.arange(24) + 0.5) / 24


@lru_cache(maxsize=4096)
def kernel_table(size: float) -> Floats:
    """Tabulate log g(v) - ½(n - 1) log v(1 + v), which is bounded, up to a constant."""
    total, power = size * NODES[..., None], (size - 1) / 2
    # Talbot's contour, just right of the saddlepoint: the integrand then hardly oscillates.
    centre = moment_shape(NODES, np.array(size))[..., None] + 4 / total
    reach = np.minimum(np.pi, 9 / np.sqrt(centre * total))
    angle = reach * _CONTOUR
    cotangent = 1 / np.tan(angle)
    a = centre * angle * (cotangent + 1j)
    tangent = 1 + 1j * (angle * (1 + cotangent**2) - cotangent)
    exponent = a * total - power * np.log(a * NODES[..., None] * (1 + NODES[..., None]))
    exponent += size * stirling_error(a) - stirling_error(size * a)
    peak = exponent[..., :1].real
    terms = (np.exp(exponent - peak) * tangent).real * reach * centre * total
    return tabulate(peak[..., 0] + np.log(terms.sum(axis=-1)))


def log_density_ratio(
    v: Floats, reference: Floats, size: ArrayLike, table: Floats, which: ArrayLike = 0
) -> Floats:
    """Return the log of g(v)/v over its value at `reference`.

    `table` is a `kernel_table`, or several side by side, of which `which` picks one.
    """
    ratio, power = v / reference, np.subtract(size, 1) / 2
    powers = power * np.log(ratio * ((1 + v) / (1 + reference))) - np.log(ratio)
    return powers + (look_up(table, v, which) - look_up(table, reference, which))


def log_gamma_range(shape: Floats, depth: float) -> tuple[Floats, Floats]:
    """Bound log(X/mean) for a gamma X, leaving out less than exp(-depth) on each side."""
    reach = np.sqrt(2 * depth / shape) + depth / shape
    return -reach, np.log1p(reach)


def dispersion_range(shape: Floats, size: Floats, depth: float) -> tuple[Floats, Floats]:
    """Bound log V likewise. Its tails are no heavier than those of a χ² with n - 1 degrees."""
    middle = np.log(mean_dispersion(shape, size)[0])
    low, high = log_gamma_range((size - 1) / 2, depth)
    return middle + low, middle + high


def dispersion_weights(log_v: Floats, shape: Floats, size: Floats) -> Floats:
    """Return the probabilities of an even grid of log V, along the last axis.

    Examples
    --------
    >>> log_v = np.linspace(-60, 5, 300)
    >>> weights = dispersion_weights(log_v, np.array(1.0), np.array(2.0))
    >>> print(f"{weights @ np.exp(log_v):.8f} {1 - np.log(2):.8f}")
    0.30685282 0.30685282
    """
    v = np.exp(log_v)
    log_kernel = (size - 1) / 2 * (log_v + np.log1p(v)) + look_up(kernel_table(float(size)), v)
    return special.softmax(log_kernel - size * shape * v, axis=-1)


def quantiles(probabilities: Floats, grid: Floats, weights: Floats) -> Floats:
    """Return the quantiles of a density that is proportional to `weights` on an even grid."""
    return np.interp(probabilities * weights.sum(), weights.cumsum() - weights / 2, grid)
