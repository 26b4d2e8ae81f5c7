"""r* for the difference of two normal means, made monotone.

r* assumes one well-curved mode. Where the likelihood at fixed ψ is about to split in two, r* has
a spike, and where the higher mode changes it jumps. Beyond either it can fall back, so r* = z
can have three or more solutions. We use the value nearest 0 at or beyond each ψ. That is r* itself
wherever it never falls back so far, and each region is the smallest interval that holds every ψ
which r* accepts.

The places to which r* falls back, its *dips*, have a shift above 1 in one sample, the *loaded*
one. That shift gives the rest of the fit explicitly, so the search for dips runs over its log.
"""

import numpy as np

from imlib.core.blocks import blocks
from imlib.core.checks import Array
from imlib.core.search import Rows, find_crossing
from imlib.likelihood.roots import correction_to, rstar
from imlib.problems.difference_of_means import constrained_fit
from imlib.problems.difference_of_means.constrained_fit import Pair

# Logs of the loaded shift: close together where spikes occur, then out to the largest gap.
_NODES = np.concatenate([[0], np.geomspace(0.004, 3, 16), [6, 20, 80, 340]])
_ZOOMS = 3
_STEP = 1e-7
_EITHER_SIDE = np.array([1 - 1e-11, 1 + 1e-11])


def plain_rstar(difference: Array, pair: Pair) -> Array:
    """r* as its formula gives it, where `difference` is x̄ − ȳ − ψ in standard errors."""

    def roots(psi: Array, *columns: Array) -> tuple[Array, Array]:
        return constrained_fit.roots(-psi, Pair(*columns))

    zero = np.zeros(difference.shape)
    return rstar(roots, -difference, zero, zero + 1, pair, window=0.002)


def monotone_rstar(difference: Array, pair: Pair, gaps: Array, floors: Array) -> Array:
    """The r* nearest 0 at or beyond each `difference`, given what `find_dips` found."""
    gap = np.abs(difference)
    ahead = np.where(gaps >= gap[:, None], floors, np.inf).min(axis=1)
    return np.copysign(np.minimum(plain_rstar(gap, pair), ahead), difference)


@np.errstate(all="ignore")
def find_dips(pair: Pair) -> Array:
    """The gaps just to each side of each sample's dip, and r* there; NaN where it has none.

    The result's axes are those two, the batch's, and one for the four places.
    """
    flat = Pair(*map(np.ravel, pair))
    found = gaps, floors = np.full((2, flat.size1.size, 4), np.nan)
    for block in blocks(len(gaps), 4):
        part = _take(flat, block)
        both = Pair(*np.concatenate([part, part.swapped()], axis=1))
        gaps[block] = (_dip(both).reshape(2, -1).T[..., None] * _EITHER_SIDE).reshape(-1, 4)
    rows, places = np.nonzero(np.isfinite(gaps))
    floors[rows, places] = plain_rstar(gaps[rows, places], _take(flat, rows))
    return found.reshape(2, *pair.size1.shape, 4)


def _dip(pair: Pair) -> Array:
    """The gap beyond which r* rises steadily with the first sample loaded; NaN if it always does.

    A false find does no harm, since r* is then evaluated there afresh.
    """
    low, high = np.full((2, pair.size1.size), np.nan)
    # A sample that is both the larger and the harder to move is never the loaded one.
    # If either sample is constant, there is only ever one mode.
    loaded = (pair.size1 < pair.size2) | (_stiffness(pair) <= 1)
    (rows,) = np.nonzero(loaded & (pair.scale1 * pair.scale2 > 0))
    nodes = np.broadcast_to(_NODES, (rows.size, _NODES.size))
    for _ in range(_ZOOMS + 1):
        rise = _rise(nodes, Pair(*(column[rows, None] for column in pair)))
        last, each = nodes.shape[1] - 1, np.arange(rows.size)
        falls = (rise <= 0).any(axis=1)
        at = np.where(falls, last - (rise[:, ::-1] <= 0).argmax(axis=1), rise.argmin(axis=1))
        before, after = nodes[each, np.maximum(at - 1, 0)], nodes[each, np.minimum(at + 1, last)]
        low[rows[falls]], high[rows[falls]] = nodes[each, at][falls], after[falls]
        # A shallow dip can hide between nodes, where the rise is slowest.
        again = ~falls & (after < _NODES[-4])
        rows, nodes = rows[again], np.linspace(before[again], after[again], 9, axis=1)
        if not rows.size:
            break
    (rows,) = np.nonzero(low < high)
    found = np.full(low.shape, np.nan)
    if rows.size:
        low, high = low[rows], high[rows]

        def fall(log_shift: Array, active: Rows) -> Array:
            return -_rise(log_shift, _take(pair, rows[active]))

        found[rows] = find_crossing(fall, (low + high) / 2, (high - low) / 4, low, high)
    shift1, shift2 = _mode(found, pair)
    return pair.scale1 * shift1 + pair.scale2 * shift2


def _rise(log_shift: Array, pair: Pair) -> Array:
    """Positive where this mode has overtaken its rival and its r* is rising."""
    shift1, shift2 = _mode(np.stack([log_shift, log_shift + _STEP]), pair)
    root, log_q = constrained_fit.roots_at(shift1, shift2, pair)
    here, further = root + correction_to(root, log_q)
    slope = (further - here) / _STEP
    rival1, rival2 = constrained_fit.rival(shift1[0], shift2[0], pair)
    lead = constrained_fit.deviance(rival1, rival2, pair) - root[0] ** 2
    # Losing the lead for good, to the smaller sample, is that sample's dip.
    lead[(pair.size1 >= pair.size2) & (rival2 > 1)] = np.inf
    return np.where(np.isfinite(slope), np.fmin(slope * (1 + root[0]), lead), -1.0)


def _mode(log_shift: Array, pair: Pair) -> tuple[Array, Array]:
    """Both shifts at the stationary point with this first shift; NaN if there is none."""
    pull = _stiffness(pair) / np.cosh(log_shift)
    return np.exp(log_shift), pull / (1 + np.sqrt(1 - pull * pull))


def _stiffness(pair: Pair) -> Array:
    """The steepest slope of the first sample's log likelihood, over that of the second's."""
    return pair.size1 * pair.scale2 / (pair.size2 * pair.scale1)


def _take(pair: Pair, rows: Rows | slice) -> Pair:
    return Pair(*(column[rows] for column in pair))
