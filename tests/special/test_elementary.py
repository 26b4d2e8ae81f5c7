import mpmath as mp
import numpy as np
import pytest

from imlib.special import expm1mx, half_deviance
from imlib.special.elementary import stirling_error

SIZES = [1e-150, 1e-20, 1e-8, 1e-3, 0.0299, 0.0301, 0.1, 0.5, 0.999999]


@pytest.mark.parametrize("x", [*SIZES, *(-size for size in SIZES), 1.0, 30.0, 700.0])
@mp.workdps(400)
def test_differences_keep_their_digits(x):
    assert expm1mx(x) == pytest.approx(float(mp.expm1(x) - x), rel=3e-14, abs=0)


def test_differences_at_their_ends():
    assert expm1mx([-np.inf, -1e300, 0, 800, np.inf]).tolist() == [np.inf, 1e300, 0, np.inf, np.inf]


@pytest.mark.parametrize("count", [1e-300, 1e-12, 0.5, 7, 1e6, 1e15])
@mp.workdps(60)
def test_half_deviance(count):
    close = count * np.array([0.009, 0.011, 0.5, 1 - 1e-3, 1, 1 + 1e-3, 3, 9e5, 2e6])
    means = [1e-300, 1e300, *close] + [count * (1 + 1e-12)] * (count > 1e-200)
    expected = [float(count * mp.log(mp.mpf(count) / m) + (mp.mpf(m) - count)) for m in means]
    np.testing.assert_allclose(half_deviance(count, means), expected, rtol=1e-12)


def test_half_deviance_of_zeros():
    assert half_deviance([0, 0, 2, 2], [0, 3, 0, np.inf]).tolist() == [0, 3, np.inf, np.inf]


@pytest.mark.parametrize("a", [1e-9, 0.5, 3, 19.9, 20, 1e3, 1e15, 2 + 3j, -4 + 9j, 5 - 40j])
@mp.workdps(60)
def test_stirling_error(a):
    expected = mp.loggamma(a) - (mp.mpmathify(a) - 0.5) * mp.log(a) + a - mp.log(2 * mp.pi) / 2
    assert stirling_error(a) == pytest.approx(complex(expected), abs=3e-14)
