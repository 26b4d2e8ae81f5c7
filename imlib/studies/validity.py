"""A normal mean that can't be negative, under both rules for conflict. Serves `paper/1`."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.core.checks import Array
from imlib.core.inference import Inference
from imlib.core.significance import Significance
from imlib.core.space import Space

RULE_NAMES = {"dempster": "Dempster's rule", "elastic": "stretching"}


def nonnegative_mean(z: ArrayLike, rule: str) -> Inference:
    """The IM for θ ≥ 0 from Z ~ N(θ, 1), with the default random set (Martin and Liu's §2.1).

    Under "elastic" the plausibility of each θ > 0 is what it would be with no constraint, so the
    region is exact there. Under "dempster" it is divided by the chance of no conflict,
    ``min(1, 2Φ(z))``. That can only raise it, so the region is conservative.

    Examples
    --------
    >>> nonnegative_mean(-1, "elastic").interval(), nonnegative_mean(-1, "dempster").interval()
    ([0, 0.95996], [0, 1.412])
    """
    z = np.asarray(z, float)
    log_kept = np.minimum(np.log(2) + special.log_ndtr(z), 0) * (rule == "dempster")
    space = Space(0, closed=True, linear=True)
    significance = Significance(_zscore, (z, np.asarray(log_kept)), z, np.ones(()), space)
    return Inference(significance, target="Mean", method=RULE_NAMES[rule], guarantee="conservative")


def _zscore(theta: Array, z: Array, log_kept: Array) -> Array:
    conditioned = special.ndtri_exp(special.log_ndtr(z - theta) - log_kept)
    return np.where(log_kept < 0, conditioned, z - theta)
