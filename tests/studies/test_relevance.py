import numpy as np
import pytest

import imlib
from imlib.studies import relevance


def test_the_printed_example_reproduces():
    table = relevance.uniform_example()
    radius = (1 - np.sqrt(0.1)) / 2
    expected = [-0.035, 0.235, 0.27, 0.1 - radius, 0.1 + radius, 2 * radius]
    assert table["recomputed"] == pytest.approx(expected)
    assert table["recomputed"] == pytest.approx(table["printed"].astype(float), abs=0.005)


@pytest.mark.parametrize("sigma", [0.01, 0.8])
def test_lognormal_limit_matches_simulation(sigma):
    study = imlib.coverage(
        lambda rng, size: rng.lognormal(0, sigma, (size, 1000)),
        lambda x: imlib.gamma_mean(x, method="r", axis=-1),
        truth=np.exp(sigma**2 / 2),
        n_resamples=5_000,
        rng=1,
    )
    limit = relevance.gamma_coverage_of_lognormal(sigma)
    assert study.two_sided == pytest.approx(limit, abs=4 * study.standard_error())
