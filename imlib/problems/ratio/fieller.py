"""The marginal IM for a ratio of normal means (Martin and Liu, §4.2), which is Fieller's solution.

Write the errors of two estimates a and b with independent standard normals::

    a − E(a) = own Z₁ + shared Z₂,    b − E(b) = error Z₂

At the true ratio ψ, ``T(ψ) = (a − ψb) / hypot(own, shared − ψ error)`` is normal, or Student's t
if the three scales are estimated. T is not monotone. Join the two ends of the line into a circle:
its size then has one zero, at a/b, and one maximum. So every region is an arc about a/b, and an
arc through infinity is two rays.
"""

from functools import cached_property

import numpy as np
from scipy.special import ndtr

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.region import Region
from imlib.core.significance import Significance
from imlib.special import t_quantile, t_zscore


def fieller(a: Array, b: Array, own: Array, shared: Array, error: Array, df: Array) -> "Fieller":
    """W for the ratio of the means of `a` and `b`. All but `df` have the shape of the batch."""
    # Powers of two bring both estimates near 1 without rounding, so that no square overflows.
    top = np.frexp(np.maximum(np.abs(a), np.maximum(own, np.abs(shared))))[1]
    bottom = np.frexp(np.maximum(np.abs(b), error))[1]
    checks.require(np.abs(top - bottom) < 997, "the ratio must be of size 1e-300 to 1e300")
    unit = np.ldexp(1.0, top - bottom)
    a, own, shared = (np.ldexp(part, -top) for part in (a, own, shared))
    b, error = np.ldexp(b, -bottom), np.ldexp(error, -bottom)
    with np.errstate(all="ignore"):
        estimate = np.where(a == 0, 0.0, a / b * unit)
    # A plot centred on a nearly infinite estimate would hide the gap between the rays.
    start = np.clip(estimate, -8 * unit, 8 * unit)
    data = a, b, own, shared, error, df, unit
    return Fieller(_zscore, data, estimate, unit, start=start, reach=np.inf)


def _zscore(psi: Array, *data: Array) -> Array:
    a, b, own, shared, error, df, unit = data
    ratio = psi / unit
    # Dividing through by a large ratio gives T its limits at infinity.
    weight, slope = 1 / np.maximum(np.abs(ratio), 1), np.clip(ratio, -1, 1)
    contrast = weight * a - slope * b
    t = contrast / np.hypot(weight * own, weight * shared - slope * error)
    return t_zscore(np.where((contrast == 0) | (ratio == a / b), 0, t), df)


class Fieller(Significance):
    """A W that is not monotone, so that one-sided answers come from the two-sided plausibility.

    A one-sided limit is that end of the two-sided region at the same level, and a one-sided
    p-value is the plausibility of the null ray. Both are conservative.
    """

    def pvalues(self, psi: Array) -> tuple[Array, Array, Array]:
        """The plausibilities of `psi`, of the ray above it and of the ray below it."""
        point = self._plausibility(psi)
        ray = np.maximum(point, self._at_infinity)
        less = np.where(psi <= self.estimate, 1.0, ray)
        return point, less, np.where(psi >= self.estimate, 1.0, ray)

    def supremum(self, low: Array, high: Array, closed: bool) -> Array:
        """The greatest plausibility between `low` and `high`: at the estimate, or at an end."""
        at_ends = np.maximum(self._plausibility(low), self._plausibility(high))
        greatest = np.where((low <= self.estimate) & (self.estimate <= high), 1.0, at_ends)
        return np.where(closed | (low < high), greatest, 0.0)

    def region(self, alpha: float, alternative: str) -> Region:
        """An interval, two rays or the whole line; a single ray between the first two."""
        a, b, own, shared, error, df, unit = self.data
        # The cap keeps the squares finite.
        q = np.minimum(-t_quantile(alpha / 2, df), 1e150)
        with np.errstate(all="ignore"):
            # T² ≤ q² reads: square ψ² − 2 linear ψ + constant ≤ 0.
            square = (np.abs(b) - q * error) * (np.abs(b) + q * error)
            linear = a * b - q * q * shared * error
            constant = a * a - q * q * (own * own + shared * shared)
            # The discriminant over q², with its large terms cancelled by hand.
            discriminant = (a * error - b * shared) ** 2 + own * own * square
            # Each root in the form that adds like signs: one stays finite as `square` passes 0.
            total = linear + np.copysign(q * np.sqrt(discriminant), linear)
            roots = total / square * unit, constant / total * unit
        # If a is an exact multiple of b, errors included, the discriminant is only rounding error.
        real = (discriminant > (1e-14 * b * shared) ** 2) & (total != 0)
        first = np.where(real, np.minimum(*roots), self.estimate)
        second = np.where(real, np.maximum(*roots), self.estimate)
        between = (square > 0) | ((square == 0) & real)
        # Rounding must not push the estimate out of a very short interval.
        low = np.where(between, np.minimum(first, self.estimate), -np.inf)
        high = np.where(between, np.maximum(second, self.estimate), np.inf)
        if alternative == "two-sided":
            return Region(low, high, gap=(first, np.where(between, first, second)))
        return Region(-np.inf, high) if alternative == "less" else Region(low, np.inf)

    def _plausibility(self, psi: Array) -> Array:
        return np.asarray(2 * ndtr(-np.abs(self.zscores(psi)[0])))

    @cached_property
    def _at_infinity(self) -> Array:
        """The limit at either end of the line: the p-value of a zero denominator."""
        return self._plausibility(np.asarray(np.inf))
