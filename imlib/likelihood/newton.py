"""Newton's method for many fits at once, free or with the interest parameter held fixed."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows
from imlib.likelihood.derivatives import EPS, expand, stencil_size, step_size
from imlib.likelihood.model import Interest, Model

_LADDER = np.array([1, 2, 4, 16, 1 / 2, 1 / 4, 1 / 16, 1 / 64])
# On a log or logit scale: the longest step, and the longest column of a frame.
_STRIDE, _UNIT = 2.0, 100.0
_PATIENCE = 5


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

    def __getitem__(self, rows: Any) -> "Fits":
        return Fits(*[array[rows] for array in vars(self).values()])

    def __setitem__(self, rows: Any, other: "Fits") -> None:
        for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True):
            mine[rows] = theirs


@dataclass(frozen=True)
class Step:
    """Newton's proposal: the move, its length in standard errors, and the length that is noise."""

    move: Array
    length: Array
    gain: Array
    tolerance: Array
    settled: Mask
    concave: Mask
    defined: Mask
    flat: Mask


@dataclass(frozen=True)
class Climber:
    """Maximises the likelihood: at fixed `interest`, and of each row of `data`, if given."""

    model: Model
    interest: Interest | None = None
    data: Array | None = None

    def climb(
        self,
        fits: Fits,
        targets: Array | None = None,
        *,
        steps: int = 60,
        tolerance: float = 0.0,
        known: Fits | None = None,
    ) -> Fits:
        """Run each fit to its end, in place, or until it is bound for its row of `known`."""
        rows, live = np.arange(len(fits.point)), fits[:]
        strides, idle, stuck = np.ones(rows.size), np.zeros(rows.size), np.zeros(rows.size, bool)
        if targets is not None:
            live.point = self.project(live.point, live.frame[:, :, 0], targets)
        for count in range(steps):
            step = self.propose(live, rows, stuck)
            enough = np.maximum(step.tolerance, np.maximum(tolerance, 2e-5 * idle**2))
            done = step.settled & (step.length <= enough)
            moving = step.defined & ~done & ~step.flat
            live.regular = done
            gains = np.zeros(rows.size)
            if moving.any():
                wide = (step.length > 0.7) | ~step.concave | (strides < 1) | (count > 7)
                held = None if targets is None else targets[rows]
                gains, failed = self._search(live, step, strides, moving, wide, rows, held)
                strides = np.where(failed, np.where(wide, strides / 256, 0.5), 1.0)
                strides[strides < 1e-9] = 1
            idle = np.where(
                gains > 1e-10 + 10 * live.noise, 0, idle + np.where(step.defined, 1, 0.4)
            )
            stuck |= (gains < 1e-7) & (step.length > 1e-4) & (step.length < 1e-2)
            live.level = (
                done
                | step.flat
                | ((idle >= _PATIENCE) & step.defined & (step.gain < 1e-5 + 100 * live.noise))
            )
            over = done | live.level | (idle >= 2 * _PATIENCE) | ~np.isfinite(live.value)
            if known is not None:
                gap = np.linalg.solve(
                    known.frame[rows], (live.point - known.point[rows])[..., None]
                )
                over |= ((gap * gap).sum(axis=(1, 2)) < 1) & (live.value < known.value[rows] + 1e-6)
            if count == steps - 1:
                over[:] = True
            if over.any():
                if done.any():
                    live.point = np.where(done[:, None], live.point + step.move, live.point)
                    live.value = np.where(done, live.value + step.gain, live.value)
                fits[rows[over]] = live[over]
                if over.all():
                    break
                live, rows, strides, idle, stuck = (
                    live[~over],
                    rows[~over],
                    strides[~over],
                    idle[~over],
                    stuck[~over],
                )
        return fits

    def propose(self, fits: Fits, rows: Rows, refine: Mask | bool = False) -> Step:
        """Differentiate at each point, bring its frame up to date, and find Newton's step."""
        point, frame, size = fits.point, fits.frame, fits.point.shape[1]
        owners, longest = rows.repeat(stencil_size(size)), 0.1 / self._spans(frame).max(axis=1)
        steps = np.minimum(step_size(fits.noise), np.maximum(longest, 100 * np.sqrt(fits.noise)))
        value, gradient, hessian, noise, fits.refined = expand(
            lambda points: self.model.loglik(points, self.data, owners), point, frame, steps, refine
        )
        fixed = int(self.interest is not None)
        if fixed:
            frame, gradient, hessian = self._along_constraint(fits, steps, gradient, hessian)
        defined = np.isfinite(hessian.sum(axis=(1, 2)) + noise)
        if not defined.all():  # The stencil left the model's domain, so the next must be smaller.
            gradient = np.where(defined[:, None], gradient, 0)
            hessian = np.where(defined[:, None, None], hessian, -1e3 * np.eye(size))
            frame, noise = (
                np.where(defined[:, None, None], frame, fits.frame),
                np.where(defined, noise, 0),
            )
        noise = np.maximum(noise, EPS * (np.abs(value) + self.model.width))

        information = -hessian[:, fixed:, fixed:]
        floor = np.fmin(np.maximum(10 * noise / steps**2, 1e-6), 1e-2)[:, None]
        scales = np.maximum(np.abs(information.diagonal(0, 1, 2)), floor) ** -0.5
        curvatures, axes = np.linalg.eigh(information * scales[:, None] * scales[:, :, None])
        whiten = scales[:, :, None] * axes / np.sqrt(np.maximum(np.abs(curvatures), floor))[:, None]
        columns = frame[:, :, fixed:] @ whiten
        pull = (gradient[:, None, fixed:] @ whiten)[:, 0]
        squared = (pull * pull).sum(axis=1)
        change = np.abs(information - np.eye(size - fixed)).max(axis=(1, 2), initial=0)
        concave = np.asarray((curvatures > 0).all(axis=1))
        # A saddle has no pull, but must be left.
        push = (
            pull
            if concave.all()
            else np.where(curvatures < -0.1, pull + np.copysign(0.5, pull), pull)
        )
        spans = self._spans(columns)
        move = (columns @ (push / np.maximum(np.abs(push) * spans / _STRIDE, 1))[..., None])[..., 0]
        columns /= np.maximum(spans / _UNIT, 1)[:, None]
        if fixed:
            cross = (hessian[:, :1, 1:] @ whiten)[:, 0] * (curvatures > floor)
            path = frame[:, :, :1] + frame[:, :, 1:] @ (whiten @ cross[..., None])
            slope = gradient[:, 0] + (cross * pull).sum(axis=1)
            bend = np.abs(hessian[:, 0, 0] + (cross * cross).sum(axis=1))
            shrink = np.maximum(
                np.sqrt(bend + slope * slope / 16 + floor[:, 0]), self._spans(path)[:, 0] / _UNIT
            )
            columns = np.concatenate([path / shrink[:, None, None], columns], axis=2)
            fits.slope, fits.rate = slope / shrink, fits.rate / shrink
        # Parameters are rounded too, which matters if they are huge beside their standard errors.
        units = np.abs(columns).max(axis=2)
        grain = EPS * (np.abs(point) / units).max(axis=1, where=units > 0, initial=0)
        noise = np.maximum(noise, np.minimum(grain, 1e-4))
        fits.value, fits.frame = value, columns
        # One reading of the noise can be low by chance, so nearby readings are remembered.
        fits.noise = np.maximum(noise, np.where(squared < 1, np.minimum(fits.noise, 1e-4) / 4, 0))
        tolerance = np.minimum(1e-6 + 10 * fits.noise / steps, 1e-2)
        settled = (
            (change < 0.1)
            & (steps < np.minimum(0.5, 3 * step_size(fits.noise)))
            & (noise < steps**4)
        )
        # Further out on a plateau, many densities are rounding error alone.
        flat = defined & (spans > _UNIT).any(axis=1) & (squared < 1e-6 + 100 * fits.noise)
        return Step(move, np.sqrt(squared), squared / 2, tolerance, settled, concave, defined, flat)

    def project(self, points: Array, paths: Array, targets: Array) -> Array:
        """Move each point along its path until ψ is on target; NaN where that fails."""
        assert self.interest is not None
        if (index := self.interest.index) is not None:
            points = points + paths * ((targets - points[:, index]) / paths[:, index])[:, None]
            points[:, index] = targets
            return points
        miss = self.interest.departure(points, targets)
        # The secant method, until the miss is nothing beside a standard error, or is rounding.
        points = points.copy()
        rates = (self.interest.departure(points + 1e-3 * paths, targets) - miss) / 1e-3
        enough = np.maximum(1e-11 * np.abs(rates), 4 * EPS * np.abs(targets))
        allowed = np.maximum(1e-7 * np.abs(rates), 100 * enough)
        for _ in range(15):
            (rows,) = np.nonzero(np.abs(miss) > enough)
            if not rows.size:
                break
            shift = np.clip(-miss[rows] / rates[rows], -1e3, 1e3)
            points[rows] += shift[:, None] * paths[rows]
            change = self.interest.departure(points[rows], targets[rows]) - miss[rows]
            miss[rows] += change
            noisy = (np.abs(shift) < 1e-7) & (np.abs(change / shift / rates[rows] - 1) > 0.1)
            enough[rows[noisy]] = np.inf
            rates[rows] = change / shift
        return np.where((np.abs(miss) <= allowed)[:, None], points, np.nan)

    def _along_constraint(
        self, fits: Fits, steps: Array, gradient: Array, hessian: Array
    ) -> tuple[Array, Array, Array]:
        """Turn all columns but the first to keep ψ fixed, and allow for how its contour bends."""
        assert self.interest is not None
        if self.interest.index is not None:
            fits.rate = fits.frame[:, self.interest.index, 0]
            return fits.frame, gradient, hessian
        psi = expand(
            partial(self.interest.departure, groups=len(steps)), fits.point, fits.frame, steps
        )
        fits.rate = psi.gradient[:, 0]
        hessian = hessian - (gradient[:, 0] / fits.rate)[:, None, None] * psi.hessian
        turn = np.eye(gradient.shape[1]) + np.zeros_like(hessian)
        turn[:, 0, 1:] = -psi.gradient[:, 1:] / fits.rate[:, None]
        return fits.frame @ turn, (gradient[:, None] @ turn)[:, 0], turn.mT @ hessian @ turn

    def _search(
        self,
        fits: Fits,
        step: Step,
        strides: Array,
        moving: Mask,
        wide: Mask,
        rows: Rows,
        targets: Array | None,
    ) -> tuple[Array, Mask]:
        """Take the best of several multiples of each step. Gives the gains, and who found none."""
        moves = step.move * strides[:, None]
        longest = np.where(step.length > 0.3, 4, 1)[:, None] * _STRIDE
        far = (self._spans(moves[..., None]) * _LADDER > longest) & (_LADDER > 1)
        tried = moving[:, None] & ((wide[:, None] & ~far) | (_LADDER == 1))
        who, rung = np.nonzero(tried)
        trials = np.zeros((*tried.shape, moves.shape[1]))
        points = fits.point[who] + _LADDER[rung, None] * moves[who]
        if targets is not None and self.interest is not None and self.interest.index is None:
            points = self.project(points, fits.frame[who, :, 0], targets[who])
        values = np.full(tried.shape, -np.inf)
        found = self.model.loglik(points, self.data, rows[who])
        trials[who, rung], values[who, rung] = points, np.where(found < np.inf, found, -np.inf)
        # Near the top, the step is surer than the values that would judge it.
        slack = np.where(step.settled & (step.length < 0.1), 10 * fits.noise + 1e-9, 0)
        # There, any surprise is rounding error too, of a kind that very short steps can miss.
        surprise = np.abs(values[:, 0] - fits.value - step.gain)
        seen = step.settled & (step.length < 1e-4) & (surprise < 1e-9)
        fits.noise = np.where(seen, np.maximum(fits.noise, surprise), fits.noise)
        values[:, 0] += slack
        everyone, best = np.arange(rows.size), values.argmax(axis=1)
        gains = values[everyone, best] - fits.value
        better = gains > 0
        gains = np.where(better, gains - slack * (best == 0), 0)
        fits.point = np.where(better[:, None], trials[everyone, best], fits.point)
        fits.value = np.where(better, values[everyone, best] - slack * (best == 0), fits.value)
        return gains, moving & ~better

    def _spans(self, columns: Array) -> Array:
        """How far each column moves the parameters that are on a log or logit scale."""
        return np.abs(columns[:, self.model.parameters.warped]).max(axis=1, initial=0)
