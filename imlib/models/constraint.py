"""Hold the interest parameter fixed, whether it is a coordinate or a function."""

from functools import partial

import numpy as np

from imlib.core.checks import Array
from imlib.models.derivatives import EPS, expand
from imlib.models.fits import Fits
from imlib.models.model import Interest


def project(interest: Interest, points: Array, paths: Array, targets: Array) -> Array:
    """Move each point along its path until ψ is on target; NaN where that fails."""
    if (index := interest.index) is not None:
        points = points + paths * ((targets - points[:, index]) / paths[:, index])[:, None]
        points[:, index] = targets
        return points
    miss = interest.departure(points, targets)
    # The secant method, until the miss is nothing beside a standard error, or is rounding.
    points = points.copy()
    rates = (interest.departure(points + 1e-3 * paths, targets) - miss) / 1e-3
    enough = np.maximum(1e-11 * np.abs(rates), 4 * EPS * np.abs(targets))
    allowed = np.maximum(1e-7 * np.abs(rates), 100 * enough)
    for _ in range(15):
        (rows,) = np.nonzero(np.abs(miss) > enough)
        if not rows.size:
            break
        shift = np.clip(-miss[rows] / rates[rows], -1e3, 1e3)
        points[rows] += shift[:, None] * paths[rows]
        change = interest.departure(points[rows], targets[rows]) - miss[rows]
        miss[rows] += change
        noisy = (np.abs(shift) < 1e-7) & (np.abs(change / shift / rates[rows] - 1) > 0.1)
        enough[rows[noisy]] = np.inf
        rates[rows] = change / shift
    return np.where((np.abs(miss) <= allowed)[:, None], points, np.nan)


def along_constraint(
    interest: Interest, fits: Fits, steps: Array, gradient: Array, hessian: Array
) -> tuple[Array, Array, Array]:
    """Turn all columns but the first to keep ψ fixed, and allow for how its contour bends."""
    if interest.index is not None:
        fits.rate = fits.frame[:, interest.index, 0]
        return fits.frame, gradient, hessian
    psi = expand(partial(interest.departure, groups=len(steps)), fits.point, fits.frame, steps)
    fits.rate = psi.gradient[:, 0]
    hessian = hessian - (gradient[:, 0] / fits.rate)[:, None, None] * psi.hessian
    turn = np.eye(gradient.shape[1]) + np.zeros_like(hessian)
    turn[:, 0, 1:] = -psi.gradient[:, 1:] / fits.rate[:, None]
    return fits.frame @ turn, (gradient[:, None] @ turn)[:, 0], turn.mT @ hessian @ turn
