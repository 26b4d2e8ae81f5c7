"""The coverage of `on_off`, from a sum over all counts, with no Monte Carlo error.

This serves the notebooks beyond/counting_experiment and beyond/sharper_intervals.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import poisson

from imlib.core.checks import Array
from imlib.problems.on_off import on_off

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
    signal, background = np.broadcast_arrays(signal, background)
    alphas = 1 - np.ravel(levels)
    misses = np.empty((3, *signal.shape, alphas.size))
    for psi in np.unique(signal):
        # The p-values do not depend on the true background, so one table serves them all.
        here = signal == psi
        on, first = _likely_counts(psi + background[here])
        off, second = _likely_counts(t * background[here])
        result = on_off(on[:, None], off, t=t, method=method)
        for side, pvalues in enumerate(result.significance.pvalues(np.asarray(psi, float))):
            sums = [((first @ (pvalues <= alpha)) * second).sum(axis=1) for alpha in alphas]
            misses[side, here] = np.transpose(sums)
    return Shares(*1 - misses.reshape(3, *signal.shape, *np.shape(levels)))


def _likely_counts(means: Array) -> tuple[Array, Array]:
    """The counts that are worth summing over, and their chances under each mean."""
    counts = np.arange(
        poisson.ppf(_NEGLECTED, means.min()), poisson.isf(_NEGLECTED, means.max()) + 1
    )
    return counts, poisson.pmf(counts, means[:, None])
