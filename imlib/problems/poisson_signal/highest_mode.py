"""Maximise the profile likelihood of counting channels, which may have several modes."""

from typing import Any, NamedTuple

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows, find_crossing
from imlib.likelihood.roots import signed_root
from imlib.problems.poisson_signal.channel_likelihood import Channels
from imlib.problems.poisson_signal.pooled_counts import pooled_estimate

# Where a scan looks, in standard errors: about the estimate, and at every scale on each side of 0.
_ABOUT_ESTIMATE = np.sinh(np.linspace(-6, 6, 81))[:, None]
_ABOUT_ZERO = 1e-4 * np.sinh(np.linspace(-22, 22, 100))[:, None]


class Profile(NamedTuple):
    """The profile likelihoods of a batch, with ψ̂, a rough error, and the drop and j_p at ψ̂."""

    data: Channels
    peak: Array  # Those four, with a column for each data set.

    def roots(self, psi: Array, rows: Rows, method: str = "r") -> Array:
        """r for the data sets numbered `rows`; under it, log|q| if `method` has a q."""

        def block(data: Channels, psi: Array, peak: Array) -> Any:
            estimate, _, least, information = peak.T
            tilde = data.fit(psi)
            distance, fall = estimate - psi, data.drop(tilde) - least
            # Very near the top that difference is mostly rounding, and the slope's area is not.
            area = np.abs(0.5 * distance * data.slope(tilde))
            r = signed_root(distance, np.where((fall < 1e-9) & (area < 1e-10), area, fall))
            if method == "r":
                return r
            return [r, data.log_q(estimate, information, psi, tilde, method)]

        return self.data.apply(block, rows, psi, self.peak.T[rows])


def maximise(data: Channels, scan: bool = True) -> tuple[Profile, Mask]:
    """Each data set's mode, and whether it is regular. With `scan`, others get their highest."""
    width, count = data.on.shape
    rows = np.arange(count)
    # One channel's pooled estimate is its maximum already.
    estimate, spread = data.apply(pooled_estimate, rows)
    if width > 1 and count:
        estimate = _climb(data, estimate, spread, -1e60 * spread, 1e60 * spread)
    found = data.apply(_describe, rows, estimate)
    regular = (found[2] > 0) | (width == 1)
    if scan and (unsure := rows[~regular]).size:
        estimate[unsure] = data.apply(_scan, unsure, estimate[unsure], spread[unsure])
        found[:, unsure] = data.apply(_describe, unsure, estimate[unsure])
    return Profile(data, np.array([estimate, spread, *found[:2]])), regular


def nodes(estimate: Array, spread: Array) -> Array:
    """Rising values of ψ that show each turn of the profile, in a column for each data set."""
    return np.sort(np.vstack([estimate + spread * _ABOUT_ESTIMATE, spread * _ABOUT_ZERO]), axis=0)


def _describe(data: Channels, psi: Array) -> list[Array | Mask]:
    """The drop and j_p at a mode, and whether the data are regular.

    They are if the channels agree, and are measured, too well to leave room for a higher mode or
    for another turn at a positive ψ. The thresholds come from simulation.
    """
    means, present = data.fit(psi), data.present
    drop, width = data.drop(means), present.sum(axis=0)
    # Twice the drop is about χ² on the number of channels, or a little more for small counts.
    regular = drop < 0.65 * width + 3.5 * width**0.5 + 2
    regular &= (data.on.sum(axis=0) >= 3) & (data.calibration.sum(axis=0) >= 20)
    regular &= psi > -data.u.min(axis=0)  # Below that, q can change sign at a positive ψ.
    vague = ((data.off < 3) & (data.t < 5)) | (data.calibration < 1)
    strained = np.abs(means.efficiency * data.u / data.calibration - 1) > 0.5
    regular &= ((vague | strained) & present).sum(axis=0) <= width / 100
    return [drop, data.information(means, psi), regular]


def _climb(data: Channels, start: Array, spread: Array, low: Array, high: Array) -> Array:
    """A local maximum of each profile between `low` and `high`."""
    top = find_crossing(
        lambda psi, rows: data.apply(_scoring_step, rows, psi) / spread[rows],
        start,
        spread,
        low,
        high,
    )
    return np.clip(top, low, high)


def _scoring_step(data: Channels, psi: Array) -> Array:
    """Fisher's step, which is nearly linear in ψ. The constant keeps it from 0 where m is 0."""
    means = data.fit(psi)
    variance = data.variance(means, psi * psi) + 0.1 / len(data.on)
    return data.slope(means) / (means.efficiency**2 / variance).sum(axis=0)


def _scan(data: Channels, found: Array, spread: Array) -> Array:
    """The highest of the modes that lie between the `nodes` about a mode already `found`."""
    grid, rows = nodes(found, spread), np.arange(found.size)
    rising = (
        data.apply(_scoring_step, np.tile(rows, len(grid)), grid.ravel()).reshape(grid.shape) > 0
    )
    rising[0], rising[-1] = True, False  # A profile that rises to an end has a mode there.
    cell, owner = np.nonzero(rising[:-1] & ~rising[1:])
    low, high = grid[cell, owner], grid[cell + 1, owner]
    modes = _climb(data.take(owner), low, spread[owner], low, high)
    order = np.lexsort((data.apply(_describe, owner, modes)[0], owner))
    return modes[order[owner[order].searchsorted(rows)]]
