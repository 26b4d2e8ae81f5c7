"""The tangent exponential model: the local canonical parameter φ(θ) from which r* gets its q.

For each kind of observation, φ is a weighted sum of *rises* in the log density between values of y:

- continuous: ∂ℓ/∂y, weighted by V = −(∂F/∂θ)/f, how y moves with θ at a fixed quantile
  (Fraser, Reid and Wu);
- a count from an exponential family: the slope of ℓ in y, weighted by ∂E(y)/∂θ;
- any other count: log p(k; θ) over the support, weighted by ∂p(k)/∂θ (Davison, Fraser and Reid).

The weights are derivatives at the overall maximum, along the columns of its frame.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.models.evaluation.families import Family
from imlib.models.likelihood import slopes

if TYPE_CHECKING:
    from imlib.models.kinds.independent import Independent

_EXPONENTIAL_FAMILIES = {"bernoulli", "binom", "Binomial", "geom", "poisson"}
_NODES = (6, 200)
"""The fewest and the most counts that stand for a support."""
_FAINT = 1e-6
"""A rise smaller than this has lost too many digits, and is measured again over a longer step."""


class Part(NamedTuple):
    """What some observations of one sample add to φ.

    ``rises(family, arguments)`` has axes for the nodes, the points and the observations, and
    `weights` for the nodes, the observations and the parameters.
    """

    sample: int
    used: Mask
    rises: Callable[[Family, list[Any]], Array]
    weights: Array


class Tangent:
    """φ for one fitted model."""

    def __init__(self, model: "Independent", parts: list[Part]) -> None:
        self.model, self.parts = model, [part for part in parts if part.used.any()]
        for sample, used, _, weights in self.parts:
            weights *= model.weights[model.columns[sample], None]
            weights[:, ~used] = 0
        self.size = parts[0].weights.shape[2]
        self.depth = sum(len(part.weights) for part in self.parts)

    def __call__(self, points: Array) -> Array:
        return self.total(points, lambda part, rises, _: (rises @ part.weights).sum(axis=0))

    def total(self, points: Array, term: Any, shift: Array | None = None, count: int = 1) -> Array:
        """The sum over parts of ``term(part, rises, rows)``: `count` values for each parameter."""

        def read(form: Any, arrays: list[Any], rows: slice) -> Any:
            samples, found = list(self.model.parts(form, arrays)), 0
            for part in self.parts:
                rises = np.where(part.used, part.rises(*samples[part.sample][:2]), 0)
                found += term(part, rises, rows)
            return found

        width = self.model.size * self.depth
        return self.model.function(points, read, count * self.size, width, shift)


def part_for(model: "Independent", index: int, around: Array, step: float) -> Part:
    """The part of the exact observations in one sample."""
    family, columns = model.families[index], model.columns[index]
    used = model.exact[columns]
    y = np.where(used, model.record[0, columns], np.nan)

    def read(name: str, *values: Array, at: slice = slice(None)) -> Array:
        def term(family: Family, arguments: list[Any], which: slice, _: slice) -> Any:
            if which != columns:
                return 0.0
            if name == "log_density":
                return family.log_density(arguments, *values)
            return family.call(name, arguments, *values)

        return model.each(around[at], term)[:, columns]

    rule = _exponential_family if family.name in _EXPONENTIAL_FAMILIES else _any_count
    nodes, weights = (rule if family.discrete else _continuous)(y, read, step)
    return Part(index, used, partial(_rises, nodes), weights)


_TOP = slice(1)


def _continuous(y: Array, read: Callable[..., Array], step: float) -> tuple[Array, Array]:
    log_density, tails = read("log_density", y, at=_TOP), read("cdf", y)
    if (upper := tails[0] > 0.999).any():
        tails = np.where(upper, -read("sf", y), tails)
    ratios = tails / np.exp(log_density)
    if (lost := np.abs(tails[0]) < 1e-290).any():
        below, above = (np.exp(read(name, y) - log_density) for name in ("logcdf", "logsf"))
        ratios = np.where(lost, np.where(upper, -above, below), ratios)
    motion = -slopes(ratios, step)
    # The nodes lie as far off as y moves over a step: that is in its own units, and inside the
    # support. A y that does not move, such as a 0 at the end of the support, adds nothing.
    moves = np.abs(motion).max(axis=0)
    reach = np.maximum(step * moves, 64 * np.spacing(np.abs(y))) * (moves > 0)
    nodes = np.array([y - reach, y + reach])
    return nodes, np.where(moves > 0, motion / (nodes[1] - nodes[0]), motion).T[None]


def _exponential_family(y: Array, read: Callable[..., Array], step: float) -> tuple[Array, Array]:
    reach = np.maximum(np.floor(read("std", at=_TOP)[0]), 1)
    above, below = (read("log_density", y + s * reach, at=_TOP)[0] > -np.inf for s in (1, -1))
    reach *= np.where(above, 1, -1.0 * below)
    weights = np.where(reach != 0, slopes(read("mean"), step) / reach, 0)
    return np.array([y, y + reach]), weights.T[None]


def _any_count(y: Array, read: Callable[..., Array], step: float) -> tuple[Array, Array]:
    nodes, shares = _support(y.size, read)
    scores = []
    for node, share in zip(nodes, shares, strict=True):
        logs = read("log_density", node)
        share *= np.exp(logs[0])
        scores.append(np.where(share > 0, slopes(logs, step), 0).T)
    shares /= shares.sum(axis=0)
    # The scores are centred, so that the weights sum to 0 although the sum is cut short.
    weights = np.array(scores)
    weights -= np.einsum("ki,kij->ij", shares, weights)
    weights *= shares[..., None]
    return nodes, weights[1:]


def _support(size: int, read: Callable[..., Array]) -> tuple[Array, Array]:
    """Counts that span the support, and how many each stands for: 1, unless it is very wide."""
    # A large sample makes do with fewer: its correction is small, and insensitive to φ.
    most = int(np.clip(10**6 // size, *_NODES))
    outside = max(10.0 ** (-most / 3), 1e-8)
    low, first, centre, third, high = (
        read("ppf", np.array(share), at=_TOP)[0]
        for share in (outside, 0.25, 0.5, 0.75, 1 - outside)
    )
    count = int(min(np.nan_to_num(high - low, nan=most).max() + 1, most))
    every = np.minimum(low + np.arange(max(count, 2))[:, None], high)
    scale = np.maximum(np.minimum(third - first, centre - low), 1)
    ends = np.arcsinh((np.array([low, high]) - centre) / scale)
    grid = np.linspace(ends[0], ends[1], len(every))
    nodes = np.where(high - low < count, every, np.round(centre + scale * np.sinh(grid)))
    return nodes, np.gradient(np.concatenate([[low - 1], nodes, [high + 1]]), axis=0)[1:-1]


def _rises(nodes: Array, family: Family, arguments: list[Any]) -> Array:
    """The weights of an observation sum to 0, so the first node serves as the others' baseline."""
    logs = family.log_density(arguments, nodes[:, None])
    rises = logs[1:] - logs[0]
    if not family.discrete and (np.fmax.reduce(np.abs(rises), axis=-1) < _FAINT).any():
        return _widened(partial(family.log_density, arguments), nodes, rises)
    return rises


def _widened(log_density: Callable[[Array], Array], nodes: Array, rises: Array) -> Array:
    """The rises between two nodes, from longer steps where the distribution has grown very wide."""
    y, reach = nodes.mean(axis=0), (nodes[1] - nodes[0]) / 2
    middle, stretch = log_density(y), np.ones((rises.shape[1], 1))
    for _ in range(150):  # Enough to span every float.
        below, above = log_density(y - stretch * reach), log_density(y + stretch * reach)
        bend = np.sqrt(np.abs(above + below - 2 * middle))
        size = np.fmax.reduce(np.fmax(np.abs(above - below), bend), axis=-1, keepdims=True)
        rises = np.where(np.isfinite(size), (above - below) / stretch, rises)
        if not (faint := size < 100 * _FAINT).any():
            break
        stretch = np.where(faint, np.where(size < _FAINT, 128, 8) * stretch, stretch)
    return rises
