"""Small published data sets. Each function returns new arrays, and its docstring gives credit."""

import numpy as np

from imlib.core.checks import Array


def rats() -> Array:
    """Survival times of 20 rats exposed to radiation.

    From Gross and Clark, *Survival Distributions* (1975), through Fraser, Reid and Wong, *Simple
    and accurate inference for the mean of a gamma model* (1997).
    """
    times = [152, 152, 115, 109, 137, 88, 94, 77, 160, 165]
    times += [125, 40, 128, 123, 136, 101, 62, 153, 83, 69]
    return np.array(times, float)


def driving_times() -> tuple[Array, Array]:
    """Times to drive to work by two routes, from Lehmann, *Nonparametrics* (1975)."""
    first = [6.5, 6.8, 7.1, 7.3, 10.2]
    second = [5.8, 5.8, 5.9, 6.0, 6.0, 6.0, 6.3, 6.3, 6.4, 6.5, 6.5]
    return np.array(first), np.array(second)
