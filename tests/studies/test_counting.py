"""Sums over counts against simulation."""

import numpy as np
import pytest

import imlib
from imlib.studies.counting import exact_coverage


@pytest.mark.parametrize("method", ["profile_im", "r"])
def test_the_sums_agree_with_simulation(method):
    study = imlib.coverage(
        lambda rng, size: (rng.poisson(5.5, size), rng.poisson(3, size)),
        lambda counts: imlib.on_off(*counts, t=2, method=method),
        truth=4,
        levels=[0.8, 0.95],
        n_resamples=100_000,
        rng=1,
    )
    exact = exact_coverage(4, 1.5, 2, method=method, levels=study.levels)
    for side, share in exact._asdict().items():
        assert (np.abs(getattr(study, side) - share) < 4 * study.standard_error(side)).all()


def test_too_large_a_sum_is_refused():
    with pytest.raises(ValueError, match="pairs of counts; the limit is"):
        exact_coverage(1, 1e9, 1)
