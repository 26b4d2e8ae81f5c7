"""A curved exponential family with an exact ancillary: Fisher's problem of the Nile.

Two exponential samples have rates θ and 1/θ. The product A = √(S₁S₂) of their sums is free of θ.
Given A = a, the pivot U = log θ + ½ log(S₁/S₂) has log density (n₁ − n₂)u − 2a cosh u, which is
also the log likelihood. So r* and the bootstrap can be held against the exact conditional answer.

This serves the notebooks talk/4 and talk/5.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from imlib.core.checks import Array
from imlib.likelihood.roots import correction_to, signed_root
from imlib.studies.accuracy import RATIO
from imlib.studies.quadrature import chance_at_most, quantile

# Values of log A, in standard deviations from its centre.
_GRID = np.linspace(-14, 7, 29)


def conditional_errors(
    ns: Sequence[int], level: float = 0.95, given: float = 1
) -> dict[str, Array]:
    """The error in the coverage of an upper limit given A, for samples of n and 4n times.

    The log of A is `given` standard deviations from its centre. The keys are "r", "bootstrap" and
    "rstar". As r is a pivot here, the ideal bootstrap is exact when A is not held fixed.

    Examples
    --------
    >>> [f"{errors[0]:.0e}" for errors in conditional_errors([4]).values()]
    ['-3e-03', '2e-03', '7e-05']
    """
    misses = np.transpose([_misses(n, RATIO * n, -ndtri([level]), given) for n in ns])
    return dict(zip(("r", "bootstrap", "rstar"), 1 - level - misses, strict=True))


def _misses(n1: int, n2: int, z: Array, given: float) -> list[Array]:
    excess = n1 - n2

    def log_density(u: Array, a: Array) -> Array:
        """The joint one, of U and log A."""
        return excess * u - 2 * a * np.cosh(u) + (n1 + n2) * np.log(a)

    def peak(a: Array) -> tuple[Array, Array]:
        return np.arcsinh(excess / (2 * a)), np.hypot(2 * a, excess) ** -0.5

    def root(u: Array, a: Array) -> Array:
        mode = peak(a)[0]
        return signed_root(mode - u, log_density(mode, a) - log_density(u, a))

    def rstar(u: Array, a: Array) -> Array:
        # As in any shift model, the tangent model's natural parameter is the slope of ℓ.
        r, q = root(u, a), (excess - 2 * a * np.sinh(u)) * peak(a)[1]
        return r + correction_to(r, np.log(abs(q)))

    def below(statistic: Callable[..., Array], z: Array, grid: ArrayLike) -> Array:
        a = np.sqrt(n1 * n2) * np.exp(grid * np.sqrt(1 / n1 + 1 / n2) / 2)
        return chance_at_most(statistic, z, log_density, *peak(a), a)

    critical = quantile(lambda x, _: below(root, x, _GRID), z)
    return [below(root, z, given), below(root, critical, given), below(rstar, z, given)]
