"""The likelihood of counting channels that share a signal, at its fit for a fixed ψ.

In each channel y₁, y₂ and y₃ are Poisson with means m = γψ + β, βt and γu. Arrays here have the
channels on their first axis and data sets on their last, which makes sums over channels quick.
"""

from typing import NamedTuple

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows

TINY = 1e-40
"""Stands for a count of 0. It changes no digit of r, and spares the fit every special case."""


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
        return Channels(*[a if a.shape[1] == 1 else a.take(rows, axis=1) for a in self])

    @property
    def present(self) -> Mask:
        """Which channels have any count, or all if none has. The others say nothing."""
        present = (self.on > TINY) | (self.off > TINY) | (self.calibration > TINY)
        return present if present.all() else present | ~present.any(axis=0)

    @property
    def blind(self) -> Mask:
        """Which data sets have no efficiency counts at all."""
        return self.calibration.max(axis=0) <= TINY

    def own_estimates(self) -> Array:
        """What each channel alone would estimate."""
        return (self.on - self.off / self.t) * self.u / self.calibration

    def fit(self, psi: Array) -> Means:
        """Maximise over β and γ at fixed ψ: a quadratic, arranged so that nothing cancels."""
        on, off, calibration, t, u = self
        # One mean is the sum of two positive parts: m = β + ψγ, or below zero β = m + |ψ|γ.
        # Its count is shared between them. What is solved for is the ratio of their two totals.
        whole, part, rate, size = on, off, 1 / t, psi * (1 / u)
        negative = psi < 0
        if swap := bool(negative.any()):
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
        return Means(both, first * (1 / t), second * (1 / u))

    def drop(self, means: Means) -> Array:
        """How far each channel's log likelihood is below that of a perfect fit."""
        fitted = means.total, means.background * self.t, means.efficiency * self.u
        ratios = [mean / count for mean, count in zip(fitted, self, strict=False)]
        first, second, third = (y * (x - 1 - np.log(x)) for x, y in zip(ratios, self, strict=False))
        return first + second + third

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

    def log_q(self, best: Array, psi: Array, tilde: Means, root: Array, bayes: bool) -> Array:
        """The log of the size of q, or of q_B, times j_p(ψ̂)^(∓½): see Davison and Sartori (2008).

        `best` is ψ̂; `tilde` and `root` are the fit and r at `psi`. Far from the estimate, three of
        the sums could pass through 0, and send r* to infinity. Each is kept at a fraction of its
        usual size, which it never nears where the expansion is sound.
        """
        hat = self.fit(best)
        variance, side = self.variance(hat, best * best), np.sign(root)
        expected = (hat.efficiency**2 / variance).sum(axis=0)
        factors = np.sqrt(self.observed_variance(hat, best) / self.observed_variance(tilde, psi))
        if bayes:
            # Tibshirani's prior is {Σ γ²/D}^½ Π D/(mβ).
            moved = self.variance(tilde, psi * psi)
            factors = hat.efficiency * variance / (tilde.efficiency * moved * factors)
            lead = np.fmax(side * self.slope(tilde), root * root / np.abs(best - psi) / 20)
            lead *= np.sqrt(expected / (tilde.efficiency**2 / moved).sum(axis=0))
        else:
            moved = self.variance(tilde, psi * best)
            if (psi * best < 0).any():
                moved = np.maximum(moved, self.variance(tilde, 0) / 4)
            factors = factors * moved / variance
            m, beta, gamma = (b * np.log(a / b) for a, b in zip(hat, tilde, strict=True))
            terms = hat.efficiency * (m - beta - psi * gamma) / moved
            lead = np.maximum(side * terms.sum(axis=0), np.abs(terms).sum(axis=0) / 4) / expected
        return np.log(lead) + (np.log(factors) * self.present).sum(axis=0)

    def guess(self) -> Array:
        """A rough estimate and standard error, finite whatever the counts."""
        on, off, calibration, t, u = self
        half = 0.5 * self.present + TINY
        gamma = np.maximum(calibration, half) / u
        pooled = on.sum(axis=0) / gamma.sum(axis=0)
        weight = gamma / (gamma * pooled + np.maximum(off, half) * (1 / t + 1 / t**2))
        information = (weight * gamma).sum(axis=0)
        estimate = (weight * (on - off / t)).sum(axis=0) / information
        relative = 1 / np.maximum(calibration.sum(axis=0), 0.5)
        floor = 0.25 / gamma.sum(axis=0) ** 2
        return np.array([estimate, np.sqrt(1 / information + estimate**2 * relative + floor)])
