"""Each method's colour, and a result's own picture. Users reach these through `imlib.plot`."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.display import METHOD_NAMES, method_name
from imlib.core.region import Region
from imlib.core.significance import Significance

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

MAX_CURVES = 12
_BAR: dict[str, Any] = {"linewidth": 3, "solid_capstyle": "butt", "clip_on": False}
_DASHES = ("-", "--", "-.", ":")


def style(method: str) -> dict[str, Any]:
    """A method's colour and label, as in ``ax.plot(x, y, **style("rstar"))``."""
    key = {name: key for key, name in METHOD_NAMES.items()}.get(method, method)
    return {"color": COLOURS.get(key), "label": literal(method_name(method))}


def literal(text: str) -> str:
    """Text that Matplotlib shows as typed: not as maths, and not hidden from a legend."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def axes(ax: Axes | None) -> Axes:
    """The given axes, or those of a new figure."""
    return plt.subplots(layout="constrained")[1] if ax is None else ax


def distinct_style(ax: Axes, method: str) -> dict[str, Any]:
    """A method's style, in a spare colour if it has none or its own is already in use."""
    look, used = style(method), [line.get_color() for line in ax.lines]
    free = (colour for colour in (look["color"], *SPARE) if colour and colour not in used)
    return look | {"color": next(free, GREY)}


def compare(
    *results: Any,
    ax: Axes | None = None,
    labels: Sequence[str] | None = None,
    level: float = 0.95,
    limits: tuple[float, float] | None = None,
) -> Axes:
    """Overlay plausibility curves, with each one's region as a bar underneath.

    Parameters
    ----------
    *results : Inference
        Each member of a batch gets its own curve, up to 12 curves in all.
    ax : Axes, optional
        Where to draw; a new figure by default.
    labels : sequence of str, optional
        The legend's entries; by default the methods, or the labels of a batch.
    level : float
        The level of the regions.
    limits : (low, high), optional
        The range of ψ; by default, wide enough for every finite end.
    """
    if not results or not all(hasattr(result, "significance") for result in results):
        raise ValueError("results must be one or more Inference objects")
    names = [member or method_name(r.method) for r in results for member in r.members]
    if not 0 < len(names) <= MAX_CURVES:
        raise ValueError(
            f"results must hold 1 to {MAX_CURVES} data sets, but they hold {len(names):,}; "
            "plot.forest draws more"
        )
    if labels is not None and len(labels) != len(names):
        raise ValueError(f"labels must have {len(names)} entries, but has {len(labels)}")
    regions = [result.interval(level) for result in results]
    if limits is None:
        windows = [_window(r.significance, g) for r, g in zip(results, regions, strict=True)]
        limits = np.min(windows), np.max(windows)
    low, high = checks.bounds("limits", checks.values("limits", limits).tolist())
    ax = axes(ax)
    logarithmic = results[0].significance.space.warped == (True, False) and 0 < 100 * low < high
    ax.set_xscale("log" if logarithmic else "linear")
    row = 0
    for result, region in zip(results, regions, strict=True):
        points = 61 if result.significance.resolution else 401
        grid = (np.geomspace if logarithmic else np.linspace)(low, high, points)
        # The curve has a corner at its peak, which a grid would cut off.
        psi = np.union1d(grid, np.clip([result.estimate, *result.interval(1e-9)], low, high))
        try:
            heights = result.plausibility(psi.reshape(-1, *[1] * len(result.shape)))
        except checks.DataError:  # A user's model can have an r* in its region and none beyond.
            psi = psi[region.contains(psi)]
            heights = result.plausibility(psi)
        for member in np.ndindex(result.shape):
            look = distinct_style(ax, result.method)
            look["label"] = literal(str((names if labels is None else labels)[row]))
            ax.plot(psi, heights[:, *member], linestyle=_DASHES[row % 4], **look)
            row += 1
            for start, end in region.select(member).pieces:
                if start <= high and end >= low:
                    bar, dot = np.clip([start, end], low, high), "o" if start == end else ""
                    ax.plot(bar, [-0.04 * row] * 2, color=look["color"], marker=dot, **_BAR)
    ax.axhline(1 - level, color=GREY, linewidth=0.8, linestyle=":")
    ax.set(xlim=(low, high), ylim=(-0.04 * (row + 1), 1.04), yticks=np.linspace(0, 1, 6))
    ax.set(xlabel=literal(results[0].target), ylabel="Plausibility")
    ax.legend(title=f"bars: {100 * level:.10g}% region", title_fontsize="small")
    return ax


@np.errstate(all="ignore")
def _window(significance: Significance, region: Region) -> Array:
    """A range of ψ that shows a region's finite ends with room to spare."""
    space = significance.space
    start = significance.estimate if significance.start is None else significance.start
    ends = space.to_search(np.array([*region, *region.gap]))
    # An unbounded region, or a single point, doesn't say how wide the curve is.
    vague = ~np.isfinite(ends).all(axis=0) | (ends[0] == ends[1])
    centre, reach = space.to_search(start), 3 * significance.spread
    marks = np.append(ends, [centre - vague * reach, centre + vague * reach])
    marks = marks[np.isfinite(marks)] if np.isfinite(marks).any() else np.append(-reach, reach)
    margin = 0.35 * np.ptp(marks)
    window = np.clip([marks.min() - margin, marks.max() + margin], *space.searchable)
    # Matplotlib's ticks overflow well before the floats do, and soonest on a wide log scale.
    most = np.clip(1e6 * np.abs(start).max(), 1e200, 1e300) if any(space.warped) else 1e300
    # A closed end that the region touches is part of the picture.
    bounds = np.array([space.low, space.high])
    touched = space.closed & np.isfinite(bounds) & np.isin(bounds, [*region])
    return np.where(touched, bounds, space.from_search(window).clip(-most, most))
