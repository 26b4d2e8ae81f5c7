"""Satellite conjunctions: the length of a mean vector in two dimensions, and false confidence."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference
from imlib.coverage.study import coverage
from imlib.problems.norm_of_means import norm_of_means


def clearance_rates(
    miss: float,
    radius: float,
    sigmas: Iterable[float],
    *,
    level: float = 0.99,
    n_resamples: int = 10_000,
    rng: Seed = None,
) -> dict[str, Array]:
    """How often each method declares a pass safe, at each tracking error in `sigmas`.

    The satellites truly pass `miss` apart, and touch if that is at most `radius`. The posterior
    (``"bayes"``) clears the pass if its probability of ψ > `radius` reaches `level`, and the IM
    (``"im"``) if its belief in that assertion does.

    Examples
    --------
    >>> rates = clearance_rates(miss=0, radius=10, sigmas=[200], n_resamples=1_000, rng=1)
    >>> float(rates["bayes"][0]), bool(rates["im"][0] < 0.02)
    (1.0, True)
    """
    centre = [float(checks.values("miss", miss, "nonnegative")), 0]
    level = checks.level(level)

    def simulate(rng: np.random.Generator, size: int, sigma: float) -> tuple[Array, Array]:
        return rng.normal(centre, sigma, (size, 2)), np.full(size, sigma)

    # A pass is cleared when a lower limit exceeds the radius. Belief in a ray is 1 - 2p, so the
    # IM's limit is the one that leaves half as much below it.
    study = coverage(
        simulate,
        {method: partial(_infer, method) for method in ("im", "bayes")},
        truth=checks.values("radius", radius, "positive"),
        levels=[(1 + level) / 2, level],
        grid=checks.values("sigmas", list(sigmas), "positive").tolist(),
        n_resamples=n_resamples,
        rng=rng,
    )
    return {"im": 1 - study["im"].lower[:, 0], "bayes": 1 - study["bayes"].lower[:, 1]}


def _infer(method: str, data: tuple[Array, Array]) -> Inference:
    x, sigma = data
    return norm_of_means(x, sigma=sigma, method=method, axis=-1)
