"""The coverage of `on_off`, from a sum over all counts, with no Monte Carlo error."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlogy

from imlib.core import checks
from imlib.core.checks import Array
from imlib.problems.on_off import on_off

MAX_PAIRS = 10**7
_NEGLECTED = 1e-15


class Shares(NamedTuple):
    """The chances that the two-sided region, the upper limit and the lower limit hold the truth."""

    two_sided: Array
    upper: Array
    lower: Array


def exact_coverage(
    signal: ArrayLike,
    background: ArrayLike,
    t: float,
    *,
    method: str = "profile_im",
    levels: ArrayLike = 0.95,
) -> Shares:
    """Sum the probabilities of the pairs of counts whose region holds the true signal.

    At a signal of 0, one minus `lower` is the chance of a false discovery. The counts that are left
    out have a total probability under 10⁻¹⁴, and count as hits.

    Parameters
    ----------
    signal, background : array_like
        The true ψ and β. They broadcast, and each result has their shape, then that of `levels`.
        Up to 10⁷ pairs of counts may be likely.
    t, method
        As in `on_off`.
    levels : array_like
        The confidence levels.

    Examples
    --------
    With no background, r's upper limit after no counts is 1.35, and misses a signal just above it:

    >>> from imlib.studies.counting import exact_coverage
    >>> [f"{exact_coverage(1.36, 0, 1, method=m).upper:.3f}" for m in ("r", "profile_im")]
    ['0.743', '1.000']
    """
    signal, background = checks.broadcast(
        signal=checks.values("signal", signal, "count"),
        background=checks.values("background", background, "count"),
    )
    levels = checks.values("levels", levels)
    alphas = np.array([1 - checks.level(level, "levels") for level in levels.flat])
    t = float(checks.values("t", t, "positive"))
    misses = np.empty((3, *signal.shape, alphas.size))
    for psi in np.unique(signal):
        # The p-values do not depend on the true background, so one table serves them all.
        here = signal == psi
        means = psi + background[here], t * background[here]
        ranges = [_likely_counts(mean) for mean in means]
        checks.require_size(
            "the sum", len(ranges[0]) * len(ranges[1]), MAX_PAIRS, "pairs of counts"
        )
        on, off = map(np.array, ranges)
        result = on_off(on[:, None], off, t=t, method=method)
        first, second = _chances(on, means[0]), _chances(off, means[1])
        for side, pvalues in enumerate(result.significance.pvalues(psi)):
            sums = [((first @ (pvalues <= alpha)) * second).sum(axis=1) for alpha in alphas]
            misses[side, here] = np.transpose(sums)
    return Shares(*(1 - misses.reshape(3, *signal.shape, *levels.shape)))


def _likely_counts(means: Array) -> range:
    """By Bernstein's inequality, each tail beyond these has less than the neglected chance."""
    exponent = -np.log(_NEGLECTED)
    reach = np.sqrt(2 * exponent * means)
    return range(
        int(max((means - reach).min(), 0)), int((means + reach).max() + exponent * 2 / 3) + 1
    )


def _chances(counts: Array, means: Array) -> Array:
    return np.exp(xlogy(counts, means[:, None]) - means[:, None] - gammaln(counts + 1))
