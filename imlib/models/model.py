"""A user's model and data, as a log likelihood and an interest parameter at many points."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.core.space import REAL
from imlib.models.batching import Batched, Reader
from imlib.models.distributions import Distribution, split
from imlib.models.parameters import Parameters

MAX_OBSERVATIONS = 10**6
MAX_WORK = 10**8


@contextmanager
def quietly() -> Iterator[None]:
    """Trial points overflow and leave the model's domain, which their values show well enough."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


@dataclass(frozen=True)
class Sample:
    """Observations that share a distribution. Missing ones keep their place beside covariates."""

    name: str
    y: Array
    kept: slice | Rows
    columns: slice


class Model:
    """The log likelihood of independent observations, in one sample or several."""

    def __init__(self, data: Any, function: Any, parameters: Parameters, nan_policy: str) -> None:
        self.parameters = parameters
        self.function = Batched("model", function, parameters, split)
        several, self.distributions = self.function.frame
        count = len(self.distributions)
        if several and not (isinstance(data, tuple | list) and len(data) == count > 0):
            raise ValueError(
                f"data must be a tuple of {count} samples, one for each distribution of the model"
            )
        self.samples: list[Sample] = []
        self.width, self.constant = 0, 0.0
        for index, distribution in enumerate(self.distributions):
            name, values = (f"data[{index}]", data[index]) if several else ("data", data)
            y, kept = _observations(name, values, distribution, nan_policy)
            self.samples.append(Sample(name, y, kept, slice(self.width, self.width + y.size)))
            self.width += y.size
            self.constant += float(distribution.omitted(y)[kept].sum())
        checks.require_size("data", self.width, MAX_OBSERVATIONS, "observations")
        work = self.width * parameters.size**2
        checks.require_size("the model", work, MAX_WORK, "observations times parameters squared")
        self.y = np.concatenate([sample.y for sample in self.samples])
        self.kept = np.concatenate([np.arange(self.width)[s.columns][s.kept] for s in self.samples])
        self._require_shapes()

    def loglik(self, points: Array, data: Array | None = None, owners: Rows | None = None) -> Array:
        """ℓ less `constant` at each point, of the data or else of its owner's row of `data`."""

        def total(distribution: Distribution, arguments: list[Any], index: int, rows: slice) -> Any:
            sample = self.samples[index]
            y = sample.y if data is None or owners is None else data[owners[rows], sample.columns]
            return distribution.log_density(arguments, y)[..., sample.kept].sum(axis=-1)

        return self.sum(points, lambda *parts: total(*parts)[..., None], 1)[:, 0]

    def sum(self, points: Array, term: Callable[..., Array], columns: int, depth: int = 1) -> Array:
        """The sum over samples of ``term(distribution, arguments, index, rows)`` at each point."""

        def read(frame: Any, arrays: list[Any], rows: slice) -> Any:
            return sum(term(*part, rows) for part in _parts(frame, arrays))

        return self.function(points, read, columns, self.width * depth)

    def each(self, points: Array, term: Callable[..., Array]) -> Array:
        """``term(distribution, arguments, columns, rows)`` for each point and observation."""
        return self.function(points, self._reader(term), self.width, self.width)

    def confirm(self, points: Array) -> bool:
        """Whether evaluating many points at once has given what ordinary calls give."""
        read = self._reader(
            lambda d, arguments, columns, _: d.log_density(arguments, self.y[columns])
        )
        return self.function.confirm(points, read, self.width, self.width)

    def _reader(self, term: Callable[..., Array]) -> Reader:
        def read(frame: Any, arrays: list[Any], rows: slice) -> Array:
            found = np.empty((rows.stop - rows.start, self.width))
            for distribution, arguments, index in _parts(frame, arrays):
                columns = self.samples[index].columns
                found[:, columns] = term(distribution, arguments, columns, rows)
            return found

        return read

    def _require_shapes(self) -> None:
        for distribution, arguments, index in _parts(self.function.frame, self.function.arrays):
            name, size = self.samples[index].name, self.samples[index].y.size
            if not arguments:
                try:
                    arguments = [distribution.log_density([], self.samples[index].y[0])]
                except TypeError:
                    raise ValueError(
                        "model must return a distribution with its parameters, as in "
                        f"stats.{distribution.name}(...), but it returned the family alone"
                    ) from None
            for shape in map(np.shape, arguments):
                if shape not in ((), (1,), (size,)):
                    raise ValueError(
                        f"model must give the distribution of {name} one value of each argument, "
                        f"or one for each of its {size:,} observations, but one has shape {shape}"
                    )


class Scalar:
    """A function of the parameters that gives one number."""

    def __init__(self, role: str, function: Any, parameters: Parameters) -> None:
        self.function = Batched(role, function, parameters)
        (value,) = self.function.arrays
        if np.size(value) != 1 or np.asarray(value).dtype.kind not in "iuf":
            raise ValueError(f"{role} must return one number, but at start it gives {value!r}")

    def __call__(self, points: Array) -> Array:
        return self.function(points, self._read, 1)[:, 0]

    def confirm(self, points: Array) -> bool:
        """Whether evaluating many points at once has given what ordinary calls give."""
        return self.function.confirm(points, self._read, 1)

    @staticmethod
    def _read(_: None, arrays: list[Any], rows: slice) -> Array:
        return np.asarray(arrays[0], float)


class Interest:
    """ψ on the search scale of its space: one coordinate of a point, or a function."""

    def __init__(self, interest: Any, parameters: Parameters) -> None:
        self.index: int | None = None
        self.function: Scalar | None = None
        self.centre = self.error = math.nan  # The estimate and its standard error, once fitted.
        if callable(interest):
            self.function, self.space = Scalar("interest", interest, parameters), REAL
            name = getattr(interest, "__name__", "<lambda>")
            self.label = "The interest parameter" if name == "<lambda>" else name
        else:
            self.label = checks.choice("interest, if not a function,", interest, parameters.labels)
            self.index = parameters.labels.index(interest)
            self.space = parameters.spaces[self.index]

    def __call__(self, points: Array) -> Array:
        return points[:, self.index] if self.function is None else self.function(points)

    def departure(self, points: Array, targets: Array | None = None, groups: int = 0) -> Array:
        """ψ less its target, on a scale that stays smooth where a ratio passes through infinity.

        Without `targets`, the first point in each of `groups` equal runs is that run's target.
        """
        psi = self(points)
        if targets is None:
            targets = psi[:: psi.size // groups].repeat(psi.size // groups)
        offset = targets - self.centre
        # The scale has a pole of its own, kept well behind the estimate or, from afar, at it.
        behind = np.copysign(100 * self.error, offset) * np.exp(-np.abs(offset / self.error))
        return 1 / (1 / (psi - targets) + 1 / (offset + behind))


def _parts(frame: Any, arrays: list[Any]) -> Iterator[tuple[Distribution, list[Any], int]]:
    first = 0
    for index, distribution in enumerate(frame[1]):
        yield distribution, arrays[first : (first := first + len(distribution.keywords))], index


def _observations(
    name: str, values: Any, distribution: Distribution, nan_policy: str
) -> tuple[Array, slice | Rows]:
    kind: checks.Kind = "count" if distribution.poisson else "finite"
    (y,) = checks.samples({name: values}, axis=0, nan_policy=nan_policy, least=1, kind=kind)
    if y.ndim > 1:
        raise ValueError(
            f"{name} must be one-dimensional, but it has shape {np.shape(values)}. For several "
            "samples, the model returns a tuple of distributions"
        )
    present = y == y
    if distribution.discrete and not distribution.poisson:
        allowed = f"whole numbers for the distribution {distribution.name}"
        checks.require_values((y == np.floor(y)) | ~present, name, y, allowed)
    kept = slice(None) if present.all() else np.flatnonzero(present)
    return np.where(present, y, y[kept][0]), kept
