"""Evaluate a costly smooth function at many points, from its values at a few."""

from collections.abc import Callable

import numpy as np

from imlib.special.elementary import Floats

_COUNT = 40
_ANGLES = np.pi * (np.arange(_COUNT) + 0.5) / _COUNT

FEWEST_POINTS = 400
"""With fewer points than this, interpolation saves nothing."""


def interpolate(
    function: Callable[[Floats], Floats], x: Floats, tolerance: Callable[[Floats], float]
) -> Floats:
    """Return ``function(x)`` for 1-D x, through a Chebyshev series over the range of x.

    A series is used only if its last terms and its rounding are below ``tolerance(node values)``.
    Otherwise the points are split in two, and at last evaluated directly.

    Examples
    --------
    >>> x = np.linspace(1, 9, 1000)
    >>> bool(abs(interpolate(np.log, x, lambda _: 1e-13) - np.log(x)).max() < 1e-12)
    True
    """
    if x.size < FEWEST_POINTS:
        return function(x)
    low, high = x.min(), x.max()
    if low == high:
        return np.repeat(function(x[:1]), x.size)
    half = (high - low) / 2
    values = function(low + half * (1 + np.cos(_ANGLES)))
    level = values.mean()
    series = np.cos(np.arange(_COUNT)[:, None] * _ANGLES) @ (values - level) * (2 / _COUNT)
    if np.abs(series[-5:]).max() + 1e-15 * np.ptp(values) <= tolerance(values):
        return level + np.polynomial.chebyshev.chebval((x - low) / half - 1, series)
    result = np.empty_like(x)
    for part in np.array_split(np.argsort(x), 2):
        result[part] = interpolate(function, x[part], tolerance)
    return result
