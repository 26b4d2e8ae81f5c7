"""The exact coverage of each method's limits for a difference of exponential rates.

Given the total A, each root falls as U = log(S₁/S₂) rises, so its distribution function is one
integral. Averaging over A takes a second. The bootstraps are ideal ones, with infinitely many
resamples: their distribution of r is found by the same two integrals.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.search import Rows, find_crossing
from imlib.core.table import Table
from imlib.studies import exponential_rates as model
from imlib.studies.exponential_rates import LogPrior, Sizes
from imlib.studies.quadrature import average, chance_at_most, slope

RATES = (2.0, 1.0)
"""The true rates, so that ψ = 1."""

RATIO = 4
"""The second sample's size over the first's."""

METHODS = ("wald", "r", "rstar", "rstar_bayes", "bootstrap", "bootstrap_at_estimate")

# Values of log A, in standard deviations from its centre.
_GRID = np.linspace(-9, 6, 21)


def limit_coverage(
    method: str,
    sizes: Sizes,
    level: ArrayLike = 0.95,
    *,
    rates: tuple[float, float] = RATES,
    given: float | None = None,
    log_prior: LogPrior = lambda psi, rate: 0.0,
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
    log_prior : callable
        For "rstar_bayes", as in `rate_difference`.

    Examples
    --------
    >>> [round(float(limit_coverage(method, (3, 12))), 3) for method in ("r", "rstar")]
    [0.96, 0.95]
    """
    checks.choice("method", method, METHODS)
    rate1, rate2 = checks.values("rates", checks.pair("rates", rates, "of rates"), "positive")
    sizes = model.check_samples((1, 1), sizes)[1]
    levels = checks.values("level", level)
    checks.require_values((levels > 0) & (levels < 1), "level", levels, "between 0 and 1")
    z, psi = -ndtri(levels), rate1 - rate2

    def statistic(s1: Array, s2: Array, *_: Array) -> Array:
        if not method.startswith("bootstrap"):
            result = model.rate_difference((s1, s2), sizes, method=method, log_prior=log_prior)
            return result.zscore(psi)
        estimates = sizes[0] / s1, sizes[1] / s2
        fitted = model.fit(psi, s1 + s2, sizes) if method == "bootstrap" else estimates
        return model.root(psi, s1, s2, sizes) - quantile(*fitted) + z

    if method.startswith("bootstrap"):
        quantile = _quantile_of_root(-ndtri(checks.level(level)), sizes)  # type: ignore[arg-type]
    grid = _GRID if given is None else checks.values("given", [given])
    return 1 - _distribution(statistic, z, rate1, rate2, sizes, grid)


def errors(method: str, ns: Sequence[int], level: float = 0.95, **options: Any) -> Array:
    """`limit_coverage` less the level, for samples of n and 4n times."""
    found = [limit_coverage(method, (n, RATIO * n), level, **options) for n in ns]
    return np.array(found) - level


def matching_errors(ns: Sequence[int], level: float = 0.95) -> Array:
    """`errors` for the Bayesian r* under the matching prior, which depends on the sizes."""
    priors = [model.matching_prior((n, RATIO * n)) for n in ns]
    found = [
        errors("rstar_bayes", [n], level, log_prior=p) for n, p in zip(ns, priors, strict=True)
    ]
    return np.concatenate(found)


def laplace_errors(ns: Sequence[int], level: float = 0.95) -> Array:
    """The posterior probability below the Bayesian r*'s upper limit, less its level.

    The prior is flat, and the data are those whose estimates are the true rates.
    """
    found = []
    for n in ns:
        data = (n / RATES[0], RATIO * n / RATES[1]), (n, RATIO * n)
        limit = model.rate_difference(*data, method="rstar_bayes").interval(level, "less").high
        found.append(model.rate_difference(*data, method="bayes").significance_function(limit))
    return 1 - np.array(found) - level


def orders(ns: Sequence[int], curves: dict[str, Array]) -> Table:
    """Each curve's errors at the smallest and largest n, and its slope."""
    first, last = f"error at n = {ns[0]}", f"error at n = {ns[-1]}"
    rows = [
        {"method": name, first: float(curve[0]), last: float(curve[-1]), "slope": slope(ns, curve)}
        for name, curve in curves.items()
    ]
    return Table(rows, formats={first: "+.1e", last: "+.1e", "slope": ".2f"})


def _distribution(
    statistic: Callable[..., Array], z: Array, rate1: Array, rate2: Array, sizes: Sizes, grid: Array
) -> Array:
    """P{statistic(S₁, S₂, ψ) ≤ z}, averaged over the totals of `grid`."""
    z, rate1, rate2 = (np.asarray(array)[..., None] for array in (z, rate1, rate2))
    mean = sizes[0] / rate1 + sizes[1] / rate2
    shape = mean**2 / (sizes[0] / rate1**2 + sizes[1] / rate2**2)
    total = mean * np.exp(grid / np.sqrt(shape))
    return average(
        *chance_at_most(
            lambda u, total, rate1, rate2: statistic(*model.split(u, total), rate1 - rate2),
            z,
            partial(model.log_density, sizes=sizes),
            *model.peak(rate1 - rate2, total, sizes),
            total,
            rate1,
            rate2,
        )
    )


def _quantile_of_root(z: float, sizes: Sizes) -> Callable[[Array, Array], Array]:
    """The Φ(z) quantile of r, as a function of the rates that generate the data.

    Units of time don't matter, so it depends only on the angle that the two rates' standard errors
    make. It is smooth in that, and is interpolated.
    """
    scale1, scale2 = np.sqrt(sizes)

    def root(s1: Array, s2: Array, psi: Array) -> Array:
        return model.root(psi, s1, s2, sizes)

    def quantiles(angle: Array) -> Array:
        rate1, rate2 = scale1 * np.sin(angle), scale2 * np.cos(angle)

        def excess(x: Array, rows: Rows) -> Array:
            return z - ndtri(_distribution(root, x, rate1[rows], rate2[rows], sizes, _GRID))

        one = np.ones(angle.size)
        return find_crossing(excess, z * one, one, (z - 2) * one, (z + 2) * one)

    curve = np.polynomial.Chebyshev.interpolate(quantiles, 19, (0, np.pi / 2))
    return lambda rate1, rate2: curve(np.arctan2(rate1 / scale1, rate2 / scale2))
