"""Marginalise or condition? Pairs of Poisson counts that share a ratio ψ.

Pair j has a control count of mean λⱼ and a treated count of mean ψλⱼtⱼ, with tⱼ a known exposure.
Integrating λⱼ against a gamma prior of shape κ and mean μ leaves the log likelihood

    treated × log ψ − (κ + treated + control) × log(κ/μ + 1 + ψtⱼ),

and conditioning on the pair's total gives the same with κ = 0. Pairs with one exposure therefore
enter through their sums, and the data are kept as those: one column for each group of pairs.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference
from imlib.core.search import Rows, find_crossing
from imlib.core.significance import Significance
from imlib.core.space import POSITIVE
from imlib.likelihood.roots import signed_root

Prior: TypeAlias = tuple[float, float]


def common_ratio(
    counts: tuple[ArrayLike, ArrayLike], exposure: ArrayLike, pairs: int, prior: Prior | None = None
) -> Inference:
    """Infer ψ by the likelihood root of the conditional or of the marginal likelihood.

    Parameters
    ----------
    counts : pair of array_like
        The treated and the control sums, with the groups on the last axis.
    exposure : array_like
        Each group's exposure.
    pairs : int
        The number of pairs in each group.
    prior : (shape, mean), optional
        The gamma prior over which to marginalise. Without one, condition.

    Examples
    --------
    >>> round(common_ratio(([12, 30], [4, 10]), [1, 1], pairs=5).estimate, 6)
    3.0
    """
    treated, control = checks.pair("counts", counts, "(treated, control)")
    treated, control, exposure = checks.broadcast(
        treated=np.atleast_1d(checks.values("treated", treated, "count")),
        control=checks.values("control", control, "count"),
        exposure=checks.values("exposure", exposure, "positive"),
    )
    shape, rate = (0.0, 0.0) if prior is None else _shape_and_rate(prior)
    trials = checks.whole("pairs", pairs, 1, 10**9) * shape + treated + control
    successes, offset = treated.sum(axis=-1), np.log(exposure / (1 + rate))
    failures = trials.sum(axis=-1) - successes
    checks.require((successes > 0) & (failures > 0), "the treated or the control counts are all 0")
    spread = np.sqrt(1 / successes + 1 / failures)
    columns = [np.reshape(a, (spread.size, -1)) for a in (successes, spread, trials, offset)]

    def gradient(log_ratio: Array, rows: Rows) -> Array:
        successes, spread, trials, offset = (column[rows] for column in columns)
        expected = np.sum(trials / (1 + np.exp(-log_ratio[:, None] - offset)), axis=-1)
        return (successes[:, 0] - expected) * spread[:, 0]

    start = np.ravel(np.log(successes / failures) - offset.mean(axis=-1))
    best = find_crossing(gradient, start, spread.ravel(), start - 500, start + 500)
    best = best.reshape(spread.shape)
    data = best, successes, trials, offset
    return Inference(
        Significance(_root, data, np.exp(best), spread, POSITIVE),
        target=f"Common ratio ({'conditional' if prior is None else 'marginal'} likelihood)",
        method="r",
        guarantee="approximate" if prior is None else "none",
    )


def simulate(
    rng: np.random.Generator,
    size: int,
    *,
    psi: float,
    exposure: ArrayLike,
    pairs: int,
    shape: float,
    means: ArrayLike,
) -> tuple[Array, Array]:
    """Treated and control sums, when each group's rates are gamma with this shape and its mean."""
    rates = rng.gamma(pairs * shape, np.divide(means, shape), (size, np.size(exposure)))
    treated, control = rng.poisson([psi * rates * np.asarray(exposure), rates]).astype(float)
    return treated, control


def limiting_estimate(
    psi: float, exposure: ArrayLike, means: ArrayLike, prior: Prior | None
) -> float:
    """Where the estimate settles as pairs accumulate, if each group's rates have these means.

    The likelihood equation is linear in the counts, so their expectations can stand in for them.
    """
    return common_ratio((psi * np.multiply(means, exposure), means), exposure, 1, prior).estimate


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


def _shape_and_rate(prior: Prior) -> tuple[float, float]:
    shape, mean = checks.values("prior", checks.pair("prior", prior, "(shape, mean)"), "positive")
    return shape, shape / mean


def _root(psi: Array, best: Array, successes: Array, trials: Array, offset: Array) -> Array:
    change, odds = np.log(psi) - best, best[:, None] + offset
    rise = np.logaddexp(0, odds + change[:, None]) - np.logaddexp(0, odds)
    return signed_root(-change, np.sum(trials * rise, axis=-1) - successes * change)
