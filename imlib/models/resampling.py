"""The parametric bootstrap of a user's model: all the simulated data sets are fitted at once."""

from dataclasses import replace
from functools import partial

import numpy as np

from imlib.core.checks import Array, Seed
from imlib.core.significance import Significance
from imlib.likelihood import roots
from imlib.likelihood.bootstrap import bootstrap
from imlib.models.fits import Fits
from imlib.models.newton import Climber
from imlib.models.profile import Profile
from imlib.models.significance import ModelSignificance, significance
from imlib.models.zscores import Root, crossings


def simulated(profile: Profile, n_resamples: int, rng: Seed) -> Significance:
    """W by the parametric bootstrap of r."""
    model, interest, root = profile.model, profile.interest, Root(profile)

    def simulate_roots(psi: float, rng: np.random.Generator, size: int) -> Array:
        observed, fit = profile.root_anywhere(interest.space.to_search(np.array([psi])))
        if not np.isfinite(observed[0]):
            return np.zeros(size)  # Its sign decides, whatever is simulated.
        shares = rng.random((size, model.width))
        data = model.each(
            fit.point.repeat(size, axis=0),
            lambda d, arguments, columns, rows: d.call("ppf", arguments, shares[rows, columns]),
        )
        data, repeats = np.unique(data, axis=0, return_inverse=True)
        found = _roots(profile, fit, data)
        # Counts that repeat the observed root must tie with it, despite the fits' tolerance.
        return np.where(np.abs(found - observed) < 1e-5, observed, found)[repeats.ravel()]

    result = bootstrap(
        significance(root), simulate_roots, width=model.width, n_resamples=n_resamples, rng=rng
    )

    assert isinstance(result, ModelSignificance)

    def zscore(psi: Array) -> tuple[Array, Array]:
        return result.zscores(interest.space.from_search(psi))

    return replace(
        result, rays=None, ends=lambda targets: crossings(zscore, targets, profile, 2e-3)
    )


def _roots(profile: Profile, truth: Fits, data: Array) -> Array:
    """r at the true ψ for each row of `data`.

    A fit that runs off to infinity has still all but reached its greatest value, so it counts.
    """
    model, interest, first = profile.model, profile.interest, np.zeros(len(data), int)
    targets = interest(truth.point)[first]
    climb = partial(Climber.climb, steps=25, tolerance=2e-3)
    held = climb(Climber(model, interest, data), truth[first], targets)
    free = climb(Climber(model, None, data), held[np.arange(len(data))])
    # From a ψ on its bound the free fit cannot get away, so it starts again from the estimate.
    if (rows := np.flatnonzero(~free.regular)).size:
        again = climb(Climber(model, None, data[rows]), profile.top[first[rows]])
        better = again.value > free.value[rows]
        free[rows[better]] = again[better]
    return roots.signed_root(interest(free.point) - targets, free.value - held.value)
