"""r and r* for a user's model, and the values of ψ at which they reach a given size."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.region import Region
from imlib.core.search import Rows, find_crossing
from imlib.core.space import REAL
from imlib.likelihood import roots
from imlib.models.derivatives import step_size
from imlib.models.fits import Fits
from imlib.models.modes import highest
from imlib.models.profile import Profile
from imlib.models.walk import UNDERFLOW

_NOT_MONOTONE = (
    "r* is not monotone for these data, which are too few or too extreme for its expansion; use "
    "method='bootstrap', or an IM such as gamma_mean's method='im'"
)


class PoleError(Exception):
    """ψ = ±∞ is plausible, at finite values of the parameters."""


class Root:
    """r, or r* if `log_q` is given, as a function of ψ on its search scale."""

    def __init__(self, profile: Profile, log_q: Callable[[Fits], Array] | None = None) -> None:
        self.profile, self.log_q = profile, log_q
        # Derivatives by differences are less exact than formulas, so 0/0 is given a wide berth.
        self.window = min(max(0.1, 2 * float(step_size(profile.top.noise)[0]) ** 0.5), 0.5)

    def __call__(self, psi: Array) -> Array:
        profile = self.profile
        profile.require_unchanged()
        if self.log_q is None:
            return self._roots(psi)[0]
        centre, error = np.full((2, psi.size), [[profile.centre], [profile.error]])
        return roots.rstar(self._roots, psi, centre, error, (), REAL, self.window)

    def ends(self, targets: Array) -> Array:
        """Where the root takes each value."""
        self.profile.require_unchanged()
        found = self._joint_newton(targets)
        if np.isnan(found).any():
            found = crossings(self, targets, self.profile, 1e-7)
            self._require_monotone(found)
        return found

    def rays(self, size: float) -> Region:
        """Where |r| < `size`, if that takes in ψ = ±∞: all but a gap about the worst ψ."""
        from scipy.optimize import brentq

        centre, error = self.profile.centre, self.profile.error

        def excess(angles: Array) -> Array:
            return np.abs(self(centre + error * np.tan(np.atleast_1d(angles)))) - size

        angles = np.linspace(0, np.pi, 129)
        (outside,) = np.nonzero(excess(angles) > 0)
        if not outside.size:
            return Region(-math.inf, math.inf)
        brackets = angles[[[outside[0] - 1, outside[0]], [outside[-1], outside[-1] + 1]]]
        gap = np.sort(np.tan([brentq(lambda a: excess(a)[0], *b, xtol=1e-11) for b in brackets]))
        return Region(-math.inf, math.inf, gap=(centre + error * gap[0], centre + error * gap[1]))

    def _roots(self, psi: Array) -> tuple[Array, Array]:
        psi, repeats = np.unique(psi, return_inverse=True)
        root, fits = self.profile.root_anywhere(psi)
        log_q = np.full(psi.size, np.nan)
        if self.log_q is not None and (usable := fits.regular & np.isfinite(root)).any():
            log_q[usable] = self.log_q(fits[usable])
        # With no q, r will do where it is immense, and at an end, where only its sign matters.
        plain = ~np.isfinite(log_q) & (np.isinf(psi) | (np.abs(root) > UNDERFLOW))
        log_q = np.where(np.isfinite(log_q), log_q, np.nan)
        return root[repeats], np.where(plain, np.log(np.abs(root)), log_q)[repeats]

    def _joint_newton(self, targets: Array) -> Array:
        """Solve for the nuisance parameters and for ψ together. NaN unless all goes smoothly."""
        profile, failed = self.profile, np.full(targets.size, np.nan)
        if np.abs(targets).min() < 0.5:
            return failed
        fits, rows, zeros = profile.guess(-targets), np.arange(targets.size), 0 * targets
        last_root = last_correction = correction = zeros
        for count in range(16):
            step = profile.climber.propose(fits, rows)
            if not (step.defined & step.concave & (step.length < 2)).all():
                if count:
                    return failed
                # The likelihood is far from quadratic, so creep out from nearer the estimate.
                fits = profile.guess(-targets / 4)
                continue
            fits.point += step.move
            fits.value += step.gain
            root = roots.signed_root(targets, profile.top.value - fits.value)
            if self.log_q is not None:
                correction = roots.correction_to(root, self.log_q(fits))
            if not ((np.abs(correction) < 1.5) & (fits.slope * targets > 0)).all():
                return failed
            # The correction changes slowly, and its slope in r comes from the last two steps.
            tilt = (correction - last_correction) / (root - last_root) if count > 1 else zeros
            tilt = np.where(np.abs(tilt) < 0.5, tilt, 0)
            shift = (root + correction - targets) / (1 + tilt) * root / fits.slope
            last_root, last_correction = root, correction
            fits.point += np.clip(shift, -0.7, 0.7)[:, None] * fits.frame[:, :, 0]
            if (step.settled & (step.length + np.abs(shift) < 1e-5 + step.tolerance)).all():
                psi, depth = profile.interest(fits.point), profile.top.value - fits.value
                past_pole = ((psi - profile.centre) * targets >= 0).any()
                return failed if past_pole or highest(profile.climber, fits, psi, depth) else psi
        return failed

    def _require_monotone(self, ends: Array) -> None:
        profile = self.profile
        if self.log_q is None:
            return
        # Where the correction is large, the first crossing may not be the only one.
        span = [-3, 3] if abs(self(np.array([profile.centre]))[0]) > 1 else [0]
        offsets = np.append(
            ends[np.isfinite(ends)] - profile.centre, profile.error * np.array(span)
        )
        offsets = np.arcsinh(offsets / profile.error)
        grid = np.sinh(np.linspace(offsets.min(), offsets.max(), 25))
        values = self(profile.centre + profile.error * grid)
        checks.require(not (values > np.fmin.accumulate(values) + 0.02).any(), _NOT_MONOTONE)


def crossings(
    zscore: Callable[[Array], Any], targets: Array, profile: Profile, precision: float
) -> Array:
    """Where a costly, inexact score crosses each target, to `precision` standard errors."""
    if profile.has_pole(np.abs(targets).max() + 0.5):
        far = np.ravel(zscore(np.array([-math.inf, math.inf])))
        if not np.abs(far).min() > np.abs(targets).max():
            raise PoleError
    bracket = np.array([[-math.inf], [math.inf]]).repeat(targets.size, axis=1)
    undefined = np.zeros(bracket.shape, bool)

    def excess(psi: Array, rows: Rows) -> Array:
        found = zscore(psi)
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
    return np.where(undefined.any(axis=0), np.nan, found)
