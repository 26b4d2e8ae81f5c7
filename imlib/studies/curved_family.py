"""A curved exponential family with an exact ancillary: Fisher's problem of the Nile.

Two exponential samples have rates θ and 1/θ. The product A = √(S₁S₂) of their sums is free of θ.
Given A = a, the pivot U = log θ + ½ log(S₁/S₂) has log density (n₁ − n₂)u − 2a cosh u, which is
also the log likelihood. So r* and the bootstrap can be held against the exact conditional answer.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference
from imlib.core.search import Rows, find_crossing
from imlib.core.significance import Significance
from imlib.core.space import POSITIVE
from imlib.likelihood.roots import modified, rstar, signed_root
from imlib.special import expm1mx
from imlib.studies.accuracy import RATIO
from imlib.studies.exponential_rates import Sizes, check_samples
from imlib.studies.quadrature import average, chance_at_most, zscore_above


def reciprocal_rates(
    sums: tuple[ArrayLike, ArrayLike], sizes: Sizes, *, method: str = "rstar"
) -> Inference:
    """Infer θ from exponential samples of rates θ and 1/θ, by "rstar", "r" or "exact".

    "exact" conditions on the ancillary, and is exact by proof. r* comes from the tangent
    exponential model of Davison's talk. `sums` and `sizes` are as in `rate_difference`.

    Examples
    --------
    >>> reciprocal_rates((1.5, 12), (3, 12)).interval()
    [0.68022, 2.0703]
    """
    checks.choice("method", method, ("rstar", "r", "exact"))
    (s1, s2), (n1, n2) = check_samples(sums, sizes)
    a, offset, excess = np.sqrt(s1) * np.sqrt(s2), (np.log(s1) - np.log(s2)) / 2, n1 - n2

    def roots(theta: Array, a: Array, offset: Array) -> tuple[Array, Array]:
        return _roots(np.log(theta) + offset, a, excess)

    def zscore(theta: Array, a: Array, offset: Array) -> Array:
        if method != "exact":
            return roots(theta, a, offset)[0]
        density = partial(_log_density, a=a, excess=excess)
        return zscore_above(density, *_peak(a, excess), np.log(theta) + offset)

    mode, width = _peak(a, excess)
    significance = Significance(
        zscore, (a, offset), np.exp(mode - offset), width, POSITIVE, reach=50
    )
    return Inference(
        modified(significance, roots) if method == "rstar" else significance,
        target="Rate θ",
        method=method,
        guarantee="exact" if method == "exact" else "approximate",
    )


def conditional_errors(
    ns: Sequence[int], level: float = 0.95, given: float = 1
) -> dict[str, Array]:
    """The error in the coverage of an upper limit given A, for samples of n and 4n times.

    The log of A is `given` standard deviations from its centre. The keys are "r", "bootstrap" and
    "rstar". As r is a pivot here, the ideal bootstrap is exact when A is not held fixed.
    """
    z = -ndtri(checks.level(level))
    found = [_errors(checks.whole("ns", n, 2, 10**5), z, given) for n in ns]
    return dict(zip(("r", "bootstrap", "rstar"), np.transpose(found) - level, strict=True))


def _errors(n: int, z: float, given: float) -> list[float]:
    n1, n2 = n, RATIO * n
    excess, one = n1 - n2, np.ones(1)

    def root(u: Array, a: Array) -> Array:
        return _roots(u, a, excess)[0]

    def modified_root(u: Array, a: Array) -> Array:
        return rstar(partial(_roots, excess=excess), u, *_peak(a, excess), (a,))

    def below(statistic: Callable[..., Array], z: ArrayLike, grid: Array) -> Array:
        a = np.sqrt(n1 * n2) * np.exp(grid * np.sqrt(1 / n1 + 1 / n2) / 2)
        density = partial(_log_density, excess=excess)
        chances, log_mass = chance_at_most(statistic, z, density, *_peak(a, excess), a)
        return average(chances, log_mass + (n1 + n2) * np.log(a))

    def shortfall(x: Array, _: Rows) -> Array:
        return z - ndtri(below(root, x, np.linspace(-14, 7, 29))) * one

    quantile = find_crossing(shortfall, z * one, one, (z - 2) * one, (z + 2) * one)
    tests = (root, z), (root, quantile), (modified_root, z)
    return [1 - float(below(statistic, cut, given * one)) for statistic, cut in tests]


def _log_density(u: Array, a: Array, excess: int) -> Array:
    return excess * u - 2 * a * np.cosh(u)


def _peak(a: Array, excess: int) -> tuple[Array, Array]:
    return np.arcsinh(excess / (2 * a)), np.hypot(2 * a, excess) ** -0.5


def _roots(u: Array, a: Array, excess: int) -> tuple[Array, Array]:
    """r and log|q|. The tangent model's canonical parameter is the score, as in any shift model."""
    mode, width = _peak(a, excess)
    drop = a * (np.exp(mode) * expm1mx(u - mode) + np.exp(-mode) * expm1mx(mode - u))
    with np.errstate(divide="ignore"):
        return signed_root(mode - u, drop), np.log(np.abs(excess - 2 * a * np.sinh(u)) * width)
