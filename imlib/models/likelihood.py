"""The one interface through which the fitter, the profile and the methods see a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array, Mask
from imlib.core.search import Rows
from imlib.models.evaluation.batching import Batched
from imlib.models.evaluation.derivatives import Expansion, expand, jacobian, stencil
from imlib.models.evaluation.parameters import Parameters

MAX_OBSERVATIONS, MAX_PARAMETERS, MAX_WORK = 10**6, 100, 10**8

Phi: TypeAlias = Callable[[Array], Array]
"""The local canonical parameter φ, with a row for each point."""


class Simulated(NamedTuple):
    """Simulated data sets, one to a row, and which of them belongs to each point."""

    sets: Array
    owners: Rows

    def repeat(self, count: int) -> "Simulated":
        """The same, when each point has become `count` points."""
        return Simulated(self.sets, self.owners.repeat(count))


class Likelihood(ABC):
    """A log likelihood at many points, of the observed data or of simulated ones.

    A kind supplies the abstract methods. It may also replace the derivatives by quicker ones.
    Everything is called with NumPy's warnings off, and is NaN where the model is not defined.
    """

    parameters: Parameters
    size: int
    """The number of observations."""
    functions: Sequence[Batched] = ()
    """The user's functions that it goes on calling."""
    constant = 0.0
    """What `loglik` leaves out."""
    unimodal = False
    """Whether it is known to be smooth and to have one mode, which spares the search for more."""
    can_simulate = True
    """Without this there is no `simulate`, and no `phi`."""
    residual_df = 0.0
    """For a normal linear model whose last parameter is the variance, its degrees of freedom."""

    @abstractmethod
    def loglik(self, points: Array, data: Simulated | None = None) -> Array:
        """ℓ at each point."""

    @abstractmethod
    def simulate(self, point: Array, rng: np.random.Generator, count: int) -> Array:
        """Data sets, one to a row. With the same `rng`, they should move smoothly with `point`."""

    @abstractmethod
    def phi(self, around: Array, step: float) -> Phi:
        """φ, given the maximum and the points one `step` `either_side` of it."""

    @abstractmethod
    def features(self, points: Array) -> Array:
        """Numbers that change whenever the distribution of the data does."""

    def confirm(self, points: Array) -> bool:
        """Whether evaluating many points at once has given what ordinary calls give."""
        return True

    def fault(self) -> str:
        """What is wrong with the data or the start, if this kind can tell, after a failure."""
        return ""

    @property
    def cost(self) -> float:
        """The work in one value of ℓ, counted in evaluations of a simple density."""
        return self.size + sum(function.overhead for function in self.functions)

    @property
    def expansion_cost(self) -> float:
        """The same for one gradient and Hessian."""
        return self.cost * len(stencil(self.parameters.size))

    def expand(
        self, points: Array, frames: Array, steps: Array, refine: Mask, data: Simulated | None
    ) -> Expansion:
        """ℓ, its gradient and its Hessian along the columns of each point's frame."""
        data = data and data.repeat(len(stencil(frames.shape[2])))
        return expand(lambda around: self.loglik(around, data), points, frames, steps, refine)

    def phi_slopes(
        self, phi: Phi, points: Array, directions: Array, steps: Array, refined: Mask
    ) -> tuple[Array, Array]:
        """φ, and its derivatives along the columns of `directions`."""
        return jacobian(phi, points, directions, steps, refined)


def require_size(observations: int, parameters: int) -> None:
    """Refuse a model above the stated limits."""
    checks.require_size("the model", parameters, MAX_PARAMETERS, "parameters")
    checks.require_size("data", observations, MAX_OBSERVATIONS, "observations")
    work = observations * parameters**2
    checks.require_size("the model", work, MAX_WORK, "observations times parameters squared")


def slopes(values: Array, step: float) -> Array:
    """The derivatives of anything that was evaluated at the points given to `Likelihood.phi`."""
    forward, backward = np.split(values[1:], 2)
    return (forward - backward) / (2 * step)
