"""The distribution of the dispersion, against its closed forms."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from imlib.problems.gamma_mean.dispersion import (
    dispersion_range,
    dispersion_weights,
    kernel_table,
    log_density_ratio,
)


def test_two_observations():
    v = np.geomspace(1e-40, 1e40, 2000)
    found = log_density_ratio(v, np.array(1.0), 2, kernel_table(2.0))
    assert_allclose(found, -np.log(np.expm1(-2 * v) / np.expm1(-2)) / 2, atol=1e-11)


@pytest.mark.parametrize("size", [2, 3, 5, 20, 1000, 10**6])
@pytest.mark.parametrize("shape", [1e-9, 0.01, 0.3, 5, 1e12])
def test_the_laplace_transform(size, shape):
    def log_normaliser(a):
        return size * (mpmath.loggamma(a) + a * mpmath.log(size)) - mpmath.loggamma(size * a)

    a, n, tilt = np.array(float(shape)), np.array(float(size)), shape / np.sqrt(size)
    log_v = np.linspace(*dispersion_range(a, n, 40), 500)
    with mpmath.workdps(60):
        expected = log_normaliser(mpmath.mpf(shape) + tilt) - log_normaliser(mpmath.mpf(shape))
        middle = float(expected)
    found = dispersion_weights(log_v, a, n) @ np.exp(-size * tilt * np.exp(log_v) - middle)
    assert found == pytest.approx(1, abs=1e-8)
