"""The mean of a gamma sample whose shape is unknown."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference
from imlib.core.moments import centre
from imlib.core.significance import Significance
from imlib.core.space import POSITIVE
from imlib.im.gamma_bound import adjusted_shape, bound_score, stretch
from imlib.im.gamma_conditional import conditional_score
from imlib.likelihood import gamma
from imlib.likelihood.bootstrap import N_RESAMPLES, bootstrap
from imlib.likelihood.roots import modified
from imlib.special import expm1mx, gamma_score
from imlib.special.shape import fit_shape, log_ratio

Result = TypeVar("Result")

GUARANTEES = {
    "im": "conservative",
    "r": "approximate",
    "rstar": "approximate",
    "bootstrap": "approximate",
    "profile_im": "conservative",
}


def gamma_mean(
    x: ArrayLike,
    *,
    method: str = "im",
    axis: int = 0,
    nan_policy: str = "raise",
    n_resamples: int = N_RESAMPLES,
    rng: Seed = None,
) -> Inference:
    """Infer the mean ψ of independent gamma observations of unknown shape α.

    The default is the generalised marginal IM of Martin and Liu's §5.2.2.

    Parameters
    ----------
    x : array_like
        At least two positive observations, along `axis`. Other axes are a batch of data sets.
    method : {"im", "profile_im", "r", "rstar", "bootstrap"}
        The paper's IM, its exact sharper relative, or a likelihood root.
    axis : int
        The axis of the observations.
    nan_policy : {"raise", "omit"}
        What to do with missing values.
    n_resamples : int
        For the bootstrap, the number of simulated samples.
    rng : int, Generator or None
        For the bootstrap, the seed.

    Examples
    --------
    >>> import imlib
    >>> times = imlib.datasets.rats()
    >>> imlib.gamma_mean(times).interval(0.95)
    [96.846, 134.87]
    >>> imlib.gamma_mean(times, method="rstar").interval(0.95)
    [97.173, 134.25]
    """
    checks.choice("method", method, GUARANTEES)
    (x,) = checks.samples({"x": x}, axis=axis, nan_policy=nan_policy, least=2, kind="positive")
    return from_statistics(*statistics(x), method=method, n_resamples=n_resamples, rng=rng)


@np.errstate(all="ignore")
def statistics(x: Array) -> tuple[Array, Array, Array]:
    """The mean, the dispersion log(mean/geometric mean), which is the paper's V₂, and the size."""
    size, mean, deviations = centre(x)
    checks.require(mean >= 1e-295, "x must have a mean of at least 1e-295; use smaller units")
    excess = deviations / mean[..., None]
    # Every term is positive, so nothing cancels when the spread is tiny.
    logs = np.where(excess > -0.5, np.log1p(excess), np.log(x) - np.log(mean)[..., None])
    return mean, expm1mx(logs).sum(axis=-1) / size, size


def from_statistics(
    mean: Array,
    dispersion: Array,
    size: Array,
    *,
    method: str = "im",
    n_resamples: int = N_RESAMPLES,
    rng: Seed = None,
) -> Inference:
    """`gamma_mean` from `statistics`, which stay finite when simulated data would underflow."""
    checks.require(dispersion > 0, "x is constant, so it shows no spread and gives no shape")
    error = 1 / np.sqrt(size * fit_shape(dispersion)[0])

    def significance(score: Callable[..., Array], *data: Array) -> Significance:
        return Significance(_in_mean(score), (mean, *data), mean, error, POSITIVE)

    if method == "im":
        total_shape = size * adjusted_shape(dispersion, size)[2]
        found = significance(_im_score, total_shape, size, stretch(size))
    elif method == "profile_im":
        found = significance(conditional_score(size), dispersion, size)
    else:
        found = significance(lambda *data: gamma.roots(*data)[0], dispersion, size)
    if method == "rstar":
        checks.require(
            gamma.rstar_is_monotone(dispersion, size, error),
            "x is so widely spread that r* isn't monotone in the mean, so it gives no interval; "
            "use method='im' or 'profile_im'",
        )
        found = modified(found, _in_mean(gamma.roots))
    elif method == "bootstrap":
        found = bootstrap(found, _simulate_roots, width=8, n_resamples=n_resamples, rng=rng)
    return Inference(found, target="Gamma mean", method=method, guarantee=GUARANTEES[method])


def _in_mean(function: Callable[..., Result]) -> Callable[..., Result]:
    """Every method sees ψ through log(mean/ψ), which is the paper's V₁."""
    return lambda psi, mean, *data: function(log_ratio(mean, psi), *data)


def _im_score(u: Array, total_shape: Array, size: Array, stretch: Array) -> Array:
    return bound_score(gamma_score(u, total_shape), size, stretch)


def _simulate_roots(
    psi: Array, rng: np.random.Generator, count: int, mean: Array, *data: Array
) -> Array:
    return gamma.simulate_roots(log_ratio(mean, psi), rng, count, *data)
