"""Look for other modes than the one that a fit has found: nearby, and then far and wide."""

from typing import Any

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows
from imlib.models.fitting.fits import Fits
from imlib.models.fitting.newton import Climber
from imlib.models.likelihood import Likelihood

_RADII = np.array([-30.0, -10.0, -3.0, -1.0, 1.0, 3.0, 10.0, 30.0])
_EXPLORERS = 8
_FURTHEST = 10.0  # On a log or logit scale.
_SCAN_POINTS = (40, 1500)  # The fewest and the most on each side, as the budget allows.
_SCAN_BUDGET = 5e6  # In evaluations of a density, for each parameter.


def margin(fits: Fits) -> Array:
    """How much higher another fit must be to count as higher."""
    return 1e-6 + 100 * fits.noise


def highest(climber: Climber, fits: Fits, targets: Array | None, depth: Array) -> Mask:
    """Replace each fit by the highest mode found nearby, and mark those that changed."""
    changed = np.zeros(len(fits), bool)
    if climber.likelihood.unimodal:
        return changed
    rivals, owners = nearby(climber, fits, targets, depth)
    # A fit that is still rising is ignored, as many likelihoods are unbounded somewhere.
    for row in np.flatnonzero(rivals.level & (rivals.noise < margin(fits)[owners])):
        if rivals.value[row] > fits.value[owners[row]] + margin(fits)[owners[row]]:
            fits[owners[row]], changed[owners[row]] = rivals[row], True
    return changed


def nearby(climber: Climber, fits: Fits, targets: Array | None, depth: Array) -> tuple[Fits, Rows]:
    """New fits from where the likelihood has fallen far less than a quadratic would, and whose.

    `depth` is how far each fit lies below the overall maximum: the deeper, the more room there is
    for a rival.
    """
    starts = fits.restarted()
    starts.value = fits.value
    probes, shares = _probe(climber, starts, targets, depth)
    # A fit on a plateau has been there already.
    drift = (fits.point - starts.point) * climber.likelihood.parameters.warped
    shares[np.vecdot(probes - starts.point[:, None], drift[:, None]) > 1] = np.inf
    best = np.argsort(shares, axis=1)[:, :_EXPLORERS]
    promising = np.take_along_axis(shares, best, 1) < np.minimum(0.1 + depth[:, None] / 50, 0.5)
    owners, chosen = np.nonzero(promising)[0], best[promising]
    rivals = starts[owners]
    rivals.point, moved = probes[owners, chosen], chosen // _RADII.size % fits.point.shape[1]
    held = None if targets is None else targets[owners]
    return explore(climber, rivals, moved, held, starts[owners]), owners


def explore(
    climber: Climber, starts: Fits, moved: Rows, targets: Array | None, known: Fits | None
) -> Fits:
    """Fit from starts in each of which one parameter has been `moved` a long way."""
    if len(starts):
        frames = starts.frame.copy()
        # First the others adapt to that parameter. Set free at once, it would go back.
        starts.frame[np.arange(len(starts)), moved] = 0
        climber.climb(starts, targets, steps=3).frame = frames
        climber.climb(starts, targets, steps=40, known=known)
    return starts


def local_parameters(likelihood: Likelihood, fit: Fits) -> Rows:
    """Those that can move so far that the likelihood stops falling.

    That is the mark of a peak's position, a frequency or a mixture's component, whose likelihood
    says nothing about modes that lie further off.
    """
    parameters, size = likelihood.parameters, likelihood.parameters.size
    errors = np.sqrt(np.vecdot(fit.frame[0], fit.frame[0]))
    rays, radius = np.concatenate([np.diag(errors), -np.diag(errors)]), 80.0
    found, live = np.zeros(2 * size, bool), np.arange(2 * size)
    while live.size and radius < 1e6:
        ends = radius * rays[live]
        ends /= np.maximum(parameters.spans(ends[..., None]) / _FURTHEST, 1)
        points = fit.point + ends[:, None] * np.array([1 / 8, 1 / 4, 1 / 2, 1])[:, None]
        falls = fit.value - likelihood.loglik(points.reshape(-1, size)).reshape(-1, 4)
        # On a log scale even a steady fall can be slow.
        least = np.where(parameters.warped[live % size], 1.02, 1.2)[:, None]
        found[live] = (falls[:, 1:] < least * falls[:, :-1]).any(axis=1)
        # A ray is followed further only while it is still about quadratic.
        growth = falls[:, 3] / falls[:, 2]
        live = live[~found[live] & (np.abs(growth - 3.1) < 1.9) & (falls[:, 3] > radius**2 / 10)]
        radius *= 8
    return np.unique(np.flatnonzero(found) % size)


def scan(likelihood: Likelihood, point: Array, units: Array, column: Any) -> Array:
    """Starts at the greatest bumps and dips as one parameter alone moves up to 10⁵ `units`.

    A dip may be a peak that the fit has upside down, or a wave that it has out of phase.
    """
    count = int(np.clip(_SCAN_BUDGET / likelihood.cost / 2, *_SCAN_POINTS))
    reach = _FURTHEST / units[column] if likelihood.parameters.warped[column] else 1e5
    # Steps are even close by, and a fixed share of the distance further out.
    knee = 100 * count / _SCAN_POINTS[1]
    span = np.arcsinh(reach / knee)
    count = int(np.clip(np.nan_to_num(2 * knee * span), _SCAN_POINTS[0], count))
    offsets = knee * np.sinh(np.linspace(-span, span, 2 * count + 1))
    points = point + np.outer(offsets, np.eye(point.size)[column] * units)
    values = likelihood.loglik(points)
    inner, chosen = values[1:-1], []
    bands = np.log10(np.maximum(np.abs(offsets[1:-1]), 10)).astype(int)
    for sign in (1, -1):
        (turns,) = np.nonzero(
            np.minimum(sign * (inner - values[2:]), sign * (inner - values[:-2])) > 1e-6
        )
        turns = turns[np.argsort(-sign * inner[turns])]
        turns = turns[(np.abs(offsets[1:-1][turns]) > 2) & np.isfinite(inner[turns])]
        chosen += [turns[bands[turns] == band][:2] for band in range(1, 6)]
    return points[1:-1][np.concatenate(chosen)]


def _probe(
    climber: Climber, fits: Fits, targets: Array | None, depth: Array
) -> tuple[Array, Array]:
    """Points round each fit, and the fall there as a share of the fall of a quadratic.

    Each parameter in turn is moved by up to 30 standard errors, with the others and then alone.
    """
    count, size = fits.point.shape
    directions = with_the_others(fits.frame[:, :, int(targets is not None) :])
    directions = np.concatenate([directions, directions * np.eye(size)], axis=1)
    moves = (directions[:, :, None] * _RADII[:, None]).reshape(count, -1, size)
    cuts = np.maximum(climber.likelihood.parameters.spans(moves.mT) / _FURTHEST, 1)
    probes, falls = fits.point[:, None] + moves / cuts[..., None], np.full(cuts.shape, np.inf)
    owners, _ = usable = np.nonzero(np.isfinite(probes[..., 0]))
    probes[usable] = climber.project(probes[usable], fits, targets, owners)
    falls[usable] = fits.value[owners] - climber.likelihood.loglik(probes[usable])
    # Restoring ψ may have brought a probe most of the way back.
    radii = np.minimum(np.tile(np.abs(_RADII), 2 * size) / cuts, fits.distance(probes))
    shares = np.where((radii > 0.01) & (falls == falls), falls / (radii**2 / 2), np.inf)
    shares[radii <= 3] /= 3  # Close by, a milder shortfall is already suspicious.
    # A ray on which ℓ keeps falling in proportion to the distance seldom leads to another mode.
    slopes = (falls / radii).reshape(count, -1, _RADII.size)
    steady = (slopes[..., [0, -1]] > 0.85 * slopes[..., [1, -2]]).repeat(_RADII.size // 2, axis=2)
    shares[steady.reshape(count, -1) & (radii > 3) & (depth[:, None] == 0)] = np.inf
    rays = shares.reshape(count, -1, _RADII.size // 2)
    rays[rays > rays.min(axis=2, keepdims=True)] = np.inf  # One start on each ray is enough.
    return probes, shares


def with_the_others(frames: Array) -> Array:
    """Rows that move each parameter by its standard error, while the others follow at best."""
    covariance = frames @ frames.mT
    return covariance / np.sqrt(covariance.diagonal(0, 1, 2))[..., None]
