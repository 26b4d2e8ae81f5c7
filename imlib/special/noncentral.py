"""The noncentral chi-square distribution function as a z-score.

SciPy's loses its tails, slows as the noncentrality grows, and at last returns NaN. Here a contour
integral serves wherever the distribution is roughly normal, and a series elsewhere; each has a
fixed cost. Below, x is half the noncentrality, y half the squared radius and μ half the dimension.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.special.elementary import Floats, as_floats, expm1mx, in_groups
from imlib.special.incomplete_gamma import gamma_zscore

# The curvature at the saddlepoint from which the contour's far side is negligible.
_CURVED = 20.0
_STEP = 0.7
_NODES = np.arange(0.5, 13)[:, None]
_TERMS = np.arange(1.0, 49)[:, None]
# Beyond this length, the dimension is lost in the rounding of radius - norm.
_HUGE = 1e30


def noncentral_chi_zscore(radius: ArrayLike, df: ArrayLike, norm: ArrayLike) -> Floats:
    """Return the z-score of P(‖X‖ ≤ radius), for X ~ N(θ, I) in df dimensions, ‖θ‖ = norm.

    That is the noncentral χ²_df(norm²) distribution function at radius². It takes lengths because
    their squares can overflow, or round away their difference. The dimension may be up to 1e12.

    Examples
    --------
    >>> noncentral_chi_zscore([2**0.5, 1e6 + 2], [2, 3], [20, 1e6]).round(4).tolist()
    [-18.6575, 2.0]
    """
    arrays = as_floats(radius, df, norm)
    radius, df, norm = (array.ravel() for array in arrays)
    with np.errstate(all="ignore"):
        zscore = np.where(radius == 0, -np.inf, radius - norm)
        ordinary = (radius > 0) & (np.maximum(radius, norm) < _HUGE)
        curved = df * df / 4 + (radius * norm) ** 2 >= _CURVED**2
        lower = radius * radius < df + norm * norm
        for route, chosen in (
            (_contour_zscore, curved),
            (_lower_series_zscore, ~curved & lower),
            (_upper_series_zscore, ~curved & ~lower),
        ):
            for rows in in_groups(ordinary & chosen):
                zscore[rows] = route(radius[rows], df[rows] / 2, norm[rows])
    return zscore.reshape(arrays[0].shape)[()]


def _contour_zscore(radius: Floats, mu: Floats, norm: Floats) -> Floats:
    """Invert the Laplace transform, by the midpoint rule on a circle through its saddlepoint.

    The upper tail is the integral of exp(x/s + ys - x - y) s^(-μ) / (1 - s) / 2πi. The rule's only
    appreciable error comes from the pole at s = 1, and is known in closed form.
    """
    x = norm * norm / 2
    curvature = np.sqrt(mu * mu + (radius * norm) ** 2)
    excess = (radius - norm) * (radius + norm) / 2 - mu
    # The saddlepoint is 1 / (1 + tilt).
    tilt = excess / (x * (1 + radius * radius / (mu + curvature)) + mu)
    log_tilt = np.where(tilt > -0.5, np.log1p(tilt), 2 * np.log(radius) - np.log(mu + curvature))
    drop = x * tilt * tilt + mu * expm1mx(log_tilt)

    step = _STEP / np.sqrt(curvature)
    # Half-angle tangents give each sine and cosine for the price of one function.
    angle = _NODES * step
    tangent = np.tan(angle / 2)
    sine = 2 * tangent / (1 + tangent * tangent)
    versine = sine * tangent
    turn = np.tan((sine - angle) * (mu / 2))
    turn_squared = turn * turn
    inverse = np.exp(log_tilt)
    numerator = (1 - turn_squared) * (tilt - inverse * versine) - (2 * inverse) * turn * sine
    denominator = (1 + turn_squared) * (tilt * tilt + (2 * inverse) * versine)
    integral = (np.exp(-curvature * versine) * numerator / denominator).sum(axis=0) * step / np.pi

    side, count = np.copysign(1, excess), 2 * np.pi / step
    pole = np.exp(drop + special.log_expit(-count * np.abs(log_tilt)))
    scaled_tail = side * integral + np.where(np.abs(excess) < count, pole, 0)
    return -side * special.ndtri_exp(np.log(scaled_tail) - drop)


def _series_terms(radius: Floats, mu: Floats, norm: Floats) -> tuple[Floats, Floats, Floats]:
    """Return a log factor, and the terms x^k / k! and y^k / (μ + 1)_k from k = 1."""
    x, y = norm * norm / 2, radius * radius / 2
    log_factor = mu * (2 * np.log(radius) - math.log(2)) - x - y - special.gammaln(mu + 1)
    # Where one of x and y is vast the sums depend on their product, so trade to avoid overflow.
    trade = np.maximum(x / 1e6, 1) / np.maximum(y / 1e6, 1)
    poisson, gamma = np.cumprod([x / trade / _TERMS, y * trade / (mu + _TERMS)], axis=1)
    return log_factor, poisson, gamma


def _lower_series_zscore(radius: Floats, mu: Floats, norm: Floats) -> Floats:
    """Sum the Poisson mixture of lower gamma tails, each expanded in its power series."""
    log_factor, poisson, gamma = _series_terms(radius, mu, norm)
    total = 1 + np.einsum("ki,ki->i", gamma, 1 + np.cumsum(poisson, axis=0))
    return special.ndtri_exp(log_factor + np.log(total))


def _upper_series_zscore(radius: Floats, mu: Floats, norm: Floats) -> Floats:
    """Sum the mixture of upper tails, as the central tail and what noncentrality adds to it."""
    log_factor, poisson, gamma = _series_terms(radius, mu, norm)
    total = poisson[0] + np.einsum("ki,ki->i", poisson[1:], 1 + np.cumsum(gamma[:-1], axis=0))
    # The trade divides y by what it multiplies x by, and this sum has one x to spare.
    log_added = log_factor + np.log(total / np.maximum(radius * radius / 2e6, 1))
    central = special.log_ndtr(-gamma_zscore(np.log(radius * radius / (2 * mu)), mu))
    return -special.ndtri_exp(np.logaddexp(central, log_added))
