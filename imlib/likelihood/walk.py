"""Follow the profile outwards from the maximum, for values of ψ too far to reach in one leap."""

import math

import numpy as np

from imlib.core.checks import Array
from imlib.likelihood.newton import Climber, Fits

_STATIONS, _SETBACKS = 150, 12
# Beyond this root a tail probability is 0 in floating point.
_UNDERFLOW = 38.5


class Walk:
    """Constrained fits on one side, each about three times as far out as the last.

    The stations do not depend on what is asked, and so neither do the answers. Steps are taken in
    the parameters rather than in ψ, because the range of a function of them is not known.
    """

    def __init__(self, climber: Climber, top: Fits, side: int) -> None:
        assert climber.interest is not None
        self.climber, self.interest, self.side = climber, climber.interest, side
        self.stations, self.psi, self.roots = [top], [float(self.interest(top.point)[0])], [0.0]
        self.ended = self.flat = self.pole = False
        self._stride, self._setbacks = 1.0, 0

    def fit(self, psi: Array) -> Fits:
        """The fit at each ψ, from the stations on either side of it; a failure beyond the last."""
        self.extend((self.side * psi).max())
        stations, marks = Fits.joined(self.stations), self.side * np.array(self.psi)
        outer = np.searchsorted(marks, self.side * psi).clip(0, marks.size - 1)
        inner = np.maximum(outer - 1, 0)
        share = np.nan_to_num((self.side * psi - marks[inner]) / (marks[outer] - marks[inner]))
        fits = stations[np.where(share < 0.5, inner, outer)]
        fits.level[:] = fits.regular[:] = False
        inside = self.side * psi <= marks[-1]
        fits.point = stations.point[inner] + share[:, None] * (
            stations.point[outer] - stations.point[inner]
        )
        if inside.any():
            fits[inside] = self.climber.climb(fits[inside], psi[inside])
        if (again := inside & ~fits.regular).any():
            slow, origin = stations[inner[again]], self.side * marks[inner[again]]
            for part in np.linspace(1 / 6, 1, 6):
                self.climber.climb(slow, psi[again] - (1 - part) * (psi[again] - origin), steps=30)
            first = fits[again]
            better = slow.level & ~(first.level & (first.value > slow.value + 1e-6))
            fits[np.flatnonzero(again)[better]] = slow[better]
        return fits

    def extend(self, mark: float, root: float = math.inf) -> None:
        """Walk until side × ψ reaches `mark`, or the size of r reaches `root`, or the end."""
        while not self.ended and self.side * self.psi[-1] < mark and self.roots[-1] < root:
            self._advance()

    def has_limit(self) -> bool:
        """Whether the last station stands for every ψ beyond it."""
        psi = float(self.interest.space.from_search(np.float64(self.psi[-1])))
        extreme = abs(psi) > 1e250 or (any(self.interest.space.warped) and abs(self.psi[-1]) > 575)
        return self.flat or extreme or self.roots[-1] > _UNDERFLOW

    def is_exhausted(self) -> bool:
        """Whether ψ has all but stopped while the parameters run on: the end of its range."""
        last, top = self.stations[-1], self.stations[0]
        return self.interest.index is None and bool(abs(last.rate[0]) < 1e-3 * top.rate[0])

    def _advance(self) -> None:
        top, fit = self.stations[0], self.stations[-1][[0]]
        path = fit.frame[0, :, 0]
        length = np.hypot.reduce(np.abs(np.linalg.solve(top.frame[0], path)))
        fit.point += self.side * self._stride / length * path
        psi = self.interest(fit.point)
        onwards = bool(self.side * (psi[0] - self.psi[-1]) > 0)
        self.pole |= bool(self.side * (psi[0] - self.psi[0]) < 0)
        if onwards:
            self.climber.climb(fit, psi, steps=30)
        root = math.sqrt(2 * max(top.value[0] - fit.value[0], 0))
        if onwards and fit.level[0] and fit.rate[0] > 0:
            self.flat = abs(root - self.roots[-1]) < 1e-7 and self._stride > 1
            self.stations.append(fit)
            self.psi.append(float(psi[0]))
            self.roots.append(root)
            self._stride *= 3 if self._setbacks < 3 else 1.5
        else:
            self._stride, self._setbacks = self._stride / 4, self._setbacks + 1
        self.ended = self.flat or self._setbacks > _SETBACKS or len(self.psi) > _STATIONS
