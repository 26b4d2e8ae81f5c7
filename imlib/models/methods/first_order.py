"""The likelihood root r, and the values of ψ at which it reaches a given size."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.likelihood import roots
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.newton import Steer
from imlib.models.fitting.profile import Profile
from imlib.models.methods.method import USUAL, Method

LogQ: TypeAlias = Callable[[Fits], Array]

_NO_FIT = (
    "at some value of the interest parameter the fit of the others fails: they reach the edge of "
    "the support, or the likelihood or the interest function is not smooth there"
)
_CORNER = (
    "this value of the interest function fixes several parameters at once, as 0 does for a sum of "
    "squares, so r is not normal there. Test them jointly, with fit(...).test"
)
_PRECISION = 1e-7
_MILD = 1.5
"""The short cut to a limit is taken only while r* differs from r by less than this."""


class Root(Method):
    """r. Where the likelihood has a second mode, r is held down so that regions take it in."""

    name = "r"
    log_q: LogQ | None = None

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._known: dict[tuple[int, float], float] = {}

    def zscores(self, psi: Array, aims: Rows) -> tuple[Array, Array]:
        found = self.about_top(psi, aims)
        checks.require(not any(map(self.profile.is_corner, aims, psi)), _CORNER)
        self._require_values(found, aims)
        for rival, depth in self._rivals:
            side = np.sign(rival.profile.centre - self.profile.centre)[aims]
            beyond = np.maximum(-side * rival.about_top(psi, aims), 0)
            found = np.where(
                side * found < 0, -side * np.fmin(-side * found, np.hypot(depth, beyond)), found
            )
        return found, found

    def limits(self, z: Array, sides: Rows, aims: Rows) -> Array:
        found = self.solve(z * sides, aims)
        self._require_values(found, aims)
        for rival, depth in self._rivals:
            rows = (z < -depth) & (sides * (rival.profile.centre - self.profile.centre)[aims] > 0)
            side = sides[rows]
            further = rival.solve(np.sqrt(z[rows] ** 2 - depth**2) * -side, aims[rows])
            found[rows] = side * np.fmax(side * found[rows], side * further)
        return found

    def require(self, aims: Rows) -> None:
        sides = np.repeat([-1, 1], aims.size)
        self.limits(np.full(sides.size, -USUAL), sides, np.tile(aims, 2))

    def _require_values(self, found: Array, aims: Rows) -> None:
        if (failed := np.isnan(found)).any():
            checks.require(False, self.failure(aims[failed.argmax()]))

    def failure(self, aim: int) -> str:
        """Why there is no answer."""
        return _NO_FIT

    def about_top(self, psi: Array, aims: Rows) -> Array:
        """The root about the highest mode alone; NaN where it has no value."""
        return self.profile(psi, aims).root

    def solve(self, targets: Array, aims: Rows) -> Array:
        """Where `about_top` takes each value; NaN where that can't be found."""
        keys = list(zip(aims.tolist(), targets.round(12).tolist(), strict=True))
        if rows := [row for row, key in enumerate(keys) if key not in self._known]:
            for row, psi in zip(rows, self._joint_newton(targets[rows], aims[rows]), strict=True):
                self._known[keys[row]] = self._walk_to(*keys[row]) if np.isnan(psi) else psi
        return np.array([self._known[key] for key in keys])

    @cached_property
    def _rivals(self) -> list[tuple["Root", float]]:
        """r about each lower mode, and how far that mode itself lies in the tail."""
        height = self.profile.top.value[0]
        return [(Root(p), math.sqrt(2 * (height - p.top.value[0]))) for p in self.profile.rivals]

    def _walk_to(self, aim: int, target: float) -> float:
        return crossing(
            self.profile, lambda psi: self.about_top(psi, np.array([aim])), aim, target, _PRECISION
        )

    def _joint_newton(self, targets: Array, aims: Rows) -> Array:
        """Solve for the nuisance parameters and for ψ together. NaN unless all goes smoothly."""
        profile, found = self.profile, np.full(targets.size, np.nan)
        wanted = profile.regular[aims] & (np.abs(targets) >= 0.5)
        # If the likelihood is far from quadratic, a second try creeps out from near the estimate.
        for share in 1, 0.25:
            if (rows := np.flatnonzero(wanted)).size:
                starts = profile.guess(-share * targets[rows], aims[rows])
                fits = profile.sprint(starts, self._steering(targets[rows]))
                psi, wanted[rows] = profile.interest(fits.point, fits.aim), ~fits.regular
                # A turn, a pole or a higher mode would show that these are no limits.
                fits.level &= profile.leads_to(fits) & (
                    (psi - profile.centre[fits.aim]) * targets[rows] < 0
                )
                found[rows] = np.where(fits.level & ~profile.improve(fits, psi), psi, np.nan)
        return found

    def _steering(self, targets: Array) -> Steer:
        """Newton's step in ψ towards each target."""
        last = np.full((2, targets.size), np.nan)

        def steer(fits: Fits, rows: Rows) -> Array:
            root = roots.signed_root(targets[rows], self.profile.top.value - fits.value)
            correction = roots.correction_to(root, self.log_q(fits)) if self.log_q else 0 * root
            # The correction changes slowly, and its slope in r comes from the last two steps.
            tilt = (correction - last[1, rows]) / (root - last[0, rows])
            last[:, rows] = root, correction
            miss = (root + correction - targets[rows]) / (1 + np.where(np.abs(tilt) < 0.5, tilt, 0))
            sound = (np.abs(correction) < _MILD) & (fits.slope * root > 0)
            shift = np.where(sound, miss * root / fits.slope, np.nan).clip(-0.7, 0.7)
            fits.point += shift[:, None] * fits.frame[:, :, 0]
            fits.value += shift * fits.slope
            return shift

        return steer


def crossing(
    profile: Profile, zscore: Callable[[Array], Array], aim: int, target: float, precision: float
) -> float:
    """Where a falling z-score takes the value `target`, by walking out from the anchor."""
    here = zscore(profile.origin[[aim]])[0]
    if np.isnan(here):
        return math.nan
    side = 1 if here > target else -1

    def excess(psi: Array) -> float:
        # Past a pole, ψ is on the other side of the estimate and the root has the other sign.
        lap = np.sign(side * (psi[0] - profile.origin[aim]) + 1e-300)
        return side * (target - lap * zscore(psi)[0])

    return profile.walk(aim, side).crossing(excess, precision)
