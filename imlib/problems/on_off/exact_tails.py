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
from imlib.problems.on_off.closed_form_roots import fitted_background
from imlib.special import beta_zscore, gamma_zscore

# Whatever the counts, the z-scores bend on a scale of 1 in log β, so one step serves them all.
_STEP = 1e-3
_STENCIL = np.array([[-_STEP], [0], [_STEP]])
_MAX_STEPS = 12


def known_background_zscores(psi: Array, on: Array, background: Array) -> tuple[Array, Array]:
    """The z-scores of P(Y₁ ≤ y₁) and P(Y₁ < y₁)."""
    mean = psi + background
    return _fewer_than(on + 1, mean), np.where(
        on > 0, _fewer_than(np.maximum(on, 1), mean), -np.inf
    )


def measured_background_zscores(psi: Array, on: Array, off: Array, t: Array) -> tuple[Array, Array]:
    """The z-scores of the two tails: too few signal counts, and (negated) too many."""
    twice, first, second = np.tile([psi, t], 2), np.append(on + 1, on), np.append(off, off + 1)
    # Each z-score is nearly the likelihood root of a third of a count less, whose fit starts us.
    start = fitted_background(twice[0], first - 1 / 3, second - 1 / 3, twice[1])
    at_most, below = _least_root(twice[0], twice[1], first, second, start).reshape(2, -1)
    conditional = -beta_zscore(1 / (1 + t), on, off + 1, t / (1 + t))
    return at_most, np.minimum(below, conditional)


def _fewer_than(count: Array, mean: Array) -> Array:
    return -gamma_zscore(np.log(mean / count), count)


def _least_root(psi: Array, t: Array, first: Array, second: Array, start: Array) -> Array:
    """The signed distance from 0 to the z-scores of P(Y₁ < first) and P(Y₂ ≥ second), over β."""
    found, gain = np.full(psi.shape, -np.inf), np.zeros(psi.shape)
    if (plain := (first > 0) & (second == 0)).any():
        found[plain] = _fewer_than(first[plain], psi[plain])
    (rows,) = np.nonzero((first > 0) & (second > 0))
    beta = start[rows]
    for _ in range(_MAX_STEPS):
        if not rows.size:
            break
        near, counts = beta * np.exp(_STENCIL), np.array([first[rows], second[rows]])[:, None]
        zscores = _fewer_than(counts, np.array([psi[rows] + near, t[rows] * near]))
        zscores[1] *= -1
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
        rows, beta = rows[moving], (beta * np.exp(step))[moving]
    # Thousands of sigmas out, rounding keeps the steps going. Anything more has not converged.
    return np.where(gain < 1e-9, found, np.nan)
