"""Newton's method for many fits at once, free or with the interest parameter held fixed.

Each iteration differentiates along the columns of the fit's frame, and then rescales the frame so
that the observed information is the identity. Lengths are therefore in standard errors, whatever
the units. Where the likelihood is not concave, the curvatures are taken by their size (the modified
Newton method in Nocedal and Wright's *Numerical Optimization*), and several multiples of the step
are tried. A fit ends when its step is negligible, at a regular maximum; or when its value stops
rising, at a supremum on a bound or at infinity.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from imlib.core.blocks import blocks
from imlib.core.checks import Array, Mask
from imlib.core.search import Rows
from imlib.models.evaluation.derivatives import EPS, Expansion, step_size
from imlib.models.fitting.constraint import Constraint
from imlib.models.fitting.fits import Fits
from imlib.models.likelihood import Likelihood, Simulated

# Lengths of Newton's step, in standard errors.
_CONVERGED = 1e-6  # The fit is done, unless rounding error is larger than this.
_ROUGHEST = 1e-2  # No amount of rounding error excuses a longer last step.
_TRUSTED = 0.1  # A shorter step is surer than the values that would judge it.
_LONG = 0.3  # A longer step leads to a foothold.
_DOUBTFUL = 0.7  # A longer step is tried at every multiple in the ladder.
_SAME_MODE = 1.0  # A fit this close to a known maximum, and below it, is heading there.
_DRIFT = 1e-2  # A step is long if it is more than this in the frame of the foothold.
_LADDER = np.array([1, 2, 4, 16, 1 / 2, 1 / 4, 1 / 16, 1 / 64])

# Lengths on a log or logit scale, on which a long move overflows.
_STRIDE = 2.0  # The longest step, before the ladder.
_DIFFERENCE = 0.1  # The longest step of a finite difference.
_LOOSE = 5.0  # A parameter with a larger standard error may be on its way to a bound.
_FLAT = 100.0  # A parameter with a larger standard error is at its bound.

# Curvatures, as shares of those that the frame expected.
_FAINTEST = 1e-6  # A smaller one is taken as this, so a frame grows at most 1,000 times in a step.
_CLEAR = 1e-2  # A larger one is clear of rounding error.
_SETTLED = 0.1  # If none has changed by more, the frame suits the likelihood.

# Rises in the log likelihood.
_NO_GAIN = 1e-10  # A step that gains less is idle.
_NO_PROMISE = 1e-8  # A fit that is promised less, by a long step, has reached its supremum.
_SPENT = 1e-5  # An idle fit that is promised less than this has reached its supremum.
_DEAFENING = 0.1  # With more rounding error than this, a value is no maximum of anything.
_PATIENCE = 5  # The idle steps after which that is judged.

# The short cut: the most steps, and the longest first one.
_SPRINT_STEPS, _SPRINT_LENGTH = 16, 10.0
# Its last step. Near the maximum, where r* magnifies errors, it is up to 20 times shorter.
_SPRINT_END = 2e-4

Steer: TypeAlias = Callable[[Fits, Rows], Any]


class Step(NamedTuple):
    """Newton's proposal for each fit."""

    move: Array
    gain: Array
    """The rise in the log likelihood that the move promises."""
    length: Array
    tolerance: Array
    """The length that rounding error alone could give."""
    defined: Mask
    """The derivatives exist."""
    concave: Mask
    settled: Mask
    """The frame and the step size suited the derivatives."""
    flat: Mask
    """A parameter is far out towards its bound. Further on, many densities are rounding error."""


@dataclass(frozen=True)
class Climber:
    """Maximises a likelihood: under `constraint`, and of each row of `data`, if they are given."""

    likelihood: Likelihood
    constraint: Constraint | None = None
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
        """Run each fit to its end, in place.

        With a `tolerance`, a fit ends as soon as its step is that short: its value is then right,
        but it may not be marked as regular. It also ends if it is heading for its row of `known`.
        """
        rows, live = np.arange(len(fits)), fits[:]
        strides, idle, stuck = np.ones(rows.size), np.zeros(rows.size), np.zeros(rows.size, bool)
        live.point = self.project(live.point, live, targets)
        live.foothold, live.foothold_frame = live.point, live.frame
        for count in range(steps):
            step = self.propose(live, rows, stuck)
            # Each idle step relaxes the tolerance, since the derivatives can take it no nearer.
            enough = np.maximum(step.tolerance, np.maximum(tolerance, 2e-5 * idle**2))
            live.regular = step.settled & (step.length <= enough)
            flat = step.flat
            if (tiny := step.defined & (step.gain < _NO_PROMISE)).any():
                # On the way to infinity, steps promise nothing and yet stay long.
                drifts = np.abs(step.move) > _DRIFT * np.abs(live.foothold_frame).max(
                    axis=2, initial=0
                )
                drifting = tiny & drifts.any(axis=1)
                live.regular &= ~drifting
                flat = flat | (drifting & (count > 2))
            done = live.regular | (step.concave & step.defined & (step.length < tolerance))
            held = None if targets is None else targets[rows]
            moving, gains = step.defined & ~done & ~flat, np.zeros(rows.size)
            if moving.any():
                # A frame that keeps changing is the sign of a supremum at infinity.
                wide = (step.length > _DOUBTFUL) | ~step.concave | (strides < 1)
                wide |= (count > 7) | (~step.settled & (count > 1))
                gains, failed = self._search(live, step, strides, moving, wide, rows, held)
                strides = np.where(failed, np.where(wide, strides * _LADDER[-1] / 4, 0.5), 1.0)
                strides[strides < 1e-9] = 1
            # An undefined step counts for less, since the frame needs time to shrink.
            idle = np.where(gains > _NO_GAIN + 10 * live.noise, 0, idle + 0.4 + 0.6 * step.defined)
            # A short step that gains nothing points to truncation error in the derivatives.
            stuck |= (gains < 1e-7) & (step.length > 1e-4) & (step.length < _ROUGHEST)
            spent = (idle >= _PATIENCE) & step.defined & (step.gain < _SPENT + 100 * live.noise)
            ended = done | flat | spent
            live.level = ended & (live.noise < _DEAFENING * (1 + 1e-3 * np.abs(live.value)))
            over = ended | (idle >= 2 * _PATIENCE) | ~np.isfinite(live.value)
            if known is not None:
                near = known[rows].distance(live.point[:, None])[:, 0] < _SAME_MODE
                over |= near & (live.value < known.value[rows] + _CONVERGED)
            if (over := over | (count == steps - 1)).any():
                live.point = np.where(done[:, None], live.point + step.move, live.point)
                live.value = np.where(done, live.value + step.gain, live.value)
                fits[rows[over]] = live[over]
                if over.all():
                    break
                live, rows = live[~over], rows[~over]
                strides, idle, stuck = strides[~over], idle[~over], stuck[~over]
        return fits

    def sprint(self, fits: Fits, steer: Steer = lambda fits, rows: 0.0) -> Fits:
        """A short cut to `climb`, in place: plain Newton steps, with no safeguards.

        It takes a third of the time where the likelihood is nearly quadratic. Any fit that strays
        is given up, and left not `regular`. After each step, ``steer(fits, rows)`` may move those
        fits along the profile; it gives how far, or NaN to give one up.
        """
        rows, live, fixed = np.arange(len(fits)), fits[:], int(self.constraint is not None)
        steps, longest = self._steps(live), np.full(rows.size, _SPRINT_LENGTH)
        for _ in range(_SPRINT_STEPS * bool(rows.size)):
            frame, gradient, hessian, noise, defined = self._differentiate(live, rows, steps, None)
            information = -hessian[:, fixed:, fixed:]
            curvatures, whiten = _whitening(information, _FAINTEST)
            live.frame, pull = frame[:, :, fixed:] @ whiten, gradient[:, None, fixed:] @ whiten
            live.point = live.point + (live.frame @ pull.mT)[..., 0]
            length = np.sqrt(np.vecdot(pull, pull)[:, 0])
            live.value, live.noise = live.value + length**2 / 2, np.maximum(noise, live.noise / 4)
            if fixed:
                path = _path(live, frame, gradient, hessian, whiten, _FAINTEST)
                live.frame = np.concatenate([path, live.frame], axis=2)
            shift = np.abs(steer(live, rows))
            going = defined & (curvatures > 0).all(axis=1) & (length + 0 * shift < longest)
            end = _SPRINT_END * (np.minimum(live.slope**2, 1) + 0.05 if fixed else 0.05)
            done = going & (length + shift < end + 10 * live.noise / steps)
            if done.any():
                change = np.abs(information - np.eye(pull.shape[2])).max(axis=(1, 2), initial=0)
                done &= (change < _SETTLED) & (live.noise < steps**4)
                live.regular = live.level = done
                fits[rows[done]] = live[done]
            # Each step must be shorter than the last, unless the steering has upset it.
            longest = np.maximum(length, 3 * shift) + _ROUGHEST
            if not (going := going & ~done).all():
                if not going.any():
                    break
                rows, live, steps, longest = rows[going], live[going], steps[going], longest[going]
        return fits

    def project(
        self, points: Array, fits: Fits, targets: Array | None, rows: Rows | slice = slice(None)
    ) -> Array:
        """Points that belong to these `rows` of `fits`, moved onto their constraints."""
        if self.constraint is None or targets is None:
            return points
        return self.constraint.project(
            points, fits.frame[rows, :, 0], fits.aim[rows], targets[rows]
        )

    def propose(self, fits: Fits, rows: Rows, refine: Mask | None = None) -> Step:
        """Differentiate at each point, bring its frame up to date, and find Newton's step."""
        spans_of, wanted, steps = (
            self.likelihood.parameters.spans,
            step_size(fits.noise),
            self._steps(fits),
        )
        frame, gradient, hessian, noise, defined = self._differentiate(fits, rows, steps, refine)

        fixed = int(self.constraint is not None)
        information = -hessian[:, fixed:, fixed:]
        floor = np.fmin(np.maximum(10 * noise / steps**2, _FAINTEST), 1e-2)[:, None]
        curvatures, whiten = _whitening(information, floor)
        columns, concave = frame[:, :, fixed:] @ whiten, np.asarray((curvatures > 0).all(axis=1))
        pull = (gradient[:, None, fixed:] @ whiten)[:, 0]
        squared, spans = np.vecdot(pull, pull), spans_of(columns)
        # The gradient vanishes at a saddle, so a direction that curves upwards gets a push.
        push = pull + np.copysign(0.5, pull) * (curvatures < -0.1)
        if (long := spans.max(axis=1, initial=0) > _LOOSE).any():
            # Turn the frame so that a loose direction has a column to itself, and can be cut alone.
            loose = columns[long][:, self.likelihood.parameters.warped]
            turn = np.linalg.eigh(np.nan_to_num(loose.mT @ loose))[1]
            columns[long], pull[long] = columns[long] @ turn, (pull[long, None] @ turn)[:, 0]
            push[long] = np.copysign((push[long, None] @ turn)[:, 0], pull[long])
            spans = spans_of(columns)
        push /= np.maximum(np.abs(push) * spans / _STRIDE, 1)
        move = (columns @ push[..., None])[..., 0]
        columns /= np.maximum(spans / _FLAT, 1)[:, None]
        if fixed:
            # Only a fit that is close to its maximum can tell where the profile leads.
            sighted = (curvatures > floor) & ((squared < 4) & concave)[:, None]
            path = _path(fits, frame, gradient, hessian, whiten * sighted[:, None], floor[:, 0])
            cut = np.maximum(spans_of(path)[:, 0] / _FLAT, 1)
            columns = np.concatenate([path / cut[:, None, None], columns], axis=2)
            fits.slope, fits.rate = fits.slope / cut, fits.rate / cut
        fits.frame = columns

        # Parameters are rounded too, which matters if they are huge beside their standard errors.
        units = np.abs(columns).max(axis=2, initial=0)
        grain = EPS * (np.abs(fits.point) / units).max(axis=1, where=units > 0, initial=0)
        noise = np.maximum(noise, np.minimum(grain, 1e-4))
        # One reading of the noise can be low by chance, so those from nearby are remembered.
        fits.noise = np.maximum(noise, np.where(squared < 1, np.minimum(fits.noise, 1e-4) / 4, 0))
        change = np.abs(information - np.eye(pull.shape[1])).max(axis=(1, 2), initial=0)
        suited = steps < np.minimum(0.5, 3 * step_size(fits.noise))
        suited &= noise < np.where(steps < wanted, 1e-3 * steps**2, steps**4)
        return Step(
            move,
            gain=squared / 2,
            length=np.sqrt(squared),
            tolerance=np.minimum(_CONVERGED + 10 * fits.noise / steps, _ROUGHEST),
            defined=defined,
            concave=concave,
            settled=suited & (change < _SETTLED),
            flat=defined & (spans > _FLAT).any(axis=1) & (squared < _CONVERGED + 100 * fits.noise),
        )

    def _steps(self, fits: Fits) -> Array:
        """The step of each finite difference: short on a log scale, unless noise forbids."""
        longest = _DIFFERENCE / self.likelihood.parameters.spans(fits.frame).max(axis=1, initial=0)
        return np.minimum(step_size(fits.noise), np.maximum(longest, 100 * np.sqrt(fits.noise)))

    def _simulated(self, rows: Rows) -> Simulated | None:
        return None if self.data is None else Simulated(self.data, rows)

    def _differentiate(
        self, fits: Fits, rows: Rows, steps: Array, refine: Mask | None
    ) -> tuple[Array, Array, Array, Array, Mask]:
        """A frame, the gradient and Hessian in it, the noise, and where all these exist."""
        frame, size = fits.frame, fits.frame.shape[2]
        refine = steps < 0 if refine is None else refine
        expand, point = self.likelihood.expand, fits.point
        found, *more = (
            expand(point[some], frame[some], steps[some], refine[some], self._simulated(rows[some]))
            for some in blocks(rows.size, size**3, 2**22)
        )
        if more:
            found = Expansion(*map(np.concatenate, zip(found, *more, strict=True)))
        fits.value, gradient, hessian, noise, fits.refined = found
        if self.constraint is not None:
            frame, gradient, hessian = self.constraint.restrict(fits, steps, gradient, hessian)
        defined = np.isfinite(hessian.sum(axis=(1, 2)) + noise)
        if not defined.all():  # The stencil left the model's domain. This shrinks the next one.
            hessian[~defined], gradient[~defined], noise[~defined] = -1e3 * np.eye(size), 0, 0
            frame[~defined] = fits.frame[~defined]
        noise = np.maximum(noise, EPS * (np.abs(fits.value) + self.likelihood.size))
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
        moves, long = step.move * strides[:, None], step.length > _LONG
        longest = np.where(long, 4, 2.1)[:, None] * _STRIDE
        far = self.likelihood.parameters.spans(moves[..., None]) * _LADDER > longest
        tried = moving[:, None] & ((wide[:, None] & ~(far & (_LADDER > 1))) | (_LADDER == 1))
        who, rung = np.nonzero(tried)
        trials, values = np.zeros((*tried.shape, moves.shape[1])), np.full(tried.shape, -np.inf)
        points = self.project(
            fits.point[who] + _LADDER[rung, None] * moves[who], fits, targets, who
        )
        found = self.likelihood.loglik(points, self._simulated(rows[who]))
        trials[who, rung], values[who, rung] = points, np.where(found < np.inf, found, -np.inf)
        # At the very top any surprise is rounding error, of a kind that very short steps can miss.
        surprise = np.abs(values[:, 0] - fits.value - step.gain)
        seen = step.settled & (step.length < 1e-4) & (surprise < 1e-9)
        slack = np.where(step.settled & (step.length < _TRUSTED), 10 * fits.noise + 1e-9, 0)
        fits.noise = np.where(seen, np.maximum(fits.noise, surprise), fits.noise)
        values[:, 0] += slack
        everyone, best = np.arange(rows.size), values.argmax(axis=1)
        gains = values[everyone, best] - fits.value
        better, slack = gains > 0, slack * (best == 0)
        # A foothold is never further on than the plain step.
        landing = trials[everyone, np.where(_LADDER[best] > 1, 0, best)]
        fits.foothold = np.where((better & long)[:, None], landing, fits.foothold)
        fits.foothold_frame = np.where(
            (better & long)[:, None, None], fits.frame, fits.foothold_frame
        )
        fits.point = np.where(better[:, None], trials[everyone, best], fits.point)
        fits.value = np.where(better, values[everyone, best] - slack, fits.value)
        return np.where(better, gains - slack, 0), moving & ~better


def _path(
    fits: Fits, frame: Array, gradient: Array, hessian: Array, whiten: Array, floor: Array | float
) -> Array:
    """The first column, turned to follow the profile and cut to about one unit of r.

    It also brings `slope` and `rate` up to date.
    """
    cross = hessian[:, :1, 1:] @ whiten
    follow = whiten @ cross.mT
    slope = gradient[:, 0] + np.vecdot(gradient[:, 1:], follow[..., 0])
    bend = np.abs(hessian[:, 0, 0] + np.vecdot(cross, cross)[:, 0]) + floor
    cut = np.sqrt(bend + slope * slope / 16)
    fits.slope, fits.rate = slope / cut, fits.rate / cut
    return (frame[:, :, :1] + frame[:, :, 1:] @ follow) / cut[:, None, None]


def _whitening(information: Array, floor: Array | float) -> tuple[Array, Array]:
    """Curvatures, and the columns in whose coordinates those above `floor` become ±1."""
    with suppress(np.linalg.LinAlgError):  # Cholesky's way is quicker, if every curvature is clear.
        factor = np.linalg.cholesky(information)
        if ((pivots := factor.diagonal(0, 1, 2) ** 2) > _CLEAR).all():
            return pivots, np.linalg.inv(factor).mT
    # Columns may differ in length by any factor, which would swamp the smaller eigenvalues.
    scales = np.maximum(np.abs(information.diagonal(0, 1, 2)), floor) ** -0.5
    curvatures, axes = np.linalg.eigh(information * scales[:, None] * scales[:, :, None])
    sizes = np.sqrt(np.maximum(np.abs(curvatures), floor))
    return curvatures, scales[:, :, None] * axes / sizes[:, None]
