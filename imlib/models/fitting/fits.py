"""The state of many fits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows


@dataclass
class Fits:
    """Fits in progress or finished, one to a row.

    Attributes
    ----------
    point, value : ndarray
        The parameters, and the log likelihood there.
    frame : ndarray
        The directions in which the fit may move, as columns in whose coordinates the observed
        information is the identity. With ψ fixed, the first column instead leads along the profile
        to higher ψ.
    foothold, foothold_frame : ndarray
        Where the last long step led. A fit that runs off to a bound or to infinity ends where the
        likelihood is too flat to steer by, so later fits start from here instead.
    aim : ndarray of int
        Which element of the interest parameter is fixed, if it has several.
    noise : ndarray
        The rounding error of the log likelihood.
    slope, rate : ndarray
        With ψ fixed, the derivatives of the log likelihood and of ψ along the first column.
    regular : ndarray of bool
        The fit is at a smooth, isolated maximum.
    level : ndarray of bool
        The value has reached its supremum, although the point may be drifting to a bound.
    refined : ndarray of bool
        Derivatives here need two step sizes.
    """

    point: Array
    frame: Array
    foothold: Array
    foothold_frame: Array
    aim: Rows
    noise: Array
    value: Array
    slope: Array
    rate: Array
    regular: Mask
    level: Mask
    refined: Mask

    @classmethod
    def starting(cls, point: Array, frame: Array, aim: Any = 0, noise: Any = 0.0) -> "Fits":
        """Fits that have not begun."""
        count = len(point)
        frames, numbers = np.empty((count, *frame.shape[-2:])), np.full((4, count), np.nan)
        frames[:], numbers[0] = frame, noise
        places = point.copy(), frames, point.copy(), frames.copy()
        return cls(*places, np.full(count, aim), *numbers, *np.zeros((3, count), bool))

    @classmethod
    def joined(cls, parts: list["Fits"]) -> "Fits":
        """One after another."""
        return cls(*map(np.concatenate, zip(*[vars(part).values() for part in parts], strict=True)))

    def restarted(self) -> "Fits":
        """New fits that start from these, or from their footholds where they are not regular."""
        regular = self.regular[:, None]
        point = np.where(regular, self.point, self.foothold)
        frame = np.where(regular[..., None], self.frame, self.foothold_frame)
        return Fits.starting(point, frame, self.aim, self.noise * self.regular)

    def distance(self, points: Array) -> Array:
        """How far each fit's own row of `points` lies from it, in standard errors."""
        units = np.abs(self.frame).max(axis=2, keepdims=True, initial=0) + 1e-300
        offsets = np.linalg.pinv(self.frame / units) @ ((points - self.point[:, None]).mT / units)
        return np.hypot.reduce(np.abs(offsets), axis=1)

    def __len__(self) -> int:
        return len(self.point)

    def __getitem__(self, rows: Any) -> "Fits":
        return Fits(*[array[rows] for array in vars(self).values()])

    def __setitem__(self, rows: Any, other: "Fits") -> None:
        for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True):
            mine[rows] = theirs
