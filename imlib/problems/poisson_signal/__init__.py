"""A signal seen in counting channels, each with its own background and efficiency.

This is the model of the talk's Table 3. Its three roots profile the nuisance parameters out of the
likelihood, and two of them then correct for that. With many channels and few counts the correction
is not enough, and the default pools the counts instead.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri_exp

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference, labelled
from imlib.core.search import Rows
from imlib.core.significance import Significance
from imlib.core.space import REAL, Space
from imlib.likelihood.bootstrap import N_RESAMPLES
from imlib.problems.poisson_signal.channel_bootstrap import bootstrap_tails
from imlib.problems.poisson_signal.channel_input import channels
from imlib.problems.poisson_signal.channel_likelihood import TINY, Channels
from imlib.problems.poisson_signal.channel_roots import HALF, enough_counts, flattered, root_tails
from imlib.problems.poisson_signal.highest_mode import maximise
from imlib.problems.poisson_signal.pooled_counts import pooled_estimate, pooled_tails

DEFICIT_ADVICE = (
    "There are fewer counts than the background explains. With method 'cls', on_off gives an "
    "upper limit that stays positive."
)

_METHODS = ("auto", "pooled", "rstar", "r", "rstar_bayes", "bootstrap")
_NONNEGATIVE = Space(0.0, closed=True, linear=True, extends=True)
_BLIND = "With no efficiency counts the efficiency may be 0, so there is no upper limit."
_SILENT = "With no signal counts, the upper limit rests on the chance of seeing none."
_POOLED = "The counts are too sparse or too discordant for r*, so this is method 'pooled'."
_UNSOUND = (
    "The counts are too sparse or too discordant for this method, and its region can miss far more "
    "often than its level says. Method 'pooled' is made for such data."
)
_HALVES = "The correction to r takes each background or efficiency count of 0 as ½."


@labelled
def poisson_signal(
    on: ArrayLike,
    off: ArrayLike,
    calibration: ArrayLike,
    *,
    t: ArrayLike,
    u: ArrayLike,
    method: str = "auto",
    nonnegative: bool = True,
    axis: int = 0,
    nan_policy: str = "raise",
    n_resamples: int = N_RESAMPLES,
    rng: Seed = None,
) -> Inference:
    """Infer a signal ψ from one counting channel or many.

    This is the model of Table 3 in Davison's talk, from Davison and Sartori (2008). A channel with
    background β and efficiency γ gives three independent Poisson counts: y₁ with mean γψ + β,
    y₂ with mean βt, and y₃ with mean γu. The fit lets ψ be negative while every mean is positive.

    Parameters
    ----------
    on, off, calibration : array_like
        The counts y₁, y₂ and y₃, up to 10¹⁵, with up to 10⁵ channels along `axis`. Other axes are
        a batch of data sets. Only "bootstrap" needs whole numbers.
    t, u : array_like
        The known exposures: one number, one for each channel, or an array that broadcasts against
        the counts. They may reach 10¹⁵, from 10⁻⁹ for t and from 10⁻¹⁵ for u.
    method : {"auto", "pooled", "rstar", "r", "rstar_bayes", "bootstrap"}
        "auto" is "rstar" for a data set whose channels agree and are measured well enough for it,
        and "pooled" for any other. The result's `method` and `notes` say which it was. "pooled"
        tests a weighted sum of the counts, and keeps its level however sparse they are. "r" is the
        plain likelihood root, and "rstar_bayes" has Tibshirani's prior. Those two, "rstar" and
        "bootstrap" fit every channel's β and γ, and a note says when the counts are too few.
    nonnegative : bool
        Whether regions and p-values rule out ψ < 0. The roots are the same either way.
    axis : int
        The axis of the channels.
    nan_policy : {"raise", "omit"}
        Whether a channel with a missing count is an error, or is left out. The exposures of such
        a channel may be missing too.
    n_resamples, rng
        The size and the seed of the bootstrap.

    Notes
    -----
    Sparse or conflicting channels can give the likelihood several modes. For a root asked for by
    name, a scan of ψ then finds the highest, and holds the root level where it would turn back, so
    a region spans them all. That takes about a hundred times longer. The bootstrap's W moves in
    steps, and can rise a little where counts tie.

    Examples
    --------
    >>> import imlib
    >>> result = imlib.poisson_signal(1, 8, 14, t=27, u=80)
    >>> round(result.zscore(0), 4), result.interval(0.98)
    (1.1397, [0, 36.518])
    >>> sparse = imlib.poisson_signal([0, 1, 2, 1] * 75, [0, 1, 1, 2] * 75, [100] * 300, t=1, u=100)
    >>> sparse.method, sparse.zscore(0)
    ('pooled', 0.0)
    """
    auto = checks.choice("method", method, _METHODS) == "auto"
    space = _NONNEGATIVE if checks.flag("nonnegative", nonnegative) else REAL
    counts = {"on": on, "off": off, "calibration": calibration}
    data, shape = channels(
        counts, {"t": t, "u": u}, axis, nan_policy, "whole" if method == "bootstrap" else "count"
    )
    everyone = np.arange(data.on.shape[1])
    silent = (data.on.sum(axis=0) < HALF) & (method != "r")
    blind = data.calibration.max(axis=0) <= TINY

    # Fit the likelihood where a root may be wanted. The default keeps r* only where it is sound.
    sound = data.apply(enough_counts, everyone)
    fitted = everyone[sound if auto else np.full(sound.shape, method != "pooled")]
    profile, regular = maximise(data.take(fitted), scan=not auto)
    sound[fitted] &= regular
    pooled = ~sound if auto else np.full(sound.shape, method == "pooled")
    if method == "bootstrap":
        roots = bootstrap_tails(profile, n_resamples, rng)
    else:
        roots = root_tails(profile, regular, "rstar" if auto else method)

    def tails(psi: Array, rows: Rows) -> tuple[Array, Array]:
        found, pool, none = np.empty((2, psi.size)), pooled[rows], silent[rows]
        if pool.any():
            found[:, pool] = data.apply(pooled_tails, rows[pool], psi[pool])
        if not pool.all():
            found[:, ~pool] = roots(psi[~pool], fitted.searchsorted(rows[~pool]))
        found[0, none] = data.apply(_chance_of_none, rows[none], psi[none], found[0, none])
        return np.where(blind[rows], np.inf, found[0]), np.where(none, -np.inf, found[1])

    centre = np.empty((2, everyone.size))
    centre[:, fitted] = profile.peak[:2]
    centre[:, pooled] = data.apply(pooled_estimate, everyone[pooled])
    estimate, spread = centre.reshape(2, *shape)
    endless = np.abs(estimate) > 1e15 * spread  # As it is with no efficiency counts.
    significance = Significance(
        tails,
        (everyone.reshape(shape),),  # type: ignore[arg-type]
        np.where(endless, np.copysign(np.inf, estimate), estimate),
        spread,
        space,
        start=np.where(endless, 0, estimate),
        resolution=1 / (n_resamples + 1) if method == "bootstrap" else 0,
        failure="the channels contradict each other too strongly to correct r; use 'pooled'",
    )
    notes = {
        _BLIND: blind,
        _SILENT: silent,
        _POOLED: pooled & auto,
        _UNSOUND: ~pooled & ~sound,
        _HALVES: ~pooled & flattered(data) & (method not in ("r", "bootstrap")),
    }
    if auto:
        method = "rstar" if sound.all() else "auto" if sound.any() else "pooled"
    return Inference(
        significance,
        target="Signal",
        method=method,
        guarantee="approximate" if (pooled | sound).any() else "none",
        notes=[(mask.reshape(shape), sentence) for sentence, mask in notes.items()],
        conflict_advice=DEFICIT_ADVICE,
    )


def _chance_of_none(data: Channels, psi: Array, at_most: Array) -> Array:
    """With no signal counts, W at ψ ≥ 0 is the chance of that, given each channel's total."""
    log_each = data.off * np.log1p(1 / data.t) + data.calibration * np.log1p(psi.clip(0) / data.u)
    exact = ndtri_exp(-log_each.sum(axis=0))
    return np.where(psi < 0, np.fmax(at_most, exact), exact)
