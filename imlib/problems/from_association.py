"""A marginal IM from an association of one's own."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Seed
from imlib.core.inference import GUARANTEES, Inference, labelled
from imlib.core.space import Space
from imlib.im.association import Association
from imlib.im.auxiliary import Draws
from imlib.im.survey import significance_of
from imlib.likelihood.bootstrap import MAX_RESAMPLES, N_RESAMPLES

MAX_BATCH = 10**5


@labelled
def from_association(
    pivot: Callable[[Any], ArrayLike],
    auxiliary: Any = None,
    *,
    start: ArrayLike,
    simulate: Callable[[np.random.Generator, int], ArrayLike] | None = None,
    bounds: tuple[float | None, float | None] | None = None,
    guarantee: str = "none",
    target: str = "ψ",
    n_resamples: int = N_RESAMPLES,
    rng: Seed = None,
) -> Inference:
    """Infer ψ from the association ``pivot(ψ) = auxiliary variable``.

    This is Martin and Liu's (3.5), with the default random set (2.5). If the pivot has the stated
    distribution at the true ψ, whatever the nuisance parameter, the region is exact (Theorem 3),
    and conservative if that distribution is discrete. If the distribution is a stochastically
    fatter bound, as in (5.2), the region is conservative (Theorem 5).

    Parameters
    ----------
    pivot : callable
        ``pivot(psi)`` is the left side of the association, for the observed data. It need not
        take arrays, except for a batch. It is called again whenever the result is used, and the
        result raises an error if the data that it refers to have changed.
    auxiliary : distribution or callable
        The pivot's distribution, continuous or discrete: ``stats.t(4)``, ``stats.Normal()``, or
        a function of ψ that returns such an object.
    start : array_like
        A guess at ψ, which can be poor. An array makes a batch of up to 10⁵ data sets: `pivot`
        and `auxiliary` then get an array of that shape, with one ψ for each data set.
    simulate : callable, optional
        In place of `auxiliary`: ``simulate(rng, size)`` returns `size` draws of the auxiliary
        variable. It is called once, and a batch shares the draws. Each tail is then
        (k + 1)/(B + 1), which keeps the guarantee at any number of draws B.
    bounds : (low, high), optional
        The possible values of ψ, ends included; None leaves a side open. At an end the random
        set is stretched, so the region is never empty.
    guarantee : {"none", "exact", "conservative", "searched", "approximate"}
        What you know of the coverage. `coverage` can check it.
    target : str
        What to call ψ in summaries and plots.
    n_resamples : int
        With `simulate`, the number of draws, up to 10⁷.
    rng : int, Generator or None
        With `simulate`, the seed.

    Raises
    ------
    ValueError
        If P(auxiliary ≤ pivot) neither only rises nor only falls with ψ. That is checked to 10⁻¹⁰
        on a grid of 61 to 231 points, close together near the estimate and reaching 10¹⁰⁰ standard
        errors from it. No grid can see a turn that lies wholly between two of its points.
        For a discrete distribution that moves with ψ, the grid ends where W stops changing.

    Notes
    -----
    Tails are as accurate as the distribution's own. Where one underflows, `zscore` goes on with
    an approximation from the log density.

    Examples
    --------
    A normal variance, from (n − 1)s²/ψ ~ χ²(n − 1):

    >>> import imlib, numpy as np
    >>> from scipy import stats
    >>> x = np.array([4.1, 5.3, 4.8, 5.9, 5.2])
    >>> squares = 4 * x.var(ddof=1)
    >>> imlib.from_association(
    ...     lambda psi: squares / psi, stats.chi2(4), start=1, bounds=(0, None)
    ... ).interval(0.95)
    [0.15902, 3.658]

    A Poisson mean from a count of 3, where it is the distribution that moves with ψ:

    >>> imlib.from_association(
    ...     lambda psi: 3, lambda psi: stats.poisson(psi), start=3, bounds=(0, None)
    ... ).interval(0.95)
    [0.61867, 8.7673]

    A normal mean from the median and the range, whose ratio is easier to simulate than to derive:

    >>> def simulate(rng, size):
    ...     z = rng.normal(size=(size, 5))
    ...     return np.median(z, axis=1) / np.ptp(z, axis=1)
    >>> result = imlib.from_association(
    ...     lambda psi: (np.median(x) - psi) / np.ptp(x), simulate=simulate, start=5, rng=1
    ... )
    >>> print(f"{result.interval():.1f}")
    [4.2, 6.2]
    """
    checks.choice("guarantee", guarantee, GUARANTEES)
    ends = checks.bounds("bounds", bounds)
    space = Space(*ends, closed=any(map(math.isfinite, ends)))
    start = checks.values("start", start).copy()
    checks.require_size("start", start.size, MAX_BATCH)
    if not start.size:
        raise ValueError("start must hold a guess for each data set, but it is empty")
    inside = (start >= space.low) & (start <= space.high)
    checks.require_values(inside, "start", start, f"within bounds {bounds}")
    if (auxiliary is None) == (simulate is None):
        raise ValueError("give either auxiliary or simulate, and not both")
    resolution = 0.0
    if simulate is not None:
        size = checks.whole("n_resamples", n_resamples, 1, MAX_RESAMPLES)
        if not callable(simulate):
            raise ValueError(f"simulate must be a function of (rng, size), but it is {simulate!r}")
        draws = checks.values(
            "simulate(rng, size)", simulate(checks.generator(rng), size), "number"
        )
        if draws.shape != (size,):
            raise ValueError(f"simulate must return {size:,} numbers, but gave shape {draws.shape}")
        auxiliary, resolution = Draws(draws), 1 / (size + 1)
    with np.errstate(all="ignore"):
        # A formula need not hold at a bound itself, which is a natural start for a count of 0.
        u = space.to_search(start)
        start = np.where(np.isfinite(u), start, space.from_search(np.zeros(())))
        association = Association(pivot, auxiliary, start)
    return Inference(
        significance_of(association, space, resolution),
        target=str(target),
        method="im",
        guarantee=guarantee,
    )
