"""Look for a higher mode than the one that a fit has found."""

import numpy as np

from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.likelihood.newton import Climber, Fits

_RADII = np.array([-30.0, -10.0, -3.0, -1.0, 1.0, 3.0, 10.0, 30.0])
_EXPLORERS = 8
_FURTHEST = 10.0  # On a log or logit scale.


def scout(climber: Climber, fits: Fits, targets: Array | None, depth: Array) -> tuple[Fits, Rows]:
    """Fits from other starts, and the row of `fits` that each belongs to.

    Each parameter in turn is moved by up to 30 standard errors, with the others and alone. Where
    the log likelihood has fallen far less than a quadratic would, a new fit starts. `depth` is how
    far each fit lies below the overall maximum: the deeper, the more room for a rival.
    """
    count, size = fits.point.shape
    free = fits.frame[:, :, int(targets is not None) :]
    covariance = free @ free.mT
    directions = covariance / np.sqrt(covariance.diagonal(0, 1, 2))[..., None]
    directions = np.concatenate([directions, directions * np.eye(size)], axis=1)
    moves = (directions[:, :, None] * _RADII[:, None]).reshape(count, -1, size)
    spans = np.abs(moves[..., climber.model.parameters.warped]).max(axis=2, initial=0)
    moves /= np.maximum(spans / _FURTHEST, 1)[..., None]
    radii = np.tile(_RADII, 2 * size) / np.maximum(spans / _FURTHEST, 1)
    owners, which = np.nonzero(np.isfinite(moves[..., 0]))
    points = fits.point[owners] + moves[owners, which]
    if targets is not None:
        points = climber.project(points, fits.frame[owners, :, 0], targets[owners])
    probes, falls = np.zeros(moves.shape), np.full(moves.shape[:2], np.inf)
    probes[owners, which] = points
    falls[owners, which] = fits.value[owners] - climber.model.loglik(points)
    # Restoring ψ may have brought a probe most of the way back.
    distances = np.linalg.norm(
        (probes - fits.point[:, None]) @ np.linalg.inv(fits.frame).mT, axis=2
    )
    radii = np.minimum(np.abs(radii), distances)
    shares = np.where((radii > 0.01) & (falls == falls), falls / (radii**2 / 2), np.inf)
    rays = shares.reshape(count, -1, _RADII.size // 2)
    rays[rays > rays.min(axis=2, keepdims=True)] = np.inf  # One start on each ray is enough.
    best = np.argsort(shares, axis=1)[:, :_EXPLORERS]
    owners, rank = np.nonzero(
        np.take_along_axis(shares, best, axis=1) < np.minimum(0.1 + depth[:, None] / 50, 0.5)
    )
    explorers = fits[owners]
    if owners.size:
        explorers.point = probes[owners, best[owners, rank]]
        held = None if targets is None else targets[owners]
        # First the others adapt to the displaced parameter. Set free at once, it would come home.
        explorers.frame[np.arange(owners.size), best[owners, rank] // _RADII.size % size] = 0
        adapted = climber.climb(explorers, held, steps=3).point
        explorers = fits[owners]
        explorers.point = adapted
        climber.climb(explorers, held, steps=30, known=fits[owners])
    return explorers, owners


def highest(climber: Climber, fits: Fits, targets: Array | None, depth: Array) -> bool:
    """Replace each fit by the highest mode found. True if that changed any.

    An explorer that is still rising is ignored: many likelihoods are unbounded somewhere.
    """
    explorers, owners = scout(climber, fits, targets, depth)
    changed = False
    for row in np.flatnonzero(
        explorers.level & (explorers.noise < 1e-6 + 100 * fits.noise[owners])
    ):
        owner = owners[row]
        if explorers.value[row] > fits.value[owner] + 1e-6 + 100 * fits.noise[owner]:
            fits[owner], changed = explorers[row], True
    return changed
