"""A set of parameter values: an interval, perhaps with a gap in it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.display import digits_to_separate, first_few, number, plain


class Region:
    """A confidence or plausibility region, for one data set or a batch.

    It unpacks, indexes and converts to an array as the pair ``low, high``: the ends of the
    smallest interval that holds it. Two rays therefore unpack as −inf, inf; `pieces` has the rays
    themselves. `select` picks data sets from a batch.

    Parameters
    ----------
    low, high : array_like
        The ends, which belong to the region.
    gap : pair of array_like, optional
        An open interval that is left out. It is empty where its ends are equal.

    Examples
    --------
    >>> from imlib import Region
    >>> rays = Region(-math.inf, math.inf, gap=(-2, 1))
    >>> rays
    (-inf, -2] ∪ [1, inf)
    >>> 0 in rays, 3 in rays
    (False, True)
    """

    def __init__(
        self, low: ArrayLike, high: ArrayLike, gap: tuple[ArrayLike, ArrayLike] | None = None
    ) -> None:
        self._low, self._high = checks.broadcast(
            low=checks.values("low", low, "number"), high=checks.values("high", high, "number")
        )
        checks.require_values(self._low <= self._high, "low", self._low, "at most high")
        self._gap = None
        if gap is not None:
            ends = [checks.values("gap", end, "number") for end in checks.pair("gap", gap)]
            self._low, self._high, start, end = checks.broadcast(
                low=self._low, high=self._high, gap_start=ends[0], gap_end=ends[1]
            )
            inside = (start >= end) | ((start >= self._low) & (end <= self._high))
            checks.require(inside, "gap must lie between low and high")
            self._gap = start, end

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch; ``()`` for one data set."""
        return self._low.shape

    @property
    def low(self) -> Any:
        """The least value in the region."""
        return plain(self._low)

    @property
    def high(self) -> Any:
        """The greatest value in the region."""
        return plain(self._high)

    @property
    def gap(self) -> tuple[Any, Any]:
        """The ends of the open interval that is left out; equal where there is none."""
        low, high = self._gap or (self._high, self._high)
        exists = low < high
        return plain(np.where(exists, low, self._high)), plain(np.where(exists, high, self._high))

    @property
    def pieces(self) -> tuple[tuple[float, float], ...]:
        """The ``(low, high)`` pairs that make up one data set's region."""
        if self.shape:
            raise ValueError("pieces is for one data set, as in region.select(0).pieces")
        start, end = self.gap
        return ((self.low, start), (end, self.high)) if start < end else ((self.low, self.high),)

    def contains(self, psi: ArrayLike) -> Any:
        """Whether `psi`, broadcast against the batch, lies in the region."""
        psi = checks.values("psi", psi, "number")
        checks.common_shape({"psi": psi.shape, "the batch": self.shape})
        inside = (self._low <= psi) & (psi <= self._high)
        if self._gap is not None:
            inside = inside & ((psi <= self._gap[0]) | (psi >= self._gap[1]))
        return plain(inside)

    def __contains__(self, psi: float) -> bool:
        inside = self.contains(psi)
        if not isinstance(inside, bool):
            raise ValueError("`in` is for one value and one data set: use region.contains(psi)")
        return inside

    def __iter__(self) -> Iterator[Any]:
        return iter((self.low, self.high))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: int | slice) -> Any:
        return tuple(self)[index]

    def select(self, index: Any) -> "Region":
        """The regions of some data sets of the batch."""
        gap = self._gap and (self._gap[0][index], self._gap[1][index])
        return Region(self._low[index], self._high[index], gap)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Region):
            return NotImplemented
        return np.array_equal([*self, *self.gap], [*other, *other.gap])

    def __format__(self, spec: str) -> str:
        if self.shape:
            members = (format(self.select(index), spec) for index in np.ndindex(self.shape))
            return f"{first_few(members)} (shape {self.shape})"
        digits = digits_to_separate(end for piece in self.pieces for end in piece)
        parts = []
        for low, high in self.pieces:
            first, last = (format(v, spec) if spec else number(v, digits) for v in (low, high))
            opening, closing = "[("[math.isinf(low)], "])"[math.isinf(high)]
            parts.append(f"{{{first}}}" if low == high else f"{opening}{first}, {last}{closing}")
        return " ∪ ".join(parts)

    def __repr__(self) -> str:
        return format(self)
