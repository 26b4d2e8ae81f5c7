"""A marginal IM from an association of one's own."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.inference import GUARANTEES, Inference
from imlib.core.space import Space
from imlib.im.association import Association
from imlib.im.survey import significance_of

MAX_BATCH = 10**5


def from_association(
    pivot: Callable[[Any], ArrayLike],
    auxiliary: Any,
    *,
    start: ArrayLike,
    bounds: tuple[float | None, float | None] | None = None,
    guarantee: str = "none",
    target: str = "ψ",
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
        take arrays, except for a batch. It is called again whenever the result is used, so the
        data that it refers to must not change.
    auxiliary : distribution or callable
        The pivot's distribution, continuous or discrete: ``stats.t(4)``, ``stats.Normal()``, or
        a function of ψ that returns such an object.
    start : array_like
        A guess at ψ, which can be poor. An array makes a batch of up to 10⁵ data sets: `pivot`
        and `auxiliary` then get an array of that shape, with one ψ for each data set.
    bounds : (low, high), optional
        The possible values of ψ, ends included; None leaves a side open. At an end the random
        set is stretched, so the region is never empty.
    guarantee : {"none", "exact", "conservative", "approximate"}
        What you know of the coverage. `coverage` can check it.
    target : str
        What to call ψ in summaries and plots.

    Raises
    ------
    ValueError
        If P(auxiliary ≤ pivot) neither only rises nor only falls with ψ. That is checked to 10⁻¹⁰
        on a grid of 61 to 231 points, close together near the estimate and reaching 10¹⁰⁰ standard
        errors from it. No grid can see a turn that lies wholly between two of its points.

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
    with np.errstate(all="ignore"):
        # A formula need not hold at a bound itself, which is a natural start for a count of 0.
        u = space.to_search(start)
        start = np.where(np.isfinite(u), start, space.from_search(np.zeros(())))
        association = Association(pivot, auxiliary, start)
    return Inference(
        significance_of(association, space), target=str(target), method="im", guarantee=guarantee
    )
