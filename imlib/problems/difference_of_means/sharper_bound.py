"""The profile IM for the difference of two normal means.

Each sample's t statistic has a z-score zₖ that is exactly standard normal. The statistic is the
least z₁² + z₂² over means that differ by ψ, and its signed root is referred to N(0, 1). So the
limit at the normal quantile z lies at the greatest e₁t₁(z₁) + e₂t₂(z₂) on the circle
z₁² + z₂² = z², where eₖ is a standard error and tₖ turns a z-score back into t.

Proof that each tail is at most Φ(−z), for z ≥ 0, any sizes and any variances.

1. Fix a point (z₁, z₂) ≥ 0 of the circle. With sₖ the true standard errors, a miss on one side
   needs s₁A₁ + s₂A₂ < 0, where Aₖ = tₖ(zₖ)Uₖ − Nₖ, Nₖ is standard normal and Uₖ is eₖ/sₖ.
2. Uₖ is the norm of a normal vector, so Aₖ is a convex function of one, and by Ehrhard's inequality
   Gₖ(a) = Φ⁻¹(P(Aₖ ≤ a)) is concave. Also Gₖ(0) = −zₖ.
3. Nₖ is independent of Uₖ, so Aₖ has the density E φ(a − tₖ(zₖ)Uₖ). That is positive, and smooth in
   a and zₖ. So Gₖ is smooth, and Gₖ′(0) is positive and continuous in zₖ.
4. The tangent at 0 gives Aₖ ≥ (Zₖ + zₖ)/Gₖ′(0), where the Zₖ = Gₖ(Aₖ) are independent standard
   normals. So a miss needs Σ cₖ(Zₖ + zₖ) < 0, with cₖ = sₖ/Gₖ′(0).
5. The direction of c moves continuously within the quadrant as the point does, so at some point
   the two are parallel. There this event has probability Φ(−z).

Banerjee (1960), and McCullough, Gurland and Rosenberg (1960), proved that the half-length
√(e₁²t₁(z)² + e₂²t₂(z)²) is conservative, and it has most of the gain over Hsu's. This one is never
longer. It is enough that t(z)/z rises: then tₖ(zₖ) ≤ tₖ(z)zₖ/z, and the Cauchy–Schwarz inequality
does the rest. To see that it rises, fix c > 0, and let T have Student's distribution.
The log of the ratio of the density of T/c to the normal one is convex in x², so
the densities cross at most twice for x > 0, and the distribution functions, which agree at 0 and
at infinity, cross at most once. T has the heavier tail, so t(z) − cz changes sign only upwards.
"""

import numpy as np
from scipy.special import betaln, expit, ndtri

from imlib.core.checks import Array
from imlib.core.search import Rows, find_crossing
from imlib.special import t_from_zscore, t_zscore

# A quarter circle and one step beyond each end, so that every node has two neighbours.
_STEP = np.pi / 2 / 128
_ANGLES = _STEP * np.arange(-1, 130)
# The sum is flat at its minimum, so the split needs only half as many digits as the search gives.
_SLACK = 1e3


def least_root(gap: Array, errors: Array, dfs: Array) -> Array:
    """The least √(z₁² + z₂²) when the means move by `gap` in all. Samples run along axis 1."""
    errors, dfs = errors.T, dfs.T
    whole = gap / errors
    offset = 2 * np.log(errors) + np.log(dfs) / 2 + betaln(dfs / 2, 0.5)

    def log_variances(t: Array, rows: Rows) -> Array:
        """log(e² t t′(z)/z), up to a constant: at a minimum the gap is split in this ratio."""
        t, df = np.maximum(t, 1e-5), dfs[:, rows]
        z = t_zscore(t, df)
        return offset[:, rows] + np.log(t / z) + ((df + 1) * np.log1p(t * t / df) - z * z) / 2

    def split(log_odds: Array, rows: Rows) -> Array:
        return whole[:, rows] * expit(np.stack([log_odds, -log_odds]))

    # Each sample's variance grows with its part of the gap, so these two splits enclose all the
    # stationary ones. The outermost are the minima, and two need room between them.
    each = np.arange(gap.size)
    none, full = log_variances(0 * whole, each), log_variances(whole, each)
    low, high = none[0] - full[1], full[0] - none[1]
    (twice,) = np.nonzero(high - low > 0.5)
    rows = np.concatenate([each, twice])

    def excess(log_odds: Array, active: Rows) -> Array:
        first, second = log_variances(split(log_odds, rows[active]), rows[active])
        return (first - second - log_odds) / _SLACK

    start, scale = np.concatenate([low, high[twice]]), np.full(rows.size, _SLACK)
    log_odds = find_crossing(excess, start, scale, low[rows] - 1, high[rows] + 1)
    found = np.hypot(*t_zscore(split(log_odds, rows), dfs[:, rows]))
    found[twice] = np.minimum(found[twice], found[gap.size :])
    return found[: gap.size]


def margin(tail: float, errors: Array, dfs: Array) -> Array:
    """The gap at which one tail equals `tail`: the inverse of `least_root`."""
    z = abs(ndtri(tail))
    # A batch has few distinct sizes, so its data sets share the t values round the circle.
    heights = np.zeros((len(errors), _ANGLES.size))
    for error, df, part in zip(errors.T, dfs.T, (np.cos, np.sin), strict=True):
        distinct, which = np.unique(df, return_inverse=True)
        curves = t_from_zscore(z * part(_ANGLES), distinct[:, None])
        heights += error[:, None] * (curves[which] if distinct.size > 1 else curves)
    # There can be two peaks. Each is refined by a parabola, and then evaluated exactly.
    rises = heights[:, 1:] > heights[:, :-1]
    rises[:, 0], rises[:, -1] = True, False
    rows, peaks = np.nonzero(rises[:, :-1] > rises[:, 1:])
    before, at, after = (heights[rows, peaks + step] for step in range(3))
    vertex = np.nan_to_num((after - before) / (2 * (2 * at - before - after))).clip(-1, 1)
    angles = _ANGLES[peaks + 1] + _STEP * vertex
    t = t_from_zscore(z * np.stack([np.cos(angles), np.sin(angles)], axis=1), dfs[rows])
    greatest = np.zeros(len(errors))
    np.maximum.at(greatest, rows, np.sum(errors[rows] * t, axis=1))
    return greatest if tail < 0.5 else -greatest
