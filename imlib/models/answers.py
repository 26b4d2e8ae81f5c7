"""A fitted model's answer about one interest parameter, or a batch of them."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from imlib.core import checks
from imlib.core.checks import Array, Mask
from imlib.core.display import plain
from imlib.core.inference import Inference
from imlib.core.region import Region
from imlib.core.search import Rows
from imlib.core.significance import ALTERNATIVES, Significance
from imlib.im.worst_case import WorstCaseInference
from imlib.models.evaluation.batching import Batched
from imlib.models.fitting.profile import Profile
from imlib.models.methods.auto import Choice
from imlib.models.methods.method import USUAL, Method
from imlib.models.methods.modified_root import ModifiedRoot
from imlib.models.methods.profile_im import ProfileIM

if TYPE_CHECKING:
    from imlib.models.fitted import Fit


class Methods:
    """The method of each aim. Every question passes through here, and so gets the same verdict."""

    def __init__(
        self, profile: Profile, choices: Sequence[Choice], functions: Sequence[Batched]
    ) -> None:
        self.profile, self.choices, self.functions = profile, choices, functions
        self.names = np.empty(profile.aims.size, object)
        for method, served, _ in choices:
            self.names[served[served >= 0]] = method.name

    def inference(self, **options: Any) -> "ModelInference":
        """The result, given the options that every `ModelInference` has."""
        profile, shape, space = (
            self.profile,
            self.profile.interest.shape,
            self.profile.interest.space,
        )
        aims: Any = profile.aims.reshape(shape)
        significance = ModelSignificance(
            self.zscores,
            (aims,),
            space.from_search(profile.estimate).reshape(shape),
            profile.error.reshape(shape),
            space,
            resolution=max(choice.method.resolution for choice in self.choices),
            methods=self,
        )
        options["notes"] = [
            (np.isin(aims, served), note) for _, served, note in self.choices if note
        ]
        if len(self.choices) > 1:
            return ModelInference(significance, method="auto", guarantee="approximate", **options)
        method = self.choices[0].method
        options |= {"method": method.name, "guarantee": method.guarantee}
        if isinstance(method, ProfileIM):
            return SearchedInference(significance, locate=method.locate, **options)
        return ModelInference(significance, **options)

    @np.errstate(all="ignore")
    def zscores(self, psi: Array, aims: Rows) -> tuple[Array, Array]:
        """The z-scores at a 1-D array of ψ; ±inf outside its bounds."""
        space, found = self.profile.interest.space, np.empty((2, psi.size))
        searched = space.to_search(np.clip(psi, space.low, space.high))
        for method, rows, own in self._route(aims):
            found[:, rows] = method.zscores(searched[rows], own)
        at_most, below = np.select(
            [psi < space.low, psi > space.high], [math.inf, -math.inf], found
        )
        return at_most, below

    @np.errstate(all="ignore")
    def limits(self, tail: float, sides: Sequence[int], aims: Rows) -> Array:
        """A row of limits for each side."""
        every, found = np.repeat(sides, aims.size), np.empty(len(sides) * aims.size)
        for method, rows, own in self._route(np.tile(aims, len(sides))):
            found[rows] = method.limits(np.full(own.size, ndtri(tail)), every[rows], own)
        return self.profile.interest.space.from_search(found).reshape(len(sides), -1)

    def _route(self, aims: Rows) -> Iterator[tuple[Method, Mask, Rows]]:
        for function in self.functions:
            function.require_unchanged()
        for method, served, _ in self.choices:
            (used,) = np.nonzero(served >= 0)
            method.require(used)
            places = np.full(self.profile.aims.size, -1)
            places[served[used]] = used
            if (rows := places[aims] >= 0).any():
                yield method, rows, places[aims[rows]]


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelSignificance(Significance):
    """A W that finds its own limits, and whose ψ may pass through infinity.

    At such a pole the two tails meet. A one-sided p-value is then at least the plausibility of
    infinity, so a one-sided limit exists only if infinity is ruled out.
    """

    methods: Methods

    def zscores(self, psi: Array) -> tuple[Array, Array]:
        checks.common_shape({"psi": psi.shape, "the batch": self.shape})
        psi, aims = np.broadcast_arrays(psi, self.data[0])
        at_most, below = self.methods.zscores(psi.ravel(), aims.ravel())  # type: ignore[arg-type]
        return at_most.reshape(psi.shape), below.reshape(psi.shape)

    def pvalues(self, psi: Array) -> tuple[Array, Array, Array]:
        both, less, greater = super().pvalues(psi)
        return both, np.maximum(less, self._at_pole), np.maximum(greater, self._at_pole)

    def pvalue(self, psi: Array, alternative: str) -> Array:
        # Looking for a pole takes a walk, which a two-sided p-value can do without.
        pvalues = super().pvalues if alternative == "two-sided" else self.pvalues
        return pvalues(psi)[ALTERNATIVES.index(alternative)]

    def supremum(self, low: Array, high: Array, closed: bool) -> Array:
        """The greatest plausibility in a range. Past a pole it can be at the far end."""
        greatest = super().supremum(low, high, closed)
        if not self._at_pole.any():
            return greatest
        at_ends = np.maximum(self.pvalue(low, "two-sided"), self.pvalue(high, "two-sided"))
        return np.where(closed | (low < high), np.maximum(greatest, at_ends), greatest)

    def region(self, alpha: float, alternative: str) -> Region:
        self.require_resolution(alpha, alternative)
        space, aims = self.space, self.methods.profile.aims
        if alternative == "two-sided":
            low, high = self.methods.limits(alpha / 2, (-1, 1), aims).reshape(2, *self.shape)
            # Rounding can cross the limits at levels near 0. Otherwise one has passed a pole.
            rays = (low > high) & (self._at_pole > alpha) if (low > high).any() else np.False_
            ends = np.where(rays, -math.inf, np.minimum(low, high)), np.where(rays, math.inf, high)
            return Region(*ends, gap=(high, np.where(rays, low, high)) if rays.any() else None)
        side, bounded = 1 if alternative == "less" else -1, self._at_pole.ravel() <= alpha
        limits = np.full((2, aims.size), [[space.low], [space.high]])
        limits[int(side > 0), bounded] = self.methods.limits(alpha, (side,), aims[bounded])[0]
        return Region(*limits.reshape(2, *self.shape))

    def misfit(self) -> Array:
        """No conflict is possible: the maximum is inside the space, or on its boundary."""
        return np.ones(())

    @cached_property
    @np.errstate(all="ignore")
    def _at_pole(self) -> Array:
        """The plausibility of infinity for each aim that passes through it, and otherwise 0."""
        profile = self.methods.profile
        poles = np.reshape([profile.has_pole(aim) for aim in profile.aims.tolist()], self.shape)
        if not poles.any():
            return np.zeros(self.shape)
        return poles * self.pvalue(np.where(poles, math.inf, self.estimate), "two-sided")


class ModelInference(Inference):
    """An `Inference` that also holds the fitted model.

    If its method is "profile_im", ``worst_case(psi)`` tells where the worst case lay, with the
    tail there and its Monte Carlo error.

    Attributes
    ----------
    method : str
        The method that was used. For a batch whose members needed different ones, it is "auto".
    methods : str or ndarray
        The method of each member of a batch.
    """

    def __init__(self, significance: Significance, fit: "Fit", profile: Profile, **options: Any):
        super().__init__(significance, labels=profile.interest.labels, **options)
        self._fit, self._profile = fit, profile
        names = (
            significance.methods.names
            if isinstance(significance, ModelSignificance)
            else self.method
        )
        self.methods = plain(np.resize(np.array(names, object), self.shape))

    @property
    def parameters(self) -> dict[str, Any]:
        """The maximum likelihood estimates, by name."""
        return self._fit.parameters

    @np.errstate(all="ignore")
    def profile_loglik(self, psi: ArrayLike) -> Any:
        """The greatest log likelihood at each ψ; −inf at a value that ψ cannot take."""
        profile, psi = self._profile, checks.values("psi", psi, "number")
        checks.common_shape({"psi": psi.shape, "the batch": self.shape})
        psi, aims = np.broadcast_arrays(psi, profile.aims.reshape(self.shape))
        for function in (*profile.likelihood.functions, *filter(None, [profile.interest.function])):
            function.require_unchanged()
        space = profile.interest.space
        inside = np.clip(psi, space.low, space.high)
        root, fits, _ = profile(space.to_search(inside).ravel(), aims.ravel())
        checks.require(not np.isnan(root).any(), "the fit at some value of psi did not converge")
        found = np.where(np.isinf(root) | (inside != psi).ravel(), -math.inf, fits.value)
        return plain(found.reshape(psi.shape) + profile.likelihood.constant)

    @cached_property
    @np.errstate(all="ignore")
    def notes(self) -> tuple[str, ...]:
        """Sentences on what is unusual in these data, judged at the 95% level."""
        profile, found = self._profile, list(super().notes)
        if boundary := self._fit._boundary:
            found.insert(0, f"{boundary[0].upper()}{boundary[1:]}.")
        if any(profile.top.value - rival.value < USUAL**2 / 2 for rival in profile.maximum.rivals):
            found.append("The likelihood has a second mode that fits almost as well.")
        if isinstance(self.significance, ModelSignificance) and not self.shape:
            method = self.significance.methods.choices[0].method
            if method.failures > 0.002:
                found.append(
                    f"Up to {method.failures:.1%} of the simulated fits failed. They count against "
                    "rejecting, and so widen the region."
                )
            if isinstance(method, ModifiedRoot) and method.hold:
                found += [
                    f"Beyond {profile.interest.space.from_search(np.array(psi)):.3g} the formula "
                    "for r* fails, and its last correction to r is kept."
                    for psi in method.held_beyond(0)
                ]
        return tuple(found)

    def _summary(self) -> tuple[str, list[tuple[str, str]]]:
        title, fields = super()._summary()
        return re.sub(r"data set(s?)$", r"value\1", title), fields  # They share one data set.


class SearchedInference(WorstCaseInference, ModelInference):
    """The result of "profile_im"."""
