"""The parametric bootstrap of r for counting channels."""

import numpy as np
from scipy.special import ndtr, pdtr

from imlib.core.checks import Array, Seed
from imlib.core.search import Rows
from imlib.core.significance import Significance
from imlib.likelihood.bootstrap import bootstrap
from imlib.problems.poisson_signal.channel_likelihood import TINY, Channels, Tails
from imlib.problems.poisson_signal.falling_envelope import falling
from imlib.problems.poisson_signal.highest_mode import Profile, maximise

# Beyond this mean, a skewness correction gives the Poisson distribution function to 1e-6.
_LARGE_MEAN = 1e5


def bootstrap_tails(profile: Profile, n_resamples: int, rng: Seed) -> Tails:
    """Refer r to its distribution in data sets drawn from the fit at each ψ."""

    def simulate(psi: float, rng: np.random.Generator, size: int, row: int) -> Array:
        one = profile.data.take(np.array([row]))
        one = Channels(*(column[one.present[:, 0]] for column in one))
        m, beta, gamma = one.fit(np.array([psi]))
        means = np.ravel([m, beta * one.t, gamma * one.u])
        counts = [_poisson(mean, rng.standard_normal(size)) for mean in means]
        layers = np.maximum(counts, TINY).reshape(3, -1, size)
        drawn = Channels(*np.broadcast_arrays(*layers, one.t, one.u))
        return maximise(drawn)[0].roots(np.full(size, psi), np.arange(size))

    width, count = profile.data.on.shape
    observed = Significance(profile.roots, (np.arange(count),), *profile.peak[:2])  # type: ignore[arg-type]
    plain = bootstrap(observed, simulate, width=3 * width, n_resamples=n_resamples, rng=rng)

    def tails(psi: Array, rows: Rows) -> Array:
        return np.array(plain.zscore(psi, *(column[rows] for column in plain.data)))

    # At ψ = 0 the efficiency counts drop out, so many roots tie and both tails are larger than
    # close by. A null ray that holds 0 must be at least as plausible.
    return falling(tails, lambda rows: np.zeros((1, rows.size)), np.full(count, np.inf))


def _poisson(mean: float, z: Array) -> Array:
    """Poisson counts by inversion, so that they move steadily with the mean."""
    if mean > _LARGE_MEAN:
        return np.rint(mean + mean**0.5 * z + (z * z - 1) / 6)
    reach = 8 * mean**0.5 + 12
    counts = np.arange(int(max(mean - reach, 0)), mean + reach)
    return counts[0] + np.searchsorted(pdtr(counts, mean), ndtr(z))
