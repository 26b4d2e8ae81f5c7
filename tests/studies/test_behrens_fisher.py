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


def test_only_the_corrected_weight_fits_the_statistic():
    sizes, sigmas, rng = (3, 10), (3, 1), np.random.default_rng(1)
    x, y = (rng.normal(0, s, (n, 20_000)) for s, n in zip(sigmas, sizes, strict=True))
    share = np.mean(stats.ttest_ind(x, y, equal_var=False).statistic < -2.5)
    right, printed = (f(sigmas, sizes) for f in (study.weight, study.printed_weight))
    error = np.sqrt(share / 20_000)
    assert abs(share - study.pivot_cdf(-2.5, sizes, right)) < 4 * error
    assert abs(share - study.pivot_cdf(-2.5, sizes, printed)) > 20 * error


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("sizes", "xi"), [((2, 6), 0.8), ((4, 3), 0.4)])
def test_quadrature_agrees_with_simulation(method, sizes, xi):
    simulated = imlib.coverage(
        lambda rng, size: study.simulate(rng, size, sizes, xi),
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
def test_the_ims_keep_their_level_and_reach_it(method):
    table = study.lowest_coverage(method, PAIRS, [0.5, 0.8, 0.95, 0.99, 0.999])
    assert_allclose(table["two_sided"], table["level"], atol=1e-7)
    assert_allclose(table["one_sided"], table["level"], atol=1e-7)


@pytest.mark.parametrize(("sizes", "lowest"), [((2, 20), 0.877), ((3, 10), 0.928)])
def test_welch_undercovers(sizes, lowest):
    (found,) = study.lowest_coverage("welch", [sizes], [0.95])["two_sided"]
    assert found == pytest.approx(lowest, abs=5e-4)


@pytest.mark.parametrize(
    ("sizes", "ratio"), [((2, 20), 0.60), ((3, 3), 0.88), ((3, 10), 0.72), ((5, 11), 0.84)]
)
def test_the_profile_im_is_shorter(sizes, ratio):
    assert study.length_ratio(sizes) == pytest.approx(ratio, abs=5e-3)
    assert np.all(study.length_ratio(sizes, study.weights(11)) < 1 + 1e-9)


def test_the_stand_in_with_hsus_bound_is_the_default():
    x, y = imlib.datasets.driving_times()
    assert study.with_stand_in(x, y, 4).pvalue(0) == imlib.difference_of_means(x, y).pvalue(0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("im", (1, 5), 0.5), "sizes must be a whole number from 2"),
        (("im", 5, 0.5), "sizes must be a pair"),
        (("im", (2, 5), 1.5), "xi must be from 0 to 1"),
        (("im", (2, 5), np.zeros(1001)), "the limit is 1,000"),
        (("im", (2, 5), 0.5, 95), "level must be"),
        (("t", (2, 5), 0.5), "method must be"),
    ],
)
def test_bad_settings(arguments, message):
    with pytest.raises(ValueError, match=message):
        study.performance(*arguments)
