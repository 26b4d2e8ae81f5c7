"""Fieller's rivals, against quadrature and simulation."""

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


def test_the_delta_method_needs_a_denominator():
    with pytest.raises(ValueError, match="x2 must be other than 0"):
        ratios.delta_method(1, 0)


def test_only_fieller_keeps_its_level():
    study = ratios.coverage_study(50, [0.01, 1, 30], rng=1)
    allowed = 4 * np.sqrt(0.95 * 0.05 / study.n_resamples)
    assert np.all(abs(study["im"].two_sided - 0.95) < allowed)
    assert np.all(abs(study.two_sided[:, -1] - 0.95) < allowed)
    assert np.all(study.two_sided[1:, 0] < 0.2)
    assert not study.failures.any()
