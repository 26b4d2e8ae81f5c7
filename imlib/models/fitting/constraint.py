"""Hold the interest parameter fixed, whether it is a coordinate or a function."""

from dataclasses import dataclass

import numpy as np

from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.models.evaluation.derivatives import EPS, expand, jacobian, stencil, step_size
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.interest import Interest

# The search for a point on target, in steps along the path.
_FIRST_STEP, _LONGEST_STEP, _SECANT_STEPS = 1e-3, 1e3, 15
_ON_TARGET, _CLOSE_ENOUGH = 1e-11, 1e-7


@dataclass(frozen=True)
class Constraint:
    """The interest parameter, with a typical value and a standard error for each aim."""

    interest: Interest
    centre: Array
    error: Array

    def project(self, points: Array, paths: Array, aims: Rows, targets: Array) -> Array:
        """Move each point along its path until ψ is on target; NaN where that fails."""
        if self.interest.function is None:
            own = np.arange(len(points)), self.interest.elements[aims]
            points = points + paths * ((targets - points[own]) / paths[own])[:, None]
            points[own] = targets
            return points
        points = points.copy()
        miss = self._miss(self.interest(points, aims), aims, targets)
        ahead = self._miss(self.interest(points + _FIRST_STEP * paths, aims), aims, targets)
        rates = (ahead - miss) / _FIRST_STEP
        enough = np.maximum(_ON_TARGET * np.abs(rates), 4 * EPS * np.abs(targets))
        allowed = np.maximum(_CLOSE_ENOUGH * np.abs(rates), 100 * enough)
        # A start on the scale's own pole has an infinite rate, which must not excuse its miss.
        scale = np.abs(targets - self.centre[aims]) + self.error[aims]
        enough, allowed = np.fmin([enough, allowed], _FIRST_STEP * scale)
        for _ in range(_SECANT_STEPS):
            (rows,) = np.nonzero(np.abs(miss) > enough)
            if not rows.size:
                break
            shift = np.clip(-miss[rows] / rates[rows], -_LONGEST_STEP, _LONGEST_STEP)
            points[rows] += shift[:, None] * paths[rows]
            psi = self.interest(points[rows], aims[rows])
            change = self._miss(psi, aims[rows], targets[rows]) - miss[rows]
            miss[rows] += change
            # If a tiny step changes the slope, what is left of the miss is rounding error.
            noisy = (np.abs(shift) < _CLOSE_ENOUGH) & (
                np.abs(change / shift / rates[rows] - 1) > 0.1
            )
            enough[rows[noisy]] = np.inf
            rates[rows] = change / shift
        return np.where((np.abs(miss) <= allowed)[:, None], points, np.nan)

    def restrict(
        self, fits: Fits, steps: Array, gradient: Array, hessian: Array
    ) -> tuple[Array, Array, Array]:
        """Turn all columns but the first to keep ψ fixed, and allow for how its contour bends."""
        if self.interest.function is None:
            fits.rate = fits.frame[np.arange(len(fits)), self.interest.elements[fits.aim], 0]
            return fits.frame, gradient, hessian
        count = len(stencil(fits.frame.shape[2]))
        aims = fits.aim.repeat(count)

        def miss(points: Array) -> Array:
            psi = self.interest(points, aims)
            return self._miss(psi, aims, psi[::count].repeat(count))

        psi = expand(miss, fits.point, fits.frame, steps)
        fits.rate = psi.gradient[:, 0]
        hessian = hessian - (gradient[:, 0] / fits.rate)[:, None, None] * psi.hessian
        turn = np.eye(gradient.shape[1]) + np.zeros_like(hessian)
        turn[:, 0, 1:] = -psi.gradient[:, 1:] / fits.rate[:, None]
        return fits.frame @ turn, (gradient[:, None] @ turn)[:, 0], turn.mT @ hessian @ turn

    def _miss(self, psi: Array, aims: Rows, targets: Array) -> Array:
        """ψ less its target, on a scale that stays smooth where a ratio passes through infinity.

        That scale has a pole of its own. It is put on the far side of the centre: a long way off
        for a target near the centre, and at the centre for a distant one.
        """
        offset, error = targets - self.centre[aims], self.error[aims]
        behind = np.copysign(100 * error, offset) * np.exp(-np.abs(offset / error))
        return 1 / (1 / (psi - targets) + 1 / (offset + behind))


def aligned(interest: Interest, fits: Fits) -> Fits:
    """Free fits, with their frames turned in place so that only the first column changes ψ."""
    rows = np.arange(len(fits))
    if interest.function is None:
        gradient = fits.frame[rows, interest.elements[fits.aim]]
    else:
        steps, both = step_size(fits.noise), np.ones(rows.size, bool)
        aims = fits.aim.repeat(1 + 2 * fits.frame.shape[2])
        slopes = jacobian(lambda at: interest(at, aims), fits.point, fits.frame, steps, both)[1]
        gradient = slopes[:, 0]
    fits.rate, fits.slope = np.hypot.reduce(np.abs(gradient), axis=1), np.zeros(rows.size)
    # Householder's reflection, which swaps the first axis with the gradient's direction.
    mirror, sign = gradient / fits.rate[:, None], np.copysign(1, gradient[:, 0])
    mirror[:, 0] += sign
    outer = mirror[:, :, None] * mirror[:, None] / np.abs(mirror[:, :1, None])
    fits.frame = fits.frame @ (sign[:, None, None] * (outer - np.eye(mirror.shape[1])))
    if interest.function is None:
        fits.frame[rows, interest.elements[fits.aim], 1:] = 0
    return fits
