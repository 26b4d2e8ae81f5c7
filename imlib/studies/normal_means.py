"""Figure 1 and Table 1 of Martin and Liu's §4.3, and the studies that explain them."""

from collections.abc import Iterable
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference
from imlib.core.moments import norm
from imlib.core.significance import Significance
from imlib.core.table import Table
from imlib.coverage.result import Coverage
from imlib.coverage.study import coverage
from imlib.problems.norm_of_means import LENGTHS, marginal_im, norm_of_means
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

FIGURE1_PANELS = {"a": (5, 10), "b": (5, 100), "c": (0, 10), "d": (0, 100)}
"""The true ψ and the dimension in each panel of the paper's Figure 1."""

METHODS = {name: partial(norm_of_means, method=name, axis=-1) for name in ("im", "bayes")}


def simulate(rng: np.random.Generator, size: int, point: tuple[float, int]) -> Array:
    """Data sets, one per row, from the paper's θ = (ψ, …, ψ)/√n at ``point = (ψ, n)``."""
    psi, n = point
    return rng.normal(psi / np.sqrt(n), 1, (size, n))


def figure1_data(rng: Seed = None) -> dict[str, Array]:
    """One data set for each panel of Figure 1. The paper's own are not published."""
    rng = checks.generator(rng)
    return {panel: simulate(rng, 1, point)[0] for panel, point in FIGURE1_PANELS.items()}


def typical_data(psi: float, n: int) -> Array:
    """A data set whose squared length is its expectation, ψ² + n."""
    return np.full(n, np.sqrt(psi**2 / n + 1))


def scaled_posterior_density(x: ArrayLike, psi: ArrayLike) -> Array:
    """The flat-prior density of ‖θ‖ on a grid of ψ, divided by its greatest value there."""
    from scipy import stats

    x, psi = checks.values("x", x), checks.values("psi", psi, "nonnegative")
    # At exactly 0 this product is 0 × ∞ in one dimension.
    psi = np.maximum(psi, 1e-10)
    density = psi * stats.ncx2.pdf(psi**2, x.size, x @ x)
    return density / density.max()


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
    psi, n = checks.broadcast(
        psi=checks.values("psi", psi, "nonnegative"), n=checks.values("n", n, "whole")
    )
    checks.require_values(n > 0, "n", n, "at least 1")
    level = checks.level(level)
    if checks.choice("method", method, METHODS) == "im":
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
    study = coverage(simulate, METHODS, truth=lengths, grid=grid, n_resamples=n_resamples, rng=rng)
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


def side_by_side(table: Table) -> Table:
    """Lay `table1` out as in the paper, each cell with its printed, recomputed and exact value."""
    rows: dict[tuple[str, int], dict[str, object]] = {}
    for cell in table.rows:
        method, psi = cell["method"], cell["psi"]
        row = rows.setdefault((method, psi), {"method": method, "ψ": psi})
        row[f"n = {cell['n']}"] = "{printed:.3f} / {recomputed:.3f} / {exact:.3f}".format(**cell)
    return Table(rows.values(), caption="Coverage of 95% intervals: printed / recomputed / exact")


def errors_from_print(table: Table, n_resamples: int) -> Array:
    """Each cell's distance from print, past its rounding, in standard errors of the difference."""
    # A share below the last printed digit is too small for a normal approximation.
    share = np.maximum(table["exact"], 0.0005)
    error = np.sqrt(share * (1 - share) * (1 / PRINTED_DATA_SETS + 1 / n_resamples))
    return np.maximum(np.abs(table["recomputed"] - table["printed"]) - 0.0005, 0) / error


def zero_row_readings() -> Table:
    """The coverage at ψ = 0 under several readings of the paper's method, against its printed row.

    At ψ = 0 the value w = W(0) is uniform in every dimension, and each reading makes the
    plausibility of 0 a function of w. So its coverage is the length of a set of w.
    """
    w = (np.arange(80_000) + 0.5) / 80_000
    plain = 1 - np.abs(2 * w - 1)
    conflict = np.maximum(1 - 2 * w, 0)  # the chance that the random set meets no possible value
    plausibilities = {
        "elastic set: conflict moves to 0": plain + conflict,
        "Dempster's rule: conflict is conditioned away": plain / (1 - conflict),
        "data sets with an empty region are dropped": plain[w > 0.025],
        "no repair: an empty region is a miss": plain,
        "one-sided random set": 1 - w,
    }
    printed = np.array(PRINTED_TABLE1["im", 0])
    rows = []
    for reading, plausibility in plausibilities.items():
        share = float(np.mean(plausibility > 0.05))
        error = np.sqrt(share * (1 - share) / (PRINTED_DATA_SETS * printed.size))
        gap = (share - printed.mean()) / error
        rows.append({"reading": reading, "coverage": share, "errors from print": gap})
    return Table(rows, formats={"coverage": ".4f", "errors from print": "+.0f"})


def unrotated_im(x: ArrayLike) -> Inference:
    """The IM from (4.2), predicting all n coordinates of U with a random ball about 0.

    The plausibility of ψ is the chance that a χₙ variable exceeds the distance from ψ to ‖x‖. It
    is valid, by proof, but its intervals widen like √n. Coordinates run along the last axis.

    Examples
    --------
    >>> unrotated_im([3, 4]).interval()
    [2.5523, 7.4477]
    """
    (x,) = checks.samples({"x": x}, axis=-1, nan_policy="raise", least=1)
    radius, n = np.asarray(norm(x)), np.asarray(float(x.shape[-1]))
    significance = Significance(_ball_zscore, (radius, n), radius, np.sqrt(n), LENGTHS)
    target = "Length of the mean vector"
    return Inference(significance, target=target, method="unrotated IM", guarantee="conservative")


def _ball_zscore(psi: Array, radius: Array, n: Array) -> Array:
    log_plausibility = special.log_ndtr(-noncentral_chi_zscore(np.abs(radius - psi), n, 0))
    return np.sign(psi - radius) * special.ndtri_exp(log_plausibility - np.log(2))


def association_study(
    psi: float, dimensions: Iterable[int], n_resamples: int = 1_000, rng: Seed = None
) -> Coverage:
    """Coverage and length over the dimension: the marginal IM, and both ways of using (4.2)."""
    return coverage(
        lambda rng, size, n: simulate(rng, size, (psi, n)),
        {**METHODS, "unrotated IM": unrotated_im},
        truth=psi,
        grid=dimensions,
        n_resamples=n_resamples,
        rng=rng,
        lengths=True,
    )
