"""Gradients and Hessians by central differences, at many points in one call.

Steps are taken along the columns of a *frame*. A fit keeps these about one standard error long and
uncorrelated, so that one step size suits any units and any parametrisation. The *noise* of a
function is its rounding error, which is measured along with its derivatives.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows

EPS = float(np.finfo(float).eps)

# Three extra points, at these shares of a step. They are so close to the centre that a third
# divided difference over them is rounding error and nothing else.
_PROBES = 1e-3 * np.array([1.0, 2.37, -1.61])
_NOISE_WEIGHTS = 1 / np.array([x * np.prod(x - _PROBES[x != _PROBES]) for x in _PROBES])
_NOISE_WEIGHTS /= np.linalg.norm(_NOISE_WEIGHTS)
# They also give one slope that is free of truncation error, against which to check the gradient.
_SLOPE_WEIGHTS = np.linalg.inv(_PROBES[:, None] ** [1, 2, 3])[0]

_GRADIENT_ERROR = 2e-6
"""A second step size is brought in when truncation moves the gradient by more than this."""

_REFINED_STEPS = (0.01, 0.3)
"""Steps in this range are long enough to need a second step size, and short enough to allow it."""


class Expansion(NamedTuple):
    """A function about each point, in the coordinates of that point's frame."""

    value: Array
    gradient: Array
    hessian: Array
    noise: Array
    refined: Mask
    """Where one step size was not enough, and two were combined."""


def step_size(noise: Array) -> Array:
    """The step, in standard errors, that balances rounding against truncation."""
    return np.maximum(np.maximum(3 * noise**0.25, 30 * np.sqrt(noise)), 1e-3)


def expand(
    function: Callable[[Array], Array],
    points: Array,
    frames: Array,
    steps: Array,
    refine: Mask | bool = False,
) -> Expansion:
    """Differentiate `function`, which takes each point's stencil after the last one's."""
    size = frames.shape[2]

    def at(steps: Array) -> tuple[Array, tuple[Array, Array, Array]]:
        around = points[:, None] + stencil(size) @ (frames.mT * steps[:, None, None])
        values = function(around.reshape(-1, points.shape[1])).reshape(len(points), -1)
        return values, differences(values, steps, size)

    values, (gradient, hessian, noise) = at(steps)
    exact_slope = (values[:, -_PROBES.size :] - values[:, :1]) @ _SLOPE_WEIGHTS / steps
    truncated = np.abs(exact_slope - gradient.sum(axis=1)) > _GRADIENT_ERROR + 5e3 * noise / steps
    # That matters only near the top. The first column is left out, since it may be held fixed.
    truncated &= (np.abs(gradient[:, 1:]) < 0.05).all(axis=1)
    refined = (refine | truncated | (steps > _REFINED_STEPS[0])) & (steps < _REFINED_STEPS[1])
    if refined.any():
        coarse = at(2 * steps)[1]
        gradient = _extrapolate(gradient, coarse[0], refined)
        hessian = _extrapolate(hessian, coarse[1], refined)
    return Expansion(values[:, 0], gradient, hessian, noise, refined)


def differences(values: Array, steps: Array, size: int) -> tuple[Array, Array, Array]:
    """The gradient, the Hessian and the noise, from each row of values on a `stencil`."""
    _, pairs, signs = _layout(size)
    rises, half = values[:, 1:] - values[:, :1], size * (size + 1) // 2
    forward, backward = rises[:, :half], rises[:, half : 2 * half]
    bends = (forward + backward) / (steps * steps)[:, None]
    hessian = (bends[:, pairs] - bends[:, :size, None] - bends[:, None, :size]) * signs
    gradient = (forward[:, :size] - backward[:, :size]) / (2 * steps[:, None])
    return gradient, hessian, np.abs(rises[:, 2 * half :] @ _NOISE_WEIGHTS)


def jacobian(
    function: Callable[[Array], Array],
    points: Array,
    directions: Array,
    steps: Array,
    refined: Mask,
) -> tuple[Array, Array]:
    """A vector function at each point, and its derivatives along `directions`, as columns."""
    middle = 1 + directions.shape[2]

    def at(steps: Array) -> tuple[Array, Array]:
        around = either_side(points, directions * steps[:, None, None])
        values = function(around.reshape(-1, points.shape[1])).reshape(*around.shape[:2], -1)
        rises = values[:, 1:middle] - values[:, middle:]
        return values[:, 0], rises.mT / (2 * steps[:, None, None])

    value, slopes = at(steps)
    if refined.any():
        slopes = _extrapolate(slopes, at(2 * steps)[1], refined)
    return value, slopes


def stencil(size: int) -> Array:
    """The offsets that one expansion needs: none, each axis and pair of axes both ways, probes."""
    return _layout(size)[0]


def either_side(points: Array, directions: Array) -> Array:
    """Each point, then it plus each column of its `directions`, then it minus each."""
    moves = directions.mT
    return points[:, None] + np.concatenate([np.zeros_like(points[:, None]), moves, -moves], axis=1)


@cache
def _layout(size: int) -> tuple[Array, Rows, Array]:
    axes, (first, second) = np.eye(size), np.triu_indices(size, 1)
    moves = np.concatenate([axes, axes[first] + axes[second]])
    pairs = np.diag(np.arange(size))
    pairs[first, second] = pairs[second, first] = size + np.arange(first.size)
    probes = np.outer(_PROBES, np.ones(size))
    return np.concatenate([np.zeros((1, size)), moves, -moves, probes]), pairs, 0.5 - 1.5 * axes


def _extrapolate(fine: Array, coarse: Array, rows: Mask) -> Array:
    """Richardson's rule."""
    return np.where(rows, (4 * fine - coarse).T / 3, fine.T).T
