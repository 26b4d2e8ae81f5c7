"""Check the counts and exposures that a user gives, and lay them out as `Channels`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from imlib.core import checks
from imlib.core.checks import Array
from imlib.problems.poisson_signal.channel_likelihood import TINY, Channels

MAX_CHANNELS = 10**5


def exposure(name: str, value: Any) -> Array:
    """A checked exposure. Below t = 10⁻⁹, rounding in the background can swamp the signal."""
    array, least = checks.values(name, value, "positive"), "1e-9" if name == "t" else "1e-15"
    usable = (array >= float(least)) & (array <= 1e15)
    checks.require_values(usable, name, array, f"from {least} to 1e15")
    return array


def channels(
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
    omitted = np.moveaxis(np.isnan(arrays[0]), -1, axis)
    for name, value in exposures.items():
        known = checks.floats(name, value)
        if known.ndim == 1:  # One for each channel, wherever their axis is.
            known = np.moveaxis(np.array(known, ndmin=omitted.ndim), -1, axis)
        try:
            known = np.broadcast_to(known, omitted.shape)
        except ValueError:
            raise ValueError(
                f"{name} must be one number, one for each of the {width} channels, or broadcast "
                f"to the counts' shape {omitted.shape}, but it has shape {np.shape(value)}"
            ) from None
        # An omitted channel becomes one with no counts, which says nothing at any exposure.
        arrays.append(np.moveaxis(exposure(name, np.where(omitted, 1, known)), axis, -1))
    columns = (np.fmax(array.reshape(-1, width).T, TINY, order="C") for array in arrays)
    return Channels(*columns), tuple(batch)
