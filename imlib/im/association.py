"""Evaluate a user's association, pivot(ψ) = auxiliary variable, as z-scores."""

from collections.abc import Callable
from typing import Any

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.distributions import is_discrete
from imlib.core.search import Rows
from imlib.im.auxiliary import mid_p_zscore, tail_zscores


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
        unfilled = isinstance(distribution, type) or getattr(distribution, "numargs", None)
        if unfilled or not hasattr(distribution, "cdf"):
            raise ValueError(
                "auxiliary must be a SciPy distribution with its parameters filled in, such as "
                "stats.t(4) or stats.Normal(), or a function of psi that returns one, but it gives "
                f"{distribution!r}"
            )
        self.discrete = is_discrete(distribution)
        value = checks.values("the pivot at start", pivot(start.copy()[()]), "number")
        probability = distribution.cdf(0)
        for name, found in ("pivot", value.shape), ("auxiliary", np.shape(probability)):
            if checks.common_shape({name: found, "start": start.shape}) != start.shape:
                raise ValueError(
                    f"{name} has shape {found} at start, which has shape {start.shape}; it must "
                    "give one value per data set, and a batch needs one start for each"
                )
        checks.require(
            ~np.isnan(probability + start),
            "auxiliary is not defined at start: check its parameters",
        )

    def zscores(self, psi: Array, rows: Rows) -> Array:
        """Φ⁻¹ of P(auxiliary ≤ pivot) and of P(auxiliary < pivot), for the data sets `rows`."""
        layers = _repeats(rows)
        table = np.tile(self.start.ravel(), (int(layers.max(initial=0)) + 1, 1))
        table[layers, rows] = psi
        return self.to_zscores(self.evaluate(table))[:, layers, rows]

    def evaluate(self, table: Array) -> Array:
        """Values that rise and fall with W, at a table of ψ with a column for each data set.

        They are stacked on a new first axis: the pivot alone if its distribution is fixed, since
        that is cheap, and otherwise both z-scores. They are NaN where the user's functions fail.
        """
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

    def to_zscores(self, values: Array) -> Array:
        """Both z-scores, from what `evaluate` gave."""
        if not self.fixed:
            return values
        both = tail_zscores(self.auxiliary, values.reshape(-1, *self.start.shape))
        return both.reshape(2, *values.shape[1:])

    def middle(self, both: Array) -> Array:
        """One z-score from both: the mid-p's, which for a continuous variable is W's own."""
        return mid_p_zscore(both) if self.discrete else both[0]

    def _call(self, psi: Any) -> Array:
        value = np.full(psi.shape, self.pivot(psi.copy()), float)
        return value[None] if self.fixed else tail_zscores(self.auxiliary(psi), value)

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


def _repeats(rows: Rows) -> Rows:
    """How many times each row has appeared before."""
    order, counts = np.argsort(rows, kind="stable"), np.empty_like(rows)
    counts[order] = np.arange(rows.size) - np.searchsorted(rows[order], rows[order])
    return counts
