"""One face for SciPy's frozen distributions, such as ``stats.t(4)``, and its newer objects."""

from collections.abc import Callable
from typing import Any

_NEWER_NAMES = {
    "sf": "ccdf",
    "logsf": "logccdf",
    "ppf": "icdf",
    "isf": "iccdf",
    "std": "standard_deviation",
    "var": "variance",
}


def is_discrete(distribution: Any) -> bool:
    """Whether a distribution, or a family such as ``stats.poisson``, is one of counts."""
    # The newer objects all have both a pdf and a pmf, and SciPy does not export their base classes.
    bases = [base.__name__ for base in type(distribution).__mro__]
    return "DiscreteDistribution" in bases or not hasattr(distribution, "logpdf")


def method(distribution: Any, name: str) -> Callable[..., Any]:
    """A distribution's method, by the name that a frozen distribution gives it.

    >>> from scipy import stats
    >>> float(method(stats.Normal(), "sf")(0)), float(method(stats.norm(), "sf")(0))
    (0.5, 0.5)
    """
    if not hasattr(distribution, name):
        name = _NEWER_NAMES.get(name, name)
    return getattr(distribution, name)
