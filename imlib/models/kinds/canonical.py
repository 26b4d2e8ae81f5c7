"""Logistic and log-linear regression, whose derivatives are known and whose φ is beta itself."""

import numpy as np
from scipy.special import expit, gammaln, xlogy

from imlib.core.blocks import blocks
from imlib.core.checks import Array, Mask
from imlib.models.evaluation.derivatives import EPS, Expansion
from imlib.models.evaluation.families import split
from imlib.models.evaluation.parameters import Parameters
from imlib.models.likelihood import Likelihood, Phi, Simulated

_PRODUCTS_AT_ONCE = 2**15


class Canonical(Likelihood):
    """ℓ = Σ yη − b(η) with η = X @ beta + offset: binomial given `trials`, or else Poisson."""

    unimodal = True

    def __init__(
        self, parameters: Parameters, design: Array, offset: Array, y: Array, trials: Array | None
    ) -> None:
        self.parameters, self.size = parameters, y.size
        self.design = np.asfortranarray(design)  # Every product is with its transpose.
        self.offset, self.y, self.trials = offset, y, trials
        ways = -gammaln(y + 1)
        if trials is not None:
            ways += gammaln(trials + 1) - gammaln(trials - y + 1)
        self.constant, self._noise = ways.sum(), EPS * (xlogy(y, y + 1) + y).sum()

    @property
    def expansion_cost(self) -> float:
        return self.size * (1 + self.parameters.size**2 / 50)

    def loglik(self, points: Array, data: Simulated | None = None) -> Array:
        found = np.empty(len(points))
        for rows in blocks(len(points), self.size):
            eta, y = self.features(points[rows]), self._responses(data, rows)
            found[rows] = (y * eta - self._cumulant(eta)[0]).sum(axis=1)
        return found

    def expand(
        self, points: Array, frames: Array, steps: Array, refine: Mask, data: Simulated | None
    ) -> Expansion:
        count, _, size = frames.shape
        value, gradient = np.empty(count), np.empty((count, size))
        hessian = np.empty((count, size, size))
        for rows in blocks(count, self.size):
            eta, y = self.features(points[rows]), self._responses(data, rows)
            cumulant, mean, variance = self._cumulant(eta, derivatives=True)
            value[rows] = (y * eta - cumulant).sum(axis=1)
            gradient[rows] = (((y - mean) @ self.design)[:, None] @ frames[rows])[:, 0]
            spreads = np.sqrt(variance)[:, None]
            for some in blocks(len(eta), self.design.size, _PRODUCTS_AT_ONCE):
                along = frames[rows][some].mT @ self.design.T
                along *= spreads[some]
                hessian[rows][some] = along @ along.mT
        return Expansion(value, gradient, -hessian, np.full(count, self._noise), steps < 0)

    def simulate(self, point: Array, rng: np.random.Generator, count: int) -> Array:
        from scipy import stats

        eta, trials = self.features(point), self.trials
        counts = stats.poisson(np.exp(eta)) if trials is None else stats.binom(trials, expit(eta))
        (_, (family,)), arguments = split(counts)
        return family.draw(arguments, rng.random((count, self.size)))

    def phi(self, around: Array, step: float) -> Phi:
        return np.asarray

    def phi_slopes(
        self, phi: Phi, points: Array, directions: Array, steps: Array, refined: Mask
    ) -> tuple[Array, Array]:
        return points, directions

    def features(self, points: Array) -> Array:
        return points @ self.design.T + self.offset

    def _responses(self, data: Simulated | None, rows: slice) -> Array:
        return self.y if data is None else data.sets[data.owners[rows]]

    def _cumulant(self, eta: Array, derivatives: bool = False) -> tuple[Array, ...]:
        """b(η) and, if asked, the mean b′ and the variance b″."""
        if self.trials is None:
            return (np.exp(eta),) * 3
        odds = np.exp(-np.abs(eta))  # These are the odds of the rarer outcome: they can't overflow.
        cumulant = self.trials * (np.maximum(eta, 0) + np.log1p(odds))
        if not derivatives:
            return (cumulant,)
        commoner = self.trials / (1 + odds)
        return cumulant, commoner * np.where(eta > 0, 1, odds), commoner * odds / (1 + odds)
