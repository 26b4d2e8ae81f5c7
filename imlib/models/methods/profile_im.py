"""The tail of r at its worst case over the nuisance parameters, for any model that simulates.

The search is costly, and its result changes slowly with ψ. So it is made only at *nodes*, the
values of ψ where r is a multiple of ¼, and z-scores are interpolated in r between them. Every
simulation uses the same random numbers.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import expit, ndtr, ndtri

from imlib.core import checks
from imlib.core.blocks import blocks
from imlib.core.checks import Array, Seed
from imlib.core.progress import progress
from imlib.core.search import Rows
from imlib.im.worst_case import simulated_tail
from imlib.likelihood.bootstrap import MAX_RESAMPLES
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.modes import with_the_others
from imlib.models.fitting.newton import Climber
from imlib.models.likelihood import Likelihood
from imlib.models.methods.likelihood_root import Root
from imlib.models.methods.method import Calibrated
from imlib.models.methods.refits import fit_near, simulated_roots

Projection: TypeAlias = Callable[[Array], Array]
Statistic: TypeAlias = Callable[[Array, Fits], Array]
"""``statistic(data, start)`` refits each data set. It is NaN where that fails."""

MAX_WORK = 2e10
"""The most `work` in one search: about ten minutes."""

_SPACING = 0.25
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
                f"it is {int(MAX_WORK / work(likelihood, 1)):,}. The default, method='auto', gives "
                "an answer"
            )
        self.seed = int(checks.generator(0 if rng is None else rng).integers(2**53))

    def values(self, point: Array, start: Fits, statistic: Statistic, count: int) -> Array:
        """The statistic for `count` data sets from `point`, whose refits begin at `start`."""
        found = []
        for rows in blocks(count, self.likelihood.size, 2**20):
            rng = np.random.default_rng([self.seed, rows.start])
            found.append(
                statistic(self.likelihood.simulate(point, rng, rows.stop - rows.start), start)
            )
        return np.concatenate(found)

    def worst(
        self, fit: Fits, start: Fits, project: Projection, statistic: Statistic, observed: float
    ) -> list[tuple[Array, Array]]:
        """Two points, each with its values: `fit`, and where `observed` is most often reached.

        Candidates lie on rays from `start`, and `project` brings them back to the hypothesis.
        """
        parameters, few = self.likelihood.parameters, max(self.size // _SCREENING, 50)
        tried: list[tuple[float, Array, Fits]] = []

        def screen(ray: Array, drops: tuple[float, ...]) -> float:
            """The best chance on a ray, by a smooth count, which ranks better than a sharp one."""
            first = len(tried)
            for point in self._along(fit, start, ray, drops, project):
                # A refit can't steer from far out on a plateau.
                near = np.where(
                    parameters.warped, point.clip(start.point - 3, start.point + 3), point
                )
                begin = Fits.starting(near, start.frame, start.aim)
                counts = expit(4 * (self.values(point, begin, statistic, few) - observed))
                tried.append((np.nan_to_num(counts, nan=1).mean(), point, begin))
            bar.update(1)
            return max((chance for chance, _, _ in tried[first:]), default=0)

        axes = self._axes(start, project)
        rays = np.concatenate([axes, -axes])
        with progress(len(rays) + 2 * (len(axes) > 1), "directions") as bar:
            if len(axes) > 1:
                chances = np.array([screen(ray, _DROPS[0]) for ray in rays])
                rays = np.array([rays[chances.argmax()], np.subtract(*np.split(chances, 2)) @ axes])
            for ray in rays:
                screen(ray, _DROPS[1])
            best = sorted(tried, key=lambda candidate: candidate[0])[-1:]
            return [
                (point, self.values(point, begin, statistic, self.size))
                for _, point, begin in [(0, fit.point[0], start), *best]
            ]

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
    ) -> list[Array]:
        """The last point on a ray before ℓ has fallen by each of `drops`."""
        if not ray.any():
            return []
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
        return list(np.unique(points[places[places > 0].astype(int) - 1], axis=0))


class Node(NamedTuple):
    """The search at one ψ: r, the z-scores of both tails, and where the smaller was greatest."""

    root: float
    zscores: Array
    point: Array


class ProfileIM(Calibrated):
    """Martin's profile-likelihood IM; see `imlib.im.worst_case`."""

    name, guarantee = "profile_im", "searched"

    def __init__(self, root: Root, n_resamples: int, rng: Seed) -> None:
        super().__init__(root)
        self.simulation = Simulation(self.profile.likelihood, n_resamples, rng)
        self.resolution = 1 / (self.simulation.size + 1)
        self._nodes: dict[tuple[int, int], Node] = {}

    def zscores(self, psi: Array, aims: Rows) -> tuple[Array, Array]:
        roots, laps = self._roots(psi, aims)
        found = np.array([roots, roots])
        for row in np.flatnonzero(np.isfinite(roots)):
            below = math.floor(roots[row] / _SPACING)
            first, second = (self._node(aims[row], below + step) for step in (0, 1))
            share = np.clip((roots[row] - first.root) / (second.root - first.root + 1e-12), 0, 1)
            found[:, row] = first.zscores + share * (second.zscores - first.zscores)
        at_most, below = np.where(laps, -found[::-1], found)
        return at_most, below

    def limits(self, z: Array, sides: Rows, aims: Rows) -> Array:
        depths = np.array(list(map(self._depth, z, sides, aims)))
        return self.root.limits(-depths, sides, aims)

    def locate(self, psi: Array, aims: Rows) -> tuple[dict[str, Array], Array, Array]:
        """The worst nuisance parameters at the nearest node; the tail, and its standard error."""
        interest, parameters = self.profile.interest, self.profile.likelihood.parameters
        psi = interest.space.to_search(psi)
        roots = np.clip(self._roots(psi, aims)[0], -8, 8)
        points = [
            self._node(aim, round(r / _SPACING)).point for aim, r in zip(aims, roots, strict=True)
        ]
        values = np.transpose([[*parameters.numbers(point).values()] for point in points])
        nuisance = dict(zip(parameters.labels, values, strict=True))
        nuisance.pop(interest.name if interest.function is None else "", None)
        at_most, below = self.zscores(psi, aims)
        tail = ndtr(np.minimum(at_most, -below))
        return nuisance, tail, np.sqrt(tail * (1 - tail) * self.resolution)

    def _roots(self, psi: Array, aims: Rows) -> tuple[Array, Array]:
        """r with the sign of the walk that reaches each ψ, and whether that is past a pole."""
        roots = self.root.zscores(psi, aims)[0]
        poles = np.array([self.profile.has_pole(aim, 3) for aim in aims], bool)
        if poles.any():
            poles &= self.profile(psi, aims).fits.slope * roots < 0
        return np.where(poles, -roots, roots), poles

    def _depth(self, z: float, side: int, aim: int) -> float:
        """The size of r on one side at which the tail is Φ(z)."""

        def at(place: int) -> tuple[float, float]:
            node = self._node(aim, -side * place)
            return -side * node.root, z - (node.zscores[0] if side > 0 else -node.zscores[1])

        # Neighbouring nodes are sought between which the excess stops being negative.
        place, inner, outer = round(-z / _SPACING), -math.inf, math.inf
        while outer - inner > 1:
            depth, excess = at(place)
            if excess < 0 and depth < (place - 0.1) * _SPACING:
                return place * _SPACING  # r has levelled off, so the limit is the end of the range.
            inner, outer = (place, outer) if excess < 0 else (inner, place)
            guess = place - excess / _SPACING
            place = int(
                np.clip(math.ceil(guess) if excess < 0 else math.floor(guess), inner + 1, outer - 1)
            )
            if abs(place) * _SPACING > 40:
                return place * _SPACING
        (near, short), (far, over) = at(int(inner)), at(int(outer))
        return near + (far - near) * short / (short - over)

    def _node(self, aim: int, place: int) -> Node:
        if (aim, place) not in self._nodes:
            self._nodes[aim, place] = self._search(aim, place)
        return self._nodes[aim, place]

    def _search(self, aim: int, place: int) -> Node:
        profile, sign = self.profile, 1 if place >= 0 else -1
        (psi,) = self.root.limits(
            np.array([-abs(place) * _SPACING]), np.array([-sign]), np.array([aim])
        )
        root, fit, psi = fit_near(profile, psi, aim)
        root = sign * min(abs(root), abs(place) * _SPACING)
        start = fit.restarted() if fit.regular[0] else profile.settled(fit)
        project = partial(_onto, profile.climber, start, psi)
        start.point = project(start.point)

        def statistic(data: Array, start: Fits) -> Array:
            return sign * simulated_roots(profile, data, start, psi, root)

        points, values = zip(
            *self.simulation.worst(fit, start, project, statistic, abs(root)), strict=True
        )
        tails = [simulated_tail(way * sign * np.array(values), way * root)[0] for way in (-1, 1)]
        # A tail equal to 1 − level rejects; the nudge stops rounding from deciding otherwise.
        zscores = ndtri(np.max(tails, axis=1) - 1e-15) * [1, -1]
        return Node(root, zscores, points[tails[sign > 0].argmax()])


def _onto(climber: Climber, start: Fits, psi: float, points: Array) -> Array:
    return climber.project(points, start, np.array([psi]), np.zeros(len(points), int))
