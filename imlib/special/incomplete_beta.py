"""The beta distribution function as a z-score."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.special.elementary import Floats, as_floats, expm1mx, stirling_error

# SciPy's tails underflow, or lose digits on the way, somewhat beyond this z-score.
FAR_ZSCORE = 30.0
# So far out, the continued fractions for the tails settle within this many terms.
FRACTION_TERMS = 10
# From this shape on, the saddlepoint z-score is right to 1e-9, and SciPy is slow or inaccurate.
LARGE_SHAPE = 1e5


def beta_zscore(
    x: ArrayLike, a: ArrayLike, b: ArrayLike, complement: ArrayLike | None = None
) -> Floats:
    """Return the z-score of the Beta(a, b) distribution function at x.

    Parameters
    ----------
    x : array_like
        Points of [0, 1].
    a, b : array_like
        Shapes, up to 1e15. As binomial tails need, a = 0 gives inf and b = 0 gives -inf.
    complement : array_like, optional
        1 - x, where the caller knows it more accurately than the subtraction gives.

    Examples
    --------
    >>> beta_zscore([0.5, 1e-200], 3, 2).round(4).tolist()
    [-0.4888, -52.4459]
    """
    x, a, b = np.asarray(x, dtype=float), np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    y = 1 - x if complement is None else np.asarray(complement, dtype=float)
    # Reflect, so that SciPy sees whichever of x and 1 - x has more digits.
    flip = x > y
    if reflected := np.count_nonzero(flip):
        x, y, a, b = np.minimum(x, y), np.maximum(x, y), np.where(flip, b, a), np.where(flip, a, b)
    ordinary_x, large = x, b >= LARGE_SHAPE
    if np.count_nonzero(large):
        ordinary_x = np.where(large & (a >= LARGE_SHAPE), np.nan, x)
        # For whole shapes SciPy sums powers of a rounded 1 - x, which a large b magnifies.
        b = np.where(large & (a < LARGE_SHAPE), np.nextafter(b, np.inf), b)
    zscore = special.ndtri(special.betainc(a, b, ordinary_x))
    settled = (zscore > -FAR_ZSCORE) & (zscore < 3)
    if np.count_nonzero(settled) < settled.size:
        zscore, x, y, a, b = as_floats(zscore, x, y, a, b)
        zscore, rest = zscore.copy(), ~settled
        zscore[rest] = _tail_zscore(zscore[rest], x[rest], y[rest], a[rest], b[rest])
    return np.where(flip, -zscore, zscore)[()] if reflected else zscore[()]


def _tail_zscore(zscore: Floats, x: Floats, y: Floats, a: Floats, b: Floats) -> Floats:
    """Mend the z-scores that SciPy's lower tail can't give, for x <= y."""
    upper = zscore > 0
    zscore[upper] = -special.ndtri(special.betaincc(a[upper], b[upper], x[upper]))
    inside = (x > 0) & (a > 0) & (b > 0)
    large = inside & (np.minimum(a, b) >= LARGE_SHAPE)
    far = inside & (np.abs(zscore) > FAR_ZSCORE)
    if np.count_nonzero(large):
        zscore[large] = _saddlepoint_zscore(x[large], y[large], a[large], b[large])
    if np.count_nonzero(far):
        point = x[far], y[far], a[far], b[far]
        log_kernel = beta_log_kernel(*point, np.log(x[far]), np.log(y[far]))
        log_tail = log_kernel - np.log(beta_fraction(*point, upper[far]))
        zscore[far] = -np.sign(zscore[far]) * special.ndtri_exp(log_tail)
    zscore[(x == 0) | (b == 0)] = -np.inf
    zscore[a == 0] = np.inf
    return zscore


def _drop(x: Floats, y: Floats, a: Floats, b: Floats, log_x: Floats, log_y: Floats) -> Floats:
    """Return how far a log x + b log y lies below its maximum."""
    excess = b * x - a * y
    # The logs of x and of y over their values at the maximum.
    first = np.where(np.abs(excess) < a / 2, special.log1p(excess / a), log_x + np.log1p(b / a))
    second = np.where(np.abs(excess) < b / 2, special.log1p(-excess / b), log_y + np.log1p(a / b))
    return a * expm1mx(first) + b * expm1mx(second)


def beta_log_kernel(
    x: Floats, y: Floats, a: Floats, b: Floats, log_x: Floats, log_y: Floats
) -> Floats:
    """Return the log of x^a y^b / B(a, b) for y = 1 - x; either may have underflowed."""
    stirling = stirling_error(a + b) - stirling_error(a) - stirling_error(b)
    return stirling - 0.5 * np.log(2 * np.pi * (1 / a + 1 / b)) - _drop(x, y, a, b, log_x, log_y)


def beta_fraction(x: Floats, y: Floats, a: Floats, b: Floats, upper: ArrayLike = False) -> Floats:
    """Return the kernel over the lower tail I_x(a, b), or over the `upper` one, far out in it.

    This is DiDonato and Morris's continued fraction, whose terms don't cancel at large shapes.
    """
    x, y, a, b = np.where(upper, (y, x, b, a), (x, y, a, b))
    shortfall = a * y - b * x + 1
    rest = np.zeros_like(x)
    for m in range(FRACTION_TERMS, 0, -1):
        width = a + (2 * m - 1)
        term = m * (b - m) * x / width
        denominator = m + term + (a + m) / (width + 2) * (shortfall + m * (1 + y))
        rest = (a + (m - 1)) / width * (a + b + (m - 1)) * x * term / (denominator + rest)
    return a / (a + 1) * shortfall + rest


def _saddlepoint_zscore(x: Floats, y: Floats, a: Floats, b: Floats) -> Floats:
    """Return r + log(q / r) / r, whose error is of order min(a, b)^(-3/2)."""
    q = (b * x - a * y) * np.sqrt(1 / a + 1 / b)
    r = np.copysign(np.sqrt(2 * _drop(x, y, a, b, np.log(x), np.log(y))), q)
    return saddlepoint_zscore(r, q, (b - a) / (3 * np.sqrt(a * b * (a + b))))


def saddlepoint_zscore(r: Floats, q: Floats, central_shift: Floats) -> Floats:
    """Return r + log(q / r) / r, with the second term's limit in its place next to r = 0."""
    with np.errstate(all="ignore"):
        return r + np.where(np.abs(r) < 1e-5, central_shift, np.log(q / r) / r)
