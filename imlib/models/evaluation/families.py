"""Evaluate a SciPy family at many sets of arguments, quickly and without losing digits."""

from typing import Any

import numpy as np
from scipy.special import gammaln, ndtri, xlog1py, xlogy

from imlib.core.checks import Array
from imlib.core.distributions import is_discrete, method
from imlib.special import half_deviance
from imlib.special.elementary import stirling_error

JOINT_NORMAL = "multivariate_normal"
"""The form of a model that returns `stats.multivariate_normal`."""

_LARGE_SHAPE = 1e4
"""Above this, SciPy's gamma and negative binomial densities cancel too many digits."""

_LONGEST_TABLE = 1_000

_LARGEST_ARGUMENT = 1e100
"""Some of SciPy's discrete families abort Python at a larger argument, so they get NaN instead."""


class Family:
    """The distribution of one sample. A frozen one is held apart from its arguments."""

    def __init__(self, source: Any, keywords: tuple[str | None, ...] = ()) -> None:
        self.source, self.keywords = source, keywords
        self.name = getattr(source, "name", type(source).__name__)
        self.discrete = is_discrete(source)
        # For each method, whether `_direct` has matched it, once they have been compared.
        self._trusted: dict[str, bool] = {}
        self._used = False
        self._generator = type(source).__name__ if keywords else ""
        self.poisson = self._generator == "poisson_gen" and len(keywords) == 1

    def call(self, name: str, arguments: list[Any], *values: Any) -> Any:
        """A method, by its older name."""
        positional, named = self._sorted(arguments)
        return method(self.source, name)(*values, *positional, **named)

    def log_density(self, arguments: list[Any], y: Array) -> Array:
        """The log density or log probability, less `omitted`."""
        if (stable := self._stable(arguments, y)) is not None:
            return stable
        return self.log("logpmf" if self.discrete else "logpdf", arguments, y)

    def log(self, name: str, arguments: list[Any], y: Array) -> Array:
        """A log density or a log tail, by the quick route once that has matched the public one."""
        trusted = self._trusted.get(name) if self.keywords else False
        # The comparison costs a call, which would be wasted on an object that is used once.
        direct = self._direct(name, arguments, y) if self._used and trusted is not False else None
        self._used = True
        if direct is not None and trusted:
            return direct
        public = self.call(name, arguments, y)
        # Only several points at once test broadcasting, but a large sample comes one at a time.
        if direct is not None and direct.ndim > 1 and (len(direct) > 1 or direct.size > 10**4):
            same_shape = direct.shape == public.shape
            self._trusted[name] = same_shape and np.allclose(direct, public, 1e-12, 1e-12)
        return public

    def draw(self, arguments: list[Any], shares: Array) -> Array:
        """Observations, along the last axis, from uniform `shares`: as a rule, their quantiles."""
        if self._generator == "invgauss_gen":  # SciPy's quantiles are slow, and fail when skewed.
            # Michael, Schucany and Haas's method. A share's later digits make its second choice.
            (mean,), origin, scale = self._parsed(arguments, np.zeros(()))
            half = mean * ndtri(shares) ** 2 / 2
            ratio = 1 + half + np.sqrt(half * (2 + half))
            smaller = shares * 2**20 % 1 < ratio / (1 + ratio)
            return (mean * np.where(smaller, 1 / ratio, ratio) - origin) * scale
        if self.discrete:  # SciPy would search for each count, where one table serves them all.
            flat = shares.reshape(-1, shares.shape[-1])
            low, high = self.call("ppf", arguments, np.array([flat.min(axis=0), flat.max(axis=0)]))
            if (span := np.fmax.reduce(high - low)) < min(len(flat), _LONGEST_TABLE):
                table = self.call("cdf", arguments, low + np.arange(span)[:, None])
                return sum((shares > row for row in table), low + 0 * shares)
        return self.call("ppf", arguments, shares)

    def omitted(self, y: Array) -> Array:
        """What `log_density` leaves out: for a Poisson, its value at a mean of `y`."""
        return xlogy(y, y) - y - gammaln(y + 1) if self.poisson else np.zeros(y.shape)

    def _stable(self, arguments: list[Any], y: Array) -> Array | None:
        """Formulas for where SciPy's lose digits. The Poisson's also takes fractional counts."""
        if self.poisson:
            mean = np.asarray(arguments[0], float)
            return np.where(mean >= 0, np.where(y >= 0, -half_deviance(y, mean), -np.inf), np.nan)
        if self._generator not in ("gamma_gen", "nbinom_gen"):
            return None
        (shape, *chance), y, scale = self._parsed(arguments, y)
        if not np.any(shape > _LARGE_SHAPE):
            return None
        if self._generator == "gamma_gen":
            kernel = 0.5 * np.log(shape / (2 * np.pi)) - stirling_error(shape) - np.log(y * scale)
            return np.where((y > 0) & (scale > 0), kernel - half_deviance(shape, y), -np.inf)
        # This is log Γ(shape + y) − log Γ(shape), by Stirling's formula and its error.
        rising = (shape - 0.5) * np.log1p(y / shape) + y * np.log(shape + y) - y
        rising = rising + stirling_error(shape + y) - stirling_error(shape)
        found = rising - gammaln(y + 1) + shape * np.log(chance[0]) + xlog1py(y, -chance[0])
        return np.where(chance[0] <= 1, np.where(y >= 0, found, -np.inf), np.nan)

    def _direct(self, name: str, arguments: list[Any], y: Array) -> Array | None:
        """The family's own formula, if all is inside its domain.

        The public method first copies every argument to full size, which takes most of its time.
        """
        family = self.source
        try:
            shapes, z, scale = self._parsed(arguments, y)
            low, high = family._get_support(*shapes)
            if self.discrete:
                inside = (z >= low) & (z <= high) & (z == np.floor(z))
            else:
                inside = (z > low) & (z < high)
            if not (inside.all() and np.all(family._argcheck(*shapes) & (scale > 0))):
                return None
            if (self.name, name) == (
                "t",
                "logpdf",
            ):  # Its own formula repeats the constant for each observation.
                df = np.asarray(shapes[0], float)
                found = family._logpdf(np.zeros(df.shape), df) - (df + 1) / 2 * np.log1p(z * z / df)
            else:
                found = getattr(family, "_" + name)(z, *shapes)
            found = np.asarray(found - np.log(scale) if name == "logpdf" else found)
        except Exception:  # These are SciPy's private methods, which may change.
            self._trusted[name] = False
            return None
        return found if found.shape == np.broadcast(z, *shapes).shape else None

    def _parsed(self, arguments: list[Any], y: Array) -> tuple[list[Any], Array, Any]:
        """The shape parameters, the standardised `y`, and the scale."""
        positional, named = self._sorted(arguments)
        shapes, loc, scale = self.source._parse_args(*positional, **named)
        return shapes, (y - loc) / scale, scale

    def _sorted(self, arguments: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        if self.discrete:
            arguments = [np.where(a > _LARGEST_ARGUMENT, np.nan, a) for a in arguments]
        named = {key: value for key, value in zip(self.keywords, arguments, strict=True) if key}
        return arguments[: len(arguments) - len(named)], named


def split(returned: Any) -> tuple[Any, list[Any]]:
    """The form of what a model returned, and all its arguments.

    The form is `JOINT_NORMAL`, or else whether there are several distributions, and their families.
    """
    if type(returned).__name__ == "multivariate_normal_frozen":
        return JOINT_NORMAL, [returned.mean, returned.cov]
    several = isinstance(returned, tuple | list)
    families, arguments = [], []
    for one in returned if several else [returned]:
        if hasattr(one, "dist") and hasattr(one, "kwds"):
            families.append(Family(one.dist, (None,) * len(one.args) + tuple(one.kwds)))
            arguments += [*one.args, *one.kwds.values()]
        elif getattr(one, "numargs", None) or isinstance(one, type):
            raise ValueError(
                "model must return a distribution with its parameters, as in stats.gamma(...), but "
                "it returned the family alone"
            )
        elif any(hasattr(one, name) for name in ("ppf", "icdf")) and hasattr(one, "cdf"):
            families.append(Family(one))
        else:
            raise ValueError(
                "model must return a univariate SciPy distribution such as stats.norm(mean, sd), a "
                "tuple of them, or stats.multivariate_normal(mean, cov), but it returned "
                f"{type(one).__name__}. For any other model, give loglik"
            )
    return (several, families), arguments
