"""The length of a vector of normal means."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammainccinv, gammaincinv

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference, labelled
from imlib.core.moments import norm
from imlib.core.significance import Significance
from imlib.core.space import POSITIVE, Space
from imlib.special import noncentral_chi_zscore
from imlib.special.incomplete_beta import LARGE_SHAPE
from imlib.special.interpolation import FEWEST_POINTS, interpolate

LENGTHS = Space(0.0, closed=True, linear=True)
MAX_RADIUS = 1e50


@labelled
def norm_of_means(
    x: ArrayLike,
    *,
    sigma: ArrayLike = 1,
    method: str = "im",
    axis: int = 0,
    nan_policy: str = "raise",
) -> Inference:
    """Infer ψ = ‖θ‖ from one observation of X ~ N(θ, σ²I), as in Martin and Liu's §4.3.

    Parameters
    ----------
    x : array_like
        The n coordinates, along `axis`. Other axes are a batch of data sets.
    sigma : array_like
        The known standard deviation of each coordinate. It broadcasts against the batch. The
        ratio ‖x‖/σ may be up to 1e50.
    method : {"im", "bayes"}
        ``"im"`` is the marginal IM: W(ψ) is the noncentral χ²ₙ(ψ²/σ²) distribution function at
        ‖x‖²/σ². By proof it is exact for ψ > 0, and the elastic rule makes it conservative at 0.
        ``"bayes"`` is the posterior under a flat prior on θ, in which ψ²/σ² is χ²ₙ(‖x‖²/σ²). It
        has no guarantee, and its coverage can be 0.
    axis : int
        The axis of the coordinates.
    nan_policy : {"raise", "omit"}
        What to do with missing values. Omitting leaves the length of the observed coordinates.

    Notes
    -----
    The estimate is a closed-form approximation to the most plausible value, where W = ½.

    Examples
    --------
    >>> import imlib
    >>> x = [2.9, -1.4, 0.3, 3.8, -2.2, 1.1]
    >>> imlib.norm_of_means(x)
    Length of the mean vector, by marginal IM
      estimate    5.0906
      95% region  [2.9976, 7.1253]
      guarantee   exact: covers at the stated level
    >>> imlib.norm_of_means(x, method="bayes").interval()
    [4.1274, 7.8995]
    """
    checks.choice("method", method, ("im", "bayes"))
    (x,) = checks.samples({"x": x}, axis=axis, nan_policy=nan_policy, least=1)
    n = np.asarray(float(x.shape[-1]))
    if nan_policy == "omit":
        n, x = n - np.isnan(x).sum(axis=-1), np.nan_to_num(x)
    sigma = checks.values("sigma", sigma, "positive").copy()
    with np.errstate(over="ignore"):
        length, sigma = checks.broadcast(x=norm(x), sigma=sigma)
        radius = length / sigma
    checks.require(
        radius <= MAX_RADIUS * (1 + 1e-12), "x must have a length of at most 1e50 times sigma"
    )
    if method == "bayes":
        significance, guarantee = _posterior(radius, n, sigma), "none"
    else:
        significance, guarantee = marginal_im(radius, n, sigma), "exact"
        if radius.size >= FEWEST_POINTS and n.min() == n.max() < LARGE_SHAPE:
            significance = replace(significance, limit=_batch_limit)
    return Inference(
        significance,
        target="Length of the mean vector",
        method=method,
        guarantee=guarantee,
        conflict_advice="Even pure noise is seldom so short: is sigma too large?",
    )


def marginal_im(radius: Array, n: Array, sigma: Array) -> Significance:
    """The IM's significance function, from the radius ‖x‖/σ."""
    square = radius**2
    estimate = np.sqrt(np.maximum(square - _median_excess(n, np.maximum(square - n, 0)), 0))
    spread = np.sqrt(1 + (n - 1) / 2 / (estimate**2 + np.sqrt(n)))
    data = radius, n, sigma
    return Significance(_im_zscore, data, sigma * estimate, sigma * spread, LENGTHS, cheap=True)


def _im_zscore(psi: Array, radius: Array, n: Array, sigma: Array) -> Array:
    return noncentral_chi_zscore(radius, n, psi / sigma)


def _posterior(radius: Array, n: Array, sigma: Array) -> Significance:
    square = radius**2
    estimate = np.sqrt(square + _median_excess(n, square))
    log_spread = np.sqrt(square + n / 2) / (square + n)
    return Significance(_bayes_zscore, (radius, n, sigma), sigma * estimate, log_spread, POSITIVE)


def _bayes_zscore(psi: Array, radius: Array, n: Array, sigma: Array) -> Array:
    # The IM's distribution function, with the data and the parameter in each other's place.
    return -noncentral_chi_zscore(psi / sigma, n, radius)


def _median_excess(n: Array, noncentrality: Array) -> Array:
    """How far the median of a noncentral χ²ₙ exceeds its noncentrality, judged by its skewness."""
    return n - 1 + n / (n + 2 * noncentrality) / 3


def _batch_limit(tail: float, side: int, radius: Array, n: Array, sigma: Array) -> Array:
    """Limits for many data sets of one dimension: once above 0, ψ² is smooth in the radius."""

    def searched(radii: Array) -> Array:
        region = marginal_im(radii, n[0], np.ones(())).region
        ends = region(tail, "less").high if side > 0 else region(tail, "greater").low
        return np.square(ends)

    def tolerance(squares: Array) -> float:
        least = squares.min()
        return 1e-11 * (1 + np.sqrt(least)) + 1e-14 * least

    positive = radius**2 > 2 * (gammaincinv if side > 0 else gammainccinv)(n[0] / 2, tail)
    squares = np.zeros(radius.shape)
    if positive.any():
        squares[positive] = interpolate(searched, radius[positive], tolerance)
    return sigma * np.sqrt(np.maximum(squares, 0))
