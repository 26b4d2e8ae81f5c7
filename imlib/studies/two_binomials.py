"""Conditioning in a linear exponential family: the log odds ratio ψ of two binomial counts.

T is the first count and A the total. Given A, the law of T is free of the second log odds λ.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, logsumexp

from imlib.core import checks
from imlib.core.checks import Array

Trials = tuple[int, int]


def joint(psi: ArrayLike, log_odds: ArrayLike, trials: Trials) -> Array:
    """The probabilities of T and A, on two new last axes; `log_odds` is λ."""
    m1, m2 = (checks.whole("trials", m, 1, 300) for m in checks.pair("trials", trials, "(m₁, m₂)"))
    psi, log_odds = checks.values("psi", psi), checks.values("log_odds", log_odds)
    t, a = np.ogrid[: m1 + 1, : m1 + m2 + 1]
    log_weight = _log_choose(m1, t) + _log_choose(m2, a - t)
    log_weight = log_weight + psi[..., None, None] * t + log_odds[..., None, None] * a
    return np.exp(log_weight - logsumexp(log_weight, axis=(-2, -1), keepdims=True))


def conditional(psi: ArrayLike, total: int, trials: Trials, log_odds: ArrayLike = 0.0) -> Array:
    """The probabilities of T given that A is `total`, on a new last axis.

    Examples
    --------
    >>> conditional(0, 2, (2, 2)).round(4).tolist()
    [0.1667, 0.6667, 0.1667]
    """
    column = joint(psi, log_odds, trials)[..., checks.whole("total", total, 0, sum(trials))]
    return column / column.sum(axis=-1, keepdims=True)


def mid_p(psi: ArrayLike, counts: tuple[int, int], trials: Trials) -> Array:
    """P(T < t | A) + ½P(T = t | A): what a smooth approximation to the tail aims at."""
    chances = conditional(psi, sum(counts), trials)
    return chances[..., : counts[0]].sum(axis=-1) + chances[..., counts[0]] / 2


def information_kept(psi: ArrayLike, log_odds: ArrayLike, trials: Trials) -> Array:
    """The expected information on ψ given A, as a share of all there is when λ is unknown.

    Examples
    --------
    >>> round(float(information_kept(0, 0, (5, 5))), 6)
    1.0
    """
    chances = joint(psi, log_odds, trials)
    t = np.arange(trials[0] + 1)[:, None]
    mean_given_total = np.sum(t * chances, axis=-2) / np.maximum(chances.sum(axis=-2), 1e-300)
    kept = np.sum(chances * (t - mean_given_total[..., None, :]) ** 2, axis=(-2, -1))
    # The variance of a log odds ratio is the sum of the reciprocals of the counts' variances.
    first, second = np.add(psi, log_odds), np.asarray(log_odds)
    return kept * 2 * ((1 + np.cosh(first)) / trials[0] + (1 + np.cosh(second)) / trials[1])


def _log_choose(m: int, k: Array) -> Array:
    inside = np.clip(k, 0, m)
    return np.where(k == inside, -gammaln(inside + 1) - gammaln(m - inside + 1), -np.inf)
