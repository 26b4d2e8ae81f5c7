"""The gamma distribution function as a z-score."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.special.elementary import Floats, as_floats, expm1mx, stirling_error
from imlib.special.incomplete_beta import FAR_ZSCORE, LARGE_SHAPE, beta_fraction, saddlepoint_zscore

# exp of anything within this, times any allowed shape, is an ordinary float.
_LOG_RANGE = 600.0
# Gamma(a) is b times Beta(a, b), to rounding error, when b is this large.
_VAST_SHAPE = 1e100


def gamma_zscore(log_ratio: ArrayLike, a: ArrayLike) -> Floats:
    """Return the z-score of the Gamma(a) distribution function at a exp(log_ratio).

    The point is given by the log of its ratio to the mean, which neither underflows at a tiny
    shape nor rounds to the mean at a huge one. Shapes may run from 1e-9 to 1e20. A finite
    `log_ratio` has a finite z-score, which stops growing near the largest float.

    Examples
    --------
    >>> gamma_zscore([0, -1e4, 1e-10], [1, 1e-3, 1e20]).round(4).tolist()
    [0.3375, -3.9155, 1.0]
    """
    log_ratio, a = np.asarray(log_ratio, dtype=float), np.asarray(a, dtype=float)
    x = a * np.exp(np.minimum(log_ratio, _LOG_RANGE))
    ordinary = (a < LARGE_SHAPE) & (log_ratio > -_LOG_RANGE)
    if np.count_nonzero(ordinary) < ordinary.size:
        x = np.where(ordinary, x, np.nan)
    zscore = special.ndtri(special.gammainc(a, x))
    settled = (zscore > -FAR_ZSCORE) & (zscore < 3)
    if np.count_nonzero(settled) < settled.size:
        zscore, x, log_ratio, a = as_floats(zscore, x, log_ratio, a)
        zscore, rest = zscore.copy(), ~settled
        zscore[rest] = _tail_zscore(zscore[rest], x[rest], log_ratio[rest], a[rest])
    return zscore[()]


def _tail_zscore(zscore: Floats, x: Floats, log_ratio: Floats, a: Floats) -> Floats:
    """Mend the z-scores that SciPy's lower tail can't give."""
    upper = zscore > 0
    zscore[upper] = -special.ndtri(special.gammaincc(a[upper], x[upper]))
    for route, chosen in (
        (_far_zscore, (np.abs(zscore) > FAR_ZSCORE) | (log_ratio <= -_LOG_RANGE)),
        (_saddlepoint_zscore, a >= LARGE_SHAPE),
        (_leading_zscore, (log_ratio > 100) | (log_ratio < -1e100)),
    ):
        if np.count_nonzero(chosen):
            with np.errstate(all="ignore"):  # the last route replaces whatever overflows
                zscore[chosen] = route(log_ratio[chosen], a[chosen])
    return zscore


def _far_zscore(log_ratio: Floats, a: Floats) -> Floats:
    """Return the z-score far out in either tail, from the beta distribution's fraction."""
    # The log of x^a exp(-x) / Γ(a + 1). At a tiny shape Stirling's form would round it away.
    stirling = -a * expm1mx(log_ratio) - 0.5 * np.log(2 * np.pi * a) - stirling_error(a)
    direct = a * (np.log(a) + log_ratio - np.exp(log_ratio)) - special.gammaln(1 + a)
    x, y, a, b = as_floats(a * np.exp(log_ratio) / _VAST_SHAPE, 1, a, _VAST_SHAPE)
    log_fraction = np.log(beta_fraction(x, y, a, b, upper=log_ratio > 0) / a)
    return -np.sign(log_ratio) * special.ndtri_exp(np.where(a < 1, direct, stirling) - log_fraction)


def _saddlepoint_zscore(log_ratio: Floats, a: Floats) -> Floats:
    root = np.sqrt(a)
    r = root * np.copysign(np.sqrt(2 * expm1mx(log_ratio)), log_ratio)
    # The last term is the next one of Temme's expansion, taken at the centre.
    return saddlepoint_zscore(r, root * np.expm1(log_ratio), 1 / (3 * root)) + 13 / 1620 / root**3


def _leading_zscore(log_ratio: Floats, a: Floats) -> Floats:
    """Return the signed root of the deviance, where all else is below rounding."""
    above = np.exp(np.minimum(0.5 * (log_ratio + np.log(2 * a)), 709))
    above[log_ratio == np.inf] = np.inf
    return np.where(log_ratio > 0, above, -np.sqrt(2 * a) * np.sqrt(-log_ratio))
