"""Where a function of the parameters turns back along a move, or passes through infinity."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from imlib.core.checks import Array

SAMPLES = 33
_ZOOMS = 8  # Each looks 16 times more closely.
_HUGE = 1e3  # ψ is infinite if the close look multiplies it by more than this.


class Course(NamedTuple):
    """What ψ does along a move."""

    share: float
    """How much of the move can be made with ψ still going the right way."""
    pole: bool = False
    """Whether ψ passes through infinity, once, and comes back from the other side."""
    turn: float = math.nan
    """The value at which it turns back, if it does."""


def course(along: Callable[[float, float], Array], typical: float) -> Course:
    """Follow ψ, signed so that it should rise. ``along(first, last)`` samples part of the move."""
    first, last, steps = 0.0, 1.0, SAMPLES - 1
    values = along(first, last)
    peak = _peak(values)
    if peak == steps:
        return Course(1)
    share = max(peak - 1, 0) / steps
    if values[peak + 1] == values[peak]:  # ψ has stopped changing, to the last digit.
        return Course(share)
    huge = _HUGE * (abs(values[max(peak - 1, 0)]) + abs(typical))
    once = np.count_nonzero(~(np.diff(values) > 0)) == 1
    for _ in range(_ZOOMS):
        first, last = first + (last - first) * np.clip([peak - 1, peak + 1], 0, steps) / steps
        values = along(first, last)
        peak = _peak(values)
    if not values[peak] > huge:
        return Course(share, turn=float(values[peak]))
    if values[min(peak + 1, steps)] < -huge:
        return Course(1, pole=True) if once else Course(0)
    return Course(share, turn=math.inf)


def _peak(values: Array) -> int:
    """The first place after which the values do not rise."""
    return int(np.append(np.diff(values) > 0, False).argmin())
