"""The parametric bootstrap of r for counting channels."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtr, ndtri_exp, pdtr

from imlib.core.checks import Array, Seed
from imlib.core.search import Rows
from imlib.core.significance import Significance
from imlib.likelihood.bootstrap import bootstrap
from imlib.problems.poisson_signal.channels import TINY, Channels
from imlib.problems.poisson_signal.profile import Profile, in_blocks, maximise
from imlib.problems.poisson_signal.zscores import guarded_root, log_chance_of_none

# Beyond this mean, a skewness correction gives the Poisson distribution function to 1e-6.
_LARGE_MEAN = 1e5


def simulated(
    first_order: Significance, profile: Profile, data: Channels, n_resamples: int, rng: Seed
) -> Significance:
    """The bootstrap, with r*'s guards for data that lack one of the three counts altogether."""

    def root(psi: Array, rows: Rows) -> Array:
        return in_blocks(profile.root, profile.width, psi, rows)

    def simulate(psi: float, rng: np.random.Generator, size: int, row: int) -> Array:
        return _simulate_roots(data.take(np.array([row])), psi, rng, size)

    observed, width = replace(first_order, zscore=root), 3 * profile.width
    plain = bootstrap(observed, simulate, width=width, n_resamples=n_resamples, rng=rng)
    guarded = guarded_root(profile, data)
    silent, quiet, blind = (counts.max(axis=0) <= TINY for counts in data[:3])

    at_zero = np.full((2, blind.size), np.nan)

    def zscore(psi: Array, seeds: Array, rows: Rows) -> tuple[Array, Array]:
        at_most, below = plain.zscore(psi, seeds, rows)
        # At ψ = 0 the efficiency counts drop out, so many roots tie and both tails are larger than
        # close by. A null ray that holds 0 must be at least as plausible.
        for i, row in enumerate(rows):
            if np.isnan(at_zero[0, row]):
                at_zero[:, row] = np.ravel(plain.zscore(np.zeros(1), seeds[[i]], rows[[i]]))
        at_most = np.where(psi < 0, np.maximum(at_most, at_zero[0, rows]), at_most)
        below = np.where(psi > 0, np.minimum(below, at_zero[1, rows]), below)
        at_most = np.maximum(at_most, ndtri_exp(log_chance_of_none(data, psi, rows, silent[rows])))
        below = np.where(blind[rows] | quiet[rows], np.minimum(below, guarded(psi, rows)), below)
        return np.where(blind[rows], np.inf, at_most), below

    return replace(plain, zscore=zscore)


def _simulate_roots(data: Channels, psi: float, rng: np.random.Generator, size: int) -> Array:
    """r at `psi` in `size` data sets drawn from the fit of one data set at that value."""
    data = Channels(*(column[data.present[:, 0]] for column in data))
    m, beta, gamma = data.fit(np.array([psi]))
    means, width = np.array([m, beta * data.t, gamma * data.u]), len(m)
    counts = np.array([_poisson(mean, rng.standard_normal(size)) for mean in means.flat])
    on, off, calibration = np.maximum(counts, TINY).reshape(3, width, size)
    profile = maximise(Channels(on, off, calibration, data.t, data.u).take, size, width)
    return in_blocks(profile.root, width, np.full(size, psi), np.arange(size))


def _poisson(mean: float, z: Array) -> Array:
    """Poisson counts by inversion, so that they move steadily with the mean."""
    if mean > _LARGE_MEAN:
        return np.rint(mean + math.sqrt(mean) * z + (z * z - 1) / 6)
    reach = 8 * math.sqrt(mean) + 12
    counts = np.arange(max(math.floor(mean - reach), 0), mean + reach)
    return counts[0] + np.searchsorted(pdtr(counts, mean), ndtr(z))
