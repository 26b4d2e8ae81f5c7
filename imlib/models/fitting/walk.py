"""Follow the profile outwards from the maximum, for values of ψ too far to reach in one leap."""

import math
from collections.abc import Callable, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from imlib.core.checks import Array
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.turns import SAMPLES, Course, course

if TYPE_CHECKING:
    from imlib.models.fitting.profile import Profile

UNDERFLOW = 38.5
"""Beyond this root a tail probability is 0 in floating point."""

_STATIONS = 220  # The most in one walk: enough to span every float.
_SETBACKS = 16  # The failed steps after which a walk has stalled.
_OVERSHOOTS = 4  # The steps that may be shortened to find a summit of r.
_SHORTEST = 1e-4  # In standard errors: a walk comes this close to a turn.
_LEVEL = 1e-6  # A smaller change in ℓ is none.
_JUMP = 1e-4  # The share of the way between two stations within which a rise in r is a jump.
_SLIGHT = 0.01  # A smaller change in r is no rise or fall.
_LONG_WAY = 20.0  # In standard errors: ℓ must stay level over a step this long to be flat.


class Walk:
    """Constrained fits on one side of one aim, each about three times as far out as the last.

    The stations do not depend on what is asked, and so neither do the answers. Steps are taken in
    the parameters rather than in ψ, because a function of them may turn back, or pass through
    infinity as a ratio does. The walk then goes on to a second *lap*, from the other side.

    Attributes
    ----------
    stations, psi : list
        The fits, and their values of ψ.
    depths : list
        The greatest size that r has reached by each station.
    pole : int
        The first station of the second lap; 0 if there is none.
    flat : bool
        r has reached a finite limit.
    turn : float
        The value at which ψ was last seen to turn back; NaN if the walk has got past it.
    """

    def __init__(self, profile: "Profile", origin: Fits, side: int) -> None:
        self.profile, self.interest, self.side = profile, profile.interest, side
        self.aim = int(origin.aim[0])
        self.stations, self.psi = [origin], [float(profile.constraint.centre[self.aim])]
        self.ended, self.flat, self.pole, self.turn = False, False, 0, math.nan
        self.depths = [self._depth(origin, self.psi[0])]
        self._stride, self._longest, self._setbacks = 1.0, math.inf, 0
        self._levelling, self._overshoots = False, 0

    def __iter__(self) -> Iterator[int]:
        """The number of each station after the first, made when it is needed."""
        for index in count(1):
            while index >= len(self.psi) and not self.ended:
                self._advance()
            if index >= len(self.psi):
                return
            yield index

    def has_pole(self, depth: float) -> bool:
        """Whether ψ passes through infinity before r is well past `depth`."""
        stop = next((i for i in self if i == self.pole or self.depths[i] > depth), -1)
        return stop == self.pole

    def fit(self, psi: Array, lap: int) -> tuple[Fits, Array]:
        """The fit at each ψ, or a failure if the walk misses it; and the depth reached before."""
        goals = self.side * psi
        for index in self:
            if (0 < self.pole <= index) >= lap and self.side * self.psi[index] >= goals.max():
                break
            if index == self.pole and not lap:
                break
        marks = self.side * np.array(self.psi)
        first, last = (self.pole, len(marks)) if lap else (0, self.pole or len(marks))
        outer = first + np.searchsorted(marks[first:last], goals)
        reached, outer = outer < len(marks), np.minimum(outer, len(marks) - 1)
        inner = np.maximum(outer - 1, 0)
        starts = Fits.joined([self.profile.start_from(self.stations[i]) for i in inner])
        fits, ends = starts[np.arange(psi.size)], Fits.joined(self.stations)[outer].restarted()
        # Start where ψ is nearest its target on the line between the two stations.
        misses = np.abs(self.interest.along(starts.point, ends.point, self.aim, SAMPLES).T - psi)
        share = np.nan_to_num(misses, nan=np.inf).argmin(axis=0) / (SAMPLES - 1)
        fits.point += share[:, None] * (ends.point - starts.point)
        fits.frame = np.where((share < 0.5)[:, None, None], starts.frame, ends.frame)
        if reached.any():
            fits[reached] = self.profile.climber.climb(fits[reached], psi[reached])
        if (again := reached & ~fits.level).any():  # Creep there in six steps.
            slow, origin = starts[again], self.interest(starts.point[again], self.aim)
            for left in np.linspace(5 / 6, 0, 6):
                targets = psi[again] - left * (psi[again] - origin)
                slow = self.profile.climber.climb(slow.restarted(), targets, steps=30)
            fits[again] = slow
        # Where r hardly changes between two stations, the first can stand in for a failed fit.
        depths = np.array(self.depths)
        level = (outer != self.pole) & (depths[outer] - depths[inner] < _SLIGHT)
        lost = reached & ~fits.level & level
        fits[lost] = Fits.joined(self.stations)[inner[lost]]
        fits.regular &= ~lost
        return fits, depths[np.where(reached, inner, outer)]

    def between(self, index: int, share: Any) -> Array:
        """ψ at a share of the way from the station before `index` to that one."""
        start, end = self.psi[index - 1 : index + 1]
        if index == self.pole:
            middle = (start + end) / 2
            return middle + (start - middle) / (1 - 2 * np.asarray(share) + 1e-12)
        if self.interest.function is not None and start * end > 0:
            return start * (end / start) ** np.asarray(share)
        return start + (end - start) * np.asarray(share)

    def crossing(self, excess: Callable[[Array], float], precision: float) -> float:
        """Where `excess` first stops being negative, or else the end; NaN if it is NaN there."""
        from scipy.optimize import brentq

        seen: dict[float, float] = {}

        def at(index: int, share: float) -> float:
            if index + share not in seen:
                at_station = share in (0, 1)
                psi = self.psi[index - 1 + int(share)] if at_station else self.between(index, share)
                seen[index + share] = excess(np.array([psi]))
            # The crossing may come before the values of ψ that have no answer.
            found = float(np.nan_to_num(seen[index + share], nan=10).clip(-10, 10))
            return found * (abs(found) > precision)

        for index in self:
            if at(index, 1) >= 0:
                share = brentq(lambda share, i=index: at(i, share), 0, 1, xtol=precision / 10)
                passed = [place for place, found in seen.items() if not found < -precision]
                beyond = min(place for place in passed if place >= index + share)
                if np.isnan(seen[beyond]):  # Fits also fail just where r jumps, as an ED50's can.
                    at(index, share := min(share + _JUMP, 1))
                    if not seen[index + share] >= 0:
                        return math.nan
                return float(self.between(index, share))
        return self.end()

    def end(self) -> float:
        """For a finished walk, the end of ψ's range; NaN if the fits failed before it."""
        space, last = self.interest.space, self.stations[-1]
        if self.profile.has_pole(self.aim) or (self.interest.function is None and self._runs_on()):
            return self.side * math.inf
        end = self.turn
        if np.isnan(end) and self.interest.function is not None:
            # A function such as a probability may settle on a limit, far along the path.
            start = self.profile.start_from(last)
            ahead = last.point + self.side * np.array([[3e2], [1e3]]) * start.frame[0, :, 0]
            near, far = space.from_search(self.interest(ahead, self.aim))
            settles = abs(far - near) <= 1e-6 * abs(near - space.from_search(np.array(self.psi[0])))
            end = float(space.to_search(far)) if settles and np.isfinite(far) else math.nan
        if not self.side * (end - self.psi[-1]) >= -1e-9 * abs(end):
            return self.side * math.inf if self._runs_on() else math.nan
        # Rounding off the error of the search gives such ends as 0 and 1 exactly.
        end, origin = space.from_search(np.array([end, self.psi[0]]))
        digits = 6 - int(np.log10(abs(end - origin) + 1e-300)) if np.isfinite(end) else 0
        return float(space.to_search(np.array(round(float(end), digits))))

    def _runs_on(self) -> bool:
        """Whether the last station stands for every ψ beyond it."""
        space = self.interest.space
        origin, psi = space.from_search(np.array([self.psi[0], self.psi[-1]]))
        bound = space.high if self.side > 0 else space.low
        at_bound = abs(bound - psi) < 1e-7 * abs(bound - origin)
        return self.flat or at_bound or abs(psi) > 1e250 or self.depths[-1] > UNDERFLOW

    def _depth(self, fit: Fits, psi: float) -> float:
        """The size of r. It is negative until the walk has passed the estimate."""
        size = math.sqrt(2 * max(self.profile.top.value[0] - fit.value[0], 0))
        inner = self.side * (psi - self.profile.centre[self.aim]) < 0
        return -size if inner and not self.pole else size

    def _advance(self) -> None:
        parameters = self.profile.likelihood.parameters
        fit = self.profile.start_from(self.stations[-1])
        path, anchor = fit.frame[0, :, 0], self.profile.anchor[[self.aim]]
        move = self.side * self._stride * path / anchor.distance((anchor.point + path)[None])[0]
        # On a log scale a step at most doubles the distance covered, to stay clear of overflow.
        # Where ℓ is levelling off it stays short, since further on a density may be all rounding.
        both = np.column_stack([fit.point[0] - anchor.point[0], move])
        covered, span = parameters.spans(both[None])[0]
        move *= min(1, (4 if self._levelling else max(10, covered)) / (span + 1e-300))
        share, wraps, _ = self._course(fit.point, move)
        if wraps and self._longest == math.inf:
            # The profile is a closed curve, which long steps would leave.
            self._stride = self._longest = min(self._stride, max(self.depths[-1], 1)) / 4
            return
        fit.point += share * move
        psi = self.interest(fit.point, self.aim)
        if share and self._arrive(self.profile.best(fit, psi), float(psi[0]), wraps):
            growth = 3 if self._setbacks < 3 else 1.5
            if 0 < self._overshoots < _OVERSHOOTS:  # A summit is near.
                growth = 1
            self._stride = min(self._stride * (growth if share == 1 else 0.1), self._longest)
        else:
            self._stride, self._setbacks = self._stride / 4, self._setbacks + 1
            self.ended = self._setbacks > 3 and self.interest.function is None and self._runs_on()
        lapped = self.pole and self.side * (self.psi[-1] - self.psi[0]) > 0
        cornered = self._stride < _SHORTEST and not np.isnan(self.turn)
        stalled = (self.flat and self.interest.function) or cornered or self._setbacks > _SETBACKS
        self.ended = bool(self.ended or lapped or stalled or len(self.psi) > _STATIONS)
        if stalled and len(self.psi) < _STATIONS and self.depths[-1] < UNDERFLOW:
            self._jump()

    def _arrive(self, fit: Fits, psi: float, wraps: bool) -> bool:
        """Make a fit the next station, if it is sound."""
        pole, self.pole = self.pole, self.pole or wraps * len(self.psi)
        depth, reached = self._depth(fit, psi), self.depths[-1]
        # Far out on a plateau, a density can be rounding error alone.
        clear = fit.noise[0] < 1e-6 + 1e3 * self.profile.top.noise[0] or depth > 10
        # If r falls, shorter steps first find how high it rose.
        outward_slope = self.side * fit.slope[0] * np.sign(fit.rate[0])
        falling = depth < reached - _SLIGHT or (depth > 0.3 and outward_slope > _SLIGHT)
        overshot = bool(fit.level[0] and falling and self._overshoots < _OVERSHOOTS)
        self._overshoots += overshot
        # A function that has run out of digits, as a probability does near 1, can't be held fixed.
        if self.interest.function:
            clear &= abs(fit.rate[0]) > min(1e-9 * abs(psi), 1e-3 * self.profile.error[self.aim])
        onward = wraps or self.side * (psi - self.psi[-1]) > 0
        if not (fit.level[0] and clear and onward) or overshot:
            self.pole = pole
            return False
        last = self.stations[-1]
        slope, last_slope = (abs(one.slope[0] / one.rate[0]) for one in (fit, last))
        self._levelling = slope < min(last_slope / 10, 0.1)
        if any(self.interest.space.warped):
            self.flat = slope < _LEVEL  # What is left to lose is about the slope itself.
        else:
            still = abs(fit.value[0] - last.value[0]) < _LEVEL * (1 if fit.regular[0] else 10)
            self.flat = still and (
                self._stride > _LONG_WAY or (self._setbacks > 0 and depth < _SLIGHT)
            )
        self.ended = self.flat or bool(self.pole and falling)  # That was the summit.
        self.stations.append(fit)
        self.psi.append(psi)
        self.depths.append(max(depth, reached))
        if self.side * (psi - self.turn) > 0 or wraps:
            self.turn = math.nan
        return True

    def _course(self, point: Array, move: Array) -> Course:
        """What ψ does along a move. A turn is noted, and a second pole stops the move."""
        if self.interest.function is None:
            return Course(1)

        def along(first: float, last: float) -> Array:
            ends = point + first * move, point + last * move
            return self.side * self.interest.along(*ends, self.aim, SAMPLES)[0]

        found = course(along, self.psi[0])
        if not np.isnan(found.turn):
            self.turn = self.side * found.turn
        return Course(0) if found.pole and self.pole else found

    def _jump(self) -> None:
        """Try values of ψ further on, from fresh starts, and go on from the first that differs.

        Steps in the parameters stall where ψ turns, and where it tends to a limit that is not the
        end of its range, as an ED50 does in separated data.
        """
        profile, last = self.profile, self.stations[-1]
        step = abs(self.psi[-1] - self.psi[-2:][0]) or math.inf
        distances = min(step, 0.03 * profile.error[self.aim]) * np.geomspace(1, 1e6, 30)
        psi = self.psi[-1] + self.side * distances
        if self.flat and not self.pole and profile.may_have_pole[self.aim]:
            psi = np.append(psi, self.psi[0] - self.side * distances[::-1])
        starts = profile.guess(np.sign(psi - self.psi[0]) / 8, np.full(psi.size, self.aim))
        fits = profile.best(starts, psi)
        if (differs := fits.level & (np.abs(fits.value - last.value) > 100 * _LEVEL)).any():
            row = int(differs.argmax())
            self._overshoots = _OVERSHOOTS  # It can't take shorter steps, whatever r does.
            if self._arrive(fits[[row]], psi[row], row >= distances.size):
                self._stride, self._setbacks, self._overshoots = 0.1, 0, 0
