"""r, r* and the bootstrap for counting channels, with any of the counts zero."""

import math
from functools import partial

import numpy as np
from scipy.special import ndtr, pdtr

from imlib.core.checks import Array
from imlib.core.search import Rows
from imlib.likelihood.channels import TINY, Channels, Profile, in_blocks, maximise
from imlib.likelihood.envelope import Scores
from imlib.likelihood.roots import root_and_correction
from imlib.likelihood.zeros import HALF, overlapping_tails

# Beyond this mean, a skewness correction inverts the Poisson distribution to within 1e-6.
_LARGE_MEAN = 1e5


def first_order(profile: Profile) -> Scores:
    """r, as both scores."""
    return lambda psi, rows: np.tile(in_blocks(profile.root, profile.width, psi, rows), (2, 1))


def guarded_root(profile: Profile, data: Channels) -> Scores:
    """r with half a count in place of no background or efficiency counts; inf where none lacks."""
    lacking = ((data.off < HALF) | (data.calibration < HALF)) & data.present
    lacking = lacking.any(axis=0)
    (chosen,) = np.nonzero(lacking)
    position = np.cumsum(lacking) - 1
    if chosen.size:
        guarded = maximise(
            lambda rows: _guarded(data.take(chosen[rows])), chosen.size, profile.width
        )

    def root(psi: Array, rows: Rows) -> Array:
        found, some = np.full(psi.shape, np.inf), lacking[rows]
        if some.any():
            found[some] = guarded.root(psi[some], position[rows[some]])
        return found

    return root


def higher_order(profile: Profile, data: Channels, bayes: bool) -> Scores:
    """The two scores of r* or the Bayesian r*, under the rules of `imlib.likelihood.zeros`."""
    width, count = data.on.shape
    raised = maximise(lambda rows: _raised(data.take(rows)), count, width, profile.estimate)
    guarded, on = guarded_root(profile, data), data.on.sum(axis=0)
    with np.errstate(all="ignore"):
        error = in_blocks(raised.error, width, np.arange(count))
    # With no background counts the posterior is improper, so its correction may add no evidence.
    improper = bayes & (data.off.max(axis=0) < HALF)
    # The bias that the correction removes grows like the root of the number of channels.
    bound = np.sqrt(np.maximum(data.present.sum(axis=0) / 10, 1))

    def scores(psi: Array, rows: Rows) -> Array:
        fit = raised.estimate[rows], error[rows], (rows,)
        correction = root_and_correction(partial(raised.roots, bayes=bayes), psi, *fit)[1]
        root = profile.root(psi, rows)
        # Where channels conflict, q can vanish or r nearly so. The expansion has then failed.
        lowest, highest = (
            np.minimum(root, 0) / 2 - bound[rows],
            np.maximum(root, 0) / 2 + bound[rows],
        )
        correction = np.clip(correction, lowest, highest)
        log_none, few = np.zeros(psi.shape), on[rows] < 1
        if few.any():
            log_none[few] = _log_chance_of_none(data.take(rows[few]), psi[few])
        cautious = guarded(psi, rows)
        at_most, below = overlapping_tails(root, cautious, correction, on[rows], log_none)
        return np.array([at_most, np.where(improper[rows], np.minimum(below, cautious), below)])

    return partial(in_blocks, scores, width)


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
    expects_some = data.off / data.t + psi * data.calibration / data.u > 0
    return -(data.drop(data.fit(psi)) * expects_some).sum(axis=0)
