"""The one figure style, and the plots of results. Only this module imports Matplotlib."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.display import METHOD_NAMES, method_name
from imlib.core.inference import Inference

# Okabe and Ito's colour-blind-safe palette, with a darker yellow that shows on white.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, OLIVE, BLACK, GREY = "#CC79A7", "#56B4E9", "#8F8A1E", "#000000", "#808080"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, OLIVE, BLACK)

COLOURS = {
    "im": BLUE,
    "exact": BLUE,
    "conditional": BLUE,
    "profile_im": GREEN,
    "score": GREEN,
    "r": ORANGE,
    "rstar": BLACK,
    "bayes": VERMILION,
    "rstar_bayes": VERMILION,
    "wald_plus_two": SKY,
    "unconditional": VERMILION,
    "bootstrap": SKY,
    "wald": PURPLE,
    "welch": PURPLE,
    "fisher_z": PURPLE,
    "cls": OLIVE,
}
"""Each method's colour, in every figure."""

SPARE = ("#882255", "#44AA99", "#332288", "#CC6677", "#117733", "#999933")
"""From Tol's muted palette, for curves that are no method's. They are used in this order."""

_BAR: dict[str, Any] = {"linewidth": 3, "solid_capstyle": "butt", "clip_on": False}
_DASHES = ("-", "--", "-.", ":")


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


def style(method: str) -> dict[str, Any]:
    """A method's colour and label, as in ``ax.plot(x, y, **style("rstar"))``."""
    key = {name: key for key, name in METHOD_NAMES.items()}.get(method, method)
    return {"color": COLOURS.get(key), "label": literal(method_name(method))}


def literal(text: str) -> str:
    """Text that Matplotlib shows as typed: not as maths, and not hidden from a legend."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def save(figure: Figure, name: str, directory: str | Path | None) -> None:
    """Write ``name.png`` and ``name.pdf`` in `directory`; nothing if that is None."""
    if directory is None:
        return
    Path(directory).mkdir(parents=True, exist_ok=True)
    figure.savefig(Path(directory, f"{name}.png"), dpi=150, metadata={"Software": None})
    figure.savefig(Path(directory, f"{name}.pdf"), metadata={"CreationDate": None})


def compare(
    *results: Inference,
    ax: Axes | None = None,
    labels: Sequence[str] | None = None,
    level: float = 0.95,
    limits: tuple[float, float] | None = None,
) -> Axes:
    """Overlay plausibility curves, with each one's region as a bar underneath.

    Parameters
    ----------
    *results : Inference
        Results for one data set each.
    ax : Axes, optional
        Where to draw; a new figure by default.
    labels : sequence of str, optional
        The legend's entries; the methods by default.
    level : float
        The level of the regions.
    limits : (low, high), optional
        The range of ψ; by default, wide enough for every finite end.
    """
    if not results or any(not isinstance(r, Inference) or r.shape for r in results):
        raise ValueError("results must be one or more Inference objects, of one data set each")
    if labels is not None and len(labels) != len(results):
        raise ValueError(f"labels must have {len(results)} entries, but has {len(labels)}")
    regions = [result.interval(level) for result in results]
    if limits is None:
        windows = [_window(r, region.pieces) for r, region in zip(results, regions, strict=True)]
        limits = min(low for low, _ in windows), max(high for _, high in windows)
    elif (ends := checks.values("limits", limits)).shape != (2,) or ends[0] >= ends[1]:
        raise ValueError(f"limits must be two numbers with low < high, but it is {limits!r}")
    low, high = np.asarray(limits, float)
    ax = axes(ax)
    logarithmic = results[0].significance.space.warped == (True, False) and 0 < 100 * low < high
    ax.set_xscale("log" if logarithmic else "linear")
    for index, (result, region) in enumerate(zip(results, regions, strict=True)):
        look = _distinct_style(ax, result.method)
        if labels is not None:
            look["label"] = literal(str(labels[index]))
        points = 61 if result.significance.resolution else 401
        grid = (np.geomspace if logarithmic else np.linspace)(low, high, points)
        # The curve has a corner at its peak, which a grid would cut off.
        marks = np.clip([result.estimate, *result.interval(1e-9)], low, high)
        psi = np.union1d(grid, marks)
        try:
            heights = result.plausibility(psi)
        except checks.DataError:  # A user's model can have an r* in its region and none beyond.
            psi = psi[region.contains(psi)]
            heights = result.plausibility(psi)
        ax.plot(psi, heights, linestyle=_DASHES[index % 4], **look)
        for piece in region.pieces:
            if piece[0] <= high and piece[1] >= low:
                bar, height = np.clip(piece, low, high), [-0.04 * (index + 1)] * 2
                ax.plot(bar, height, color=look["color"], **_BAR)
                if piece[0] == piece[1]:
                    ax.plot(bar, height, "o", color=look["color"], clip_on=False)
    ax.axhline(1 - level, color=GREY, linewidth=0.8, linestyle=":")
    ax.set(xlim=(low, high), ylim=(-0.04 * (len(results) + 1), 1.04), yticks=np.linspace(0, 1, 6))
    ax.set(xlabel=literal(results[0].target), ylabel="Plausibility")
    ax.legend(title=f"bars: {100 * level:.10g}% region", title_fontsize="small")
    return ax


def band(ax: Axes, x: ArrayLike, y: ArrayLike, error: ArrayLike, method: str) -> None:
    """Draw a method's simulated curve, shaded two standard errors to each side."""
    y, error = np.asarray(y), np.asarray(error)
    look = _distinct_style(ax, method)
    ax.plot(x, y, marker="o" if y.size < 15 else "", markersize=3, **look)
    ax.fill_between(x, y - 2 * error, y + 2 * error, color=look["color"], alpha=0.15, lw=0)


def axes(ax: Axes | None) -> Axes:
    """The given axes, or those of a new figure."""
    return plt.subplots(layout="constrained")[1] if ax is None else ax


def _distinct_style(ax: Axes, method: str) -> dict[str, Any]:
    """A method's style, in a spare colour if it has none or its own is already in use."""
    look, used = style(method), [line.get_color() for line in ax.lines]
    free = (colour for colour in (look["color"], *SPARE) if colour and colour not in used)
    return look | {"color": next(free, GREY)}


def _window(result: Inference, pieces: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """A range of ψ that shows a region's finite ends with room to spare."""
    significance = result.significance
    space, spread = significance.space, float(significance.spread)
    start = significance.estimate if significance.start is None else significance.start
    with np.errstate(all="ignore"):
        ends = space.to_search(np.ravel(pieces))
        marks = [*ends, float(space.to_search(start))]
        if not np.isfinite(ends).all() or ends[0] == ends[-1]:
            marks += [marks[-1] - 3 * spread, marks[-1] + 3 * spread]
        finite = [mark for mark in marks if math.isfinite(mark)] or [-3 * spread, 3 * spread]
        margin = 0.35 * (max(finite) - min(finite))
        window = np.clip([min(finite) - margin, max(finite) + margin], *space.searchable)
        # Matplotlib's ticks overflow well before the floats do, and soonest on a wide log scale.
        most = np.clip(1e6 * np.abs(start), 1e200, 1e300) if any(space.warped) else 1e300
        low, high = space.from_search(window).clip(-most, most)
    # A closed end that the region touches is part of the picture.
    if space.closed and pieces[0][0] == space.low > -math.inf:
        low = space.low
    if space.closed and pieces[-1][1] == space.high < math.inf:
        high = space.high
    return float(low), float(high)
