import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from imlib.studies import two_binomials


@given(st.floats(-3, 3), st.floats(-3, 3), st.integers(1, 20), st.integers(1, 20))
def test_joint_is_a_product_of_binomials(psi, log_odds, m1, m2):
    t, a = np.ogrid[: m1 + 1, : m1 + m2 + 1]
    first, second = special.expit([psi + log_odds, log_odds])
    expected = stats.binom.pmf(t, m1, first) * stats.binom.pmf(a - t, m2, second)
    np.testing.assert_allclose(two_binomials.joint(psi, log_odds, (m1, m2)), expected, rtol=1e-9)


def test_information_matches_the_noncentral_hypergeometric():
    p = special.expit([1.5, -0.5])
    totals = np.convolve(stats.binom.pmf(range(5), 4, p[0]), stats.binom.pmf(range(7), 6, p[1]))
    variances = [stats.nchypergeom_fisher.var(10, 4, a, np.exp(2)) for a in range(1, 10)]
    v1, v2 = np.array([4, 6]) * p * (1 - p)
    inverse = np.linalg.inv([[v1, v1], [v1, v1 + v2]])
    expected = totals[1:10] @ variances * inverse[0, 0]
    assert two_binomials.information_kept(2, -0.5, (4, 6)) == pytest.approx(expected)
