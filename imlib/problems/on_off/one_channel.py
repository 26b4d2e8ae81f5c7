"""r and r* for one counting channel of efficiency 1, where everything has a closed form.

The counts are y₁ ~ Poisson(ψ + β) and y₂ ~ Poisson(βt). For a known background t is infinite, and
`off` holds β itself.
"""

import numpy as np

from imlib.core.checks import Array
from imlib.likelihood.roots import root_and_correction, signed_root
from imlib.problems.poisson_signal.zeros import HALF, overlapping_tails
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
    """The two scores of r*, under the rules of `imlib.problems.poisson_signal.zeros`."""
    known = t == np.inf
    raised = np.maximum(on, HALF), np.where(known, off, np.maximum(off, HALF)), t
    correction = root_and_correction(_roots, psi, *estimate_and_error(*raised), raised)[1]
    log_none = -psi - np.where(known, off, off * np.log1p(1 / t))
    roots = root(psi, on, off, t), root(psi, on, *raised[1:])
    return overlapping_tails(*roots, correction, on, np.where(known, np.inf, off), log_none)


def _roots(psi: Array, on: Array, off: Array, t: Array) -> tuple[Array, Array]:
    """r, and the log of the size of q."""
    beta = fitted_background(psi, on, off, t)
    shift, variance = (psi + beta) * np.log(on / (psi + beta)), (psi + beta) ** 2 / on
    shift -= np.where(t < np.inf, beta * np.log(off / (beta * t)), 0)
    variance += np.where(t < np.inf, beta * beta / off, 0)
    return root(psi, on, off, t), np.log(np.abs(shift)) - np.log(variance) / 2
