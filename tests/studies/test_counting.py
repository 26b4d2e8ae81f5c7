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


def test_no_background_leaves_one_poisson_sum():
    # After no counts r's upper limit is 1.353, and after one it is far above 1.36.
    assert exact_coverage(1.36, 0, 1, method="r").upper == pytest.approx(1 - np.exp(-1.36))
