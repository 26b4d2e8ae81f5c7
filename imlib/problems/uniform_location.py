"""The centre of a uniform distribution of known width."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri_exp

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference, labelled
from imlib.core.significance import Significance


@labelled
def uniform_location(
    x: ArrayLike,
    *,
    width: ArrayLike = 1,
    method: str = "conditional",
    axis: int = 0,
    nan_policy: str = "raise",
) -> Inference:
    """Infer the centre θ of a uniform sample, the opening example of Davison's talk.

    The midrange T estimates θ. The range A says nothing about θ, but tells how close T must be.

    Parameters
    ----------
    x : array_like
        The observations, along `axis`. Other axes are a batch of data sets.
    width : array_like
        The known length of the support. It broadcasts against the batch.
    method : {"conditional", "unconditional"}
        Whether to use the distribution of T given A, or of T alone. Both are exact, by proof.
        Only the first is exact given A too; the second can include values that the data rule out.
    axis : int
        The axis of the observations.
    nan_policy : {"raise", "omit"}
        What to do with missing values.

    Examples
    --------
    >>> import imlib
    >>> imlib.uniform_location([-0.25, 0.45]).interval(0.9)
    [-0.035, 0.235]
    """
    checks.choice("method", method, ("conditional", "unconditional"))
    (x,) = checks.samples({"x": x}, axis=axis, nan_policy=nan_policy, least=1)
    width = checks.values("width", width, "positive")
    least, width = checks.broadcast(x=np.fmin.reduce(x, axis=-1), width=width)
    most = np.fmax.reduce(x, axis=-1)
    midrange, room = least / 2 + most / 2, width / 2 - (most / 2 - least / 2)
    rounding = np.spacing(np.maximum(np.abs(least), np.abs(most))) + np.spacing(width)
    checks.require(room >= -rounding, "x spans more than width, which no uniform sample can")
    if method == "conditional":
        # Given A, T is distributed as one observation from a narrower uniform.
        data = midrange, np.maximum(room, 0), np.ones(())
    else:
        data = midrange, width / 2, np.sum(x == x, axis=-1, dtype=float)
    spread = np.maximum(data[1] / data[2], rounding)
    return Inference(
        Significance(_zscore, data, midrange, spread, limit=_limit),
        target="Centre of a uniform",
        method=method,
        guarantee="exact",
        notes=[(room <= 0, "The sample spans the whole width, so only one centre is possible.")],
    )


def _zscore(psi: Array, midrange: Array, radius: Array, size: Array) -> Array:
    """The midrange exceeds θ + d with probability ½(1 − d/radius)ⁿ."""
    distance = np.where(psi == midrange, 0, np.minimum(np.abs(midrange - psi) / radius, 1))
    return np.copysign(ndtri_exp(np.log(0.5) + size * np.log1p(-distance)), midrange - psi)


def _limit(tail: float, side: int, midrange: Array, radius: Array, size: Array) -> Array:
    distance = -np.expm1(np.log(2 * min(tail, 1 - tail)) / size)
    return midrange + side * np.copysign(radius * distance, 0.5 - tail)
