"""The likelihood of counting channels that share a signal, at its fit for a fixed ψ.

In each channel y₁, y₂ and y₃ are Poisson with means m = γψ + β, βt and γu. Arrays here have the
channels on their first axis and data sets on their last, which makes sums over channels quick.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from imlib.core.blocks import blocks
from imlib.core.checks import Array, Mask
from imlib.core.search import Rows

TINY = 1e-40
"""Stands for a count of 0. It changes no digit of r, and spares the fit every special case."""

Tails: TypeAlias = Callable[[Array, Rows], Array]
"""``tails(psi, rows)`` stacks the z-scores of P(T ≤ t) and P(T < t), for the data sets `rows`."""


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
        """Some of the data sets."""
        return Channels(*(column.take(rows, axis=1) for column in self))

    @np.errstate(all="ignore")
    def apply(self, function: Callable[..., Any], rows: Rows, *columns: Array) -> Any:
        """``function(channels, *columns)`` for the data sets `rows`, a block at a time."""
        parts = [
            function(self.take(rows[block]), *(column[block] for column in columns))
            for block in blocks(max(rows.size, 1), len(self.on), 8_000)
        ]
        return np.concatenate(parts, axis=-1)

    @property
    def present(self) -> Mask:
        """Which channels have any count, or all if none has. The others say nothing."""
        present = self.on + self.off + self.calibration > 4 * TINY
        return present | ~present.any(axis=0)

    def fit(self, psi: Array) -> Means:
        """Maximise over β and γ at fixed ψ: a quadratic, arranged so that nothing cancels."""
        on, off, calibration, t, u = self
        # One mean is the sum of two positive parts: m = β + ψγ, or below zero β = m + |ψ|γ.
        # Its count is shared between them. What is solved for is the ratio of their two totals.
        whole, part, rate, size = on, off, 1 / t, psi / u
        negative = psi < 0
        if swap := negative.any():
            whole, part = np.where(negative, off, on), np.where(negative, on, off)
            rate, size = np.where(negative, t, rate), np.where(negative, -t * size, size)
        kept, rest = 1 / (1 + rate), 1 / (1 + size)
        p, q = rate * kept, size * rest
        left, right = part * q, calibration * p
        middle = 0.5 * (whole * (p - q) + part * p - calibration * q)
        root = np.abs(middle) + np.sqrt(middle * middle + left * right)
        rising = middle > 0
        first, second = np.where(rising, root, left), np.where(rising, right, root)
        scale = (on + off + calibration) / (first + second)
        first, second = first * scale * kept, second * scale * rest
        both = rate * first + size * second
        if swap:
            both, first = np.where(negative, first, both), np.where(negative, both, first)
        return Means(both, first / t, second / u)

    def drop(self, means: Means) -> Array:
        """How far the log likelihood is below that of a perfect fit."""
        fitted = means.total, means.background * self.t, means.efficiency * self.u
        terms = (
            y * (mean / y - 1 - np.log(mean / y)) for y, mean in zip(self, fitted, strict=False)
        )
        return np.sum(sum(terms), axis=0)

    def slope(self, means: Means) -> Array:
        """The derivative of the profile log likelihood."""
        return (means.efficiency * (self.on / means.total - 1)).sum(axis=0)

    def variance(self, means: Means, square: Array | float) -> Array:
        """D = m + β/t + ψ²γ/u, with `square` for ψ²: the variance of y₁ − y₂/t − ψy₃/u."""
        return means.total + means.background / self.t + square * means.efficiency / self.u

    def observed_variance(self, means: Means, psi: Array) -> Array:
        """S, the same from the observed information. det j_λλ is S y₁y₂y₃/(mβγ)²."""
        m, beta, gamma = means
        return m * m / self.on + beta * beta / self.off + (psi * gamma) ** 2 / self.calibration

    def information(self, means: Means, psi: Array) -> Array:
        """j_p, minus the second derivative of the profile log likelihood."""
        gamma, excess = means.efficiency, self.on / means.total - 1
        stretch = gamma * self.u / self.calibration
        terms = stretch**2 / self.observed_variance(means, psi) - excess**2 / self.calibration
        return (gamma * gamma * terms).sum(axis=0)

    def log_q(
        self, best: Array, information: Array, psi: Array, tilde: Means, method: str
    ) -> Array:
        """log|q| for "rstar", or log|q_B| for "rstar_bayes", from Davison and Sartori (2008).

        `best` is ψ̂, with j_p there, and `tilde` is the fit at `psi`. Where q lacks the sign of r,
        there is no r*, and this is NaN.
        """
        hat = self.fit(best)
        variance = self.variance(hat, best * best)
        expected = (hat.efficiency**2 / variance).sum(axis=0)
        factors = np.sqrt(self.observed_variance(hat, best) / self.observed_variance(tilde, psi))
        if method == "rstar_bayes":
            # Tibshirani's prior is {Σ γ²/D}^½ Π D/(mβ).
            moved = self.variance(tilde, psi * psi)
            factors = hat.efficiency * variance / (tilde.efficiency * moved * factors)
            prior = expected / (tilde.efficiency**2 / moved).sum(axis=0)
            lead = self.slope(tilde) * np.sqrt(prior / information)
        else:
            moved = self.variance(tilde, psi * best)
            factors *= moved / variance
            m, beta, gamma = (b * np.log(a / b) for a, b in zip(hat, tilde, strict=True))
            lead = (hat.efficiency * (m - beta - psi * gamma) / moved).sum(axis=0)
            lead *= np.sqrt(information) / expected
        factors[~self.present] = 1
        lead *= np.sign(best - psi) * np.sign(factors).prod(axis=0)
        return np.log(lead) + np.log(np.abs(factors)).sum(axis=0)
