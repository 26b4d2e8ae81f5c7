"""Conditioning in a linear exponential family: the log odds ratio ψ of two binomial counts.

T is the first count and A the total. Given A, the law of T is free of the second log odds λ.

This serves the notebook talk/2.
"""

import numpy as np
from scipy.special import expit
from scipy.stats import binom

from imlib.core.checks import Array

Trials = tuple[int, int]


def joint(psi: float, log_odds: float, trials: Trials) -> Array:
    """The probabilities of T, by row, and A, by column; `log_odds` is λ."""
    t, a = np.ogrid[: trials[0] + 1, : sum(trials) + 1]
    first = binom.pmf(t, trials[0], expit(psi + log_odds))
    return first * binom.pmf(a - t, trials[1], expit(log_odds))


def information_kept(psi: float, log_odds: float, trials: Trials) -> float:
    """The expected information on ψ given A, as a share of all there is when λ is unknown.

    Examples
    --------
    >>> round(float(information_kept(0, 0, (5, 5))), 6)
    1.0
    """
    chances, t = joint(psi, log_odds, trials), np.arange(trials[0] + 1)
    mean_given_total = t @ chances / chances.sum(axis=0).clip(1e-300)
    kept = np.sum(chances * (t[:, None] - mean_given_total) ** 2)
    # The variance of a log odds ratio is the sum of the reciprocals of the counts' variances.
    return kept * np.sum(2 * (1 + np.cosh([psi + log_odds, log_odds])) / trials)
