"""Newton's method for many fits at once, free or with the interest parameter held fixed."""

from dataclasses import dataclass

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows
from imlib.models.constraint import along_constraint, project
from imlib.models.derivatives import EPS, expand, stencil_size, step_size
from imlib.models.fits import Fits
from imlib.models.model import Interest, Model

_LADDER = np.array([1, 2, 4, 16, 1 / 2, 1 / 4, 1 / 16, 1 / 64])
# On a log or logit scale: the longest step, and the longest column of a frame.
_STRIDE, _UNIT = 2.0, 100.0
_PATIENCE = 5


@dataclass(frozen=True)
class Step:
    """Newton's proposal for each fit.

    Attributes
    ----------
    move, gain : ndarray
        The change in the point, and the rise in the log likelihood that it promises.
    length, tolerance : ndarray
        Its length in standard errors, and the length that rounding error alone could give.
    defined, concave, settled : ndarray of bool
        The derivatives exist; they point to a maximum; the frame and step size suited them.
    flat : ndarray of bool
        A parameter is far out on a plateau. Further on, many densities are all rounding error.
    """

    move: Array
    gain: Array
    length: Array
    tolerance: Array
    defined: Mask
    concave: Mask
    settled: Mask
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
        if self.interest is not None and targets is not None:
            live.point = project(self.interest, live.point, live.frame[:, :, 0], targets)
        for count in range(steps):
            step = self.propose(live, rows, stuck)
            # A fit that has stopped rising is as near the top as its derivatives can take it.
            enough = np.maximum(step.tolerance, np.maximum(tolerance, 2e-5 * idle**2))
            live.regular = done = step.settled & (step.length <= enough)
            moving, gains = step.defined & ~done & ~step.flat, np.zeros(rows.size)
            if moving.any():
                wide = (step.length > 0.7) | ~step.concave | (strides < 1) | (count > 7)
                held = None if targets is None else targets[rows]
                gains, failed = self._search(live, step, strides, moving, wide, rows, held)
                strides = np.where(failed, np.where(wide, strides / 256, 0.5), 1.0)
                strides[strides < 1e-9] = 1
            rising = gains > 1e-10 + 10 * live.noise
            idle = np.where(rising, 0, idle + np.where(step.defined, 1, 0.4))
            stuck |= (gains < 1e-7) & (step.length > 1e-4) & (step.length < 1e-2)
            spent = (idle >= _PATIENCE) & step.defined & (step.gain < 1e-5 + 100 * live.noise)
            live.level = done | step.flat | spent
            over = live.level | (idle >= 2 * _PATIENCE) | ~np.isfinite(live.value)
            if known is not None:
                near = known[rows].distance(live.point[:, None])[:, 0] < 0.3
                over |= near & (live.value < known.value[rows] + 1e-6)
            if (over := over | (count == steps - 1)).any():
                live.point = np.where(done[:, None], live.point + step.move, live.point)
                live.value = np.where(done, live.value + step.gain, live.value)
                fits[rows[over]] = live[over]
                if over.all():
                    break
                live, rows = live[~over], rows[~over]
                strides, idle, stuck = strides[~over], idle[~over], stuck[~over]
        return fits

    def propose(self, fits: Fits, rows: Rows, refine: Mask | bool = False) -> Step:
        """Differentiate at each point, bring its frame up to date, and find Newton's step."""
        wanted, longest = step_size(fits.noise), 0.1 / self.spans(fits.frame).max(axis=1)
        steps = np.minimum(wanted, np.maximum(longest, 100 * np.sqrt(fits.noise)))
        frame, gradient, hessian, noise, defined = self._differentiate(fits, rows, steps, refine)

        fixed = int(self.interest is not None)
        information = -hessian[:, fixed:, fixed:]
        floor = np.fmin(np.maximum(10 * noise / steps**2, 1e-6), 1e-2)[:, None]
        curvatures, whiten = _whitening(information, floor)
        columns, concave = frame[:, :, fixed:] @ whiten, np.asarray((curvatures > 0).all(axis=1))
        pull = (gradient[:, None, fixed:] @ whiten)[:, 0]
        squared, spans = (pull * pull).sum(axis=1), self.spans(columns)
        push = pull + np.copysign(0.5, pull) * (curvatures < -0.1)  # A saddle has no pull.
        push /= np.maximum(np.abs(push) * spans / _STRIDE, 1)
        move = (columns @ push[..., None])[..., 0]
        columns /= np.maximum(spans / _UNIT, 1)[:, None]
        if fixed:
            # The first column is turned to follow the profile, and cut to about one unit of r.
            cross = (hessian[:, :1, 1:] @ whiten)[:, 0] * (curvatures > floor)
            cross *= ((squared < 4) & concave)[:, None]  # Elsewhere the profile is not in sight.
            path = frame[:, :, :1] + frame[:, :, 1:] @ (whiten @ cross[..., None])
            slope = gradient[:, 0] + (cross * pull).sum(axis=1)
            bend = np.abs(hessian[:, 0, 0] + (cross * cross).sum(axis=1)) + floor[:, 0]
            cut = np.maximum(np.sqrt(bend + slope * slope / 16), self.spans(path)[:, 0] / _UNIT)
            columns = np.concatenate([path / cut[:, None, None], columns], axis=2)
            fits.slope, fits.rate = slope / cut, fits.rate / cut
        fits.frame = columns

        # Parameters are rounded too, which matters if they are huge beside their standard errors.
        units = np.abs(columns).max(axis=2)
        grain = EPS * (np.abs(fits.point) / units).max(axis=1, where=units > 0, initial=0)
        noise = np.maximum(noise, np.minimum(grain, 1e-4))
        # One reading of the noise can be low by chance, so nearby readings are remembered.
        fits.noise = np.maximum(noise, np.where(squared < 1, np.minimum(fits.noise, 1e-4) / 4, 0))
        change = np.abs(information - np.eye(pull.shape[1])).max(axis=(1, 2), initial=0)
        suited = steps < np.minimum(0.5, 3 * step_size(fits.noise))
        suited &= noise < np.where(steps < wanted, 1e-3 * steps**2, steps**4)
        return Step(
            move,
            gain=squared / 2,
            length=np.sqrt(squared),
            tolerance=np.minimum(1e-6 + 10 * fits.noise / steps, 1e-2),
            defined=defined,
            concave=concave,
            settled=suited & (change < 0.1),
            flat=defined & (spans > _UNIT).any(axis=1) & (squared < 1e-6 + 100 * fits.noise),
        )

    def spans(self, columns: Array) -> Array:
        """How far each column moves the parameters that are on a log or logit scale."""
        return np.abs(columns[:, self.model.parameters.warped]).max(axis=1, initial=0)

    def _differentiate(
        self, fits: Fits, rows: Rows, steps: Array, refine: Mask | bool
    ) -> tuple[Array, Array, Array, Array, Mask]:
        """A frame, the gradient and Hessian in it, the noise, and where all these exist."""
        frame, size = fits.frame, fits.point.shape[1]
        owners = rows.repeat(stencil_size(size))
        fits.value, gradient, hessian, noise, fits.refined = expand(
            lambda at: self.model.loglik(at, self.data, owners), fits.point, frame, steps, refine
        )
        if self.interest is not None:
            frame, gradient, hessian = along_constraint(
                self.interest, fits, steps, gradient, hessian
            )
        defined = np.isfinite(hessian.sum(axis=(1, 2)) + noise)
        if not defined.all():  # The stencil left the model's domain. This shrinks the next one.
            hessian[~defined], gradient[~defined], noise[~defined] = -1e3 * np.eye(size), 0, 0
            frame[~defined] = fits.frame[~defined]
        noise = np.maximum(noise, EPS * (np.abs(fits.value) + self.model.width))
        return frame, gradient, hessian, noise, defined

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
        far = (self.spans(moves[..., None]) * _LADDER > longest) & (_LADDER > 1)
        tried = moving[:, None] & ((wide[:, None] & ~far) | (_LADDER == 1))
        who, rung = np.nonzero(tried)
        trials = np.zeros((*tried.shape, moves.shape[1]))
        points = fits.point[who] + _LADDER[rung, None] * moves[who]
        if targets is not None and self.interest is not None and self.interest.index is None:
            points = project(self.interest, points, fits.frame[who, :, 0], targets[who])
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


def _whitening(information: Array, floor: Array) -> tuple[Array, Array]:
    """Curvatures, and the columns in whose coordinates those above `floor` become ±1."""
    # Columns may differ in length by any factor, which would swamp the smaller eigenvalues.
    scales = np.maximum(np.abs(information.diagonal(0, 1, 2)), floor) ** -0.5
    curvatures, axes = np.linalg.eigh(information * scales[:, None] * scales[:, :, None])
    sizes = np.sqrt(np.maximum(np.abs(curvatures), floor))
    return curvatures, scales[:, :, None] * axes / sizes[:, None]
