"""A root of a user's model, as the significance function that a result is built on."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.region import Region
from imlib.core.search import Rows
from imlib.core.significance import Significance
from imlib.models.model import quietly
from imlib.models.zscores import PoleError, Root

_FAILURE = (
    "at some value of the interest parameter there is no regular maximum over the others: it is on "
    "a bound, at infinity or at the edge of the support, or the interest function is not smooth "
    "there, or the fit did not converge"
)
_POLE = (
    "the interest parameter passes through infinity at parameters that fit the data well, as a "
    "ratio does when its denominator may be 0. Its region is then two rays or the whole line, "
    "which only method='r' gives, and only as a two-sided region"
)


@dataclass(frozen=True, eq=False)
class ModelSignificance(Significance):
    """A W that finds its own limits, both at once, and takes ψ = ±inf as it comes."""

    ends: Callable[[Array], Array] | None = None
    rays: Callable[[float], Region] | None = None

    def region(self, alpha: float, alternative: str) -> Region:
        """The values of ψ whose p-value exceeds `alpha`."""
        try:
            return super().region(alpha, alternative)
        except PoleError:
            pass
        checks.require(self.rays is not None and alternative == "two-sided", _POLE)
        assert self.rays is not None
        with quietly():
            return self.rays(-ndtri(alpha / 2))

    def supremum(self, low: Array, high: Array, closed: bool) -> Array:
        """The greatest plausibility in a range. For a ratio it can be at the far end."""
        greatest = super().supremum(low, high, closed)
        if any(self.space.warped):
            return greatest
        at_ends = np.maximum(self.pvalues(low)[0], self.pvalues(high)[0])
        return np.where(closed | (low < high), np.maximum(greatest, at_ends), greatest)

    def misfit(self) -> Array:
        """No conflict is possible: a regular maximum is inside the space."""
        return np.ones(())

    def _zscores_anywhere(self, psi: Array, rows: Rows) -> tuple[Array, Array]:
        space = self.space
        with quietly():
            at_most, below = self._zscore_rows(np.clip(psi, space.low, space.high), rows)
        outside = np.where(psi < space.low, math.inf, np.where(psi > space.high, -math.inf, 0))
        return at_most + outside, below + outside

    def _limits(self, tail: float, sides: tuple[int, ...]) -> list[Array]:
        assert self.ends is not None
        with quietly():
            found = self.space.from_search(self.ends(ndtri(tail) * np.array(sides, float)))
        checks.require(not np.isnan(found).any(), self.failure)
        return [np.asarray(end) for end in found]


def significance(root: Root) -> ModelSignificance:
    """W = Φ(root)."""
    profile, space = root.profile, root.profile.interest.space
    advice = "" if root.log_q is None else ". Then r* doesn't apply, although method='r' may"
    return ModelSignificance(
        lambda psi: root(space.to_search(psi)),
        (),
        np.asarray(space.from_search(np.asarray(profile.centre))),
        np.asarray(profile.error),
        space,
        failure=_FAILURE + advice,
        ends=root.ends,
        rays=root.rays if root.log_q is None else None,
    )
