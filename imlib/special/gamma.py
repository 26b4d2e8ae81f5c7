"""The gamma distribution function as a z-score."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.special.beta import FAR_ZSCORE, FRACTION_TERMS, LARGE_SHAPE, saddlepoint_zscore
from imlib.special.elementary import Floats, as_floats, expm1mx, stirling_error

# exp of anything within this, times any allowed shape, is an ordinary float.
_LOG_RANGE = 600.0


def gamma_zscore(log_ratio: ArrayLike, a: ArrayLike) -> Floats:
    """Return the z-score of the Gamma(a) distribution function at a exp(log_ratio).

    The point is given by the log of its ratio to the mean, which neither underflows at a tiny
    shape nor rounds to the mean at a huge one. Shapes may run from 1e-9 to 1e20. A finite
    `log_ratio` has a finite score, which stops growing near the largest float.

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
    """Mend the scores that SciPy's lower tail can't give."""
    upper = zscore > 0
    zscore[upper] = -special.ndtri(special.gammaincc(a[upper], x[upper]))
    vanishing = log_ratio <= -_LOG_RANGE
    for route, chosen in (
        (_far_lower_zscore, (zscore < -FAR_ZSCORE) | (vanishing & (a < LARGE_SHAPE))),
        (_far_upper_zscore, zscore > FAR_ZSCORE),
        (_saddlepoint_zscore, a >= LARGE_SHAPE),
        (_leading_zscore, (log_ratio > 100) | (log_ratio < -1e100)),
    ):
        if np.count_nonzero(chosen):
            with np.errstate(all="ignore"):  # the last route replaces whatever overflows
                zscore[chosen] = route(log_ratio[chosen], a[chosen])
    return zscore


def _log_kernel(log_ratio: Floats, a: Floats) -> Floats:
    """Return the log of x^a exp(-x) / Γ(a + 1)."""
    stirling = -a * expm1mx(log_ratio) - 0.5 * np.log(2 * np.pi * a) - stirling_error(a)
    # At a tiny shape the kernel is close to 1, and Stirling's form would round its log away.
    direct = a * (np.log(a) + log_ratio - np.exp(log_ratio)) - special.gammaln(1 + a)
    return np.where(a < 1, direct, stirling)


def _far_lower_zscore(log_ratio: Floats, a: Floats) -> Floats:
    x = a * np.exp(log_ratio)
    rest = np.zeros_like(x)
    for m in range(FRACTION_TERMS, 0, -1):
        width = a + (2 * m - 1)
        term = m * x / width
        denominator = m + term + (a + m) / (width + 2) * (width + 2 - x)
        rest = (a + (m - 1)) / width * x * term / (denominator + rest)
    return special.ndtri_exp(_log_kernel(log_ratio, a) - np.log1p(rest / a - x / (a + 1)))


def _far_upper_zscore(log_ratio: Floats, a: Floats) -> Floats:
    excess = a * np.expm1(log_ratio) + 1
    rest = np.zeros_like(a)
    for m in range(FRACTION_TERMS, 0, -1):
        rest = m * (a - m) / (excess + 2 * m + rest)
    return -special.ndtri_exp(_log_kernel(log_ratio, a) - np.log((excess + rest) / a))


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
