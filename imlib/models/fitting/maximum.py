"""The overall maximum of a likelihood: a regular one, or a supremum on a bound or at infinity."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.models.evaluation.derivatives import either_side, jacobian, step_size
from imlib.models.fitting import diagnosis, modes
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.newton import Climber
from imlib.models.likelihood import Likelihood

_STEPS = 150
_RESTARTS = 8
_ROUNDS = 6
_RIVAL = 8.0
"""A second mode is kept if its log likelihood is within this of the maximum: r under 4."""


class Maximum(NamedTuple):
    """The highest mode found, and other regular ones that are not much lower."""

    top: Fits
    rivals: list[Fits]


def maximise(likelihood: Likelihood) -> Maximum:
    """The maximum, once evaluating many points at once has matched ordinary calls near it."""
    found = _search(likelihood)
    if likelihood.functions and not likelihood.confirm(around(likelihood, found.top)):
        found = _search(likelihood)
    if not _is_sound(likelihood, found.top):
        checks.require(False, diagnosis.failure(likelihood, found.top))
    if not found.top.regular[0]:
        diagnosis.require_identified(likelihood, found.top)
    return found


def around(likelihood: Likelihood, fit: Fits) -> Array:
    """Three points near a fit, at each of which every parameter has another value."""
    parameters = likelihood.parameters
    near = fit.restarted() if fit.level[0] else diagnosis.begin(likelihood, parameters.start[None])
    pattern = np.sin(np.outer([1, 2, 3], np.arange(1, parameters.size + 1))) / 3
    return near.point + pattern @ near.frame[0].T


def _search(likelihood: Likelihood) -> Maximum:
    """Fit from the start, and go on to any higher mode until no more is found."""
    climber, parameters = Climber(likelihood), likelihood.parameters
    start = Fits.starting(parameters.start[None], np.diag(parameters.scales))
    if likelihood.unimodal and (top := climber.sprint(start[[0]])).regular[0]:
        return Maximum(top, [])
    top, seen = climber.climb(start[[0]], steps=_STEPS), []
    top.regular[0] = _is_smooth(likelihood, top)
    if likelihood.unimodal and top.level[0]:
        return Maximum(top, [])
    for count in range(_ROUNDS):
        seen.append(Fits.joined([top, *_others(climber, top, None if count else start)]))
        if len(seen[-1]) == 1:
            break
        last, top = top, _best(likelihood, seen[-1])
        if top.value[0] - last.value[0] < modes.margin(last)[0] and _is_sound(likelihood, last):
            break
        if not _is_sound(likelihood, top):
            return Maximum(top, [])
    if top.regular[0]:
        # Near the estimate, r* divides any error in it by r², so the last step is a finer one.
        steps, refined = step_size(top.noise), np.ones(1, bool)
        gradient = jacobian(likelihood.loglik, top.point, top.frame, steps, refined)[1][0, 0]
        if np.abs(gradient).max() < 1e-3:
            top.point += top.frame[0] @ gradient
    return Maximum(top, list(_rivals(likelihood, top, Fits.joined(seen))))


def _others(climber: Climber, top: Fits, start: Fits | None) -> Iterator[Fits]:
    """Fits from other starts: near `top`, along its local parameters, and all over."""
    likelihood, bumpy = climber.likelihood, not top.regular[0]
    bases, columns = [top.restarted()], np.arange(likelihood.parameters.size)
    if top.regular[0]:
        # A location that is shared between several scales can have a mode to suit each, with no
        # sign of it close by. So such a model is searched as if its fit were already a poor one.
        bounded = [space.warped for space in likelihood.parameters.spaces]
        depth = 20.0 * (bounded.count((True, False)) > 1 and (False, False) in bounded)
        yield modes.nearby(climber, top, None, np.array([depth]))[0]
        columns = modes.local_parameters(likelihood, top)
    if start is not None:
        bases.append(start)
    errors = np.sqrt(np.vecdot(bases[0].frame[0], bases[0].frame[0]))
    for base in bases:
        units = errors if base is not start or top.regular[0] else likelihood.parameters.scales / 30
        found = [modes.scan(likelihood, base.point[0], units, column) for column in columns]
        if moved := [column for column, points in zip(columns, found, strict=True) for _ in points]:
            starts, bumpy = Fits.starting(np.concatenate(found), base.frame), True
            yield modes.explore(climber, starts, np.array(moved), None, None)
    if bumpy and start is not None:
        yield climber.climb(diagnosis.begin(likelihood, _other_starts(likelihood)), steps=_STEPS)


def _best(likelihood: Likelihood, fits: Fits) -> Fits:
    """The highest sound fit. An unbounded spike is no rival to it, but a higher plateau is.

    Equal modes are usually one fit under other labels, such as a mixture's components swapped or
    a frequency's alias. The one nearest the start is taken.
    """
    parameters, values = likelihood.parameters, np.nan_to_num(fits.value, nan=-np.inf)
    distances = np.abs((fits.point - parameters.start) / parameters.scales).sum(axis=1)
    # Of fits on one plateau, the best has a foothold off it.
    stranded = np.nan_to_num(parameters.spans(fits.foothold_frame).max(axis=1)) * ~fits.regular
    order = np.lexsort([distances, stranded > 10, ~fits.regular])
    for row in np.argsort(-values):
        (equal,) = np.nonzero(np.abs(values - values[row]) < modes.margin(fits)[row].clip(max=1e-4))
        for fit in (fits[[i]] for i in order[np.isin(order, equal)]):
            fit.regular[0] = _is_smooth(likelihood, fit)
            if _is_sound(likelihood, fit):
                return fit
        values[equal] = np.nan
    return fits[[np.nan_to_num(fits.value, nan=-np.inf).argmax()]]


def _rivals(likelihood: Likelihood, top: Fits, fits: Fits) -> Iterator[Fits]:
    """The lower regular modes. Of those with equal values, the nearest to `top` stands for all."""
    drops, taken = top.value - fits.value, [0.0]
    (rows,) = np.nonzero(fits.regular & (drops > 1e-4) & (drops < _RIVAL))
    distances = top.distance(fits.point[None, rows])[0] if rows.size else drops[rows]
    for row in rows[np.argsort(distances)]:
        if np.abs(drops[row] - taken).min() > 1e-4 and _is_smooth(likelihood, fits[[row]]):
            taken.append(drops[row])
            yield fits[[row]]


def _other_starts(likelihood: Likelihood) -> Array:
    """The start with parameters rescaled, alone, together and at random: the likeliest few."""
    parameters = likelihood.parameters
    size, rng = parameters.size, np.random.default_rng(0)
    powers = np.array([-9, -6, -4, -3, -2, -1, -0.4, 0.4, 1, 2, 3, 4, 6, 9])[:, None, None]
    chosen = np.concatenate([np.eye(size), [np.ones(size), parameters.warped, ~parameters.warped]])
    scattered = rng.normal(size=(300, size)) * np.repeat([0.3, 1, 3], 100)[:, None]
    decades = np.concatenate([(powers * chosen).reshape(-1, size), scattered])
    signs = np.where(rng.random(decades.shape) < 0.25, -1, 1)
    signs[: -len(scattered)] = 1
    start = parameters.start
    free = np.where(start == 0, decades * 10 ** np.abs(decades) / 10, start * signs * 10**decades)
    points = np.where(parameters.warped, start + decades * np.log(10), free)
    values = likelihood.loglik(points)
    order = np.argsort(-np.where(np.isfinite(values), values, -np.inf))
    usable = max(min(np.isfinite(values).sum(), 8 * _RESTARTS), 1)
    # The likeliest tend to lie together, so later ones are taken at growing intervals.
    return points[order[np.unique(np.geomspace(1, usable, _RESTARTS).astype(int)) - 1]]


def _is_smooth(likelihood: Likelihood, fit: Fits) -> bool:
    """Whether a regular fit has the same curvature over longer steps, as a kink does not."""
    if not fit.regular[0]:
        return False
    radius = max(0.01, 10 * float(fit.noise[0]) ** 0.25)
    radii = np.minimum(radius, 0.25 / likelihood.parameters.spans(fit.frame)) * [[1], [2]]
    points = either_side(fit.point.repeat(2, axis=0), radii[:, None] * fit.frame)
    values = likelihood.loglik(points.reshape(-1, points.shape[2])).reshape(2, -1)
    near, far = (values[:, :1] - values[:, 1:]).reshape(2, 2, -1).sum(axis=1) / radii**2
    # Richardson's rule removes what a curved ridge adds.
    return bool((np.minimum(np.abs(near - 1), np.abs((4 * near - far) / 3 - 1)) < 0.3).all())


def _is_sound(likelihood: Likelihood, fit: Fits) -> bool:
    return bool(fit.regular[0]) or diagnosis.is_boundary(likelihood, fit)
