"""Tables of results, and the names that come with pandas data."""

import numpy as np
import pandas as pd
import pytest

import imlib

FRAME = pd.DataFrame({"<b>": [1.0, 2, 4], "y": [5.0, 7, 6]}, index=["u", "v", "w"])


def test_a_row_for_each_result_and_each_member():
    batch, rays = imlib.normal_mean(FRAME), imlib.ratio_of_estimates(3, 1)
    table = imlib.summary({"mean": batch, 2: rays, "k": imlib.binomial_proportion([1], 9)}, 0.9)
    assert table["name"].tolist() == ["mean: <b>", "mean: y", "2", "k: 0"]
    frame = table.to_frame()
    np.testing.assert_array_equal(frame[["low", "high"]][:2].T, batch.interval(0.9))
    assert tuple(frame.loc[2, ["gap_low", "gap_high"]]) == rays.interval(0.9).gap
    assert imlib.summary(rays)["name"].tolist() == ["Ratio"]
    assert "<b>" not in table._repr_html_() + batch._repr_html_()


@pytest.mark.parametrize("results", [{}, [1], {"a": imlib.Region(0, 1)}])
def test_anything_else_is_refused(results):
    with pytest.raises(ValueError, match="results must be an Inference"):
        imlib.summary(results)


def test_labels_follow_the_batch():
    assert imlib.normal_mean(FRAME).labels == ("<b>", "y")
    assert imlib.gamma_mean(FRAME, axis=-1).labels == ("u", "v", "w")
    assert imlib.binomial_proportion(3, n=FRAME["y"]).labels == ("u", "v", "w")
    assert imlib.difference_of_means(FRAME["y"][:2], FRAME).labels == ("<b>", "y")
    assert imlib.normal_mean(FRAME["y"], sigma=[1, 2, 3]).labels is None
    assert imlib.normal_mean(FRAME, sigma=[[1], [2]]).labels is None


def test_labels_are_printed():
    assert "for 1 data set for y " in " ".join(repr(imlib.normal_mean(FRAME[["y"]])).split())
    assert imlib.ratio_of_estimates(9, FRAME["<b>"]).notes[0].startswith("For u:")


def test_a_region_is_the_pair_that_it_unpacks_to():
    region = imlib.normal_mean(FRAME).interval()
    np.testing.assert_array_equal(np.asarray(region), [region.low, region.high])
    one = region.select(1)
    assert (one[0], one[-1], len(one), np.diff(one)[0]) == (*one, 2, one.high - one.low)


@pytest.mark.parametrize("method", ["im", "profile_im", "welch", "r", "rstar"])
def test_a_difference_from_published_summaries(method):
    x, y = imlib.datasets.driving_times()
    stats = [value for s in (x, y) for value in (s.mean(), s.std(ddof=1), s.size)]
    np.testing.assert_allclose(
        imlib.difference_of_means_from_stats(*stats, method=method).interval(),
        imlib.difference_of_means(x, y, method=method).interval(),
    )


def test_a_correlation_from_a_published_one():
    found = imlib.correlation_from_stats([0.5, 0.3, -1], [4, 200, 5]).interval()
    expected = [[-0.74113597, 0.16780747, -1], [0.94902267, 0.42034837, -1]]
    np.testing.assert_allclose(found, expected, atol=1e-8)


@pytest.mark.parametrize(
    ("problem", "stats", "message"),
    [
        (imlib.correlation_from_stats, (1.2, 9), "r must be from -1 to 1"),
        (imlib.correlation_from_stats, (0.2, 2), "n must be at least 3"),
        (imlib.difference_of_means_from_stats, (1, 1, 1, 2, 1, 5), "nobs1 must be"),
        (imlib.difference_of_means_from_stats, (1, 1, 4, 2, -1, 5), "std2 must be"),
        (imlib.difference_of_means_from_stats, (1, 0, 4, 2, 0, 5), "both 0"),
    ],
)
def test_impossible_summaries(problem, stats, message):
    with pytest.raises(ValueError, match=message):
        problem(*stats)
