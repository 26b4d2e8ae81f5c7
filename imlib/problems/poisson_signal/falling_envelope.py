"""Make a root fall in ψ where a second mode of the likelihood would turn it back.

A one-sided p-value is the greatest over its whole null ray. So the z-score of P(T ≤ t) at ψ is the
highest of those from ψ upwards, and that of P(T < t) the lowest from ψ downwards. These are found
on a grid, and between two of its nodes the root is kept between their values. A root that falls
already is left as it is, and a region spans every mode that is plausible.
"""

from collections.abc import Callable

import numpy as np

from imlib.core.blocks import blocks
from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.problems.poisson_signal.channel_likelihood import Tails


def falling(tails: Tails, nodes: Callable[[Rows], Array], high: Array) -> Tails:
    """`tails` without their turns below `high`, from where they must fall already.

    ``nodes(rows)`` gives the grids. A data set is scanned once, when it is first asked about.
    """
    scans: dict[int, Array] = {}

    def scan(rows: Rows) -> None:
        grid = np.minimum(nodes(rows), high[rows])
        at_most, below = tails(grid.ravel(), np.tile(rows, len(grid))).reshape(2, *grid.shape)
        last = np.where(high[rows] < np.inf, below[-1], -np.inf)
        levels = np.fmax.accumulate(at_most[::-1])[::-1], np.fmax(np.fmin.accumulate(below), last)
        scans.update(zip(rows, np.transpose([grid, *levels]), strict=True))

    def enveloped(psi: Array, rows: Rows) -> Array:
        found, inside = tails(psi, rows), np.flatnonzero(psi < high[rows])
        for block in blocks(inside.size, values=500):
            some = inside[block]
            if new := set(rows[some]).difference(scans):
                scan(np.array([*new]))
            grid, *levels = np.transpose([scans[row] for row in rows[some]])
            left = grid <= psi[some]
            ceiling = np.fmin.reduce(levels, axis=1, where=left, initial=np.inf)
            floor = np.fmax.reduce(levels, axis=1, where=~left, initial=-np.inf)
            found[:, some] = np.fmin(np.fmax(found[:, some], floor), ceiling)
        return found

    return enveloped
