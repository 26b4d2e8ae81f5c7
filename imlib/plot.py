"""The one figure style, and the plots of results."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.drawing import (
    BLACK,
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    OLIVE,
    ORANGE,
    PALETTE,
    PURPLE,
    SKY,
    SPARE,
    VERMILION,
    axes,
    compare,
    distinct_style,
    literal,
    style,
)
from imlib.core.summary import summary
from imlib.core.table import Table

__all__ = [
    "BLACK",
    "BLUE",
    "COLOURS",
    "GREEN",
    "GREY",
    "OLIVE",
    "ORANGE",
    "PALETTE",
    "PURPLE",
    "SKY",
    "SPARE",
    "VERMILION",
    "axes",
    "band",
    "compare",
    "forest",
    "literal",
    "save",
    "style",
    "use_style",
]

MAX_ROWS = 500
_MARK: dict[str, Any] = {"color": BLUE, "clip_on": False, "in_layout": False}


def use_style() -> None:
    """Make imlib's style Matplotlib's default, as the notebooks do."""
    plt.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlesize": "medium",
            "figure.constrained_layout.use": True,
            "figure.dpi": 100,
            "figure.figsize": (6.4, 3.6),
            "legend.fontsize": "small",
            "legend.frameon": False,
            "lines.linewidth": 1.6,
        }
    )


def save(figure: Figure, name: str, directory: str | Path | None) -> None:
    """Write ``name.png`` and ``name.pdf`` in `directory`; nothing if that is None."""
    if directory is None:
        return
    Path(directory).mkdir(parents=True, exist_ok=True)
    figure.savefig(Path(directory, f"{name}.png"), dpi=150, metadata={"Software": None})
    figure.savefig(Path(directory, f"{name}.pdf"), metadata={"CreationDate": None})


def band(ax: Axes, x: ArrayLike, y: ArrayLike, error: ArrayLike, method: str) -> None:
    """Draw a method's simulated curve, with two standard errors to each side.

    They are shaded, or drawn as an error bar if there is only one point.
    """
    y, error = np.asarray(y), np.nan_to_num(error, posinf=0)
    look = distinct_style(ax, method)
    ax.plot(x, y, marker="o" if y.size < 15 else "", markersize=3, **look)
    if y.size > 1:
        ax.fill_between(x, y - 2 * error, y + 2 * error, color=look["color"], alpha=0.15, lw=0)
    else:
        ax.errorbar(x, y, 2 * error, color=look["color"], capsize=4)


def forest(
    results: Any,
    *,
    level: float = 0.95,
    reference: float | None = None,
    log: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw each estimate as a dot and its region as a bar, one to a row.

    An arrowhead marks an end beyond the axis, such as an infinite one. An estimate there is hollow.

    Parameters
    ----------
    results : Inference, dict of them, a fit, or Table
        What `imlib.summary` takes, or a fit, or a table of up to 500 rows with the columns
        estimate, low and high. A table's first column names its rows.
    level : float
        The level of the regions. A table already has its own.
    reference : float, optional
        Where to draw a vertical line, such as 0 for a difference.
    log : bool
        Whether the axis is logarithmic, as suits ratios.
    ax : Axes, optional
        Where to draw; a new figure by default.
    """
    table = results
    if not isinstance(table, Table):
        table = results.table(level=level) if hasattr(results, "table") else summary(results, level)
    checks.require_size("results", len(table.rows), MAX_ROWS, "rows")
    # Without a gap, the first of a region's two bars is the whole of it.
    gaps = [[row.get(end, row["high"]) for row in table.rows] for end in ("gap_low", "gap_high")]
    marks = np.array([table["low"], *gaps, table["high"], table["estimate"]], float)
    if ax is None:
        ax = axes(None)
        ax.figure.set_size_inches(6.4, 0.9 + 0.3 * len(table.rows))  # type: ignore[union-attr]
    ax.set_xscale("log" if checks.flag("log", log) else "linear")
    if reference is not None:
        ax.axvline(reference, color=GREY, linewidth=0.8, linestyle=":")
    rows = np.broadcast_to(np.arange(len(table.rows)), marks.shape)
    fits = np.isfinite(marks) & ((marks > 0) | (not log))
    ax.update_datalim(np.column_stack([marks[fits], rows[fits]]))
    ax.autoscale_view()
    left, right = ax.get_xlim()
    if log and right < 1000 * left:  # Matplotlib's own labels overlap on so short an axis.
        ax.xaxis.set(
            major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}", minor_formatter=""
        )
    x = marks.clip(left, right)
    ax.hlines(rows[:2].ravel(), x[[0, 2]].ravel(), x[[1, 3]].ravel(), color=BLUE)
    for which, chosen, marker, fill in [
        (0, marks[0] < left, "<", BLUE),
        (3, marks[3] > right, ">", BLUE),
        (4, fits[4], "o", BLUE),
        (4, ~fits[4], "o", "white"),
    ]:
        ax.plot(x[which, chosen], rows[0, chosen], marker, mfc=fill, **_MARK)
    ax.set_yticks(rows[0], [literal(str(name)) for name in table[table.columns[0]]])
    ax.set(xlim=(left, right), ylim=(len(table.rows) - 0.5, -0.5), xlabel=literal(table.caption))
    return ax
