import mpmath as mp
import numpy as np
import pytest
from scipy import special, stats

from imlib.special import gamma_zscore, noncentral_chi_zscore
from tests.special import reference


def poisson_mixture(radius, df, norm):
    """Sum the definition, stepping the gamma tails by their recurrence in its stable direction."""
    x, y, mu = mp.mpf(norm) ** 2 / 2, mp.mpf(radius) ** 2 / 2, mp.mpf(df) / 2
    peak = float(mp.sqrt(mu**2 / 4 + x * y) - mu / 2)
    reach = 12 * peak**0.5 + 30
    orders = range(max(int(peak - reach), 0), int(peak + reach))
    lower, total = y < x + mu, 0
    if lower:
        orders, tail = orders[::-1], mp.gammainc(mu + orders.stop, 0, y, regularized=True)
    else:
        tail = mp.gammainc(mu + orders.start, y, regularized=True)
    for j in orders:
        step = mp.exp((mu + j) * mp.log(y) - y - mp.loggamma(mu + j + 1))
        total += mp.exp(j * mp.log(x) - x - mp.loggamma(j + 1)) * (tail + step * lower)
        tail += step
    return reference.zscore(total) * (1 if lower else -1)


@pytest.mark.parametrize("df", [1, 2, 7, 39, 40, 1000])
@reference.precise
def test_against_mpmath(df):
    cases = [(1e-200, 3), (1e-3, 1.5e4), (1.5e4, 1e-3), (1e-25, 1e25), (1e25, 1e-25)]
    for norm in (1e-3, 0.5, 4.2, 25):
        radii = np.sqrt(norm**2 + df) + np.array([-20, -4, -1, 0, 1.5, 6, 45])
        cases += [(radius, norm) for radius in [0.05, *radii[radii > 0]]]
    for case in cases:
        found = noncentral_chi_zscore(case[0], df, case[1])
        assert reference.matches(found, poisson_mixture(case[0], df, case[1])), case


@pytest.mark.parametrize("norm", [1e3, 1e6, 1e12])
@reference.precise
def test_huge_norms_against_the_closed_form_in_three_dimensions(norm):
    for radius in norm + np.array([-500, -37, -2, 0, 1, 37, 500]):
        gap = mp.mpf(radius) - norm
        side = -1 if gap > 0 else 1
        expected = side * reference.zscore(mp.ncdf(side * gap) - side * mp.npdf(gap) / norm)
        assert reference.matches(noncentral_chi_zscore(radius, 3, norm), expected)


@pytest.mark.parametrize("df", [1, 5, 39, 41, 1e4, 1e9, 1e12])
def test_central_case_is_a_gamma_distribution(df):
    log_ratio = np.linspace(-40, 40, 161) / np.sqrt(df)
    found = noncentral_chi_zscore(np.sqrt(df) * np.exp(log_ratio / 2), df, 0)
    np.testing.assert_allclose(found, gamma_zscore(log_ratio, df / 2), atol=2e-9, rtol=1e-10)


def test_against_scipy_where_it_is_sound():
    rng = np.random.default_rng(1)
    df, norm = rng.integers(1, 60, 5000), 10 ** rng.uniform(-2, 1.5, 5000)
    square = rng.noncentral_chisquare(df, norm**2)
    found = special.ndtr(noncentral_chi_zscore(np.sqrt(square), df, norm))
    np.testing.assert_allclose(found, stats.ncx2.cdf(square, df, norm**2), rtol=1e-9)


def test_finite_and_monotone_over_all_floats():
    sizes = np.geomspace(1e-300, 1e300, 181)
    zscore = noncentral_chi_zscore(sizes[:, None], np.array([1, 3, 50, 1e9])[:, None, None], sizes)
    slack = 1e-9 * (1 + np.abs(zscore))
    assert np.isfinite(zscore).all()
    assert (np.diff(zscore, axis=1) > -slack[:, 1:]).all()
    assert (np.diff(zscore, axis=2) < slack[..., 1:]).all()
    ends = noncentral_chi_zscore([0, 0, 1, np.inf], 2, [0, 1, np.inf, 1])
    assert ends.tolist() == [-np.inf, -np.inf, -np.inf, np.inf]
