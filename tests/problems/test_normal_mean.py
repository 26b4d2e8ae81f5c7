import numpy as np
import pytest
from scipy import stats

import imlib

X = np.random.default_rng(1).normal(3, 2, (7, 4))


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
def test_is_the_t_test(alternative):
    result, peer = imlib.normal_mean(X), stats.ttest_1samp(X, 2, alternative=alternative)
    np.testing.assert_allclose(result.pvalue(2, alternative), peer.pvalue)
    np.testing.assert_allclose([*result.interval(0.9, alternative)], peer.confidence_interval(0.9))


def test_known_sigma_gives_the_z_interval():
    sigma = np.arange(1, 5)
    expected = stats.norm.interval(0.95, X.mean(0), sigma / 7**0.5)
    np.testing.assert_allclose([*imlib.normal_mean(X, sigma=sigma).interval()], expected)
    assert imlib.normal_mean(3, sigma=1).zscore(1) == 2


@pytest.mark.parametrize("known", [False, True])
def test_covers_exactly_whatever_sigma(known):
    study = imlib.coverage(
        lambda rng, size, sigma: (rng.normal(1, sigma, (size, 2)), sigma),
        lambda data: imlib.normal_mean(data[0], sigma=data[1] if known else None, axis=-1),
        truth=1,
        grid=[1e-3, 1, 1e3],
        rng=1,
    )
    assert np.all(abs(study.two_sided - 0.95) < 4 * study.standard_error())


def test_a_cauchy_tail_keeps_falling():
    assert imlib.normal_mean([-1, 1]).pvalue(1e250) == pytest.approx(2e-250 / np.pi, 1e-9, 0)


def test_a_constant_row_is_named():
    x = np.random.default_rng(2).normal(size=(10_000, 3))
    x[4321] = 0.1
    with pytest.raises(ValueError, match=r"constant.*index 4321"):
        imlib.normal_mean(x, axis=1)
