"""The tail of r at its worst case over the nuisance parameters, for any model that simulates.

The search is costly, and its result changes slowly with ψ. So it is made only at *nodes*, the
values of ψ where r takes certain values, and z-scores are interpolated in r between them. Every
simulation uses the same random numbers.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from imlib.core.checks import Array, Seed
from imlib.core.progress import progress
from imlib.core.search import Rows
from imlib.im.worst_case import simulated_tail
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.newton import Climber
from imlib.models.methods.first_order import Root
from imlib.models.methods.method import Calibrated
from imlib.models.methods.refits import fit_near, simulated_roots
from imlib.models.methods.simulation import Simulation

_SIZES = [0.8, 1.4, 1.7, 2.0, 2.3, 2.6, 3.0, 3.5, 4.2, 5.2, 7, 10, 15, 25, 40]
_ROOTS = np.array([*np.negative(_SIZES[::-1]), 0, *_SIZES])
"""The values of r at the nodes. They are closest together where the usual limits fall."""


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
        places = np.searchsorted(_ROOTS, roots).clip(1, _ROOTS.size - 1)
        for row in progress(np.flatnonzero(np.isfinite(roots)), "values"):
            first, second = (self._node(aims[row], places[row] - step) for step in (1, 0))
            share = np.clip((roots[row] - first.root) / (second.root - first.root + 1e-12), 0, 1)
            found[:, row] = first.zscores + share * (second.zscores - first.zscores)
        at_most, below = np.where(laps, -found[::-1], found)
        return at_most, below

    def limits(self, z: Array, sides: Rows, aims: Rows) -> Array:
        depths = np.array(list(map(self._depth, progress(z, "limits"), sides, aims)))
        return self.root.limits(-depths, sides, aims)

    def locate(self, psi: Array, aims: Rows) -> tuple[dict[str, Array], Array, Array]:
        """The worst nuisance parameters at the nearest node; the tail, and its standard error."""
        interest, parameters = self.profile.interest, self.profile.likelihood.parameters
        psi = interest.space.to_search(psi)
        places = np.abs(self._roots(psi, aims)[0].clip(-7, 7) - _ROOTS[:, None]).argmin(axis=0)
        points = [node.point for node in map(self._node, aims, places)]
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
            node = self._node(aim, place if side < 0 else _ROOTS.size - 1 - place)
            return -side * node.root, z - (node.zscores[0] if side > 0 else -node.zscores[1])

        # Neighbouring nodes are sought between which the excess stops being negative.
        guess, inner, outer = -z, -1, _ROOTS.size
        while outer - inner > 1:
            place = int(np.clip(np.abs(_ROOTS - guess).argmin(), inner + 1, outer - 1))
            depth, excess = at(place)
            if excess < 0 and depth < _ROOTS[place] - 0.01:
                return _ROOTS[place]  # r has levelled off, so the limit is the end of the range.
            inner, outer = (place, outer) if excess < 0 else (inner, place)
            guess = depth - excess
        if inner < 0 or outer == _ROOTS.size:
            return _ROOTS[place]
        (near, short), (far, over) = at(inner), at(outer)
        return near + (far - near) * short / (short - over)

    def _node(self, aim: int, place: int) -> Node:
        if (aim, place) not in self._nodes:
            self._nodes[aim, place] = self._search(aim, place)
        return self._nodes[aim, place]

    def _search(self, aim: int, place: int) -> Node:
        profile, size, sign = self.profile, abs(_ROOTS[place]), 1 if _ROOTS[place] >= 0 else -1
        (psi,) = self.root.limits(np.array([-size]), np.array([-sign]), np.array([aim]))
        root, fit, psi = fit_near(profile, psi, aim)
        root = sign * min(abs(root), size)
        start = profile.start_from(fit)
        project = partial(_onto, profile.climber, start, psi)
        start.point = project(start.point)

        def statistic(data: Array, starts: Fits) -> Array:
            return sign * simulated_roots(profile, data, starts, psi, root)

        points, values = self.simulation.worst(fit, start, project, statistic, abs(root))
        self.failures = max(self.failures, np.isnan(values).mean())
        tails = [simulated_tail(way * sign * values, way * root)[0] for way in (-1, 1)]
        # A tail equal to 1 − level rejects; the nudge stops rounding from deciding otherwise.
        zscores = ndtri(np.max(tails, axis=1) - 1e-15) * [1, -1]
        return Node(root, zscores, points[tails[sign > 0].argmax()])


def _onto(climber: Climber, start: Fits, psi: float, points: Array) -> Array:
    return climber.project(points, start, np.array([psi]), np.zeros(len(points), int))
