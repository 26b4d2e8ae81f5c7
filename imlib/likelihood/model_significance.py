"""r, r* and the bootstrap for a user's model, as significance functions."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from imlib.core import checks
from imlib.core.checks import Array, Mask, Seed
from imlib.core.search import Rows, find_crossing
from imlib.core.significance import Significance
from imlib.core.space import REAL
from imlib.likelihood import roots
from imlib.likelihood.bootstrap import bootstrap
from imlib.likelihood.derivatives import step_size
from imlib.likelihood.model import quietly
from imlib.likelihood.modes import highest
from imlib.likelihood.newton import Climber, Fits
from imlib.likelihood.profile import Profile

FAILURE = (
    "at some value of the interest parameter the other parameters have no regular maximum: it is "
    "on a bound, at infinity or at the edge of the support, or the fit did not converge"
)
_POLE = (
    "the interest parameter passes through infinity at parameters that fit the data well, as a "
    "ratio does when its denominator may be 0, so its region is two rays or the whole line"
)
_NOT_MONOTONE = (
    "r* is not monotone for these data, which are too few or too extreme for its expansion; use "
    "method='bootstrap', or an IM such as gamma_mean's method='im'"
)


class Root:
    """r, or r* if `log_q` is given, as a function of ψ on its search scale."""

    def __init__(self, profile: Profile, log_q: Callable[[Fits], Array] | None = None) -> None:
        self.profile, self.log_q = profile, log_q
        # Derivatives by differences are less exact than formulas, so 0/0 is given a wide berth.
        self.window = min(max(0.1, 2 * float(step_size(profile.top.noise)[0]) ** 0.5), 0.5)

    def __call__(self, psi: Array) -> Array:
        profile = self.profile
        if self.log_q is None:
            root = self._roots(psi)[0]
            # Within rounding of the maximum, the fall of the likelihood is all error.
            wald = (profile.centre - psi) / profile.error
            return np.where(np.abs(wald) < profile.top.noise ** (1 / 3), wald, root)
        centre, error = np.full((2, psi.size), [[profile.centre], [profile.error]])
        return roots.rstar(self._roots, psi, centre, error, (), REAL, self.window)

    def ends(self, targets: Array) -> Array:
        """Where the root takes each value."""
        found = self._joint_newton(targets)
        if (rest := np.isnan(found)).any():
            found[rest] = crossings(self, targets[rest], self.profile, 1e-7)
            self._require_monotone(found)
        return found

    def _roots(self, psi: Array) -> tuple[Array, Array]:
        """r and log|q|, with their limits where ψ is infinite or beyond the end of a walk."""
        profile = self.profile
        psi, repeats = np.unique(psi, return_inverse=True)
        fits, finite = profile.guess(np.zeros(psi.size)), np.isfinite(psi)
        if finite.any():
            fits[finite] = profile.fit(psi[finite])
        certain = np.zeros(psi.size, bool)
        for side, walk in profile.walks.items():
            if (endless := side * psi == math.inf).any():
                walk.extend(math.inf, 10)
                certain |= endless & (walk.roots[-1] >= 10)
            beyond = ~fits.level & (side * psi > side * walk.psi[-1])
            if beyond.any():
                certain |= beyond & walk.is_exhausted()
                fits[beyond & (endless | walk.has_limit())] = walk.stations[-1]
        root = np.where(
            certain, np.copysign(math.inf, profile.centre - psi), profile.root(psi, fits)
        )
        # With no q, an infinite ψ keeps r: only its sign matters to an assertion.
        log_q = np.where(finite & ~certain, np.nan, np.log(np.abs(root)))
        if self.log_q is not None and (usable := fits.regular & ~certain).any():
            log_q[usable] = self.log_q(fits[usable])
        log_q = np.where(~finite & ~np.isfinite(log_q), np.log(np.abs(root)), log_q)
        return root[repeats], log_q[repeats]

    def _joint_newton(self, targets: Array) -> Array:
        """Solve for the nuisance parameters and for ψ together. NaN unless all goes smoothly."""
        profile, failed = self.profile, np.full(targets.size, np.nan)
        if np.abs(targets).min() < 0.5:
            return failed
        fits, rows = profile.guess(-targets), np.arange(targets.size)
        last_root = last_correction = correction = np.zeros(targets.size)
        for count in range(12):
            step = profile.climber.propose(fits, rows)
            if not (step.defined & step.concave).all():
                return failed
            fits.point += step.move
            fits.value += step.gain
            root = roots.signed_root(-fits.slope, profile.top.value - fits.value)
            root = np.copysign(root, targets)
            if self.log_q is not None:
                known = root, self.log_q(fits)
                correction = roots.root_and_correction(
                    lambda _, k=known: k, root, 0 * root, 0 * root, ()
                )[1]
            # The correction changes slowly, and its slope in r comes from the last two steps.
            tilt = (correction - last_correction) / (root - last_root) if count > 1 else 0 * root
            tilt = np.where(np.abs(tilt) < 0.5, tilt, 0)
            shift = (root + correction - targets) / (1 + tilt) * root / fits.slope
            if not (np.abs(correction) < 1.5).all() or not (fits.slope * targets > 0).all():
                return failed
            last_root, last_correction = root, correction
            fits.point += np.clip(shift, -2, 2)[:, None] * fits.frame[:, :, 0]
            if (step.settled & (step.length + np.abs(shift) < 10 * step.tolerance)).all():
                psi, depth = profile.interest(fits.point), profile.top.value - fits.value
                inward = (psi - profile.centre) * targets >= 0
                return failed if inward.any() or highest(profile.climber, fits, psi, depth) else psi
        return failed

    def _require_monotone(self, ends: Array) -> None:
        profile = self.profile
        if self.log_q is not None and (finite := np.isfinite(ends)).any():
            offsets = np.arcsinh(np.append(ends[finite] - profile.centre, 0) / profile.error)
            grid = np.sinh(np.linspace(offsets.min(), offsets.max(), 12))
            values = self(profile.centre + profile.error * grid)
            checks.require(not (np.diff(values) > 0.05).any(), _NOT_MONOTONE)


def crossings(
    score: Callable[[Array], Any], targets: Array, profile: Profile, precision: float
) -> Array:
    """Where a costly, inexact score crosses each target, to `precision` standard errors."""
    bracket = np.array([[-math.inf], [math.inf]]).repeat(targets.size, axis=1)
    undefined = np.zeros(bracket.shape, bool)

    def excess(psi: Array, rows: Rows) -> Array:
        found = score(psi)
        if isinstance(found, tuple):
            found = np.where(targets[rows] < 0, *found)
        # The crossing may come before the values of ψ that have no score.
        gap = np.where(
            np.isnan(found), np.copysign(math.inf, profile.centre - psi), found - targets[rows]
        )
        end = (gap <= 0).astype(int)
        bracket[end, rows], undefined[end, rows] = psi, np.isnan(found)
        scale = np.maximum(np.abs(psi - profile.centre), profile.error)
        narrow = (
            np.diff(bracket[:, rows], axis=0)[0]
            < np.where(undefined[:, rows].any(axis=0), 1e-2, precision) * scale
        )
        hit = np.abs(gap) < precision
        undefined[:, rows[hit]] = False
        return np.where(hit | narrow, 0, gap)

    errors = np.full(targets.size, profile.error)
    lowest, highest = (np.full(targets.size, end) for end in profile.interest.space.searchable)
    found = find_crossing(excess, profile.centre - targets * errors, errors, lowest, highest)
    failed = undefined.any(axis=0)
    for side, walk in profile.walks.items():
        beyond = (failed | np.isinf(found)) & (side * (found - profile.centre) > 0)
        checks.require(not (walk.pole and beyond.any()), _POLE)
    return np.where(failed, np.nan, found)


@dataclass(frozen=True, eq=False)
class ModelSignificance(Significance):
    """A W that finds its own limits, both at once, and takes ψ = ±inf as it comes."""

    ends: Callable[[Array], Array] | None = None

    def conflict(self, tail: float) -> Mask:
        """None: a regular maximum is inside the space."""
        return np.zeros((), bool)

    def _scores_anywhere(self, psi: Array, rows: Rows) -> tuple[Array, Array]:
        space = self.space
        with quietly():
            at_most, below = self._score_rows(np.clip(psi, space.low, space.high), rows)
        outside = np.where(psi < space.low, math.inf, np.where(psi > space.high, -math.inf, 0))
        return at_most + outside, below + outside

    def _limits(self, tail: float, sides: tuple[int, ...]) -> list[Array]:
        assert self.ends is not None
        with quietly():
            found = self.space.from_search(self.ends(ndtri(tail) * np.array(sides, float)))
        checks.require(not np.isnan(found).any(), self.failure)
        return [np.asarray(end) for end in found]


def significance(root: Root) -> ModelSignificance:
    """W = Φ(root)."""
    profile, space = root.profile, root.profile.interest.space
    advice = "" if root.log_q is None else ". Then r* doesn't apply, although method='r' may"
    return ModelSignificance(
        lambda psi: root(space.to_search(psi)),
        (),
        np.asarray(space.from_search(np.float64(profile.centre))),
        np.asarray(profile.error),
        space,
        failure=FAILURE + advice,
        ends=root.ends,
    )


def simulated(profile: Profile, n_resamples: int, rng: Seed) -> Significance:
    """W by the parametric bootstrap of r."""
    model, interest, root = profile.model, profile.interest, Root(profile)

    def simulate_roots(psi: float, rng: np.random.Generator, size: int) -> Array:
        target = interest.space.to_search(np.array([psi]))
        fit = profile.fit(target) if np.isfinite(target[0]) else None
        if fit is None or not fit.level[0]:
            return np.zeros(size)  # The observed root is then a limit, and its sign decides.
        shares = rng.random((size, model.width))
        data = model.each(
            fit.point.repeat(size, axis=0),
            lambda d, arguments, columns, rows: d.call("ppf", arguments, shares[rows, columns]),
        )
        data, repeats = np.unique(data, axis=0, return_inverse=True)
        starts = np.zeros(len(data), int)
        held = Climber(model, interest, data).climb(
            fit[starts], target[starts], steps=25, tolerance=2e-3
        )
        # A fit that runs off to infinity has still all but reached its greatest value.
        free = Climber(model, None, data).climb(
            held[np.arange(len(data))], steps=25, tolerance=2e-3
        )
        found = roots.signed_root(interest(free.point) - target, free.value - held.value)
        observed = profile.root(target, fit)
        return np.where(np.abs(found - observed) < 1e-5, observed, found)[repeats.ravel()]

    result = bootstrap(
        significance(root), simulate_roots, width=model.width, n_resamples=n_resamples, rng=rng
    )

    def score(psi: Array) -> tuple[Array, Array]:
        return result.scores(interest.space.from_search(psi))

    return replace(result, ends=lambda targets: crossings(score, targets, profile, 2e-3))
