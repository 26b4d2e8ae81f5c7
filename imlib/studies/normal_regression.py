"""Exact error rates of likelihood tests in a normal regression with n cases and p coefficients.

For the variance, RSS/σ² is χ² on n − p degrees of freedom, so the p coefficients are nuisance
parameters whose harm can be computed exactly at any size. For a set of coefficients, the
likelihood ratio statistic is a function of an F statistic.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincc, chdtr, chdtri

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference
from imlib.core.significance import Significance
from imlib.core.space import POSITIVE
from imlib.likelihood.roots import modified, signed_root
from imlib.special import gamma_zscore, half_deviance


def error_variance(
    rss: ArrayLike, n: ArrayLike, p: ArrayLike, *, method: str = "rstar"
) -> Inference:
    """Infer σ² from the residual sum of squares, by "rstar", "r" or "exact". Arrays are a batch.

    "exact" uses the marginal χ² distribution of the sum of squares, and is exact by proof.

    Examples
    --------
    >>> error_variance(10, 20, 10, method="exact").interval()
    [0.48821, 3.0798]
    """
    checks.choice("method", method, ("rstar", "r", "exact"))
    n, p = _sizes(n, p)
    rss, n, p = checks.broadcast(rss=checks.values("rss", rss, "positive"), n=n, p=p)
    zscore = _exact if method == "exact" else lambda *arguments: _roots(*arguments)[0]
    significance = Significance(zscore, (rss, n, p), rss / n, np.sqrt(2 / n), POSITIVE)
    return Inference(
        modified(significance, _roots) if method == "rstar" else significance,
        target="Error variance",
        method=method,
        guarantee="exact" if method == "exact" else "approximate",
    )


def rejection_rate(method: str, n: ArrayLike, p: ArrayLike, alpha: float = 0.05) -> Array:
    """How often a test of size `alpha` finds σ² smaller than it truly is.

    Examples
    --------
    >>> round(float(rejection_rate("r", 10**6, 10**3)), 2)
    0.17
    """
    n, p = _sizes(n, p)
    # Limits scale with the sum of squares, so one limit shows which sums fall short of σ² = 1.
    limit = error_variance(1, n, p, method=method).interval(
        1 - checks.level(alpha, "alpha"), "less"
    )
    return chdtr(n - p, 1 / limit.high)


def wilks_tail(w: ArrayLike, n: ArrayLike, p: ArrayLike, tested: int) -> Array:
    """P(W > w), for the likelihood ratio statistic on `tested` of the p coefficients.

    W = n log(RSS₀/RSS), and 1 − RSS/RSS₀ has a beta distribution.
    """
    n, p = _sizes(n, p)
    tested = checks.whole("tested", tested, 1, int(p.min()))
    return betaincc(tested / 2, (n - p) / 2, -np.expm1(-checks.values("w", w, "nonnegative") / n))


def wilks_rejection_rate(n: ArrayLike, p: ArrayLike, tested: int, alpha: float = 0.05) -> Array:
    """How often W exceeds the upper `alpha` point of Wilks' χ² distribution.

    Examples
    --------
    >>> wilks_rejection_rate([20, 2000], 5, 3).round(3).tolist()
    [0.109, 0.05]
    """
    return wilks_tail(chdtri(tested, checks.level(alpha, "alpha")), n, p, tested)


def _sizes(n: ArrayLike, p: ArrayLike) -> list[Array]:
    n, p = checks.broadcast(n=checks.values("n", n, "whole"), p=checks.values("p", p, "whole"))
    checks.require_values(p < n, "p", p, "less than n")
    return [n, p]


def _exact(variance: Array, rss: Array, n: Array, p: Array) -> Array:
    return gamma_zscore(np.log(rss / (n - p)) - np.log(variance), (n - p) / 2)


def _roots(variance: Array, rss: Array, n: Array, p: Array) -> tuple[Array, Array]:
    ratio = rss / n / variance
    # Each coefficient's information, on the canonical scale, is proportional to the variance.
    log_q = np.log(np.abs(ratio - 1) * np.sqrt(n / 2)) + p / 2 * np.log(ratio)
    return signed_root(ratio - 1, half_deviance(n / 2, ratio * n / 2)), log_q
