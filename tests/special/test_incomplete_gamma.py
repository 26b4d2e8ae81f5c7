import mpmath as mp
import numpy as np
import pytest

from imlib.special import gamma_zscore
from tests.special import reference

SHAPES = [1e-9, 1e-4, 0.3, 1, 12.5, 700, 99_999, 1e5, 1e8, 1e14, 1e20]


@pytest.mark.parametrize("a", SHAPES)
@reference.precise
def test_against_mpmath(a):
    steps = np.array([-45, -31, -29, -4.6, -1, 0, 2e-5, 1, 3.5, 4.6, 29, 31]) / np.sqrt(max(a, 1))
    shape = mp.mpf(a)
    for log_ratio in [-1e12, -1e4, -601, -599, *steps, 7, 20, 26, 28]:
        x = shape * mp.exp(log_ratio)
        if a > 1e3:
            expected = reference.zscore_by_quadrature(
                lambda u: shape * (mp.log(shape) + u - mp.exp(u)) - mp.loggamma(shape),
                mp.mpf(log_ratio),
                0,
            )
        elif x < max(a, 1):
            expected = reference.zscore(mp.gammainc(shape, 0, x, regularized=True))
        else:
            expected = -reference.zscore(mp.gammainc(shape, x, regularized=True))
        assert reference.matches(gamma_zscore(log_ratio, a), expected), log_ratio


def test_rises_and_stays_finite_for_any_ratio():
    below, above = -np.geomspace(1e308, 1e-6, 3000), np.geomspace(1e-6, 1300, 1000)
    zscore = gamma_zscore([*below, *above, 1e308], np.array(SHAPES)[:, None])
    assert np.isfinite(zscore).all()
    assert (np.diff(zscore) > 0).all()
    assert gamma_zscore([-np.inf, np.inf], [[1e-9], [1e9]]).tolist() == [[-np.inf, np.inf]] * 2


def test_far_upper_tail_of_an_exponential():
    log_ratio = np.array([60, 99, 101, 599, 601, 1000])
    np.testing.assert_allclose(gamma_zscore(log_ratio, 1), 2**0.5 * np.exp(log_ratio / 2), 1e-12)
