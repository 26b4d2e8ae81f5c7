"""Pool the channels into one weighted sum of counts, which needs no fit of any β or γ.

Whatever the weights w, Σ w(y₁ − y₂/t − ψy₃/u) has mean 0 at the true ψ, however many channels there
are and however few their counts. Write it as Σ ay over all the counts. A Poisson count y places its
mean between gamma variables of shapes y and y + 1, so W(ψ) is the chance that Σ aG is positive, for
independent G of shapes y. Each tail gets one more count, at the coefficient that enlarges it most.

When the coefficients take only two values, as with equal channels at ψ = 0, that is the conditional
binomial test. Otherwise it follows Fay and Feuer (1997) on weighted sums of Poisson counts, and its
caution is simulated, not proved. Channels that look equal get equal weights, and so the answer from
their summed counts.
"""

import numpy as np

from imlib.core.checks import Array
from imlib.core.search import Rows, find_crossing
from imlib.problems.poisson_signal.channel_likelihood import TINY, Channels

# A channel's rate leans on the common one with at least the weight of this many counts.
_LEAST_PRIOR = 4


def pooled_estimate(data: Channels) -> list[Array]:
    """The ψ at which the weighted sum is 0, and a rough standard error."""
    counts, weights = np.subtract(data[:3], TINY), _weights(data)
    on, off, calibration = (counts * weights).sum(axis=1)
    # Each kind of count gets one more, so that zeros leave the error positive and finite.
    extra = weights.max(axis=1)
    variances, efficiency = (counts * weights**2).sum(axis=1) + extra**2, calibration + extra[2]
    variances[2] *= ((on - off) / efficiency) ** 2
    return [
        (on - off) / (calibration + TINY * extra[2]),
        np.sqrt(variances.sum(axis=0)) / efficiency,
    ]


def pooled_tails(data: Channels, psi: Array) -> list[Array]:
    """The z-scores of P(T ≤ t) and P(T < t)."""
    counts, weights = np.array(data[:3]), _weights(data)
    signs = np.array(np.broadcast_arrays(1, -1, -psi))[:, None]
    extremes = [pick(signs * weights, axis=(0, 1)) for pick in (np.max, np.min)]
    # The saddlepoint is poor at shapes below 1. So the fractions of each kind of count are merged
    # into one gamma variable of shape 1 or more, with their mean and, if it can, their variance.
    small, means = counts < 1, counts * weights
    mean, variance = np.sum([means, means * weights], axis=2, where=small, keepdims=True)
    merged = np.where(small, np.fmin(variance / mean, mean), weights)
    shapes = np.vstack([*np.where(merged > 0, means / merged, 0), np.ones_like(psi)])
    return [_gamma_sum_zscore(np.vstack([*signs * merged, extra]), shapes) for extra in extremes]


def _weights(data: Channels) -> Array:
    """The sizes w, w/t and w/u of the coefficients of y₁, y₂ and ψy₃.

    The best w is γ over the variance of the channel's term. A weight estimated from the very count
    that it multiplies would bias the sum, so each is estimated with one of those counts left out.
    That restores the mean of 0, since E[y f(y − 1)] = E[y] E[f(y)] for a Poisson count.
    """
    on, off, calibration, t, u = data
    present = data.present
    rate, rate_without = _rates(on + off, (1 + t) * present)
    gamma, gamma_without = _rates(calibration, u * present)
    # The variance depends on ψ. One plausible value serves for all, so that W falls steadily.
    rough = present * gamma / (rate * (1 + 1 / t))
    information = (rough * gamma).sum(axis=0)
    psi = np.maximum((rough * (on - off / t)).sum(axis=0) / information, information**-0.5)

    def weight(rate: Array, gamma: Array) -> Array:
        return present / (rate * (1 + 1 / t) / gamma + psi + psi * psi / u)

    counted = weight(rate_without, gamma)
    return np.array([counted, counted / t, weight(rate, gamma_without) / u])


def _rates(counts: Array, exposure: Array) -> tuple[Array, Array]:
    """Each channel's rate, from all its counts and from one fewer.

    It is the common rate unless the channels differ by two standard errors more than Poisson
    counts would. The more they do, the more each one's own counts matter, as under a gamma prior.
    """
    common = (counts.sum(axis=0) + 1) / exposure.sum(axis=0)
    expected = common * exposure
    squares = (expected**2).sum(axis=0)
    excess = ((counts - expected) ** 2 - counts).sum(axis=0) - 2 * np.sqrt(2 * squares)
    dispersion = np.clip(excess / squares, 0, 1 / _LEAST_PRIOR)
    unit = common / (1 + dispersion * expected)
    return unit * (1 + dispersion * counts), unit * (1 + dispersion * (counts - 1))


def _gamma_sum_zscore(slopes: Array, shapes: Array) -> Array:
    """Φ⁻¹ of P(Σ aG > 0), for independent gamma variables G, by the saddlepoint approximation.

    The saddlepoint λ solves Σ ya/(1 + λa) = 0. With a running from −B to A, the search is over
    s = log{(1 + λA)/(1 − λB)}, in which the equation is linear if a takes two values.
    """
    a = slopes / np.abs(slopes).max(axis=0)
    top, bottom = a.max(axis=0), -a.min(axis=0)
    terms = np.array([top - a, bottom + a, shapes * a.clip(0), shapes * (-a).clip(0)])
    # Dividing by the error puts the equation on the scale of a z-score.
    squares = shapes * a * a
    error = squares.sum(axis=0) ** 0.5
    size = terms[2:].sum(axis=1).max(axis=0) / error

    def imbalance(s: Array, rows: Rows) -> Array:
        some = terms.take(rows, axis=-1)
        gain, loss = (some[2:] / (some[0] + some[1] * np.exp(s))).sum(axis=1)
        return size[rows] * np.log(gain / loss)

    far = np.full_like(top, 500)
    odds = np.exp(find_crossing(imbalance, 0 * far, 1 / error, -far, far))
    tilted = (terms[0] + terms[1] * odds) / (top + bottom * odds)  # 1 + λa
    # This is r* again: q² is Σ yv².
    v = (tilted - 1) / tilted
    r = np.sign(odds - 1) * np.sqrt(2 * np.abs((shapes * (np.log(tilted) - v)).sum(axis=0)))
    correction = np.log((shapes * v * v).sum(axis=0) / (r * r)) / (2 * r)
    # At the centre that is 0/0, and its limit is a sixth of the skewness.
    limit = -(squares * a).sum(axis=0) / (3 * error**3)
    return r + np.where(np.abs(v).max(axis=0) < 1e-5, limit, correction)
