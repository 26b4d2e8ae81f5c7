"""Find where falling functions cross zero, for one function or many at once.

SciPy's elementwise root finder needs a bracket, and its overhead is tens of times the cost of one
interval here. Z-scores are nearly straight lines, so an unbracketed secant search needs about
five evaluations; the safeguards below take over when it stalls.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from imlib.core.checks import Array, Mask

Rows: TypeAlias = NDArray[np.intp]

_TRUSTED_STEPS = 7
_MAX_STEPS = 400
_STENCIL = np.cos(np.pi * (np.arange(16) + 0.5) / 16)
_EPS = float(np.finfo(float).eps)


@np.errstate(all="ignore")
def find_crossing(
    function: Callable[[Array, Rows], Array],
    start: Array,
    scale: Array,
    lowest: Array,
    highest: Array,
    *,
    smooth: bool = True,
) -> Array:
    """Solve ``function(x, rows) = 0`` for each of a 1-D array of falling functions.

    Parameters
    ----------
    function : callable
        Gives the values at `x` of the functions numbered `rows`. They should be on the scale of a
        z-score, and may be infinite.
    start, scale : ndarray
        A first guess, and roughly how far x moves while the function falls by 1.
    lowest, highest : ndarray
        The range to search.
    smooth : bool
        False for step functions, whose jump is then located to a millionth of `scale`.

    Returns
    -------
    ndarray
        The roots: ±inf where there is no crossing in the range, NaN where the function is NaN.
    """
    roots = np.full(start.shape, np.nan)
    rows = np.arange(start.size)
    x = np.minimum(np.maximum(start, lowest), highest)
    left, right = np.full(x.shape, -np.inf), np.full(x.shape, np.inf)
    last_x, last_f = x, np.ones(x.shape)
    for count in range(_MAX_STEPS):
        f = function(x, rows)
        rising = f > 0
        left, right = np.where(rising, x, left), np.where(rising, right, x)
        if count:
            stride = np.abs(x - last_x)
            step = f / (last_f - f) * (x - last_x)
        else:
            stride, step = scale, f * scale
        new = x + step
        sound = (new > left) & (new < right) & (np.abs(step) <= 4 * stride)
        # A secant step's error is about the product of the last two, so it needs no check.
        size = np.abs(f)
        done = (size * np.minimum(np.abs(last_f), 1) < 1e-13) & (size < 1e-8) & smooth
        answer = new
        if count >= _TRUSTED_STEPS or not (sound & (new > lowest) & (new < highest)).all():
            answer = np.where(sound, new, x)
            width = right - left
            if count >= _TRUSTED_STEPS:
                sound &= (width < np.inf) & (count % 3 != 0)
            growth = 4.0 * 2.0 ** min(max(count - _TRUSTED_STEPS, 0), 40)
            stride = np.maximum(growth * stride, 4 * _EPS * np.abs(x))
            outwards = x + np.where(rising, stride, -stride)
            inwards = _middle(left, right, start[rows], scale)
            new = np.where(sound, new, np.where(width < np.inf, inwards, outwards))
            new = np.minimum(np.maximum(new, lowest), highest)
            beyond = np.where(rising, x >= highest, x <= lowest)
            narrow = width <= np.maximum(2 * _EPS * np.abs(x), (1e-18 if smooth else 1e-6) * scale)
            answer = np.where(beyond, np.where(rising, np.inf, -np.inf), answer)
            undefined = np.isnan(f)
            answer[undefined] = np.nan
            settled = (x + step == x) & (size < 1e-3) & np.isfinite(last_f) & smooth
            done |= beyond | narrow | undefined | settled
        last_x, last_f, x = x, f, new
        if done.any():
            roots[rows[done]] = answer[done]
            (keep,) = np.nonzero(~done)
            if not keep.size:
                break
            state = rows, x, last_x, last_f, left, right, scale, lowest, highest
            rows = rows[keep]
            x, last_x, last_f, left, right, scale, lowest, highest = (a[keep] for a in state[1:])
    return roots


@np.errstate(all="ignore")
def read_off(
    function: Callable[[Array, Rows], Array],
    start: Array,
    scale: Array,
    lowest: Array,
    highest: Array,
) -> Array | None:
    """A short cut to `find_crossing`: one call at 16 points about each start, interpolated.

    With a few roots to find, the cost is in the number of calls and not their size. It gives None
    unless every root is inside its stencil and the interpolation has converged.
    """
    offsets = scale[:, None] * _STENCIL
    x = start[:, None] + offsets
    if not ((x[:, -1] > lowest) & (x[:, 0] < highest)).all():
        return None
    f = function(x.ravel(), np.arange(start.size).repeat(_STENCIL.size)).reshape(x.shape)
    # Lagrange's formula for x as a polynomial in f, at f = 0. Its highest term measures its error.
    ratios = f[:, None] / (f[:, None] - f[..., None])
    ratios.reshape(start.size, -1)[:, :: _STENCIL.size + 1] = 1
    terms = ratios.prod(axis=-1) * offsets
    sound = (np.abs(np.vecdot(terms, f)) < 1e-12 * scale) & (f[:, 0] < 0) & (f[:, -1] > 0)
    return start + terms.sum(axis=-1) if sound.all() else None


def never_rises(values: Array, slack: Array | float = 0.0) -> Mask:
    """Whether each column stays within `slack` of the least value before it, ignoring NaN.

    This is the one test by which a W that should fall with ψ, and doesn't, is refused.
    """
    return np.asarray(~(values - np.fmin.accumulate(values) > slack).any(axis=0))


def _middle(left: Array, right: Array, start: Array, scale: Array) -> Array:
    """Halve a bracket: in magnitude while its ends are at very different distances from start."""
    near, far = np.arcsinh((left - start) / scale), np.arcsinh((right - start) / scale)
    by_magnitude = start + scale * np.sinh((near + far) / 2)
    vast = (far - near > 2) & (by_magnitude > left) & (by_magnitude < right)
    return np.where(vast, by_magnitude, left / 2 + right / 2)
