"""r and r* for one counting channel of efficiency 1, where everything has a closed form.

The counts are y₁ ~ Poisson(ψ + β) and y₂ ~ Poisson(βt). For a known background t is infinite, and
`off` holds β itself.
"""

import numpy as np
from scipy.special import ndtri_exp

from imlib.core.checks import Array
from imlib.likelihood.roots import root_and_correction, signed_root
from imlib.problems.poisson_signal.channel_roots import HALF
from imlib.special import half_deviance


def estimate_and_error(on: Array, off: Array, t: Array) -> tuple[Array, Array]:
    """The maximum likelihood estimate of ψ, which may be negative, and its standard error."""
    return on - np.where(t < np.inf, off / t, off), np.sqrt(on + off / t / t)


def fitted_background(psi: Array, on: Array, off: Array, t: Array) -> Array:
    """The maximum likelihood estimate of β at a fixed ψ: the larger root of a quadratic."""
    middle, product = ((on + off) / (1 + t) - psi) / 2, psi * (off / (1 + t))
    root = np.abs(middle) + np.sqrt(middle * middle + product)
    return np.where(t < np.inf, np.where(middle >= 0, root, product / root), off)


def root(psi: Array, on: Array, off: Array, t: Array) -> Array:
    """The likelihood root r."""
    beta = fitted_background(psi, on, off, t)
    drop = half_deviance(on, psi + beta) + np.where(t < np.inf, half_deviance(off, beta * t), 0)
    return signed_root(estimate_and_error(on, off, t)[0] - psi, drop)


def modified_root(psi: Array, on: Array, off: Array, t: Array) -> tuple[Array, Array]:
    """The two z-scores of r*, whose correction to r takes a count of 0 as ½."""
    known = t == np.inf
    raised = np.maximum(on, HALF), np.where(known, off, np.maximum(off, HALF)), t
    correction = root_and_correction(_roots, psi, *estimate_and_error(*raised), raised)[1]
    real = root(psi, on, off, t)
    # A background count of 0 flatters a signal, so the evidence for one allows for the half too.
    below = np.minimum(real, root(psi, on, *raised[1:])) + correction
    # An upper limit takes that background to be 0, so only the skewness of y₁ is left to correct.
    skewness = np.where(off < HALF, 1 / (6 * np.sqrt(np.maximum(on, 1))), -np.inf)
    at_most = real + np.where(known, correction, np.maximum(correction, skewness))
    # No outcome is lower than no signal counts, and its chance has a closed form.
    none = ndtri_exp(-psi - np.where(known, off, off * np.log1p(1 / t)))
    return np.where(on < HALF, none, at_most), np.where(on < HALF, -np.inf, below)


def _roots(psi: Array, on: Array, off: Array, t: Array) -> tuple[Array, Array]:
    """r, and the log of the size of q."""
    beta = fitted_background(psi, on, off, t)
    shift, variance = (psi + beta) * np.log(on / (psi + beta)), (psi + beta) ** 2 / on
    shift -= np.where(t < np.inf, beta * np.log(off / (beta * t)), 0)
    variance += np.where(t < np.inf, beta * beta / off, 0)
    return root(psi, on, off, t), np.log(np.abs(shift)) - np.log(variance) / 2
