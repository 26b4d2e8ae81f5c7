"""The tails of an auxiliary variable as z-scores, from its distribution or from draws of it."""

from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, ndtri_exp

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.distributions import is_discrete, method

NEGLIGIBLE = 1e-10
"""A probability that SciPy's distribution functions may get wrong through rounding alone."""

# Beyond this z-score, a tail underflows.
_UNDERFLOW = 37.5
# A tail equal to 1 − level must reject. This part of a draw stops rounding from deciding otherwise.
_NUDGE = 1e-8


class Draws:
    """The distribution of B simulated values and the observed one, whose tails are (k + 1)/(B + 1).

    Counting the observed value is what makes a p-value valid at any B.
    """

    def __init__(self, values: Array) -> None:
        self._sorted = np.sort(values)

    def cdf(self, value: Array) -> Array:
        """The share at or below `value`."""
        count = np.searchsorted(self._sorted, value, side="right") + 1 - _NUDGE
        return np.where(np.isnan(value), np.nan, count / (self._sorted.size + 1))

    def sf(self, value: Array) -> Array:
        """The share above `value`."""
        return 1 - self.cdf(value)

    def pmf(self, value: Array) -> Array:
        """The share equal to `value`."""
        below = np.searchsorted(self._sorted, value) + _NUDGE
        return self.cdf(value) - below / (self._sorted.size + 1)


def tail_zscores(distribution: Any, value: Array) -> Array:
    """Φ⁻¹ of P(auxiliary ≤ value) and of P(auxiliary < value), stacked."""
    lower, discrete = np.asarray(distribution.cdf(value)), is_discrete(distribution)
    upper = 1 - lower
    if (upper < 1e-3).any():  # The subtraction has lost digits.
        upper = method(distribution, "sf")(value)
    at_most = below = _zscore(lower, upper)
    if discrete:
        atom = distribution.pmf(value)
        impossible = (atom == 0) & (np.minimum(lower, upper) > NEGLIGIBLE)
        checks.require(
            not impossible.any(),
            "pivot must be a value that the discrete auxiliary can take, such as a whole number, "
            f"but it is {value.flat[impossible.argmax()]}",
        )
        below = _zscore(np.maximum(lower - atom, 0), upper + atom)
    both = np.array([at_most, below])
    far = (at_most < -_UNDERFLOW) | (below > _UNDERFLOW)
    if far.any():
        # Take the density to fall exponentially from here on, at its present rate.
        log_density = distribution.logpmf if discrete else distribution.logpdf
        step, side = 1.0 if discrete else 1e-10 * np.abs(value), np.sign(lower - upper)
        here, further = log_density(value), log_density(value + side * step)
        zscore = -side * ndtri_exp(here + np.log(step) - np.log(-np.expm1(further - here)))
        both = np.where(far & ~np.isnan(zscore), zscore, both)
    return both


def _zscore(lower: Array, upper: Array) -> Array:
    """The z-score of two tails that sum to 1, from the smaller, which has all its digits."""
    return np.copysign(ndtri(np.minimum(lower, upper)), lower - upper)


def mid_p_zscore(both: Array) -> Array:
    """One z-score for the two of a discrete variable: that of the middle of its jump."""
    return _zscore(ndtr(both).mean(axis=0), ndtr(-both).mean(axis=0))
