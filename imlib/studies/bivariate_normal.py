"""The marginalisation paradox for a correlation (Martin and Liu's §4.1). Serves `paper/3`."""

import numpy as np
from numpy.typing import ArrayLike

from imlib.core.checks import Array
from imlib.special import correlation_zscore


def implied_prior(r: float, n: int, psi: ArrayLike) -> Array:
    """The prior on atanh ψ that turns the likelihood of r into Fisher's fiducial density.

    It is scaled to 1 at ψ = 0. A real prior would not depend on r.

    Examples
    --------
    >>> [round(float(implied_prior(r, 4, 0.9)), 2) for r in (-0.9, 0, 0.9)]
    [1.15, 1.0, 0.83]
    """
    z, step = np.arctanh(r), 1e-4

    def ratio(zeta: ArrayLike) -> Array:
        # Both densities are slopes of one distribution function, so those of its score will do.
        fiducial = correlation_zscore(z, n, np.add.outer(zeta, [step, -step])) @ [-1, 1]
        sampling = correlation_zscore([z + step, z - step], n, np.expand_dims(zeta, -1)) @ [1, -1]
        return fiducial / sampling

    return ratio(np.arctanh(psi)) / ratio(0.0)
