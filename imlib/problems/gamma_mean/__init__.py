"""The mean of a gamma sample whose shape is unknown."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference, labelled
from imlib.core.moments import centre
from imlib.core.significance import Significance
from imlib.core.space import POSITIVE
from imlib.likelihood.bootstrap import N_RESAMPLES, bootstrap
from imlib.likelihood.roots import modified
from imlib.problems.gamma_mean import likelihood_root as gamma
from imlib.problems.gamma_mean.bound import adjusted_shape, bound_zscore, stretch
from imlib.problems.gamma_mean.conditional import conditional_zscore
from imlib.problems.gamma_mean.shape import fit_shape
from imlib.special import expm1mx, gamma_zscore, log_ratio

Result = TypeVar("Result")

GUARANTEES = {
    "im": "conservative",
    "r": "approximate",
    "rstar": "approximate",
    "bootstrap": "approximate",
    "profile_im": "exact",
}
_BOUND_LEVELS = "for intervals at levels from 0.3, lower limits from 0.75 and upper ones from 0.92"
_TINY_SHAPE = (
    "The fitted shape is so small that a sample's mean is nearly always far below the true one; "
    "a region can lie wholly above the estimate."
)


@labelled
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

    This is the non-regular problem of Martin and Liu's §5.2.2. Every method works from the mean,
    the size n, and the log of the ratio of the arithmetic to the geometric mean.

    Parameters
    ----------
    x : array_like
        At least two positive observations, along `axis`. Other axes are a batch of data sets.
    method : {"im", "profile_im", "r", "rstar", "bootstrap"}
        See the notes. With ten observations or fewer, prefer "profile_im" unless you are
        following the paper.
    axis : int
        The axis of the observations.
    nan_policy : {"raise", "omit"}
        What to do with missing values.
    n_resamples : int
        For the bootstrap, the number of simulated samples.
    rng : int, Generator or None
        For the bootstrap, the seed.

    Notes
    -----
    "im"
        The paper's recipe: an approximate pivot with the adjusted shape κ*, referred to the bound
        (5.7). The paper gives no proof of the bound, and it fails near its centre. What follows
        is computed by quadrature, for shapes from 1e-9 to 1e9 and n from 2 to 10,000. Intervals
        are conservative at levels from 0.3, lower limits from 0.75, and upper limits from 0.92.
        Between ½ and those levels, an upper limit can cover 0.0012 too little, and a lower limit
        0.053 too little (at n = 2).
    "profile_im"
        The classical similar test (Lehmann and Scheffé; Jensen 1986): the likelihood root,
        referred to its distribution given the shape fitted at ψ, which is free of α. It is exact
        on each side, at every level, shape and n ≥ 2, and gives intervals; `conditional.py` in
        this package has the proof. Its integral has a relative error under 1e-6 in either tail.
        At shape 1, its 95% interval has 0.30 of the paper's median log(high/low) at n = 2, 0.68 at
        n = 3 and 0.85 at n = 5.
    "r", "rstar"
        The likelihood root and its third-order modification (Fraser, Reid and Wong 1997). At
        shape 1 and n = 2, their 95% intervals cover 0.75 and 0.93. Data spread over so many
        orders of magnitude that r* isn't monotone in ψ get an error from "rstar".
    "bootstrap"
        r, referred to its simulated distribution at ψ and the shape fitted there.

    With two or three observations a limit can pass the largest float, and is then inf.

    Examples
    --------
    >>> import imlib
    >>> times = imlib.datasets.rats()
    >>> imlib.gamma_mean(times).interval(0.95)
    [96.846, 134.87]
    >>> imlib.gamma_mean(times, method="rstar").interval(0.95)
    [97.173, 134.25]
    >>> imlib.gamma_mean([1, 2, 5]).interval()
    [0.54982, 164.01]
    >>> imlib.gamma_mean([1, 2, 5], method="profile_im").interval()
    [0.92973, 48.185]
    """
    checks.choice("method", method, GUARANTEES)
    (x,) = checks.samples({"x": x}, axis=axis, nan_policy=nan_policy, least=2, kind="positive")
    mean, dispersion, size = statistics(x)
    checks.require(dispersion > 0, "x is constant, so it shows no spread and gives no shape")
    error = 1 / np.sqrt(size * fit_shape(dispersion)[0])

    def significance(zscore: Callable[..., Array], *data: Array) -> Significance:
        return Significance(_in_mean(zscore), (mean, *data), mean, error, POSITIVE, cheap=True)

    if method == "im":
        total_shape = size * adjusted_shape(dispersion, size)[2]
        found = significance(_im_zscore, total_shape, size, stretch(size))
    elif method == "profile_im":
        found = significance(conditional_zscore(size), dispersion, size)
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
    notes = [(error > 3, _TINY_SHAPE)]
    return Inference(
        found,
        target="Gamma mean",
        method=method,
        guarantee=GUARANTEES[method],
        notes=notes,
        caveat=_BOUND_LEVELS if method == "im" else "",
    )


@np.errstate(all="ignore")
def statistics(x: Array) -> tuple[Array, Array, Array]:
    """The mean, the dispersion log(mean/geometric mean), which is the paper's V₂, and the size."""
    size, mean, deviations = centre(x)
    checks.require(mean >= 1e-295, "x must have a mean of at least 1e-295; use smaller units")
    excess = deviations / mean[..., None]
    # Every term is positive, so nothing cancels when the spread is tiny.
    logs = np.where(excess > -0.5, np.log1p(excess), np.log(x) - np.log(mean)[..., None])
    return mean, expm1mx(logs).sum(axis=-1) / size, size


def _in_mean(function: Callable[..., Result]) -> Callable[..., Result]:
    """Every method sees ψ through log(mean/ψ), which is the paper's V₁."""
    return lambda psi, mean, *data: function(log_ratio(mean, psi), *data)


def _im_zscore(u: Array, total_shape: Array, size: Array, stretch: Array) -> Array:
    return bound_zscore(gamma_zscore(u, total_shape), size, stretch)


def _simulate_roots(
    psi: Array, rng: np.random.Generator, count: int, mean: Array, *data: Array
) -> Array:
    return gamma.simulate_roots(log_ratio(mean, psi), rng, count, *data)
