import math

import numpy as np
import pytest
from scipy import stats

from imlib import DataError, Inference, Region
from imlib.core.significance import Significance
from imlib.core.space import POSITIVE, REAL, Space

INF = math.inf
Z = stats.norm.isf(0.025)


def shifted(x, space=REAL, **options):
    """One N(ψ, 1) observation, inverted by search."""
    x = np.asarray(x, float)
    significance = Significance(lambda psi, x: x - psi, (x,), x, np.ones(()), space)
    return Inference(
        significance, **{"target": "Mean", "method": "im", "guarantee": "exact"} | options
    )


def bounded(x, low=0.0, high=INF):
    return shifted(x, Space(low, high, closed=True, linear=True, extends=True))


def test_everything_follows_from_w():
    result = shifted(1.0)
    assert result.significance_function(0) == pytest.approx(stats.norm.cdf(1))
    assert result.zscore(0) == 1
    assert result.plausibility(3) == pytest.approx(2 * stats.norm.sf(2))
    assert result.pvalue(0, "greater") == pytest.approx(stats.norm.sf(1))
    assert result.pvalue(0, "less") == pytest.approx(stats.norm.cdf(1))
    assert tuple(result.interval()) == pytest.approx((1 - Z, 1 + Z))
    assert tuple(result.interval(0.975, "less")) == pytest.approx((-INF, 1 + Z))
    assert tuple(result.interval(0.025, "greater")) == pytest.approx((1 + Z, INF))


def test_both_far_tails_keep_their_digits():
    assert shifted(0.0).pvalue(-37, "greater") == pytest.approx(stats.norm.sf(37), rel=1e-9, abs=0)
    assert shifted(0.0).pvalue(37, "less") == pytest.approx(stats.norm.sf(37), rel=1e-9, abs=0)
    assert shifted(0.0).zscore(400) == -400


def test_assertions():
    result = shifted(1.0)
    assert result.plausibility_of((0, 2)) == 1
    assert result.plausibility_of((3, INF)) == result.plausibility(3)
    assert result.belief_in((0, INF)) == pytest.approx(1 - 2 * stats.norm.sf(1))
    assert result.belief_in((2, INF)) == 0
    assert result.belief_in((-INF, INF)) == 1
    assert result.belief_in(result.interval(0.9)) == pytest.approx(0.9)
    rays = Region(-INF, INF, gap=(0, 3))
    assert result.plausibility_of(rays) == result.plausibility(0)
    assert result.belief_in(Region(-INF, INF, gap=(2, 3))) == 1 - result.plausibility(2)


def test_elastic_rule_at_a_closed_end():
    result = bounded(-3.0)
    assert (result.estimate, result.plausibility(0), result.plausibility(-1)) == (0, 1, 0)
    assert result.interval().pieces == ((0, 0),)
    assert result.zscore(-1) == -2
    assert result.significance_function(0) == pytest.approx(stats.norm.cdf(-3))
    assert "conflict" in result.notes[0]
    assert result.belief_in((0, INF)) == 0
    assert result.belief_in(Region(0, 0)) == pytest.approx(1 - 2 * stats.norm.cdf(-3))
    assert result.belief_in((-1, INF)) == result.belief_in(Region(0, INF)) == 1
    assert result.plausibility_of((-2, -1)) == 0
    assert "one-sided" in bounded(-1.8).notes[0]
    assert bounded(-1.0).notes == ()


def test_an_upper_end_mirrors_a_lower_one():
    psi = np.array([-1, 0, 0.5, 3])
    for x in (-3.0, -1.0, 4.0):
        lower, upper = bounded(x), bounded(-x, -INF, 0.0)
        np.testing.assert_allclose(lower.pvalue(psi, "less"), upper.pvalue(-psi, "greater"))
        np.testing.assert_allclose([*lower.interval()], -np.flip([*upper.interval()]))
        assert lower.notes == upper.notes


def test_an_open_end_is_impossible_and_a_limit_at_infinity_counts():
    one = np.ones(())
    flat = Significance(
        lambda psi: -np.maximum(np.log(psi), -9).clip(max=1), (), one, one, POSITIVE
    )
    result = Inference(flat, target="Rate", method="r", guarantee="none")
    assert result.plausibility([-1, 0]).tolist() == [0, 0]
    assert tuple(result.interval()) == pytest.approx((math.exp(-Z), INF))
    assert result.plausibility_of((1e9, INF)) == pytest.approx(2 * stats.norm.sf(1))
    assert "unbounded" in result.notes[0]


def test_psi_broadcasts_against_a_batch_larger_than_a_block():
    x = np.random.default_rng(1).normal(size=(3, 9000))
    result = shifted(x)
    np.testing.assert_array_equal(result.zscore(np.ones((2, 1, 1))), [x - 1, x - 1])
    np.testing.assert_allclose(result.interval().high, x + Z)
    with pytest.raises(ValueError, match=r"psi has shape \(2,\) and the batch"):
        result.plausibility([1, 2])


def test_an_empty_batch_gives_empty_results():
    result = shifted([])
    assert result.interval().low.shape == result.plausibility(0).shape == (0,)
    assert "0 data sets" in repr(result)


def test_nan_from_a_method_is_an_error_with_its_index():
    result = shifted([0.0, 1.0, np.nan])
    for call in (result.interval, lambda: result.plausibility(0)):
        with pytest.raises(DataError, match="index 2"):
            call()


def test_notes_of_a_batch_say_where():
    assert bounded([1.0, -4.0, -5.0]).notes[0].startswith("For the data set at index 1 and 1 more")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.interval(95), "level must be .* between 0 and 1.* 95"),
        (lambda r: r.interval([0.9, 0.95]), "level must be one number"),
        (lambda r: r.interval(alternative="upper"), "alternative must be one of .*'upper'"),
        (lambda r: r.plausibility(np.nan), "psi must be a number"),
        (lambda r: r.belief_in(3), "assertion must be a pair"),
        (lambda r: r.belief_in((3, 1)), "low ≤ high"),
        (lambda r: r.plausibility_of((0, None)), "assertion must be a number"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call(shifted(0.0))


def test_summary_separates_close_ends_and_escapes_text():
    assert "[999999998.04, 1000000001.96]" in repr(shifted(1e9))
    page = shifted(0.0, target="<b>$x$</b>")._repr_html_()
    assert "<b>" not in page
    assert "$x$" not in page


def test_region():
    rays = Region([-INF, 1], [INF, 2], gap=([0, 0], [3, 0]))
    assert rays.contains(1.5).tolist() == [False, True]
    assert rays.select(0).pieces == ((-INF, 0), (3, INF))
    assert rays.select(1) == Region(1, 2)
    assert f"{Region(1, 2):.1f}" == "[1.0, 2.0]"
    with pytest.raises(ValueError, match="one data set"):
        _ = rays.pieces
    with pytest.raises(ValueError, match="contains"):
        _ = 1 in rays
    with pytest.raises(ValueError, match="low must be at most high"):
        Region(2, 1)


@pytest.mark.parametrize("gap", [(2, 3), (-1, 0.5)])
def test_a_gap_outside_its_region_is_refused(gap):
    with pytest.raises(ValueError, match="gap must lie between low and high"):
        Region(0, 1, gap=gap)
