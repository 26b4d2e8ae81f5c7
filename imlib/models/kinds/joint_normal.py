"""Dependent observations: a model that returns `stats.multivariate_normal`."""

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
        return 100 + self.size + side**2 / 2 + side**3 / 1000 + self.function.overhead

    def loglik(self, points: Array, data: Simulated | None = None) -> Array:
        return self.function(points, self._density(data), 1, self.dimension**2 // 4 + self.size)[
            :, 0
        ]

    def simulate(self, point: Array, rng: np.random.Generator, count: int) -> Array:
        (mean,), (covariance,) = self._moments(point[None])
        return mean + rng.standard_normal((count, *self.y.shape)) @ np.linalg.cholesky(covariance).T

    def phi(self, around: Array, step: float) -> Phi:
        """Skovgaard's: the covariance of ℓ(θ) with the score at the maximum, by trace formulas."""
        means, covariances = self._moments(around)
        mean_slopes, covariance_slopes = slopes(means, step), slopes(covariances, step)

        def read(_: Any, arrays: list[Any], rows: slice) -> Array:
            mean, covariance = self._marginal(arrays, rows)
            precision = np.linalg.inv(covariance)
            shifts = (precision @ (mean - means[0])[..., None])[..., 0] @ mean_slopes.T
            return shifts - np.tensordot(precision, covariance_slopes.T, ([1, 2], [0, 1])) / 2

        return lambda points: self.function(points, read, points.shape[1], self.dimension**2)

    def features(self, points: Array) -> Array:
        means, covariances = self._moments(points)
        unit = np.sqrt(covariances[0].diagonal().mean())
        return np.hstack([means / unit, covariances.reshape(len(points), -1) / unit**2])

    def confirm(self, points: Array) -> bool:
        return self.function.confirm(points, self._density(None), 1, self.dimension**2)

    def _density(self, data: Simulated | None) -> Reader:
        def read(_: Any, arrays: list[Any], rows: slice) -> Array:
            mean, covariance = self._marginal(arrays, rows)
            y = self.y if data is None else data.sets[data.owners[rows]]
            factor, whitened = _cholesky(covariance), y - mean[:, None]
            pivots = factor.diagonal(0, 1, 2)
            for i in range(self.kept.size):  # Forward substitution, which NumPy can't batch.
                whitened[..., i] -= np.vecdot(whitened[..., :i], factor[:, None, i, :i])
                whitened[..., i] /= pivots[:, i, None]
            squares = np.vecdot(whitened, whitened).sum(axis=1, keepdims=True)
            return -len(self.y) * np.log(pivots).sum(axis=1, keepdims=True) - squares / 2

        return read

    def _marginal(self, arrays: list[Any], rows: slice) -> tuple[Array, Array]:
        side, count = self.dimension, rows.stop - rows.start
        mean = np.broadcast_to(arrays[0], (count, side))
        covariance = np.broadcast_to(arrays[1], (count, side, side))
        if self.kept.size == side:
            return mean, covariance
        return mean[:, self.kept], covariance[:, self.kept[:, None], self.kept]

    def _moments(self, points: Array) -> tuple[Array, Array]:
        side = self.kept.size

        def read(_: Any, arrays: list[Any], rows: slice) -> Array:
            mean, covariance = self._marginal(arrays, rows)
            return np.hstack([mean, covariance.reshape(len(mean), -1)])

        found = self.function(points, read, side + side**2, self.dimension**2)
        return found[:, :side], found[:, side:].reshape(-1, side, side)


def _cholesky(matrices: Array) -> Array:
    """Each matrix's factor, or NaN if it has none."""
    try:
        return np.asarray(np.linalg.cholesky(matrices), float)
    except np.linalg.LinAlgError:
        if len(matrices) == 1:
            return matrices * np.nan
        return np.concatenate([_cholesky(half) for half in np.array_split(matrices, 2)])
