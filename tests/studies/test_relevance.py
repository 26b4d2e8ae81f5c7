import numpy as np
import pytest

import imlib
from imlib.studies import relevance


def test_the_printed_example_reproduces():
    table = relevance.uniform_example()
    radius = (1 - np.sqrt(0.1)) / 2
    expected = [-0.035, 0.235, 0.27, 0.1 - radius, 0.1 + radius, 2 * radius]
    assert table["recomputed"] == pytest.approx(expected)
    assert table["agrees"].all()


@pytest.mark.parametrize("n", [2, 5])
@pytest.mark.parametrize("method", ["conditional", "unconditional"])
def test_coverage_given_range_matches_sorted_simulations(method, n):
    samples = np.random.default_rng(1).uniform(-0.5, 0.5, (200_000, n))
    ranges = np.ptp(samples, axis=1)
    covered = imlib.uniform_location(samples, method=method, axis=1).interval(0.9).contains(0)
    excess = covered - relevance.coverage_given_range(method, ranges, n)
    for part in np.split(excess[np.argsort(ranges)], 5):
        assert abs(part.mean()) <= 4 * part.std() / np.sqrt(part.size)


def test_pairs_with_range_fill_the_strip():
    pairs = relevance.pairs_with_range(np.random.default_rng(1), 10_000, 0.7)
    np.testing.assert_allclose(np.ptp(pairs, axis=1), 0.7)
    assert (pairs.min(), pairs.max()) == pytest.approx((-0.5, 0.5), abs=1e-3)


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
