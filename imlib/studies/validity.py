"""Experiments for Martin and Liu's §2: what validity rules out, and two answers to conflict.

Both take one observation Z ~ N(θ, 1), which is a sample mean in units of its standard error.
"""

from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference
from imlib.core.significance import Significance
from imlib.core.space import Space
from imlib.coverage.result import Coverage
from imlib.coverage.study import coverage
from imlib.im.random_sets import RULES, RandomSet

RULE_NAMES = {"dempster": "Dempster's rule", "elastic": "stretching"}


def false_belief_rate(
    random_set: RandomSet, true: tuple[float, float], n_resamples: int = 10_000, rng: Seed = None
) -> float:
    """How often the data give belief 0.95 or more to "θ is outside `true`", when θ = 0.

    This is the left side of (2.6) at α = 0.05, with the data and the random sets both simulated.

    Examples
    --------
    >>> from imlib.im.random_sets import POINT
    >>> false_belief_rate(POINT, (-0.05, 0.05), rng=1)
    1.0
    """
    low, high = checks.values("true", checks.pair("true", true), "number")
    if not low <= 0 <= high:
        raise ValueError(f"true must be an interval that holds 0, but it is {true!r}")
    rng = checks.generator(rng)
    # The candidates are z − Φ⁻¹(S), so one lot of sets serves every data set.
    offsets = random_set.draw(n_resamples, rng).combine(lambda u: -special.ndtri(u))
    z = rng.standard_normal(len(offsets))
    return float(np.mean(offsets.plausibility_of((low - z, high - z)) <= 0.05))


def nonnegative_mean(z: ArrayLike, rule: str) -> Inference:
    """The IM for θ ≥ 0 with the default random set, under a rule for conflict (§2.1).

    Under "elastic" the plausibility of each θ > 0 is what it would be with no constraint, so the
    region is exact there. Under "dempster" it is divided by the chance of no conflict,
    ``min(1, 2Φ(z))``. That can only raise it, so the region is conservative.

    Examples
    --------
    >>> nonnegative_mean(-1, "elastic").interval(), nonnegative_mean(-1, "dempster").interval()
    ([0, 0.95996], [0, 1.412])
    """
    z = checks.values("z", z)
    checks.require_values(np.abs(z) <= 1e4, "z", z, "at most 10,000 in size")
    log_kept = np.minimum(np.log(2) + special.log_ndtr(z), 0)
    log_kept *= checks.choice("rule", rule, RULES) == "dempster"
    space = Space(0, closed=True, linear=True)
    significance = Significance(_zscore, (z, np.asarray(log_kept)), z, np.ones(()), space)
    return Inference(significance, target="Mean", method=RULE_NAMES[rule], guarantee="conservative")


def _zscore(theta: Array, z: Array, log_kept: Array) -> Array:
    conditioned = special.ndtri_exp(special.log_ndtr(z - theta) - log_kept)
    return np.where(log_kept < 0, conditioned, z - theta)


def conflict_study(means: Iterable[float], n_resamples: int = 10_000, rng: Seed = None) -> Coverage:
    """The coverage and length of both rules' 95% regions, at each true mean."""
    return coverage(
        lambda rng, size, theta: rng.normal(theta, 1, size),
        {name: partial(nonnegative_mean, rule=rule) for rule, name in RULE_NAMES.items()},
        truth=float,
        grid=means,
        n_resamples=n_resamples,
        rng=rng,
        lengths=True,
    )
