"""Marginalise or condition? Pairs of Poisson counts that share a ratio ψ.

Pair j has a control count of mean λⱼ and a treated count of mean ψλⱼtⱼ, with tⱼ a known exposure.
Integrating λⱼ against a gamma prior of shape κ and mean μ leaves the log likelihood

    treated × log ψ − (κ + treated + control) × log(κ/μ + 1 + ψtⱼ),

and conditioning on the pair's total gives the same with κ = 0. Pairs with one exposure therefore
enter through their sums, and the data are kept as those: one column for each group of pairs.

This serves the notebook talk/6.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from imlib.core.checks import Array
from imlib.core.inference import Inference
from imlib.core.search import Rows, find_crossing
from imlib.core.significance import Significance
from imlib.core.space import POSITIVE
from imlib.likelihood.roots import signed_root

Prior: TypeAlias = tuple[float, float]

# The estimate of log ψ is sought within this of 0.
_FAR = 500


def common_ratio(
    counts: tuple[ArrayLike, ArrayLike], exposure: ArrayLike, pairs: int, prior: Prior | None = None
) -> Inference:
    """Infer ψ by the likelihood root of the conditional or of the marginal likelihood.

    Parameters
    ----------
    counts : pair of array_like
        The treated and the control sums, with a row for each study and a column for each group.
        Neither may be 0 in every group.
    exposure : array_like
        Each group's exposure.
    pairs : int
        The number of pairs in each group.
    prior : (shape, mean), optional
        The gamma prior over which to marginalise. Without one, condition.

    Examples
    --------
    >>> common_ratio(([[12, 30]], [[4, 10]]), [1, 1], pairs=5).estimate.round(6)
    array([3.])
    """
    treated, control = np.array(counts)
    shape, mean = prior or (0, 1)
    trials, successes = pairs * shape + treated + control, treated.sum(axis=1)
    offset = np.log(exposure) - np.log1p(shape / mean)
    spread = successes**-0.5

    def gradient(log_ratio: Array, rows: Rows) -> Array:
        expected = np.sum(trials[rows] * expit(log_ratio[:, None] + offset), axis=1)
        return (successes[rows] - expected) * spread[rows]

    def root(psi: Array, best: Array, successes: Array, trials: Array) -> Array:
        change, odds = np.log(psi) - best, best[:, None] + offset
        rise = np.logaddexp(0, odds + change[:, None]) - np.logaddexp(0, odds)
        return signed_root(-change, np.sum(trials * rise, axis=1) - successes * change)

    start = np.zeros_like(spread)
    best = find_crossing(gradient, start, spread, start - _FAR, start + _FAR)
    significance = Significance(root, (best, successes, trials), np.exp(best), spread, POSITIVE)
    guarantee = "none" if prior else "approximate"
    return Inference(significance, target="Common ratio", method="r", guarantee=guarantee)


def limiting_estimate(
    psi: float, exposure: ArrayLike, means: ArrayLike, prior: Prior | None
) -> float:
    """Where the estimate settles as pairs accumulate, if each group's rates have these means.

    The likelihood equation is linear in the counts, so their expectations can stand in for them.
    """
    control = np.atleast_2d(means)
    return common_ratio((psi * control * exposure, control), exposure, 1, prior).estimate.item()


def information_kept(psi: float, exposure: ArrayLike, shape: float, mean: ArrayLike) -> Array:
    """The information on ψ after conditioning, over that after marginalising with the true prior.

    `mean` may be an array of priors' means.

    Examples
    --------
    >>> round(float(information_kept(1, [1], shape=1, mean=9)), 6)
    0.95
    """
    odds, mean = psi * np.atleast_1d(exposure), np.asarray(mean)[..., None]
    total, share = mean * (1 + odds), odds / (1 + odds)
    conditional = np.sum(total * share * (1 - share), axis=-1)
    # A pair's total is negative binomial, and its mean grows with log ψ at the rate total × share.
    in_totals = np.sum(total * share**2 / (1 + total / shape), axis=-1)
    return conditional / (conditional + in_totals)
