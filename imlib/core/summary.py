"""Several results as one table."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from imlib.core.display import method_name
from imlib.core.inference import Inference
from imlib.core.table import Table

Results: TypeAlias = Inference | Mapping[Any, Inference]


def summary(results: Results, level: float = 0.95) -> Table:
    """A table with one row for each result, or each member of a batch.

    Its columns are name, estimate, low, high, method and guarantee. Where a region is two rays,
    gap_low and gap_high are the ends of the part that is left out.

    Parameters
    ----------
    results : Inference, or dict of them by name
        Members of a batch are named by their `labels`, or else by their positions.
    level : float
        The level of the regions.

    Examples
    --------
    >>> import imlib
    >>> x, y = imlib.datasets.driving_times()
    >>> imlib.summary({"first": imlib.normal_mean(x), "second": imlib.normal_mean(y)})
    Estimates and 95% regions
    name    estimate     low    high  method       guarantee
    first       7.58  5.7229  9.4371  marginal IM  exact
    second    6.1364  5.9554  6.3173  marginal IM  exact
    """
    named = results if isinstance(results, Mapping) else {"": results}
    if not named or not all(isinstance(result, Inference) for result in named.values()):
        raise ValueError("results must be an Inference, or a dict of one or more of them by name")
    rows = []
    for name, result in named.items():
        region = result.interval(level)
        numbers = np.reshape([result.estimate, *region, *region.gap], (5, -1)).T.tolist()
        for member, (estimate, low, high, start, end) in zip(result.members, numbers, strict=True):
            title = ": ".join(filter(None, [str(name), member])) or result.target
            row = {"name": title, "estimate": estimate, "low": low, "high": high}
            if start < end:
                row.update(gap_low=start, gap_high=end)
            rows.append(row | {"method": method_name(result.method), "guarantee": result.guarantee})
    return Table(rows, caption=f"Estimates and {100 * level:.10g}% regions")
