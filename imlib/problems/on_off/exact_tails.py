"""The profile IM for a Poisson signal over a measured background.

The counts y₁ ~ Poisson(ψ + β) and y₂ ~ Poisson(βt) each have an exact tail probability, and so a
z-score. The statistic is the least z₁² + z₂² over the background β, and its signed root is
referred to N(0, 1). Each tail includes the observed counts.

Proved: both z-scores fall as ψ rises, since the curve (z₁, z₂) that β traces moves steadily to one
side; and the p-value for ψ = 0 is valid at every level, since it is never less than that of the
exact conditional test. Computed, by summing over all counts: no tail exceeds its level at any
other ψ either. `imlib.studies.counting.exact_coverage` does the sums.
"""

import numpy as np

from imlib.core.checks import Array
from imlib.problems.on_off.closed_form_roots import fitted_off
from imlib.special import beta_zscore, gamma_zscore

# Whatever the counts, the z-scores bend on a scale of 1 in log β, so one step serves them all.
_STEP = 1e-3
_STENCIL = np.array([[-_STEP], [0], [_STEP]])
_MAX_STEPS = 12


def profile_im_zscores(psi: Array, on: Array, off: Array, k: Array) -> tuple[Array, Array]:
    """The z-scores of the two tails: too few signal counts, and (negated) too many.

    k is 1/t. It is 0 for a known background, which `psi` then includes.
    """
    if not k.any():
        return _fewer_than(on + 1, psi), np.where(on > 0, _fewer_than(on.clip(1), psi), -np.inf)
    first, second = np.append(on + 1, on), np.append(off, off + 1)
    at_most, below = _least_root(np.tile(psi, 2), first, second, np.tile(k, 2)).reshape(2, -1)
    conditional = -beta_zscore(k / (1 + k), on, off + 1, 1 / (1 + k))
    return at_most, np.minimum(below, conditional)


def _fewer_than(count: Array, mean: Array) -> Array:
    return -gamma_zscore(np.log(mean / count), count)


def _least_root(psi: Array, first: Array, second: Array, k: Array) -> Array:
    """The signed distance from 0 to the z-scores of P(Y₁ < first) and P(Y₂ ≥ second), over β."""
    found, gain = np.full(psi.shape, -np.inf), np.zeros(psi.shape)
    if (plain := (first > 0) & (second == 0)).any():
        found[plain] = _fewer_than(first[plain], psi[plain])
    rows = np.flatnonzero((first > 0) & (second > 0))
    # Each z-score is nearly the likelihood root of a third of a count less, so start at its fit.
    mu = fitted_off(psi, first - 1 / 3, second - 1 / 3, k)[rows]
    for _ in range(_MAX_STEPS):
        if not rows.size:
            break
        near, counts = mu * np.exp(_STENCIL), np.array([first[rows], second[rows]])[:, None]
        zscores = _fewer_than(counts, np.array([psi[rows] + k[rows] * near, near]))
        zscores[1] *= -1
        # Newton's method, on the squared distance as a function of log β.
        before, z, after = zscores.swapaxes(0, 1)
        slope, bend = (after - before) / (2 * _STEP), (after - 2 * z + before) / _STEP**2
        speed, distance = np.hypot(*slope), np.hypot(*z)
        # The distance to the tangent line passes smoothly through 0. Far out it is less steady.
        across = (z[0] * slope[1] - z[1] * slope[0]) / speed
        found[rows] = np.where(distance < 1, across, np.copysign(distance, z.sum(axis=0)))
        curvature = np.maximum(speed**2 + (z * bend).sum(axis=0), speed**2 / 4)
        step = np.clip(-(z * slope).sum(axis=0) / curvature, -0.5, 0.5)
        # What the step would take off the squared distance, as a share of it.
        gain[rows] = step**2 * curvature / (100 + distance**2)
        moving = gain[rows] > 1e-15
        rows, mu = rows[moving], (mu * np.exp(step))[moving]
    # Thousands of sigmas out, rounding keeps the steps going. Anything more has not converged.
    return np.where(gain < 1e-9, found, np.nan)
