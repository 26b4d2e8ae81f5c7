"""The tangent exponential model: the local canonical parameter φ(θ) from which r* gets its q.

For each kind of observation, φ is a weighted sum of log densities at a few values of y:

- continuous: ∂ℓ/∂y, weighted by V = −(∂F/∂θ)/f, how y moves with θ at a fixed quantile
  (Fraser, Reid and Wu);
- a count from an exponential family: the slope of ℓ in y, weighted by ∂E(y)/∂θ;
- any other count: log p(k; θ) over the support, weighted by ∂p(k)/∂θ (Davison, Fraser and Reid).

The weights are derivatives at the overall maximum, along the columns of its frame.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from imlib.core import checks
from imlib.core.checks import Array
from imlib.models.derivatives import either_side, jacobian, step_size
from imlib.models.distributions import Distribution
from imlib.models.fits import Fits
from imlib.models.model import Model

_EXPONENTIAL_FAMILIES = {"bernoulli", "binom", "Binomial", "geom", "poisson"}
_NODES = 200
_FAINT = 1e-6
_MAX_WEIGHTS = 5 * 10**7


class Tangent:
    """φ for one fitted model."""

    def __init__(self, model: Model, top: Fits) -> None:
        self.model, self._step = model, float(step_size(top.noise)[0])
        self._stencil = either_side(top.point, self._step * top.frame)[0]
        self._terms = [
            (self._continuous if not distribution.discrete else self._counts)(index)
            for index, distribution in enumerate(model.distributions)
        ]
        self._depth = max(len(nodes) for nodes, _ in self._terms)
        (self.centre,), (slopes,) = jacobian(
            self.phi, top.point, top.frame, step_size(top.noise), top.refined
        )
        self.log_volume = float(np.linalg.slogdet(slopes)[1])
        checks.require(
            np.isfinite(self.log_volume),
            "r* needs the derivative of the distribution function at each observation, which "
            "SciPy does not give accurately here; use method='r' or 'bootstrap'",
        )

    def phi(self, points: Array) -> Array:
        """φ at each point."""
        return self.model.sum(points, self._term, points.shape[1], self._depth)

    def log_q(self, fits: Fits) -> Array:
        """log|q| at constrained fits. Their frames and the top's make both informations 1."""
        phi, tangents = jacobian(
            self.phi, fits.point, fits.frame[:, :, 1:], step_size(fits.noise), fits.refined
        )
        matrix = np.concatenate([(self.centre - phi)[..., None], tangents], axis=2)
        return np.linalg.slogdet(matrix)[1] - self.log_volume

    def _term(self, distribution: Distribution, arguments: list[Any], index: int, _: slice) -> Any:
        (nodes, weights), kept = self._terms[index], self.model.samples[index].kept
        logs = distribution.log_density(arguments, nodes[:, None])[..., kept]
        # The weights of an observation sum to 0, so one node serves as the others' baseline.
        rises = logs[1:] - logs[0]
        if not distribution.discrete and (np.abs(rises).max(axis=-1) < _FAINT).any():
            rises = _widened(
                lambda y: distribution.log_density(arguments, y)[..., kept], nodes, rises
            )
        return (rises @ weights).sum(axis=0)

    def _read(self, index: int, points: Array, method: str, *values: Array) -> Array:
        """A method of one sample's distribution: a row for each point."""

        def term(distribution: Distribution, arguments: list[Any], which: int, _: slice) -> Any:
            if which != index:
                return 0.0
            if method == "log_density":
                return distribution.log_density(arguments, *values)
            return distribution.call(method, arguments, *values)

        return self.model.sum(points, term, self.model.samples[index].y.size)

    def _slopes(self, values: Array) -> Array:
        middle = (len(values) + 1) // 2
        return (values[1:middle] - values[middle:]) / (2 * self._step)

    def _continuous(self, index: int) -> tuple[Array, Array]:
        sample, stencil = self.model.samples[index], self._stencil
        y, log_density = sample.y, self._read(index, stencil[:1], "log_density", sample.y)
        tails = self._read(index, stencil, "cdf", y)
        upper = tails[0] > 0.999
        if upper.any():
            tails = np.where(upper, -self._read(index, stencil, "sf", y), tails)
        ratios = tails / np.exp(log_density)
        if (lost := ~(np.abs(tails[0]) > 1e-290)).any():
            below, above = (self._read(index, stencil, name, y) for name in ("logcdf", "logsf"))
            exact = np.where(upper, -np.exp(above - log_density), np.exp(below - log_density))
            ratios = np.where(lost, exact, ratios)
        motion = -self._slopes(ratios)
        # As far as y moves over the stencil: that is in its own units, and inside the support.
        reach = np.maximum(self._step * np.abs(motion).max(axis=0), 64 * np.spacing(np.abs(y)))
        nodes = np.array([y - reach, y + reach])
        return nodes, (motion / (nodes[1] - nodes[0])).T[None, sample.kept]

    def _counts(self, index: int) -> tuple[Array, Array]:
        sample, top = self.model.samples[index], self._stencil[:1]
        if self.model.distributions[index].name in _EXPONENTIAL_FAMILIES:
            means = self._read(index, self._stencil, "mean")
            y, reach = sample.y, np.maximum(np.floor(self._read(index, top, "std")[0]), 1)
            above, below = (
                self._read(index, top, "log_density", y + s * reach)[0] > -np.inf for s in (1, -1)
            )
            reach *= np.where(above, 1, -1.0 * below)
            slopes = np.where(reach != 0, self._slopes(means) / reach, 0)
            return np.array([y, y + reach]), slopes.T[None, sample.kept]
        nodes, shares = self._support(index)
        unit = "terms in the sum over its support"
        checks.require_size(sample.name, nodes.size * top.size, _MAX_WEIGHTS, unit)
        weights = np.empty((*nodes.shape, top.size))
        for row, node in enumerate(nodes):
            logs = self._read(index, self._stencil, "log_density", node)
            shares[row] *= np.exp(logs[0])
            weights[row] = self._slopes(logs).T
        shares /= shares.sum(axis=0)
        # The scores are centred, so that the weights sum to 0 although the sum is cut short.
        weights -= np.einsum("ki,kij->ij", shares, weights)
        weights *= shares[..., None]
        return nodes, weights[1:, sample.kept]

    def _support(self, index: int) -> tuple[Array, Array]:
        """Counts that span the support, and how many each stands for: 1, unless it is very wide."""
        top = self._stencil[:1]
        low, first, centre, third, high = (
            self._read(index, top, "ppf", np.array(share))[0]
            for share in (1e-9, 0.25, 0.5, 0.75, 1 - 1e-7)
        )
        # A large sample makes do with fewer: its correction is small, and insensitive to φ.
        most = np.clip(2 * 10**6 // low.size, _NODES // 10, _NODES)
        count = int(min(np.nan_to_num(high - low, nan=most).max() + 1, most))
        every = np.minimum(low + np.arange(max(count, 2))[:, None], high)
        scale = np.maximum(np.minimum(third - first, centre - low), 1)
        grid = np.linspace(
            np.arcsinh((low - centre) / scale), np.arcsinh((high - centre) / scale), len(every)
        )
        nodes = np.where(high - low < count, every, np.round(centre + scale * np.sinh(grid)))
        return nodes, np.gradient(np.concatenate([[low - 1], nodes, [high + 1]]), axis=0)[1:-1]


def _widened(log_density: Callable[[Array], Array], nodes: Array, rises: Array) -> Array:
    """The rises between two nodes, from longer steps where the distribution has grown very wide."""
    y, reach = nodes.mean(axis=0), (nodes[1] - nodes[0]) / 2
    middle, stretch = log_density(y), np.ones((rises.shape[1], 1))
    for _ in range(150):
        below, above = log_density(y - stretch * reach), log_density(y + stretch * reach)
        bend = np.sqrt(np.abs(above + below - 2 * middle))
        size = np.maximum(np.abs(above - below), bend).max(axis=-1, keepdims=True)
        rises = np.where(np.isfinite(size), (above - below) / stretch, rises)
        if not (faint := size < 100 * _FAINT).any():
            break
        stretch = np.where(faint, np.where(size < _FAINT, 128, 8) * stretch, stretch)
    return rises
