"""The result of a coverage study."""

import numbers
from typing import TYPE_CHECKING, Any

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.display import escape, plain
from imlib.core.table import Table
from imlib.coverage.tally import Tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIDES = {
    "two_sided": "Coverage",
    "upper": "Coverage of the upper limit",
    "lower": "Coverage of the lower limit",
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
        tallies: list[list[Tally]],
        methods: tuple[str, ...] | None,
        grid: tuple[Any, ...] | None,
        levels: Array,
        lengths: bool | str,
    ) -> None:
        self._by_method = [list(column) for column in zip(*tallies, strict=True)]
        self._lengths = lengths
        self.methods, self.grid, self.levels = methods, grid, plain(levels)
        self.n_resamples = tallies[0][0].size
        self._shares = self._gather(lambda tally: tally.hits) / self.n_resamples
        self.two_sided, self.upper, self.lower = map(self._trim, self._shares)
        failures = np.array([[tally.failures for tally in row] for row in self._by_method])
        self.failures = plain(failures.reshape(self._leading))
        reasons = (reason for row in tallies for tally in row for reason in tally.reasons)
        self.reasons = tuple(dict.fromkeys(reasons))[:5]

    def standard_error(self, side: str = "two_sided") -> Any:
        """The Monte Carlo error of `two_sided`, `upper` or `lower`."""
        return self._trim(self._curves(checks.choice("side", side, _SIDES))[1])

    @property
    def mean_length(self) -> Any:
        """The mean length of the two-sided region; inf if any is unbounded."""
        return self._trim(self._length_summary()[0])

    @property
    def mean_length_error(self) -> Any:
        """The Monte Carlo error of `mean_length`."""
        return self._trim(self._length_summary()[1])

    @property
    def median_length(self) -> Any:
        """The median length, to 0.14%."""
        return self._trim(self._length_summary()[2])

    def __getitem__(self, method: str) -> "Coverage":
        if method not in (self.methods or ()):
            raise KeyError(f"method must be one of {self.methods or ()}, but it is {method!r}")
        tallies = [[tally] for tally in self._by_method[(self.methods or ()).index(method)]]
        return Coverage(tallies, None, self.grid, np.asarray(self.levels), self._lengths)

    def table(self) -> Table:
        """One row for each method, point and level."""
        levels, errors, rows = np.ravel(self.levels), self._curves("two_sided")[1], []
        lengths = self._length_summary() if self._lengths else None
        for method, point, level in np.ndindex(errors.shape):
            row: dict[str, Any] = {"method": self.methods[method]} if self.methods else {}
            if self.grid:
                row["point"] = _label(self.grid[point])
            row["level"] = levels[level]
            row.update(zip(_SIDES, self._shares[:, method, point, level], strict=True))
            row["standard_error"] = errors[method, point, level]
            if lengths is not None:
                row["mean_length"], _, row["median_length"] = lengths[:, method, point, level]
            if np.any(self.failures):
                row["failures"] = self._by_method[method][point].failures
            rows.append(row)
        formats = dict.fromkeys([*_SIDES, "standard_error"], ".4f")
        formats.update(level=".10g", mean_length=".4g", median_length=".3g")
        return Table(rows, formats=formats, caption=f"Coverage in {self.n_resamples:,} data sets")

    def plot(
        self,
        what: str = "two_sided",
        *,
        level: float | None = None,
        ax: "Axes | None" = None,
        xlabel: str | None = None,
    ) -> "Axes":
        """Draw each method over the grid, or over the levels, with two Monte Carlo errors shaded.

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

        names = {**_SIDES, "mean_length": "Mean length", "median_length": "Median length"}
        values, errors = self._curves(checks.choice("what", what, names))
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
        if what in _SIDES:
            ax.plot(x, nominal, ":" if len(x) > 1 else "_", color=plot.GREY, label="nominal")
        xlabel = xlabel or ("Point of the grid" if self.grid else "Nominal level")
        scale = " on the log scale" if self._lengths == "log" and what not in _SIDES else ""
        ax.set(xlabel=plot.literal(xlabel), ylabel=names[what] + scale)
        ax.legend()
        return ax

    @property
    def _leading(self) -> tuple[int, ...]:
        return tuple(len(axis) for axis in (self.methods, self.grid) if axis is not None)

    def _gather(self, read: Any) -> Array:
        """Three statistics from each tally, as (statistic, method, point, level)."""
        return np.moveaxis(np.array([[read(t) for t in row] for row in self._by_method]), 2, 0)

    def _trim(self, array: Array) -> Any:
        return plain(array.reshape(self._leading + np.shape(self.levels)))

    def _length_summary(self) -> Array:
        if not self._lengths:
            raise ValueError("lengths were not measured: pass lengths=True to coverage")
        return self._gather(Tally.length_summary)

    def _curves(self, what: str) -> tuple[Array, Array]:
        """Values and their Monte Carlo errors, as (method, point, level)."""
        if what in _SIDES:
            shares = self._shares[list(_SIDES).index(what)]
            return shares, np.sqrt(shares * (1 - shares) / self.n_resamples)
        mean, error, median = self._length_summary()
        if what == "mean_length":
            return mean, np.where(np.isfinite(error), error, 0.0)
        return median, np.zeros(median.shape)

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
