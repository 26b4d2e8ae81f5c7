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
        # Whether `_direct` has matched the public method; None until they are compared.
        self._trusted: bool | None = None if keywords else False
        self._used = False
        # SciPy's formulas lose digits at large counts and shapes, and refuse fractional counts.
        self.gamma = type(source).__name__ == "gamma_gen" and bool(keywords)
        self.poisson = type(source).__name__ == "poisson_gen" and len(keywords) == 1

    def call(self, method: str, arguments: list[Any], *values: Any) -> Any:
        """A method, by its older name."""
        if not hasattr(self.source, method):
            method = _NEWER_NAMES.get(method, method)
        positional, named = self._sorted(arguments)
        return getattr(self.source, method)(*values, *positional, **named)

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
        method = "logpmf" if self.discrete else "logpdf"
        # The comparison costs a call, which would be wasted on an object that is used once.
        worthwhile, self._used = self._used and self._trusted is not False, True
        direct = self._direct(method, arguments, y) if worthwhile else None
        if direct is not None and self._trusted:
            return direct
        public = self.call(method, arguments, y)
        # Only several points at once test broadcasting, but a large sample comes one at a time.
        if direct is not None and direct.ndim > 1 and (len(direct) > 1 or direct.size > 10**4):
            self._trusted = direct.shape == public.shape and np.allclose(
                direct, public, 1e-12, 1e-12
            )
        return public

    def _direct(self, method: str, arguments: list[Any], y: Array) -> Array | None:
        """The family's own formula, if all is inside its domain.

        The public method first copies every argument to full size, which takes most of its time.
        """
        family, (positional, named) = self.source, self._sorted(arguments)
        try:
            shapes, loc, scale = family._parse_args(*positional, **named)
            z = (y - loc) / scale
            low, high = family._get_support(*shapes)
            inside = (
                (z >= low) & (z <= high) & (z == np.floor(z))
                if self.discrete
                else (z > low) & (z < high)
            )
            if not (inside.all() and np.all(family._argcheck(*shapes) & (scale > 0))):
                return None
            if self.name == "t":  # Its own formula repeats the constant for each observation.
                df = np.asarray(shapes[0], float)
                found = family._logpdf(np.zeros(df.shape), df) - (df + 1) / 2 * np.log1p(z * z / df)
            else:
                found = getattr(family, "_" + method)(z, *shapes)
            found = np.asarray(found - np.log(scale))
        except Exception:
            self._trusted = False
            return None
        return found if found.shape == np.broadcast(z, *shapes).shape else None

    def _sorted(self, arguments: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        named = {key: value for key, value in zip(self.keywords, arguments, strict=True) if key}
        return arguments[: len(arguments) - len(named)], named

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
