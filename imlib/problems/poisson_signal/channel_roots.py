"""r, r* and the Bayesian r* for counting channels, and the data on which r* can be trusted.

A count of 0 lets a fitted mean reach 0, and there the correction r* − r diverges. So the correction
is taken from the same data with each count raised to ½; the signal counts share their half between
the channels. For a Poisson count, that turns the mid-p value of a zero into nearly its full tail.
A background or efficiency count of 0 also flatters a signal, so the evidence for one is then the
lesser of that from the real counts and from the raised ones.
"""

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows
from imlib.likelihood.roots import root_and_correction
from imlib.problems.poisson_signal.channel_likelihood import Channels, Tails
from imlib.problems.poisson_signal.falling_envelope import falling
from imlib.problems.poisson_signal.highest_mode import Peak, maximise, nodes

HALF = 0.5

MOST_BIAS = 0.12
"""The most `leftover_bias` at which r* is trusted. Table 3's data have about 0.02."""


def leftover_bias(data: Channels) -> Array:
    """A rough measure, in sigmas, of the bias that r* leaves behind.

    Each channel fits its own β and γ, which biases r by about 1/y for the count y that measures
    each. r* removes that term and leaves the next, of about 1/y². A long exposure t makes β matter
    less. The biases of K channels add up, while the standard error grows only as √K.
    """
    each = 1 / ((data.off + 1) ** 2 * np.sqrt(1 + data.t)) + 1 / (data.calibration + 1) ** 2
    present = data.present
    return (each * present).sum(axis=0) / np.sqrt(present.sum(axis=0))


def flattered(data: Channels) -> Mask:
    """Which data sets have a background or efficiency count of 0."""
    return np.any((np.minimum(data.off, data.calibration) < HALF) & data.present, axis=0)


def first_order(data: Channels, peak: Peak, psi: Array, rows: Rows) -> Array:
    """r for the data sets numbered `rows`."""
    return data.apply(_root, rows, psi, *(column[rows] for column in peak))


def root_tails(data: Channels, peak: Peak, regular: Mask, method: str) -> Tails:
    """The two z-scores of "r", "rstar" or "rstar_bayes", made to fall in ψ."""

    def plain(psi: Array, rows: Rows) -> Array:
        return np.tile(first_order(data, peak, psi, rows), (2, 1))

    tails = plain if method == "r" else _modified(data, peak, bayes=method == "rstar_bayes")
    high = np.where(regular, 0, np.inf)
    return falling(tails, lambda rows: nodes(peak.estimate[rows], peak.spread[rows]), high)


def _root(data: Channels, psi: Array, *peak: Array) -> Array:
    return Peak(*peak).root(data, data.fit(psi), psi)


def _modified(data: Channels, peak: Peak, bayes: bool) -> Tails:
    present, on = data.present, data.on.sum(axis=0)
    share = HALF * present / present.sum(axis=0)
    lucky = flattered(data)
    # A channel's signal mean can reach 0 only at a negative ψ. So while the estimate is clearly
    # positive, its zeros can stay, and the correction keeps its value at 0 for every ψ below.
    silent = (data.on < share).any(axis=0)
    changed = lucky | (silent & ((peak.estimate < 0.1 * peak.spread) | (on < 8)))
    # With several channels q can change sign far below 0, so the correction is kept there too.
    far = np.minimum(peak.estimate - 4 * peak.spread, 0) if len(share) > 1 else -np.inf
    least = np.where(silent & ~changed, 0, far)

    floors = share, HALF * present, HALF * present
    counts = (np.maximum(y, floor * changed) for y, floor in zip(data, floors, strict=False))
    raised, top = Channels(*counts, *data[3:]), np.array(peak)
    top[:, changed] = maximise(raised.take(np.flatnonzero(changed)))[0]
    # The correction is interpolated near the estimate, over more of it where large counts round.
    size = np.minimum(on, data.calibration.sum(axis=0))
    size = np.minimum(size, data.off.sum(axis=0) + on * data.t.min(axis=0) ** 2)
    error = np.fmin(top[3] ** -0.5, 2 * top[1]) * np.maximum(size / 1e4, 1) ** 0.25

    def root_and_q(data: Channels, psi: Array, *columns: Array) -> list[Array]:
        peak, tilde = Peak(*columns), data.fit(psi)
        log_q = data.log_q(peak.estimate, psi, tilde, bayes)
        log_q += (-0.5 if bayes else 0.5) * np.log(peak.information)
        return [peak.root(data, tilde, psi), log_q]

    def roots(psi: Array, rows: Rows) -> Array:
        return raised.apply(root_and_q, rows, psi, *top[:, rows])

    def tails(psi: Array, rows: Rows) -> Array:
        held = np.maximum(psi, least[rows])
        r, correction = root_and_correction(roots, held, top[0, rows], error[rows], [rows])  # type: ignore[arg-type, list-item]
        both = np.array([r, r])
        if (other := changed[rows] | (held > psi)).any():
            both[:, other] = first_order(data, peak, psi[other], rows[other])
        np.minimum(both[1], r, out=both[1], where=lucky[rows])
        return both + correction

    return tails
