"""Independent observations, some of which are known only to lie above `low` and up to `high`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.models.evaluation.families import Family
from imlib.models.kinds.independent import Independent
from imlib.models.kinds.tangent import Part
from imlib.models.likelihood import slopes


class Censored(Independent):
    """The record has two rows, `low` and `high`, which are equal for an exact observation."""

    def recorded(self, low: Array, high: Array) -> Array:
        return np.array([low, high])

    def log_chance(self, family: Family, arguments: list[Any], record: Array) -> Array:
        low, high = record
        exact = low == high
        # Any possible value keeps the density on its quick route where it is not wanted.
        density = family.log_density(arguments, np.where(exact, low, low.flat[exact.argmax()]))
        return np.where(exact, density, _log_between(family, arguments, record))

    def tangent_parts(self, around: Array, step: float) -> list[Part]:
        """A value censored on one side counts as a Bernoulli trial: it fell beyond its limit.

        An interval's ends each move as an exact value would, so that a narrow one acts like that.
        """

        def read(term: Callable[..., Array], record: Array) -> Array:
            return self.each(
                around, lambda family, given, at, _: term(family, given, record[..., at])
            )

        chances, two_sided = read(_log_between, self.record), np.isfinite(self.record).all(axis=0)
        # One that was certain to fall where it did says nothing.
        used = (self.weights > 0) & ~self.exact & (chances[0] < -1e-12)
        kinds = [(used & ~two_sided, _log_odds, slopes(np.exp(chances), step).T[None])]
        if (used & two_sided).any():
            motions = [
                side
                * slopes(read(lambda family, *rest: family.call("cdf", *rest), end), step)
                / np.exp(read(Family.log_density, end)[0])
                for side, end in zip((1, -1), self.record, strict=True)
            ]
            kinds.append(
                (used & two_sided, _end_slopes, np.nan_to_num(motions, posinf=0, neginf=0).mT)
            )
        return super().tangent_parts(around, step) + [
            Part(index, which[at], partial(rises, self.record[:, at]), weights[:, at])
            for which, rises, weights in kinds
            for index, at in enumerate(self.columns)
        ]

    def simulate(self, point: Array, rng: np.random.Generator, count: int) -> Array:
        """Davison and Hinkley's conditional scheme, extended to both sides and to intervals.

        A case that was censored keeps its limit. Each other case draws one from beyond its own
        value. Between its limits a case is seen exactly, unless it was seen only in an interval
        or no case was seen exactly: it is then placed among the ends of the observed intervals.
        """
        y = super().simulate(point, rng, count)[..., 0, :]
        shares, record = rng.random((2, *y.shape)), np.empty((2, *y.shape))
        for at in self.columns:
            (low, high), weights, value = self.record[:, at], self.weights[at], y[..., at]
            right = _limits(low, high, weights, shares[0, ..., at])
            left = -_limits(-high, -low, weights, shares[1, ..., at])
            interval = (low < high) & np.isfinite(high - low)
            marks = np.unique([-np.inf, *low[interval], *high[interval], np.inf])
            place = np.searchsorted(marks, value).clip(1, marks.size - 1)
            coarse = interval | ~self.exact[at].any()
            inside = np.where(coarse, [marks[place - 1], marks[place]], value).clip(left, right)
            above, below = value > right, value <= left
            record[0, ..., at] = np.select([above, below], [right, -np.inf], inside[0])
            record[1, ..., at] = np.select([above, below], [np.inf, left], inside[1])
        return np.moveaxis(record, 0, 2)


def _log_between(family: Family, arguments: list[Any], record: Array) -> Array:
    """The log chance of (low, high], from the tail in which it is more accurate."""
    low, high = record
    found: Any = 0.0
    upper_tail: Mask = high == np.inf
    if (low == -np.inf).any() or (np.isfinite(high - low) & (low < high)).any():
        below = [family.log("logcdf", arguments, end) for end in (high, low)]
        found, upper_tail = _log_difference(*below), upper_tail | (below[1] > np.log(0.5))
    if (upper_tail := upper_tail & (low < high)).any():
        above = family.log("logsf", arguments, low)
        if (upper_tail & (high < np.inf)).any():
            above = _log_difference(above, family.log("logsf", arguments, high))
        found = np.where(upper_tail, above, found)
    return found


def _log_difference(larger: Array, smaller: Array) -> Array:
    return larger + np.where(smaller > -np.inf, np.log(-np.expm1(smaller - larger)), 0)


def _log_odds(record: Array, family: Family, arguments: list[Any]) -> Array:
    log_chance = _log_between(family, arguments, record)
    return np.atleast_2d(log_chance - np.log(-np.expm1(log_chance)))[None]


def _end_slopes(record: Array, family: Family, arguments: list[Any]) -> Array:
    """How fast an interval's log chance rises as each end moves outwards."""
    logs = family.log_density(arguments, record[:, None]) - _log_between(family, arguments, record)
    return np.nan_to_num(np.exp(logs), posinf=0)


def _limits(low: Array, high: Array, weights: Array, shares: Array) -> Array:
    """A right-hand limit for each case, from Kaplan and Meier's estimate of their distribution."""
    censored = (high == np.inf) & (weights > 0)
    times, which = np.unique(low[censored], return_inverse=True)
    # A case that was seen to end was still under watch just before its upper end.
    watched = np.where(censored, low, high)
    order = np.argsort(watched)
    beyond = np.append(np.cumsum(weights[order][::-1])[::-1], 0)
    at_risk = beyond[np.searchsorted(watched[order], times)]
    survival = np.append(1, np.cumprod(1 - np.bincount(which, weights[censored]) / at_risk))
    drawn = shares * survival[np.searchsorted(times, watched)]
    return np.where(censored, low, np.append(times, np.inf)[np.searchsorted(-survival[1:], -drawn)])
