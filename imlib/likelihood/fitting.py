"""The overall maximum of a user's likelihood, or the reason why it has no regular one."""

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.likelihood.derivatives import either_side, jacobian, step_size
from imlib.likelihood.model import Model
from imlib.likelihood.modes import highest
from imlib.likelihood.newton import Climber, Fits

_STEPS = 150
_RESTARTS = 8


def maximum(model: Model) -> Fits:
    """Fit from the start and look for a higher mode; failing that, fit from other starts."""
    climber, start = Climber(model), model.parameters.start[None]
    fit = climber.climb(_begin(model, start), steps=_STEPS)
    if not _is_regular(model, fit):
        others = climber.climb(_begin(model, _other_starts(model)), steps=_STEPS)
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


def require_regular(model: Model, fit: Fits) -> None:
    """Refuse a fit to which the theory does not apply, and name the cause."""
    if not fit.regular[0]:
        checks.require(False, _diagnose(model, fit))


def _begin(model: Model, points: Array) -> Fits:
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
    return bool(fit.level[0] and fit.noise[0] < 1e-6 and not _at_edge(model, fit))


def _at_edge(model: Model, fit: Fits) -> bool:
    """Whether some parameter can be nudged, with no loss, until the likelihood ceases to exist."""
    point, parameters = fit.point[0], model.parameters
    sizes = np.where(parameters.warped, 0.1, np.abs(point) + np.abs(point - parameters.start))
    nudges = np.geomspace(1e-7, 1, 15)[:, None, None] * np.diag(sizes)
    stencil = either_side(fit.point.repeat(len(nudges), axis=0), nudges)
    values = model.loglik(stencil.reshape(-1, point.size)).reshape(len(nudges), -1)
    unharmed = np.logical_and.accumulate(~(values < fit.value - 1e-7) | np.isinf(values))
    return bool((unharmed & ~np.isfinite(values)).any())


def _diagnose(model: Model, fit: Fits) -> str:
    parameters, point = model.parameters, fit.point[0]
    if not np.isfinite(fit.value[0]):
        return _impossible(model)
    if redundant := _redundant(model):
        return (
            f"the likelihood has no unique maximum: the model has a redundant parameter, among "
            f"{redundant}. Fix or remove one"
        )
    natural = np.concatenate([value.ravel() for value in parameters.values(fit.point)])
    where = ", ".join(
        f"{k} = {v:.4g}" for k, v in list(zip(parameters.labels, natural, strict=True))[:8]
    )
    stopped = f"The fit stopped at {where}"
    constant = _constant(model)
    drift = np.where(parameters.warped, point - parameters.start, 0)
    runaway = int(np.abs(drift).argmax())
    edge = _at_edge(model, fit)
    if fit.noise[0] > 1e-5 and not edge and not constant:
        stopped += ", where SciPy's density has lost too many digits to rounding"
    if abs(drift[runaway]) > (25 if edge else 6):
        space = parameters.spaces[runaway]
        end = space.high if drift[runaway] > 0 else space.low
        return (
            f"the maximum is at infinity or on a bound: the likelihood keeps rising as "
            f"{parameters.labels[runaway]} tends to {end:g}. {constant}{stopped}"
        )
    if _rises_beyond(model, fit):
        return (
            "the maximum is at infinity or on a bound: the likelihood keeps rising as the "
            f"parameters move on, as it does with separated data or an empty cell. {stopped}"
        )
    if edge:
        return (
            "the likelihood is greatest at the edge of the support, or of the parameters that the "
            f"distribution allows, so r* doesn't apply, and nor do r and Wald. {constant}{stopped}"
        )
    return (
        "the fit did not converge to a smooth, unique maximum. The likelihood may have a kink or "
        f"a flat top, or another start may help. {constant}{stopped}"
    )


def _rises_beyond(model: Model, fit: Fits) -> bool:
    """Whether a fit that starts further from the start stays there, and is no worse."""
    way = fit.point[0] - model.parameters.start
    further = Climber(model).climb(_begin(model, fit.point + 0.2 * way), steps=30)
    stayed = (further.point[0] - fit.point[0]) @ way > 0.1 * way @ way
    return bool(stayed and further.value[0] > fit.value[0] - 1e-3)


def _constant(model: Model) -> str:
    pairs = zip(model.samples, model.distributions, strict=True)
    flat = [sample.name for sample, d in pairs if np.ptp(sample.y) == 0 and not d.discrete]
    return f"There is no spread in {flat[0]}: it is constant. " if flat else ""


def _impossible(model: Model) -> str:
    densities = model.each(
        model.parameters.start[None],
        lambda d, arguments, columns, _: d.log_density(arguments, model.y[columns]),
    )[0]
    first = model.kept[np.argmax(~np.isfinite(densities[model.kept]))]
    sample = next(s for s in model.samples if first < s.columns.stop)
    element = f"{sample.name}[{first - sample.columns.start}]"
    if np.isnan(densities[first]):
        return (
            f"model must give a valid distribution at start, but for {element} it does not. "
            "Check start, and look for missing values among the covariates"
        )
    return (
        f"data must lie inside the support of the model, but {element} is {model.y[first]:.15g}, "
        "whose density is 0 or infinite at start and at every other start that was tried"
    )


def _redundant(model: Model) -> str:
    """The parameters that can move together and leave every distribution as it is."""
    parameters = model.parameters
    size, rng = parameters.size, np.random.default_rng(0)
    guess = np.abs(_begin(model, parameters.start[None]).frame[0].diagonal())
    point = parameters.start + 0.1 * guess * rng.normal(size=size)
    shares = np.linspace(0.05, 0.95, 2 * size + 3)[:, None]
    quantiles = model.each(
        np.tile(point, (len(shares), 1)),
        lambda d, arguments, _, rows: d.call("ppf", arguments, shares[rows]),
    )[: max(10**6 // (model.width * size), 3)]
    stencil = either_side(point[None], np.diag(1e-4 * guess)[None])[0, 1:]
    blocks = [
        model.each(
            stencil, lambda d, arguments, columns, _, y=y: d.call("cdf", arguments, y[columns])
        )[:, model.kept]
        for y in quantiles
    ]
    scores = np.subtract(*np.split(np.concatenate(blocks, axis=1), 2))
    scores = scores[:, np.isfinite(scores).all(axis=0)]
    if scores.shape[1] < size:
        return ""
        scores /= np.maximum(np.linalg.norm(scores, axis=1), 1e-300)[:, None]
    axes, sizes, _ = np.linalg.svd(scores, full_matrices=False)
    involved = np.abs(axes[:, sizes < 1e-6]).max(axis=1, initial=0) > 1e-3
    return ", ".join(np.array(parameters.labels)[involved])
