"""r, r* and the Bayesian r* for counting channels, with any of the counts zero."""

from functools import partial
from typing import Any

import numpy as np

from imlib.core.checks import Array, Mask
from imlib.core.search import Rows
from imlib.likelihood.roots import root_and_correction
from imlib.problems.poisson_signal.channels import TINY, Channels
from imlib.problems.poisson_signal.envelope import Envelope, ZScores
from imlib.problems.poisson_signal.profile import Profile, in_blocks
from imlib.problems.poisson_signal.zeros import HALF, overlapping_tails

_NEAR_ZERO = np.append(0, np.geomspace(1e-3, 1, 15))[:, None]


def first_order(profile: Profile) -> ZScores:
    """r, as both scores."""

    def zscores(psi: Array, rows: Rows) -> Array:
        return np.tile(in_blocks(profile.root, profile.width, psi, rows), (2, 1))

    return zscores if profile.width == 1 else _falling(zscores, profile)


@np.errstate(all="ignore")
def higher_order(profile: Profile, data: Channels, bayes: bool) -> ZScores:
    """The two scores of r* or the Bayesian r*, under the rules in `zeros`."""
    present, on, off = data.present, data.on.sum(axis=0), data.off.sum(axis=0)
    number = present.sum(axis=0)
    sparse = ((data.on < HALF / number) & present).any(axis=0)
    # Channels with no signal counts do no harm while others have plenty, and ψ and its estimate
    # are both positive. It is then enough to hold the correction constant below 0.
    changed = _lacking(data) | (sparse & ((profile.estimate < 0.1 * profile.spread) | (on < 8)))
    least = np.where(sparse & ~changed, 0, -np.inf)
    raised, guarded = profile.refit(changed, _raised), guarded_root(profile, data)
    window = np.fmin(raised.information**-0.5, 2 * raised.spread) * _smoothness(data, on, off)
    # The bias that the correction removes grows like the root of the number of channels.
    bound = np.sqrt(np.maximum(number / 10, 1))
    improper = _improper(data, on, off) if bayes else np.zeros(on.size, bool)

    def zscores(psi: Array, rows: Rows) -> Array:
        held = np.maximum(psi, least[rows])
        fit: Any = raised.estimate[rows], window[rows], (rows,)
        root, correction = root_and_correction(partial(raised.roots, bayes=bayes), held, *fit)
        if (other := changed[rows] | (held > psi)).any():
            root[other] = profile.root(psi[other], rows[other])
        # Where channels conflict, r can nearly vanish far from the estimate, and q not.
        correction = np.maximum(correction, np.minimum(root, 0) / 2 - bound[rows])
        correction = np.minimum(correction, np.maximum(root, 0) / 2 + bound[rows])
        cautious, log_none = guarded(psi, rows), log_chance_of_none(data, psi, rows, on[rows] < 1)
        tails = overlapping_tails(root, cautious, correction, on[rows], off[rows], log_none)
        widened = np.maximum(tails[0], root), np.minimum(tails[1], np.minimum(root, cautious))
        return np.where(improper[rows], widened, tails)

    blocked = partial(in_blocks, zscores, profile.width)
    if profile.width == 1:
        return Envelope(blocked, profile.nodes, -np.inf, np.where(changed, 0, -np.inf))
    extent = _faint_extent(data, profile.regular & ((data.off < 3) | bayes))
    return _falling(Envelope(blocked, lambda rows: extent[rows] * _NEAR_ZERO, 0, extent), profile)


def guarded_root(profile: Profile, data: Channels) -> ZScores:
    """r with half a count for missing background or efficiency counts; inf if none is missing."""
    lacking = _lacking(data)
    guarded = profile.refit(lacking, _guarded)

    def root(psi: Array, rows: Rows) -> Array:
        found, some = np.full(psi.shape, np.inf), lacking[rows]
        if some.any():
            found[some] = guarded.root(psi[some], rows[some])
        return found

    return root


def log_chance_of_none(data: Channels, psi: Array, rows: Rows, wanted: Mask) -> Array:
    """The log chance of no signal counts, given each channel's total; −inf where not `wanted`."""
    found = np.full(psi.shape, -np.inf)
    if wanted.any():
        data, psi = data.take(rows[wanted]), psi[wanted]
        data = data._replace(on=np.full(data.on.shape, TINY))
        # The chance is a likelihood ratio, until ψ is so negative that a channel expects nothing.
        expected = (data.off - TINY) / data.t + psi * (data.calibration - TINY) / data.u
        found[wanted] = -(data.drop(data.fit(psi)) * (expected > 0)).sum(axis=0)
    return found


def _falling(zscores: ZScores, profile: Profile) -> ZScores:
    """Remove the turns that lie below 0 in regular data sets, and anywhere in the others."""
    return Envelope(zscores, profile.nodes, -np.inf, np.where(profile.regular, 0, np.inf))


def _lacking(data: Channels) -> Mask:
    return np.asarray((((data.off < HALF) | (data.calibration < HALF)) & data.present).any(axis=0))


def _raised(data: Channels) -> Channels:
    present = data.present
    half = present * HALF
    on = np.maximum(data.on, half / present.sum(axis=0))
    return Channels(on, np.maximum(data.off, half), np.maximum(data.calibration, half), *data[3:])


def _guarded(data: Channels) -> Channels:
    # Each channel has the share of the half that it has of the signal counts, so that splitting
    # a channel changes nothing.
    share = HALF * data.on / data.on.sum(axis=0) * data.present
    off, calibration = np.maximum(data.off, share), np.maximum(data.calibration, share)
    return data._replace(off=off, calibration=calibration)


def _improper(data: Channels, on: Array, off: Array) -> Mask:
    """Where background counts of 0, which make the posterior improper, are enough to matter.

    The Bayesian correction then comes mostly from the halves that stand in for them, so it is
    allowed only to widen a region.
    """
    invented = (HALF / data.t * ((data.off < HALF) & data.present)).sum(axis=0)
    return (off < HALF) | (invented > 0.2 * np.sqrt(on + 1))


def _smoothness(data: Channels, on: Array, off: Array) -> Array:
    """How much to widen the window at the estimate: large counts round worse, and bend less."""
    effective = np.minimum(on, data.calibration.sum(axis=0))
    effective = np.minimum(effective, off + on * data.t.min(axis=0) ** 2)
    return np.maximum(effective / 1e4, 1) ** 0.25


def _faint_extent(data: Channels, chosen: Mask) -> Array:
    """The ψ up to which those chosen channels that have no signal counts bend the correction."""
    faint, extent = (data.on < 1) & data.present & chosen, np.zeros(chosen.shape[1])
    where = np.nonzero(faint)
    _, off, calibration, t, u = (np.broadcast_to(a, faint.shape)[where] for a in data)
    np.maximum.at(extent, where[1], np.minimum(off + 2, 4) / t * u / np.maximum(calibration, 1))
    return extent
