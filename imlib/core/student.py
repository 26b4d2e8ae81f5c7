"""The commonest significance function: an estimate, a standard error and Student's t."""

import numpy as np
from numpy.typing import ArrayLike

from imlib.core.checks import Array
from imlib.core.significance import Significance
from imlib.core.space import REAL, Space
from imlib.special import t_quantile, t_zscore


def student(
    estimate: Array, error: Array, df: ArrayLike = np.inf, space: Space = REAL
) -> Significance:
    """W when (estimate − ψ)/error has a t distribution; a normal one if `df` is infinite."""
    data = estimate, error, np.asarray(df, float)
    return Significance(_zscore, data, estimate, error, space, limit=_limit, reach=np.inf)


def _zscore(psi: Array, estimate: Array, error: Array, df: Array) -> Array:
    return t_zscore((estimate - psi) / error, df)


def _limit(tail: float, side: int, estimate: Array, error: Array, df: Array) -> Array:
    return estimate - side * error * t_quantile(tail, df)
