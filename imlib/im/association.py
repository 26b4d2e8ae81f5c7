"""Evaluate a user's association, pivot(ψ) = auxiliary variable, as z-scores."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, ndtri_exp

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.search import Rows

NEGLIGIBLE = 1e-10
"""A probability that SciPy's distribution functions may get wrong through rounding alone."""

_AUXILIARY = (
    "auxiliary must be a SciPy distribution with its parameters filled in, such as stats.t(4) or "
    "stats.Normal(), or a function of psi that returns one"
)


class Association:
    """A pivot and its distribution, for one data set or a batch.

    The user's functions hold their own data, so for a batch they always get one ψ per data set.
    For one data set they get many values at once, if a trial shows that they can take them.
    """

    def __init__(self, pivot: Callable[[Any], Any], auxiliary: Any, start: Array) -> None:
        if not callable(pivot):
            raise ValueError(f"pivot must be a function of psi, but it is {pivot!r}")
        self.pivot, self.auxiliary, self.start = pivot, auxiliary, start
        self.fixed = hasattr(auxiliary, "cdf") or not callable(auxiliary)
        self.vectorized: bool | None = False if start.ndim else None
        distribution = auxiliary if self.fixed else auxiliary(start[()])
        if (
            not hasattr(distribution, "cdf")
            or isinstance(distribution, type)
            or getattr(distribution, "numargs", None)
        ):
            raise ValueError(f"{_AUXILIARY}, but it gives {distribution!r}")
        kinds = [kind.__name__ for kind in type(distribution).__mro__]
        self.discrete = "DiscreteDistribution" in kinds or not hasattr(distribution, "pdf")
        value = checks.values("the pivot at start", pivot(start.copy()[()]), "number")
        shape = np.shape(probability := distribution.cdf(value.flat[0] if value.size else 0))
        for name, found in ("pivot", value.shape), ("auxiliary", shape):
            if checks.common_shape({name: found, "start": start.shape}) != start.shape:
                raise ValueError(
                    f"{name} has shape {found} at start, which has shape {start.shape}; it must "
                    "give one value per data set, and a batch needs one start for each"
                )
        checks.require(
            np.broadcast_to(~np.isnan(probability), start.shape),
            "auxiliary is not defined at start: check its parameters",
        )
        self._shared = self.fixed and not shape

    def zscores(self, psi: Array, rows: Rows) -> tuple[Array, Array]:
        """Φ⁻¹ of P(auxiliary ≤ pivot) and of P(auxiliary < pivot), for the data sets `rows`."""
        layers = _repeats(rows) if self.start.ndim else np.arange(rows.size)
        table = np.tile(self.start.ravel(), (int(layers.max(initial=0)) + 1, 1))
        table[layers, rows] = psi
        values = self.evaluate(table)
        if self._shared:
            at_most, below = self._zscores(self.auxiliary, values[0][layers, rows])
        else:
            at_most, below = (part[layers, rows] for part in self.to_zscores(values))
        return at_most, below if self.discrete else at_most

    def evaluate(self, table: Array) -> Array:
        """Values that rise and fall with W, at a table of ψ with a column for each data set.

        They are stacked on a new first axis: the pivot alone if its distribution is fixed, since
        that is cheap, and otherwise both scores. They are NaN where the user's functions fail.
        """
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            if self.vectorized is not False and table.size > 1:
                values = self._at_once(table[:, 0])
                if values is not None:
                    return values[..., None]
            values = np.full((2 - self.fixed, *table.shape), np.nan)
            for layer, psi in enumerate(table.reshape(-1, *self.start.shape)):
                try:
                    values[:, layer] = self._call(psi).reshape(len(values), -1)
                except checks.DataError:
                    raise
                except (ArithmeticError, ValueError):
                    pass
        return values

    def to_zscores(self, values: Array) -> tuple[Array, Array]:
        """Both scores, from what `evaluate` gave."""
        if not self.fixed:
            return values[0], values[1]
        at_most, below = self._zscores(self.auxiliary, values.reshape(-1, *self.start.shape))
        return at_most.reshape(values.shape[1:]), below.reshape(values.shape[1:])

    def _call(self, psi: Any) -> Array:
        value = np.empty((1, *psi.shape))
        value[0] = self.pivot(psi.copy())
        return value if self.fixed else np.array(self._zscores(self.auxiliary(psi), value[0]))

    def _at_once(self, psi: Array) -> Array | None:
        """The values from one call, unless that fails or mixes ψ up with the data."""
        try:
            values = self._call(psi)
            if self.vectorized is None:
                singles = np.transpose([self._call(psi[0]), self._call(psi[-1])])
                self.vectorized = np.allclose(values[:, [0, -1]], singles, 1e-12, 0, True)
        except Exception:  # Code written for one number can fail in any way.
            self.vectorized = self.vectorized or False
            return None
        return values if self.vectorized else None

    def _zscores(self, distribution: Any, value: Array) -> tuple[Array, Array]:
        """Each score from its smaller tail, since 1 − W loses a small upper one."""
        lower = np.asarray(distribution.cdf(value))
        upper = 1 - lower
        if (upper < 1e-3).any():
            upper = (distribution.sf if hasattr(distribution, "sf") else distribution.ccdf)(value)
        at_most = below = _zscore(lower, upper)
        if self.discrete:
            atom = distribution.pmf(value)
            possible = (atom > 0) | ~(np.minimum(lower, upper) > NEGLIGIBLE)
            if not possible.all():
                checks.require(
                    False,
                    "pivot must be a value that the discrete auxiliary can take, such as a whole "
                    f"number, but it is {float(value[~possible][0])!r}",
                )
            below = _zscore(np.maximum(lower - atom, 0), upper + atom)
        far = (at_most < -37.5) | (below > 37.5)
        if far.any():
            size = -ndtri_exp(self._log_far_tail(distribution, value, np.sign(lower - upper)))
            size = np.copysign(size, lower - upper)
            at_most, below = (np.where(far & ~np.isnan(size), size, z) for z in (at_most, below))
        return at_most, below

    def _log_far_tail(self, distribution: Any, value: Array, side: Array) -> Array:
        """The log of a tail that has underflowed, taking the density there to be exponential."""
        log_density = distribution.logpmf if self.discrete else distribution.logpdf
        step = 1.0 if self.discrete else 1e-10 * np.abs(value)
        here = log_density(value)
        return here + np.log(step) - np.log(-np.expm1(log_density(value + side * step) - here))


def middle_zscore(at_most: Array, below: Array) -> Array:
    """One score for both tails: that of the mid-p, which for a continuous variable is W's own."""
    if at_most is below:
        return at_most
    return _zscore((ndtr(at_most) + ndtr(below)) / 2, (ndtr(-at_most) + ndtr(-below)) / 2)


def _zscore(lower: Array, upper: Array) -> Array:
    return np.copysign(ndtri(np.minimum(lower, upper)), lower - upper)


def _repeats(rows: Rows) -> Rows:
    """How many times each row has appeared before."""
    order = np.argsort(rows, kind="stable")
    position, ordered = np.arange(rows.size), rows[order]
    first = np.where(np.diff(ordered, prepend=-1) > 0, position, 0)
    counts = np.empty_like(rows)
    counts[order] = position - np.maximum.accumulate(first)
    return counts
