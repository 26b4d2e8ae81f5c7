"""The modified likelihood root r* = r + log(q/r)/r, and its limit at the estimate."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from imlib.core.checks import Array
from imlib.core.significance import Significance
from imlib.core.space import REAL, Space

Roots: TypeAlias = Callable[..., tuple[Array, Array]]
"""``roots(psi, *data)`` gives r and log|q|. The Bayesian r* differs only in its q."""

WINDOW = 0.02
"""Within this many standard errors of the estimate, the correction to r is interpolated."""

_NODES = np.array([-2.0, -1.0, 1.0, 2.0])
_TO_CUBIC = np.array([[-2, 8, 8, -2], [1, -8, 8, -1], [2, -2, -2, 2], [-1, 2, -2, 1]]).T / 12


def signed_root(direction: Array, drop: Array) -> Array:
    """r, from the sign of ψ̂ − ψ and the fall of the profile log likelihood from its maximum."""
    return np.copysign(np.sqrt(2 * np.maximum(drop, 0)), direction)


def root_and_correction(
    roots: Roots,
    psi: Array,
    estimate: Array,
    error: Array,
    data: Sequence[Array],
    space: Space = REAL,
    window: float = WINDOW,
) -> tuple[Array, Array]:
    """r, and what r* adds to it, at each of a 1-D array of ψ: smooth through the estimate.

    The correction log(q/r)/r is 0/0 there. Close by, it is read from the cubic through four
    points on the search scale of `space`, on which `error` is the standard error. Where the
    theory has no q, as with an estimate on a boundary, `roots` gives log|r| for log|q|; r* is
    then r, and `error` should be 0.
    """
    root, log_q = roots(psi, *data)
    correction = correction_to(root, log_q)
    centre, unit = space.to_search(estimate), window * error
    offset = (space.to_search(psi) - centre) / unit
    (near,) = np.nonzero(np.abs(offset) < 1)
    if near.size:
        nodes = space.from_search(centre[near, None] + unit[near, None] * _NODES).ravel()
        rows = near.repeat(_NODES.size)
        known = correction_to(*roots(nodes, *[column[rows] for column in data]))
        a, b, c, d = np.einsum("ij,jk->ki", known.reshape(near.size, -1), _TO_CUBIC)
        s = offset[near]
        correction[near] = a + s * (b + s * (c + s * d))
    return root, correction


def rstar(roots: Roots, psi: Array, *fit: Any, **options: Any) -> Array:
    """r* itself; the arguments are those of `root_and_correction`."""
    return np.add(*root_and_correction(roots, psi, *fit, **options))


def modified(first_order: Significance, roots: Roots, window: float = WINDOW) -> Significance:
    """Turn the significance function of r into that of r*, for an estimate inside the space."""

    def zscore(psi: Array, estimate: Array, error: Array, *data: Array) -> Array:
        return rstar(roots, psi, estimate, error, data, first_order.space, window)

    data = (first_order.estimate, first_order.spread, *first_order.data)
    return replace(first_order, zscore=zscore, data=data, limit=None)


def correction_to(root: Array, log_q: Array) -> Array:
    """log(q/r)/r as it stands, which loses its digits near the estimate."""
    size = np.abs(root)
    return np.where((size == 0) | (size == np.inf), 0.0, (log_q - np.log(size)) / root)
