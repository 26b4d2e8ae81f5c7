"""One face for SciPy's frozen distributions and for its newer distribution objects."""

from typing import Any

import numpy as np
from scipy.special import gammaln, xlogy

from imlib.core.checks import Array
from imlib.special import half_deviance
from imlib.special.elementary import stirling_error

_NEWER_NAMES = {"sf": "ccdf", "logsf": "logccdf", "ppf": "icdf", "std": "standard_deviation"}


class Distribution:
    """The distribution of one sample. A frozen one is held apart from its arguments."""

    def __init__(self, source: Any, keywords: tuple[str | None, ...] = ()) -> None:
        self.source, self.keywords = source, keywords
        self.name = getattr(source, "name", type(source).__name__)
        self.discrete = not hasattr(source, "logpdf") or any(
            base.__name__ == "DiscreteDistribution" for base in type(source).__mro__
        )
        # SciPy's formulas lose digits at large counts and shapes, and refuse fractional counts.
        self.gamma = type(source).__name__ == "gamma_gen" and bool(keywords)
        self.poisson = type(source).__name__ == "poisson_gen" and len(keywords) == 1

    def call(self, method: str, arguments: list[Any], *values: Any) -> Any:
        """A method, by its older name."""
        if not hasattr(self.source, method):
            method = _NEWER_NAMES.get(method, method)
        named = {key: value for key, value in zip(self.keywords, arguments, strict=True) if key}
        return getattr(self.source, method)(*values, *arguments[: -len(named) or None], **named)

    def log_density(self, arguments: list[Any], y: Array) -> Array:
        """The log density or log probability; for a Poisson, less a function of `y` alone."""
        if self.poisson:
            mean = np.asarray(arguments[0], float)
            return np.where(mean >= 0, np.where(y >= 0, -half_deviance(y, mean), -np.inf), np.nan)
        if self.gamma:
            named = zip(self.keywords, ("a", "loc", "scale"), arguments, strict=False)
            given = {key or place: np.asarray(value, float) for key, place, value in named}
            shape, y0, scale = given["a"], y - given.get("loc", 0), given.get("scale", 1)
            if np.any(shape > 1e4):
                kernel = 0.5 * np.log(shape / (2 * np.pi)) - stirling_error(shape) - np.log(y0)
                return np.where(
                    (y0 > 0) & (scale > 0), kernel - half_deviance(shape, y0 / scale), -np.inf
                )
        return self.call("logpmf" if self.discrete else "logpdf", arguments, y)

    def omitted(self, y: Array) -> Array:
        """What `log_density` leaves out."""
        return xlogy(y, y) - y - gammaln(y + 1) if self.poisson else np.zeros(y.shape)


def split(returned: Any) -> tuple[tuple[bool, list[Distribution]], list[Any]]:
    """Whether a model returned several distributions, each of them, and all their arguments."""
    several = isinstance(returned, tuple | list)
    distributions, arguments = [], []
    for one in returned if several else [returned]:
        if hasattr(one, "dist") and hasattr(one, "kwds"):
            distributions.append(Distribution(one.dist, (None,) * len(one.args) + tuple(one.kwds)))
            arguments += [*one.args, *one.kwds.values()]
        elif any(hasattr(one, name) for name in ("ppf", "icdf")) and hasattr(one, "cdf"):
            distributions.append(Distribution(one))
        else:
            raise ValueError(
                "model must return a univariate SciPy distribution such as stats.norm(mean, sd), "
                f"or a tuple of them, but it returned {type(one).__name__}"
            )
    return (several, distributions), arguments
