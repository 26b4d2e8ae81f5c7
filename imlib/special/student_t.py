"""Student's t distribution: z-scores and quantiles, however far out."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.special.elementary import Floats, as_floats
from imlib.special.incomplete_beta import FAR_ZSCORE, beta_fraction, beta_log_kernel

# SciPy squares t.
_HUGE_T = 1e150


def t_zscore(t: ArrayLike, df: ArrayLike) -> Floats:
    """Return the z-score of Student's distribution function at t.

    The degrees of freedom may be any positive number up to 1e15, or inf.

    Examples
    --------
    >>> t_zscore([2, -1e200], 5).round(4).tolist()
    [1.6355, -67.7525]
    """
    t, df = np.asarray(t, dtype=float), np.asarray(df, dtype=float)
    if _all_normal(df):
        return t * np.ones(df.shape)
    size = np.abs(t)
    zscore = -special.ndtri(_lower_tail(-size, df))
    if np.count_nonzero(zscore >= FAR_ZSCORE):
        zscore, size, df = as_floats(zscore, size, df)
        zscore = np.where(df == np.inf, size, zscore)
        far = (zscore >= FAR_ZSCORE) & (df < np.inf) & (size < np.inf)
        with np.errstate(all="ignore"):
            zscore[far] = -special.ndtri_exp(_log_tail(np.log(size[far]), df[far])[0])
    return np.copysign(zscore, t)


def t_from_zscore(z: ArrayLike, df: ArrayLike) -> Floats:
    """Return the t whose z-score is z, or ±inf past the largest float.

    Examples
    --------
    >>> print(f"{t_from_zscore(40, 100):.1f}")
    30225.1
    """
    z, df = np.asarray(z, dtype=float), np.asarray(df, dtype=float)
    size = np.abs(z)
    return np.copysign(_upper_quantile(special.ndtr(-size), size, df), z)


def t_quantile(p: ArrayLike, df: ArrayLike) -> Floats:
    """Return Student's p quantile, accurately for tiny p too.

    Examples
    --------
    >>> print(f"{t_quantile(0.975, 4):.6f} {t_quantile(1e-300, 2):.6e}")
    2.776445 -7.071068e+149
    """
    p, df = np.asarray(p, dtype=float), np.asarray(df, dtype=float)
    if df.size > 1 and not p.ndim and df.min() == df.max():
        # A batch usually shares its degrees of freedom, and each quantile is costly.
        return np.full(df.shape, t_quantile(p, df.flat[0]))
    tail = np.minimum(p, 1 - p)
    return np.copysign(_upper_quantile(tail, -special.ndtri(tail), df), p - 0.5)


def _all_normal(df: Floats) -> bool:
    return not np.count_nonzero(df != np.inf)


def _lower_tail(t: Floats, df: Floats) -> Floats:
    """Return SciPy's distribution function, mended where it has only 8 digits: Cauchy's, near 0."""
    tail, cauchy = special.stdtr(df, t), df == 1
    return np.where(cauchy, np.arctan2(1, -t) / np.pi, tail) if np.count_nonzero(cauchy) else tail


def _upper_quantile(tail: Floats, z: Floats, df: Floats) -> Floats:
    """Return the t >= 0 with this upper tail, whose z-score is z."""
    if _all_normal(df):
        return z * np.ones(df.shape)
    # SciPy's inverse has few digits in some versions and fails far out in all, so it is checked.
    t = special.stdtrit(df, tail)
    settled = np.abs(_lower_tail(t, df) - tail) < 1e-13 * tail
    settled &= (z > 0) & (z < FAR_ZSCORE)
    if np.count_nonzero(settled) == settled.size:
        return -t
    t, z, df = as_floats(t, z, df)
    plain = (df == np.inf) | (z == 0) | (z == np.inf)
    t = np.where(plain, z, -t)
    rest = ~settled & ~plain
    if np.count_nonzero(rest):
        t[rest] = _newton_quantile(z[rest], df[rest])
    return t


def _newton_quantile(z: Floats, df: Floats) -> Floats:
    """Solve for log t, in which the log tail is concave, so that Newton's method can't fail."""
    with np.errstate(all="ignore"):
        growth = np.minimum(z * z / df, 1e4)
        log_t = np.log(z) + 0.5 * (growth + np.log(special.exprel(-growth)))
        active = log_t < 710
        for _ in range(50):
            if not np.count_nonzero(active):
                break
            log_tail, log_slope = _log_tail(log_t[active], df[active])
            miss = log_tail - special.log_ndtr(-z[active])
            step = miss * np.exp(-log_slope)
            log_t[active] += step
            active[active] = (np.abs(step) > 1e-8) & (np.abs(miss) > 1e-15)
        return np.exp(log_t)


def _log_tail(log_t: Floats, df: Floats) -> tuple[Floats, Floats]:
    """Return the log of the upper tail, and the log of minus its slope in log t."""
    log_odds = 2 * log_t - np.log(df)
    log_x, log_y = special.log_expit(-log_odds), special.log_expit(log_odds)
    x, y, a, b = as_floats(np.exp(log_x), np.exp(log_y), df / 2, 0.5)
    log_kernel = beta_log_kernel(x, y, a, b, log_x, log_y)
    log_tail = np.log(_lower_tail(-np.exp(log_t), df))
    log_slope = log_kernel - log_tail
    far = (log_tail < -0.5 * FAR_ZSCORE**2) | (log_t > np.log(_HUGE_T))
    if np.count_nonzero(far):
        log_slope[far] = np.log(2 * beta_fraction(x[far], y[far], a[far], b[far]))
        log_tail[far] = log_kernel[far] - log_slope[far]
    return log_tail, log_slope
