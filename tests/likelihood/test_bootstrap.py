import numpy as np
import pytest
from scipy import stats

from imlib import Inference
from imlib.core.student import student
from imlib.likelihood.bootstrap import bootstrap


def resampled(estimate, draw=lambda rng, size: rng.standard_t(3, size), n_resamples=999, rng=1):
    """A root that is treated as normal, but is really t with 3 degrees of freedom."""
    significance = bootstrap(
        student(np.asarray(estimate, float), np.ones(())),
        lambda psi, rng, size, *row: draw(rng, size),
        width=100,
        n_resamples=n_resamples,
        rng=rng,
    )
    return Inference(significance, target="ψ", method="bootstrap", guarantee="approximate")


def test_recovers_the_true_distribution():
    psi = np.array([-3, -1, 0.5, 2])
    found = resampled(0, n_resamples=40_000).significance_function(psi)
    np.testing.assert_allclose(found, stats.t.cdf(-psi, 3), atol=4 * 0.5 / 200)


def test_tails_are_k_plus_one_over_b_plus_one_and_monotone():
    found = resampled(0).significance_function(np.linspace(-99, 99, 301))
    assert found[[0, -1]] == pytest.approx([1, 0.001])
    np.testing.assert_allclose(found * 1000, np.round(found * 1000), atol=1e-9)
    assert np.all(np.diff(found) <= 0)


@pytest.mark.parametrize("level", [0.8, 0.9, 0.95, 0.998])
def test_the_region_ends_at_the_jump(level):
    result = resampled(0)
    ends = np.array([*result.interval(level)])
    inwards = np.array([1e-5, -1e-5])
    assert np.all(result.plausibility(ends + inwards) > 1 - level)
    assert np.all(result.plausibility(ends - inwards) <= 1 - level)


def test_ties_count_in_both_tails():
    result = resampled(0, lambda rng, size: np.zeros(size))
    assert (result.pvalue(0, "less"), result.pvalue(0, "greater")) == pytest.approx((1, 1))


def test_a_level_beyond_the_resolution_is_an_error_but_printing_is_not():
    with pytest.raises(ValueError, match="n_resamples of at least 1,999"):
        resampled(0).interval(0.999)
    assert "n_resamples of at least 39" in " ".join(repr(resampled(0, n_resamples=9)).split())


def test_a_seed_repeats_and_each_data_set_has_its_own_stream():
    low = resampled([0, 0]).interval().low
    assert low[0] != low[1]
    assert low.tolist() == resampled([0, 0]).interval().low.tolist()


def test_an_endless_job_is_refused_at_once():
    with pytest.raises(ValueError, match="n_resamples times the batch"):
        resampled(np.zeros(10**5), n_resamples=10**7)


def test_a_failed_resample_is_not_dropped():
    with pytest.raises(ValueError, match="cannot be computed"):
        resampled(0, lambda rng, size: np.full(size, np.nan)).plausibility(0)
