"""The exact coverage of each method's limits for a difference of exponential rates.

Given the total A, each root falls as U = log(S₁/S₂) rises, so its distribution function is one
integral. Averaging over A takes a second. The bootstraps are ideal ones, with infinitely many
resamples: their distribution of r is found by the same two integrals.

This serves the notebooks talk/3 to talk/6, and the scorecard.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from imlib.core.checks import Array
from imlib.studies import exponential_rates as model
from imlib.studies.exponential_rates import Sizes
from imlib.studies.quadrature import chance_at_most, quantile

RATES = (2.0, 1.0)
"""The true rates, so that ψ = 1."""

RATIO = 4
"""The second sample's size over the first's."""

# Values of log A, in standard deviations from its centre.
_GRID = np.linspace(-9, 6, 21)


def limit_coverage(
    method: str,
    sizes: Sizes,
    level: ArrayLike = 0.95,
    *,
    rates: tuple[float, float] = RATES,
    given: float | None = None,
    **options: Any,
) -> Array:
    """P(ψ ≤ ψ_α), the chance that the upper limit of level α reaches the truth.

    Parameters
    ----------
    method : {"wald", "r", "rstar", "rstar_bayes", "bootstrap", "bootstrap_at_estimate"}
        The last simulates from the overall maximum, rather than from (ψ, λ̃).
    sizes : pair of int
        The sample sizes.
    level : array_like
        The levels α. The bootstraps take one.
    rates : pair of float
        The true rates.
    given : float, optional
        Condition on a total A that is this many standard deviations from its centre.
    **options
        For `rate_difference`, such as the `log_prior` of "rstar_bayes".

    Examples
    --------
    >>> [round(float(limit_coverage(method, (3, 12))), 3) for method in ("r", "rstar")]
    [0.96, 0.95]
    """
    z, bootstrapped = -ndtri(level), method.startswith("bootstrap")
    if bootstrapped:
        critical = _quantile_of_root(z, sizes)

    def statistic(psi: Array, s1: Array, s2: Array, sizes: Sizes) -> Array:
        if not bootstrapped:
            return model.rate_difference((s1, s2), sizes, method=method, **options).zscore(psi)
        estimates = sizes[0] / s1, sizes[1] / s2
        fitted = model.fit(psi, s1 + s2, sizes) if method == "bootstrap" else estimates
        return model.root(psi, s1, s2, sizes) - critical(*fitted) + z

    return 1 - _distribution(statistic, z, *rates, sizes, _GRID if given is None else given)


def errors(method: str, ns: Sequence[int], level: float = 0.95, **options: Any) -> Array:
    """`limit_coverage` less the level, for samples of n and 4n times."""
    found = [limit_coverage(method, (n, RATIO * n), level, **options) for n in ns]
    return np.array(found) - level


def laplace_errors(ns: Sequence[int], level: float = 0.95) -> Array:
    """The posterior probability below the Bayesian r*'s upper limit, less its level.

    The prior is flat, and the data are those whose estimates are the true rates.
    """
    found = []
    for n in ns:
        data = (n / RATES[0], RATIO * n / RATES[1]), (n, RATIO * n)
        limit = model.rate_difference(*data, method="rstar_bayes").interval(level, "less").high
        found.append(model.posterior_above(limit, *data))
    return 1 - np.array(found) - level


def _distribution(
    statistic: Callable[..., Array], z: Any, rate1: Any, rate2: Any, sizes: Sizes, grid: ArrayLike
) -> Array:
    """P{statistic(ψ, S₁, S₂, sizes) ≤ z}, averaged over the totals of `grid`."""
    z, rate1, rate2 = (np.expand_dims(array, -1) for array in (z, rate1, rate2))
    mean = sizes[0] / rate1 + sizes[1] / rate2
    total = mean * np.exp(grid * np.sqrt(sizes[0] / rate1**2 + sizes[1] / rate2**2) / mean)
    return chance_at_most(
        lambda u, total, rate1, rate2: statistic(rate1 - rate2, *model.split(u, total), sizes),
        z,
        partial(model.log_density, sizes=sizes),
        *model.peak(rate1 - rate2, total, sizes),
        total,
        rate1,
        rate2,
    )


def _quantile_of_root(z: float, sizes: Sizes) -> Callable[..., Array]:
    """The Φ(z) quantile of r, as a function of the rates that generate the data.

    Units of time don't matter, so it depends only on the angle that the two rates' standard errors
    make. It is smooth in that, and is interpolated.
    """
    scale1, scale2 = np.sqrt(sizes)

    def quantiles(angle: Array) -> Array:
        rate1, rate2 = scale1 * np.sin(angle), scale2 * np.cos(angle)
        return quantile(
            lambda x, rows: _distribution(model.root, x, rate1[rows], rate2[rows], sizes, _GRID),
            np.full_like(angle, z),
        )

    curve = np.polynomial.Chebyshev.interpolate(quantiles, 19, (0, np.pi / 2))
    return lambda rate1, rate2: curve(np.arctan2(rate1 / scale1, rate2 / scale2))
