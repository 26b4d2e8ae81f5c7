"""A signal seen in counting channels, each with its own background and efficiency."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array, Seed
from imlib.core.inference import Inference
from imlib.core.search import Rows
from imlib.core.significance import Significance
from imlib.core.space import REAL, Space
from imlib.likelihood.bootstrap import N_RESAMPLES
from imlib.problems.poisson_signal import resampling, zeros
from imlib.problems.poisson_signal.channels import TINY, Channels
from imlib.problems.poisson_signal.profile import maximise
from imlib.problems.poisson_signal.zscores import first_order, higher_order

MAX_CHANNELS = 10**5

_METHODS = ("rstar", "r", "rstar_bayes", "bootstrap")
_NONNEGATIVE = Space(0.0, closed=True, linear=True, extends=True)


def poisson_signal(
    on: ArrayLike,
    off: ArrayLike,
    calibration: ArrayLike,
    *,
    t: ArrayLike,
    u: ArrayLike,
    method: str = "rstar",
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
    method : {"rstar", "r", "rstar_bayes", "bootstrap"}
        All are approximate. "r" is the plain likelihood root, which is poor with zero counts.
        "rstar" and "rstar_bayes", whose prior is Tibshirani's, allow for zeros as
        `imlib.problems.poisson_signal.zeros` describes. With one channel of well-known efficiency,
        enumeration shows that the 95% upper limit of r* covers at least 0.90; `on_off` keeps the
        full level.
    nonnegative : bool
        Whether regions and p-values rule out ψ < 0. The roots are the same either way.
    axis : int
        The axis of the channels.
    nan_policy : {"raise", "omit"}
        Whether a channel with a missing count is an error, or is left out.
    n_resamples, rng
        The size and the seed of the bootstrap.

    Notes
    -----
    Sparse or conflicting channels can give the likelihood several modes. A scan of ψ then finds
    the highest, and holds a root level where it would turn back, so a region spans them all. That
    takes about a hundred times longer. The bootstrap's W moves in steps, and can rise a little
    where counts tie.

    Examples
    --------
    >>> import imlib
    >>> result = imlib.poisson_signal(1, 8, 14, t=27, u=80)
    >>> round(result.zscore(0), 4), result.interval(0.98)
    (1.1397, [0, 36.518])
    """
    checks.choice("method", method, _METHODS)
    space = _NONNEGATIVE if checks.flag("nonnegative", nonnegative) else REAL
    kind: checks.Kind = "whole" if method == "bootstrap" else "count"
    counts = {"on": on, "off": off, "calibration": calibration}
    data, shape = _channels(counts, {"t": t, "u": u}, axis, nan_policy, kind)
    width, count = data.on.shape
    profile = maximise(data.take, count, width)
    if method in ("r", "bootstrap"):
        zscores = first_order(profile)
    else:
        zscores = higher_order(profile, data, bayes=method == "rstar_bayes")
    blind = data.blind

    def zscore(psi: Array, rows: Rows) -> tuple[Array, Array]:
        at_most, below = zscores(psi, rows)
        return np.where(blind[rows], np.inf, at_most), below

    estimate = profile.estimate.reshape(shape)
    rows: Any = np.arange(count).reshape(shape)
    significance = Significance(
        zscore,
        (rows,),
        estimate,
        profile.spread.reshape(shape),
        space,
        start=np.nan_to_num(estimate, posinf=0, neginf=0),
        failure="the channels contradict each other too strongly to correct r; use method 'r'",
    )
    if method == "bootstrap":
        significance = resampling.simulated(significance, profile, data, n_resamples, rng)
    notes = [
        (blind, "With no efficiency counts the efficiency may be 0, so there is no upper limit.")
    ]
    notes += zeros.notes(data.on.sum(axis=0), data.off.sum(axis=0), method)
    return Inference(
        significance,
        target="Signal",
        method=method,
        guarantee="approximate",
        notes=[(np.reshape(mask, shape), sentence) for mask, sentence in notes],
        conflict_advice=zeros.DEFICIT_ADVICE,
    )


def exposure(name: str, value: Any) -> Array:
    """A checked exposure. Below t = 10⁻⁹, rounding in the background can swamp the signal."""
    array, least = checks.values(name, value, "positive"), "1e-9" if name == "t" else "1e-15"
    usable = (array >= float(least)) & (array <= 1e15)
    checks.require_values(usable, name, array, f"from {least} to 1e15")
    return array


def _channels(
    counts: dict[str, ArrayLike],
    exposures: dict[str, ArrayLike],
    axis: int,
    nan_policy: str,
    kind: checks.Kind,
) -> tuple[Channels, tuple[int, ...]]:
    """The checked input with one column for each data set, and the shape of the batch."""
    arrays = checks.samples(
        counts, axis=axis, nan_policy=nan_policy, least=1, kind=kind, paired=True
    )
    *batch, width = arrays[0].shape
    checks.require_size("on", width, MAX_CHANNELS, "channels")
    shape, columns = tuple(batch), []
    while arrays:  # one at a time, so that a large batch is never held twice
        column = np.array(arrays.pop(0).reshape(-1, width).T, order="C")
        columns.append(np.fmax(column, TINY, out=column))
    for name, value in exposures.items():
        known = exposure(name, value)
        laid_out = [*shape]
        laid_out.insert(axis % (len(shape) + 1), width)
        try:
            if known.ndim > 1:
                known = np.moveaxis(np.broadcast_to(known, laid_out), axis, -1)
            else:
                known = np.broadcast_to(known, width)
        except ValueError:
            raise ValueError(
                f"{name} must be one number, one for each of the {width} channels, or broadcast "
                f"to the counts' shape {tuple(laid_out)}, but it has shape {known.shape}"
            ) from None
        columns.append(known.reshape(-1, width).T.copy())
    return Channels(*columns), shape
