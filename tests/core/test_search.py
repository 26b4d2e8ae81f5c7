import numpy as np
import pytest
from scipy.optimize import brentq

from imlib.core.search import find_crossing, read_off


def solve(function, start=0.0, scale=1.0, lowest=-1e300, highest=1e300, **options):
    settings = (np.array([value], float) for value in (start, scale, lowest, highest))
    return find_crossing(lambda x, rows: function(x), *settings, **options)[0]


@pytest.mark.parametrize(
    "function",
    [
        lambda x: 3 - x,
        lambda x: 5 - np.exp(x),
        lambda x: -np.arctan(50 * (x - 7)),
        lambda x: 1 - (x - 2) ** 3,
        lambda x: -np.cbrt(x - 0.3),
        lambda x: np.where(x < 1, np.inf, np.where(x > 1.1, -np.inf, 40 * (1.03 - x))),
        lambda x: np.clip(20 - x, -1, 1),
    ],
)
@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_agrees_with_brent_from_any_first_step(function, scale):
    expected = brentq(lambda x: np.clip(function(x), -9, 9), -30, 30, xtol=1e-14)
    assert solve(function, scale=scale) == pytest.approx(expected, abs=1e-10)


def test_finds_a_root_however_far_out():
    assert solve(lambda x: 600 - np.arcsinh(x)) == pytest.approx(np.sinh(600), rel=1e-9)


def test_stops_at_the_nearest_float_far_from_zero():
    centre, ones, calls = np.geomspace(1e2, 1e9, 50), np.ones(50), []

    def function(x, rows):
        calls.append(x)
        return centre[rows] - x + 1.96

    found = find_crossing(function, centre + 1.96, ones, 0 * ones, 1e300 * ones)
    np.testing.assert_allclose(found, centre + 1.96, rtol=1e-15)
    assert len(calls) <= 2


def test_no_crossing_gives_infinity_and_not_the_edge():
    assert solve(lambda x: 2 - np.tanh(x)) == np.inf
    assert solve(lambda x: -2 - np.tanh(x)) == -np.inf
    assert solve(lambda x: 3 - x, highest=2) == np.inf


def test_locates_the_jump_of_a_step_function():
    found = solve(lambda x: 1e-14 - np.floor(4 * x) / 4, smooth=False)
    assert found == pytest.approx(0.25, abs=1e-6)


def test_reading_off_is_exact_or_declines():
    task = np.zeros(1), np.ones(1), np.full(1, -9.0), np.full(1, 9.0)
    found = read_off(lambda x, rows: 20 * (1.01 - np.exp(x / 20)), *task)
    assert found == pytest.approx(20 * np.log(1.01), abs=1e-12)
    assert read_off(lambda x, rows: 3 - x, *task) is None
    assert read_off(lambda x, rows: 0.3 - x - np.abs(x - 0.25) / 2, *task) is None


def test_nan_spoils_only_its_own_row():
    targets, ones = np.array([1.0, np.nan, -4.0]), np.ones(3)
    found = find_crossing(lambda x, rows: targets[rows] - x**3, ones, ones, -9 * ones, 9 * ones)
    np.testing.assert_allclose(found, np.cbrt(targets))
