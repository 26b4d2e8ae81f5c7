"""Any other model: the user's own log likelihood and, for some methods, a simulator."""

import inspect
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from imlib.core import checks
from imlib.core.blocks import blocks
from imlib.core.checks import Array
from imlib.models.evaluation.batching import Quantity
from imlib.models.evaluation.parameters import Parameters
from imlib.models.evaluation.snapshot import snapshot
from imlib.models.likelihood import Likelihood, Phi, Simulated, require_size, slopes

_SKOVGAARD_SETS = 2_000
"""The data sets behind r*. They leave it an error of about 0.01."""

_MISMATCH = 0.15
"""The most that the mean score may be, in standard deviations: nearly 7 standard errors."""


class Custom(Likelihood):
    """``loglik(y, **parameters)``, which may give terms to be summed; ``simulate(rng, ...)``."""

    def __init__(
        self, parameters: Parameters, data: Any, loglik: Any, simulate: Any, nan_policy: str
    ) -> None:
        _require_signature("loglik", loglik, "data", parameters.names)
        if simulate is not None:
            _require_signature("simulate", simulate, "rng", parameters.names)
        if isinstance(data, Mapping) or hasattr(data, "columns"):
            raise ValueError(
                "data must be an array of the responses, which loglik is given. Let loglik refer "
                "to the other columns itself"
            )
        if nan_policy != "raise":
            raise ValueError(
                "nan_policy must be 'raise' with loglik, which alone knows what to omit"
            )
        (y,) = checks.samples({"data": data}, axis=-1, nan_policy=nan_policy, least=1)
        self.y, self.size, self.parameters = y.reshape(np.shape(data)).copy(), y.size, parameters
        require_size(y.size, parameters.size)
        self._loglik, self._simulate = snapshot(loglik), snapshot(simulate)
        self.can_simulate, self._confirmed = simulate is not None, False
        self._observed = Quantity("loglik", partial(self._loglik, self.y), parameters)
        self.functions = [self._observed]

    @cached_property
    def _of_any_data(self) -> Quantity:
        """The log likelihood with the data as one more parameter, so that both can vary at once."""
        own, loglik = self.parameters, self._loglik
        bounds = {name: own.spaces[own.blocks[name].flat[0]] for name in own.names}
        parameters = Parameters(
            {"the data": self.y, **own.named(own.start)},
            {name: (space.low, space.high) for name, space in bounds.items()},
        )
        return Quantity("loglik", lambda **all_: loglik(all_.pop("the data"), **all_), parameters)

    def loglik(self, points: Array, data: Simulated | None = None) -> Array:
        if data is None:
            return self._observed.total(points)
        sets, found = data.sets.reshape(len(data.sets), -1), np.empty(len(points))
        for rows in blocks(len(points), self.size, 2**20):
            joined = np.hstack([sets[data.owners[rows]], points[rows]])
            if not self._confirmed:
                self._confirmed = self._of_any_data.confirm_at(joined[::-1][:3])
            found[rows] = self._of_any_data.total(joined)
        return found

    def simulate(self, point: Array, rng: np.random.Generator, count: int) -> Array:
        named = self.parameters.named(point)
        sets = checks.values(
            "simulate's result", [self._simulate(rng, **named) for _ in range(count)]
        )
        if sets.shape[1:] != self.y.shape:
            raise ValueError(
                f"simulate must return one data set of shape {self.y.shape}, like data, but it "
                f"returned one of shape {sets.shape[1:]}"
            )
        return sets

    def phi(self, around: Array, step: float) -> Phi:
        """Skovgaard's: the covariance of ℓ(θ) with the score, over data simulated at the top."""
        sets = self.simulate(around[0], np.random.default_rng(0), _SKOVGAARD_SETS)
        scores = slopes(self._on_each(around, sets), step)
        means = scores.mean(axis=1, keepdims=True)
        if (np.abs(means) > _MISMATCH * scores.std(axis=1, keepdims=True)).any():
            raise ValueError(
                "simulate and loglik must describe the same model, but the slope of loglik is not "
                "0 on average over the simulated data"
            )
        scores -= means
        return lambda points: self._on_each(points, sets) @ scores.T

    def features(self, points: Array) -> Array:
        """ℓ of the data in other orders and with some values raised, where that is defined."""
        rng, count = np.random.default_rng(0), 2 * self.parameters.size + 10
        sets = rng.choice(np.atleast_1d(self.y), (count, *self.y.shape[:1]))
        return self._on_each(
            points, np.concatenate([sets, sets + rng.integers(2, size=sets.shape)])
        )

    def confirm(self, points: Array) -> bool:
        return self._observed.confirm_at(points)

    def fault(self) -> str:
        return "Check too that loglik is the log likelihood itself, and not its negative"

    def _on_each(self, points: Array, sets: Array) -> Array:
        data = Simulated(sets, np.arange(len(sets)))
        return np.array([self.loglik(np.tile(point, (len(sets), 1)), data) for point in points])


def _require_signature(role: str, function: Any, first: str, names: list[str]) -> None:
    try:
        inspect.signature(function).bind(None, **dict.fromkeys(names))
    except TypeError as error:
        wanted = ", ".join([first, *names])
        raise ValueError(f"{role} must be a function of ({wanted}), but: {error}") from None
