"""Follow the profile outwards from the maximum, for values of ψ too far to reach in one leap."""

import math

import numpy as np

from imlib.core.checks import Array
from imlib.models.fits import Fits
from imlib.models.newton import Climber

UNDERFLOW = 38.5
"""Beyond this root a tail probability is 0 in floating point."""

_STATIONS, _SETBACKS = 220, 12


class Walk:
    """Constrained fits on one side, each about three times as far out as the last.

    The stations do not depend on what is asked, and so neither do the answers. Steps are taken in
    the parameters rather than in ψ, because the range of a function of them is not known.

    Attributes
    ----------
    stations, psi, roots : list
        The fits, their values of ψ, and the sizes of r.
    pole : int
        If ψ passed through infinity and came back from the other side, the first station after.
    """

    def __init__(self, climber: Climber, top: Fits, side: int) -> None:
        assert climber.interest is not None
        self.climber, self.interest, self.side = climber, climber.interest, side
        self.stations, self.psi, self.roots = [top], [self.interest.centre], [0.0]
        self.ended, self.flat, self.pole = False, False, 0
        self._stride, self._longest, self._setbacks = 1.0, math.inf, 0

    def fit(self, psi: Array) -> Fits:
        """The fit at each ψ, from the stations on either side of it; a failure beyond the last."""
        self.extend((self.side * psi).max())
        marks = self.side * np.array(self.psi[: self.pole or None])
        fits, inner = self._between(0, marks, self.side * psi, psi)
        if (again := (self.side * psi <= marks[-1]) & ~fits.regular).any():
            slow, origin = inner[again], self.interest(inner.point[again])
            for left in np.linspace(5 / 6, 0, 6):
                self.climber.climb(slow, psi[again] - left * (psi[again] - origin), steps=30)
            first = fits[again]
            better = slow.level & ~(first.level & (first.value > slow.value + 1e-6))
            fits[np.flatnonzero(again)[better]] = slow[better]
        return fits

    def fit_round(self, psi: Array) -> Fits:
        """The same near the pole or past it, where the stations are in order of 1/(ψ − ψ̂)."""
        centre, far = self.interest.centre, 1e8 * self.interest.error
        psi = np.clip(psi, centre - far, centre + far)
        goals = self._turn(psi)
        while self.pole and not self.ended and self._turn(self.psi[-1]) < goals.max():
            self._advance()
        first = min(len(self.psi) - 1, 1)
        return self._between(first, self._turn(np.array(self.psi[first:])), goals, psi)[0]

    def extend(self, mark: float, root: float = math.inf) -> None:
        """Walk until side × ψ reaches `mark`, or the size of r reaches `root`, or the end."""
        while not (self.ended or self.pole):
            if self.side * self.psi[-1] >= mark or self.roots[-1] >= root:
                break
            self._advance()

    def has_limit(self) -> bool:
        """Whether the last station stands for every ψ beyond it."""
        psi = float(self.interest.space.from_search(np.asarray(self.psi[-1])))
        warped = any(self.interest.space.warped)
        return self.flat or abs(psi) > 1e250 or (warped and abs(self.psi[-1]) > 575)

    def last(self) -> Fits:
        """The last station, or a regular one that is all but as far."""
        pairs = zip(self.stations[::-1], self.roots[::-1], strict=True)
        close = (fit for fit, root in pairs if fit.regular[0] and root > self.roots[-1] - 1e-3)
        return next(close, self.stations[-1])

    def rules_out_the_rest(self) -> bool:
        """Whether r is immense, or ψ has all but stopped as r rises: the end of its range."""
        stopped = abs(self.stations[-1].rate[0]) < 1e-3 * self.interest.error
        return bool(self.roots[-1] > UNDERFLOW or (stopped and not any(self.interest.space.warped)))

    def _turn(self, psi: Array | float) -> Array:
        return np.divide(self.side, self.interest.centre - psi)

    def _between(self, first: int, marks: Array, goals: Array, psi: Array) -> tuple[Fits, Fits]:
        """Fits started between the stations whose marks surround each goal, and the inner ones."""
        stations = Fits.joined(self.stations[first : first + marks.size])
        outer = np.searchsorted(marks, goals).clip(0, marks.size - 1)
        inner = np.maximum(outer - 1, 0)
        share = np.where(outer > inner, (goals - marks[inner]) / (marks[outer] - marks[inner]), 0)
        fits = stations[np.where(share < 0.5, inner, outer)]
        fits.level[:] = fits.regular[:] = False
        low, high = stations.point[inner], stations.point[outer]
        fits.point = low + share[:, None] * (high - low)
        if (inside := (goals >= marks[0]) & (goals <= marks[-1])).any():
            fits[inside] = self.climber.climb(fits[inside], psi[inside])
        return fits, stations[inner]

    def _advance(self) -> None:
        top, fit = self.stations[0], self.stations[-1][[0]]
        path = fit.frame[0, :, 0]
        length = np.hypot.reduce(np.abs(np.linalg.solve(top.frame[0], path)))
        fit.point += self.side * self._stride / length * path
        psi = self.interest(fit.point)
        wrapped = bool(self.side * (psi[0] - self.psi[0]) < 0) and len(self.psi) > 1
        onwards = self.side * (psi[0] - self.psi[-1]) > 0
        if wrapped or self.pole:
            onwards = self._turn(psi[0]) > self._turn(self.psi[-1])
        if wrapped and not self.pole:
            onwards = self._meets_pole(self.stations[-1].point, fit.point)
            if onwards and self._longest == math.inf:
                # The profile is a closed curve, which long steps would leave.
                self._stride = self._longest = min(self._stride, max(self.roots[-1], 1)) / 4
                return
        if onwards:
            self.climber.climb(fit, psi, steps=30)
        root = math.sqrt(2 * max(top.value[0] - fit.value[0], 0))
        # Far out on a plateau, a density can be rounding error alone.
        clear = fit.noise[0] < 1e-6 + 1e3 * top.noise[0] or root > 10
        if onwards and clear and fit.level[0] and fit.rate[0] > 0:
            still = abs(root - self.roots[-1]) < 1e-7 + 10 * min(fit.noise[0], 1e-6)
            self.flat = still and self._stride > 0.1 and root < 10
            self.pole = self.pole or wrapped * len(self.psi)
            self.stations.append(fit)
            self.psi.append(float(psi[0]))
            self.roots.append(root)
            self._stride = min(self._stride * (3 if self._setbacks < 3 else 1.5), self._longest)
        else:
            self._stride, self._setbacks = self._stride / 4, self._setbacks + 1
        self.ended = self.flat or self._setbacks > _SETBACKS or len(self.psi) > _STATIONS

    def _meets_pole(self, start: Array, end: Array) -> bool:
        """Whether ψ got to the other side through infinity, rather than by turning back."""
        psi = self.interest(start + np.linspace(0, 1, 17)[:, None] * (end - start))
        return bool((np.diff(self._turn(psi)) > 0).all())
