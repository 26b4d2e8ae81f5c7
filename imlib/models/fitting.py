"""The overall maximum of a user's likelihood."""

import numpy as np

from imlib.core.checks import Array
from imlib.models.derivatives import either_side, jacobian, step_size
from imlib.models.fits import Fits
from imlib.models.model import Model, Scalar
from imlib.models.modes import highest
from imlib.models.newton import Climber

_STEPS = 150
_RESTARTS = 8


def confirmed_maximum(model: Model, *functions: Scalar) -> Fits:
    """The maximum, once evaluating many points at once has matched ordinary calls near it."""
    top, size = _maximum(model), model.parameters.size
    # The pattern gives every parameter another value at each of three points.
    pattern = np.sin(np.outer([1, 2, 3], np.arange(1, size + 1))) / 3
    about = top if top.regular[0] else begin(model, model.parameters.start[None])
    nearby = about.point + pattern @ about.frame[0].T
    for function in functions:
        function.confirm(nearby)
    return top if model.confirm(nearby) else _maximum(model)


def _maximum(model: Model) -> Fits:
    """Fit from the start and look for a higher mode; failing that, fit from other starts."""
    climber, start = Climber(model), model.parameters.start[None]
    fit = climber.climb(begin(model, start), steps=_STEPS)
    if not _is_regular(model, fit):
        others = climber.climb(begin(model, _other_starts(model)), steps=_STEPS)
        others = Fits.joined([fit, others])
        ranked = [others[[row]] for row in np.argsort(-others.value)]
        # An unbounded spike is no rival to a regular maximum, but a higher plateau is.
        sound = (one for one in ranked if _is_regular(model, one) or _is_plateau(model, one))
        fit = next(sound, ranked[0])
    for _ in range(5):
        if not fit.regular[0] or not highest(climber, fit, None, np.zeros(1)):
            break
    fit.regular[0] = _is_regular(model, fit)
    if fit.regular[0]:
        # Near the estimate, r* divides any error in it by r², so the last step is a finer one.
        steps, refined = step_size(fit.noise), np.ones(1, bool)
        gradient = jacobian(model.loglik, fit.point, fit.frame, steps, refined)[1][0, 0]
        if np.abs(gradient).max() < 1e-3:
            fit.point += fit.frame[0] @ gradient
    return fit


def begin(model: Model, points: Array) -> Fits:
    """Fits at these points, with a guess at the scales that the first step will correct."""
    guess = np.where(model.parameters.warped | (points == 0), 0.3, 0.3 * np.abs(points))
    return Fits.starting(points, guess[:, None] * np.eye(points.shape[1]))


def _other_starts(model: Model) -> Array:
    """The start with parameters rescaled, alone, together and at random: the likeliest few."""
    parameters = model.parameters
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
    values = model.loglik(points)
    order = np.argsort(-np.where(np.isfinite(values), values, -np.inf))
    usable = max(min(np.isfinite(values).sum(), 8 * _RESTARTS), 1)
    # The likeliest tend to lie together, so later ones are taken at growing intervals.
    return points[order[np.unique(np.geomspace(1, usable, _RESTARTS).astype(int)) - 1]]


def _is_regular(model: Model, fit: Fits) -> bool:
    """A kink or a curved ridge can pass for a maximum at one step size, but not at two."""
    if not fit.regular[0]:
        return False
    radius = max(0.01, 10 * float(fit.noise[0]) ** 0.25)
    radii = np.minimum(
        radius, 0.5 / np.abs(fit.frame[0, model.parameters.warped]).max(axis=0, initial=0)
    )
    values = model.loglik(either_side(fit.point, radii * fit.frame)[0])
    bends = (values[0] - values[1:]).reshape(2, -1).sum(axis=0) / radii**2
    return bool((np.abs(bends - 1) < 0.3).all())


def _is_plateau(model: Model, fit: Fits) -> bool:
    return bool(fit.level[0] and fit.noise[0] < 1e-6 and not at_edge(model, fit))


def at_edge(model: Model, fit: Fits) -> bool:
    """Whether some parameter can be nudged, with no loss, until the likelihood ceases to exist."""
    point, parameters = fit.point[0], model.parameters
    sizes = np.where(parameters.warped, 0.1, np.abs(point) + np.abs(point - parameters.start))
    nudges = np.geomspace(1e-7, 1, 15)[:, None, None] * np.diag(sizes)
    stencil = either_side(fit.point.repeat(len(nudges), axis=0), nudges)
    values = model.loglik(stencil.reshape(-1, point.size)).reshape(len(nudges), -1)
    unharmed = np.logical_and.accumulate(~(values < fit.value - 1e-7) | np.isinf(values))
    return bool((unharmed & ~np.isfinite(values)).any())
