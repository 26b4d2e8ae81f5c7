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
_NEWTON_STEPS = 16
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
        checks.require(not np.isnan(found).any(), self.failure(aims[np.isnan(found).argmax()]))
        for rival, depth in self._rivals:
            side = np.sign(rival.profile.centre - self.profile.centre)[aims]
            beyond = np.maximum(-side * rival.about_top(psi, aims), 0)
            found = np.where(
                side * found < 0, -side * np.fmin(-side * found, np.hypot(depth, beyond)), found
            )
        return found, found

    def limits(self, z: Array, sides: Rows, aims: Rows) -> Array:
        found = self.solve(z * sides, aims)
        checks.require(not np.isnan(found).any(), self.failure(aims[np.isnan(found).argmax()]))
        for rival, depth in self._rivals:
            rows = (z < -depth) & (sides * (rival.profile.centre - self.profile.centre)[aims] > 0)
            side = sides[rows]
            further = rival.solve(np.sqrt(z[rows] ** 2 - depth**2) * -side, aims[rows])
            found[rows] = side * np.fmax(side * found[rows], side * further)
        return found

    def require(self, aims: Rows) -> None:
        sides = np.repeat([-1, 1], aims.size)
        self.limits(np.full(sides.size, -USUAL), sides, np.tile(aims, 2))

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
        (rows,) = np.nonzero(profile.regular[aims] & (np.abs(targets) >= 0.5))
        fits, last = profile.guess(-targets[rows], aims[rows]), np.full((2, rows.size), np.nan)
        for count in range(_NEWTON_STEPS):
            if not rows.size:
                break
            step, goal = profile.climber.propose(fits, rows), targets[rows]
            sound = step.defined & step.concave & (step.length < 2)
            if not count and not sound.all():
                # The likelihood is far from quadratic, so creep out from nearer the estimate.
                fits[~sound] = profile.guess(-goal[~sound] / 4, fits.aim[~sound])
                continue
            fits.point += step.move
            fits.value += step.gain
            root = roots.signed_root(goal, profile.top.value - fits.value)
            correction = (
                0 * root if self.log_q is None else roots.correction_to(root, self.log_q(fits))
            )
            sound &= (np.abs(correction) < _MILD) & (fits.slope * goal > 0)
            # The correction changes slowly, and its slope in r comes from the last two steps.
            tilt = (correction - last[1]) / (root - last[0])
            tilt = np.where((np.abs(tilt) < 0.5) & (count > 1), tilt, 0)
            shift = (root + correction - goal) / (1 + tilt) * root / fits.slope
            fits.point += np.clip(shift, -0.7, 0.7)[:, None] * fits.frame[:, :, 0]
            done = sound & step.settled & (step.length + np.abs(shift) < 1e-5 + step.tolerance)
            if done.any():
                found[rows[done]] = self._confirmed(fits[done], goal[done])
            last = np.array([root, correction])
            if not (going := sound & ~done).all():
                rows, fits, last = rows[going], fits[going], last[:, going]
        return found

    def _confirmed(self, fits: Fits, targets: Array) -> Array:
        """ψ at these fits, unless a turn, a pole or a higher mode shows that they are no limits."""
        profile, psi = self.profile, self.profile.interest(fits.point, fits.aim)
        fits.level[:] = fits.regular[:] = True
        sound = profile.leads_to(fits) & ((psi - profile.centre[fits.aim]) * targets < 0)
        return np.where(sound & ~profile.improve(fits, psi), psi, np.nan)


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
