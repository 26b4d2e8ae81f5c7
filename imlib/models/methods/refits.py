"""Fit many simulated data sets at once, and the parametric bootstrap that rests on that."""

from dataclasses import replace
from typing import Any

import numpy as np

from imlib.core.blocks import blocks
from imlib.core.checks import Array, Seed
from imlib.core.progress import progress
from imlib.core.search import Rows
from imlib.core.significance import Significance
from imlib.likelihood.bootstrap import bootstrap
from imlib.likelihood.roots import signed_root
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.newton import Climber
from imlib.models.fitting.profile import Profile
from imlib.models.methods.first_order import Root, crossing
from imlib.models.methods.method import Calibrated

_TOLERANCE = 2e-3
"""A refit ends when its step is this many standard errors, so ℓ is right to a few millionths."""

TIE = 5e-5
"""Two values of r²/2 that differ by less than this are the same, up to the fits' tolerance."""

_POLE = 2.5
"""With a pole at a smaller r than this, the sign of a simulated r is no guide."""


def drops(
    climber: Climber, starts: Fits, psi: float | None, spare: Fits, anchor: Fits
) -> tuple[Array, Array]:
    """How far each of the climber's fits is below the free fit of its data, and the latter's point.

    The drop is NaN if either fit fails twice: its second start is `spare`, or `anchor` for the free
    one. Counts repeat themselves, so equal data sets are fitted once.
    """
    assert climber.data is not None
    likelihood, size = climber.likelihood, climber.likelihood.parameters.size
    data, firsts, repeats = np.unique(climber.data, True, True, axis=0)
    drop, points = np.empty(len(data)), np.empty((len(data), size))
    for rows in blocks(len(data), size**2, 2**18):
        held = _refit(replace(climber, data=data[rows]), starts[firsts[rows]], psi, spare)
        free = held.restarted()
        if free.frame.shape[2] < anchor.frame.shape[2]:
            free = Fits.starting(free.point, anchor.frame)
        # From a ψ that is all but on its bound, the free fit could not get away.
        offsets = (free.point - anchor.point)[..., None]
        stranded = likelihood.parameters.spans(np.dstack([free.frame, offsets / 2])).max(1) > 10
        free[stranded] = anchor[np.zeros(stranded.sum(), int)]
        free = _refit(Climber(likelihood, None, data[rows]), free, None, anchor)
        drop[rows] = np.where(held.level & free.level, free.value - held.value, np.nan)
        points[rows] = free.point
    return np.maximum(drop, 0)[repeats.ravel()], points[repeats.ravel()]


def _refit(climber: Climber, fits: Fits, psi: float | None, spare: Fits) -> Fits:
    assert climber.data is not None
    targets = np.full(len(fits), psi, float)
    climber.climb(fits, targets, steps=30, tolerance=_TOLERANCE)
    if (rows := np.flatnonzero(~fits.level)).size:
        again = replace(climber, data=climber.data[rows])
        fits[rows] = again.climb(spare[0 * rows], targets[rows], steps=80, tolerance=_TOLERANCE)
    return fits


def simulated_roots(
    profile: Profile, data: Array, starts: Fits, psi: float, observed: float
) -> Array:
    """r at `psi` for each data set; NaN where a fit failed, and `observed` where it ties."""
    aim, anchor = starts.aim[0], profile.anchor[starts.aim[:1]]
    drop, points = drops(replace(profile.climber, data=data), starts, psi, anchor, anchor)
    found = signed_root(profile.interest(points, aim) - psi, drop)
    if (
        profile.has_pole(aim, _POLE)
        and abs(profile(np.array([np.inf]), anchor.aim).root[0]) < _POLE
    ):
        found = np.abs(found) * (-1) ** np.arange(found.size)
    ties = np.abs(found * np.abs(found) - observed * abs(observed)) < 2 * TIE
    return np.where(ties, observed, found)


def fit_near(profile: Profile, psi: float, aim: int) -> tuple[float, Fits, float]:
    """r and the constrained fit at `psi`, and the ψ of that fit: a finite one, if `psi` is not."""
    (root,), fit, _ = profile(np.array([psi]), np.array([aim]))
    return root, fit, float(profile.interest(fit.point, aim)[0])


class Bootstrap(Calibrated):
    """The distribution of r, simulated at the constrained fit for each ψ."""

    name = "bootstrap"

    def __init__(self, root: Root, n_resamples: int, rng: Seed) -> None:
        super().__init__(root)
        profile = root.profile
        aims: Any = profile.aims
        observed = Significance(
            lambda *where: root.zscores(*where)[0], (aims,), profile.centre, profile.error
        )
        self._simulated = bootstrap(
            observed, self._roots, width=profile.likelihood.size, n_resamples=n_resamples, rng=rng
        )
        self.resolution = self._simulated.resolution

    def zscores(self, psi: Array, aims: Rows) -> tuple[Array, Array]:
        at_most, below = self._simulated.zscore(
            psi, *[column[aims] for column in self._simulated.data]
        )
        return at_most, below

    def limits(self, z: Array, sides: Rows, aims: Rows) -> Array:
        def one(z: float, side: int, aim: int) -> float:
            def zscore(psi: Array) -> Array:
                # Past a pole the two tails change places.
                behind = side * (psi[0] - self.profile.origin[aim]) < 0
                lapped = behind and self.profile.has_pole(aim, _POLE)
                return self.zscores(psi, np.array([aim]))[int((side > 0) == lapped)]

            return crossing(self.profile, zscore, aim, z * side, 2e-3)

        return np.array(list(map(one, progress(z, "limits"), sides, aims)))

    def _roots(self, psi: float, rng: np.random.Generator, count: int, aim: int) -> Array:
        observed, fit, psi = fit_near(self.profile, psi, aim)
        if not np.isfinite(observed):
            return np.zeros(count)  # Its sign decides, whatever is simulated.
        data = self.profile.likelihood.simulate(fit.point[0], rng, count)
        found = simulated_roots(self.profile, data, fit.restarted()[[0] * count], psi, observed)
        self.failures = max(self.failures, np.isnan(found).mean())
        # A failed refit is put in both tails, so that it counts against rejecting.
        return np.where(np.isnan(found), observed, found)
