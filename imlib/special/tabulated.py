"""Fast evaluation of smooth functions on [0, ∞] that have a limit at each end."""

import numpy as np
from numpy.typing import ArrayLike

from imlib.special.elementary import Floats

# With z = log(1 + x), the cells are even in z/(z + 4), and they end at z = 60.
_CELLS, _BEND, _END = 60, 4.0, 60.0
_SCALE = _CELLS * (_END + _BEND) / _END
# Chebyshev's points include both ends of a cell, so that neighbouring pieces meet.
_POINTS = -np.cos(np.linspace(0, np.pi, 8)) / 2
_PLACES = np.arange(_CELLS) + 0.5 + _POINTS[:, None]

NODES = np.maximum(np.expm1(_BEND * _PLACES / (_SCALE - _PLACES)), 1e-30)
"""Where a function must be known, to be tabulated."""


def tabulate(values: Floats) -> Floats:
    """Return the polynomial pieces through a function's `values` at `NODES`."""
    level = values[0]
    pieces = np.linalg.solve(np.vander(_POINTS), values - level)
    pieces[-1] += level
    return pieces


def look_up(table: Floats, x: Floats, which: ArrayLike = 0) -> Floats:
    """Evaluate tabulated functions at x >= 0.

    `table` is what `tabulate` returns, or several of those side by side, of which `which` picks
    one for each x.

    Examples
    --------
    >>> print(f"{look_up(tabulate(np.arctan(NODES)), np.array(1.0)) * 4:.10f}")
    3.1415926536
    """
    z = np.fmin(np.log1p(x), _END - 1e-9)
    place = z / (z + _BEND) * _SCALE
    cell = place.astype(np.intp)
    offset = place - cell - 0.5
    value, *rest = table.take(cell + np.multiply(which, _CELLS), axis=1)
    # Broadcasting once spares every step of Horner's rule from it, which is slow on small arrays.
    if value.shape != offset.shape:
        offset = offset + np.zeros(value.shape)
    for coefficient in rest:
        value *= offset
        value += coefficient
    return value
