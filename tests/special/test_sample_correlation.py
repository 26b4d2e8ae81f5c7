import mpmath as mp
import numpy as np
import pytest

from imlib.special import correlation_zscore, t_zscore
from tests.special import reference

SIZES = [3, 4, 5, 9, 29, 30, 1000, 10**7]


def by_quadrature(z, n, zeta):
    """Integrate Hotelling's density of r as he wrote it, times dr/dz."""
    n, rho = mp.mpf(n), mp.tanh(zeta)
    constant = mp.log(n - 2) + mp.loggamma(n - 1) - mp.loggamma(n - 0.5) - mp.log(2 * mp.pi) / 2
    constant -= (n - 1) * mp.log(mp.cosh(zeta))

    def log_density(u):
        product = rho * mp.tanh(u)
        x = (1 + product) / 2
        factor = mp.fp.hyp2f1(0.5, 0.5, float(n - 0.5), float(x)) if n < 100 else plain_series(n, x)
        log_powers = (n - 2) * mp.log(mp.cosh(u)) + (n - 1.5) * mp.log1p(-product)
        return constant - log_powers + mp.log(factor)

    return reference.zscore_by_quadrature(log_density, mp.mpf(z), zeta)


def plain_series(n, x):
    term = total = 1.0
    for k in range(12):
        term *= (k + 0.5) ** 2 / ((k + 1) * (k + float(n) - 0.5)) * float(x)
        total += term
    return total


@pytest.mark.parametrize("n", SIZES)
@reference.precise
def test_against_mpmath(n):
    for zeta, step in [(0.3, 0), (0.3, -2), (1.5, 1), (3, -7), (-9, 3), (16, -20), (-2, 38)]:
        z = zeta + step / n**0.5
        assert reference.matches(correlation_zscore(z, n, zeta), by_quadrature(z, n, zeta)), zeta


@pytest.mark.parametrize("n", [*SIZES, 10**9])
def test_two_cases_that_reduce_to_student(n):
    z = np.concatenate([np.linspace(-19, 19, 77), np.linspace(-40, 40, 81) / n**0.5])
    uncorrelated = t_zscore(np.sqrt(n - 2) * np.sinh(z), n - 2)
    np.testing.assert_allclose(correlation_zscore(z, n, 0), uncorrelated, atol=1e-10, rtol=1e-11)
    negative = t_zscore(-np.sqrt(n - 1) * np.sinh(z), n - 1)
    np.testing.assert_allclose(correlation_zscore(0, n, z), negative, atol=2e-10, rtol=1e-11)


def test_falls_in_zeta_for_mixed_sizes():
    z, n = np.array([-17, 0.2, 3, 100])[:, None, None], np.array(SIZES)[:, None]
    zscore = correlation_zscore(z, n, np.linspace(-100, 100, 401))
    assert np.isfinite(zscore).all()
    assert (np.diff(zscore) < 0).all()
    assert zscore[1, 3, 200] == pytest.approx(correlation_zscore(0.2, SIZES[3], 0), rel=1e-13)
    assert correlation_zscore([np.inf, 0], 5, [0, np.inf]).tolist() == [np.inf, -np.inf]
