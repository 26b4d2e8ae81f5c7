"""Table 1 of Martin and Liu's §4.3: printed, simulated and exact. Serves `paper/5`."""

from functools import partial
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.core.checks import Array, Seed
from imlib.core.table import Table
from imlib.coverage.study import coverage
from imlib.problems.norm_of_means import marginal_im, norm_of_means
from imlib.special import noncentral_chi_zscore

LENGTH_GRID = (0, 1, 5, 10, 50)
DIMENSIONS = (2, 5, 10, 50)
PRINTED_DATA_SETS = 10_000
PRINTED_TABLE1 = {
    ("im", 0): (0.962, 0.960, 0.963, 0.962),
    ("im", 1): (0.949, 0.951, 0.951, 0.949),
    ("im", 5): (0.949, 0.946, 0.947, 0.949),
    ("im", 10): (0.949, 0.950, 0.949, 0.949),
    ("im", 50): (0.949, 0.952, 0.954, 0.952),
    ("bayes", 0): (0.000, 0.000, 0.000, 0.000),
    ("bayes", 1): (0.903, 0.019, 0.000, 0.000),
    ("bayes", 5): (0.950, 0.898, 0.637, 0.000),
    ("bayes", 10): (0.949, 0.936, 0.864, 0.001),
    ("bayes", 50): (0.949, 0.952, 0.950, 0.837),
}
"""The paper's Table 1, by method and ψ, with one value for each of `DIMENSIONS`."""

METHODS = {name: partial(norm_of_means, method=name, axis=-1) for name in ("im", "bayes")}


def _simulate(rng: np.random.Generator, size: int, point: tuple[float, int]) -> Array:
    """Data sets, one per row, from the paper's θ = (ψ, …, ψ)/√n at ``point = (ψ, n)``."""
    psi, n = point
    return rng.normal(psi / np.sqrt(n), 1, (size, n))


def exact_coverage(method: str, psi: ArrayLike, n: ArrayLike, level: float = 0.95) -> Array:
    """The chance that a method's two-sided region holds the true ψ, without simulation.

    Either region holds ψ when ‖x‖ lies between two radii. For the IM they are quantiles of ‖X‖,
    and the elastic rule drops the lower one at ψ = 0. The posterior swaps ψ and ‖x‖, so its radii
    are the IM's limits for a data set of length ψ.

    Examples
    --------
    >>> exact_coverage("bayes", 5, [2, 10, 50]).round(5).tolist()
    [0.95008, 0.62995, 0.0]
    """
    psi, n = np.broadcast_arrays(np.asarray(psi, float), np.asarray(n, float))
    if method == "im":
        return np.where(psi == 0, (1 + level) / 2, level)
    radii = marginal_im(psi, n, np.ones(())).region(1 - level, "two-sided")
    low, high = (special.ndtr(noncentral_chi_zscore(radius, n, psi)) for radius in radii)
    return high - low


def table1(n_resamples: int = 10_000, rng: Seed = None) -> Table:
    """Recompute Table 1: the coverage of 95% plausibility and credible intervals for ‖θ‖.

    Parameters
    ----------
    n_resamples : int
        The number of data sets in each cell. Both methods see the same ones.
    rng : int, Generator or None
        The seed.

    Returns
    -------
    Table
        Forty rows, with columns ``method``, ``psi``, ``n``, ``printed``, ``recomputed``,
        ``standard_error`` (of the recomputed value) and ``exact``. The IM's printed values at
        ψ = 0, about 0.962, do not reproduce: the exact coverage there is 0.975.

    Examples
    --------
    >>> cell = table1(1_000, rng=1).where(method="bayes", psi=5, n=10).rows[0]
    >>> cell["printed"], round(cell["exact"], 3), abs(cell["recomputed"] - 0.63) < 0.06
    (0.637, 0.63, True)
    """
    grid = list(product(LENGTH_GRID, DIMENSIONS))
    lengths, dimensions = np.transpose(grid)
    study = coverage(_simulate, METHODS, truth=lengths, grid=grid, n_resamples=n_resamples, rng=rng)
    rows = []
    for method in METHODS:
        part, exact = study[method], exact_coverage(method, lengths, dimensions)
        rows += [
            {
                "method": method,
                "psi": psi,
                "n": n,
                "printed": PRINTED_TABLE1[method, psi][DIMENSIONS.index(n)],
                "recomputed": float(part.two_sided[index]),
                "standard_error": float(part.standard_error()[index]),
                "exact": float(exact[index]),
            }
            for index, (psi, n) in enumerate(grid)
        ]
    formats = {"printed": ".3f", "recomputed": ".4f", "standard_error": ".4f", "exact": ".5f"}
    return Table(rows, formats=formats)
