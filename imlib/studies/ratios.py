"""Two rivals to Fieller, for X₁ ~ N(ψξ, 1) and X₂ ~ N(ξ, 1). Serves `paper/4`."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, owens_t

from imlib.core.checks import Array
from imlib.core.inference import Inference
from imlib.core.significance import Significance
from imlib.core.student import student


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
    x1, x2 = np.asarray(x1, float), np.asarray(x2, float)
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
    estimate = np.divide(x1, x2)
    significance = student(estimate, np.hypot(1, estimate) / np.abs(x2))
    return Inference(significance, target="Ratio", method="wald", guarantee="approximate")
