from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from imlib.core import checks
from imlib.core.moments import moments


def sample(value, nan_policy="raise", axis=0):
    return checks.samples({"x": value}, axis=axis, nan_policy=nan_policy, least=2)[0]


@pytest.mark.parametrize(
    "value",
    [
        [1, None, 3],
        [1, pd.NA, 3],
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series([1, None, 3], dtype="Float32"),
        pd.Series([1, pd.NA, 3], dtype=object),
        pd.DataFrame({"a": [1, None, 3]}, dtype="Int64"),
        np.ma.array([1, 99, 3], mask=[0, 1, 0]),
        np.ma.masked_invalid([1, np.inf, 3]),
        [Decimal(1), float("nan"), Fraction(3)],
    ],
)
def test_every_kind_of_missing_value(value):
    np.testing.assert_array_equal(sample(value, "omit").ravel(), [1, np.nan, 3])
    with pytest.raises(ValueError, match=r"nan_policy.*x\[1"):
        sample(value)


def test_rows_that_are_masked_arrays_keep_their_masks():
    rows = [np.ma.array([1, 99, 3], mask=[0, 1, 0]), np.ma.array([4, 5, 6])]
    np.testing.assert_array_equal(sample(rows, "omit", -1), [[1, np.nan, 3], [4, 5, 6]])


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (["1", "2"], "not text"),
        (pd.Series(["1", "2"]), "not text"),
        ([1j, 2], "complex"),
        (np.array([1, 2], "datetime64[D]"), "dates"),
        ([[1, 2], [3]], "equal length"),
        ({1, 2}, "real numbers"),
        ([1, np.inf], r"finite, but x\[1\] is inf"),
        ([1, 10**400], "real numbers"),
        ([], "at least 2 observations"),
        (np.broadcast_to(1, (10**5, 10**5)), "limit is 1,000,000,000"),
    ],
)
def test_impossible_samples(value, message):
    with pytest.raises(ValueError, match=f"^x .*{message}"):
        sample(value)


def test_bad_axis_and_policy():
    with pytest.raises(ValueError, match="axis must be"):
        sample([1, 2], axis=1)
    with pytest.raises(ValueError, match="nan_policy must be"):
        sample([1, 2], "propagate")


def test_pairs_drop_together():
    data = {"x": [1, np.nan, 3, 4], "y": [5, 6, np.nan, 8]}
    x, y = checks.samples(data, axis=0, nan_policy="omit", least=2, paired=True)
    assert np.isnan(x).tolist() == np.isnan(y).tolist() == [False, True, True, False]
    with pytest.raises(ValueError, match="once missing values are omitted"):
        checks.samples(data, axis=0, nan_policy="omit", least=3, paired=True)


@pytest.mark.parametrize("unit", [1e-300, 1e-160, 1, 1e160, 1e290])
def test_moments_in_any_units(unit):
    x = np.array([[1, 2, 6, np.nan], [0.1, 0.1, np.nan, 0.1]])
    size, mean, deviation = moments(x * unit)
    assert size.tolist() == [3, 3]
    np.testing.assert_allclose(mean / unit, [3, 0.1])
    np.testing.assert_allclose(deviation / unit, [7**0.5, 0], atol=0)


def test_values_whose_sums_could_overflow_are_refused():
    with pytest.raises(ValueError, match=r"x must be at most 1e\+?295 in size"):
        sample([1.7e308, -1.7e308])
