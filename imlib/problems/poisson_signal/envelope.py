"""Make a root fall in ψ where a second mode of the likelihood would turn it back.

A one-sided p-value is the greatest over its whole null ray. So the score of P(T ≤ t) at ψ is the
highest of those from ψ upwards, and that of P(T < t) the lowest from ψ downwards. A root that falls
already is left as it is, and a region spans every mode that is plausible.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from imlib.core.checks import Array
from imlib.core.search import Rows

ZScores: TypeAlias = Callable[[Array, Rows], Array]
"""``zscores(psi, rows)`` stacks the two scores of the data sets numbered `rows`."""

_ROWS_AT_ONCE = 200
_SIDES = np.array([1, -1])
_ZOOM = np.linspace(0, 1, 13)[:, None]
_ZOOMS = 9
_SPLIT = np.arange(1, 5)[:, None, None] / 5
_SPLITS = 3


class Envelope:
    """Scores that fall from `low` to `high`. Each data set is scanned once, if it is asked about.

    Parameters
    ----------
    scores : callable
        The scores as they come. From `high` upwards they must fall already.
    nodes : callable
        ``nodes(rows)`` gives a column of rising values of ψ to scan for each data set.
    low : float
        Where to begin.
    high : ndarray
        Where to end, for each data set.
    """

    def __init__(
        self, zscores: ZScores, nodes: Callable[[Rows], Array], low: float, high: Array
    ) -> None:
        self._zscores, self._nodes, self._low, self._high = zscores, nodes, low, high
        self._scanned, self._turning = np.zeros((2, high.size), bool)
        self._peaks: dict[int, list[tuple[int, float, float]]] = {}

    def __call__(self, psi: Array, rows: Rows) -> Array:
        """The two scores."""
        zscores, high = self._zscores(psi, rows), self._high[rows]
        inside = (psi >= self._low) & (psi < high)
        if not inside.any():
            return zscores
        new = np.unique(rows[inside & ~self._scanned[rows]])
        for first in range(0, new.size, _ROWS_AT_ONCE):
            self._scan(new[first : first + _ROWS_AT_ONCE])
        (chosen,) = np.nonzero(inside & self._turning[rows])
        for i in chosen:
            for tail, place, height in self._peaks[rows[i]]:
                side = _SIDES[tail]
                if side * place >= side * psi[i] and height > side * zscores[tail, i]:
                    zscores[tail, i] = side * height
        if (joined := chosen[high[chosen] < np.inf]).size:
            at_end = self._zscores(high[joined], rows[joined])
            zscores[:, joined] = np.maximum(zscores[:, joined], at_end)
        return zscores

    def _heights(self, psi: Array, rows: Rows) -> Array:
        """The first score and minus the second, on a grid with a column for each data set."""
        zscores = self._zscores(psi.ravel(), np.tile(rows, len(psi)))
        return (zscores * _SIDES[:, None]).reshape(2, *psi.shape)

    def _scan(self, rows: Rows) -> None:
        """Record every peak of the heights."""
        nodes = self._nodes(rows)
        heights = self._heights(nodes, rows)
        for _ in range(_SPLITS):
            more = _at_bends(nodes, heights)
            nodes = np.vstack([nodes, more])
            heights = np.concatenate([heights, self._heights(more, rows)], axis=1)
            order = nodes.argsort(axis=0)
            nodes = np.take_along_axis(nodes, order, 0)
            heights = np.take_along_axis(heights, order[None], 1)
        # Along its own ray a height should only fall, so any rise ends in a peak.
        rays = np.array([heights[0], heights[1, ::-1]])
        rises = rays[:, 1:] > np.minimum.accumulate(rays, axis=1)[:, :-1] + 1e-12
        for tail, owner in zip(*np.nonzero(rises[:, -1]), strict=True):
            self._add(rows[owner], tail, _SIDES[tail] * np.inf, rays[tail, -1, owner])
        peaks = rises[:, :-1] & (rays[:, 1:-1] > rays[:, :-2]) & (rays[:, 1:-1] >= rays[:, 2:])
        tail, index, owner = np.nonzero(peaks)
        if owner.size:
            index, each = np.where(tail, len(nodes) - 3 - index, index), np.arange(owner.size)
            low, high = nodes[index, owner], nodes[index + 2, owner]
            for _ in range(_ZOOMS):
                psi = low + (high - low) * _ZOOM
                values = self._heights(psi, rows[owner])[tail, :, each].T
                best = values[1:-1].argmax(axis=0) + 1
                low, high = psi[best - 1, each], psi[best + 1, each]
            for i in each:
                self._add(rows[owner[i]], tail[i], psi[best[i], i], values[best[i], i])
        self._scanned[rows] = True

    def _add(self, row: int, tail: int, place: float, height: float) -> None:
        self._turning[row] = True
        self._peaks.setdefault(row, []).append((tail, place, height))


def _at_bends(nodes: Array, heights: Array) -> Array:
    """New nodes where the slope changes most for its size, since a narrow turn may hide there."""
    slopes = np.diff(heights, axis=1) / np.diff(nodes, axis=0)
    changes = np.abs(np.diff(slopes, axis=1))
    bends = np.fmax(*((changes[:, :-1] + changes[:, 1:]) / np.abs(slopes[:, 1:-1])))
    cells = np.where(bends < np.inf, bends, 0).argsort(axis=0)[-(len(nodes) // 16) :] + 1
    left, right = np.take_along_axis(nodes, cells, 0), np.take_along_axis(nodes, cells + 1, 0)
    return (left + (right - left) * _SPLIT).reshape(-1, nodes.shape[1])
