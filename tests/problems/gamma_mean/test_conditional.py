"""The conditional IM for a gamma mean, against closed forms, mpmath and simulation."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import imlib
from imlib.problems.gamma_mean import conditional as gamma_conditional
from imlib.studies import gamma
from tests.simulators import gamma_statistics


def log_tail(u, v, size):
    return special.log_ndtr(-np.abs(gamma.zscore("profile_im", u, v, size)))


@pytest.mark.parametrize(
    ("u", "v"), [(0.3, 0.06), (-2, 0.5), (4, 3), (-40, 9), (-1, 60), (25, 0.01), (-600, 1e-4)]
)
def test_two_observations_against_their_closed_form_density(u, v):
    # X₁/(X₁ + X₂) is beta, which makes g(v)/v proportional to (1 - exp(-2v))^(-1/2).
    with mpmath.workdps(45):
        total = v + mpmath.expm1(u) - u

        def mass(side, top):
            """Over v' from 0 to `top`, in a variable that removes the pole at each end."""

            def integrand(angle):
                inner, rise = total * mpmath.sin(angle) ** 2, total * mpmath.cos(angle) ** 2
                slope = 1 + mpmath.lambertw(-mpmath.exp(-1 - rise), -1 if side > 0 else 0).real
                return mpmath.sin(2 * angle) / mpmath.sqrt(-mpmath.expm1(-2 * inner)) / abs(slope)

            end = mpmath.asin(mpmath.sqrt(top / total))
            cuts = [0, 1e-6, 1e-4, 1e-2, 0.1, 0.5, 0.9, 0.99, 0.9999, 1]
            return mpmath.quad(
                integrand, [end * cut for cut in cuts], method="gauss-legendre", maxdegree=3
            )

        tail = mass(u, v) / (mass(1, total) + mass(-1, total))
        expected = float(mpmath.log(min(tail, 1 - tail)))
    assert log_tail(u, v, 2) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("size", [2, 3, 7, 500])
def test_a_huge_shape_gives_students_t(size):
    t, v = np.array([-30, -2, -0.1, 1, 6]), 1e-26
    expected = stats.t.logsf(np.abs(t), size - 1)
    assert_allclose(log_tail(t * np.sqrt(2 * v / (size - 1)), v, size), expected, atol=1e-7)


@pytest.mark.parametrize("size", [2, 3, 7, 500])
def test_a_tiny_shape_gives_a_beta_distribution(size):
    # -u and v become independent gammas, of shapes 1 and n - 1.
    u, v = -1e14 * np.array([3, 5, 40]) / size, 1e14
    expected = (size - 1) * np.log(v / (v - u))
    assert_allclose(log_tail(u, v, size), expected, atol=1e-6)


@pytest.mark.parametrize("size", [2, 3, 4, 8, 40, 1000])
def test_the_integral_is_within_its_stated_error(size, monkeypatch):
    rng = np.random.default_rng(size)
    v = 10 ** np.append(rng.uniform(-30, -2, 100), rng.uniform(-2, 3.2, 500))
    u = np.sqrt(v * (1 + v) / size) * 10 ** rng.uniform(-3, 3, v.size)
    u = np.where(rng.random(v.size) < 0.5, -u, np.log1p(u))
    u[::10] = rng.uniform(0, 300, 60)
    usual = log_tail(u, v, size)
    monkeypatch.setattr(gamma_conditional, "_NODES", 160)
    monkeypatch.setattr(gamma_conditional, "_DEPTH", 40)
    monkeypatch.setattr(gamma_conditional, "_FAR", 150)
    monkeypatch.setattr(gamma_conditional, "_rule", gamma_conditional._rule.__wrapped__)
    assert_allclose(usual, log_tail(u, v, size), atol=1e-6, rtol=1e-10)


@pytest.mark.parametrize("size", [2, 3, 5, 30])
def test_coverage_is_nominal_at_every_shape_and_level(size):
    tails = np.array([1e-9, 0.0005, 0.001, 0.025, 0.1, 0.2, 0.5])
    for missed in gamma.misses("profile_im", tails, size, np.geomspace(1e-9, 1e9, 28)):
        assert_allclose(missed / tails, 1, rtol=1e-6)


@pytest.mark.parametrize("size", [2, 4, 25])
@pytest.mark.parametrize("shape", [1e-9, 0.004, 0.3, 1e9])
def test_simulated_scores_are_standard_normal(size, shape):
    zscores = gamma.zscore("profile_im", *gamma_statistics(size, 10_000, size, shape), size)
    assert stats.kstest(zscores, "norm").pvalue > 1e-4


@pytest.mark.parametrize(("size", "most"), [(2, 0.40), (3, 0.75), (5, 0.88)])
def test_shorter_than_the_papers_interval(size, most):
    ratio = gamma.median_length("profile_im", size, 1) / gamma.median_length("im", size, 1)
    assert ratio < most


def test_it_draws_no_random_numbers():
    first, second = (imlib.gamma_mean([1, 2, 5], method="profile_im", rng=s) for s in (1, 2))
    assert tuple(first.interval()) == tuple(second.interval())
