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
    """The significance function when (estimate − ψ)/error has a t distribution.

    Parameters
    ----------
    estimate, error : ndarray
        The estimate and its positive standard error, with the shape of the batch.
    df : array_like
        The degrees of freedom. The default gives a normal distribution.
    space : Space
        The values that ψ may take.

    Examples
    --------
    >>> import imlib
    >>> found = imlib.student(np.array(3.0), np.array(0.5), df=9)
    >>> imlib.Inference(found, target="Slope", method="t", guarantee="exact").interval()
    [1.8689, 4.1311]
    """
    data = estimate, error, np.asarray(df, float)
    return Significance(_zscore, data, estimate, error, space, limit=_limit, reach=np.inf)


def _zscore(psi: Array, estimate: Array, error: Array, df: Array) -> Array:
    return t_zscore((estimate - psi) / error, df)


def _limit(tail: float, side: int, estimate: Array, error: Array, df: Array) -> Array:
    return estimate - side * error * t_quantile(tail, df)
