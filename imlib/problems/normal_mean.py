"""The mean of a normal sample."""

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.inference import Inference, labelled
from imlib.core.moments import moments
from imlib.core.student import student


@labelled
def normal_mean(
    x: ArrayLike, *, sigma: ArrayLike | None = None, axis: int = 0, nan_policy: str = "raise"
) -> Inference:
    """Infer the mean of independent normal observations.

    With `sigma` this is the IM of Martin and Liu's §2.3, whose region is the z-interval. Without
    it, it is the marginal IM (3.2), whose region is the t-interval. Both are exact, by proof.

    Parameters
    ----------
    x : array_like
        The observations, along `axis`. Other axes are a batch of data sets.
    sigma : array_like, optional
        The standard deviation of one observation, if known. It broadcasts against the batch.
    axis : int
        The axis of the observations.
    nan_policy : {"raise", "omit"}
        What to do with missing values.

    Examples
    --------
    >>> import imlib
    >>> imlib.normal_mean([4.1, 5.3, 4.8, 5.9, 5.2])
    Normal mean, by marginal IM
      estimate    5.06
      95% region  [4.2336, 5.8864]
      guarantee   exact: covers at the stated level
    """
    least = 2 if sigma is None else 1
    (x,) = checks.samples({"x": x}, axis=axis, nan_policy=nan_policy, least=least)
    size, mean, deviation = moments(x)
    if sigma is None:
        checks.require(deviation > 0, "x is constant, so it shows no spread; give sigma if known")
        significance = student(mean, deviation / np.sqrt(size), size - 1)
    else:
        mean, sigma = checks.broadcast(x=mean, sigma=checks.values("sigma", sigma, "positive"))
        significance = student(mean, sigma / np.sqrt(size))
    return Inference(significance, target="Normal mean", method="im", guarantee="exact")
