"""r, r* and the Bayesian r* for counting channels, and the data on which r* can be trusted.

A count of 0 lets a fitted mean reach 0, and there the correction r* − r diverges. So the correction
is taken from the same data with each count raised to ½; the signal counts share their half between
the channels. For a Poisson count, that turns the mid-p value of a zero into nearly its full tail.
A background or efficiency count of 0 also flatters a signal, so the evidence for one is then the
lesser of that from the real counts and from the raised ones.
"""

from functools import partial

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows
from imlib.likelihood.roots import root_and_correction
from imlib.problems.poisson_signal.channel_likelihood import Channels, Tails
from imlib.problems.poisson_signal.falling_envelope import falling
from imlib.problems.poisson_signal.highest_mode import Profile, maximise, nodes

HALF = 0.5

# In sigmas, from simulation. The data of Table 3 have about 0.02.
_MOST_BIAS = 0.12


def enough_counts(data: Channels) -> Mask:
    """Which data sets have enough counts for r*.

    Each channel fits its own β and γ, which biases r by about 1/y for the count y that measures
    each. r* removes that term and leaves the next, of about 1/y². A long exposure t makes β matter
    less. The biases of K channels add up, while the standard error grows only as √K.

    r* also makes too much of one or two signal counts over almost no background, and of a lack of
    signal counts in the purest channels, which decide the answer when ψ is small.
    """
    on, off, calibration, t, u = data
    each = 1 / ((off + 1) ** 2 * (1 + t) ** 0.5) + 1 / (calibration + 1) ** 2
    bias = each.sum(axis=0, where=data.present) / data.present.sum(axis=0) ** 0.5
    least = np.where((off / t).sum(axis=0) < 0.2, 3, 1)
    purity = calibration * t / (u * (off + 1))
    return (bias < _MOST_BIAS) & ((on * purity).sum(axis=0) >= least * purity.max(axis=0))


def flattered(data: Channels) -> Mask:
    """Which data sets have a background or efficiency count of 0."""
    return np.any((np.minimum(data.off, data.calibration) < HALF) & data.present, axis=0)


def root_tails(profile: Profile, regular: Mask, method: str) -> Tails:
    """The two z-scores of "r", "rstar" or "rstar_bayes", made to fall in ψ."""

    def first_order(psi: Array, rows: Rows) -> Array:
        return np.tile(profile.roots(psi, rows), (2, 1))

    tails = first_order if method == "r" else _modified(profile, method)
    return falling(tails, lambda rows: nodes(*profile.peak[:2, rows]), np.where(regular, 0, np.inf))


@np.errstate(all="ignore")
def _modified(profile: Profile, method: str) -> Tails:
    data, (estimate, spread, *_) = profile
    on, lucky = data.on.sum(axis=0), flattered(data)
    half = HALF * data.present
    share = half / data.present.sum(axis=0)

    # A signal mean can reach 0 only at a negative ψ. So while the estimate is clearly positive,
    # signal counts of 0 can stay, and below 0 the correction keeps the value that it has there.
    faint = (data.on < share).any(axis=0)
    changed = lucky | (faint & ((estimate < 0.1 * spread) | (on < 8)))
    # With several channels q can change sign far below 0, so the same is done from 4 errors down.
    far = np.minimum(estimate - 4 * spread, 0) if len(share) > 1 else -np.inf
    least = np.where(faint & ~changed, 0, far)

    floors = np.array([share, half, half]) * changed
    raised = Profile(
        Channels._make([*np.maximum(data[:3], floors), data.t, data.u]), profile.peak.copy()
    )
    raised.peak[:, changed] = maximise(raised.data.take(np.flatnonzero(changed)))[0].peak
    roots, (centre, spread, _, information) = partial(raised.roots, method=method), raised.peak

    # The correction is interpolated near the estimate. Large counts round worse, and bend less, so
    # they get a wider window.
    size = np.minimum(on, data.calibration.sum(axis=0))
    size = np.minimum(size, data.off.sum(axis=0) + on * data.t.min(axis=0) ** 2)
    window = np.fmin(information**-0.5, 2 * spread) * np.maximum(size / 1e4, 1) ** 0.25

    def tails(psi: Array, rows: Rows) -> Array:
        held = np.maximum(psi, least[rows])
        r, correction = root_and_correction(roots, held, centre[rows], window[rows], [rows])  # type: ignore[arg-type, list-item]
        real = r.copy()
        if (other := changed[rows] | (held > psi)).any():
            real[other] = profile.roots(psi[other], rows[other])
        return np.array([real, np.where(lucky[rows], np.minimum(real, r), real)]) + correction

    return tails
