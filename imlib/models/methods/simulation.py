"""Search for the nuisance parameters under which a statistic is most often large."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.special import expit

from imlib.core import checks
from imlib.core.blocks import blocks
from imlib.core.checks import Array, Seed
from imlib.core.progress import progress
from imlib.likelihood.bootstrap import MAX_RESAMPLES
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.modes import with_the_others
from imlib.models.likelihood import Likelihood, Simulated

Projection: TypeAlias = Callable[[Array], Array]
Statistic: TypeAlias = Callable[[Array, Fits], Array]
"""``statistic(data, starts)`` refits each data set from its own start; NaN where that fails."""

MAX_WORK = 2e10
"""The most `work` in one search: about ten minutes."""

_DIRECTIONS = 6
_SCREENING = 10  # A candidate is first judged on this many times fewer data sets.
_RADII = np.geomspace(0.5, 64, 15)  # The points along a ray, in standard errors.
_FURTHEST = 12.0  # On a log or logit scale, this far is as good as the limit.
_DROPS = (2, 10), (0.7, 2, 5, 10)
"""How far ℓ has fallen at the candidates: on every ray, and then on the two most promising.

Values whose likelihood is below exp(−10) of the best are left out, as in Berger and Boos's
method. The chance that the truth is among them is far less than the 1/(B + 1) in every tail.
"""


def work(likelihood: Likelihood, n_resamples: int) -> float:
    """The cost of one search, in evaluations of a density. Each data set takes some 14 steps."""
    return 4 * n_resamples * 14 * (likelihood.expansion_cost + 100 + likelihood.parameters.size**2)


class Simulation:
    """Statistics of simulated data, from the same random numbers at every point."""

    def __init__(self, likelihood: Likelihood, n_resamples: int, rng: Seed) -> None:
        self.likelihood = likelihood
        self.size = checks.whole("n_resamples", n_resamples, 1, MAX_RESAMPLES)
        if work(likelihood, self.size) > MAX_WORK:
            raise ValueError(
                f"the model is too large to search with n_resamples={self.size:,}; the limit for "
                f"it is {int(MAX_WORK / work(likelihood, 1)):,}. Without n_resamples, the "
                "default, method='auto', gives an answer"
            )
        self.seed = int(checks.generator(0 if rng is None else rng).integers(2**53))

    def values(self, points: Array, start: Fits, statistic: Statistic, count: int) -> Array:
        """The statistic for `count` data sets from each point, a row for each."""
        # A refit can't steer from far out on a plateau, so it begins no further off than this.
        reach = np.where(self.likelihood.parameters.warped, 3, np.inf)
        near = points.clip(start.point - reach, start.point + reach)
        starts, found = Fits.starting(near, start.frame, start.aim[0]), []
        for rows in blocks(count, len(points) * self.likelihood.size, 2**20):
            size, seed = rows.stop - rows.start, [self.seed, rows.start]
            data = [self._simulate(at, seed, size) for at in points]
            owners = np.arange(len(points)).repeat(size)
            found.append(statistic(np.concatenate(data), starts[owners]).reshape(-1, size))
        return np.hstack(found)

    def worst(
        self, fit: Fits, start: Fits, project: Projection, statistic: Statistic, observed: float
    ) -> tuple[Array, Array]:
        """Two points, `fit` and the one where `observed` is most often reached, and their values.

        Candidates lie on rays from `start`, and `project` brings them back to the hypothesis.
        """
        best, points = -1.0, fit.point
        axes, few = self._axes(start, project), max(self.size // _SCREENING, 50)
        rays = np.concatenate([axes, -axes])
        for drops in progress(_DROPS[len(axes) < 2 :] if len(axes) else (), "rounds"):
            found = [self._along(fit, start, ray, drops, project) for ray in rays]
            if not (candidates := np.concatenate(found)).size:
                break
            # A smooth count ranks the candidates better than a sharp one.
            counts = expit(4 * (self.values(candidates, start, statistic, few) - observed))
            chances, by_ray = np.nan_to_num(counts, nan=1).mean(axis=1), np.zeros(len(rays))
            if chances.max() > best:
                best, points = chances.max(), np.vstack([fit.point, candidates[chances.argmax()]])
            np.maximum.at(by_ray, np.repeat(range(len(rays)), [*map(len, found)]), chances)
            steepest = np.subtract(*np.split(by_ray, 2)) @ rays[: len(rays) // 2]
            rays = np.array([rays[by_ray.argmax()], steepest])
        return points, self.values(points, start, statistic, self.size)

    def _simulate(self, point: Array, seed: list[int], count: int) -> Array:
        """Data sets that floats can hold, as the real one is. A tiny gamma shape underflows."""
        sets = self.likelihood.simulate(point, np.random.default_rng(seed), count)
        values = self.likelihood.loglik(
            np.tile(point, (count, 1)), Simulated(sets, np.arange(count))
        )
        (usable,) = np.nonzero(np.isfinite(values))
        return sets[np.resize(usable, count)] if usable.size else sets

    def _axes(self, start: Fits, project: Projection) -> Array:
        """A direction for each free parameter; of many, those along which ℓ is least symmetric."""
        free = start.frame[:, :, int(start.frame.shape[2] == start.frame.shape[1]) :]
        axes = with_the_others(free)[0]
        axes = axes[np.isfinite(axes).all(axis=1)]
        ahead, behind = (
            self.likelihood.loglik(project(start.point + 3 * way * axes)) for way in (1, -1)
        )
        return axes[np.argsort(-np.abs(ahead - behind))[: min(free.shape[2], _DIRECTIONS)]]

    def _along(
        self, fit: Fits, start: Fits, ray: Array, drops: tuple[float, ...], project: Projection
    ) -> Array:
        """The last point on a ray before ℓ has fallen by each of `drops`."""
        if not ray.any():
            return start.point[:0]
        moves = np.outer(_RADII, ray / start.distance(start.point[None] + ray)[0])
        moves /= np.maximum(self.likelihood.parameters.spans(moves[..., None]) / _FURTHEST, 1)
        points = project(start.point + moves)
        falls = np.maximum.accumulate(
            np.nan_to_num(fit.value - self.likelihood.loglik(points), nan=np.inf)
        )
        # Where ℓ never falls that far, the way to the limit is divided evenly instead.
        places = np.minimum(
            np.searchsorted(falls, drops), np.ceil(np.sqrt(np.divide(drops, 10)) * _RADII.size)
        )
        return np.unique(points[places[places > 0].astype(int) - 1], axis=0)
