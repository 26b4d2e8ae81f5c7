"""Simulators that several test modules share."""

import numpy as np
from scipy import special

from imlib.special import expm1mx


def gamma_statistics(seed, count, size, shape):
    """V₁ and V₂ for `count` gamma samples of mean 1, from logs so that no shape underflows."""
    rng, cells = np.random.default_rng(seed), (count, size)
    logs = np.log(rng.gamma(shape + 1, 1 / shape, cells)) - rng.exponential(1 / shape, cells)
    u = special.logsumexp(logs, axis=-1) - np.log(size)
    return u, expm1mx(logs - u[:, None]).mean(axis=-1)
