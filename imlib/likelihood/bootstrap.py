"""The parametric bootstrap of the likelihood root, at the fit (ψ, λ̃) for each ψ."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from imlib.core import checks
from imlib.core.blocks import blocks
from imlib.core.checks import Array, Seed
from imlib.core.significance import Significance

N_RESAMPLES = 9_999
MAX_RESAMPLES = 10**7
MAX_SIMULATED = 10**11

_VALUES_AT_ONCE = 2**17
# Counts repeat the observed root, up to rounding. Such a tie belongs to both tails.
_TIE = 1e-9


def bootstrap(
    first_order: Significance,
    simulate_roots: Callable[..., Array],
    *,
    width: int,
    n_resamples: int,
    rng: Seed,
) -> Significance:
    """Replace the normal approximation to r by simulation. Each tail is (k + 1)/(B + 1).

    Parameters
    ----------
    first_order : Significance
        The observed root r, as its z-score.
    simulate_roots : callable
        ``simulate_roots(psi, rng, size, *row)`` draws `size` data sets from the fit at one ψ of
        the data set with statistics `row`, and returns their roots at that ψ. `rng` starts in
        the same state at every ψ, so drawing by inversion keeps W from jittering.
    width : int
        The number of values in one simulated data set, which sets how many are drawn at once.
    n_resamples : int
        B, the number of simulated data sets.
    rng : int, Generator or None
        The source of each data set's own stream.
    """
    total = checks.whole("n_resamples", n_resamples, 1, MAX_RESAMPLES)
    work = total * first_order.estimate.size
    checks.require_size("n_resamples times the batch", work, MAX_SIMULATED, "simulated data sets")
    seeds = checks.generator(rng).integers(2**53, size=first_order.shape).astype(float)

    def zscore(psi: Array, seeds: Array, *data: Array) -> tuple[Array, Array]:
        observed = np.asarray(first_order.zscore(psi, *data))
        counts = np.zeros((2, psi.size))
        for i, root in enumerate(observed):
            row = [column[i] for column in data]
            for block in blocks(total, width, _VALUES_AT_ONCE):
                stream = np.random.default_rng([int(seeds[i]), block.start])
                roots = simulate_roots(psi[i], stream, block.stop - block.start, *row)
                if np.isnan(root) or np.isnan(roots).any():
                    counts[:, i] = np.nan
                    break
                counts[:, i] += np.sum(roots <= root + _TIE), np.sum(roots >= root - _TIE)
        # A tail equal to 1 − level rejects; the nudge stops rounding from deciding otherwise.
        at_most, at_least = ndtri((counts + 1) / (total + 1) - 1e-15)
        return at_most, -at_least

    data = (seeds, *first_order.data)
    return replace(first_order, zscore=zscore, data=data, limit=None, resolution=1 / (total + 1))
