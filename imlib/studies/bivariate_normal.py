"""The studies behind Martin and Liu's §4.1, on the correlation of a bivariate normal."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference
from imlib.coverage.result import Coverage
from imlib.coverage.study import coverage
from imlib.problems.correlation import correlation
from imlib.special import correlation_zscore


def simulate(
    rng: np.random.Generator,
    size: int,
    psi: float,
    n: int,
    means: tuple[float, float] = (0, 0),
    deviations: tuple[float, float] = (1, 1),
) -> tuple[Array, Array]:
    """Data sets of n pairs with correlation ψ, one per row."""
    x, noise = rng.standard_normal((2, size, n))
    y = psi * x + np.sqrt(1 - psi**2) * noise
    return means[0] + deviations[0] * x, means[1] + deviations[1] * y


def coverage_study(
    n: int, correlations: Iterable[float], n_resamples: int = 10_000, rng: Seed = None
) -> Coverage:
    """The IM against Fisher's z at level 0.95, over the true correlation."""
    return coverage(
        partial(simulate, n=n),
        {method: partial(_infer, method) for method in ("im", "fisher_z")},
        truth=float,
        grid=correlations,
        n_resamples=n_resamples,
        rng=rng,
    )


def _infer(method: str, data: tuple[Array, Array]) -> Inference:
    return correlation(*data, method=method, axis=-1)


def posterior_draws(x: ArrayLike, y: ArrayLike, size: int, rng: Seed = None) -> Array:
    """Draws of the correlation from a posterior for all five parameters.

    Write the model as x, and the regression of y on x. The prior is flat on the two locations,
    the slope and the logs of the two standard deviations.
    """
    x, y = checks.samples({"x": x, "y": y}, axis=0, nan_policy="raise", least=3, paired=True)
    n, rng = x.size, checks.generator(rng)
    (xx, xy), (_, yy) = np.cov(x, y) * (n - 1)
    x_variance = xx / rng.chisquare(n - 1, size)
    residual_variance = (yy - xy**2 / xx) / rng.chisquare(n - 2, size)
    slope = rng.normal(xy / xx, np.sqrt(residual_variance / xx))
    return slope * np.sqrt(x_variance / (slope**2 * x_variance + residual_variance))


def implied_prior(r: float, n: int, psi: ArrayLike) -> Array:
    """The prior on atanh ψ that turns the likelihood of r into Fisher's fiducial density.

    It is scaled to 1 at ψ = 0. A real prior would not depend on r.

    Examples
    --------
    >>> [round(float(implied_prior(r, 4, 0.9)), 2) for r in (-0.9, 0, 0.9)]
    [1.15, 1.0, 0.83]
    """
    z, step = np.arctanh(r), 1e-4

    def ratio(zeta: ArrayLike) -> Array:
        # Both densities are slopes of one distribution function, so those of its score will do.
        fiducial = correlation_zscore(z, n, np.add.outer(zeta, [step, -step])) @ [-1, 1]
        sampling = correlation_zscore([z + step, z - step], n, np.expand_dims(zeta, -1)) @ [1, -1]
        return fiducial / sampling

    return ratio(np.arctanh(psi)) / ratio(0.0)
