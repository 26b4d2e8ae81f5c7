"""Sample moments along the last axis, in any units, skipping NaN."""

import numpy as np

from imlib.core.checks import Array


def centre(x: Array) -> tuple[Array, Array, Array]:
    """The sample size, the mean, and the deviations from it, with 0 for a missing value."""
    missing = np.isnan(x)
    gaps = missing.any()
    # Measuring from one observation makes a constant sample's deviations exactly zero.
    origin = np.fmax.reduce(x, axis=-1) if gaps else x[..., 0]
    deviations = x - origin[..., None]
    size = np.full(origin.shape, float(x.shape[-1]))
    if gaps:
        size = size - missing.sum(axis=-1)
        deviations[missing] = 0
    shift = np.einsum("...i->...", deviations) / size
    deviations -= shift[..., None]
    if gaps:
        deviations[missing] = 0
    return size, origin + shift, deviations


def norm(x: Array) -> Array:
    """The Euclidean length, even where the squares overflow or underflow."""
    length: Array = np.sqrt(np.einsum("...i,...i->...", x, x))
    if not ((length > 1e-140) & (length < np.inf)).all():
        unit = np.ldexp(0.5, np.frexp(np.abs(x).max(axis=-1))[1])
        scaled = x / unit[..., None]
        length = unit * np.sqrt(np.einsum("...i,...i->...", scaled, scaled))
    return length


def moments(x: Array) -> tuple[Array, Array, Array]:
    """The sample size, the mean and the standard deviation (divisor n − 1; 0 when n = 1)."""
    size, mean, deviations = centre(x)
    return size, mean, norm(deviations) / np.sqrt(np.maximum(size - 1, 1))
