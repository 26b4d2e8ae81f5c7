import mpmath as mp
import numpy as np
import pytest
from scipy import special

from imlib.special import t_from_zscore, t_quantile, t_zscore
from tests.special import reference

DEGREES = [0.05, 1, 2, 4.5, 30, 1e3, 1e6, 1e12, 1e15]


@pytest.mark.parametrize("df", DEGREES)
@reference.precise
def test_zscore_against_mpmath(df):
    for t in [1e-9, 1e-4, 0.7, 3, 29, 31, 60, 1e4, 1e30, 1e160, 1e308]:
        log_odds, half = mp.log(df / mp.mpf(t) ** 2), mp.mpf(df) / 2
        expected = -reference.zscore(mp.ncdf(reference.beta_zscore(log_odds, half, 0.5)) / 2)
        assert reference.matches(t_zscore(t, df), expected), t
        assert t_zscore(-t, df) == -t_zscore(t, df)


@pytest.mark.parametrize("df", [*DEGREES, np.inf])
def test_from_zscore_inverts_the_zscore(df):
    z = np.concatenate([[0], np.geomspace(1e-12, 1e5, 300)])
    t = t_from_zscore(z, df)
    finite = z < t_zscore(np.finfo(float).max, df)
    np.testing.assert_allclose(t_zscore(t[finite], df), z[finite], rtol=1e-11, atol=1e-13)
    assert (t[~finite] == np.inf).all()
    np.testing.assert_array_equal(t_from_zscore(-z, df), -t)


def test_quantiles_against_closed_forms():
    p = np.concatenate([np.geomspace(1e-305, 0.49, 200), [0.6, 0.975]])
    np.testing.assert_allclose(t_quantile(p, 1), -1 / np.tan(np.pi * p), rtol=1e-11)
    np.testing.assert_allclose(t_quantile(p, 2), (2 * p - 1) / np.sqrt(2 * p * (1 - p)), rtol=1e-11)
    np.testing.assert_allclose(t_quantile(p, np.inf), special.ndtri(p), rtol=1e-13)


def test_ends_and_broadcasting():
    df, ends = np.array([[1], [7.5], [np.inf]]), [[-np.inf, 0, np.inf]] * 3
    assert t_zscore(ends[0], df).tolist() == ends
    assert t_from_zscore(ends[0], df).tolist() == ends
    assert t_quantile([0, 0.5, 1], df).tolist() == ends
    assert np.isnan([t_zscore(np.nan, 3), t_from_zscore(np.nan, 3), t_quantile(np.nan, 3)]).all()
