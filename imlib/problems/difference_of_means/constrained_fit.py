"""The likelihood of two normal samples when the difference of their means is fixed.

The hypothesis leaves a gap d between x̄ − ȳ and ψ, which the fit splits between the samples. If
sample k has size nₖ and maximum likelihood deviation aₖ, and its mean moves by aₖuₖ, then its
fitted variance is aₖ²(1 + uₖ²). So r² is the least Σ nₖ log(1 + uₖ²) with a₁u₁ + a₂u₂ = d.

Here a is a `scale` and u a `shift`. Gaps and scales are in units of the estimate's standard error.
"""

from typing import NamedTuple

import numpy as np

from imlib.core.checks import Array

# Below this gap r is linear in it, and the cubic's coefficients would overflow.
_LINEAR = 1e-20


class Pair(NamedTuple):
    """The sizes and scales of the two samples."""

    size1: Array
    scale1: Array
    size2: Array
    scale2: Array

    def swapped(self) -> "Pair":
        """The same samples in the other order."""
        return Pair(self.size2, self.scale2, self.size1, self.scale1)


def deviance(shift1: Array, shift2: Array, pair: Pair) -> Array:
    """Twice the fall in log likelihood when the means move by these shifts."""
    return pair.size1 * np.log1p(shift1 * shift1) + pair.size2 * np.log1p(shift2 * shift2)


def roots_at(shift1: Array, shift2: Array, pair: Pair) -> tuple[Array, Array]:
    """``|r|`` and ``log|q|`` at a mode. In this full exponential family, q is explicit."""
    size1, scale1, size2, scale2 = pair
    # Each fitted variance at the overall maximum, over that at the mode.
    ratio1, ratio2 = 1 / (1 + shift1 * shift1), 1 / (1 + shift2 * shift2)
    departure = scale1 * shift1 * ratio2 + scale2 * shift2 * ratio1
    curvature = scale2**2 / size2 * ratio1 * (2 * ratio1 - 1)
    curvature += scale1**2 / size1 * ratio2 * (2 * ratio2 - 1)
    log_q = np.log(departure * ratio1 * ratio2 / np.sqrt(np.maximum(curvature, 0)))
    return np.sqrt(deviance(shift1, shift2, pair)), log_q


def roots(difference: Array, pair: Pair) -> tuple[Array, Array]:
    """r and ``log|q|`` at the higher mode, where `difference` is x̄ − ȳ − ψ."""
    gap = np.maximum(np.abs(difference), _LINEAR)
    root, log_q = roots_at(*fit(gap, pair), pair)
    return root * (difference / gap), log_q + np.log(np.abs(difference) / gap)


def fit(gap: Array, pair: Pair) -> tuple[Array, Array]:
    """The shifts at the higher mode."""
    total, linear, constant = _cubic(gap, pair)
    shares = _outer_roots(total, linear, constant)
    # The formula's error is absolute, so the smaller share is recomputed from the other roots.
    first = constant / (linear - shares * (total - shares))
    total, linear, constant = _cubic(gap, pair.swapped())
    second = constant / (linear - (1 - shares) * (total - (1 - shares)))
    small = shares < 0.5
    first, second = np.where(small, first, 1 - second), np.where(small, 1 - first, second)
    # A constant sample has scale 0: it takes none of the gap, and 0/0 means no shift.
    shift1, shift2 = np.fmax(gap * first / pair.scale1, 0), np.fmax(gap * second / pair.scale2, 0)
    left, right = np.where(np.isnan(first), np.inf, deviance(shift1, shift2, pair))
    lesser = np.where(pair.scale1 * pair.scale2 > 0, left <= right, pair.scale1 == 0)
    return np.where(lesser, shift1[0], shift1[1]), np.where(lesser, shift2[0], shift2[1])


def rival(shift1: Array, shift2: Array, pair: Pair) -> tuple[Array, Array]:
    """Given one mode, the shifts at another that moves the first sample less; NaN if none."""
    gap = pair.scale1 * shift1 + pair.scale2 * shift2
    known = pair.scale1 * shift1 / gap
    total, _, constant = _cubic(gap, pair)
    half, product = (total - known) / 2, constant / known
    share = product / (half + np.sqrt(half * half - product))
    share = np.where(share < known, share, np.nan)
    return gap * share / pair.scale1, gap * (1 - share) / pair.scale2


def _cubic(gap: Array, pair: Pair) -> tuple[Array, Array, Array]:
    """b, c and e, where the first sample's share p of the gap solves p³ − bp² + cp − e = 0."""
    both = pair.size1 + pair.size2
    weight, constant = pair.size1 / both, pair.size2 / both * (pair.scale1 / gap) ** 2
    return 1 + weight, weight * (1 + (pair.scale2 / gap) ** 2) + constant, constant


def _outer_roots(total: Array, linear: Array, constant: Array) -> Array:
    """The cubic's least and greatest real roots, stacked. One between them is no maximum."""
    centre = total / 3
    slope = linear - total * centre
    radius = 2 * np.sqrt(np.maximum(np.abs(slope), 1e-100) / 3)
    height = 4 * (constant - centre * (linear - 2 * centre * centre)) / radius**3
    single = np.where(
        slope > 0,
        np.sinh(np.arcsinh(height) / 3),
        np.copysign(np.cosh(np.arccosh(np.abs(height)) / 3), height),
    )
    outer = np.stack([-np.cos(np.arccos(-height) / 3), np.cos(np.arccos(height) / 3)])
    return centre + radius * np.where((slope <= 0) & (np.abs(height) <= 1), outer, single)
