"""Tell a supremum on the boundary from a failed fit, and say why a fit has failed."""

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array, Mask
from imlib.models.evaluation.derivatives import either_side
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.newton import Climber
from imlib.models.likelihood import Likelihood

_NOISY = 1e-6
"""With more rounding error than this, a level likelihood can't be told from a rising one."""

_AT_BOUND = 30.0
"""A parameter whose standard error on a log or logit scale is larger than this is at its bound."""


def begin(likelihood: Likelihood, points: Array) -> Fits:
    """Fits at points about which nothing is known."""
    scales = likelihood.parameters.rough_scales(points)
    return Fits.starting(points, scales[:, None] * np.eye(points.shape[1]))


def is_boundary(likelihood: Likelihood, fit: Fits) -> bool:
    """Whether the likelihood levels off as the parameters move on, to a bound or to infinity."""
    if not (fit.level[0] and fit.noise[0] < _NOISY):
        return False
    at_bound = likelihood.parameters.spans(fit.frame).max() > _AT_BOUND
    if likelihood.unimodal or (at_bound and not _at_edge(likelihood, fit)):
        return True
    # A fit that starts further from the start must stay there, and be no worse.
    way = fit.point[0] - likelihood.parameters.start
    further = Climber(likelihood).climb(begin(likelihood, fit.point + 0.2 * way), steps=30)
    stayed = (further.point[0] - fit.point[0]) @ way > 0.1 * way @ way
    return bool(stayed and abs(further.value[0] - fit.value[0]) < 1e-3)


def failure(likelihood: Likelihood, fit: Fits) -> str:
    """Why a fit is neither regular nor on the boundary."""
    fault = likelihood.fault()
    if not np.isfinite(fit.value[0]):
        return f"the likelihood is 0 or undefined at every start that was tried. {fault}".strip()
    require_identified(likelihood, fit)
    if _at_edge(likelihood, fit):
        cause = (
            "the likelihood is greatest at the edge of the support, or of the parameters that the "
            "distribution allows, so r* doesn't apply, and nor does any method here. If a "
            "parameter has a bound, give it in bounds; for an end point, use from_association"
        )
    elif fit.noise[0] >= _NOISY:
        cause = (
            "the likelihood has no maximum that can be found: it rises without limit, or until "
            "its value is lost to rounding"
        )
    else:
        cause = (
            "the fit did not converge to a smooth, unique maximum. The likelihood may have a kink "
            "or a flat top, or another start may help"
        )
    numbers = list(likelihood.parameters.numbers(fit.point[0]).items())
    stopped = "The fit stopped at " + ", ".join(f"{k} = {v:.4g}" for k, v in numbers[:8])
    return ". ".join(filter(None, [cause, fault, stopped]))


def require_identified(likelihood: Likelihood, fit: Fits) -> None:
    """Refuse parameters that can move together and leave the distribution as it is.

    They must do so both near the start and near the fit, either of which may be a special point.
    """
    parameters, near = likelihood.parameters, fit.restarted()
    involved = _unidentified(likelihood, near.point[0], parameters.rough_scales(near.point[0]))
    if involved.any():
        involved &= _unidentified(likelihood, parameters.start, parameters.scales.copy())
    checks.require(
        not involved.any(),
        "the likelihood has no unique maximum: the model has a redundant parameter, among "
        f"{', '.join(np.array(parameters.labels)[involved])}. Fix or remove one",
    )


def _unidentified(likelihood: Likelihood, point: Array, scales: Array) -> Mask:
    for _ in range(20):  # In awkward units a step can leave every probability at 0 or 1.
        here, *moved = likelihood.loglik(point + np.diag(0.1 * scales, -1)[:, :-1])
        wild = ~(np.abs(moved - here) < 10 * (abs(here) + likelihood.size))
        if not (wild.any() and np.isfinite(here)):
            break
        scales[wild] /= 30
    point = point + 0.1 * scales * np.random.default_rng(0).normal(size=point.size)
    features = likelihood.features(either_side(point[None], np.diag(1e-4 * scales)[None])[0])
    effects = np.subtract(*np.split(features[1:], 2))
    usable = np.isfinite(effects).all(axis=0)
    if not usable.any():
        return np.zeros(point.size, bool)
    # Each parameter's effect is scaled to 1, whatever its units, unless it is only rounding.
    effects = np.pad(effects[:, usable], ((0, 0), (0, point.size)))
    effects[np.abs(effects).max(axis=1) < 1e-15 * max(np.abs(features[0, usable]).max(), 1)] = 0
    effects /= np.maximum(np.linalg.norm(effects, axis=1), 1e-300)[:, None]
    axes, sizes, _ = np.linalg.svd(effects, full_matrices=False)
    return np.abs(axes[:, sizes < 1e-6]).max(axis=1, initial=0) > 1e-3


def _at_edge(likelihood: Likelihood, fit: Fits) -> bool:
    """Whether some parameter can be nudged, with no loss, until the likelihood ceases to exist."""
    point, parameters = fit.point[0], likelihood.parameters
    sizes = np.where(parameters.warped, 0.1, np.abs(point) + np.abs(point - parameters.start))
    nudges = np.geomspace(1e-7, 1, 15)[:, None, None] * np.diag(sizes)
    stencil = either_side(fit.point.repeat(len(nudges), axis=0), nudges)
    values = likelihood.loglik(stencil.reshape(-1, point.size)).reshape(len(nudges), -1)
    unharmed = np.logical_and.accumulate(~(values < fit.value - 1e-7) | np.isinf(values))
    return bool((unharmed & ~np.isfinite(values)).any())
