"""The profile log likelihood: the constrained fit at any ψ, and the likelihood root r there."""

import math
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array, Mask
from imlib.core.search import Rows
from imlib.models.fitting.constraint import Constraint, aligned
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.interest import Interest
from imlib.models.fitting.maximum import Maximum, around
from imlib.models.fitting.modes import highest, margin
from imlib.models.fitting.newton import Climber, Steer
from imlib.models.fitting.walk import UNDERFLOW, Walk
from imlib.models.likelihood import Likelihood

CERTAIN = 7.0
"""If r gets this large, the tail at an infinite ψ is under 2e-12, and is taken to be 0."""

_LEAP = 3.0  # In standard errors: a fit this near the estimate starts from there.
_POLE = 1e7  # In standard errors: this far out, ψ is as good as at its pole.
_SLACK = 1e-4  # The error of a log likelihood on a plateau, where a fit stops short.
_REIN = 2.0  # The largest standard error of a start, on a log or logit scale.
_LINE = np.linspace(-8, 8, 65)  # Where a function is watched for turns, in standard errors.


class Profiled(NamedTuple):
    """The profile at some values of ψ."""

    root: Array
    """r, held level where it would turn back; ±inf if ψ is impossible; NaN if the fit failed."""
    fits: Fits
    own: Mask
    """Where r is that of a regular fit at this very ψ, so that q exists."""


class Profile:
    """Constrained fits about the overall maximum `top`. Here ψ is on its search scale.

    Attributes
    ----------
    anchor : Fits
        For each aim, the point from which other fits set out. It is the maximum or, if that is on
        the boundary, a point nearby that still has some curvature.
    centre, error : ndarray
        ψ at the maximum, and its standard error at the anchor.
    regular : ndarray of bool
        Where the anchor is the maximum.
    """

    def __init__(self, likelihood: Likelihood, interest: Interest, maximum: Maximum) -> None:
        self.likelihood, self.interest, self.maximum = likelihood, interest, maximum
        self.top = top = maximum.top
        self.aims = aims = np.arange(interest.elements.size)
        tops = top[0 * aims]
        tops.aim, self.centre = aims, interest(tops.point, aims)
        self.anchor = aligned(interest, tops) if top.regular[0] else self.settled(tops)
        self.regular = np.repeat(top.regular, aims.size)
        point, nudge = self.anchor.point, 0.01 * self.anchor.frame[:, :, 0]
        if (turning := ~self._is_straight(point - nudge, point + nudge, aims)).any():
            # ψ turns right here, as a square does at 0, or has a pole.
            moved = self.anchor[turning]
            moved.point[:] = around(likelihood, top)[0]
            self.anchor[turning], self.regular[turning] = aligned(interest, moved), False
        self.error = self.anchor.rate
        checks.require(
            (~np.isnan(self.centre) & (self.error > 1e-14 * np.abs(self.origin))).all()
            and np.isfinite(self.error).all(),
            "interest must be a smooth function, inside its bounds, whose gradient is not zero "
            f"about the maximum, but there it is {self.centre[0]:g} with error {self.error[0]:g}",
        )
        self.constraint = Constraint(interest, self.origin, self.error)
        self.climber = Climber(likelihood, self.constraint)
        self._spans = max(likelihood.parameters.spans(self.anchor.frame).max(), 0.5)
        self._at_zero: Fits | None = None
        self._walks: dict[tuple[int, int], Walk] = {}
        if interest.function is not None and (odd := ~self.regular).any():
            # If the maximum lies past a pole, then seen from the anchor the estimate is infinite.
            # If it is shared by the anchor's own ψ, that will do as well.
            fits = self.best(self.anchor[odd], self.origin[odd])
            shared = top.value - fits.value < 10 * margin(top)
            past_pole = ~self._is_straight(self.anchor.point, tops.point, aims)[odd]
            choices = [self.origin[odd], np.copysign(math.inf, fits.slope)]
            self.centre[odd] = np.select([shared, past_pole], choices, self.centre[odd])

    @cached_property
    def origin(self) -> Array:
        """ψ at each anchor."""
        return self.interest(self.anchor.point, self.aims)

    @cached_property
    def _line(self) -> Array:
        """ψ along a straight line through each anchor."""
        first, last = (self.guess(0 * self.aims + end, self.aims).point for end in _LINE[[0, -1]])
        return self.interest.along(first, last, self.aims, _LINE.size)

    @cached_property
    def rivals(self) -> list["Profile"]:
        """The profile about each lower mode."""
        found = []
        for rival in self.maximum.rivals:
            with suppress(checks.DataError):  # The interest function need not be defined there.
                found.append(Profile(self.likelihood, self.interest, Maximum(rival, [])))
        return found

    @cached_property
    def estimate(self) -> Array:
        """ψ at the maximum, or the end of its range if the likelihood keeps rising towards that."""
        # On the boundary a fit stops just short, which must not print as 1e-09 in place of 0.
        found = self.centre * (self.regular | (np.abs(self.centre) > 1e-5 * self.error))
        for aim in self.aims[~self.regular]:
            walk = self.walk(aim, 1 if self.centre[aim] > self.origin[aim] else -1)
            if not any(walk.depths[i] > 0.01 for i in walk) and not np.isnan(end := walk.end()):
                found[aim] = end
        return found

    def walk(self, aim: int, side: int) -> Walk:
        """The walk towards higher ψ (`side` = 1) or lower ψ (−1)."""
        if (aim, side) not in self._walks:
            origin = self.anchor[[aim]]
            if not self.regular[aim]:
                origin = self.best(origin, self.origin[[aim]])
            self._walks |= {(aim, way): Walk(self, origin, way) for way in (-1, 1)}
        return self._walks[aim, side]

    def has_pole(self, aim: int, depth: float = CERTAIN) -> bool:
        """Whether ψ passes through infinity, as a ratio can, before r is well past `depth`."""
        return self.may_have_pole[aim] and any(
            self.walk(aim, side).has_pole(depth) for side in (-1, 1)
        )

    @cached_property
    def may_have_pole(self) -> Mask:
        """A function can have a pole only if it is not monotone in some parameter alone."""
        function, point = self.interest.function, self.anchor.point[0]
        if function is None or any(self.interest.space.warped):
            return np.zeros(self.aims.size, bool)
        errors = np.diag(np.abs(self.anchor.frame[0]).max(axis=1))
        points = point + np.sinh(_LINE)[:, None, None] * errors
        values = function.values(points.reshape(-1, point.size))[:, self.interest.elements]
        rises = np.diff(values.reshape(_LINE.size, point.size, -1), axis=0)
        return np.asarray(((rises > 0).any(axis=0) & (rises < 0).any(axis=0)).any(axis=0))

    def is_corner(self, aim: int, psi: float) -> bool:
        """Whether `psi` is an end of its range that leaves the other parameters no room."""
        walk = self._walks.get((aim, -1 if psi < self.origin[aim] else 1))
        if not (walk and walk.ended and np.isfinite(walk.turn * psi) and psi == walk.end()):
            return False
        # As the contours of ψ close in on a point, the standard errors along them vanish.
        along = np.linalg.pinv(self.anchor.frame[aim]) @ walk.stations[-1].frame[0, :, 1:]
        return bool((np.linalg.svd(along, compute_uv=False) < 0.05).any())

    def guess(self, offsets: Array, aims: Rows) -> Fits:
        """Starts at these many standard errors from the anchor, if ℓ were quadratic."""
        frame = self.anchor.frame[aims]
        point = self.anchor.point[aims] + offsets[:, None] * frame[:, :, 0]
        return Fits.starting(point, frame, aims, self.anchor.noise[aims])

    def start_from(self, fit: Fits) -> Fits:
        """A start near one fit, from which there is enough curvature to steer by."""
        spans = self.likelihood.parameters.spans(fit.frame[:, :, 1:])
        steady = fit.regular[0] and not (spans > 10 * self._spans).any()
        return fit.restarted() if steady else self.settled(fit)

    def settled(self, fits: Fits) -> Fits:
        """Starts at the footholds of these fits, with frames that suit those points."""
        starts = fits.restarted()
        for _ in range(2):
            Climber(self.likelihood).propose(starts, starts.aim)
        # A parameter that is nearly on its bound must not be driven further, into rounding error.
        reins = starts.frame[:, self.likelihood.parameters.warped] / _REIN
        stiffness = np.nan_to_num(np.eye(reins.shape[2]) + reins.mT @ reins)
        starts.frame = starts.frame @ np.linalg.inv(np.linalg.cholesky(stiffness)).mT
        starts = aligned(self.interest, starts)
        starts.foothold_frame = starts.frame
        return starts

    def best(self, starts: Fits, psi: Array) -> Fits:
        """The highest mode found at each ψ, from these starts and others."""
        fits = self.climber.climb(starts, psi, steps=40)
        self.improve(fits, psi)
        return fits

    def improve(self, fits: Fits, psi: Array) -> Mask:
        """Replace fits by higher ones on other branches of ψ, or at other modes. Marks those."""
        changed = np.zeros(psi.size, bool)
        if self.interest.function is not None:
            starts, owners = self._branches(psi, fits.aim)
            others = self.climber.climb(starts, psi[owners]) if owners.size else starts
            for row in np.flatnonzero(others.level):
                if not (fits.level & (fits.value > others.value[row] - 1e-6))[owners[row]]:
                    fits[owners[row]], changed[owners[row]] = others[row], True
        depth = self.top.value - fits.value
        found = fits.level & (depth < UNDERFLOW**2 / 2)
        if found.any() and not self.likelihood.unimodal:
            some = fits[found]
            changed[found] |= highest(self.climber, some, psi[found], depth[found])
            fits[found] = some
        return changed

    def _branches(self, psi: Array, aims: Rows) -> tuple[Fits, Rows]:
        """Starts wherever ψ takes each value on the line through the anchor, and whose they are.

        They are needed if ψ turns back on that line. On the boundary the anchor is tried too,
        since a start from a neighbouring fit may be stranded on a plateau.
        """
        falls = np.diff(self._line[aims]) < 0
        winds = (falls[:, 1:] & falls[:, :-1]).any(axis=1, keepdims=True)
        crosses = np.diff(self._line[aims] > psi[:, None]) & winds
        beside_anchor = _LINE.size // 2 - (psi < self.origin[aims])
        crosses[np.arange(psi.size), beside_anchor] |= ~self.regular[aims]
        owners, places = np.nonzero(crosses)
        starts = self.guess((_LINE[places] + _LINE[places + 1]) / 2, aims[owners])
        return aligned(self.interest, starts) if owners.size else starts, owners

    def leads_to(self, fits: Fits) -> Mask:
        """Whether ψ goes straight from the anchor to each fit, with no turn and no pole."""
        return self._is_straight(self.anchor.point[fits.aim], fits.point, fits.aim)

    def __call__(self, psi: Array, aims: Rows) -> Profiled:
        """The fit at each ψ: in one leap from the anchor if that works, or else from the walks."""
        offsets = (psi - self.centre[aims]) / self.error[aims]
        leap = self.regular[aims] & (np.abs(offsets) <= (math.inf if self._easy else _LEAP))
        leap &= np.isfinite(psi)
        fits, least = self.guess(np.where(leap, offsets, 0), aims), np.zeros(psi.size)
        if self._at_zero is not None and not psi.any():
            fits = self._at_zero[aims]
        elif leap.any():
            fits[leap] = self._leap(fits[leap], psi[leap])
        if (leap := leap & ~fits.regular).any():
            fits[leap] = self.climber.climb(fits[leap], psi[leap], steps=12)
        fits.level = fits.regular & self.leads_to(fits)
        for aim in np.unique(aims[rest := ~fits.level]):
            rows = rest & (aims == aim)
            fits[rows], least[rows] = self._walked(aim, psi[rows])
        self.improve(fits, psi)
        own = fits.level & fits.regular
        for row in np.flatnonzero(~fits.level):
            fits[row], least[row] = self._beyond(aims[row], psi[row], least[row])
        drop = self.top.value - fits.value
        # A fit that is higher than the supposed maximum has no root.
        sound = fits.level & (drop > -10 * margin(self.top) - _SLACK * ~self.regular[aims])
        size = np.fmax(np.sqrt(2 * np.maximum(drop, 0)), least)
        size[~sound & (least < math.inf)] = np.nan
        root = np.copysign(size, self.centre[aims] - psi)
        # Very near the maximum the drop is all rounding error, and r is Wald's statistic.
        near = (np.abs(offsets) < 3 * self.top.noise ** (1 / 3)) & ~(size > 0.1)
        root = np.where(self.regular[aims] & near, -offsets, root)
        return Profiled(root, fits, own & (least**2 <= 2 * drop + _SLACK))

    @property
    def _easy(self) -> bool:
        """With one mode and a plain parameter, Newton's method can be trusted from anywhere."""
        return self.likelihood.unimodal and self.interest.function is None

    def sprint(self, starts: Fits, steer: Steer) -> Fits:
        """`Climber.sprint`. A table's fits at ψ = 0 ride along the first time, at little cost."""
        if not (self.interest.tabulated and self._easy and self._at_zero is None):
            return self.climber.sprint(starts, steer)
        count, riders = len(starts), self.guess(-self.centre / self.error, self.aims)

        def steer_first(fits: Fits, rows: Rows) -> Array:
            own = np.searchsorted(rows, count)
            return np.append(steer(fits[:own], rows[:own]), np.zeros(rows.size - own))

        fits = self.climber.sprint(Fits.joined([starts, riders]), steer_first)
        self._at_zero = fits[count:]
        return fits[:count]

    def _leap(self, starts: Fits, psi: Array) -> Fits:
        def steer(fits: Fits, rows: Rows) -> float:
            fits.point = self.climber.project(fits.point, fits, psi[rows])
            return 0.0

        steer(starts, np.arange(psi.size))
        return self.climber.sprint(starts, steer)

    def _is_straight(self, starts: Array, ends: Array, aims: Rows) -> Mask:
        if self.interest.function is None:
            return np.ones(len(starts), bool)
        line = self.interest.along(starts, ends, aims)
        rises = np.diff(line) * np.sign(line[:, -1:] - line[:, :1])
        return np.asarray((rises >= -1e-14 * np.abs(line[:, :1])).all(axis=1))

    def _walked(self, aim: int, psi: Array) -> tuple[Fits, Array]:
        """Fits from the walks, and the size that r has already reached on the way to each."""
        finite = psi.clip(*(self.origin[aim] + self.error[aim] * np.array([-_POLE, _POLE])))
        if (finite != psi).any() and self.has_pole(aim):
            psi = finite
        fits, least = self.guess(np.zeros(psi.size), np.full(psi.size, aim)), np.zeros(psi.size)
        sides = np.where(psi < self.origin[aim], -1, 1)
        for side in (-1, 1):
            if (rows := np.isfinite(psi) & (sides == side)).any():
                fits[rows], least[rows] = self.walk(aim, side).fit(psi[rows], lap=0)
            # What one walk misses, or reaches only over a summit, the other may reach by a pole.
            rows &= ~fits.level | (least**2 > 2 * (self.top.value - fits.value) + _SLACK)
            if rows.any() and self.may_have_pole[aim] and self.walk(aim, -side).has_pole(CERTAIN):
                others, depths = self.walk(aim, -side).fit(psi[rows], lap=1)
                better = others.level & ~(fits.level[rows] & (depths > least[rows]))
                rows[rows] = better
                fits[rows], least[rows] = others[better], depths[better]
        return fits, np.maximum(least, 0)

    def _beyond(self, aim: int, psi: float, least: float) -> tuple[Fits, float]:
        """What stands in for a fit beyond a walk's last station, and the least size of r."""
        walk = self.walk(aim, -1 if psi < self.origin[aim] else 1)
        if np.isinf(psi) and any(walk.depths[i] > CERTAIN for i in walk):
            return self.guess(np.zeros(1), np.array([aim]))[0], math.inf
        last, past = walk.stations[-1][[0]], walk.side * (psi - walk.psi[-1]) > 0
        end = walk.end() if walk.ended else math.nan
        # Past a pole the two walks meet where the ratio is 0/0, and r is greatest there.
        if past and self.has_pole(aim):
            return last[0], walk.depths[-1]
        attained = walk.flat or not np.isnan(walk.turn) or np.isinf(end)
        impossible = walk.side * (psi - end) > 0 or (psi == end and not attained)
        if past and (impossible or walk.depths[-1] > (CERTAIN if np.isnan(end) else UNDERFLOW)):
            return last[0], math.inf
        last.level &= not np.isnan(end) and (past or psi == end)
        return last[0], max(walk.depths[-1], 0) if past else least
