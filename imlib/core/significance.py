"""The significance function W of a batch of data sets, its tails and its inverse."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.special import ndtr, ndtri

from imlib.core import checks
from imlib.core.blocks import blocks
from imlib.core.checks import Array, Mask
from imlib.core.region import Region
from imlib.core.search import Rows, find_crossing, read_off
from imlib.core.space import REAL, Space

ZScore: TypeAlias = Callable[..., Array | tuple[Array, Array]]

ALTERNATIVES = ("two-sided", "less", "greater")


@dataclass(frozen=True, eq=False)
class Significance:
    """What a method supplies: W as a z-score, and where to look for its crossings.

    A z-score keeps both tails to full relative accuracy, stays finite where they underflow, and is
    nearly linear in ψ, which makes it quick to invert.

    Parameters
    ----------
    zscore : callable
        ``zscore(psi, *data)`` is Φ⁻¹(W(ψ)), falling in ψ. `psi` is 1-D, and each array of `data`
        has one row for each of its values. Where the tails overlap, as they do for counts, it
        returns a pair: Φ⁻¹ of P(T ≤ t) and of P(T < t). It is called with NumPy's warnings off,
        and only inside the space (ends included, if closed) unless that `extends`. NaN means that
        there is no answer, and becomes an error that gives `failure` as the reason.
    data : tuple of ndarray
        The statistics that `zscore` needs. Each broadcasts to the shape of the batch, or has that
        shape followed by axes of its own.
    estimate : ndarray
        The point estimate. It has the shape of the batch.
    spread : ndarray
        A rough standard error on the search scale of the space: positive and finite.
    space : Space
        The values that ψ may take.
    start : ndarray, optional
        The ψ about which to search, if not the estimate. It must be finite on the search scale.
    limit : callable, optional
        A closed-form inverse. ``limit(tail, side, *data)`` is the upper (`side` = 1) or lower
        (−1) limit that leaves the probability `tail` beyond it.
    reach : float
        W is taken to have reached its limit this many spreads from the start.
    resolution : float
        For a simulated W, its smallest step; otherwise 0.
    cheap : bool
        Whether `zscore` is analytic, and costs little more for dozens of values than for one.
    failure : str
        What a NaN from `zscore` or `limit` means.
    """

    zscore: ZScore
    data: tuple[Array, ...]
    estimate: Array
    spread: Array
    space: Space = REAL
    start: Array | None = None
    limit: Callable[..., Array] | None = None
    reach: float = 1e100
    resolution: float = 0.0
    cheap: bool = False
    failure: str = "the significance function cannot be computed for these data"

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch."""
        return self.estimate.shape

    def zscores(self, psi: Array) -> tuple[Array, Array]:
        """The raw z-scores of P(T ≤ t) and P(T < t), with `psi` broadcast over the batch."""
        shape = checks.common_shape({"psi": psi.shape, "the batch": self.shape})
        rows = np.arange(self.estimate.size).reshape(self.shape)
        rows = (rows if rows.shape == shape else np.broadcast_to(rows, shape)).ravel()
        flat = (psi if psi.shape == shape else np.broadcast_to(psi, shape)).ravel()
        both = np.empty((2, flat.size))
        with np.errstate(all="ignore"):
            for block in self._blocks(flat.size):
                both[0, block], both[1, block] = self._zscores_anywhere(flat[block], rows[block])
        self._refuse_nan(both[0], rows)
        self._refuse_nan(both[1], rows)
        return both[0].reshape(shape), both[1].reshape(shape)

    def pvalues(self, psi: Array) -> tuple[Array, Array, Array]:
        """The two-sided, "less" and "greater" p-values, under the elastic rule at the ends."""
        less, greater = self._tails(psi, np.True_)
        return np.minimum(2 * np.minimum(less, greater), 1), less, greater

    def pvalue(self, psi: Array, alternative: str) -> Array:
        """One of `pvalues`. A subclass may have a cheaper way to get one alone."""
        return self.pvalues(psi)[ALTERNATIVES.index(alternative)]

    def supremum(self, low: Array, high: Array, closed: bool) -> Array:
        """The greatest plausibility between `low` and `high`; 0 if no possible ψ lies there."""
        space = self.space
        less = self._tails(low, closed | (low < space.low))[0]
        greater = self._tails(high, closed | (high > space.high))[1]
        # One tail falls and the other rises, so the peak is inside unless an end rules it out.
        greatest = np.minimum(2 * np.minimum(less, greater), 1)
        if closed:
            return greatest
        return np.where((low < high) & (low < space.high) & (high > space.low), greatest, 0.0)

    def region(self, alpha: float, alternative: str) -> Region:
        """The values of ψ whose p-value exceeds `alpha`."""
        self.require_resolution(alpha, alternative)
        if alternative == "two-sided":
            low, high = self._limits(alpha / 2, (-1, 1))
            return Region(np.minimum(low, high), high)  # Rounding can cross them at levels near 0.
        if alternative == "less":
            return Region(np.full(self.shape, self.space.low), self._limits(alpha, (1,))[0])
        return Region(self._limits(alpha, (-1,))[0], np.full(self.shape, self.space.high))

    def require_resolution(self, alpha: float, alternative: str) -> None:
        """Refuse a level that a simulated W cannot reach."""
        tail = alpha / 2 if alternative == "two-sided" else min(alpha, 1 - alpha)
        if tail < self.resolution * (1 - 1e-9):
            raise ValueError(
                f"level {1 - alpha:.15g} is beyond the resolution of the simulation: it needs "
                f"n_resamples of at least {math.ceil((1 - 1e-9) / tail) - 1:,}"
            )

    def misfit(self) -> Array:
        """The smallest tail that the elastic rule sets aside; 1 where it has no end to act on."""
        space, tail = self.space, np.ones(self.shape)
        if space.closed and space.low > -math.inf:
            tail = ndtr(self.zscores(np.asarray(space.low))[0])
        if space.closed and space.high < math.inf:
            tail = np.minimum(tail, ndtr(-self.zscores(np.asarray(space.high))[1]))
        return tail

    def _tails(self, psi: Array, elastic: Mask | np.bool_) -> tuple[Array, Array]:
        """P(T ≤ t) and P(T ≥ t) as evidence about a ψ that must lie in the space."""
        space = self.space
        if not space.closed:
            at_most, below = self.zscores(psi)
            return ndtr(at_most), ndtr(-below)
        at_most, below = self.zscores(np.clip(psi, space.low, space.high))
        less = np.where(elastic & (psi <= space.low) & (space.low > -math.inf), 1, ndtr(at_most))
        more = np.where(elastic & (psi >= space.high) & (space.high < math.inf), 1, ndtr(-below))
        return np.where(psi > space.high, 0.0, less), np.where(psi < space.low, 0.0, more)

    def _limits(self, tail: float, sides: tuple[int, ...]) -> list[Array]:
        """The lower (side −1) and upper (side 1) limits that leave `tail` beyond them."""
        count = self.estimate.size
        rows = np.arange(len(sides) * count) % max(count, 1)
        found = np.empty((len(sides), count))
        with np.errstate(all="ignore"):
            if self.limit is None:
                signs, flat = np.repeat(np.array(sides, float), count), found.reshape(-1)
                for block in self._blocks(rows.size):
                    flat[block] = self._search(ndtri(tail), signs[block], rows[block])
            else:
                for block in self._blocks(count):
                    data = [column[block] for column in self.columns]
                    for index, side in enumerate(sides):
                        found[index, block] = self.limit(tail, side, *data)
        self._refuse_nan(found.reshape(-1), rows)
        found = np.minimum(np.maximum(found, self.space.low), self.space.high)
        return [ends.reshape(self.shape) for ends in found]

    def _search(self, z: float, sides: Array, rows: Rows) -> Array:
        targets, upper = z * sides, sides > 0

        def excess(u: Array, active: Rows) -> Array:
            at_most, below = self._zscore_rows(self.space.from_search(u), rows[active])
            zscore = at_most if at_most is below else np.where(upper[active], at_most, below)
            return zscore - targets[active]

        start, spread, lowest, highest = (column[rows] for column in self._search_range)
        task = excess, start - targets * spread, spread, lowest, highest
        roots = read_off(*task) if self.cheap and rows.size <= 4 and not self.resolution else None
        if roots is None:
            roots = find_crossing(*task, smooth=not self.resolution)
        return self.space.from_search(roots)

    def _zscore_rows(self, psi: Array, rows: Rows) -> tuple[Array, Array]:
        zscore = self.zscore(psi, *[column[rows] for column in self.columns])
        return zscore if isinstance(zscore, tuple) else (zscore, zscore)

    def _zscores_anywhere(self, psi: Array, rows: Rows) -> tuple[Array, Array]:
        """The z-scores at any ψ: their limits far out, and ±inf where W is not defined."""
        space = self.space
        low, high = (-math.inf, math.inf) if space.extends else (space.low, space.high)
        start, spread, lowest, highest = (column[rows] for column in self._search_range)
        if space.extends:
            lowest, highest = start - self.reach * spread, start + self.reach * spread
        near = np.minimum(np.maximum(psi, space.from_search(lowest)), space.from_search(highest))
        at_end = ((psi == low) | (psi == high)) & np.isfinite(psi)
        outside = (psi < low) | (psi > high)
        if space.closed:
            near[at_end] = psi[at_end]
        else:
            outside |= at_end
        if not outside.any():
            return self._zscore_rows(near, rows)
        at_most = np.where(psi <= low, np.inf, -np.inf)
        below, inside = at_most.copy(), ~outside
        if inside.any():
            at_most[inside], below[inside] = self._zscore_rows(near[inside], rows[inside])
        return at_most, below

    def _refuse_nan(self, values: Array, rows: Rows) -> None:
        undefined = np.isnan(values)
        if undefined.any():
            ok = np.ones(self.estimate.size, bool)
            ok[rows[undefined]] = False
            checks.require(ok.reshape(self.shape), self.failure)

    def _blocks(self, count: int) -> list[slice]:
        width = max([1, *(math.prod(column.shape[1:]) for column in self.columns)])
        return blocks(count, width)

    def _flatten(self, array: Array) -> Array:
        """One row per data set."""
        array, depth = np.asarray(array), len(self.shape)
        if array.ndim <= depth and array.shape != self.shape:
            array = np.broadcast_to(array, self.shape)
        return array.reshape((self.estimate.size, *array.shape[depth:]))

    @cached_property
    def columns(self) -> list[Array]:
        """Each array of `data`, with one row for each data set."""
        return [self._flatten(array) for array in self.data]

    @cached_property
    def _search_range(self) -> tuple[Array, Array, Array, Array]:
        """The start, the spread and the ends of the search, on the search scale."""
        lowest, highest = self.space.searchable
        start = self._flatten(self.estimate if self.start is None else self.start)
        start, spread = self.space.to_search(start), self._flatten(self.spread)
        # A start beyond a closed end is drawn in, so that the range is never empty.
        middle, reach = np.minimum(np.maximum(start, lowest), highest), self.reach * spread
        start = np.where(np.isfinite(start), start, middle)
        return (
            start,
            spread,
            np.maximum(middle - reach, lowest),
            np.minimum(middle + reach, highest),
        )
