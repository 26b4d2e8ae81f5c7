"""Maximise the profile likelihood of counting channels, which may have several modes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows, find_crossing
from imlib.likelihood.roots import signed_root
from imlib.problems.poisson_signal.channels import TINY, Channels, Means

Source: TypeAlias = Callable[[Rows], Channels]

_BLOCK = 8_000
_ROWS_AT_ONCE = 50_000
_NEAR_ESTIMATE = np.sinh(np.linspace(-6, 6, 61))[:, None]
_ACROSS_SCALES = np.linspace(0, 1, 50)[:, None]
_FAR_OUT = np.array([[10], [1e3], [1e6], [1e20]])


def in_blocks(function: Callable[..., Array], width: int, *arrays: Any) -> Array:
    """`function` of 1-D arrays, a few values at a time, so that its work stays in the cache."""
    step, size = max(_BLOCK // width, 1), arrays[0].size
    if size <= step:
        return function(*arrays)
    parts = [function(*(a[i : i + step] for a in arrays)) for i in range(0, size, step)]
    return np.concatenate(parts, axis=-1)


@dataclass(frozen=True)
class Profile:
    """The profile likelihoods of a batch, maximised.

    Attributes
    ----------
    source : callable
        Gives the data sets with these numbers.
    width : int
        The number of channels.
    estimate, least_drop, information : ndarray
        ψ̂, which is infinite with no efficiency counts; the summed drop and j_p there.
    spread : ndarray
        A rough standard error.
    regular : ndarray of bool
        Whether the channels are measured well enough, and agree well enough, to leave the profile
        no turn at positive ψ but its maximum. The test comes from simulation, not proof.
    """

    source: Source
    width: int
    estimate: Array
    least_drop: Array
    information: Array
    spread: Array
    regular: Mask

    def root(self, psi: Array, rows: Rows) -> Array:
        """The likelihood root r."""
        data = self.source(rows)
        return self._root(data, data.fit(psi), psi, rows)

    def roots(self, psi: Array, rows: Rows, bayes: bool) -> tuple[Array, Array]:
        """r, and the log of the size of q or q_B."""
        data = self.source(rows)
        tilde = data.fit(psi)
        root = self._root(data, tilde, psi, rows)
        log_q = data.log_q(self.estimate[rows], psi, tilde, root, bayes)
        return root, log_q + (-0.5 if bayes else 0.5) * np.log(self.information[rows])

    def refit(self, chosen: Mask, change: Callable[[Channels], Channels]) -> "Profile":
        """The profiles after a change to the counts of the chosen data sets."""
        (some,) = np.nonzero(chosen)
        if not some.size:
            return self

        def source(rows: Rows) -> Channels:
            data, changed = self.source(rows), np.flatnonzero(chosen[rows])
            if changed.size == rows.size:
                return change(data)
            if changed.size:
                # `take` made these three, so they are ours to write to.
                for counts, new in zip(data[:3], change(data.take(changed)), strict=False):
                    counts[:, changed] = new
            return data

        part = maximise(lambda rows: source(some[rows]), some.size, self.width, self.estimate[some])
        columns = []
        for name in ("estimate", "least_drop", "information", "spread", "regular"):
            columns.append(getattr(self, name).copy())
            columns[-1][some] = getattr(part, name)
        return Profile(source, self.width, *columns)

    def nodes(self, rows: Rows) -> Array:
        """Values of ψ, in rising order, close enough to show each turn of the profile."""
        centre = np.nan_to_num(self.estimate[rows], posinf=0, neginf=0)
        return _nodes(self.source(rows), centre, self.spread[rows])

    def _root(self, data: Channels, means: Means, psi: Array, rows: Rows) -> Array:
        distance = self.estimate[rows] - psi
        drop = data.drop(means).sum(axis=0) - self.least_drop[rows]
        if (drop < 1e-9).any():
            # Here the difference is mostly rounding, and the area under the slope is not.
            area = np.abs(0.5 * distance * data.slope(means))
            drop = np.where((drop < 1e-9) & (area < 1e-10), area, drop)
        return signed_root(distance, drop)


@np.errstate(all="ignore")
def maximise(source: Source, count: int, width: int, start: Array | None = None) -> Profile:
    """Find the highest mode of each of `count` data sets of `width` channels."""
    parts = [
        _maximise(source, width, np.arange(first, min(first + _ROWS_AT_ONCE, count)), start)
        for first in range(0, max(count, 1), _ROWS_AT_ONCE)
    ]
    estimate, spread, least_drop, information, regular = np.concatenate(parts, axis=1)
    estimate[np.abs(estimate) < 1e-17 * spread] = 0
    return Profile(source, width, estimate, least_drop, information, spread, regular > 0)


def _maximise(source: Source, width: int, rows: Rows, start: Array | None) -> Array:
    def apply(function: Callable[..., Any], chosen: Mask | slice, *arrays: Array) -> Array:
        def of_rows(rows: Rows, *arrays: Array) -> Array:
            return np.array(function(source(rows), *arrays))

        return in_blocks(of_rows, width, rows[chosen], *(a[chosen] for a in arrays))

    guess, spread, estimate, blind, corner = apply(_begin, np.s_[:])
    blind, corner = blind > 0, corner > 0
    if width > 1:
        estimate[:] = 0
        if corner.any():
            corner[corner] = apply(_peaks_at_zero, corner, spread)
        if (smooth := ~blind & ~corner).any():
            if start is not None:
                guess = np.where(np.isfinite(start[rows]), start[rows], guess)
            near, far = (guess[smooth], spread[smooth]), 1e60 * spread[smooth]
            estimate[smooth] = _climb(source, width, rows[smooth], *near, -far, far)
    found = apply(_review, np.s_[:], estimate)
    if width > 1 and (unsure := (found[3] == 0) & ~blind).any():
        search = partial(_highest_mode, source, width)
        estimate[unsure] = in_blocks(search, width, rows[unsure], estimate[unsure], spread[unsure])
        regular = found[2, unsure]
        found[:, unsure] = apply(_review, unsure, estimate)
        found[2, unsure] *= regular
    if blind.any():
        estimate[blind], found[0, blind] = apply(_better_end, blind, spread)
    return np.vstack([estimate, spread, found[:3]])


def _begin(data: Channels) -> list[Any]:
    """A guess, the first channel's own estimate, and two kinds of data that need no climb."""
    own = Channels(*(column[:1] for column in data)).own_estimates()[0]
    return [*data.guess(), own, data.blind, (data.on + data.off).min(axis=0) <= 2 * TINY]


def _peaks_at_zero(data: Channels, spread: Array) -> Mask:
    """A channel with no signal or background counts puts a corner there."""
    step = 1e-15 * spread
    return (data.slope(data.fit(-step)) > 0) & (data.slope(data.fit(step)) < 0)


def _better_end(data: Channels, spread: Array) -> list[Array]:
    """ψ̂ and the drop with no efficiency counts, when the fit only improves away from 0."""
    below, above = (data.drop(data.fit(far * spread)).sum(axis=0) for far in (-1e25, 1e25))
    end = np.where(np.abs(above - below) < 1e-20, 0, np.copysign(np.inf, below - above))
    return [end, np.minimum(below, above)]


def _review(data: Channels, psi: Array) -> list[Any]:
    """The drop and j_p at a mode; whether the data are regular; whether no mode can be higher."""
    means, width = data.fit(psi), len(data.on)
    drop, counted = data.drop(means).sum(axis=0), data.calibration.sum(axis=0)
    # Twice the drop is about χ² on the number of channels, or a little more for small counts.
    calm = (drop < 0.65 * width + 3.5 * width**0.5 + 2) & (data.on.sum(axis=0) >= 3)
    present, vague = data.present, (data.off < 3) & (data.t < 5)
    strained = np.abs(means.efficiency * data.u / data.calibration - 1) > 0.5
    doubtful = (vague | strained | (data.calibration < 1)) & present
    regular = calm & (counted >= 50) & (doubtful.sum(axis=0) <= width / 100)
    information = data.information(means, psi)
    # A sharp mode at a positive ψ has no rival, unless a background is barely measured.
    sharp = (counted >= 30) & (information * psi**2 > 4) & ~(vague & present).any(axis=0)
    return [drop, information, regular | (width == 1), (psi > 0) & (regular | (calm & sharp))]


def _climb(
    source: Source, width: int, rows: Rows, start: Array, spread: Array, low: Array, high: Array
) -> Array:
    """A local maximum of each profile between `low` and `high`."""

    def scoring_step(psi: Array, rows: Rows) -> Array:
        # Unlike the slope, this is nearly linear in ψ. The constant keeps it from 0 where m is 0.
        data = source(rows)
        means = data.fit(psi)
        variance = data.variance(means, psi * psi) + 0.1 / width
        return data.slope(means) / (means.efficiency**2 / variance).sum(axis=0)

    def step(psi: Array, active: Rows) -> Array:
        return in_blocks(scoring_step, width, psi, rows[active]) / spread[active]

    return np.clip(find_crossing(step, start, spread, low, high), low, high)


def _highest_mode(source: Source, width: int, rows: Rows, found: Array, spread: Array) -> Array:
    """The best of the modes `found`, and of any others that a scan shows."""

    def drop(psi: Array, rows: Rows) -> Array:
        data = source(rows)
        return data.drop(data.fit(psi)).sum(axis=0)

    def slope(psi: Array, rows: Rows) -> Array:
        data = source(rows)
        return data.slope(data.fit(psi))

    data = source(rows)
    nodes, own = _nodes(data, found, spread), data.own_estimates()
    # Outside the channels' own estimates, they all pull the same way.
    rising = nodes < own.min(axis=0)
    index, owner = np.nonzero(~rising & (nodes <= own.max(axis=0)))
    rising[index, owner] = in_blocks(slope, width, nodes[index, owner], rows[owner]) > 0
    index, owner = np.nonzero(rising[:-1] & ~rising[1:])
    low, high = nodes[index, owner], nodes[index + 1, owner]
    new = (found[owner] < low) | (found[owner] > high)
    if not new.any():
        return found
    owner, low, high = owner[new], low[new], high[new]
    others = _climb(source, width, rows[owner], (low + high) / 2, spread[owner], low, high)
    modes, owner = np.append(found, others), np.append(np.arange(rows.size), owner)
    order = np.lexsort((in_blocks(drop, width, modes, rows[owner]), owner))
    return modes[order[np.searchsorted(owner[order], np.arange(rows.size))]]


def _nodes(data: Channels, centre: Array, spread: Array) -> Array:
    """Even steps near `centre`, and geometric ones across the scales of all the channels."""
    on, off, calibration, t, u = data
    unit, present = u / (calibration + 0.5), data.present
    least = np.where(present, unit * np.minimum(off + 0.5, 10) / (1 + t), np.inf).min(axis=0)
    most = np.where(present, unit * (on + (off + 1) / t + 1), 0).max(axis=0)
    least, most = np.minimum(least, spread) / 300, np.maximum(most, spread) * 30
    sizes = np.vstack([least * (most / least) ** _ACROSS_SCALES, most * _FAR_OUT])
    return np.sort(np.vstack([-sizes, sizes, centre + spread * _NEAR_ESTIMATE]), axis=0)
