"""r, r* and the bootstrap for counting channels, with any of the counts zero."""

import math
from functools import partial

import numpy as np
from scipy.special import ndtr, pdtr

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows
from imlib.likelihood.channel_profile import Profile, in_blocks, maximise
from imlib.likelihood.channels import TINY, Channels
from imlib.likelihood.envelope import Envelope, Scores
from imlib.likelihood.roots import root_and_correction
from imlib.likelihood.zeros import HALF, overlapping_tails

# Beyond this mean, a skewness correction inverts the Poisson distribution to within 1e-6.
_LARGE_MEAN = 1e5
_NEAR_ZERO = np.append(0, np.geomspace(1e-3, 1, 15))[:, None]


def first_order(profile: Profile) -> Scores:
    """r, as both scores."""

    def scores(psi: Array, rows: Rows) -> Array:
        return np.tile(in_blocks(profile.root, profile.width, psi, rows), (2, 1))

    return scores if profile.width == 1 else _falling(scores, profile)


def guarded_root(profile: Profile, data: Channels) -> Scores:
    """r with half a count for missing background or efficiency counts; inf if none is missing."""
    lacking = _lacking(data)
    guarded = profile.refit(lacking, _guarded)

    def root(psi: Array, rows: Rows) -> Array:
        found, some = np.full(psi.shape, np.inf), lacking[rows]
        if some.any():
            found[some] = guarded.root(psi[some], rows[some])
        return found

    return root


@np.errstate(all="ignore")
def higher_order(profile: Profile, data: Channels, bayes: bool) -> Scores:
    """The two scores of r* or the Bayesian r*, under the rules of `imlib.likelihood.zeros`."""
    present, on, off = data.present, data.on.sum(axis=0), data.off.sum(axis=0)
    number = present.sum(axis=0)
    sparse = ((data.on < HALF / number) & present).any(axis=0)
    # Channels with no signal counts do no harm while others have some, and ψ and its estimate are
    # both positive. It is then enough to hold the correction constant below 0.
    changed = _lacking(data) | (sparse & ((profile.estimate < 0.1 * profile.spread) | (on < 8)))
    least = np.where(sparse & ~changed, 0, -np.inf)
    raised, guarded = profile.refit(changed, _raised), guarded_root(profile, data)
    error = np.fmin(raised.information**-0.5, 2 * raised.spread)
    # The bias that the correction removes grows like the root of the number of channels.
    bound = np.sqrt(np.maximum(number / 10, 1))
    # A background count of 0 makes the posterior improper. Where such counts matter, the Bayesian
    # correction comes mostly from the halves that stand in for them, so it may only widen a region.
    improper = np.zeros(on.size, bool)
    if bayes:
        invented = (HALF / data.t * ((data.off < HALF) & present)).sum(axis=0)
        improper = (off < HALF) | (invented > 0.2 * np.sqrt(on + 1))

    def scores(psi: Array, rows: Rows) -> Array:
        held, fit = np.maximum(psi, least[rows]), (raised.estimate[rows], error[rows], (rows,))
        root, correction = root_and_correction(partial(raised.roots, bayes=bayes), held, *fit)
        if (other := changed[rows] | (held > psi)).any():
            root[other] = profile.root(psi[other], rows[other])
        # Where channels conflict, r can nearly vanish far from the estimate, and q not.
        correction = np.maximum(correction, np.minimum(root, 0) / 2 - bound[rows])
        correction = np.minimum(correction, np.maximum(root, 0) / 2 + bound[rows])
        log_none, few = np.zeros(psi.shape), on[rows] < 1
        if few.any():
            log_none[few] = _log_chance_of_none(data.take(rows[few]), psi[few])
        cautious = guarded(psi, rows)
        at_most, below = overlapping_tails(
            root, cautious, correction, on[rows], off[rows], log_none
        )
        widened = np.maximum(at_most, root), np.minimum(below, np.minimum(root, cautious))
        return np.where(improper[rows], widened, (at_most, below))

    blocked = partial(in_blocks, scores, profile.width)
    if profile.width == 1:
        return Envelope(blocked, profile.nodes, -np.inf, np.where(changed, 0, -np.inf))
    # A channel with hardly any counts bends the correction until its signal outgrows its background.
    faint, extent = (data.on < 1) & (data.off < 3) & present, np.zeros(on.size)
    channel, row = np.nonzero(faint & profile.regular)
    _, y2, y3, t, u = (np.broadcast_to(a, faint.shape)[channel, row] for a in data)
    np.maximum.at(extent, row, (y2 + 1) / t * u / y3)
    return _falling(Envelope(blocked, lambda rows: extent[rows] * _NEAR_ZERO, 0, extent), profile)


def _falling(scores: Scores, profile: Profile) -> Scores:
    """Remove the turns that lie below 0 in regular data sets, and anywhere in the others."""
    return Envelope(scores, profile.nodes, -np.inf, np.where(profile.regular, 0, np.inf))


def simulate_roots(data: Channels, psi: float, rng: np.random.Generator, size: int) -> Array:
    """r at `psi` in `size` data sets drawn from the fit of one data set at that value."""
    m, beta, gamma = data.fit(np.array([psi]))
    means = np.array([m, beta * data.t, gamma * data.u])[:, data.present[:, 0], 0]
    t, u = (exposure[data.present[:, 0]] for exposure in (data.t, data.u))
    counts = np.array([_poisson(mean, rng.standard_normal(size)) for mean in means.flat])
    on, off, calibration = np.maximum(counts, TINY).reshape(3, -1, size)
    profile = maximise(Channels(on, off, calibration, t, u).take, size, len(t))
    return in_blocks(profile.root, len(t), np.full(size, psi), np.arange(size))


def _poisson(mean: float, z: Array) -> Array:
    """Poisson counts by inversion, so that they move steadily with the mean."""
    if mean > _LARGE_MEAN:
        return np.rint(mean + math.sqrt(mean) * z + (z * z - 1) / 6)
    reach = 8 * math.sqrt(mean) + 12
    counts = np.arange(max(math.floor(mean - reach), 0), mean + reach)
    return counts[0] + np.searchsorted(pdtr(counts, mean), ndtr(z))


def _lacking(data: Channels) -> Mask:
    return (((data.off < HALF) | (data.calibration < HALF)) & data.present).any(axis=0)


def _raised(data: Channels) -> Channels:
    present = data.present
    half = present * HALF
    on = np.maximum(data.on, half / present.sum(axis=0))
    return data._replace(
        on=on, off=np.maximum(data.off, half), calibration=np.maximum(data.calibration, half)
    )


def _guarded(data: Channels) -> Channels:
    # Each channel has the share of the half that it has of the signal counts, so that splitting
    # a channel changes nothing.
    share = HALF * data.on / data.on.sum(axis=0) * data.present
    return data._replace(
        off=np.maximum(data.off, share), calibration=np.maximum(data.calibration, share)
    )


def _log_chance_of_none(data: Channels, psi: Array) -> Array:
    """Given each channel's total, this is the likelihood of data with no signal counts."""
    data = data._replace(on=np.full(data.on.shape, TINY))
    expects_some = data.off / data.t + psi * data.calibration / data.u > 1e10 * TINY * (
        1 / data.t + np.abs(psi) / data.u
    )
    return -(data.drop(data.fit(psi)) * expects_some).sum(axis=0)
