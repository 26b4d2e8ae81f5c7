import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from imlib.studies import quadrature


@given(st.floats(1.5, 1e4), st.floats(-6, 6))
def test_log_gamma_variable(shape, z):
    def log_density(u):
        return shape * u - np.exp(u)

    peak = np.log([shape]), np.array([shape**-0.5])
    point = np.log([stats.gamma.isf(stats.norm.cdf(z), shape)])
    assert quadrature.log_integral(log_density, *peak) == pytest.approx(
        special.gammaln(shape), abs=1e-4
    )
    assert quadrature.zscore_above(log_density, *peak, point) == pytest.approx(z, abs=1e-4)


def test_chance_and_mass_for_a_batch_of_normals():
    means, z = np.array([-1.0, 0.0, 2.0]), np.array([[-2.0], [0.5]])
    chances, log_mass = quadrature.chance_at_most(
        lambda u, mean: -np.sinh(u),
        z,
        lambda u, mean: mean - (u - mean) ** 2 / 2,
        means,
        np.ones(3),
        means,
    )
    np.testing.assert_allclose(chances, stats.norm.cdf(np.arcsinh(z) + means), atol=1e-8)
    np.testing.assert_allclose(log_mass[0], means + np.log(2 * np.pi) / 2, atol=1e-7)


def test_a_statistic_that_never_reaches_the_cut():
    chances, _ = quadrature.chance_at_most(
        lambda u: -np.tanh(u), [-2, 2], lambda u: -(u**2) / 2, np.zeros(1), np.ones(1)
    )
    assert chances == pytest.approx([0, 1], abs=1e-12)
