"""A signal in one counting channel, over a background that is measured or known."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtri_exp

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference, labelled
from imlib.core.significance import Significance
from imlib.core.space import Space
from imlib.problems.on_off import closed_form_roots, exact_tails
from imlib.problems.poisson_signal import DEFICIT_ADVICE
from imlib.problems.poisson_signal.channel_input import exposure

_METHODS: dict[str, Callable[..., Any]] = {
    "profile_im": exact_tails.profile_im_zscores,
    "cls": exact_tails.profile_im_zscores,
    "r": closed_form_roots.root,
    "rstar": closed_form_roots.modified_root,
}
_SIGNALS = Space(0.0, closed=True, linear=True)
# CLs is a ratio of tails. This many sigmas out, their logs keep too few digits to subtract.
_DEEPEST_DEFICIT = 1e5
_TOO_DEEP = "on is too far below the background for CLs to be computed; use method 'profile_im'"
_UNCONVERGED = "the search for the background did not converge; use method 'rstar'"
_ZEROS = {
    "r": "At a count of 0, r is far from normal and its region is too short. Use 'profile_im'.",
    "rstar": (
        "r* has no formula at a count of 0. Its correction takes that count as ½, and with no "
        "signal counts the upper limit rests on the chance of seeing none."
    ),
}


@labelled
def on_off(
    on: ArrayLike,
    off: ArrayLike | None = None,
    *,
    t: ArrayLike | None = None,
    background: ArrayLike | None = None,
    method: str = "profile_im",
) -> Inference:
    """Infer a signal ψ ≥ 0 from a count with mean ψ + β, where β is a background.

    Either a second count, with mean βt, measures the background, or it is known. This is one
    channel of Table 3 in Davison's talk with efficiency 1. ``zscore(0)`` is the significance of a
    discovery, and ``interval(level, "less")`` gives an upper limit.

    Parameters
    ----------
    on, off : array_like
        The counts where a signal could be, and where none can, up to 10¹⁵. Arrays are a batch.
        Only "r" and "rstar" take fractions.
    t : array_like
        The exposure of `off` over that of `on`, from 10⁻⁹ to 10¹⁵.
    background : array_like
        The known β, in place of `off` and `t`.
    method : {"profile_im", "cls", "r", "rstar"}
        "profile_im" is conservative, and nears r* as the counts grow; `exact_tails`, in this
        folder, has the construction. That is proved for a known background, where it gives the
        exact Poisson limits, and for ψ = 0, at any number of sigmas. Elsewhere it is computed.
        "cls" divides that method's p-value for too large a signal by its value at ψ = 0. So it is
        conservative too, and a deficit of counts cannot bring its upper limit down to 0.
        "r" and "rstar" are approximate, and a note says what they do with a count of 0.

    Examples
    --------
    >>> import imlib
    >>> result = imlib.on_off(14, 18, t=4)
    >>> round(result.zscore(0), 3), result.interval(0.95)
    (2.883, [2.5007, 19.267])
    >>> imlib.on_off(0, background=0).interval(0.95, "less")
    [0, 2.9957]
    """
    exact = checks.choice("method", method, _METHODS) in ("profile_im", "cls")
    if (off is None) != (t is None) or (off is None) == (background is None):
        raise ValueError("give either both off and t, or else background alone")
    on = _counts("on", on, method, exact)
    if background is None:
        on, off, t = checks.broadcast(
            on=on, off=_counts("off", off, method, exact), t=exposure("t", t)
        )
        known, k = 0 * on, 1 / t
    else:  # A known background shifts ψ, and leaves a measured one that has no weight.
        on, known = checks.broadcast(
            on=on, background=checks.values("background", background, "count")
        )
        off, k = np.ones(()), 0 * on
    significance = Significance(
        partial(_zscores, method),
        (known.copy(), on.copy(), off.copy(), k),
        on - k * off - known,
        np.sqrt(on + 1 + k * k * (off + 1)),
        _SIGNALS,
        failure=_TOO_DEEP if method == "cls" else _UNCONVERGED,
    )
    return Inference(
        significance,
        target="Signal",
        method=method,
        guarantee="conservative" if exact else "approximate",
        notes=[] if exact else [(np.minimum(on, off) < 0.5, _ZEROS[method])],
        conflict_advice=DEFICIT_ADVICE,
    )


def _zscores(method: str, psi: Array, known: Array, *counts: Array) -> tuple[Array, Array]:
    at_most, below = _once_each(_METHODS[method], psi + known, *counts)
    if method == "cls":
        at_zero = _once_each(_METHODS[method], known, *counts)[0]
        ratio = ndtri_exp(np.minimum(log_ndtr(at_most) - log_ndtr(at_zero), 0))
        at_most = np.where(at_zero < -_DEEPEST_DEFICIT, np.nan, np.maximum(ratio, at_most))
    return at_most, below


def _once_each(zscores: Callable[..., Any], *columns: Array) -> Array:
    """Both z-scores, computed for the distinct rows only. Small counts repeat in a batch."""
    order = np.lexsort(columns)
    rows = np.array(columns)[:, order]
    new = np.diff(rows, prepend=np.nan).any(axis=0)
    found = np.empty((2, order.size))
    found[:, order] = np.take(zscores(*rows[:, new]), new.cumsum() - 1, axis=-1)
    return found


def _counts(name: str, value: Any, method: str, whole: bool) -> Array:
    counts = checks.values(name, value, "count")
    if whole:
        allowed = f"a whole number for method {method!r} ('r' and 'rstar' take fractions)"
        checks.require_values(counts == np.floor(counts), name, counts, allowed)
    return counts
