"""What r* does with counts of zero, where its correction to r diverges.

1. The correction comes from the same data with every count raised to at least ½. Signal counts
   share their half between the channels. It is then smooth in ψ, and r itself is untouched.
2. No background or efficiency counts is luck that flatters a signal, so the evidence for one is
   judged with half a count there. Upper limits keep the zero.
3. With no signal counts, W is the chance of seeing none, and nothing speaks for a signal.
"""

import numpy as np
from scipy.special import ndtri_exp

from imlib.core.checks import Array, Mask

HALF = 0.5

DEFICIT_ADVICE = (
    "There are fewer counts than the background explains. With method 'cls', on_off gives an "
    "upper limit that stays positive."
)


def notes(on: Array, off: Array, method: str) -> list[tuple[Mask, str]]:
    """What to tell a user whose total signal or background count is near zero."""
    if method == "r":
        sentence = (
            "With a count of zero, r is far from normal and its region is too short. "
            "Method 'rstar' allows for zeros."
        )
        return [((on < HALF) | (off < HALF), sentence)]
    return [
        (on < HALF, "With no signal counts, the upper limit rests on the chance of seeing none."),
        (
            (on >= HALF) & (off < HALF),
            "With no background counts, the evidence for a signal allows for half a count.",
        ),
    ]


def overlapping_tails(
    root: Array, guarded: Array, correction: Array, on: Array, off: Array, log_none: Array
) -> tuple[Array, Array]:
    """The z-scores of P(T ≤ t) and P(T < t).

    Parameters
    ----------
    root, guarded : ndarray
        r for the data, and for the data of rule 2.
    correction : ndarray
        r* − r for the data of rule 1.
    on, off : ndarray
        The total signal and background counts.
    log_none : ndarray
        The log of the chance of no signal counts. It is read only where `on` is below 1.
    """
    at_most, below = root + correction, np.minimum(root, guarded) + correction
    if (off < HALF).any():
        # At the least, allow for the skewness of the signal count itself.
        skewed = root + 1 / (6 * np.sqrt(np.maximum(on, 1)))
        at_most = np.where(off < HALF, np.maximum(at_most, skewed), at_most)
    if (on < 1).any():
        at_most = np.where(on < 1, np.maximum(at_most, ndtri_exp(log_none)), at_most)
        # A ψ below the estimate still conflicts with the other counts, by its likelihood ratio.
        conflict = -ndtri_exp(-0.5 * np.maximum(root, 0) ** 2)
        below = np.where(on < 1e-30, np.minimum(below, conflict), below)
    return at_most, below
