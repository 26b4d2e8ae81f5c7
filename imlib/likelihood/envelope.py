"""Make a root fall in ψ where a second mode of the likelihood would turn it back.

A one-sided p-value is the greatest over its whole null ray. So the score of P(T ≤ t) at ψ is the
highest of those from ψ upwards, and that of P(T < t) the lowest from ψ downwards. A root that falls
already is left as it is, and a region spans every mode that is plausible.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows

Scores: TypeAlias = Callable[[Array, Rows], Array]
"""``scores(psi, rows)`` stacks the two scores of the data sets numbered `rows`."""

_ROWS_AT_ONCE = 200
_ZOOM = np.linspace(0, 1, 13)[:, None]
_ZOOMS = 9


class Envelope:
    """Falling scores. A data set is scanned for turns once, when they could first matter.

    Parameters
    ----------
    scores : callable
        The scores as they come.
    nodes : callable
        ``nodes(rows)`` gives a column of rising values of ψ to scan for each data set.
    trusted : ndarray of bool
        The data sets whose scores are known to fall for ψ ≥ 0.
    """

    def __init__(self, scores: Scores, nodes: Callable[[Rows], Array], trusted: Mask) -> None:
        self._scores, self._nodes, self._trusted = scores, nodes, trusted
        self._scanned, self._turning = np.zeros((2, trusted.size), bool)
        self._peaks: dict[tuple[int, int], list[tuple[float, float]]] = {}

    def __call__(self, psi: Array, rows: Rows) -> Array:
        """The two scores, each falling in ψ."""
        scores = self._scores(psi, rows)
        doubtful = (psi < 0) | ~self._trusted[rows]
        if not doubtful.any():
            return scores
        new = np.unique(rows[doubtful & ~self._scanned[rows]])
        for first in range(0, new.size, _ROWS_AT_ONCE):
            self._scan(new[first : first + _ROWS_AT_ONCE])
        (chosen,) = np.nonzero(doubtful & self._turning[rows])
        for i in chosen:
            for tail, side in enumerate((1, -1)):
                peaks = self._peaks.get((int(rows[i]), side), [])
                beyond = [height for place, height in peaks if side * place >= side * psi[i]]
                scores[tail, i] = side * max([side * scores[tail, i], *beyond])
        # A trusted data set keeps its scores from 0 upwards, so those below must join them.
        joined = chosen[self._trusted[rows[chosen]]]
        if joined.size:
            at_zero = self._scores(np.zeros(joined.size), rows[joined])
            scores[:, joined] = np.maximum(scores[:, joined], at_zero)
        return scores

    def _on_grid(self, psi: Array, rows: Rows) -> Array:
        return self._scores(psi.ravel(), np.tile(rows, len(psi))).reshape(2, *psi.shape)

    def _scan(self, rows: Rows) -> None:
        """Record the peaks of the first score and of minus the second, each found by zooming in."""
        nodes = self._nodes(rows)
        heights = self._on_grid(nodes, rows) * np.array([1, -1])[:, None, None]
        middle, before, after = heights[:, 1:-1], heights[:, :-2], heights[:, 2:]
        peak = (middle >= np.maximum(before, after)) & (middle > np.minimum(before, after))
        peak &= np.array([middle[0] > before[0] + 1e-12, middle[1] > after[1] + 1e-12])
        tail, index, owner = np.nonzero(peak)
        if owner.size:
            side, each = 1 - 2 * tail, np.arange(owner.size)
            low, high = nodes[index, owner], nodes[index + 2, owner]
            for _ in range(_ZOOMS):
                psi = low + (high - low) * _ZOOM
                values = side * self._on_grid(psi, rows[owner])[tail, :, each].T
                best = values[1:-1].argmax(axis=0) + 1
                low, high = psi[best - 1, each], psi[best + 1, each]
            found = zip(rows[owner].tolist(), side.tolist(), low, values.max(axis=0), strict=True)
            for row, sign, place, height in found:
                self._peaks.setdefault((row, sign), []).append((place, height))
        self._turning[rows[owner]] = self._scanned[rows] = True
