"""The profile likelihood of a signal that several counting channels share.

In each channel y₁, y₂ and y₃ are Poisson with means m = γψ + β, βt and γu. Arrays here have the
channels on their first axis and data sets on their last, which makes sums over channels quick.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows, find_crossing
from imlib.likelihood.roots import signed_root

TINY = 1e-40
"""Stands for a count of 0. It changes no digit of r, and spares the fit every special case."""

_BLOCK = 8_000
_NEAR_ESTIMATE = np.sinh(np.linspace(-8, 8, 81))[:, None]
_ACROSS_SCALES = np.linspace(0, 1, 60)[:, None]


class Means(NamedTuple):
    """Each channel's fitted m, β and γ."""

    total: Array
    background: Array
    efficiency: Array


class Channels(NamedTuple):
    """The counts y₁, y₂ and y₃, each at least `TINY`, and the exposures t and u."""

    on: Array
    off: Array
    calibration: Array
    t: Array
    u: Array

    def take(self, rows: Rows) -> "Channels":
        """Some of the data sets. A single column serves them all."""
        return Channels(*(a if a.shape[1] == 1 else a.take(rows, axis=1) for a in self))

    @property
    def present(self) -> Mask:
        """Which channels have any count, or all if none has. The others say nothing."""
        present = self.on + self.off + self.calibration > 4 * TINY
        return present if present.all() else present | ~present.any(axis=0)

    def fit(self, psi: Array) -> Means:
        """Maximise over β and γ at fixed ψ: a quadratic, arranged so that nothing cancels."""
        on, off, calibration, t, u = self
        # One mean is the sum of two positive parts: m = β + ψγ, or below zero β = m + |ψ|γ.
        negative = psi < 0
        swap = bool(negative.any())
        whole, part, rate, size = on, off, 1 / t, psi / u
        if swap:
            whole, part = np.where(negative, off, on), np.where(negative, on, off)
            rate, size = np.where(negative, t, rate), np.where(negative, -t * size, size)
        rest = 1 / (1 + size)
        p, q = rate / (1 + rate), size * rest
        left, right = part * q, calibration * p
        middle = 0.5 * (whole * (p - q) + part * p - calibration * q)
        root = np.abs(middle) + np.sqrt(middle * middle + left * right)
        rising = middle > 0
        first, second = np.where(rising, root, left), np.where(rising, right, root)
        scale = (on + off + calibration) / (first + second)
        first, second = first * scale / (1 + rate), second * scale * rest
        both = rate * first + size * second
        if swap:
            both, first = np.where(negative, first, both), np.where(negative, both, first)
        return Means(both, first / t, second / u)

    def drop(self, means: Means) -> Array:
        """How far each channel's log likelihood is below that of a perfect fit."""
        fitted = means.total, means.background * self.t, means.efficiency * self.u
        ratios = [mean / count for mean, count in zip(fitted, self, strict=False)]
        first, second, third = (y * (x - 1 - np.log(x)) for x, y in zip(ratios, self, strict=False))
        return first + second + third

    def slope(self, means: Means) -> Array:
        """The derivative of the profile log likelihood."""
        return (means.efficiency * (self.on / means.total - 1)).sum(axis=0)

    def variance(self, means: Means, square: Array) -> Array:
        """D = m + β/t + ψ²γ/u, with `square` for ψ²: the variance of y₁ − y₂/t − ψy₃/u."""
        return means.total + means.background / self.t + square * means.efficiency / self.u

    def observed_variance(self, means: Means, psi: Array) -> Array:
        """S, the same from the observed information. |j_λλ| is S y₁y₂y₃/(mβγ)²."""
        m, beta, gamma = means
        return m * m / self.on + beta * beta / self.off + (psi * gamma) ** 2 / self.calibration

    def information(self, means: Means, psi: Array) -> Array:
        """j_p, minus the second derivative of the profile log likelihood."""
        gamma, excess = means.efficiency, self.on / means.total - 1
        stretch = gamma * self.u / self.calibration
        terms = stretch**2 / self.observed_variance(means, psi) - excess**2 / self.calibration
        return (gamma * gamma * terms).sum(axis=0)

    def guess(self) -> Array:
        """A rough estimate and standard error, finite whatever the counts."""
        on, off, calibration, t, u = self
        half = np.where(self.present, 0.5, TINY)
        gamma = np.maximum(calibration, half) / u
        variance = np.maximum(on, half) + np.maximum(off, half) / (t * t)
        weight = gamma / (gamma * (on.sum(axis=0) / gamma.sum(axis=0)) + variance)
        information = (weight * gamma).sum(axis=0)
        estimate = (weight * (on - off / t)).sum(axis=0) / information
        relative = 1 / np.maximum(calibration.sum(axis=0), 0.5)
        return np.array([estimate, np.sqrt(0.5 / information + estimate**2 * relative)])


Source: TypeAlias = Callable[[Rows], Channels]


def in_blocks(function: Callable[..., Array], width: int, *arrays: Array | Rows) -> Array:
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
    estimate, least_drop : ndarray
        ψ̂, which is infinite with no efficiency counts, and the summed drop there.
    spread : ndarray
        A rough standard error.
    regular : ndarray of bool
        Whether the channels agree well enough on a positive signal to leave no second mode.
    """

    source: Source
    width: int
    estimate: Array
    least_drop: Array
    spread: Array
    regular: Mask

    def root(self, psi: Array, rows: Rows) -> Array:
        """The likelihood root r."""
        data = self.source(rows)
        return self._root(data, data.fit(psi), psi, rows)

    def roots(self, psi: Array, rows: Rows, bayes: bool) -> tuple[Array, Array]:
        """r and log|q|, for counts that are all positive (Davison and Sartori, 2008)."""
        data, best = self.source(rows), self.estimate[rows]
        hat, tilde = data.fit(best), data.fit(psi)
        root, information = self._root(data, tilde, psi, rows), data.information(hat, best)
        variance = data.variance(hat, best * best)
        expected = (hat.efficiency**2 / variance).sum(axis=0)
        factors = np.sqrt(data.observed_variance(hat, best) / data.observed_variance(tilde, psi))
        if bayes:
            # Tibshirani's prior is {Σ γ²/D}^½ Π D/(mβ).
            moved = data.variance(tilde, psi * psi)
            factors = hat.efficiency * variance / (tilde.efficiency * moved * factors)
            prior = expected / (tilde.efficiency**2 / moved).sum(axis=0)
            lead = data.slope(tilde) * np.sqrt(prior / information)
        else:
            m, beta, gamma = (b * np.log(a / b) for a, b in zip(hat, tilde, strict=True))
            moved = data.variance(tilde, psi * best)
            factors = factors * moved / variance
            lead = (hat.efficiency * (m - beta - psi * gamma) / moved).sum(axis=0)
            lead = lead * np.sqrt(information) / expected
        factors = np.where(data.present, factors, 1.0)
        lead = lead * np.sign(root) * np.sign(factors).prod(axis=0)
        # Far from the estimate, q can lose the sign of r. It then counts as 0.
        return root, np.log(np.fmax(lead, 0)) + np.log(np.abs(factors)).sum(axis=0)

    def error(self, rows: Rows) -> Array:
        """The standard error j_p^(−½), for counts that are all positive."""
        data, best = self.source(rows), self.estimate[rows]
        return np.fmin(data.information(data.fit(best), best) ** -0.5, 10 * self.spread[rows])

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
    """Find the highest mode of each of `count` data sets."""
    everyone = np.arange(count)

    def summarise(rows: Rows) -> Array:
        data = source(rows)
        blind = data.calibration.max(axis=0) <= TINY
        own = ((data.on - data.off / data.t) * data.u / data.calibration)[0]
        return np.array([*data.guess(), blind, own])

    def review(psi: Array, rows: Rows) -> Array:
        data = source(rows)
        means = data.fit(psi)
        strain = np.abs(np.log(means.efficiency * data.u / data.calibration))
        doubtful = (data.calibration < 3) | (strain > 0.4)
        regular = (psi > 0) & (data.on.sum(axis=0) >= 3) & ~(doubtful & data.present).any(axis=0)
        return np.array([data.drop(means).sum(axis=0), regular])

    guess, spread, blind, estimate = in_blocks(summarise, width, everyone)
    (seen,) = np.nonzero(blind == 0)
    if width > 1 and seen.size:
        guess = guess if start is None else np.where(np.isfinite(start), start, guess)
        far = 1e60 * spread[seen]
        estimate[seen] = _climb(source, width, seen, guess[seen], spread[seen], -far, far)
    least_drop, regular = in_blocks(review, width, estimate, everyone)
    regular = (regular > 0) | (width == 1)

    def highest_mode(rows: Rows) -> Array:
        return _highest_mode(source, width, rows, estimate[rows], spread[rows])

    def better_end(rows: Rows) -> Array:
        data, far = source(rows), 1e25 * spread[rows]
        below, above = (data.drop(data.fit(psi)).sum(axis=0) for psi in (-far, far))
        end = np.where(above < below, np.inf, -np.inf)
        return np.array([np.where(np.abs(above - below) < 1e-20, 0, end), np.minimum(below, above)])

    for search, (rows,) in (
        (highest_mode, np.nonzero(~regular & (blind == 0))),
        (better_end, np.nonzero(blind)),
    ):
        if rows.size:
            estimate[rows], least_drop[rows] = in_blocks(search, width, rows)
    estimate[np.abs(estimate) < 1e-17 * spread] = 0
    return Profile(source, width, estimate, least_drop, spread, regular)


def _climb(
    source: Source, width: int, rows: Rows, start: Array, spread: Array, low: Array, high: Array
) -> Array:
    """A local maximum of each profile between `low` and `high`."""

    def scoring_step(psi: Array, rows: Rows) -> Array:
        # Unlike the slope, this is nearly linear in ψ. The constant keeps it from vanishing at m = 0.
        data = source(rows)
        means = data.fit(psi)
        variance = data.variance(means, psi * psi) + 0.1 / width
        return data.slope(means) / (means.efficiency**2 / variance).sum(axis=0)

    def step(psi: Array, active: Rows) -> Array:
        return in_blocks(scoring_step, width, psi, rows[active]) / spread[active]

    return np.clip(find_crossing(step, start, spread, low, high), low, high)


def _highest_mode(source: Source, width: int, rows: Rows, found: Array, spread: Array) -> Array:
    """ψ̂ and the drop there, from every mode that a scan shows."""

    def drop(psi: Array, rows: Rows) -> Array:
        data = source(rows)
        return data.drop(data.fit(psi)).sum(axis=0)

    def slope(psi: Array, rows: Rows) -> Array:
        data = source(rows)
        return data.slope(data.fit(psi))

    nodes = _nodes(source(rows), found, spread)
    rising = in_blocks(slope, width, nodes.ravel(), np.tile(rows, len(nodes))) > 0
    rising = rising.reshape(nodes.shape)
    index, owner = np.nonzero(rising[:-1] & ~rising[1:])
    low, high = nodes[index, owner], nodes[index + 1, owner]
    new = (found[owner] < low) | (found[owner] > high)
    modes = found
    owner, low, high = owner[new], low[new], high[new]
    if owner.size:
        others = _climb(source, width, rows[owner], (low + high) / 2, spread[owner], low, high)
        modes = np.concatenate([found, others])
    owner = np.concatenate([np.arange(rows.size), owner])
    drops = in_blocks(drop, width, modes, rows[owner])
    order = np.lexsort((drops, owner))
    best = order[np.searchsorted(owner[order], np.arange(rows.size))]
    return np.array([modes[best], drops[best]])


def _nodes(data: Channels, centre: Array, spread: Array) -> Array:
    """Even steps near `centre`, and geometric ones across the scales of all the channels."""
    on, off, calibration, t, u = data
    unit, present = u / (calibration + 0.5), data.present
    least = np.where(present, unit * np.minimum(off + 0.5, 10) / (1 + t), np.inf).min(axis=0)
    most = np.where(present, unit * (on + (off + 1) / t + 1), 0).max(axis=0)
    least, most = np.minimum(least, spread) / 30, np.maximum(most, spread) * 300
    sizes = least * (most / least) ** _ACROSS_SCALES
    return np.sort(np.concatenate([-sizes, sizes, centre + spread * _NEAR_ESTIMATE]), axis=0)
