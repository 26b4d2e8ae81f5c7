"""The worst case of the likelihood root's tail over a nuisance parameter: an IM for any model.

    tail at ψ = sup over λ of P{r(X, ψ) ≥ r(x, ψ); ψ, λ}

The true λ is among those tried, so the tail is a valid p-value. It needs only suprema of the
likelihood, and so it holds on a boundary and at infinity. The construction is Martin's
profile-likelihood IM (2023, arXiv:2309.13454).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.display import plain
from imlib.core.inference import Inference

TIE = 1e-9
"""Counts repeat the observed root, up to rounding. A root this close to it is in its tail."""

_CLIMBS = 4  # from this many of the highest peaks, and as many of the highest candidates
_SHRINK = 5  # each parabola is this many times narrower than the last


@dataclass(frozen=True)
class WorstCase:
    """Where the tail at ψ was greatest. Its numbers are arrays for a batch, or for several ψ.

    Attributes
    ----------
    nuisance : dict
        The value of each nuisance parameter there, by name. It may be a limit, such as inf.
    tail : float
        The smaller of the two one-sided p-values.
    error : float
        The Monte Carlo standard error of `tail`; 0 if it was not simulated.
    """

    nuisance: dict[str, Any]
    tail: Any
    error: Any


class WorstCaseInference(Inference):
    """An `Inference` whose tails are the greatest over a nuisance parameter.

    ``locate(psi, *data)`` takes what the significance function's `zscore` takes, and gives the
    nuisance parameters by name, the tail and its error, each with a row for each ψ. The other
    arguments are passed on, so this class can be mixed into another kind of `Inference`.
    """

    def __init__(self, *arguments: Any, locate: Callable[..., Any], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._locate = locate

    @np.errstate(all="ignore")
    def worst_case(self, psi: ArrayLike) -> WorstCase:
        """The value of the nuisance parameter that makes `psi` hardest to reject."""
        significance, space = self.significance, self.significance.space
        psi = checks.values("psi", psi)
        checks.require_values((psi >= space.low) & (psi <= space.high), "psi", psi, "possible")
        checks.common_shape({"psi": psi.shape, "the batch": self.shape})
        psi, rows = np.broadcast_arrays(psi, np.arange(np.size(self.estimate)).reshape(self.shape))
        data = [column[rows.ravel()] for column in significance.columns]
        nuisance, tail, error = self._locate(psi.ravel(), *data)

        def shaped(values: Array) -> Any:
            return plain(values.reshape(psi.shape + values.shape[1:]))

        return WorstCase({k: shaped(v) for k, v in nuisance.items()}, shaped(tail), shaped(error))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """The usual notes and, for one data set, the worst case at each end of the 95% region."""
        region, space = self._usual_region, self.significance.space
        ends = () if self.shape or isinstance(region, str) else region
        found = [self._describe(end) for end in ends if space.low < end < space.high]
        return (*super().notes, *found)

    def _describe(self, end: float) -> str:
        worst = self.worst_case(end)
        place = ", ".join(
            f"{name} = {np.array2string(np.asarray(value), formatter={'all': '{:.3g}'.format})}"
            for name, value in worst.nuisance.items()
        )
        error = f", with a Monte Carlo error of {worst.error:.2g}" if worst.error else ""
        return f"At {end:.5g} the worst case is {place}: a tail of {worst.tail:.3g}{error}."


def simulated_tail(roots: Array, observed: ArrayLike) -> tuple[Array, Array]:
    """P(r ≥ observed) as (k + 1)/(B + 1), from B roots along the last axis, and its standard error.

    A refit that failed is NaN. It counts among the k, and so against rejecting. For the other
    tail, negate both arguments.

    >>> float(simulated_tail(np.array([0.3, 2.5, np.nan, -1.0]), 2.0)[0])
    0.6
    """
    size = roots.shape[-1] + 1
    tail = 1 - np.sum(roots < np.expand_dims(observed, -1) - TIE, axis=-1) / size
    return tail, np.sqrt(tail * (1 - tail) / size)


def supremum(
    function: Callable[[Array], Array], count: int, refinements: int = 0
) -> tuple[Array, Array]:
    """Where each of a row of functions is greatest, and its value there.

    The `count` candidates are numbered from 0, with any limits among them. ``function(places)``
    takes such numbers, with a last axis that broadcasts against the row. If the candidates lie
    along a smooth path, ask for `refinements`: the highest peaks are then climbed by that many
    parabolas, through places between the candidates.

    >>> place, value = supremum(lambda x: -((x - np.array([2.5, 9])) ** 2), 5, refinements=1)
    >>> place.tolist()
    [2.5, 4.0]
    """
    places = np.arange(float(count))[:, None]
    values = function(places)
    if refinements:
        # A candidate is no peak if either neighbour is higher.
        peaks = values.copy()
        peaks[1:][values[1:] < values[:-1]] = peaks[:-1][values[:-1] < values[1:]] = -np.inf
        # The highest candidates are climbed too, since one peak may be two close together.
        highest = np.argsort([peaks, values], axis=1)[:, -_CLIMBS:]
        places, step = highest.reshape(-1, *highest.shape[2:]).astype(float), 0.5
        for _ in range(refinements):
            places = places.clip(step, count - 1 - step)
            left, middle, right = function(np.array([places - step, places, places + step]))
            bend = np.fmax(2 * middle - left - right, np.abs(right - left) / _SHRINK + 1e-300)
            places = (places + step * (right - left) / (2 * bend)).clip(0, count - 1)
            step /= _SHRINK
        values = function(places)
    best = values.argmax(axis=0)[None]
    return np.take_along_axis(places, best, axis=0)[0], values.max(axis=0)
