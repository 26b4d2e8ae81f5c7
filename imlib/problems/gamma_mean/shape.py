"""Estimates of a gamma shape, accurate from the smallest shape to the largest.

Each is a function of a *dispersion*: the mean of x/ψ - 1 - log(x/ψ) over the sample. At the
sample mean, this is the log of the ratio of the arithmetic to the geometric mean.
"""

from functools import cache

import numpy as np
from scipy import special

from imlib.special.elementary import Floats, stirling_error
from imlib.special.tabulated import NODES, look_up, tabulate

_BERNOULLI = np.array([-691 / 2730, 5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6])
_ORDERS = np.arange(12, 0, -2)
_LARGE = 15.0


def _gap(a: Floats) -> tuple[Floats, Floats]:
    """Return a (log a - digamma a) and a² (trigamma a - 1/a). Both fall from 1 to ½."""
    small, inverse = np.minimum(a, _LARGE), 1 / np.maximum(a, _LARGE)
    gap = 1 + small * (np.log(small) - special.digamma(1 + small))
    slope = 1 + small * (small * special.zeta(2, 1 + small) - 1)
    terms = _BERNOULLI * inverse[..., None] ** (_ORDERS - 1)
    return (
        np.where(a < _LARGE, gap, 0.5 + (terms / _ORDERS).sum(axis=-1)),
        np.where(a < _LARGE, slope, 0.5 + terms.sum(axis=-1)),
    )


def mean_dispersion(shape: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Return the mean dispersion of a sample, and minus the slope of its log in log `shape`."""
    (gap, total_gap), (slope, total_slope) = _gap(np.stack([shape, shape * size]))
    scaled = gap - total_gap / size
    return scaled / shape, (slope - total_slope / size) / scaled


def moment_shape(dispersion: Floats, size: Floats) -> Floats:
    """Return the shape at which samples of this size have this dispersion on average.

    An infinite size gives the maximum likelihood estimate.

    Examples
    --------
    >>> print(f"{moment_shape(np.array(1 - np.log(2)), np.array(2.0)):.10f}")
    1.0000000000
    """
    shape = (1 - 1 / size) * (dispersion + 1.5) / (dispersion + 3) / dispersion
    # On log scales the curve is all but straight, so Newton's method ends at rounding error.
    for _ in range(4):
        mean, slope = mean_dispersion(shape, size)
        shape = shape * (mean / dispersion) ** (1 / slope)
    return shape


@cache
def _fits() -> Floats:
    shape = moment_shape(NODES, np.array(np.inf))
    scaled = shape * NODES
    loglik = 0.5 * np.log(scaled * (1 + NODES)) - stirling_error(shape) - scaled
    return np.hstack([tabulate(values) for values in (scaled, _gap(shape)[1], loglik)])


def fit_shape(dispersion: Floats) -> tuple[Floats, Floats, Floats]:
    """Maximise the gamma likelihood over the shape, given the dispersion d.

    Returns
    -------
    shape : ndarray
        The maximum likelihood estimate.
    information : ndarray
        The information about its log, in one observation.
    remainder : ndarray
        The maximum of the mean log likelihood, plus ½ log d(1 + d) and terms free of the
        parameters. This part is bounded, so its differences are accurate.

    Examples
    --------
    >>> print(f"{fit_shape(np.array(np.euler_gamma))[0]:.10f}")
    1.0000000000
    """
    which = np.arange(3).reshape((3,) + (1,) * dispersion.ndim)
    scaled, information, remainder = look_up(_fits(), dispersion, which)
    return scaled / dispersion, information, remainder
