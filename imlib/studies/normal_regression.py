"""Exact error rates of likelihood tests in a normal regression with n cases and p coefficients.

For the variance, RSS/σ² is χ² on n − p degrees of freedom, so the p coefficients are nuisance
parameters whose harm can be computed exactly at any size.

This serves the notebooks talk/3 and talk/4.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtr

from imlib.core.checks import Array
from imlib.core.inference import Inference
from imlib.core.significance import Significance
from imlib.core.space import POSITIVE
from imlib.likelihood.roots import modified, signed_root
from imlib.special import half_deviance


def error_variance(
    rss: ArrayLike, n: ArrayLike, p: ArrayLike, *, method: str = "rstar"
) -> Inference:
    """Infer σ² from the residual sum of squares, by "rstar" or "r". Arrays are a batch."""
    rss, n, p = np.broadcast_arrays(rss, n, p)
    r = Significance(
        lambda *given: _roots(*given)[0], (rss, n, p), rss / n, (2 / n) ** 0.5, POSITIVE
    )
    significance = {"r": r, "rstar": modified(r, _roots)}[method]
    return Inference(significance, target="Error variance", method=method, guarantee="approximate")


def rejection_rate(method: str, n: Array, p: Array, alpha: float = 0.05) -> Array:
    """How often a test of size `alpha` finds σ² smaller than it truly is.

    Examples
    --------
    >>> round(float(rejection_rate("r", 10**6, 10**3)), 2)
    0.17
    """
    # Limits scale with the sum of squares, so one limit shows which sums fall short of σ² = 1.
    limit = error_variance(1, n, p, method=method).interval(1 - alpha, "less")
    return chdtr(n - p, 1 / limit.high)


def _roots(variance: Array, rss: Array, n: Array, p: Array) -> tuple[Array, Array]:
    ratio = rss / n / variance
    # Each coefficient's information, on the canonical scale, is proportional to the variance.
    log_q = np.log(np.abs(ratio - 1) * np.sqrt(n / 2)) + p / 2 * np.log(ratio)
    return signed_root(ratio - 1, half_deviance(n / 2, ratio * n / 2)), log_q
