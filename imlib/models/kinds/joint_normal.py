"""Dependent observations: a model that returns `stats.multivariate_normal`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.models.evaluation.batching import Batched, Reader
from imlib.models.likelihood import Likelihood, Phi, Simulated, require_size, slopes

MAX_DIMENSION = 2_000


class JointNormal(Likelihood):
    """One draw from the distribution, or several in the rows of a matrix."""

    def __init__(self, function: Batched, data: Any, nan_policy: str) -> None:
        self.function, self.functions, self.parameters = function, [function], function.parameters
        self.dimension = function.arrays[1].shape[0]
        (y,) = checks.samples({"data": data}, axis=-1, nan_policy=nan_policy, least=1)
        if y.ndim > 2 or y.shape[-1] != self.dimension:
            raise ValueError(
                f"data must hold the {self.dimension:,} values of the model's multivariate_normal, "
                f"or rows of them, but it has shape {y.shape}"
            )
        checks.require_size("data", self.dimension, MAX_DIMENSION, "jointly normal values")
        require_size(y.size, self.parameters.size)
        # One draw loses its missing values, and a matrix loses its incomplete rows.
        y = y[None] if y.ndim == 1 else y[~np.isnan(y).any(axis=1)]
        checks.require(len(y) > 0, "data needs at least 1 row with no missing value")
        self.kept = np.flatnonzero(y[0] == y[0])
        self.y = y[:, self.kept]
        self.size = self.y.size
        self.constant = -0.5 * self.size * np.log(2 * np.pi)

    @property
    def cost(self) -> float:
        side = self.kept.size
        return 400 + self.size + side**2 / 2 + side**3 / 1000 + self.function.overhead

    def loglik(self, points: Array, data: Simulated | None = None) -> Array:
        return self.function(points, self._density(data), 1, self.dimension**2)[:, 0]

    def simulate(self, point: Array, rng: np.random.Generator, count: int) -> Array:
        (mean,), (covariance,) = self._moments(point[None])
        return mean + rng.standard_normal((count, *self.y.shape)) @ np.linalg.cholesky(covariance).T

    def phi(self, around: Array, step: float) -> Phi:
        """Skovgaard's: the covariance of ℓ(θ) with the score at the maximum, by trace formulas."""
        from scipy.linalg import cho_solve

        means, covariances = self._moments(around)
        mean_slopes, covariance_slopes = slopes(means, step), slopes(covariances, step)

        def one(mean: Array, factor: Array, _: int) -> Array:
            precision = cho_solve((factor, True), np.eye(len(factor)), check_finite=False)
            traces = np.tensordot(covariance_slopes, precision)
            return mean_slopes @ precision @ (mean - means[0]) - traces / 2

        read = self._reader(one)
        return lambda points: self.function(points, read, points.shape[1], self.dimension**2)

    def features(self, points: Array) -> Array:
        means, covariances = self._moments(points)
        unit = np.sqrt(covariances[0].diagonal().mean())
        return np.hstack([means / unit, covariances.reshape(len(points), -1) / unit**2])

    def confirm(self, points: Array) -> bool:
        return self.function.confirm(points, self._density(None), 1, self.dimension**2)

    def _density(self, data: Simulated | None) -> Reader:
        from scipy.linalg.lapack import dtrtrs

        def one(mean: Array, factor: Array, row: int) -> float:
            y = self.y if data is None else data.sets[data.owners[row]]
            whitened = dtrtrs(factor, (y - mean).T, lower=True)[0]
            return -len(y) * np.log(factor.diagonal()).sum() - np.vdot(whitened, whitened) / 2

        return self._reader(one)

    def _reader(self, one: Callable[[Array, Array, int], Any]) -> Reader:
        """Read ``one(mean, Cholesky factor, row)``; NaN where there is no such factor."""
        from scipy.linalg.lapack import dpotrf

        def read(_: Any, arrays: list[Any], rows: slice) -> Array:
            found = []
            moments = self._marginal(arrays, rows.stop - rows.start)
            for row, (mean, covariance) in enumerate(zip(*moments, strict=True), rows.start):
                factor, failed = dpotrf(covariance, lower=True)
                found.append(one(mean, factor * np.nan if failed else factor, row))
            return np.reshape(found, (len(found), -1))

        return read

    def _marginal(self, arrays: list[Any], count: int) -> tuple[Array, Array]:
        side = self.dimension
        mean = np.broadcast_to(arrays[0], (count, side))
        covariance = np.broadcast_to(arrays[1], (count, side, side))
        if self.kept.size == side:
            return mean, covariance
        return mean[:, self.kept], covariance[:, self.kept[:, None], self.kept]

    def _moments(self, points: Array) -> tuple[Array, Array]:
        side = self.kept.size

        def read(_: Any, arrays: list[Any], rows: slice) -> Array:
            mean, covariance = self._marginal(arrays, rows.stop - rows.start)
            return np.hstack([mean, covariance.reshape(len(mean), -1)])

        found = self.function(points, read, side + side**2, self.dimension**2)
        return found[:, :side], found[:, side:].reshape(-1, side, side)
