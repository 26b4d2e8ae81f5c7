"""Say why a user's likelihood has no regular maximum."""

import numpy as np

from imlib.core import checks
from imlib.models.derivatives import either_side
from imlib.models.fits import Fits
from imlib.models.fitting import at_edge, begin
from imlib.models.model import Model
from imlib.models.newton import Climber


def require_regular(model: Model, fit: Fits) -> None:
    """Refuse a fit to which the theory does not apply, and name the cause."""
    if not fit.regular[0]:
        checks.require(False, _diagnose(model, fit))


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
    edge = at_edge(model, fit)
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
    further = Climber(model).climb(begin(model, fit.point + 0.2 * way), steps=30)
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
    guess = np.abs(begin(model, parameters.start[None]).frame[0].diagonal())
    for _ in range(20):  # In awkward units a step can leave every probability at 0 or 1.
        here, *moved = model.loglik(parameters.start + np.diag(0.1 * guess, -1)[:, :-1])
        wild = ~(np.abs(moved - here) < 10 * (abs(here) + model.width))
        if not (wild.any() and np.isfinite(here)):
            break
        guess[wild] /= 30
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
    zscores = np.subtract(*np.split(np.concatenate(blocks, axis=1), 2))
    zscores = zscores[:, np.isfinite(zscores).all(axis=0)]
    if zscores.shape[1] < size:
        return ""
    # Each parameter's effect is scaled to 1, whatever its units, unless it is only rounding.
    zscores[np.abs(zscores).max(axis=1) < 1e-15] = 0
    zscores /= np.maximum(np.linalg.norm(zscores, axis=1), 1e-300)[:, None]
    axes, sizes, _ = np.linalg.svd(zscores, full_matrices=False)
    involved = np.abs(axes[:, sizes < 1e-6]).max(axis=1, initial=0) > 1e-3
    return ", ".join(np.array(parameters.labels)[involved])
