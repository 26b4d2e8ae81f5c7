"""The state of many fits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from imlib.core.checks import Array, Mask


@dataclass
class Fits:
    """Fits in progress or finished, one to a row.

    Attributes
    ----------
    point, value : ndarray
        The parameters, and the log likelihood there.
    frame : ndarray
        Columns in whose coordinates the observed information is the identity. With ψ fixed, the
        first column instead leads along the profile to higher ψ, and only the rest are whitened.
    noise : ndarray
        The rounding error of the log likelihood.
    slope, rate : ndarray
        With ψ fixed, the derivatives of the log likelihood and of ψ along the first column.
    regular : ndarray of bool
        The fit is at a smooth, isolated maximum.
    level : ndarray of bool
        The value has stopped rising, although the point may be drifting to a bound.
    refined : ndarray of bool
        Derivatives here need two step sizes.
    """

    point: Array
    frame: Array
    noise: Array
    value: Array
    slope: Array
    rate: Array
    regular: Mask
    level: Mask
    refined: Mask

    @classmethod
    def starting(cls, point: Array, frame: Array, noise: Any = 0.0) -> "Fits":
        """Fits that have not begun."""
        count, size = point.shape
        frames, numbers = np.empty((count, size, size)), np.full((4, count), np.nan)
        frames[:], numbers[0] = frame, noise
        return cls(point.copy(), frames, *numbers, *np.zeros((3, count), bool))

    @classmethod
    def joined(cls, parts: list["Fits"]) -> "Fits":
        """One after another."""
        return cls(*map(np.concatenate, zip(*[vars(part).values() for part in parts], strict=True)))

    def distance(self, points: Array) -> Array:
        """How far each fit's own row of `points` lies from it, in standard errors."""
        offsets = (points - self.point[:, None]).mT
        return np.hypot.reduce(np.abs(np.linalg.solve(self.frame, offsets)), axis=1)

    def __getitem__(self, rows: Any) -> "Fits":
        return Fits(*[array[rows] for array in vars(self).values()])

    def __setitem__(self, rows: Any, other: "Fits") -> None:
        for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True):
            mine[rows] = theirs
