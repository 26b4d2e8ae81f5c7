"""The talk's uniform example, and what a wrong model does to coverage.

This serves the notebook talk/1 and the scorecard.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma, ndtr, ndtri

from imlib.core.table import Table
from imlib.problems.uniform_location import uniform_location

SAMPLE = (-0.25, 0.45)
LEVEL = 0.9
PRINTED = {
    "conditional": {"low": "-0.035", "high": "0.235", "length": "0.27"},
    "unconditional": {"low": "-0.242", "high": "0.442", "length": "0.68"},
}
"""The talk's 90% intervals for `SAMPLE`, as text so that they keep their digits."""


def uniform_example() -> Table:
    """The six numbers of the talk's uniform example, printed and recomputed.

    Examples
    --------
    >>> uniform_example()["recomputed"].round(3).tolist()
    [-0.035, 0.235, 0.27, -0.242, 0.442, 0.684]
    """
    rows = []
    for method, printed in PRINTED.items():
        low, high = uniform_location(SAMPLE, method=method).interval(LEVEL)
        for (quantity, text), value in zip(printed.items(), (low, high, high - low), strict=True):
            rows.append(
                {"method": method, "quantity": quantity, "printed": text, "recomputed": value}
            )
    return Table(rows, formats={"recomputed": ".4f"})


def gamma_coverage_of_lognormal(sigma: float, level: float = 0.95) -> float:
    """The coverage that a gamma model's interval for the mean tends to, on lognormal data.

    `sigma` is the standard deviation of the logs. The fitted shape κ matches the gap σ²/2 between
    the log of the mean and the mean of the log, and so claims a squared coefficient of variation
    of 1/κ where the truth is exp(σ²) − 1.

    Examples
    --------
    >>> round(gamma_coverage_of_lognormal(1.0), 3)
    0.839
    """
    gap = sigma**2 / 2
    shape = brentq(lambda shape: np.log(shape) - digamma(shape) - gap, 0.4 / gap, 1 / gap)
    z = ndtri((1 + level) / 2)
    return float(2 * ndtr(z / np.sqrt(shape * np.expm1(sigma**2))) - 1)
