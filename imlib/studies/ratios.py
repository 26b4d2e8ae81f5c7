"""The Fieller–Creasy problem (Martin and Liu, §4.2): X₁ ~ N(ψξ, 1) and X₂ ~ N(ξ, 1)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, owens_t

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference
from imlib.core.significance import Significance
from imlib.core.student import student
from imlib.coverage.result import Coverage
from imlib.coverage.study import coverage
from imlib.problems.ratio import ratio_of_estimates


def creasy(x1: ArrayLike, x2: ArrayLike) -> Inference:
    """Creasy's solution: the distribution of N(x₁, 1)/N(x₂, 1), with no guarantee of coverage.

    It is also the posterior under a flat prior on the two means. Its tails have an absolute error
    of about 10⁻¹⁵, so it is meant for ordinary levels.

    Examples
    --------
    With both observations 0, it is Cauchy's distribution:

    >>> creasy(0, 0).interval()
    [-12.706, 12.706]
    """
    x1, x2 = checks.broadcast(x1=checks.values("x1", x1), x2=checks.values("x2", x2))
    # The distribution is continuous at x₂ = 0, where its formula divides by zero.
    x2 = np.where(np.abs(x2) < 1e-100, 1e-100, x2)
    start = x1 * x2 / (1 + x2**2)
    spread = np.hypot(1, start) / np.hypot(1, x2)
    significance = Significance(_creasy_zscore, (x1, x2), x1 / x2, spread, start=start)
    return Inference(significance, target="Ratio", method="bayes", guarantee="none")


def _creasy_zscore(psi: Array, x1: Array, x2: Array) -> Array:
    # Y₁/Y₂ < ψ when Y₁ − ψY₂ and Y₂ differ in sign: two quadrants of a bivariate normal.
    contrast = x1 - psi * x2
    below = 2 * owens_t(contrast / np.hypot(1, psi), (x2 + psi * x1) / contrast)
    below += 2 * owens_t(x2, x1 / x2) + (np.signbit(contrast) != np.signbit(x2))
    return np.asarray(-ndtri(np.clip(below, 0, 1)))


def delta_method(x1: ArrayLike, x2: ArrayLike) -> Inference:
    """The Wald interval for x₁/x₂, with the delta method's standard error.

    Examples
    --------
    >>> delta_method(3, 5).interval()
    [0.14286, 1.0571]
    """
    x1, x2 = checks.broadcast(x1=checks.values("x1", x1), x2=checks.values("x2", x2))
    checks.require_values(x2 != 0, "x2", x2, "other than 0")
    significance = student(x1 / x2, np.hypot(1, x1 / x2) / np.abs(x2))
    return Inference(significance, target="Ratio", method="wald", guarantee="approximate")


def coverage_study(
    psi: float, denominators: Sequence[float], n_resamples: int = 10_000, rng: Seed = None
) -> Coverage:
    """The 95% coverage of "im" (Fieller), "bayes" (Creasy) and "wald" at each mean ξ of X₂.

    Examples
    --------
    >>> study = coverage_study(10, [0.01], rng=1)
    >>> [study[method].two_sided.round(1).item() for method in ("bayes", "wald")]
    [0.7, 0.3]
    """
    return coverage(
        lambda rng, size, xi: tuple(rng.normal([psi * xi, xi], 1, (size, 2)).T),
        {
            "im": lambda x: ratio_of_estimates(*x),
            "bayes": lambda x: creasy(*x),
            "wald": lambda x: delta_method(*x),
        },
        truth=psi,
        grid=denominators,
        n_resamples=n_resamples,
        rng=rng,
    )
