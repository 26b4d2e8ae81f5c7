"""The result of a coverage study."""

import numbers
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.display import escape, plain
from imlib.core.table import Table
from imlib.coverage.tally import MAX_REASONS, SIDES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_AXIS_LABELS = {
    "two_sided": "Coverage",
    "upper": "Coverage of the upper limit",
    "lower": "Coverage of the lower limit",
    "mean_length": "Mean length",
    "median_length": "Median length",
}
_FORMATS = {
    "level": ".10g",
    "two_sided": ".4f",
    "upper": ".4f",
    "lower": ".4f",
    "standard_error": ".4f",
    "mean_length": ".4g",
    "median_length": ".3g",
}


class Coverage:
    """Shares of simulated data sets whose region, or limit, held the truth.

    Arrays have an axis for the methods if `infer` was a dict, then one for `grid` if given, then
    one for `levels` if that was a list. ``study["rstar"]`` is one method's part.

    Attributes
    ----------
    two_sided, upper, lower : ndarray or float
        The shares for the two-sided region, the upper limit and the lower limit.
    failures : ndarray or int
        How many data sets got no answer. They count as misses, and have no length.
    reasons : tuple of str
        The first few errors behind the failures.
    methods, grid, levels, n_resamples
        The study's settings.
    """

    def __init__(
        self,
        tallies: NDArray[Any],
        methods: tuple[str, ...] | None,
        grid: tuple[Any, ...] | None,
        levels: Array,
        lengths: bool | str,
    ) -> None:
        # `tallies` has a row for each method and a column for each point.
        self._tallies, self._lengths = tallies, lengths
        self._statistics = [tally.statistics() for tally in tallies.flat]
        self.methods, self.grid, self.levels = methods, grid, plain(levels)
        self._shape = tuple(len(axis) for axis in (methods, grid) if axis is not None)
        self.n_resamples = tallies[0, 0].size
        self.two_sided, self.upper, self.lower = (self._public(side)[0] for side in SIDES)
        self.failures = plain(np.reshape([tally.failures for tally in tallies.flat], self._shape))
        reasons = (reason for tally in tallies.flat for reason in tally.reasons)
        self.reasons = tuple(dict.fromkeys(reasons))[:MAX_REASONS]

    def standard_error(self, side: str = "two_sided") -> Any:
        """The Monte Carlo error of `two_sided`, `upper` or `lower`."""
        return self._public(checks.choice("side", side, SIDES))[1]

    @property
    def mean_length(self) -> Any:
        """The mean length of the two-sided region; inf if any is unbounded."""
        return self._public("mean_length")[0]

    @property
    def mean_length_error(self) -> Any:
        """The Monte Carlo error of `mean_length`."""
        return self._public("mean_length")[1]

    @property
    def median_length(self) -> Any:
        """The median length, to 0.14%."""
        return self._public("median_length")[0]

    def __getitem__(self, method: str) -> "Coverage":
        if not self.methods or method not in self.methods:
            raise KeyError(f"method must be one of {self.methods}, but it is {method!r}")
        tallies = self._tallies[[self.methods.index(method)]]
        return Coverage(tallies, None, self.grid, self.levels, self._lengths)

    def table(self) -> Table:
        """One row for each method, point and level."""
        settings = product(self.methods or [None], self.grid or [None])
        rows = []
        for (method, point), tally in zip(settings, self._tallies.flat, strict=True):
            found = tally.statistics()
            for index, level in enumerate(np.ravel(self.levels)):
                row: dict[str, Any] = {"method": method} if self.methods else {}
                if self.grid:
                    row["point"] = _label(point)
                row["level"] = level
                row |= {side: found[side][0][index] for side in SIDES}
                row["standard_error"] = found["two_sided"][1][index]
                if self._lengths:
                    row |= {key: found[key][0][index] for key in ("mean_length", "median_length")}
                if self.reasons:
                    row["failures"] = tally.failures
                rows.append(row)
        return Table(rows, formats=_FORMATS, caption=f"Coverage in {self.n_resamples:,} data sets")

    def plot(
        self,
        what: str = "two_sided",
        *,
        level: float | None = None,
        ax: "Axes | None" = None,
        xlabel: str | None = None,
    ) -> "Axes":
        """Draw each method over the grid, or over the levels, with two Monte Carlo errors.

        Parameters
        ----------
        what : {"two_sided", "upper", "lower", "mean_length", "median_length"}
            What to draw.
        level : float, optional
            With a grid, which level to draw; the first by default.
        ax : Axes, optional
            Where to draw; a new figure by default.
        xlabel : str, optional
            What the grid's points are.
        """
        from imlib import plot

        values, errors = self._curves(checks.choice("what", what, _AXIS_LABELS))
        levels = np.ravel(self.levels).tolist()
        if level is not None and level not in levels:
            raise ValueError(f"level must be one of the study's, {levels}, but it is {level!r}")
        x, nominal, part = levels, levels, np.s_[0, :]
        if self.grid:
            index = 0 if level is None else levels.index(level)
            numeric = all(isinstance(point, numbers.Real) for point in self.grid)
            x = [point if numeric else plot.literal(str(_label(point))) for point in self.grid]
            nominal, part = [levels[index]] * len(x), np.s_[:, index]  # type: ignore[assignment]
        ax = plot.axes(ax)
        for index, method in enumerate(self.methods or ("simulated",)):
            plot.band(ax, x, values[index][part], errors[index][part], str(method))
        if what in SIDES:
            ax.plot(x, nominal, ":" if len(x) > 1 else "_", color=plot.GREY, label="nominal")
        xlabel = xlabel or ("Point of the grid" if self.grid else "Nominal level")
        scale = " on the log scale" if self._lengths == "log" and what not in SIDES else ""
        ax.set(xlabel=plot.literal(xlabel), ylabel=_AXIS_LABELS[what] + scale)
        ax.legend()
        return ax

    def _curves(self, what: str) -> Array:
        """A statistic and its Monte Carlo error, each by method, point and level."""
        if what not in SIDES and not self._lengths:
            raise ValueError("lengths were not measured: pass lengths=True to coverage")
        by_tally = np.stack([found[what] for found in self._statistics], axis=1)
        return by_tally.reshape(2, *self._tallies.shape, -1)

    def _public(self, what: str) -> list[Any]:
        """The same, without the axes of settings that were not given as collections."""
        return [
            plain(part)
            for part in self._curves(what).reshape(2, *self._shape, *np.shape(self.levels))
        ]

    def _failure_lines(self) -> list[str]:
        heading = ["Failures count as misses. Their reasons include:"] if self.reasons else []
        return heading + [f"- {reason}" for reason in self.reasons]

    def __repr__(self) -> str:
        return "\n".join([repr(self.table()), *self._failure_lines()])

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in self._failure_lines())
        return self.table()._repr_html_() + lines


def _label(point: Any) -> Any:
    if isinstance(point, tuple | list | np.ndarray):
        return f"({', '.join(f'{v:g}' if isinstance(v, float) else str(v) for v in point)})"
    return point if isinstance(point, numbers.Real) else str(point)
