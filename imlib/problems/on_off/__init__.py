"""A signal in one counting channel, over a background that is measured or known."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtri_exp

from imlib.core import checks
from imlib.core.checks import Array
from imlib.core.inference import Inference
from imlib.core.significance import Significance
from imlib.core.space import Space
from imlib.problems.on_off import closed_form_roots, exact_tails
from imlib.problems.poisson_signal import DEFICIT_ADVICE
from imlib.problems.poisson_signal.channel_input import exposure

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
    exact = checks.choice("method", method, _SCORES) in ("profile_im", "cls")
    if (off is None) != (t is None) or (off is None) == (background is None):
        given = {"off": off, "t": t, "background": background}
        names = " and ".join(name for name, value in given.items() if value is not None)
        raise ValueError(f"give either off and t, or background, but got {names or 'none of them'}")
    on = _counts("on", on, method, exact)
    if background is not None:
        on, off = checks.broadcast(
            on=on, background=checks.values("background", background, "count")
        )
        t = np.broadcast_to(np.inf, on.shape)
    else:
        on, off, t = checks.broadcast(
            on=on, off=_counts("off", off, method, exact), t=exposure("t", t)
        )
    significance = Significance(
        partial(_once_each, _SCORES[method]),
        (on.copy(), off.copy(), t.copy()),
        closed_form_roots.estimate_and_error(on, off, t)[0],
        closed_form_roots.estimate_and_error(on + 1, off + 1, t)[1],
        _SIGNALS,
        failure=_TOO_DEEP if method == "cls" else _UNCONVERGED,
    )
    return Inference(
        significance,
        target="Signal",
        method=method,
        guarantee="conservative" if exact else "approximate",
        notes=[] if exact else [((on < 0.5) | ((off < 0.5) & (t < np.inf)), _ZEROS[method])],
        conflict_advice=DEFICIT_ADVICE,
    )


def _profile_im(psi: Array, on: Array, off: Array, t: Array) -> tuple[Array, Array]:
    if t[0] == np.inf:
        return exact_tails.known_background_zscores(psi, on, off)
    return exact_tails.measured_background_zscores(psi, on, off, t)


def _cls(psi: Array, *data: Array) -> tuple[Array, Array]:
    at_most, below = _profile_im(np.append(psi, 0 * psi), *(np.tile(column, 2) for column in data))
    here, at_zero = at_most.reshape(2, -1)
    ratio = ndtri_exp(np.minimum(log_ndtr(here) - log_ndtr(at_zero), 0))
    return np.where(at_zero < -_DEEPEST_DEFICIT, np.nan, np.maximum(ratio, here)), below[: psi.size]


_SCORES: dict[str, Callable[..., Any]] = {
    "profile_im": _profile_im,
    "cls": _cls,
    "r": closed_form_roots.root,
    "rstar": closed_form_roots.modified_root,
}


def _once_each(zscore: Callable[..., Any], *columns: Array) -> Any:
    """`zscore` of the distinct rows only. Small counts repeat many times in a batch."""
    if columns[0].size < 50:
        return zscore(*columns)
    order = np.lexsort(columns)
    rows = np.array([column[order] for column in columns])
    new = np.append(True, (rows[:, 1:] != rows[:, :-1]).any(axis=0))
    place = np.empty_like(order)
    place[order] = new.cumsum() - 1
    found = zscore(*rows[:, new])
    return tuple(part[place] for part in found) if isinstance(found, tuple) else found[place]


def _counts(name: str, value: Any, method: str, whole: bool) -> Array:
    counts = checks.values(name, value, "count")
    if whole:
        allowed = f"a whole number for method {method!r} ('r' and 'rstar' take fractions)"
        checks.require_values(counts == np.floor(counts), name, counts, allowed)
    return counts
