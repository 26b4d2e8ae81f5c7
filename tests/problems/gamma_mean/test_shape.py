"""Estimates of a gamma shape, against mpmath."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from imlib.problems.gamma_mean.shape import fit_shape, moment_shape

SHAPES = np.append(10 ** np.random.default_rng(1).uniform(-6, 4, 150), [1e-40, 1e-15, 1e10, 1e32])


def exactly(function):
    with mpmath.workdps(100):
        return np.array([float(function(mpmath.mpf(a))) for a in SHAPES])


def test_the_likelihood_fit():
    def gap(a):
        return mpmath.log(a) - mpmath.digamma(a)

    def bounded_part(a):
        loglik = a * mpmath.log(a) - a - mpmath.loggamma(a) - a * gap(a)
        return loglik + mpmath.log(2 * mpmath.pi * gap(a) * (1 + gap(a))) / 2

    shape, information, remainder = fit_shape(exactly(gap))
    assert_allclose(shape, SHAPES, rtol=1e-12)
    assert_allclose(information, exactly(lambda a: a * a * mpmath.polygamma(1, a) - a), rtol=1e-12)
    assert_allclose(remainder, exactly(bounded_part), atol=1e-12)


@pytest.mark.parametrize("size", [2, 3, 20, 10**6])
def test_the_moment_estimate(size):
    mean = exactly(lambda a: mpmath.digamma(size * a) - mpmath.digamma(a) - mpmath.log(size))
    assert_allclose(moment_shape(mean, np.array(float(size))), SHAPES, rtol=1e-12)
