import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from imlib.studies import quadrature


@given(st.floats(1.5, 1e4), st.floats(-6, 6))
def test_log_gamma_variable(shape, z):
    def log_density(u):
        return shape * u - np.exp(u)

    peak = np.log([shape]), np.array([shape**-0.5])
    point = np.log([stats.gamma.isf(stats.norm.cdf(z), shape)])
    assert quadrature.zscore_above(log_density, *peak, point) == pytest.approx(z, abs=1e-4)


def test_a_chance_is_averaged_over_the_condition():
    # U is normal about a standard normal condition, so its variance is 2.
    means, z = np.linspace(-8, 8, 33), np.array([-2.0, 0.5])
    chances = quadrature.chance_at_most(
        lambda u, mean: -np.sinh(u),
        z[:, None],
        lambda u, mean: -(mean**2 + (u - mean) ** 2) / 2,
        means,
        1.0,
        means,
    )
    np.testing.assert_allclose(chances, stats.norm.cdf(np.arcsinh(z) / np.sqrt(2)), atol=1e-8)


def test_a_statistic_that_never_reaches_the_cut():
    chances = quadrature.chance_at_most(
        lambda u: -np.tanh(u), [[-2], [2]], lambda u: -(u**2) / 2, 0.0, 1.0
    )
    assert chances == pytest.approx([0, 1], abs=1e-12)


def test_quantiles_of_shifted_normals():
    shifts, z = np.array([-0.3, 0.8]), np.array([-1.6, 2.0])
    found = quadrature.quantile(lambda x, rows: stats.norm.cdf(x - shifts[rows]), z)
    assert found == pytest.approx(z + shifts)
