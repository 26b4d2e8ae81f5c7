"""Independent observations from SciPy distributions, in one sample or several."""

from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array, Mask
from imlib.models.evaluation.batching import Batched, Reader
from imlib.models.evaluation.derivatives import Expansion
from imlib.models.evaluation.families import Family
from imlib.models.kinds.linear_predictor import LinearPredictor
from imlib.models.kinds.samples import Sample
from imlib.models.kinds.tangent import Part, Tangent, part_for
from imlib.models.likelihood import Likelihood, Simulated

Term: TypeAlias = Callable[[Family, list[Any], slice, slice], Array]
"""``term(family, arguments, columns, rows)`` has a number for each point and observation."""


class Independent(Likelihood):
    """The samples lie side by side, in the columns of every array.

    Attributes
    ----------
    record : ndarray
        What was seen of each observation: here one row, of values. A simulated data set has one
        such record for each repeat that the frequency weights call for.
    weights : ndarray
        How often each was seen; 0 if it is missing.
    """

    def __init__(self, function: Batched, samples: list[Sample], nan_policy: str) -> None:
        self.function, self.functions, self.parameters = function, [function], function.parameters
        self.samples, self.families = samples, function.form[1]
        ends = accumulate((sample.low.size for sample in samples), initial=0)
        self.columns = [slice(*pair) for pair in pairwise(ends)]
        self.record = self.recorded(*np.concatenate([sample[1:3] for sample in samples], axis=1))
        self.weights = np.concatenate([sample.weights for sample in samples])
        self.size, self._unweighted = self.weights.size, False
        self._require_shapes()
        self._omit_missing_covariates(nan_policy)
        self._unweighted = bool((self.weights == 1).all())
        for family, columns in zip(self.families, self.columns, strict=True):
            seen = self.exact[columns]
            self.constant += (
                family.omitted(self.record[0, columns][seen]) @ self.weights[columns][seen]
            )
        self.linear = LinearPredictor.of(function, self.size)

    def recorded(self, low: Array, high: Array) -> Array:
        """The record of observations that lie between these limits."""
        return low[None]

    def log_chance(self, family: Family, arguments: list[Any], record: Array) -> Array:
        """Each observation's share of ℓ."""
        return family.log_density(arguments, record[0])

    @property
    def exact(self) -> Mask:
        """Which observations are present, and were seen exactly."""
        return (self.weights > 0) & (self.record[0] == self.record[-1])

    @property
    def cost(self) -> float:
        return self.size * self.weights.max() + self.function.overhead

    @property
    def expansion_cost(self) -> float:
        return self.linear.cost * self.cost if self.linear else super().expansion_cost

    def loglik(self, points: Array, data: Simulated | None = None) -> Array:
        read = self._reader(self._weighted(data))
        return self.function(points, lambda *given: read(*given).sum(1)[:, None], 1, self.size)[
            :, 0
        ]

    def each(self, points: Array, term: Term, shift: Array | None = None) -> Array:
        """`term` for each point and observation."""
        return self.function(points, self._reader(term), self.size, self.size, shift)

    def at(self, point: Array) -> list[tuple[Family, list[Any], slice]]:
        """Each sample's family, its arguments at one point, and its columns."""
        return list(self.parts(*self.function.at(point)))

    def parts(self, form: Any, arrays: list[Any]) -> Iterator[tuple[Family, list[Any], slice]]:
        """The same, from what the model returned."""
        first = 0
        for family, columns in zip(form[1], self.columns, strict=True):
            yield family, arrays[first : (first := first + len(family.keywords))], columns

    def draw(self, point: Array, shares: Array) -> Array:
        """Observations from uniform `shares`."""
        found = [family.draw(given, shares[..., at]) for family, given, at in self.at(point)]
        return np.where(self.weights > 0, np.concatenate(found, axis=-1), 0)

    def simulate(self, point: Array, rng: np.random.Generator, count: int) -> Array:
        return self.draw(point, rng.random((count, int(self.weights.max()), 1, self.size)))

    def phi(self, around: Array, step: float) -> Tangent:
        return Tangent(self, self.tangent_parts(around, step))

    def tangent_parts(self, around: Array, step: float) -> list[Part]:
        """What each sample adds to φ."""
        return [part_for(self, index, around, step) for index in range(len(self.samples))]

    def expand(
        self, points: Array, frames: Array, steps: Array, refine: Mask, data: Simulated | None
    ) -> Expansion:
        if not self.linear:
            return super().expand(points, frames, steps, refine, data)

        def terms(around: Array, shift: Array, data: Simulated | None) -> Array:
            return self.each(around, self._weighted(data), shift)

        return self.linear.expand(terms, points, frames, steps, data)

    def phi_slopes(
        self, phi: Any, points: Array, directions: Array, steps: Array, refined: Mask
    ) -> tuple[Array, Array]:
        if not self.linear:
            return super().phi_slopes(phi, points, directions, steps, refined)
        return self.linear.phi_slopes(phi, points, directions, steps)

    def features(self, points: Array) -> Array:
        count = np.clip(10**6 // (self.size * len(points)), 3, 2 * self.parameters.size + 3)
        shares = np.linspace(0.05, 0.95, count)[:, None].repeat(self.size, axis=1)

        def chances(y: Array) -> Array:
            found = self.each(points, lambda family, given, at, _: family.call("cdf", given, y[at]))
            return found[:, self.weights > 0]

        return np.hstack(list(map(chances, self.draw(points[0], shares))))

    def confirm(self, points: Array) -> bool:
        read = self._reader(self._weighted(None))
        if not (agreed := self.function.confirm(points, read, self.size, self.size)):
            self.linear = None
        return agreed

    def fault(self) -> str:
        terms = self.each(self.parameters.start[None], self._weighted(None))[0]
        first = int(np.argmax(~np.isfinite(terms)))
        if np.isnan(terms[first]):
            return (
                f"The model gives no valid distribution for {self._element(first)} at start. Check "
                "start, and look for missing values among the covariates"
            )
        if np.isinf(terms[first]):
            return (
                f"The data must lie inside the support of the model, but {self._element(first)} is "
                f"{self.record[0, first]:.15g}, whose density is 0 or infinite at start"
            )
        for family, sample in zip(self.families, self.samples, strict=True):
            if not family.discrete and np.ptp([sample.low, sample.high]) == 0:
                return f"There is no spread in {sample.name}: it is constant"
        return ""

    def _weighted(self, data: Simulated | None) -> Term:
        def term(family: Family, arguments: list[Any], columns: slice, rows: slice) -> Any:
            weights = self.weights[columns]
            if data is None:
                return times(weights, self.log_chance(family, arguments, self.record[:, columns]))
            repeats = np.moveaxis(data.sets[data.owners[rows], ..., columns], 0, 2)
            return sum(
                times(weights > count, self.log_chance(family, arguments, record))
                for count, record in enumerate(repeats)
            )

        def times(weights: Any, values: Array) -> Any:
            return values if self._unweighted else np.where(weights > 0, weights * values, 0)

        return term

    def _reader(self, term: Term) -> Reader:
        def read(form: Any, arrays: list[Any], rows: slice) -> Array:
            found = np.empty((rows.stop - rows.start, self.size))
            for family, arguments, columns in self.parts(form, arrays):
                found[:, columns] = term(family, arguments, columns, rows)
            return found

        return read

    def _element(self, column: int) -> str:
        index = next(i for i, columns in enumerate(self.columns) if column < columns.stop)
        return f"{self.samples[index].name}[{column - self.columns[index].start}]"

    def _require_shapes(self) -> None:
        parts = self.parts(self.function.form, self.function.arrays)
        for (family, arguments, _), sample in zip(parts, self.samples, strict=True):
            for shape in map(np.shape, arguments or [family.log_density([], sample.low[0])]):
                if shape not in ((), (1,), sample.low.shape):
                    raise ValueError(
                        f"model must give the distribution of {sample.name} one value of each "
                        f"argument, or one for each of its {sample.low.size:,} observations, but "
                        f"one has shape {shape}"
                    )

    def _omit_missing_covariates(self, nan_policy: str) -> None:
        """A covariate is missing where the model gives NaN whatever the parameters are."""
        arrays, start = self.function.arrays, self.parameters.start
        if arrays and not any(np.isnan(array).any() for array in arrays):
            return
        tries = start * np.array([1, -1, 0, 1e-3, 1e3])[:, None]
        missing = np.isnan(self.each(tries, self._weighted(None))).all(axis=0)
        if missing.any() and self.weights[~missing].any():
            checks.require(
                nan_policy == "omit",
                f"the model gives NaN for {self._element(int(missing.argmax()))}, but covariates "
                "must be free of missing values unless nan_policy='omit'",
            )
            self.weights[missing] = 0
