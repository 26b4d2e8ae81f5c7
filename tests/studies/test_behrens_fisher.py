"""Coverage and length by quadrature, against simulation and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import imlib
from imlib.problems.difference_of_means import METHODS
from imlib.studies import behrens_fisher as study

PAIRS = [(2, 2), (2, 3), (3, 3), (2, 20), (10, 3), (5, 11), (30, 40), (2, 1000), (800, 1000)]


@pytest.mark.parametrize("sizes", [(2, 2), (2, 20), (7, 3), (9000, 10_000)])
def test_the_pivot_is_t_at_three_weights(sizes):
    z, (df1, df2) = np.array([-30, -2, 0, 0.7, 4]), np.subtract(sizes, 1)
    for xi, df in [(0, df2), (1, df1), (df1 / (df1 + df2), df1 + df2)]:
        assert_allclose(study.pivot_cdf(z, sizes, xi), stats.t.cdf(z, df), atol=1e-8)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("sizes", "xi"), [((2, 6), 0.8), ((4, 3), 0.4)])
def test_quadrature_agrees_with_simulation(method, sizes, xi):
    deviations = np.sqrt(np.multiply(sizes, [xi, 1 - xi]))

    def simulate(rng, size):
        return tuple(rng.normal(0, s, (size, n)) for s, n in zip(deviations, sizes, strict=True))

    simulated = imlib.coverage(
        simulate,
        lambda data: imlib.difference_of_means(*data, method=method, axis=-1),
        truth=0,
        levels=0.9,
        n_resamples=20_000,
        rng=2,
        lengths=True,
    )
    exact = study.performance(method, sizes, xi, 0.9)
    assert simulated.failures == 0
    assert abs(simulated.two_sided - exact.two_sided) < 4 * simulated.standard_error()
    assert abs(simulated.upper - exact.one_sided) < 4 * simulated.standard_error("upper")
    assert abs(simulated.lower - exact.one_sided) < 4 * simulated.standard_error("lower")
    assert abs(simulated.mean_length - exact.length) < 4 * simulated.mean_length_error


@pytest.mark.parametrize("method", ["im", "profile_im"])
@pytest.mark.parametrize("level", [0.5, 0.8, 0.95, 0.99, 0.999])
def test_the_ims_keep_their_level_and_reach_it(method, level):
    for sizes in PAIRS:
        found = study.performance(method, sizes, study.weights(), level)
        assert_allclose([found.two_sided.min(), found.one_sided.min()], level, atol=1e-7)


@pytest.mark.parametrize(("sizes", "lowest"), [((2, 20), 0.877), ((3, 10), 0.928)])
def test_welch_undercovers(sizes, lowest):
    found = study.performance("welch", sizes, study.weights()).two_sided.min()
    assert found == pytest.approx(lowest, abs=5e-4)


@pytest.mark.parametrize(
    ("sizes", "ratio"), [((2, 20), 0.60), ((3, 3), 0.88), ((3, 10), 0.72), ((5, 11), 0.84)]
)
def test_the_profile_im_is_shorter(sizes, ratio):
    xi = study.weights(11)  # the middle one is ½
    ours, papers = (study.performance(m, sizes, xi).length for m in ("profile_im", "im"))
    assert ours[5] / papers[5] == pytest.approx(ratio, abs=5e-3)
    assert np.all(ours / papers < 1 + 1e-9)
