"""The values that the interest parameter may take, and the scale on which to search them."""

import math
import sys
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from imlib.core.checks import Array


@dataclass(frozen=True)
class Space:
    """An interval of parameter values.

    Its *search scale* is the log of the distance to a single finite end, the logit between two,
    and ψ itself on the whole line or when `linear` is set.

    Parameters
    ----------
    low, high : float
        The ends.
    closed : bool
        Whether the finite ends belong to the space.
    linear : bool
        Search ψ itself, although an end is finite.
    extends : bool
        W is defined beyond the ends too. They restrict conclusions, and leave W alone.
    """

    low: float = -math.inf
    high: float = math.inf
    closed: bool = False
    linear: bool = False
    extends: bool = False

    @cached_property
    def warped(self) -> tuple[bool, bool]:
        """Whether the search scale sends each end to infinity."""
        return (
            not self.linear and self.low > -math.inf,
            not self.linear and self.high < math.inf,
        )

    def to_search(self, psi: Array) -> Array:
        """ψ on the search scale."""
        below, above = self.warped
        if below and above:
            return np.log(psi - self.low) - np.log(self.high - psi)
        if above:
            return -np.log(self.high - psi)
        return np.log(psi - self.low) if below else psi

    def from_search(self, u: Array) -> Array:
        """The inverse of `to_search`."""
        below, above = self.warped
        if below and above:
            gap = (self.high - self.low) * expit(-np.abs(u))
            return np.where(u < 0, self.low + gap, self.high - gap)
        if above:
            return self.high - np.exp(-u)
        return self.low + np.exp(u) if below else u

    @cached_property
    def searchable(self) -> tuple[float, float]:
        """The most extreme floats of the space, on the search scale."""
        ends = np.array([self.low, self.high]).clip(-sys.float_info.max, sys.float_info.max)
        if any(self.warped) or not self.closed:
            step = np.maximum(np.abs(ends) * 1e-15, sys.float_info.min)
            ends += np.where(np.isinf([self.low, self.high]), 1e-12 * np.abs(ends), step) * [1, -1]
        low, high = self.to_search(ends)
        return float(low), float(high)


REAL = Space()
POSITIVE = Space(0.0)
