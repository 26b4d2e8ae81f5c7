"""Gradients and Hessians by central differences, at many points in one call.

Steps are taken along the columns of a *frame*. A fit keeps these about one standard error long and
uncorrelated, so that one step size suits any units and any parametrisation.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows

EPS = float(np.finfo(float).eps)

# A third divided difference over such short, uneven steps is rounding error and nothing else.
_PROBES = 1e-3 * np.array([1.0, 2.37, -1.61])
_NOISE_WEIGHTS = 1 / np.array([x * np.prod(x - _PROBES[x != _PROBES]) for x in _PROBES])
_NOISE_WEIGHTS /= np.linalg.norm(_NOISE_WEIGHTS)
# They also give one slope that is free of truncation error, against which to check the gradient.
_SLOPE_WEIGHTS = np.linalg.inv(_PROBES[:, None] ** [1, 2, 3])[0]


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
    count, size = points.shape
    offsets, pairs, signs = _stencil(size)

    def differences(steps: Array) -> Expansion:
        stencil = points[:, None] + offsets @ (frames.mT * steps[:, None, None])
        values = function(stencil.reshape(-1, size)).reshape(count, -1)
        value = values[:, 0]
        rises, half = values[:, 1:] - value[:, None], size * (size + 1) // 2
        forward, backward = rises[:, :half], rises[:, half : 2 * half]
        bends = (forward + backward) / (steps * steps)[:, None]
        hessian = (bends[:, pairs] - bends[:, :size, None] - bends[:, None, :size]) * signs
        gradient = (forward[:, :size] - backward[:, :size]) / (2 * steps[:, None])
        probes = rises[:, 2 * half :]
        noise = np.abs(probes @ _NOISE_WEIGHTS)
        error = np.abs(probes @ _SLOPE_WEIGHTS / steps - gradient.sum(axis=1))
        # Truncation matters only once the point is nearly stationary, but for the first column.
        skewed = (error > 2e-6 + 5e3 * noise / steps) & (np.abs(gradient[:, 1:]) < 0.05).all(axis=1)
        return Expansion(
            value, gradient, hessian, noise, (refine | skewed | (steps > 0.01)) & (steps < 0.3)
        )

    fine = differences(steps)
    if not fine.refined.any():
        return fine
    coarse = differences(2 * steps)
    gradient = _extrapolate(fine.gradient, coarse.gradient, fine.refined)
    return fine._replace(
        gradient=gradient, hessian=_extrapolate(fine.hessian, coarse.hessian, fine.refined)
    )


def jacobian(
    function: Callable[[Array], Array],
    points: Array,
    directions: Array,
    steps: Array,
    refined: Mask,
) -> tuple[Array, Array]:
    """A vector function at each point, and its derivatives along `directions`, as columns."""
    middle = 1 + directions.shape[2]

    def differences(steps: Array) -> tuple[Array, Array]:
        stencil = either_side(points, directions * steps[:, None, None])
        values = function(stencil.reshape(-1, points.shape[1])).reshape(*stencil.shape[:2], -1)
        rises = values[:, 1:middle] - values[:, middle:]
        return values[:, 0], rises.mT / (2 * steps[:, None, None])

    value, slopes = differences(steps)
    if refined.any():
        slopes = _extrapolate(slopes, differences(2 * steps)[1], refined)
    return value, slopes


def stencil_size(size: int) -> int:
    """How many values one expansion needs."""
    return len(_stencil(size)[0])


def either_side(points: Array, directions: Array) -> Array:
    """Each point, then it plus each column of its `directions`, then it minus each."""
    moves = directions.mT
    return points[:, None] + np.concatenate([np.zeros_like(points[:, None]), moves, -moves], axis=1)


@cache
def _stencil(size: int) -> tuple[Array, Rows, Array]:
    axes, (first, second) = np.eye(size), np.triu_indices(size, 1)
    moves = np.concatenate([axes, axes[first] + axes[second]])
    pairs = np.diag(np.arange(size))
    pairs[first, second] = pairs[second, first] = size + np.arange(first.size)
    probes = np.outer(_PROBES, np.ones(size))
    return np.concatenate([np.zeros((1, size)), moves, -moves, probes]), pairs, 0.5 - 1.5 * axes


def _extrapolate(fine: Array, coarse: Array, rows: Mask) -> Array:
    """Richardson's rule."""
    return np.where(rows, (4 * fine - coarse).T / 3, fine.T).T
