"""Distribution functions that SciPy lacks, or loses in the tails.

A distribution function F is given as its normal score Φ⁻¹(F). One number then carries both tails
to full relative accuracy, and stays finite long after either would underflow. Every function
broadcasts, and none checks its input: that is the caller's job.
"""

from imlib.special.beta import beta_score
from imlib.special.correlation import correlation_score
from imlib.special.elementary import expm1mx, half_deviance, log1pmx
from imlib.special.gamma import gamma_score
from imlib.special.noncentral import noncentral_chi_score
from imlib.special.student import t_from_score, t_quantile, t_score

__all__ = [
    "beta_score",
    "correlation_score",
    "expm1mx",
    "gamma_score",
    "half_deviance",
    "log1pmx",
    "noncentral_chi_score",
    "t_from_score",
    "t_quantile",
    "t_score",
]
