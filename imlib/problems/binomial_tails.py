"""Significance functions for a binomial count, which a ratio of Poisson rates shares.

Each takes the chances of a success and of a failure apart, so that neither is lost near 1.
"""

import numpy as np

from imlib.core.checks import Array
from imlib.likelihood.roots import signed_root
from imlib.special import beta_zscore, half_deviance, log_ratio

BOUNDARY_NOTE = "A count of 0 puts the estimate at an end, where r* is not defined: r is used."
ROOT_NOTE = "With a count of 0, r is far from normal and its region is too short. Use 'exact'."


def exact(p: Array, q: Array, successes: Array, failures: Array) -> tuple[Array, Array]:
    """The z-scores of P(K ≤ k) and P(K < k)."""
    return -beta_zscore(p, successes + 1, failures, q), -beta_zscore(p, successes, failures + 1, q)


def root(p: Array, q: Array, successes: Array, failures: Array) -> Array:
    """The likelihood root r."""
    n = successes + failures
    drop = half_deviance(successes, n * p) + half_deviance(failures, n * q)
    return signed_root(successes * q - failures * p, drop)


def roots(p: Array, q: Array, successes: Array, failures: Array) -> tuple[Array, Array]:
    """r and log|q| for r*, whose q is Wald's statistic for the log odds."""
    r, n = root(p, q, successes, failures), successes + failures
    change = log_ratio(successes, n * p) - log_ratio(failures, n * q)
    log_r, log_q = np.log(np.abs(r)), np.log(np.abs(change) * np.sqrt(successes * failures / n))
    # The correction grows without bound as a fractional count falls to 0, and r* stops being
    # monotone. Below ½ it is faded out, which leaves r at a count of 0.
    weight = np.minimum(2 * np.minimum(successes, failures), 1)
    return r, np.where(weight > 0, log_r + weight * (log_q - log_r), log_r)


def log_odds_error(successes: Array, failures: Array) -> Array:
    """A rough standard error of the log odds, finite at a count of 0."""
    return np.sqrt(1 / (successes + 0.5) + 1 / (failures + 0.5))
