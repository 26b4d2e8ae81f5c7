"""Distribution functions that SciPy lacks, or loses in the tails.

A distribution function F is given as its z-score Φ⁻¹(F). One number then carries both tails
to full relative accuracy, and stays finite long after either would underflow. Every function
broadcasts, and none checks its input: that is the caller's job.
"""

from imlib.special.elementary import expm1mx, half_deviance, log_ratio
from imlib.special.incomplete_beta import beta_zscore
from imlib.special.incomplete_gamma import gamma_zscore
from imlib.special.noncentral import noncentral_chi_zscore
from imlib.special.sample_correlation import correlation_zscore
from imlib.special.student_t import t_from_zscore, t_quantile, t_zscore

__all__ = [
    "beta_zscore",
    "correlation_zscore",
    "expm1mx",
    "gamma_zscore",
    "half_deviance",
    "log_ratio",
    "noncentral_chi_zscore",
    "t_from_zscore",
    "t_quantile",
    "t_zscore",
]
