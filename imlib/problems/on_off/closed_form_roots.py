"""r and r* for one counting channel of efficiency 1, where everything has a closed form.

The counts are y₁ ~ Poisson(ψ + kμ) and y₂ ~ Poisson(μ), where k = 1/t. A known background is added
to ψ beforehand, and then k is 0.
"""

import numpy as np
from scipy.special import ndtri_exp

from imlib.core.checks import Array
from imlib.likelihood.roots import root_and_correction, signed_root
from imlib.problems.poisson_signal.channel_roots import HALF
from imlib.special import half_deviance


def fitted_off(psi: Array, on: Array, off: Array, k: Array) -> Array:
    """The maximum likelihood estimate of μ at a fixed ψ, from the larger root of a quadratic."""
    middle, product = (k * (on + off) / (1 + k) - psi) / 2, psi * off / (1 + k)
    root = np.abs(middle) + np.sqrt(middle * middle + k * product)
    return np.where(k * root == 0, off, np.where(middle > 0, root / k, product / root))


def root(psi: Array, on: Array, off: Array, k: Array) -> Array:
    """The likelihood root r."""
    mu = fitted_off(psi, on, off, k)
    return signed_root(on - k * off - psi, half_deviance(on, psi + k * mu) + half_deviance(off, mu))


def modified_root(psi: Array, on: Array, off: Array, k: Array) -> tuple[Array, Array]:
    """The two z-scores of r*, whose correction to r takes a count of 0 as ½."""
    raised = y1, y2, _ = np.maximum(on, HALF), np.maximum(off, HALF), k
    cautious, correction = root_and_correction(
        _roots, psi, y1 - k * y2, np.sqrt(y1 + k * k * y2), raised
    )
    # A background count of 0 flatters a signal, so the evidence for one allows for the half too.
    below = np.where(on < HALF, -np.inf, cautious + correction)
    # An upper limit takes that background to be 0, which leaves the skewness of y₁ to correct.
    skewness = np.where(off < HALF, 1 / (6 * np.sqrt(np.maximum(on, 1))), -np.inf)
    at_most = root(psi, on, off, k) + np.maximum(correction, skewness)
    # No outcome is lower than no signal counts, and its chance has a closed form.
    return np.where(on < HALF, ndtri_exp(-psi - off * np.log1p(k)), at_most), below


def _roots(psi: Array, on: Array, off: Array, k: Array) -> tuple[Array, Array]:
    """r, and the log of the size of q."""
    beta = k * (mu := fitted_off(psi, on, off, k))
    mean = psi + beta
    shift = mean * np.log(on / mean) - beta * np.log(off / mu)
    return root(psi, on, off, k), np.log(shift**2 / (mean**2 / on + beta**2 / off)) / 2
