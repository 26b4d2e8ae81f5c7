"""Wald's statistic, and the exact t and χ² intervals of a normal linear model."""

from dataclasses import replace

import numpy as np

from imlib.core.checks import Array
from imlib.core.significance import Significance
from imlib.core.student import student
from imlib.models.fitting.profile import Profile
from imlib.special import gamma_zscore


def standard_error(profile: Profile) -> Array:
    """From the observed information, on the scale in which the user wrote ψ."""
    space = profile.interest.space
    estimate, (below, above) = space.from_search(profile.centre), space.warped
    stretch = (estimate - space.low if below else 1) * (space.high - estimate if above else 1)
    return profile.error * stretch / (space.high - space.low if below and above else 1)


def wald(profile: Profile, df: float = np.inf, inflation: float = 1.0) -> Significance:
    """The estimate over its standard error."""
    space, shape = profile.interest.space, profile.interest.shape
    estimate, error = space.from_search(profile.centre), inflation * standard_error(profile)
    linear = replace(space, linear=True, extends=True)
    return student(estimate.reshape(shape), error.reshape(shape), df, linear)


def exact(profile: Profile) -> Significance | None:
    """For the variance or a linear function of the coefficients in a normal linear model."""
    likelihood, interest, top = profile.likelihood, profile.interest, profile.top
    df, coefficients = likelihood.residual_df, likelihood.parameters.size - 1
    if not df:
        return None
    if interest.function is None and interest.elements[0] == coefficients:
        variance = np.exp(profile.centre.reshape(()))
        unbiased = variance * (1 + coefficients / df)
        return Significance(
            lambda psi: gamma_zscore(np.log(unbiased / psi), df / 2),
            (),
            variance,
            profile.error.reshape(()),
            replace(interest.space, closed=False),
        )
    if interest.function is not None:
        # A linear function is the same at the middle of a line as on average at its ends, and it
        # stays put when the variance moves.
        move = top.frame[0] @ np.sin(np.arange(1, coefficients + 2))
        points = top.point + np.array([-7 * move, 3 * move, -2 * move])
        points[2, -1] += 1
        low, high, middle = interest.function.values(points)
        if not (np.abs(low + high - 2 * middle) < 1e-6 * standard_error(profile)).all():
            return None
    return wald(profile, df, np.sqrt(1 + coefficients / df))
