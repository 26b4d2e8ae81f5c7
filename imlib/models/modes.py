"""Look for a higher mode than the one that a fit has found."""

import numpy as np

from imlib.core.checks import Array
from imlib.models.constraint import project
from imlib.models.fits import Fits
from imlib.models.newton import Climber

_RADII = np.array([-30.0, -10.0, -3.0, -1.0, 1.0, 3.0, 10.0, 30.0])
_EXPLORERS = 8
_FURTHEST = 10.0  # On a log or logit scale.


def highest(climber: Climber, fits: Fits, targets: Array | None, depth: Array) -> bool:
    """Replace each fit by the highest mode found. True if that changed any.

    New fits start at probes where the log likelihood has fallen far less than a quadratic would.
    `depth` is how far each fit lies below the overall maximum: the deeper, the more room there is
    for a rival. A fit that is still rising is ignored, as many likelihoods are unbounded somewhere.
    """
    probes, shares = _probe(climber, fits, targets)
    best = np.argsort(shares, axis=1)[:, :_EXPLORERS]
    promising = np.take_along_axis(shares, best, 1) < np.minimum(0.1 + depth[:, None] / 50, 0.5)
    owners, chosen = np.nonzero(promising)[0], best[promising]
    if not owners.size:
        return False
    held, rivals = None if targets is None else targets[owners], fits[owners]
    rivals.point = probes[owners, chosen]
    # First the others adapt to the displaced parameter. Set free at once, it would come home.
    rivals.frame[np.arange(owners.size), chosen // _RADII.size % fits.point.shape[1]] = 0
    climber.climb(rivals, held, steps=3).frame = fits.frame[owners]
    climber.climb(rivals, held, steps=30, known=fits[owners])
    margins, changed = 1e-6 + 100 * fits.noise, False
    for row in np.flatnonzero(rivals.level & (rivals.noise < margins[owners])):
        if rivals.value[row] > fits.value[owners[row]] + margins[owners[row]]:
            fits[owners[row]], changed = rivals[row], True
    return changed


def _probe(climber: Climber, fits: Fits, targets: Array | None) -> tuple[Array, Array]:
    """Points round each fit, and the fall there as a share of the fall of a quadratic.

    Each parameter in turn is moved by up to 30 standard errors, with the others and then alone.
    """
    count, size = fits.point.shape
    free = fits.frame[:, :, int(targets is not None) :]
    covariance = free @ free.mT
    directions = covariance / np.sqrt(covariance.diagonal(0, 1, 2))[..., None]
    directions = np.concatenate([directions, directions * np.eye(size)], axis=1)
    moves = (directions[:, :, None] * _RADII[:, None]).reshape(count, -1, size)
    cuts = np.maximum(climber.spans(moves.mT) / _FURTHEST, 1)
    probes, falls = fits.point[:, None] + moves / cuts[..., None], np.full(cuts.shape, np.inf)
    owners, _ = usable = np.nonzero(np.isfinite(probes[..., 0]))
    if climber.interest is not None and targets is not None:
        paths = fits.frame[owners, :, 0]
        probes[usable] = project(climber.interest, probes[usable], paths, targets[owners])
    falls[usable] = fits.value[owners] - climber.model.loglik(probes[usable])
    # Restoring ψ may have brought a probe most of the way back.
    radii = np.minimum(np.tile(np.abs(_RADII), 2 * size) / cuts, fits.distance(probes))
    shares = np.where((radii > 0.01) & (falls == falls), falls / (radii**2 / 2), np.inf)
    shares[radii <= 3] /= 3  # Close by, a milder shortfall is already suspicious.
    rays = shares.reshape(count, -1, _RADII.size // 2)
    rays[rays > rays.min(axis=2, keepdims=True)] = np.inf  # One start on each ray is enough.
    return probes, shares
