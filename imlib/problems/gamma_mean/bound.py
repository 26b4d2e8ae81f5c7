"""The paper's approximate pivot for a gamma mean, and its bound (5.7)."""

import numpy as np
from scipy.special import gammaincinv

from imlib.core.checks import Array
from imlib.problems.gamma_mean.shape import moment_shape
from imlib.special import t_zscore


def adjusted_shape(dispersion: Array, size: Array) -> tuple[Array, Array, Array]:
    """The moment estimate κ of the shape, the degrees of freedom ν̂, and the adjusted κ*."""
    kappa = moment_shape(dispersion, size)
    df = np.clip(2 * size * kappa * dispersion, size - 1, 2 * (size - 1))
    return kappa, df, _chi2_median(df) / (2 * size * dispersion)


def stretch(size: Array) -> Array:
    """cₙ, the scale of the bound's negative half."""
    return np.sqrt(2 * (size - 1) / _chi2_median(2 * (size - 1)))


def bound_zscore(z: Array, size: Array, stretch: Array) -> Array:
    """Φ⁻¹(G(z)), where G is the distribution function of the bound."""
    return t_zscore(np.where(z < 0, z / stretch, z), size - 1)


def _chi2_median(df: Array) -> Array:
    return 2 * gammaincinv(df / 2, 0.5)
