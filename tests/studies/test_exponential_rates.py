import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import imlib
from imlib.studies.exponential_rates import posterior_above, rate_difference

SUMS, SIZES = (1.5, 12), (3, 12)
PSI = [-0.9, 0.0, 1.0, 2.0, 5.0]


@pytest.mark.parametrize("method", ["wald", "r", "rstar", "rstar_bayes"])
def test_roots_match_numerical_derivatives(method):
    prior = {"log_prior": lambda a, b: 2 * np.log(b) - 3 * b} if method == "rstar_bayes" else {}
    general = imlib.from_model(
        np.array(SUMS),
        lambda a, b: stats.gamma(SIZES, scale=1 / np.array([a, b])),
        start={"a": 1, "b": 1},
        bounds={"a": (0, None), "b": (0, None)},
        interest=lambda a, b: a - b,
        method=method,
        **prior,
    )
    ours = rate_difference(SUMS, SIZES, method=method, **prior)
    np.testing.assert_allclose(ours.zscore(PSI), general.zscore(PSI), atol=1e-4)


@pytest.mark.parametrize("psi", [*PSI, -3.0, 30.0])
def test_exact_matches_mpmath(psi):
    def density(b):
        return b**2 * (1 - b) ** 11 * mpmath.exp(-psi * 13.5 * b)

    with mpmath.workdps(30):
        above = mpmath.quad(density, mpmath.linspace(mpmath.mpf(1) / 9, 1, 30))
        below = mpmath.quad(density, mpmath.linspace(0, mpmath.mpf(1) / 9, 10))
    result = rate_difference(SUMS, SIZES, method="exact")
    assert result.pvalue(psi, "less") == pytest.approx(float(above / (above + below)), rel=1e-6)
    assert result.pvalue(psi, "greater") == pytest.approx(float(below / (above + below)), rel=1e-6)


def test_exact_covers_across_the_nuisance_rate():
    study = imlib.coverage(
        lambda rng, size, rate: (rng.gamma(2, 1 / (rate + 1), size), rng.gamma(3, 1 / rate, size)),
        lambda sums: rate_difference(sums, (2, 3), method="exact"),
        truth=1,
        levels=[0.1, 0.95],
        grid=[0.01, 1, 100],
        rng=1,
    )
    assert np.all(abs(study.upper - study.levels) < 4 * study.standard_error("upper"))


@pytest.mark.parametrize("psi", PSI)
def test_posterior_matches_two_gamma_variables(psi):
    first, second = stats.gamma(4, scale=1 / 1.5), stats.gamma(15, scale=1 / 15)
    expected = integrate.quad(lambda rate: second.pdf(rate) * first.sf(rate + psi), 0, 8)[0]
    assert posterior_above(psi, (1.5, 15), (3, 14)) == pytest.approx(expected, abs=1e-7)


@given(
    st.sampled_from(["wald", "r", "rstar", "exact", "rstar_bayes"]),
    st.floats(0.01, 100),
    st.integers(2, 50),
    st.integers(2, 50),
    st.sampled_from([1e-8, 1.0, 1e8]),
)
def test_swapping_samples_and_changing_units(method, s1, n1, n2, unit):
    low, high = rate_difference((s1, 1), (n1, n2), method=method).interval()
    other = rate_difference((unit, s1 * unit), (n2, n1), method=method).interval()
    assert low < high
    assert [-other.high * unit, -other.low * unit] == pytest.approx(
        [low, high], abs=1e-5 * (high - low)
    )
