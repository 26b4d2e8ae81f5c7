"""Fieller's rivals, against quadrature and Fieller's own region."""

import numpy as np
import pytest
from scipy import integrate, stats

import imlib
from imlib.studies import ratios


@pytest.mark.parametrize("x", [(3, 5), (3, 1), (-1, 1), (2, -0.5), (3, 0), (0, 0), (0, -2)])
def test_creasy_against_quadrature(x):
    def above(y, psi):
        return stats.norm.pdf(y - x[1]) * stats.norm.cdf(np.sign(y) * (x[0] - psi * y))

    for psi in (-4, -1, 0, 0.6, 3):
        expected = sum(integrate.quad(above, *half, args=(psi,))[0] for half in [(-15, 0), (0, 15)])
        assert ratios.creasy(*x).significance_function(psi) == pytest.approx(expected, abs=1e-9)


def test_all_three_agree_when_the_denominator_is_precise():
    fieller = [*imlib.ratio_of_estimates(600, 1000).interval()]
    np.testing.assert_allclose([*ratios.creasy(600, 1000).interval()], fieller, rtol=1e-9)
    np.testing.assert_allclose([*ratios.delta_method(600, 1000).interval()], fieller, rtol=1e-5)
